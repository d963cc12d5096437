{#- The relation that an input names, or none. `project_name` is the user's project, also inside a package. -#}
{% macro input_relation(input) %}
    {% if input is string %}
        {{ return(ref(project_name, input)) }}
    {% elif input is mapping %}
        {{ return(source(input.source, input.table) if 'source' in input else ref(input.package, input.model)) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{#- False while parsing, and for `dbt compile` or `dbt docs generate` before the relation has been built. -#}
{% macro can_read(relation) %}
    {{ return(
        execute and relation is not none and not relation.is_cte
        and (flags.WHICH in ['run', 'build', 'retry'] or load_relation(relation) is not none)
    ) }}
{% endmacro %}


{#- The relation of one of the package's models, if the warehouse has it. -#}
{% macro existing_model(name) %}
    {% set node = execute and graph.nodes.get('model.poststrat.' ~ name) %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias) if node else none) }}
{% endmacro %}


{#- A header as it is matched: without a byte-order mark, case or stray spaces. -#}
{% macro column_key(name) %}
    {{ return(name | replace('\ufeff', '') | lower | trim | replace(' ', '_') | trim('"`')) }}
{% endmacro %}


{#-
    One of the user's tables: the `input` that names it, its `relation`, and its `columns` by key. Each column has its
    quoted `sql`, its `type`, and `is_repeated` if another header has the same key.
-#}
{% macro describe(input) %}
    {% set relation = poststrat.input_relation(input) %}
    {{ return({'input': input, 'relation': relation, 'columns': poststrat.columns_of(relation)}) }}
{% endmacro %}


{% macro columns_of(relation) %}
    {% set columns = {} %}
    {% for column in (adapter.get_columns_in_relation(relation) if poststrat.can_read(relation) else []) %}
        {% set key = poststrat.column_key(column.name) %}
        {% do columns.update({key: {
            'sql': adapter.quote(column.name),
            'type': column.dtype | lower,
            'is_repeated': key in columns,
        }}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- A column of a described table, with its type's `family`. A missing one reads as null: input_problems names it if required. -#}
{% macro column(table, name) %}
    {% set found = table.columns.get(poststrat.column_key(name)) %}
    {{ return(dict(found, family=poststrat.type_family(found.type)) if found else {'sql': 'null', 'family': 'missing'}) }}
{% endmacro %}


{#- A metric's value or filter: a column named in the way that any other may be, or SQL, which may end in a comment. -#}
{% macro user_sql(table, text) %}
    {% set column = poststrat.column(table, text) %}
    {{ return('(' ~ text ~ '\n)' if column.family == 'missing' or text.isdigit() else column.sql) }}
{% endmacro %}


{#- Stops the build where one of the package's models must be in the warehouse, and the project has made it ephemeral. -#}
{% macro require_built(name, is_ephemeral) %}
    {% if execute and is_ephemeral %}
        {{ exceptions.raise_compiler_error(
            'Your project sets +materialized: ephemeral for ' ~ name | replace('__dbt__cte__', '')
            ~ ', which poststrat must read from the warehouse; remove that setting for the package, or make it a table.'
        ) }}
    {% endif %}
{% endmacro %}


{#- The rows of a small query that reads `relation`, for SQL that needs them as literals. Empty until it is built. -#}
{% macro fetch_rows(relation, query) %}
    {% do poststrat.require_built(relation.identifier, relation.is_cte) %}
    {{ return(run_query(query).rows | map('list') | list if poststrat.can_read(relation) else []) }}
{% endmacro %}


{#- The distinct values of a column, in order. -#}
{% macro fetch_values(relation, column, where='1 = 1') %}
    {% set query = 'select distinct ' ~ column ~ ' as fetched from ' ~ relation ~ ' where ' ~ where ~ ' order by 1' %}
    {{ return(poststrat.fetch_rows(relation, query) | map('first') | list) }}
{% endmacro %}


{% macro input_name(input) %}
    {{ return(input if input is string else input.values() | join('.')) }}
{% endmacro %}
