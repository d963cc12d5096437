{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set days = ref('poststrat', 'int_poststrat__days') %}
{%- set series = ['experiment_number', 'metric_number'] %}

{#- Looking for copies is costly, so only days with many more rows than usual are read, and an ordinary one to compare. -#}
{%- set searched %}
    select read_on, {{ poststrat.add_days('read_on', 1) }} as day_after
    from (
        select read_on, row_number() over (order by max(day_rows / nullif(usual_rows, 0)) desc nulls last, read_on) as place
        from {{ days }}
        where is_surge and is_in_test and metric_number > 0
        group by read_on
        union all
        select max(case when not is_surge and 2 * day_rows > usual_rows and day_rows >= 10 then read_on end), 1
        from {{ days }}
        where metric_number > 0
        group by {{ series | join(', ') }}
        having count(case when is_surge and is_in_test then 1 end) > 0
    ) as wanted
    where read_on is not null
    group by read_on
    order by min(place), read_on
    limit 1000
{%- endset %}

with copies as (
    select
        source_number,
        cast(event_at as date) as read_on,
        count(*) as copies
    from {{ ref('poststrat', 'stg_poststrat__events') }}
    where is_counted and unit_id is not null and {{ poststrat.events_within(poststrat.fetch_rows(days, searched)) }}
    group by source_number, unit_id, event_at
),

-- The lines of one order share a unit and a time too, but their number is odd at least as often as it is even.
repeats as (
    select
        source_number,
        read_on,
        count(*) as moments,
        4 * greatest(count(case when mod(copies, 2) = 0 then 1 end), count(case when mod(copies, 3) = 0 then 1 end))
        >= 3 * count(*) as is_repeated
    from copies
    group by source_number, read_on
),

judged as (
    select
        days.*,
        -- A table may always hold its rows in pairs.
        days.is_surge and repeats.is_repeated and repeats.moments >= 10
        and count(case when not repeats.is_repeated then 1 end) over (partition by days.experiment_number, days.metric_number) > 0
            as is_copied,
        greatest(days.amount_ratio, 1 / days.amount_ratio) as factor
    from {{ days }} as days
    left join repeats on {{ poststrat.same_keys('days', 'repeats', ['source_number', 'read_on']) }}
    where days.metric_number > 0
),

faults as (
    select
        *,
        case when not is_in_test then 'scaled_before' when factor >= 8 then 'scaled' else 'copied' end as fault
    from judged
    where factor >= 8 or (is_copied and is_in_test)
),

listings as (
    {{ poststrat.list_days('faults', series + ['fault'], largest='factor') }}
)

select
    plan_rows.experiment_number,
    plan_rows.metric_number,
    'daily_totals' as check_name,
    case
        when listings.fault is null then 'pass'
        when plan_rows.allow_unusual_days then 'warn'
        when listings.fault = 'copied' or (listings.fault = 'scaled' and listings.largest >= 30) then 'fail'
        else 'warn'
    end as status,
    coalesce(listings.days, 0) as check_value,
    case
        when listings.fault is null then 'No day is loaded twice, or has amounts on another scale.'
        when listings.fault = 'copied'
            then 'The events of ' || listings.listed || ' are loaded more than once: nearly all have a copy with '
                || 'the same unit and time. Remove the copies.'
        else 'The typical amount on ' || listings.listed || ' differs from the usual one by a factor of up to '
            || {{ poststrat.show_number('listings.largest') }} || ', as when cents are loaded for whole amounts. Mend those events'
            || case
                when listings.fault = 'scaled' then ', or if they are right, set allow_unusual_days for the experiment.'
                else ': in the pre-period they cost precision, and bias nothing.'
            end
    end as message,
    case when listings.fault = 'scaled' then 0 when listings.fault = 'copied' then 1 else 2 end as priority
from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
left join listings on {{ poststrat.is_part_of('listings', 'plan_rows') }}
where plan_rows.state = 'started'
