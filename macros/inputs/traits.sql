{#-
    The user's columns of one `kind`, segment or covariate. Each has its `name`, `number` and `alias`, its `sql` in the
    `assignments` and in the `population` (none where the table lacks it), and whether it `is_number`.
-#}
{% macro traits(kind) %}
    {% set traits = [] %}
    {% set names = poststrat.setting(kind ~ 's') %}
    {% set tables = {
        'assignments': poststrat.describe(poststrat.setting('assignments')),
        'population': poststrat.describe(poststrat.setting('population')),
    } if names else {} %}
    {% for name in names %}
        {% set columns = [poststrat.column(tables.assignments, name), poststrat.column(tables.population, name)] %}
        {% set families = columns | map(attribute='family') | reject('eq', 'missing') | list %}
        {% set is_number = kind == 'covariate' and not families | reject('in', ['integer', 'number']) | list %}
        {% set trait = {'name': name, 'number': loop.index, 'alias': kind ~ '_' ~ loop.index, 'is_number': is_number} %}
        {% for table, column in zip(['assignments', 'population'], columns) %}
            {% do trait.update({table: none if column.family == 'missing' else poststrat.trait_value(column, is_number)}) %}
        {% endfor %}
        {% do traits.append(trait) %}
    {% endfor %}
    {{ return(traits) }}
{% endmacro %}


{% macro covariates() %}
    {{ return(poststrat.traits('covariate')) }}
{% endmacro %}


{#- A number that is not finite is unknown. -#}
{% macro trait_value(column, is_number) %}
    {% set number = poststrat.to_float(column.sql) %}
    {{ return('case when ' ~ poststrat.is_finite(number) ~ ' then ' ~ number ~ ' end' if is_number else poststrat.column_as_text(column)) }}
{% endmacro %}


{#- A unit's one value among its rows, or null if they disagree. -#}
{% macro only_value(value) -%}
    case when min({{ value }}) = max({{ value }}) then min({{ value }}) end
{%- endmacro %}


{#- `covariate_1, covariate_2, `: the covariate columns, each followed by a comma. -#}
{% macro covariate_columns(table=none) -%}
    {% for _ in poststrat.setting('covariates') %}{{ table ~ '.' if table }}covariate_{{ loop.index }}, {% endfor %}
{%- endmacro %}
