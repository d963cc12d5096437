{#- Users' text as a SQL literal. dbt.string_literal escapes nothing. -#}
{% macro quote(text) -%}
    {{ adapter.dispatch('poststrat_quote_text', 'poststrat')(text | string) }}
{%- endmacro %}

{% macro default__poststrat_quote_text(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}
{% macro spark__poststrat_quote_text(text) %}{{ poststrat.quote_with_backslashes(text) }}{% endmacro %}
{% macro bigquery__poststrat_quote_text(text) %}{{ poststrat.quote_with_backslashes(text) }}{% endmacro %}
{% macro snowflake__poststrat_quote_text(text) %}{{ poststrat.quote_with_backslashes(text) }}{% endmacro %}
{% macro redshift__poststrat_quote_text(text) %}{{ poststrat.quote_with_backslashes(text) }}{% endmacro %}

{% macro quote_with_backslashes(text) -%}
    '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n') | replace('\r', '\\r') }}'
{%- endmacro %}


{#- Whether the whole text matches. Patterns use no backslash, which dialects read differently. -#}
{% macro matches(text, pattern) -%}
    {{ adapter.dispatch('poststrat_matches', 'poststrat')(text, "'^(" ~ pattern ~ ")$'") }}
{%- endmacro %}

{% macro default__poststrat_matches(text, pattern) %}regexp_like({{ text }}, {{ pattern }}){% endmacro %}
{% macro duckdb__poststrat_matches(text, pattern) %}regexp_matches({{ text }}, {{ pattern }}){% endmacro %}
{% macro postgres__poststrat_matches(text, pattern) %}({{ text }} ~ {{ pattern }}){% endmacro %}
{% macro bigquery__poststrat_matches(text, pattern) %}regexp_contains({{ text }}, {{ pattern }}){% endmacro %}


{#- The MD5 of a text, in hexadecimal. dbt.hash casts to `text` first, a name that Redshift gives to varchar(256). -#}
{% macro hash_text(text) -%}
    {{ adapter.dispatch('poststrat_hash_text', 'poststrat')(text) }}
{%- endmacro %}

{% macro default__poststrat_hash_text(text) %}{{ dbt.hash(text) }}{% endmacro %}
{% macro redshift__poststrat_hash_text(text) %}md5({{ text }}){% endmacro %}


{#- The first (part 0) or second (part 1) 32 bits of the text's MD5: the same number on every warehouse. -#}
{% macro hash_to_integer(text, part) -%}
    {%- set digits = 'substring(' ~ poststrat.hash_text(text) ~ ', ' ~ (1 + 8 * part) ~ ', 8)' -%}
    {{ poststrat.to_integer(adapter.dispatch('poststrat_from_hexadecimal', 'poststrat')(digits)) }}
{%- endmacro %}

{% macro default__poststrat_from_hexadecimal(digits) -%}
    {%- for place in range(8) %}
    {{ '+ ' if not loop.first }}{{ poststrat.to_integer(16 ** place) }} * position(substring({{ digits }}, {{ 8 - place }}, 1) in '123456789abcdef')
    {%- endfor %}
{%- endmacro %}

{% macro duckdb__poststrat_from_hexadecimal(digits) %}'0x' || {{ digits }}{% endmacro %}
{% macro bigquery__poststrat_from_hexadecimal(digits) %}'0x' || {{ digits }}{% endmacro %}
{% macro postgres__poststrat_from_hexadecimal(digits) %}cast('x' || {{ digits }} as bit(32)){% endmacro %}
{% macro redshift__poststrat_from_hexadecimal(digits) %}strtol({{ digits }}, 16){% endmacro %}
{% macro spark__poststrat_from_hexadecimal(digits) %}conv({{ digits }}, 16, 10){% endmacro %}
{% macro trino__poststrat_from_hexadecimal(digits) %}from_base({{ digits }}, 16){% endmacro %}


{#- A number above 0 that stands for a row's unit and time. It differs between engines, and is as cheap as each allows. -#}
{% macro row_hash(unit_id, time) -%}
    {%- set text = poststrat.to_text(unit_id) ~ ' || ' ~ poststrat.to_text(time) -%}
    abs({{ poststrat.to_float(adapter.dispatch('poststrat_row_hash', 'poststrat')(unit_id ~ ', ' ~ time, text)) }})
{%- endmacro %}

{% macro default__poststrat_row_hash(columns, text) %}{{ poststrat.hash_to_integer(text, 0) }}{% endmacro %}
{% macro duckdb__poststrat_row_hash(columns, text) %}hash({{ columns }}){% endmacro %}
{% macro snowflake__poststrat_row_hash(columns, text) %}hash({{ columns }}){% endmacro %}
{% macro spark__poststrat_row_hash(columns, text) %}hash({{ columns }}){% endmacro %}
{% macro postgres__poststrat_row_hash(columns, text) %}hashtext({{ text }}){% endmacro %}
{% macro redshift__poststrat_row_hash(columns, text) %}fnv_hash({{ text }}){% endmacro %}
{% macro bigquery__poststrat_row_hash(columns, text) %}farm_fingerprint({{ text }}){% endmacro %}


{#- An aggregate: the texts in the order of `sort_key`, joined by a literal. dbt.listagg ignores the order on Spark. -#}
{% macro join_texts(text, delimiter, sort_key) -%}
    {{ adapter.dispatch('poststrat_join_texts', 'poststrat')(text, delimiter, sort_key) }}
{%- endmacro %}

{% macro default__poststrat_join_texts(text, delimiter, sort_key) -%}
    {{ dbt.listagg(text, delimiter, 'order by ' ~ sort_key) }}
{%- endmacro %}

{% macro spark__poststrat_join_texts(text, delimiter, sort_key) -%}
    array_join(sort_array(collect_list(named_struct('sort_key', {{ sort_key }}, 'item', {{ text }}))).item, {{ delimiter }})
{%- endmacro %}
