{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set days = ref('poststrat', 'int_poststrat__days') %}
{%- set series = ['experiment_number', 'metric_number'] %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set whole = 'over (partition by days.experiment_number, days.metric_number)' %}

{#-
    Looking for copies is costly. Of a large table, only days with more rows than usual are read, and the last ordinary one
    before the test to compare them with. Neighbouring days are one period.
-#}
{%- set searched %}
    select source_number, min(read_on) as first_day, {{ poststrat.add_days('max(read_on)', 1) }} as day_after
    from (
        select
            source_number, read_on,
            {{ poststrat.day_number('read_on') }} - row_number() over (partition by source_number order by read_on) as run_number
        from (
            select
                source_number, read_on,
                sum(table_rows) {{ whole }} < 1000000 or (is_surge and is_in_test) or (
                    count(case when is_surge and is_in_test then 1 end) {{ whole }} > 0
                    and read_on = coalesce(
                        max(case when not is_surge and not is_in_test and day_rows >= 10 then read_on end) {{ whole }},
                        max(case when not is_surge and day_rows >= 10 then read_on end) {{ whole }}
                    )
                ) as is_wanted
            from {{ days }} as days
            where metric_number > 0
        ) as all_days
        where is_wanted
        group by source_number, read_on
    ) as wanted
    group by source_number, run_number
    order by first_day desc, source_number
    limit 500
{%- endset %}
{%- set periods = {} %}
{%- for source_number, first_day, day_after in poststrat.fetch_rows(days, searched) or [[0, '1900-01-01', '1900-01-01']] %}
    {%- do periods.setdefault(source_number, []).append([first_day, day_after]) %}
{%- endfor %}

with copies as (
    {%- for source_number, own_periods in periods.items() %}
    {{ 'union all' if not loop.first }}
    select
        source_number,
        cast(event_at as date) as read_on,
        count(*) as copies
    from {{ events }}
    where
        source_number = {{ source_number }} and is_counted and unit_id is not null
        and {{ poststrat.events_within(own_periods) }}
    group by
        {%- for source in poststrat.event_sources() if source.number == source_number %}
        {%- for metric in source.metrics %}
        value_{{ metric.number }},
        {%- endfor %}
        {%- endfor %}
        source_number, unit_id, event_at
    {%- endfor %}
),

repeats as (
    select
        source_number,
        read_on,
        count(*) as kinds,
        greatest(count(case when mod(copies, 2) = 0 then 1 end), count(case when mod(copies, 3) = 0 then 1 end)) as repeated
    from copies
    group by source_number, read_on
),

judged as (
    select
        days.*,
        case
            -- Where rows hardly ever come twice, a part of a day that does is enough.
            when
                50 * sum(case when not days.is_in_test then repeats.repeated end) {{ whole }}
                < sum(case when not days.is_in_test then repeats.kinds end) {{ whole }} - 50
                then repeats.repeated >= 3 and 4 * repeats.repeated >= repeats.kinds
            -- The lines of one order can be alike, but their number is odd as often as even. A table may also hold only pairs.
            else
                days.is_surge and repeats.kinds >= 10 and 4 * repeats.repeated >= 3 * repeats.kinds
                and count(case when 4 * repeats.repeated < 3 * repeats.kinds then 1 end) {{ whole }} > 0
        end as is_copied
    from {{ days }} as days
    left join repeats on {{ poststrat.same_keys('days', 'repeats', ['source_number', 'read_on']) }}
    where days.metric_number > 0
),

faults as (
    select
        *,
        case when not is_in_test then 'scaled_before' when amount_factor >= 8 then 'scaled' else 'copied' end as fault
    from judged
    where amount_factor >= 8 or (is_copied and is_in_test)
),

listings as (
    {{ poststrat.list_days('faults', series + ['fault'], largest='amount_factor') }}
)

select
    plan_rows.experiment_number,
    plan_rows.metric_number,
    'daily_totals' as check_name,
    case
        when listings.fault is null then 'pass'
        when plan_rows.allow_unusual_days then 'warn'
        when listings.fault = 'copied' or (listings.fault = 'scaled' and listings.largest >= 20) then 'fail'
        else 'warn'
    end as status,
    coalesce(listings.days, 0) as check_value,
    case
        when listings.fault is null then 'No day is loaded twice, or has amounts on another scale.'
        when listings.fault = 'copied'
            then 'The events of ' || listings.listed || ' are loaded more than once: many have a copy with the same '
                || 'unit, time and value. Remove the copies, or if they are real, set allow_unusual_days for the experiment.'
        else 'The typical amount on ' || listings.listed || ' differs from the usual one by a factor of up to '
            || {{ poststrat.show_number('listings.largest') }}
            || ', as when cents are loaded for whole amounts. Mend those events'
            || case
                when listings.fault = 'scaled' then ', or if they are right, set allow_unusual_days for the experiment.'
                else ': in the pre-period they cost precision, and bias nothing.'
            end
    end as message,
    case when listings.fault = 'scaled' then 0 when listings.fault = 'copied' then 1 else 2 end as priority
from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
left join listings on {{ poststrat.is_part_of('listings', 'plan_rows') }}
where plan_rows.state = 'started'
