{#-
    Compares the ledger with this build, for each kept experiment that is read again and each subject that both have.

    first_read_on, first_left_on   the first day with rows then, and now. Early exposures are no part of the old end.
    rows_lost                      the rows of the days between those two
    has_moved                      whether that is one day and most others differ too, as after a change of time zone
    all_changes, later_changes     how many days differ: of all, and of those after first_left_on
-#}
{% macro changes_since_kept(schedule, input_days) %}
{%- set columns = ['experiment_id', 'subject', 'read_on', 'rows_read'] %}
{%- set checksum = 'checksum' if 'checksum' in poststrat.columns_of(poststrat.kept_store()) else poststrat.to_float('null') %}
{%- set by_subject = 'over (partition by readings.experiment_id, readings.subject)' %}
with readings as (
    select experiment_id, subject, read_on, max(rows_then) as rows_then, max(rows_now) as rows_now,
        -- The order of a sum moves its last digits.
        max(checksum) - min(checksum) > 1e-10 * abs(max(checksum)) as has_new_checksum
    from (
        select experiment_id, subject, read_on, 0 as rows_then, rows_read as rows_now, checksum
        from ({{ poststrat.ledger(schedule, input_days) }}) as this_build
        union all
        select {{ columns | join(', ') }}, 0, {{ checksum }}
        from ({{ poststrat.kept_rows('ledger', columns + ['checksum'], schedule, 'started') }}) as kept
    ) as both_builds
    group by experiment_id, subject, read_on
),

days as (
    select
        readings.*,
        subjects.source_number,
        {%- for name, rows in [('first_read_on', 'rows_then'), ('first_left_on', 'rows_now')] %}
        min(case when {{ rows }} > 0 and (subjects.source_number > 0 or read_on >= start_date) then read_on end) {{ by_subject }} as {{ name }},
        {%- endfor %}
        read_on >= {{ poststrat.add_days('start_date', '-kept_pre_period_days') }} or subjects.source_number = 0 as was_read,
        rows_then <> rows_now or (has_new_checksum and coalesce(recompute_reason, '') <> 'edited') as differs
    from readings
    inner join {{ schedule }} as experiments on readings.experiment_id = experiments.experiment_id
    inner join ({{ poststrat.ledger_subjects() }}) as subjects on readings.subject = subjects.subject
    where read_on <= as_of and (read_on >= pre_period_start or subjects.source_number = 0)
)

select
    experiment_id, subject, source_number, first_read_on, first_left_on,
    sum(case when read_on >= first_read_on and coalesce(read_on < first_left_on, true) then rows_then else 0 end) as rows_lost,
    first_left_on = {{ poststrat.add_days('first_read_on', 1) }} and 2 * count(case when differs then 1 end) > count(*) + 1 as has_moved,
    count(case when differs and was_read then 1 end) as all_changes,
    count(case when differs and read_on > first_left_on then 1 end) as later_changes
from days
where first_read_on is not null
group by experiment_id, subject, source_number, first_read_on, first_left_on
{% endmacro %}
