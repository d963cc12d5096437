{#- The stages from moments to tests, as one query. Arguments are as the stages describe them. -#}
{% macro test_moments(moments, tiers, arms, analyses, methods) %}
with chained_groups as {{ poststrat.once() }} (
    {{ poststrat.group_tiers(moments, tiers, analyses) }}
),

chained_adjusted as (
    {{ poststrat.cuped_theta(moments, 'chained_groups', methods) }}
),

chained_weighted as (
    {{ poststrat.weigh_groups('chained_adjusted') }}
),

chained_comparisons as {{ poststrat.once() }} (
    {{ poststrat.post_stratify('chained_weighted', arms, analyses, methods) }}
),

chained_tests as (
    {{ poststrat.z_test('chained_comparisons') }}
)

select * from chained_tests
{% endmacro %}


{#- The stages from units, already in their tiers, to their values under every method. -#}
{% macro prepare_units(units, analyses, covariates=[], keep=[]) %}
{%- set weighted = '(' ~ poststrat.weigh_units(units, 'chained_caps', covariates) ~ ')' %}
with chained_caps as {{ poststrat.once() }} (
    {{ poststrat.caps_and_limits(units, analyses, covariates) }}
),

chained_forecasts as {{ poststrat.once() }} (
    {{ poststrat.fit_forecasts(weighted, covariates) }}
)

select * from {{ poststrat.method_values(units, 'chained_caps', 'chained_forecasts', covariates, keep) }} as prepared
{% endmacro %}


{#- Selects the columns of both find_caps and find_limits. -#}
{% macro caps_and_limits(units, analyses, covariates) %}
select limits.*, caps.is_ratio, caps.outcome_ratio, caps.covariate_ratio, caps.outcome_cap, caps.covariate_cap
from ({{ poststrat.find_caps(units, analyses) }}) as caps
inner join ({{ poststrat.find_limits(units, analyses, covariates) }}) as limits on caps.analysis_id = limits.analysis_id
{% endmacro %}


{#- A subquery of the winsorized units with their forecasts. Nothing in it depends on a unit's arm. -#}
{% macro method_values(units, caps, forecasts, covariates, keep=[]) %}
    {%- set weighted = '(' ~ poststrat.weigh_units(units, caps, covariates) ~ ')' %}
    {%- set forecasted = '(' ~ poststrat.forecast_units(weighted, forecasts, covariates) ~ ')' %}
    ({{ poststrat.winsorize(forecasted, caps, keep + poststrat.forecast_columns()) }})
{% endmacro %}


{#- The stages from method_values to moments. -#}
{% macro summarize_units(values) %}
with chained_arm_caps as {{ poststrat.once() }} (
    {{ poststrat.find_arm_caps(values) }}
)

select * from ({{ poststrat.moments(values, 'chained_arm_caps') }}) as chained_moments
{% endmacro %}


{#- The method_values of a build, from its tables. -#}
{% macro built_values(keep=[]) %}
    {{ poststrat.method_values(
        ref('poststrat', 'int_poststrat__unit_values'),
        ref('poststrat', 'int_poststrat__caps'),
        ref('poststrat', 'int_poststrat__forecasts'),
        poststrat.covariates(),
        keep,
    ) }}
{% endmacro %}
