{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set series = 'experiment_number, metric_number' %}
{%- set whole = 'over (partition by ' ~ series ~ ')' %}
{%- set was_empty = poststrat.to_float('case when is_empty then 1 else 0 end') %}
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

compared as (
    {{ poststrat.usual_days('days', series) }}
),

chances as (
    select
        *,
        coalesce(
            is_open and day_rows < full_rows * least(0.65, 1 - 4 * spread) and full_rows - day_rows > 5 * sqrt(full_rows), false
        ) as is_short,
        sum(case when is_empty then usual_rows end) {{ run }} as gap_rows,
        count(case when is_empty and is_open then 1 end) {{ run }} as open_gap_days,
        -- How often this series had an empty day anyway, before the test.
        avg(case when is_open and not is_in_test and ordinary_rows is not null then {{ was_empty }} end) {{ whole }}
            as empty_share,
        count(typical_amount) {{ whole }} as measured_days,
        count(case when is_in_test and 2 * day_rows >= busy_rows then 1 end) {{ whole }} > 0 as has_full_day
    from compared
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
