{#- A sentence for each mistake in the vars. -#}
{% macro setting_problems() %}
    {% set problems = [] %}
    {% set known = poststrat.known_settings() %}

    {% for name in poststrat.given_setting_names() if name not in known %}
        {% do problems.append(
            'poststrat_' ~ name ~ ' is not a setting; the settings are poststrat_ followed by ' ~ known | join(', ') ~ '.'
        ) %}
    {% endfor %}

    {% for name, (_, rule) in known.items() %}
        {% set given = poststrat.given_setting(name) %}
        {% if given is not none %}
            {% do problems.extend(poststrat.value_problems('poststrat_' ~ name, given, rule)) %}
        {% endif %}
        {% if name in ['experiments', 'assignments', 'metrics'] and given in [none, []] %}
            {% do problems.append('poststrat_' ~ name ~ ' is not set; add it under vars in dbt_project.yml.') %}
        {% endif %}
    {% endfor %}

    {% if poststrat.setting('planning') and poststrat.given_setting('population') is none %}
        {% do problems.append('poststrat_planning samples its trials from the population; set poststrat_population.') %}
    {% endif %}
    {% if poststrat.setting('covariates') | length > poststrat.limits().covariates %}
        {% do problems.append('poststrat_covariates may have at most ' ~ poststrat.limits().covariates ~ ' columns; remove some.') %}
    {% endif %}

    {% set metrics = poststrat.setting('metrics') %}
    {% if metrics | length > poststrat.limits().metrics %}
        {{ return(problems + [
            'poststrat_metrics has ' ~ metrics | length ~ ' metrics, and the limit is ' ~ poststrat.limits().metrics ~ '; remove some.'
        ]) }}
    {% endif %}
    {% for metric in metrics %}
        {% do problems.extend(poststrat.metric_problems(metric, loop.index, metrics | select('mapping') | list)) %}
    {% endfor %}
    {{ return(problems | unique | list) }}
{% endmacro %}


{% macro value_problems(subject, given, rule) %}
    {% set reading = poststrat.read_value(given, rule) %}
    {{ return([subject ~ ' is "' ~ given ~ '", but must be ' ~ reading.expected ~ '.'] if reading.value is none else []) }}
{% endmacro %}


{#- var() cannot list what was set, but dbt-core 1.x shows it on the adapter's config. -#}
{% macro given_setting_names() %}
    {% set names = [] %}
    {% if adapter.config is defined and adapter.config.vars is defined %}
        {% set project_vars = adapter.config.vars.to_dict() %}
        {% for scope in [project_vars, project_vars.get('poststrat'), project_vars.get(project_name), adapter.config.cli_vars] if scope is mapping %}
            {% for name in scope if name is string and name.startswith('poststrat_') and name != project_name %}
                {% do names.append(name[10:]) %}
            {% endfor %}
        {% endfor %}
    {% endif %}
    {{ return(names) }}
{% endmacro %}


{% macro metric_problems(metric, position, metrics) %}
    {% if metric is not mapping %}
        {{ return(['Item ' ~ position ~ ' of poststrat_metrics is "' ~ metric ~ '", but must be a set of keys such as {name: gmv, events: orders, ...}.']) }}
    {% endif %}

    {% set problems = [] %}
    {% set rules = poststrat.metric_keys() %}
    {% set subject = 'metric "' ~ metric.name ~ '"' if metric.get('name') else 'item ' ~ position ~ ' of poststrat_metrics' %}
    {% set is_ratio = 'numerator' in metric or 'denominator' in metric %}

    {% for key, given in metric.items() %}
        {% if key not in rules %}
            {% do problems.append('The key "' ~ key ~ '" of ' ~ subject ~ ' is unknown; the keys are ' ~ rules | join(', ') ~ '.') %}
        {% elif is_ratio and key in ['events', 'unit_id', 'timestamp', 'value', 'filter', 'aggregation'] %}
            {% do problems.append('The key "' ~ key ~ '" does not apply to ' ~ subject ~ ', which is a ratio; set it on the numerator or denominator.') %}
        {% elif given is not none %}
            {% do problems.extend(poststrat.value_problems('The ' ~ key ~ ' of ' ~ subject, given, rules[key])) %}
        {% endif %}
    {% endfor %}

    {% set is_sum = (metric.get('aggregation') or 'sum') | lower == 'sum' %}
    {% set required = ['numerator', 'denominator'] if is_ratio else ['events', 'unit_id', 'timestamp'] + (['value'] if is_sum else []) %}
    {% for key in ['name'] + required if metric.get(key) is none %}
        {% do problems.append('The key "' ~ key ~ '" is missing from ' ~ subject ~ '.') %}
    {% endfor %}

    {% if not is_sum and not is_ratio and not modules.re.fullmatch('[\\w*]*', (metric.get('value') or '') | string | trim) %}
        {% do problems.append(
            'The value of ' ~ subject ~ ' is "' ~ metric.value ~ '", but aggregation: ' ~ metric.aggregation ~ ' counts rows and would ignore it; '
            ~ 'choose the rows with filter. There is no aggregation: distinct, so count distinct values in a model with one row for each.'
        ) %}
    {% endif %}

    {% set names = metrics | map(attribute='name', default='') | map('trim') | list %}
    {% if metric.get('name') and names | map('lower') | select('eq', metric.name | trim | lower) | list | length > 1 %}
        {% do problems.append('More than one metric is named "' ~ metric.name ~ '"; give each its own name.') %}
    {% endif %}

    {% for key in ['numerator', 'denominator', 'stratify_by'] if poststrat.read_value(metric.get(key) or '', 'name').value %}
        {% set opening = 'The ' ~ key ~ ' of ' ~ subject ~ ' is "' ~ metric[key] ~ '", which ' %}
        {% if metric[key] | trim not in names %}
            {% do problems.extend([] if '' in names else [opening ~ 'is not in poststrat_metrics.']) %}
        {% elif 'numerator' in metrics[names.index(metric[key] | trim)] %}
            {% do problems.append(opening ~ 'is a ratio; name a sum, count or any metric.') %}
        {% endif %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
