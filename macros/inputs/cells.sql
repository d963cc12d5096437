{#- Reading cells that people type. Each reader takes trimmed text and gives null for what it cannot be sure of. -#}

{% macro trimmed(text) -%}
    nullif(trim(replace(replace({{ text }}, {{ poststrat.quote('\u00a0') }}, ' '), chr(9), ' ')), '')
{%- endmacro %}


{#- A variant's trimmed name as it is matched: in lower case, and 1.0 as 1, since tools write whole numbers both ways. -#}
{% macro variant_key(text) -%}
    case when {{ poststrat.matches(text, '-?[0-9]+[.]0+') }} then {{ dbt.split_part(text, "'.'", 1) }} else lower({{ text }}) end
{%- endmacro %}


{#- Selects the named columns of a hand-kept table as trimmed text, without its blank rows. -#}
{% macro select_cells(table, names) %}
    select *
    from (
        select
        {%- for name in names %}
            {%- set column = poststrat.column(table, name) %}
            {%- set value = dict(column, sql=poststrat.to_utc(column.sql, 'zoned')) if column.family == 'zoned' else column %}
            {%- set text = poststrat.trimmed(poststrat.column_as_text(value)) %}
            {#- dbt-spark's session loads an empty seed cell as the text None, which only a label can really be. #}
            {%- set is_label = name in ['experiment_id', 'variant', 'metric', 'stratum'] %}
            {{ 'nullif(' ~ text ~ ", 'None')" if target.type == 'spark' and not is_label else text }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
        {%- if table.columns %}
        from {{ table.relation }}
        {%- endif %}
    ) as all_rows
    where coalesce({{ names | join(', ') }}) is not null
{% endmacro %}


{#- The text itself is nulled, not what is cast from it: Redshift can run a cast in a branch that is not taken. -#}
{% macro if_matches(text, pattern) -%}
    case when {{ poststrat.matches(text, pattern) }} then {{ text }} end
{%- endmacro %}


{#- A comma is never read: `1,5` is one and a half to some, and `1,500` is too. -#}
{% macro read_number(text) -%}
    {{ poststrat.to_float(poststrat.if_matches(text, '[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,2})?')) }}
{%- endmacro %}


{% macro read_fraction(text) -%}
    {{ poststrat.read_number("trim(replace(" ~ text ~ ", '%', ''))") }} / case when {{ poststrat.matches(text, '.*%') }} then 100 else 1 end
{%- endmacro %}


{% macro read_boolean(text) -%}
    case
        when lower({{ text }}) in ('true', 't', 'yes', 'y', '1', '1.0') then true
        when lower({{ text }}) in ('false', 'f', 'no', 'n', '0', '0.0') then false
    end
{%- endmacro %}


{#- Year first only, since 02/03/2026 is February to some and March to others. A time of day must be midnight. -#}
{% macro read_date(text) -%}
    {%- set valid = poststrat.if_matches(
        text, '(19|2[0-9])[0-9]{2}[-/.](0?[1-9]|1[0-2])[-/.][0-9]{1,2}([ T]0?0:00(:00([.]0+)?)?(Z|[+]00(:00)?| UTC)?)?'
    ) -%}
    {%- set dashed = "translate(" ~ valid ~ ", '/.T ', '----')" -%}
    {%- set year = dbt.split_part(dashed, "'-'", 1) -%}
    {%- set month = dbt.split_part(dashed, "'-'", 2) -%}
    {%- set day = poststrat.to_integer(dbt.split_part(dashed, "'-'", 3)) -%}
    {%- set date = poststrat.add_days("cast(" ~ year ~ " || '-' || lpad(" ~ month ~ ", 2, '0') || '-01' as date)", day ~ ' - 1') -%}
    case when {{ valid }} is not null then case when extract(day from {{ date }}) = {{ day }} then {{ date }} end end
{%- endmacro %}
