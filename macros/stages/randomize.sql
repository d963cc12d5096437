{#-
    Two numbers that depend only on the text. A unit's and a draw's keys give a uniform number through their inner
    product modulo the prime 2^31 - 1, so only the units and the draws are hashed, not every pair of them.
-#}
{% macro random_keys(text) -%}
    {{ poststrat.to_integer('mod(' ~ poststrat.hash_to_integer(text, 0) ~ ', 2147483647)') }} as first_key,
    {{ poststrat.to_integer('mod(' ~ poststrat.hash_to_integer(text, 1) ~ ', 2147483647)') }} as second_key
{%- endmacro %}


{#-
    Splits units into arms afresh, once for each draw, in the same way on every build and warehouse.

    units       analysis_id, unit_id, units and the `carried` columns. Those that have no events are rows with no unit_id.
    draw_arms   analysis_id, draw_id, seed_text, arm (from 1 to at most `arms`) and arm_share, which sums to 1

    Selects draw_id as analysis_id, arm, units and the `carried` columns.
-#}
{% macro randomize(units, draw_arms, arms, carried) %}
{%- set draw = 'mod(unit_rows.first_key * draws.first_key + unit_rows.second_key * draws.second_key, 2147483647)' -%}
{%- set by_arm = 'partition by draw_id, kind order by arm' -%}
{%- set kinds %}
    (
        select
            analysis_id,
            {{ carried | join(', ') }},
            {{ poststrat.to_float('sum(units)') }} as units,
            row_number() over (partition by analysis_id order by {{ carried | join(', ') }}) as kind
        from {{ units }} as all_units
        where unit_id is null
        group by analysis_id, {{ carried | join(', ') }}
    )
{%- endset %}

select
    analysis_id,
    1{% for arm in range(1, arms) %} + case when position_drawn >= arm_{{ arm }}_end then 1 else 0 end{% endfor %} as arm,
    {{ poststrat.to_integer(1) }} as units,
    {{ carried | join(', ') }}
from (
    select
        draws.draw_id as analysis_id,
        {%- for arm in range(1, arms) %}
        draws.arm_{{ arm }}_end,
        {%- endfor %}
        {%- for column in carried %}
        unit_rows.{{ column }},
        {%- endfor %}
        {{ draw }} as position_drawn
    from (
        select analysis_id, {{ carried | join(', ') }}, {{ poststrat.random_keys(poststrat.to_text('unit_id')) }}
        from {{ units }} as all_units
        where unit_id is not null
        -- Where few units are alike, each is dealt on its own too.
        union all
        select
            analysis_id, {{ carried | join(', ') }},
            {{ poststrat.random_keys("'kind ' || " ~ poststrat.to_text('10 * kind + few.number')) }}
        from {{ kinds }} as kinds
        inner join ({{ poststrat.numbers(10) }}) as few on few.number < kinds.units
        where kinds.units <= 10
    ) as unit_rows
    inner join (
        select
            analysis_id,
            draw_id,
            {%- for arm in range(1, arms) %}
            {{ poststrat.to_integer('round(2147483647 * sum(case when arm <= ' ~ arm ~ ' then arm_share end))') }} as arm_{{ arm }}_end,
            {%- endfor %}
            {{ poststrat.random_keys('seed_text') }}
        from {{ draw_arms }} as arm_rows
        group by analysis_id, draw_id, seed_text
    ) as draws on unit_rows.analysis_id = draws.analysis_id
) as drawn

union all

-- Of many that are alike, only their number in each arm is drawn: normal, with the multinomial's covariance.
-- It is the running total that is rounded and kept in range, so that no unit is lost or made up.
select analysis_id, arm, units, {{ carried | join(', ') }}
from (
    select
        draw_id as analysis_id,
        arm,
        {{ poststrat.to_integer(
            'max(units_so_far) over (' ~ by_arm ~ ' rows unbounded preceding)
            - coalesce(max(units_so_far) over (' ~ by_arm ~ ' rows between unbounded preceding and 1 preceding), 0)'
        ) }} as units,
        {{ carried | join(', ') }}
    from (
        select
            *,
            greatest(0, least(units, round(
                units * sum(arm_share) over ({{ by_arm }} rows unbounded preceding)
                + sqrt(units) * (
                    sum(noise) over ({{ by_arm }} rows unbounded preceding)
                    - sum(arm_share) over ({{ by_arm }} rows unbounded preceding) * sum(noise) over (partition by draw_id, kind)
                )
            ))) as units_so_far
        from (
            select *, sqrt(arm_share) * {{ poststrat.normal_quantile('chance') }} as noise
            from (
                select
                    unit_rows.*,
                    arm_rows.draw_id,
                    arm_rows.arm,
                    arm_rows.arm_share,
                    ({{ poststrat.to_float(
                        poststrat.hash_to_integer("arm_rows.seed_text || ' arm ' || " ~ poststrat.to_text('1000 * (kind - 1) + arm_rows.arm'), 0)
                    ) }} + 0.5e0) / 4294967296 as chance
                from {{ kinds }} as unit_rows
                inner join {{ draw_arms }} as arm_rows on unit_rows.analysis_id = arm_rows.analysis_id
                where unit_rows.units > 10
            ) as chances
        ) as noises
    ) as running_totals
) as counted
where units > 0
{% endmacro %}


{#- The columns of method_values that a replay carries to moments. -#}
{% macro replayed_columns() %}
    {{ return([
        'tier', 'is_ratio', 'is_clipped', 'non_finite_units', 'outcome', 'denominator', 'covariate', 'capped_outcome',
        'capped_denominator', 'capped_covariate',
    ] + poststrat.forecast_columns()) }}
{% endmacro %}


{#- Every A/A replay of every unit. Tiers, caps and forecasts are set over all arms together, so it keeps them. -#}
{% macro replayed_units() %}
    {%- set analyses = ref('poststrat', 'int_poststrat__analyses') %}
    {%- set variants = ref('poststrat', 'stg_poststrat__experiments') %}
    {%- set replay_arms %}
        (
            select
                replays.parent_id as analysis_id,
                replays.analysis_id as draw_id,
                replays.experiment_id || ' replay ' || {{ poststrat.to_text('replays.draw') }} as seed_text,
                variants.arm,
                variants.arm_share
            from {{ analyses }} as replays
            inner join {{ variants }} as variants on replays.experiment_id = variants.experiment_id
            where replays.slice_kind = 'replay'
        )
    {%- endset %}
    {%- set winsorized %}
        (
            select * from {{ poststrat.built_values(keep=['unit_id']) }} as winsorized
            where analysis_id in (select replays.parent_id from {{ analyses }} as replays where replays.slice_kind = 'replay')
        )
    {%- endset %}
    ({{ poststrat.randomize(winsorized, replay_arms, poststrat.fetch_values(variants, 'arm') | length, poststrat.replayed_columns()) }})
{% endmacro %}
