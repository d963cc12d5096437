{#- The slack keeps the order of a floating-point sum from moving a unit across a threshold. -#}
{% macro just_above(threshold) -%}
    ({{ threshold }} + 1e-9 * (1 + abs({{ threshold }})))
{%- endmacro %}


{% macro is_above(value, threshold) -%}
    ({{ value }} > {{ poststrat.just_above(threshold) }})
{%- endmacro %}


{#- floor(units * (1 - percentile)), in whole trillionths: floats give 0 for 100,000 units at 0.99999. -#}
{% macro beyond(units, percentile) -%}
    floor({{ poststrat.to_float(units) }} * round((1 - {{ percentile }}) * 1e12) / 1e12)
{%- endmacro %}


{#- False for NaN on every engine. Past 1e60 the powers that a test needs would overflow. -#}
{% macro is_finite(value) -%}
    (abs({{ value }}) < {{ poststrat.float_literal('1e60') }})
{%- endmacro %}


{#- A row's `units` if one of the columns is not finite, and otherwise 0. -#}
{% macro non_finite_units(table, columns) -%}
    case
        when {% for column in columns %}{{ ' and ' if not loop.first }}{{ poststrat.is_finite(table ~ '.' ~ column) }}{% endfor %} then 0
        else {{ table }}.units
    end
{%- endmacro %}


{#- A unit's total as the stages need it: 0 for no events, for what rounding leaves of a refund, and in place of NaN. -#}
{% macro settled(total) -%}
    case when abs({{ total }}) > 1e-9 and {{ poststrat.is_finite(total) }} then {{ total }} else 0 end
{%- endmacro %}


{#- Null stays null, which least() and greatest() do not promise. -#}
{% macro clip(value, limit) -%}
    case when {{ value }} > {{ limit }} then {{ limit }} when {{ value }} < -{{ limit }} then -{{ limit }} else {{ value }} end
{%- endmacro %}
