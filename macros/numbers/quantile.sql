{#- Adds `name` to each row: the quantile of a value among the rows with the same keys. Of two middle values, the higher. -#}
{% macro with_quantile(rows, name, value, keys, share) %}
    select *, max(case when {{ name }}_place = {{ name }}_wanted then {{ value }} end) over (partition by {{ keys }}) as {{ name }}
    from (
        select
            *,
            row_number() over (partition by {{ keys }} order by {{ value }} nulls last) as {{ name }}_place,
            floor({{ share }} * count({{ value }}) over (partition by {{ keys }})) + 1 as {{ name }}_wanted
        from {{ rows }}
    ) as ranked
{% endmacro %}
