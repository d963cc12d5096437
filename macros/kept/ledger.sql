{#- What a kept result was computed from. These are stored, so a change to how they are made recomputes kept results. -#}

{#- Selects experiment_id and its `fingerprint`: a hash of the cells that the user filled in for it, thresholds included. -#}
{% macro experiment_fingerprints(variants, thresholds) %}
select experiment_id, {{ poststrat.to_text(poststrat.hash_text(poststrat.join_texts('line', "' '", 'line'))) }} as fingerprint
from (
    select experiment_id, {{ poststrat.stable_key(['variant', 'case when is_control then 1 end', 'planned_share']) }} as line
    from {{ variants }}
    union
    select experiment_id, {{ poststrat.stable_key(['metric_key', 'stratum', 'pre_value_above', 'population_units', 'frozen_on']) }}
    from {{ thresholds }}
    {%- for name in poststrat.experiment_columns() %}
    {%- set cell = 'case when ' ~ name ~ ' then 1 end' if name in ['targets_tail', 'allow_unusual_days'] else name %}
    union
    select experiment_id, '{{ name }}=' || {{ poststrat.to_text(cell) }}
    from {{ variants }}
    where {{ cell }} is not null
    {%- endfor %}
) as all_lines
group by experiment_id
{% endmacro %}


{#- A hash of a metric's own keys, whatever its place in the list. -#}
{% macro metric_fingerprint(metric) %}
    {% set lines = [] %}
    {% for key in poststrat.metric_keys() | sort if metric.get(key) %}
        {% set value = poststrat.input_name(metric[key]) if key == 'events' else 'true' if metric[key] is boolean else metric[key] %}
        {% do lines.append(key ~ '=' ~ value) %}
    {% endfor %}
    {{ return(local_md5(lines | join('\n'))) }}
{% endmacro %}


{#-
    Selects experiment_id, subject, source_number, read_on, rows_read and checksum: what each experiment reads, by day.
    Events are filed under their table's name and their metrics' names, so that renaming either does not hide a purge.
    Each subject also has a row of nothing on the first day of the pre-period, which says how far back it was read.
-#}
{% macro rows_read(schedule, input_days) %}
    select experiment_id, subject, source_number, read_on, max(rows_read) as rows_read, sum(checksum) as checksum
    from (
        select
            experiments.experiment_id,
            case when sides.number = 0 then 'the events of ' || metrics.metric else 'the events in ' || metrics.events end as subject,
            metrics.outcome_source as source_number,
            days.read_on,
            days.all_rows as rows_read,
            case when sides.number = 0 then days.checksum else 0 end as checksum
        from {{ schedule }} as experiments
        cross join ({{ poststrat.metric_table() }}) as metrics
        cross join ({{ poststrat.numbers(2) }}) as sides
        inner join (
            select metric_number, read_on, all_rows, checksum from {{ input_days }}
            union all
            select metrics.metric_number, starts.pre_period_start, 0, 0
            from (select distinct pre_period_start from {{ schedule }}) as starts
            cross join ({{ poststrat.metric_table() }}) as metrics
        ) as days on metrics.metric_number = days.metric_number
        where
            experiments.state = 'started'
            and metrics.aggregation <> 'ratio'
            and days.read_on between experiments.pre_period_start and experiments.as_of
            and (days.all_rows > 0 or days.read_on = experiments.pre_period_start)
        union all
        select
            experiments.experiment_id, 'the assignments', 0, coalesce(days.read_on, experiments.pre_period_start),
            {{ poststrat.to_integer('coalesce(sum(days.all_rows), 0)') }}, coalesce(sum(days.checksum * days.arm), 0)
        from {{ schedule }} as experiments
        left join {{ input_days }} as days on experiments.experiment_number = days.experiment_number
        where experiments.state = 'started'
        group by 1, 4
    ) as readings
    group by experiment_id, subject, source_number, read_on
{% endmacro %}


{#-
    Selects a row for each kept experiment that is read again, and each subject that it read then and reads now:

    first_read_on, first_left_on   the first day with rows then, and now
    rows_lost                      the rows of the days between those two
    has_moved                      whether that is one day and most others differ too, as after a change of time zone
    all_changes, later_changes     how many days differ: of all, and of those after first_left_on
-#}
{% macro changes_since_kept(schedule, input_days) %}
    {%- set subject = 'over (partition by experiment_id, subject)' %}
    {%- set has_checksums = 'checksum' in poststrat.columns_of(poststrat.kept_store()) %}
    select
        experiment_id,
        subject,
        max(source_number) as source_number,
        max(first_read_on) as first_read_on,
        max(first_left_on) as first_left_on,
        sum(case when first_left_on is null or read_on < first_left_on then rows_then else 0 end) as rows_lost,
        max(first_left_on) = {{ poststrat.add_days('max(first_read_on)', 1) }}
        and 2 * count(case when differs and read_on >= first_left_on then 1 end) > count(case when read_on >= first_left_on then 1 end)
            as has_moved,
        count(case when differs then 1 end) as all_changes,
        count(case when differs and read_on > first_left_on then 1 end) as later_changes
    from (
        select
            *,
            min(case when rows_then > 0 then read_on end) {{ subject }} as first_read_on,
            min(case when rows_now > 0 then read_on end) {{ subject }} as first_left_on,
            -- The order of a sum moves its last digits. Days before the kept pre-period were not read then.
            (rows_then <> rows_now or abs(checksum_then - checksum_now) > 1e-10 * abs(checksum_then))
            and (source_number = 0 or read_on >= least(start_date, min(case when was_read then read_on end) {{ subject }})) as differs
        from (
            select
                readings.experiment_id,
                readings.subject,
                readings.read_on,
                experiments.start_date,
                max(max(readings.source_number)) over (partition by readings.experiment_id, readings.subject) as source_number,
                max(count(readings.rows_then)) over (partition by readings.experiment_id, readings.subject) as days_then,
                count(readings.rows_then) > 0 as was_read,
                coalesce(max(readings.rows_then), 0) as rows_then,
                coalesce(max(readings.rows_now), 0) as rows_now,
                max(case when experiments.recompute_reason is distinct from 'edited' then readings.checksum_then end) as checksum_then,
                max(readings.checksum_now) as checksum_now
            from (
                select
                    experiment_id, subject, read_on, source_number, null as rows_then, rows_read as rows_now,
                    null as checksum_then, checksum as checksum_now
                from ({{ poststrat.rows_read(schedule, input_days) }}) as this_build
                union all
                select experiment_id, subject, read_on, null, rows_read, null, {{ 'checksum' if has_checksums else poststrat.to_float('null') }}, null
                from ({{ poststrat.kept_rows('ledger', ['experiment_id', 'subject', 'read_on', 'rows_read', 'checksum'], schedule, 'started') }}) as kept
            ) as readings
            inner join {{ schedule }} as experiments on readings.experiment_id = experiments.experiment_id
            where readings.read_on <= experiments.as_of and (readings.read_on >= experiments.pre_period_start or readings.subject = 'the assignments')
            group by readings.experiment_id, readings.subject, readings.read_on, experiments.start_date
        ) as days
        where source_number is not null and days_then > 0
    ) as compared
    group by experiment_id, subject
{% endmacro %}
