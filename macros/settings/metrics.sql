{#- The keys of a metric, each with the rule that read_value holds it to. -#}
{% macro metric_keys() %}
    {{ return({
        'name': 'name',
        'events': 'input',
        'unit_id': 'name',
        'timestamp': 'name',
        'value': 'expression',
        'filter': 'expression',
        'aggregation': 'aggregation',
        'numerator': 'name',
        'denominator': 'name',
        'stratify_by': 'name',
        'method': 'method',
        'lower_is_better': 'boolean',
        'winsor_percentile': 'winsor_percentile',
    }) }}
{% endmacro %}


{#-
    The metrics, numbered from 1, with impossible values left out. Each gains `is_ratio`, and the numbers of the
    metrics that give its `outcome`, its `divisor` (ratios only) and its `stratifier`.
-#}
{% macro metrics() %}
    {% set rules = poststrat.metric_keys() %}
    {% set metrics = [] %}
    {% set by_name = {} %}
    {% for given in poststrat.setting('metrics')[:poststrat.limits().metrics] if given is mapping %}
        {% set metric = {'number': loop.index, 'name': '', 'aggregation': 'sum', 'lower_is_better': false} %}
        {% for key, written in given.items() if key in rules and written is not none %}
            {% set value = poststrat.read_value(written, rules[key]).value %}
            {% do metric.update({} if value is none else {key: value}) %}
        {% endfor %}
        {% do metric.update(is_ratio='numerator' in given or 'denominator' in given) %}
        {% do metrics.append(metric) %}
        {% do by_name.update({metric.name: metric}) %}
    {% endfor %}

    {% for metric in metrics %}
        {% set outcome = by_name.get(metric.get('numerator'), metric) %}
        {% do metric.update(
            outcome=outcome.number,
            divisor=by_name.get(metric.get('denominator'), {}).get('number'),
            stratifier=by_name.get(metric.get('stratify_by') or outcome.get('stratify_by'), outcome).number,
        ) %}
    {% endfor %}
    {{ return(metrics) }}
{% endmacro %}


{#- The metrics that are totals of events: all but the ratios. -#}
{% macro event_metrics() %}
    {{ return(poststrat.metrics() | rejectattr('is_ratio') | list) }}
{% endmacro %}


{#- The metrics whose pre-period sets the strata of some metric. Only these have thresholds. -#}
{% macro stratifying_metrics() %}
    {% set metrics = poststrat.metrics() %}
    {{ return(metrics | selectattr('number', 'in', metrics | map(attribute='stratifier') | list) | list) }}
{% endmacro %}


{#- Metrics that read the same table by the same unit and time share a source, and so a scan. -#}
{% macro event_sources() %}
    {% set sources = {} %}
    {% for metric in poststrat.event_metrics() if metric.get('events') %}
        {% set key = [metric.events, metric.get('unit_id'), metric.get('timestamp')] | string %}
        {% do sources.setdefault(key, {
            'number': sources | length + 1,
            'input': metric.events,
            'unit_id': metric.get('unit_id'),
            'timestamp': metric.get('timestamp'),
            'metrics': [],
        }).metrics.append(metric) %}
    {% endfor %}
    {{ return(sources.values() | list) }}
{% endmacro %}


{#- Selects a row for each metric. One without a name stands in while there are none, which is itself a mistake. -#}
{% macro metric_table() %}
    {% set sources = {} %}
    {% for source in poststrat.event_sources() %}
        {% for metric in source.metrics %}
            {% do sources.update({metric.number: source}) %}
        {% endfor %}
    {% endfor %}

    {% set rows = [] %}
    {% set winsor_percentile = poststrat.setting('winsor_percentile') %}
    {% for metric in poststrat.metrics() or [{'name': ''}] %}
        {% set source = sources.get(metric.outcome) %}
        {% do rows.append({
            'metric_number': metric.number or 0,
            'metric': metric.name,
            'aggregation': 'ratio' if metric.is_ratio else metric.aggregation or 'sum',
            'metric_method': metric.get('method'),
            'lower_is_better': metric.lower_is_better or false,
            'winsor_percentile': metric.winsor_percentile or winsor_percentile,
            'outcome_number': metric.outcome or 0,
            'divisor_number': metric.divisor or 0,
            'stratifier_number': metric.stratifier or 0,
            'outcome_source': source.number if source else 0,
            'divisor_source': sources.get(metric.divisor, {}).get('number', 0),
        }) %}
    {% endfor %}
    {{ return(poststrat.literal_rows(rows)) }}
{% endmacro %}


{#- A condition on a lower-case name. While a metric lacks its name, any name may be the one that was meant. -#}
{% macro may_be_a_metric(name) -%}
    {%- set names = poststrat.metrics() | map(attribute='name') | list -%}
    {%- if names | select | list | length == poststrat.setting('metrics') | length > 0 -%}
        ({{ name }} in ({% for known in names %}lower({{ poststrat.quote(known) }}){{ ', ' if not loop.last }}{% endfor %}))
    {%- else -%}
        (1 = 1)
    {%- endif -%}
{%- endmacro %}
