{#- The arguments of poststrat.analyze that are settings, held to the same rules as the vars. -#}
{% macro analyze_settings(arguments) %}
    {% set settings = {} %}
    {% for name, argument in arguments.items() %}
        {% set default, rule = poststrat.known_settings()[name] %}
        {% set given = [argument, poststrat.given_setting(name), default] | reject('none') | first %}
        {% for problem in poststrat.value_problems('poststrat.analyze: ' ~ name, given, rule) if execute %}
            {{ exceptions.raise_compiler_error(problem) }}
        {% endfor %}
        {% do settings.update({name: poststrat.read_value(given, rule).value or default}) %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{#- The column that identifies a unit, when the caller named none. It is never a guess between two. -#}
{% macro analyze_id_column(relation, variant) %}
    {% if not execute %}
        {{ return(false) }}
    {% elif relation is string or relation.is_cte %}
        {{ exceptions.raise_compiler_error(
            "poststrat.analyze cannot read the columns of " ~ relation
            ~ "; pass unit_id='your_id_column', or unit_id=false if it has none."
        ) }}
    {% endif %}

    {% set columns = poststrat.columns_of(relation) %}
    {% set usual = ['unit_id'] if 'unit_id' in columns else ['user_id', 'customer_id'] | select('in', columns) | list %}
    {% set candidates = [] %}
    {% for name in columns if modules.re.search('(^|_)id$', name) and name not in ['experiment_id', poststrat.column_key(variant)] %}
        {% do candidates.append(name) %}
    {% endfor %}

    {% if (usual or candidates) | length == 1 %}
        {{ return(columns[(usual + candidates) | first].sql) }}
    {% elif candidates %}
        {{ exceptions.raise_compiler_error(
            'poststrat.analyze cannot tell which of ' ~ candidates | join(', ') ~ " identifies a unit; pass it as unit_id='...'."
        ) }}
    {% elif columns %}
        {% do log(
            'poststrat.analyze found no id column in ' ~ relation ~ " and takes each row as a unit; pass unit_id='...' to have that checked.",
            info=true
        ) %}
    {% endif %}
    {{ return(false) }}
{% endmacro %}


{#- The covariates of poststrat.analyze. One that is no column of a table that can be read is taken as a number. -#}
{% macro analyze_covariates(relation, names) %}
    {% set names = [names] if names is string else names %}
    {% if names | length > poststrat.limits().covariates %}
        {{ exceptions.raise_compiler_error('poststrat.analyze takes at most ' ~ poststrat.limits().covariates ~ ' covariates.') }}
    {% endif %}
    {% set table = {'columns': poststrat.columns_of(relation) if names and relation is not string else {}} %}
    {% set traits = [] %}
    {% for name in names %}
        {% set column = poststrat.column(table, name) %}
        {% set is_number = column.family in ['missing', 'integer', 'number'] %}
        {% do traits.append({
            'name': name,
            'number': loop.index,
            'alias': 'covariate_' ~ loop.index,
            'is_number': is_number,
            'sql': poststrat.trait_value({'sql': name} if column.family == 'missing' else column, is_number),
        }) %}
    {% endfor %}
    {{ return(traits) }}
{% endmacro %}


{#- Selects one row: the first thing that is wrong with the table given to poststrat.analyze, or null. -#}
{% macro analyze_problem(relation, id_column, variant, control, values) %}
select
    1 as analysis_id,
    'poststrat.analyze: ' || case
        when labels.units is null then 'the table has no rows.'
        {%- if id_column %}
        when ids.distinct_ids < labels.units
            then {{ poststrat.quote(id_column) }} || ' is repeated or null: ' || {{ poststrat.show_number('labels.units') }} || ' rows hold '
                || {{ poststrat.show_number('ids.distinct_ids') }} || ' units; total the table to one row per unit first.'
        {%- endif %}
        when labels.unlabelled > 0
            then {{ poststrat.show_number('labels.unlabelled') }} || {{ poststrat.quote(' rows have no ' ~ variant ~ '; filter them out.') }}
        when labels.null_units > 0
            then {{ poststrat.show_number('labels.null_units') }} || {{ poststrat.quote(
                ' rows have a null in ' ~ values.values() | select('string') | unique | join(' or ')
                ~ '; coalesce it to 0 if null means no events, or filter them out.'
            ) }}
        when labels.least_exposure <= 0 then 'exposure must be above 0 for every unit.'
        when arms.controls = 0
            then {{ poststrat.quote('no row has the control "' ~ control ~ '" in ' ~ variant ~ ', which holds values such as "') }}
                || arms.example || '".'
        when arms.arms = 1 then 'every row is in the control, so there is nothing to compare.'
        when arms.arms > {{ poststrat.limits().arms }}
            then {{ poststrat.quote(variant ~ ' has ') }} || {{ poststrat.show_number('arms.arms') }}
                || ' values, and the limit is {{ poststrat.limits().arms }} arms.'
    end as message
from (
    select
        sum(units) as units, sum(null_units) as null_units, min(least_exposure) as least_exposure,
        sum(case when label_key is null then units end) as unlabelled
    from poststrat_labels
) as labels
cross join (
    select count(*) as arms, count(case when is_control then 1 end) as controls, min(variant) as example
    from poststrat_arms
) as arms
{%- if id_column %}
cross join (select count(distinct {{ id_column }}) as distinct_ids from {{ relation }}) as ids
{%- endif %}
{% endmacro %}
