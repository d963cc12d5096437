{#-
    Compares the ledger with this build, for each kept experiment that is read again and each subject that both have.

    first_read_on                the first day with rows then. Early exposures are no part of the old end.
    rows_lost                    the rows from then up to the first day that has kept a tenth of its own, if they were a real day's
    has_moved                    whether they are still there on another day, as after a change of time zone
    all_changes, later_changes   how many days differ: of all, and of those after the first that is left
-#}
{% macro changes_since_kept(schedule, input_days) %}
{%- set columns = ['experiment_id', 'subject', 'read_on', 'rows_read'] %}
{%- set checksum = 'checksum' if 'checksum' in poststrat.columns_of(poststrat.kept_store()) else poststrat.to_float('null') %}
{%- set lost = 'sum(case when read_on >= first_read_on and coalesce(read_on < first_left_on, true) then rows_then else 0 end)' %}
with readings as (
    select
        experiment_id, subject, read_on, coalesce(max(rows_then), 0) as rows_then, coalesce(max(rows_now), 0) as rows_now,
        max(max(is_kept)) over (partition by experiment_id, subject) as is_kept,
        -- The order of a sum moves its last digits.
        max(checksum) - min(checksum) > 1e-10 * abs(max(checksum)) as has_new_checksum
    from (
        select 0 as is_kept, experiment_id, subject, read_on, 0 as rows_then, rows_read as rows_now, checksum
        from ({{ poststrat.ledger(schedule, input_days) }}) as this_build
        union all
        select 1, {{ columns | join(', ') }}, 0, {{ checksum }}
        from ({{ poststrat.kept_rows('ledger', columns + ['checksum'], schedule, 'started') }}) as kept
    ) as both_builds
    group by experiment_id, subject, read_on
),

days as (
    select
        readings.*,
        subjects.source_number,
        {%- for name, test in [('first_read_on', 'rows_then > 0'), ('first_left_on', '10 * rows_now > rows_then')] %}
        min(case when {{ test }} and (subjects.metric_number > 0 or read_on >= start_date) then read_on end)
            over (partition by readings.experiment_id, readings.subject) as {{ name }},
        {%- endfor %}
        (rows_then <> rows_now or (has_new_checksum and coalesce(recompute_reason, '') <> 'edited'))
        and (read_on >= {{ poststrat.add_days('start_date', '-kept_pre_period_days') }} or subjects.metric_number = 0) as differs
    from readings
    inner join {{ schedule }} as experiments on readings.experiment_id = experiments.experiment_id
    inner join ({{ poststrat.ledger_subjects() }}) as subjects on readings.subject = subjects.subject
    where is_kept = 1 and read_on <= as_of and (read_on >= pre_period_start or subjects.metric_number = 0)
)

select
    experiment_id, subject, source_number, first_read_on, first_left_on,
    case when 10 * count(*) * {{ lost }} >= sum(rows_then) then {{ lost }} else 0 end as rows_lost,
    case
        when first_left_on is null then 2 * sum(rows_now) > sum(rows_then)
        when first_left_on > {{ poststrat.add_days('first_read_on', 1) }} then false
        when 2 * count(case when differs then 1 end) <= count(*) + 1 then false
        else max(rows_now - rows_then) > 0 or sum(rows_then - rows_now) = {{ lost }}
    end as has_moved,
    count(case when differs then 1 end) as all_changes,
    count(case when differs and read_on > first_left_on then 1 end) as later_changes
from days
group by experiment_id, subject, source_number, first_read_on, first_left_on
{% endmacro %}


{#- Selects, for each of those experiments, whether it `is_corrected`, and any `purged_subject` with what it has lost. -#}
{% macro corrections_and_purges(schedule, input_days, events, assignments) %}
{%- set changes = poststrat.changes_since_kept(schedule, input_days) %}
{%- set last_lost = 'select max(first_read_on) as lost_on from (' ~ changes ~ ') as changes where rows_lost > 0' %}
{%- set until = (poststrat.fetch_rows(schedule, last_lost) or [[none]])[0][0] or '1900-01-01' %}

-- Whether a table still reaches back to the days that were lost. After a purge, these scans find next to nothing.
with older as (
    select source_number, cast(event_at as date) as read_on, count(*) as day_rows
    from {{ events }}
    where {{ poststrat.events_within([['1900-01-01', until]]) }}
    group by 1, 2
    union all
    select 0, cast(assigned_at as date), count(*) from {{ assignments }} where assigned_at < {{ poststrat.midnight(until) }}
    group by 2
),

judged as (
    select
        changes.experiment_id, changes.subject, changes.first_read_on, changes.rows_lost, changes.all_changes, changes.later_changes,
        changes.rows_lost > 10 * coalesce(sum(case when changes.first_left_on is not null then older.day_rows end), 0)
        and max(count(case when changes.has_moved then 1 end)) over (partition by changes.experiment_id, changes.source_number) = 0
            as is_purged
    from ({{ changes }}) as changes
    left join older on changes.source_number = older.source_number and changes.first_read_on > older.read_on
    group by 1, 2, 3, 4, 5, 6, changes.source_number
)

select
    experiment_id,
    sum(case when is_purged then later_changes else all_changes end) > 0 as is_corrected,
    min(case when is_purged then subject end) as purged_subject,
    max(case when is_purged then rows_lost end) as rows_lost,
    min(case when is_purged then first_read_on end) as first_lost_on
from judged
group by experiment_id
{% endmacro %}
