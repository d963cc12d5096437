{#- The unit id column of each input, with its `table`. -#}
{% macro unit_id_columns() %}
    {% set inputs = [(poststrat.setting('assignments'), 'unit_id'), (poststrat.setting('population'), 'unit_id')] %}
    {% for source in poststrat.event_sources() %}
        {% do inputs.append((source.input, source.unit_id)) %}
    {% endfor %}
    {% set columns = [] %}
    {% for input, name in inputs if input %}
        {% set table = poststrat.describe(input) %}
        {% do columns.append(dict(poststrat.column(table, name), table=table)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro unit_id_families() %}
    {{ return(poststrat.unit_id_columns() | map(attribute='family') | unique | list) }}
{% endmacro %}


{% macro has_text_ids(families) %}
    {{ return('text' in families or (families | length > 1 and families | sort != ['integer', 'number'])) }}
{% endmacro %}


{#-
    Ids keep their own type, which joins fastest, unless the inputs disagree. Then they are compared as text, so that
    `007` and `7` stay two units and `abc` is no error. A float id, as pandas writes one, loses its `.0` first.
    A UUID is the same in any case.
-#}
{% macro unit_id(column, families) -%}
    {%- set whole = poststrat.to_decimal(column.sql, 0) if column.family == 'number' else column.sql -%}
    {%- if column.family == 'text' -%}
        {%- set text = poststrat.to_text(column.sql) -%}
        case when {{ text }} like '________-____-____-____-____________' then lower({{ text }}) else {{ text }} end
    {%- elif poststrat.has_text_ids(families) -%}
        {{ poststrat.to_text(whole) }}
    {%- else -%}
        {{ column.sql if families | length == 1 else whole }}
    {%- endif -%}
{%- endmacro %}


{#- A text id without what tools add or drop: case, spaces around it, leading zeros and a final `.0`. Trimming is slow. -#}
{% macro plain_id(id) -%}
    lower(case
        when ({{ id }} like '0%' and length({{ id }}) <= 20) or {{ id }} like ' %' or {{ id }} like '% ' or {{ id }} like '%.0'
            then regexp_replace(trim(replace({{ id }} || ' ', '.0 ', '')), '^0+', '')
        else {{ id }}
    end)
{%- endmacro %}


{#- The size from which a column's type can no longer hold every whole number, or none if it has no such limit. -#}
{% macro exact_id_limit(column) %}
    {% if column.type in ['real', 'float4'] or (column.type == 'float' and target.type not in ['snowflake', 'bigquery']) %}
        {{ return('16777216') }}
    {% endif %}
    {{ return('9007199254740992' if modules.re.match('double|float', column.type or '') else none) }}
{% endmacro %}
