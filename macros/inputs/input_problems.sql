{#- A sentence for each column that an input lacks, repeats, or holds in a type that cannot be read. -#}
{% macro input_problems() %}
    {% set problems = [] %}
    {% for name, required, times in [
        ('experiments', ['experiment_id', 'variant', 'is_control', 'planned_share', 'start_date', 'end_date'], []),
        ('assignments', ['experiment_id', 'unit_id', 'variant', 'assigned_at'], ['assigned_at']),
        ('population', ['unit_id'] + poststrat.setting('segments'), ['created_at']),
        ('thresholds', ['experiment_id', 'metric', 'stratum', 'pre_value_above'], []),
    ] %}
        {% do problems.extend(poststrat.table_problems(poststrat.setting(name), 'poststrat_' ~ name, required, times)) %}
    {% endfor %}

    {% for name, optional in [
        ('experiments', ['primary_metric', 'primary_method', 'stopping_rule', 'targets_tail', 'alpha', 'pre_period_days']),
        ('thresholds', ['population_units', 'frozen_on', 'pre_period_days']),
    ] %}
        {% do problems.extend(poststrat.misspelt_columns(name, optional)) %}
    {% endfor %}

    {% for metric in poststrat.event_metrics() %}
        {% set required = [metric.get('unit_id'), metric.get('timestamp')] | select | list %}
        {#- An expression is left to the warehouse, whose error names the column. -#}
        {% if metric.aggregation == 'sum' and modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_]*', metric.get('value', '')) %}
            {% do required.append(metric.value) %}
        {% endif %}
        {% do problems.extend(poststrat.table_problems(
            metric.get('events'), 'the events of metric "' ~ metric.name ~ '"', required, [metric.get('timestamp', '')]
        )) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{% macro table_problems(input, role, required, times) %}
    {% set table = poststrat.describe(input) %}
    {% if table.relation is none or not execute %}
        {{ return([]) }}
    {% endif %}

    {% set subject = 'The table "' ~ poststrat.input_name(input) ~ '" (' ~ role ~ ')' %}
    {% set headers = table.columns | list %}
    {% if table.relation.is_cte %}
        {{ return([subject ~ ' is ephemeral, so its columns cannot be read; make it a view or a table.']) }}
    {% elif not headers %}
        {{ return([subject ~ ' was not found in the warehouse; build or seed it first.']) }}
    {% elif headers | length == 1 and modules.re.search('[;|\t]', headers[0]) %}
        {{ return([
            subject ~ ' was loaded as one column, "' ~ headers[0] ~ '", because its fields are not separated by commas; '
            ~ "save it with commas, or set the seed's delimiter config to the semicolon, tab or bar that it uses."
        ]) }}
    {% endif %}

    {% set problems = [] %}
    {% set missing = [] %}
    {% for name in required if poststrat.column(table, name).family == 'missing' %}
        {% do missing.append('"' ~ name ~ '"') %}
    {% endfor %}
    {% if missing %}
        {% set advice = 'check that the header is its first line' if poststrat.seed_node(input)
            else 'select from it in a model that renames them, and name that model' %}
        {% do problems.append(
            subject ~ ' has no column ' ~ missing | join(' or ') ~ '; its columns are ' ~ headers | join(', ')
            ~ (', so ' ~ advice ~ '.' if missing | length > 2 else '.')
        ) %}
    {% endif %}
    {% for name in required if poststrat.column(table, name).is_repeated %}
        {% do problems.append(subject ~ ' has two columns named "' ~ name ~ '"; remove one.') %}
    {% endfor %}
    {% for name in times if poststrat.column(table, name).family not in ['missing', 'date', 'timestamp', 'zoned'] %}
        {% do problems.append(
            subject ~ ' holds "' ~ name ~ '" as ' ~ poststrat.column(table, name).type ~ '; cast it to a timestamp or a date.'
        ) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{#- Extra columns are ignored, but one that is a letter away from an absent optional column was meant to be it. -#}
{% macro misspelt_columns(setting, optional) %}
    {% set problems = [] %}
    {% set headers = poststrat.describe(poststrat.setting(setting)).columns %}
    {% for name in optional if name not in headers %}
        {% set slips = poststrat.without_one_letter(name) %}
        {% for header in headers if poststrat.without_one_letter(header) | select('in', slips) | list %}
            {% do problems.append(
                'poststrat_' ~ setting ~ ' has a column "' ~ header ~ '", which would be ignored; name it ' ~ name
                ~ ', or something less like it.'
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{#- The word itself, and the word with each letter left out in turn. -#}
{% macro without_one_letter(word) %}
    {% set words = [] %}
    {% for place in range(word | length + 1) %}
        {% do words.append(word[:place] ~ word[place + 1:]) %}
    {% endfor %}
    {{ return(words) }}
{% endmacro %}


{#- The post-hook of the problems table. A failing test would explain nothing, and would not stop `dbt run`. -#}
{% macro raise_problems(relation) %}
    {% set query = 'select distinct kind, message from ' ~ relation ~ ' order by kind, message' %}
    {% set problems = poststrat.fetch_rows(relation, query) if flags.WHICH in ['run', 'build', 'retry'] else [] %}
    {% if problems %}
        {{ exceptions.raise_compiler_error(
            'poststrat found ' ~ problems | length ~ (' mistake' if problems | length == 1 else ' mistakes') ~ ':\n- '
            ~ problems[:100] | map('last') | join('\n- ')
            ~ ('\nThe rest are in ' ~ relation ~ '.' if problems | length > 100 else '')
        ) }}
    {% endif %}
{% endmacro %}
