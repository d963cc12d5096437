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


{#-
    Selects what the ledger files rows under, with the `fingerprint` of a metric's own keys. Events go by both their
    metric and their table, so that no rename hides a purge.
-#}
{% macro ledger_subjects() %}
    {% set rows = [{'subject': 'the assignments', 'source_number': 0, 'metric_number': 0, 'fingerprint': none, 'weight': 1}] %}
    {% for metric in poststrat.metrics() %}
        {% set keys = [] %}
        {% for key in poststrat.metric_keys() | sort if metric.get(key) %}
            {% do keys.append(key ~ '=' ~ (poststrat.input_name(metric[key]) if key == 'events' else 1 if metric[key] is boolean else metric[key])) %}
        {% endfor %}
        {% do rows.append(dict(rows[0], subject='the events of ' ~ metric.name, metric_number=metric.number, fingerprint=local_md5(keys | join('\n')))) %}
    {% endfor %}
    {% for source in poststrat.event_sources() %}
        {% for metric in source.metrics %}{% do rows[metric.number].update(source_number=source.number) %}{% endfor %}
        {% set table = 'the events in ' ~ poststrat.input_name(source.input) ~ ' by ' ~ source.timestamp %}
        {% do rows.append(dict(rows[source.metrics[0].number], subject=table, fingerprint=none, weight=0)) %}
    {% endfor %}
    {{ return(poststrat.literal_rows(rows | unique(attribute='subject', case_sensitive=true) | list)) }}
{% endmacro %}


{#- Selects this build's ledger: what each experiment reads of each subject, by day. One that reads nothing has no day. -#}
{% macro ledger(schedule, input_days) %}
    select
        experiments.experiment_id, subjects.subject, days.read_on,
        max(case when subjects.metric_number = 0 then experiments.fingerprint else subjects.fingerprint end) as fingerprint,
        {{ poststrat.to_integer('sum(days.all_rows)') }} as rows_read,
        coalesce(sum(days.checksum * subjects.weight), 0) as checksum
    from {{ schedule }} as experiments
    cross join ({{ poststrat.ledger_subjects() }}) as subjects
    left join {{ input_days }} as days
        on subjects.metric_number = days.metric_number and experiments.state = 'started' and days.read_on <= experiments.as_of
        and coalesce(days.experiment_number = experiments.experiment_number, days.read_on >= experiments.pre_period_start)
    where experiments.state = 'started' or experiments.format_version = 1
    group by experiments.experiment_id, subjects.subject, days.read_on
{% endmacro %}


{#- Selects the experiment_id of each kept result whose experiment, thresholds or metrics have been edited since. -#}
{% macro edited_experiments(fingerprints, declared, variants) %}
    select kept.experiment_id
    from ({{ poststrat.kept_rows('ledger', ['experiment_id', 'format_version', 'subject', 'fingerprint']) }}) as kept
    inner join {{ fingerprints }} as experiments on kept.experiment_id = experiments.experiment_id
    inner join ({{ poststrat.ledger_subjects() }}) as subjects on kept.subject = subjects.subject
    where kept.format_version > 1 and kept.fingerprint <> coalesce(subjects.fingerprint, experiments.fingerprint)
    union
    -- Format version 1 has one fingerprint for everything, so its verdicts are compared with what is declared.
    select kept.experiment_id
    from ({{ poststrat.kept_rows('decisions', ['experiment_id', 'metric', 'variant', 'is_primary_metric', 'start_date', 'end_date', 'alpha']) }}) as kept
    inner join ({{ poststrat.kept_records() }}) as records on kept.experiment_id = records.experiment_id and records.format_version = 1
    inner join {{ declared }} as declared on kept.experiment_id = declared.experiment_id
    left join {{ variants }} as variants on {{ poststrat.same_keys('kept', 'variants', ['experiment_id', 'variant']) }}
    where coalesce(variants.is_control, true) or kept.start_date <> declared.start_date or kept.end_date <> declared.end_date
        or kept.alpha <> declared.alpha or (kept.is_primary_metric and lower(kept.metric) <> declared.primary_metric)
{% endmacro %}
