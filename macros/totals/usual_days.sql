{#-
    Learns what is usual for each series of days.

    days     the columns of `series`, read_on, weekday, is_in_test, day_rows, typical_amount and last_hour

    Adds, among the steps' own columns:

    is_daily, is_open                     whether the series has rows on most days, and on this weekday
    is_empty, run_number, gap_days        whether the day has next to no rows, and the gap that it is in
    usual_rows, usual_amount, usual_hour  what the day would normally have
    full_rows, modest_rows, spread        the usual rows erring high and low, and how far most days are from the first
-#}
{% macro usual_days(days, series) %}
{%- set whole = 'over (partition by ' ~ series ~ ')' %}
{%- set same_weekday = 'over (partition by ' ~ series ~ ', weekday)' %}

-- What is usual is learnt from the pre-period where that has a week of rows, so that a long fault cannot become it.
with learning as (
    select
        *,
        not is_in_test or count(case when day_rows > 0 and not is_in_test then 1 end) {{ whole }} < 7 as is_reference
    from {{ days }}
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
        count(case when 20 * day_rows >= busy_rows then 1 end) over (partition by {{ series }} order by read_on rows unbounded preceding) as run_number,
        20 * day_rows >= busy_rows and 20 * lag(day_rows) over (partition by {{ series }} order by read_on) >= busy_rows
        and is_in_test = lag(is_in_test) over (partition by {{ series }} order by read_on) as follows_rows
    from usual_hours
),

gaps as (
    select
        *,
        count(case when is_empty then 1 end) over (partition by {{ series }}, run_number) as gap_days,
        max(day_rows) over (partition by {{ series }}, run_number) as rows_before_gap,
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

weekdays as ({{ poststrat.with_quantile('rhythm', 'weekday_rows', 'ordinary_rows', series ~ ', weekday', 0.5) }}),

expectations as (
    select
        *,
        case
            when is_daily then coalesce(weekday_rows, busy_rows)
            else sum(day_rows) {{ whole }} / count(*) {{ whole }}
        end as usual_rows,
        -- With fewer than three of a weekday, the median may itself be the odd day.
        case when count(ordinary_rows) {{ same_weekday }} >= 3 then weekday_rows else busy_rows end as full_rows,
        coalesce(case when count(ordinary_rows) {{ same_weekday }} >= 3 then weekday_rows end, min(ordinary_rows) {{ same_weekday }}, busy_rows)
            as modest_rows,
        is_daily and 20 * coalesce(weekday_rows, busy_rows) >= busy_rows as is_open
    from weekdays
)

{{ poststrat.with_quantile(
    'expectations', 'spread', 'case when is_reference and not is_empty then abs(day_rows / nullif(full_rows, 0) - 1) end', series, 0.75
) }}
{% endmacro %}
