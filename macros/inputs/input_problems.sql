{#- The problems of the assignments, the population and the events. -#}
{% macro input_problems() %}
    {% set assignments = poststrat.describe(poststrat.setting('assignments')) %}
    {% set population = poststrat.describe(poststrat.setting('population')) %}
    {% set problems = poststrat.table_problems(
        assignments, 'poststrat_assignments', ['experiment_id', 'unit_id', 'variant', 'assigned_at'], times=['assigned_at'],
    ) + poststrat.table_problems(population, 'poststrat_population', ['unit_id'], times=['created_at']) %}

    {% for kind in ['segment', 'covariate'] if assignments.columns and (population.columns or not population.relation) %}
        {% for trait in poststrat.traits(kind) if not trait.assignments and not trait.population %}
            {% do problems.append(
                'The column "' ~ trait.name ~ '" in poststrat_' ~ kind ~ 's is not in the assignments, whose columns are '
                ~ assignments.columns | join(', ')
                ~ (', nor in the population, whose columns are ' ~ population.columns | join(', ') if population.columns else '') ~ '.'
            ) %}
        {% endfor %}
    {% endfor %}

    {% for source in poststrat.event_sources() %}
        {% set events = poststrat.describe(source.input) %}
        {% for metric in source.metrics %}
            {% set required = [source.unit_id, source.timestamp] | select | list %}
            {#- An expression is left to the warehouse, whose error names the column. -#}
            {% if metric.aggregation == 'sum' and modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_]*', metric.get('value', '')) %}
                {% do required.append(metric.value) %}
            {% endif %}
            {% do problems.extend(poststrat.table_problems(
                events, 'the events of metric "' ~ metric.name ~ '"', required, times=[source.timestamp or '']
            )) %}
        {% endfor %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{#- A sentence for each column that a described table lacks, repeats, misspells, or holds in a type that cannot be read. -#}
{% macro table_problems(table, role, required, times=[], optional=[]) %}
    {% if table.relation is none or not execute %}
        {{ return([]) }}
    {% endif %}

    {% set subject = 'The table "' ~ poststrat.input_name(table.input) ~ '" (' ~ role ~ ')' %}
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
        {% set advice = 'check that the header is its first line' if poststrat.seed_node(table.input)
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
    {#- Extra columns are ignored, but one that is a letter away from an absent optional column was meant to be it. -#}
    {% for name in optional if name not in headers %}
        {% set slips = poststrat.without_one_letter(name) %}
        {% for header in headers if poststrat.without_one_letter(header) | select('in', slips) | list %}
            {% do problems.append(
                role ~ ' has a column "' ~ header ~ '", which would be ignored; name it ' ~ name ~ ', or something less like it.'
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
