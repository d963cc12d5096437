{#- The condition that joins two tables on columns of the same names. -#}
{% macro same_keys(left, right, keys) -%}
    {% for key in keys %}{{ ' and ' if not loop.first }}{{ left }}.{{ key }} = {{ right }}.{{ key }}{% endfor %}
{%- endmacro %}


{#- Whether a text is among the values, of which there may be none. -#}
{% macro is_one_of(text, values) -%}
    ({% if values %}{{ text }} in ({% for value in values %}{{ poststrat.quote(value) }}{{ ', ' if not loop.last }}{% endfor %}){% else %}1 = 0{% endif %})
{%- endmacro %}


{#- Whether a row about a metric of events bears on a row of the plan: it is that metric, or a part of that ratio. -#}
{% macro is_part_of(part, plan) -%}
    {{ part }}.experiment_number = {{ plan }}.experiment_number
    and {{ part }}.metric_number > 0 and {{ part }}.metric_number in ({{ plan }}.outcome_number, {{ plan }}.divisor_number)
{%- endmacro %}
