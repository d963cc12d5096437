{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set days = ref('poststrat', 'int_poststrat__days') %}
{%- set plan = ref('poststrat', 'int_poststrat__plan') %}
{%- set series = ['experiment_number', 'metric_number'] %}

with faults as (
    select
        days.*,
        case
            when days.is_missing and days.is_in_test then 'missing'
            when days.is_in_test and (days.is_short or (days.ends_early and days.read_on = experiments.as_of)) then 'partial'
            when days.is_missing then 'missing_before'
        end as fault
    from {{ days }} as days
    inner join {{ ref('poststrat', 'int_poststrat__experiments') }} as experiments
        on days.experiment_number = experiments.experiment_number
    where days.metric_number > 0 and experiments.state = 'started'
),

sizes as (
    select
        {{ series | join(', ') }},
        sum(case when is_in_test then day_rows end) as test_rows,
        count(case when is_missing then 1 end) as missing_days,
        -- With less than a week of daily rows to go by, only a week's gap that takes most of the test is sure to be a fault.
        sum(case when fault = 'missing' and is_daily and (has_known_rhythm or gap_days >= 7) then usual_rows end)
        > sum(case when is_in_test then usual_rows * case when has_known_rhythm then 0.2 else 0.7 end end) as lacks_much
    from faults
    group by {{ series | join(', ') }}
),

listings as (
    {{ poststrat.list_days('(select * from faults where fault is not null) as faulty', series + ['fault']) }}
)

-- There is a row for each fault of each part of a ratio, and the gravest is published.
select
    plan_rows.experiment_number,
    plan_rows.metric_number,
    'data_coverage' as check_name,
    case
        when sizes.test_rows = 0 then 'fail'
        when listings.fault = 'missing' and sizes.lacks_much and not plan_rows.allow_unusual_days then 'fail'
        when listings.fault = 'missing_before' and plan_rows.named_method = 'raw' then 'pass'
        when listings.fault is not null then 'warn'
        else 'pass'
    end as status,
    sizes.missing_days as check_value,
    case
        when sizes.test_rows = 0
            then 'The test runs from ' || {{ poststrat.to_text('plan_rows.start_date') }} || ' to '
                || {{ poststrat.to_text('plan_rows.as_of') }} || ', and there are no events then. '
                || 'Check the dates, the events table, and the value and filter of the metric.'
        when listings.fault = 'missing'
            then 'The events are missing on ' || {{ poststrat.show_count('listings.days', 'day') }} || ' of the test: '
                || listings.listed || '. Load them, or mend the value or filter of the metric; if they are only late, '
                || 'move poststrat_as_of back. If the days were really empty, set allow_unusual_days for the experiment.'
        when listings.fault = 'partial'
            then 'The events look partly loaded on ' || listings.listed || ': there are far fewer than usual, or they stop hours '
                || 'early. Load the rest, or move poststrat_as_of back.'
        when listings.fault = 'missing_before'
            then 'The events are missing on ' || {{ poststrat.show_count('listings.days', 'day') }} || ' of the pre-period: '
                || listings.listed || '. That costs precision, and biases nothing. Load them, or shorten pre_period_days.'
        else 'No day from ' || {{ poststrat.to_text('plan_rows.pre_period_start') }} || ' to '
            || {{ poststrat.to_text('plan_rows.as_of') }} || ' lacks events.'
    end as message,
    case when sizes.test_rows = 0 then 0 when listings.fault = 'missing' then 2 when listings.fault = 'partial' then 3 else 4 end
        as priority
from {{ plan }} as plan_rows
inner join sizes on {{ poststrat.is_part_of('sizes', 'plan_rows') }}
left join listings on {{ poststrat.same_keys('sizes', 'listings', series) }}
