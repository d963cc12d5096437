{#- The node of the user's own seed that an input names, or none. -#}
{% macro seed_node(input) %}
    {{ return(graph.nodes.get('seed.' ~ project_name ~ '.' ~ input) if execute and input is string else none) }}
{% endmacro %}


{#-
    A seed's file with every cell as typed: its `header` and `rows`. None if there is no seed, or if this dbt's query
    results are not agate tables, whose CSV reader is the one that `dbt seed` uses.
-#}
{% macro read_seed_file(seed) %}
    {% set sample = run_query("select 'text' as cell") if seed else none %}
    {% if sample is none or sample.from_csv is not defined %}
        {{ return(none) }}
    {% endif %}
    {% set path = adapter.config.project_root ~ '/' ~ seed.original_file_path %}
    {% set options = {'delimiter': seed.config.delimiter, 'encoding': 'utf-8-sig'} %}
    {% set header = sample.from_csv(path, row_limit=0, **options).column_names | list %}
    {% set file = sample.from_csv(path, column_types=sample.column_types * header | length, **options) %}
    {{ return({'header': header, 'rows': file.rows | map('list') | list}) }}
{% endmacro %}


{#-
    A sentence for each way in which a seed's table is not what its file says. Left to guess types, dbt loads `1,5` as
    15, `0.5%` as 0.5 and the id `007` as 7, and it reloads 12.6 into an old integer column as 13.

    labels, numbers   the columns that the package reads as each
-#}
{% macro seed_problems(table, labels, numbers) %}
    {% set input = table.input %}
    {#- Under --empty the table shows no rows to compare. -#}
    {% set file = poststrat.read_seed_file(poststrat.seed_node(input)) if table.columns and not flags.EMPTY else none %}
    {% if file is none %}
        {{ return([]) }}
    {% endif %}

    {% set keys = [] %}
    {% for name in file.header %}
        {% do keys.append(poststrat.column_key(name)) %}
    {% endfor %}
    {% if keys | unique | list != table.columns | list %}
        {{ return([
            'The columns of the seed "' ~ input ~ '" have changed since dbt created its table; '
            ~ 'set full_refresh: true in its config, and run dbt seed.'
        ]) }}
    {% endif %}

    {% set problems = [] %}
    {% for key in labels + numbers if poststrat.column(table, key).family in ['integer', 'number'] %}
        {% set loaded = {} %}
        {% for text in poststrat.fetch_values(table.relation, poststrat.to_text(table.columns[key].sql)) if text is not none %}
            {% do loaded.update({text if key in labels else text | float: true}) %}
        {% endfor %}
        {% set misread = [] %}
        {% for cell in file.rows | map(attribute=keys.index(key)) | select | map('trim') | unique %}
            {% if cell | lower not in ['', 'null'] and (cell if key in labels else cell | float(none)) not in loaded %}
                {% do misread.append(cell) %}
            {% endif %}
        {% endfor %}
        {% if misread %}
            {% do problems.append(
                'The seed "' ~ input ~ '" has ' ~ key ~ ' "' ~ misread[0] ~ '", but its table does not; in its config set '
                ~ 'full_refresh: true and column_types: {' ~ tojson(file.header[keys.index(key)]) ~ ': '
                ~ dbt.type_string() | trim | lower ~ '}, and run dbt seed.'
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
