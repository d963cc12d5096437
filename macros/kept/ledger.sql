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


{#- What the ledger files rows under. Events go by both their table and their metric, so that no rename hides a purge. -#}
{% macro ledger_subjects() %}
    {% set subjects = [{'subject': 'the assignments', 'source_number': 0, 'metric_number': 0, 'weight': 1}] %}
    {% for source in poststrat.event_sources() %}
        {% set table = 'the events in ' ~ poststrat.input_name(source.input) ~ ' by ' ~ source.timestamp %}
        {% for metric in source.metrics %}
            {% set row = {'subject': 'the events of ' ~ metric.name, 'source_number': source.number, 'metric_number': metric.number} %}
            {% do subjects.extend([dict(row, weight=1)] + ([dict(row, subject=table, weight=0)] if loop.first else [])) %}
        {% endfor %}
    {% endfor %}
    {{ return(poststrat.literal_rows(subjects | unique(attribute='subject', case_sensitive=true) | list)) }}
{% endmacro %}


{#- Selects experiment_id, subject, read_on, rows_read and checksum: what each experiment reads in this build, by day. -#}
{% macro rows_read(schedule, input_days) %}
    select
        experiments.experiment_id, subjects.subject, days.read_on, {{ poststrat.to_integer('sum(days.all_rows)') }} as rows_read,
        coalesce(sum(days.checksum * subjects.weight), 0) as checksum
    from {{ schedule }} as experiments
    inner join {{ input_days }} as days
        on coalesce(days.experiment_number = experiments.experiment_number, days.read_on >= experiments.pre_period_start)
    inner join ({{ poststrat.ledger_subjects() }}) as subjects on days.metric_number = subjects.metric_number
    where experiments.state = 'started' and days.read_on <= experiments.as_of
    group by experiments.experiment_id, subjects.subject, days.read_on
{% endmacro %}
