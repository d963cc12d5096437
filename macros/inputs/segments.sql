{#- `segment_1, segment_2, `: the segment columns, each followed by a comma. -#}
{% macro segment_columns(table=none) -%}
    {% for _ in poststrat.setting('segments') %}{{ table ~ '.' if table }}segment_{{ loop.index }}, {% endfor %}
{%- endmacro %}


{#- To be joined to rows with segment columns, so that each is there once for the whole (0) and once for each column. -#}
{% macro segment_numbers() -%}
    ({{ poststrat.numbers(poststrat.setting('segments') | length + 1) }}) as segments
{%- endmacro %}


{#- A row's value in the column that segment_numbers picks. Null for the whole. -#}
{% macro segment_value(table) -%}
    case segments.number
        when 0 then {{ poststrat.to_text('null') }}
        {%- for _ in poststrat.setting('segments') %}
        when {{ loop.index }} then {{ table }}.segment_{{ loop.index }}
        {%- endfor %}
    end
{%- endmacro %}


{#- Null is a segment value of its own. Written as equalities, so that every engine joins by hashing. -#}
{% macro same_segment(left, right) -%}
    coalesce({{ left }}, '') = coalesce({{ right }}, '') and ({{ left }} is null) = ({{ right }} is null)
{%- endmacro %}
