{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set series = 'experiment_number, metric_number' %}
{%- set whole = 'over (partition by ' ~ series ~ ')' %}
{%- set in_order = 'partition by ' ~ series ~ ' order by read_on' %}
{%- set weekday = series ~ ', weekday' %}
{%- set run = 'over (partition by ' ~ series ~ ', run_number)' %}

with calendar as (
    select
        experiments.experiment_number,
        {{ poststrat.add_days('experiments.pre_period_start', 'offsets.number') }} as read_on,
        mod(offsets.number, 7) as weekday,
        offsets.number >= experiments.pre_period_days as is_in_test
    from {{ experiments }} as experiments
    inner join ({{ poststrat.numbers(2 * poststrat.limits().days) }}) as offsets
        on offsets.number < {{ poststrat.days_between('experiments.pre_period_start', 'experiments.window_end') }}
    where experiments.state <> 'kept'
),

loaded as (
    select
        coalesce(experiment_number, 0) as log_number,
        metric_number,
        read_on,
        sum(metric_rows) as day_rows,
        max(all_rows) as table_rows,
        max(typical_amount) as typical_amount,
        max(least_amount) as least_amount,
        max(last_hour) as last_hour
    from {{ ref('poststrat', 'int_poststrat__input_days') }}
    group by 1, 2, 3
),

-- A series is a metric's events, or the assignments as metric 0.
days as (
    select
        calendar.*,
        series.metric_number,
        series.source_number,
        {{ poststrat.to_float('coalesce(loaded.day_rows, 0)') }} as day_rows,
        loaded.table_rows,
        case when loaded.day_rows >= 3 then loaded.typical_amount end as typical_amount,
        loaded.least_amount,
        case when loaded.day_rows >= 30 then loaded.last_hour end as last_hour
    from calendar
    cross join (
        select
            metric_number,
            outcome_source as source_number
        from ({{ poststrat.metric_table() }}) as metrics
        where aggregation <> 'ratio'
        union all
        select
            0 as metric_number,
            0 as source_number
    ) as series
    left join loaded
        on
            loaded.log_number = case when series.metric_number = 0 then calendar.experiment_number else 0 end
            and series.metric_number = loaded.metric_number
            and calendar.read_on = loaded.read_on
    where series.metric_number > 0 or calendar.is_in_test
),

-- What is usual is learnt from the pre-period where that has a week of rows, so that a long fault cannot become it.
learning as (
    select
        *,
        not is_in_test or count(case when day_rows > 0 and not is_in_test then 1 end) {{ whole }} < 7 as is_reference
    from days
),

busy_levels as ({{ poststrat.with_quantile(
    'learning', 'busy_rows', 'case when is_reference then nullif(day_rows, 0) end', series, 0.75
) }}),

usual_amounts as ({{ poststrat.with_quantile(
    'busy_levels', 'usual_amount', 'case when is_reference then typical_amount end', series, 0.5
) }}),

usual_hours as ({{ poststrat.with_quantile('usual_amounts', 'usual_hour', 'last_hour', series, 0.5) }}),

-- A trickle counts as nothing. A run is a day with rows, and the empty days that follow it.
runs as (
    select
        *,
        not coalesce(20 * day_rows >= busy_rows, false) as is_empty,
        count(case when 20 * day_rows >= busy_rows then 1 end) over ({{ in_order }} rows unbounded preceding) as run_number,
        20 * day_rows >= busy_rows and 20 * lag(day_rows) over ({{ in_order }}) >= busy_rows
        and is_in_test = lag(is_in_test) over ({{ in_order }}) as follows_rows
    from usual_hours
),

gaps as (
    select
        *,
        count(case when is_empty then 1 end) {{ run }} as gap_days,
        max(day_rows) {{ run }} as rows_before_gap,
        max(run_number) {{ whole }} as filled_days,
        count(case when run_number > 0 then 1 end) {{ whole }} as days_since_first,
        count(case when follows_rows then 1 end) {{ whole }} >= 6 as has_known_rhythm,
        -- Rows that never come on two days in a row come in batches, and nothing says when the next was due.
        count(case when follows_rows then 1 end) {{ whole }} > 0
        -- So do those that fill a few days in a row and then few others, as monthly billing does.
        and not (
            count(case when follows_rows and not is_in_test then 1 end) {{ whole }} > 0
            and 4 * count(case when not is_empty and not is_in_test then 1 end) {{ whole }}
            < count(case when run_number > 0 and not is_in_test then 1 end) {{ whole }}
        ) as is_daily
    from runs
),

-- A short gap may be a shop's day of rest, so it counts towards what is usual on its weekday. A long one does not.
rhythm as (
    select
        *,
        case
            when not is_reference then null
            when not is_empty or (run_number > 0 and (gap_days <= 2 or (gap_days < 7 and 3 * gap_days <= days_since_first)))
                then day_rows
        end as ordinary_rows
    from gaps
),

weekdays as ({{ poststrat.with_quantile('rhythm', 'weekday_rows', 'ordinary_rows', weekday, 0.5) }}),

expectations as (
    select
        *,
        case
            when is_daily then coalesce(weekday_rows, busy_rows)
            else sum(day_rows) {{ whole }} / count(*) {{ whole }}
        end as usual_rows,
        -- With fewer than three of a weekday, the median may itself be the odd day.
        case when count(ordinary_rows) over (partition by {{ weekday }}) >= 3 then weekday_rows end as sure_rows,
        case when count(ordinary_rows) over (partition by {{ weekday }}) >= 3 then weekday_rows else busy_rows end as full_rows,
        min(ordinary_rows) over (partition by {{ weekday }}) as least_rows,
        is_daily and 20 * coalesce(weekday_rows, busy_rows) >= busy_rows as is_open
    from weekdays
),

spreads as ({{ poststrat.with_quantile(
    'expectations',
    'spread',
    'case when is_reference and not is_empty then abs(day_rows / nullif(full_rows, 0) - 1) end',
    series,
    0.75,
) }}),

chances as (
    select
        *,
        coalesce(
            is_open and day_rows < full_rows * least(0.65, 1 - 4 * spread) and full_rows - day_rows > 5 * sqrt(full_rows), false
        ) as is_short,
        sum(case when is_empty then usual_rows end) {{ run }} as gap_rows,
        count(case when is_empty and is_open then 1 end) {{ run }} as open_gap_days,
        -- How often this series had an empty day anyway, before the test.
        avg(case when is_open and not is_in_test and ordinary_rows is not null then {{ poststrat.to_float(
            'case when is_empty then 1 else 0 end'
        ) }} end) {{ whole }} as empty_share,
        count(typical_amount) {{ whole }} as measured_days,
        count(case when is_in_test and 2 * day_rows >= busy_rows then 1 end) {{ whole }} > 0 as has_full_day,
        coalesce(sure_rows, least_rows, busy_rows) as modest_rows
    from spreads
)

select
    experiment_number,
    metric_number,
    source_number,
    read_on,
    is_in_test,
    is_daily,
    has_known_rhythm,
    day_rows,
    table_rows,
    usual_rows,
    gap_days,
    run_number = filled_days and is_empty as is_after_last,
    rows_before_gap >= 30 and 2 * rows_before_gap >= busy_rows as stopped_abruptly,
    filled_days,
    is_empty and not is_daily and gap_days >= 7 and gap_rows >= 15 as is_lull,
    case
        when filled_days = 0 then true
        -- Beside full days, a fifth of the usual rows is no season.
        when not is_empty then is_open and has_full_day and has_known_rhythm and 5 * day_rows < full_rows and is_short
        -- A new metric may grow from a trickle.
        when run_number = 0 and day_rows > 0 then false
        -- Chance leaves days that should have held 15 rows empty far less than one time in a thousand.
        when gap_rows < 15 then false
        when is_daily then open_gap_days > 0 and open_gap_days * ln(greatest(coalesce(empty_share, 0), 1e-9)) < ln(0.001e0)
        else gap_days >= 7 and run_number in (0, filled_days)
    end as is_missing,
    is_short,
    coalesce(is_daily and last_hour + 6 <= usual_hour, false) as ends_early,
    coalesce(is_daily and day_rows >= greatest(20, 1.25 * modest_rows, modest_rows + 3 * sqrt(modest_rows)), false) as is_surge,
    case
        when measured_days < 5 then null
        when day_rows >= 10 then greatest(typical_amount / usual_amount, usual_amount / typical_amount)
        -- Among a few amounts one spender can set the typical one, so even the least must be large.
        when typical_amount >= 30 * usual_amount and least_amount >= 5 * usual_amount then typical_amount / usual_amount
    end as amount_factor
from chances
