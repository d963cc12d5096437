{#-
    A data test for what dbt's own cannot say: selects the rows of a published model that hold a number that is not finite
    or break a rule, each with the first `broken_rule`.

    rules   for each rule, the SQL condition that breaks it. It may use window functions.
-#}
{% macro broken_rules(relation, rules={}) %}
{%- set largest = poststrat.float_literal('1e308') %}
with judged as (
    select
        *,
        case
            when false then null
            {%- for name, column in poststrat.columns_of(relation).items() if poststrat.type_family(column.type) == 'number' %}
            when not (abs({{ poststrat.to_float(column.sql) }}) < {{ largest }}) then '{{ name }} is finite'
            {%- endfor %}
            {%- for rule, condition in rules.items() %}
            when {{ condition }} then '{{ rule }}'
            {%- endfor %}
        end as broken_rule
    from {{ relation }}
)

select * from judged
where broken_rule is not null
{% endmacro %}


{#- The data test of a model with the columns of poststrat__results. -#}
{% macro broken_result_rules(relation, further_grain=[]) %}
    {%- set excludes_zero = 'coalesce(effect_lower, lift_lower) > 0 or coalesce(effect_upper, lift_upper) < 0' -%}
    {%- set comparison = ['experiment_id', 'metric', 'variant'] + further_grain -%}
    {#- An experiment has one alpha, so its p-values whose intervals exclude 0 all lie below the others. -#}
    {{ poststrat.broken_rules(relation, {
        'a row has a p-value exactly when its status is ok': "(status = 'ok') <> coalesce(p_value > 0 and p_value <= 1, false)",
        'p-values and intervals agree':
            'not (' ~ excludes_zero ~ ') and p_value * 1.000001 < max(case when ' ~ excludes_zero ~ ' then p_value end)'
            ~ ' over (partition by experiment_id)',
        'one method is primary':
            'count(case when is_primary_method then 1 end) over (partition by ' ~ comparison | join(', ') ~ ') <> 1',
    }) }}
{% endmacro %}
