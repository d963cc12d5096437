{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set analysis = 'experiment_number, metric_number' %}

with sizes as (
    select
        {{ analysis }},
        stratum_number,
        stratum,
        not is_viable and sum(units) + population_units > 0 as is_thin,
        population_units,
        recent_units,
        sum(units) as units,
        min(units) as smallest_arm,
        coalesce(sum(units * abs(mean)), 0) as outcome_total
    from {{ ref('poststrat', 'int_poststrat__strata') }}
    group by {{ analysis }}, stratum_number, stratum, is_viable, population_units, recent_units
),

strata as (
    select
        *,
        {%- for column in ['population_units', 'recent_units', 'units', 'outcome_total'] %}
        nullif(sum({{ column }}) over (partition by {{ analysis }}), 0) as all_{{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from sizes
),

{%- set thin_stratum = "case when is_thin then stratum || ' (' || " ~ poststrat.show_count('units', 'unit') ~ " || ', ' || "
    ~ poststrat.show_number('smallest_arm') ~ " || ' in its smallest arm)' end" %}

thin as (
    select
        {{ analysis }},
        coalesce(sum(case when is_thin then population_units end) / max(all_population_units), 0) as platform_share,
        sum(case when is_thin and smallest_arm = 0 then outcome_total end) / max(all_outcome_total) as one_sided_share,
        count(case when is_thin then 1 end) as thin_strata,
        {{ poststrat.join_texts(thin_stratum, "', '", thin_stratum) }} as listed
    from strata
    group by {{ analysis }}
),

-- A stratum's share of the platform, beside its share of the analysed units and of the platform in the latest days.
shares as (
    {%- for name, counted, tolerance in [('exposure_mix', 'units', 0.25), ('stratum_drift', 'recent_units', 0.2)] %}
    {{ 'union all' if not loop.first }}
    select
        {{ analysis }},
        {{ poststrat.to_text("'" ~ name ~ "'") }} as check_name,
        {{ tolerance }} as tolerance,
        stratum_number,
        stratum,
        population_units / all_population_units as platform_share,
        {{ counted }} / all_{{ counted }} as counted_share,
        -- The square root of a count has a standard deviation near a half, however small the count.
        2 * abs(sqrt({{ counted }}) - sqrt(all_{{ counted }} * population_units / all_population_units))
        {%- if name == 'stratum_drift' %} / sqrt(1 + all_recent_units / all_population_units){% endif %} as noise_score
    from strata
    {%- endfor %}
),

shifts as (
    select
        *,
        coalesce(noise_score > 3.5 and abs(counted_share - platform_share) > tolerance * platform_share, false) as has_moved
    from shares
),

largest_shifts as (
    select
        *,
        {{ poststrat.show_percent('platform_share', 3) }} as platform_percent,
        {{ poststrat.show_percent('counted_share', 3) }} as counted_percent,
        row_number() over (
            partition by {{ analysis }}, check_name order by has_moved desc, noise_score desc nulls last, stratum_number asc
        ) as place
    from shifts
),

freezes as (
    select *, {{ poststrat.days_between('start_date', 'frozen_on') }} as days_late
    from {{ ref('poststrat', 'int_poststrat__plan') }}
    where state = 'started'
)

select
    {{ analysis }},
    check_name,
    case when has_moved then 'warn' else 'pass' end as status,
    counted_share / nullif(platform_share, 0) - 1 as check_value,
    case
        when counted_share is null or platform_share is null then 'There are no units to compare.'
        when check_name = 'exposure_mix'
            then 'The ' || stratum || ' stratum is ' || counted_percent || ' of the analysed units and ' || platform_percent
                || ' of the platform' || case
                    when has_moved
                        then ', so they are not a fair sample of it. The lift is for the whole platform, and assumes that the '
                            || 'rest of each stratum would respond as the exposed units did.'
                    else '; no stratum is out of proportion.'
                end
        else 'The ' || stratum || ' stratum was ' || platform_percent || ' of the platform at the start and is '
            || counted_percent || ' now' || case
                when has_moved
                    then '. The weights describe the platform as it was: look for a change in prices or logging, '
                        || 'and freeze fresh thresholds for the next test.'
                else '; no stratum has drifted.'
            end
    end as message
from largest_shifts
where place = 1

union all

select
    {{ analysis }},
    'thin_strata' as check_name,
    -- Below about 200,000 units the tail is always merged, so merging alone is no cause to warn.
    case when platform_share > 0.01 or one_sided_share > 0.5 then 'warn' else 'pass' end as status,
    platform_share as check_value,
    case
        when thin_strata = 0 then 'Every stratum has enough units in every arm.'
        else 'Too thin to stand alone, and merged with a neighbour: ' || listed || '. That leaves '
            || {{ poststrat.show_percent('platform_share', 2) }} || ' of the platform unrepresented'
            || case
                when one_sided_share > 0.5
                    then ', and ' || {{ poststrat.show_percent('one_sided_share') }}
                        || ' of the metric in a stratum that an arm lacks'
                else ''
            end
            || case
                when platform_share > 0.01 then '. Read the result as one for the other strata, or expose more units.'
                when one_sided_share > 0.5
                    then '. Those units have no counterpart to be compared with: expose more units next time.'
                else '.'
            end
    end as message
from thin

union all

select
    {{ analysis }},
    'thresholds_frozen' as check_name,
    case when thresholds_status = 'provisional' or days_late > 0 then 'warn' else 'pass' end as status,
    days_late as check_value,
    case
        when thresholds_status = 'provisional'
            then 'The thresholds are provisional, and move if the pre-period is rewritten. '
                || case
                    when has_ended then 'Run poststrat freeze for the next experiment before it starts.'
                    else 'Run poststrat freeze for this experiment and commit the seed.'
                end
        when days_late > 0
            then 'The thresholds were frozen on ' || {{ poststrat.to_text('frozen_on') }} || ', '
                || {{ poststrat.show_count('days_late', 'day') }} || ' after the start. Make sure that they were not '
                || 'chosen with the outcome in view, and freeze the next test before it starts.'
        else 'The thresholds are frozen' || coalesce(', since ' || {{ poststrat.to_text('frozen_on') }}, '') || '.'
    end as message
from freezes
