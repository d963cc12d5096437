{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set plan = ref('poststrat', 'int_poststrat__plan') %}
{%- set analysis = ['experiment_number', 'metric_number'] %}

with matches as (
    select
        experiment_number,
        metric_number,
        count(case when has_values or non_finite_units > 0 then 1 end) > 0 as has_match,
        sum(non_finite_units) as non_finite_units,
        sum(case when stratum_number > 0 then units else 0 end) as spenders,
        sum(case when stratum_number > 0 then population_units else 0 end) as platform_spenders
    from {{ ref('poststrat', 'int_poststrat__strata') }}
    group by experiment_number, metric_number
),

-- A ratio can read two tables, and the one that lacks more speaks for it.
findings as (
    select
        covered.*,
        matches.spenders,
        covered.last_date < plan_rows.as_of as misses_last_day,
        case
            when covered.event_rows is null then 'no_events'
            when not matches.has_match then 'no_units'
            when plan_rows.thresholds_status = 'provisional' and matches.spenders >= 10 and matches.platform_spenders = 0
                then 'no_platform'
            when covered.has_gap then 'gap'
        end as finding,
        row_number() over (
            partition by covered.experiment_number, covered.metric_number
            order by covered.missing_days * covered.event_rows / covered.days_covered desc nulls first, covered.source_number
        ) as place,
        'the events run from ' || {{ poststrat.to_text('covered.first_date') }} || ' to '
        || {{ poststrat.to_text('covered.last_date') }} as found,
        'The analysis reads ' || {{ poststrat.to_text('plan_rows.pre_period_start') }} || ' to '
        || {{ poststrat.to_text('plan_rows.as_of') }} as wanted
    from ({{ poststrat.coverage(plan, ref('poststrat', 'int_poststrat__input_days')) }}) as covered
    inner join {{ plan }} as plan_rows on {{ poststrat.same_keys('covered', 'plan_rows', analysis) }}
    inner join matches on {{ poststrat.same_keys('covered', 'matches', analysis) }}
)

select
    experiment_number,
    metric_number,
    'data_coverage' as check_name,
    case when finding is null then 'pass' when finding = 'gap' then 'warn' else 'fail' end as status,
    missing_days as check_value,
    case finding
        when 'no_events' then wanted || ', and there are no events then. Check the dates and the events table.'
        when 'no_units'
            then 'None of the ' || {{ poststrat.show_number('event_rows') }} || ' events gives a value to an analysed unit. '
                || 'Check that the events and assignments use the same ids, and check the filter of the metric.'
        when 'no_platform'
            then {{ poststrat.show_number('spenders') }} || ' analysed units have pre-period events, but no unit of the '
                || 'population has. Check the ids and created_at of the population table.'
        when 'gap'
            then wanted || ', but ' || found || ', which leaves ' || {{ poststrat.show_count('missing_days', 'day') }}
                || ' empty. Load the missing events, or '
                || case when misses_last_day then 'move poststrat_as_of back.' else 'shorten pre_period_days.' end
        else wanted || ', and ' || found || '.'
    end as message
from findings
where place = 1

union all

select
    experiment_number,
    metric_number,
    'non_finite_values' as check_name,
    case when non_finite_units > 0 then 'fail' else 'pass' end as status,
    non_finite_units as check_value,
    'Found ' || {{ poststrat.show_count('non_finite_units', 'analysed unit') }} || ' with an amount that is NaN or infinite.'
    || case when non_finite_units > 0 then ' Mend those events, or leave them out with a filter on the metric.' else '' end
        as message
from matches
