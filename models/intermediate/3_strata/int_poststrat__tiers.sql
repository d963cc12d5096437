{{ config(enabled=poststrat.is_on()) }}

{%- set thresholds = ref('poststrat', 'int_poststrat__thresholds') %}
{%- set threshold_set = ['experiment_number', 'stratifier_number'] %}

with cut_lists as (
    select
        experiment_number,
        stratifier_number,
        {{ poststrat.join_texts(poststrat.to_text('range_end'), "' '", 'range_end') }} as cuts
    from {{ thresholds }}
    group by experiment_number, stratifier_number
),

periods as (
    select
        cut_lists.*,
        sides.number = 1 as is_recent,
        max(case when sides.number = 1 then plan_rows.recent_period_number else plan_rows.pre_period_number end) as period_number
    from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
    inner join cut_lists on {{ poststrat.same_keys('plan_rows', 'cut_lists', threshold_set) }}
    cross join ({{ poststrat.numbers(2) }}) as sides
    where plan_rows.sets_strata or sides.number = 1
    group by cut_lists.experiment_number, cut_lists.stratifier_number, cut_lists.cuts, sides.number
),

-- Experiments with the same dates mostly have the same thresholds, and the first is then counted for all.
wanted as {{ poststrat.once() }} (
    select
        *,
        min(experiment_number) over (partition by period_number, stratifier_number, cuts) as counted_as
    from periods
),

counted as (
    select distinct
        period_number,
        stratifier_number,
        counted_as as experiment_number
    from wanted
),

platform as (
    {{ poststrat.platform_values(ref('poststrat', 'int_poststrat__platform_totals'), 'counted') }}
),

{%- set counted_set = poststrat.segment_columns() ~ 'period_number, stratifier_number, experiment_number' %}

-- The platform's size falls in the tier of 0, less the units that have rows of their own.
counts as (
    select
        {{ counted_set }},
        tier,
        sum(units) - case
            when count(platform_units) > 0 then sum(count(*) - count(platform_units)) over (partition by {{ counted_set }}) else 0
        end as units
    from ({{ poststrat.assign_strata('platform', thresholds, threshold_set, poststrat.most_tiers(thresholds)) }}) as placed
    group by {{ counted_set }}, tier
),

-- A segment keeps the thresholds of its experiment, and is weighted by its own part of the platform, if known.
sizes as (
    select
        wanted.experiment_number,
        wanted.stratifier_number,
        counts.tier,
        segments.number as segment_number,
        {{ poststrat.segment_value('counts') }} as segment_value,
        {{ poststrat.to_float('sum(case when not wanted.is_recent then counts.units end)') }} as population_units,
        {{ poststrat.to_float('sum(case when wanted.is_recent then counts.units end)') }} as recent_units
    from wanted
    inner join counts
        on
            {{ poststrat.same_keys('wanted', 'counts', ['period_number', 'stratifier_number']) }}
            and wanted.counted_as = counts.experiment_number
    cross join {{ poststrat.segment_numbers() }}
    {%- for segment in poststrat.traits('segment') if poststrat.setting('population') and not segment.population %}
    {{ 'where' if loop.first else 'and' }} segments.number <> {{ segment.number }}
    {%- endfor %}
    group by 1, 2, 3, 4, 5  -- noqa: AM06
)

select
    analyses.analysis_id,
    thresholds.tier,
    thresholds.stratum_number,
    thresholds.stratum,
    thresholds.pre_value_above,
    thresholds.pre_value_up_to,
    thresholds.range_start,
    coalesce(case when analyses.segment_number = 0 then thresholds.frozen_units end, sizes.population_units, 0)
        as population_units,
    coalesce(sizes.recent_units, 0) as recent_units
from {{ ref('poststrat', 'int_poststrat__analyses') }} as analyses
inner join {{ thresholds }} as thresholds on {{ poststrat.same_keys('analyses', 'thresholds', threshold_set) }}
left join sizes
    on
        {{ poststrat.same_keys('analyses', 'sizes', threshold_set + ['segment_number']) }}
        and {{ poststrat.same_segment('analyses.segment_value', 'sizes.segment_value') }}
        and thresholds.tier = sizes.tier
