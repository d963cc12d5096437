{#-
    Numbers the tiers from 0 and gives each its range. Neighbouring tiers with one label form a stratum.

    thresholds   keys, stratum, pre_value_above (null for the lowest tier), and any other columns

    Adds tier, stratum_number (its lowest tier), pre_value_up_to, range_start and range_end.
-#}
{% macro number_tiers(thresholds, keys=['analysis_id']) %}
{%- set upwards = 'partition by ' ~ keys | join(', ') ~ ' order by pre_value_above nulls first' -%}

with ordered_tiers as (
    select
        *,
        row_number() over ({{ upwards }}) - 1 as tier,
        lag(stratum) over ({{ upwards }}) as stratum_below,
        lead(pre_value_above) over ({{ upwards }}) as pre_value_up_to
    from {{ thresholds }}
)

select
    *,
    max(case when stratum = stratum_below then 0 else tier end) over ({{ upwards }} rows unbounded preceding) as stratum_number,
    coalesce({{ poststrat.just_above('pre_value_above') }}, {{ poststrat.float_literal('-1e300') }}) as range_start,
    coalesce({{ poststrat.just_above('pre_value_up_to') }}, {{ poststrat.float_literal('1e300') }}) as range_end
from ordered_tiers
{% endmacro %}


{#-
    Puts each unit in the tier, and so the stratum, that its pre-period value falls in.

    units        keys, pre_value, and any other columns
    tiers        from number_tiers
    most_tiers   how many tiers there can be; a proposal has at most 9

    Adds tier: the number of thresholds that the value is above. They are laid out in columns, because joining each
    unit to every tier costs several times as much.
-#}
{% macro assign_strata(units, tiers, keys=['analysis_id'], most_tiers=9) %}
select
    unit_rows.*,
    cuts.lowest_tier + case
        when unit_rows.pre_value is null then 0
        {%- for tier in range(1, most_tiers) %}
        when unit_rows.pre_value <= cuts.start_{{ tier }} then {{ tier - 1 }}
        {%- endfor %}
        else {{ most_tiers - 1 }}
    end as tier
from {{ units }} as unit_rows
inner join (
    select
        {{ keys | join(', ') }},
        {%- for tier in range(1, most_tiers) %}
        coalesce(max(case when tier = {{ tier }} then range_start end), {{ poststrat.float_literal('1e300') }}) as start_{{ tier }},
        {%- endfor %}
        cast(case when count(*) <= {{ most_tiers }} then 0 else {{ poststrat.fail(
            "case when count(*) > " ~ most_tiers ~ " then 'poststrat.assign_strata: pass most_tiers=' || "
            ~ poststrat.to_text('count(*)') ~ ' end'
        ) }} end as integer) as lowest_tier
    from {{ tiers }}
    group by {{ keys | join(', ') }}
) as cuts on {{ poststrat.same_keys('unit_rows', 'cuts', keys) }}
{% endmacro %}


{#-
    Proposes tiers from a platform, and counts the platform in them.

    platform   keys, pre_value, units

    Selects the columns of number_tiers, and population_units.
-#}
{% macro platform_tiers(platform, keys, tail_percentile) %}
with proposed_thresholds as (
    {{ poststrat.propose_thresholds(platform, keys, tail_percentile) }}
),

proposed_tiers as {{ poststrat.once() }} (
    {{ poststrat.number_tiers('proposed_thresholds', keys) }}
),

tier_counts as (
    select {{ keys | join(', ') }}, tier, sum(units) as units
    from ({{ poststrat.assign_strata(platform, 'proposed_tiers', keys) }}) as placed
    group by {{ keys | join(', ') }}, tier
)

select proposed_tiers.*, {{ poststrat.to_float('coalesce(tier_counts.units, 0)') }} as population_units
from proposed_tiers
left join tier_counts on {{ poststrat.same_keys('proposed_tiers', 'tier_counts', keys + ['tier']) }}
{% endmacro %}


{#- The most_tiers of assign_strata, for a table of tiers. -#}
{% macro most_tiers(tiers) %}
    {{ return([poststrat.fetch_values(tiers, 'tier') | length, 2] | max) }}
{% endmacro %}
