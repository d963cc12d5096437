{#-
    Every method over a table with one row per unit, which is its own population.

    relation     a ref(), a source(), or the name of a table or CTE
    variant      the column with each unit's arm; `control` is the control's value in it
    outcome      a column or SQL expression; so are pre_period, denominator, pre_period_denominator and stratify_by
    covariates   columns known before exposure, for the forecast
    exposure     how long each unit was in the test, for the forecast
    unit_id      the column that must not repeat. By default the table's one id column; false skips the check.

    The other arguments default to the poststrat_ vars of the same name, and those to their usual defaults.
    Selects the columns of poststrat__results from `variant` on.
-#}
{% macro analyze(
    relation, variant, control, outcome, pre_period=none, unit_id=none, denominator=none, pre_period_denominator=none,
    stratify_by=none, alpha=none, power=none, tail_percentile=none, winsor_percentile=none, min_stratum_units=none,
    method=none, covariates=[], exposure=none
) %}
{%- set settings = poststrat.analyze_settings({
    'alpha': alpha, 'power': power, 'tail_percentile': tail_percentile, 'winsor_percentile': winsor_percentile,
    'min_stratum_units': min_stratum_units, 'method': method,
}) -%}
{%- if execute and denominator is not none and (pre_period is none) != (pre_period_denominator is none) -%}
    {{ exceptions.raise_compiler_error('poststrat.analyze: a ratio needs both pre_period and pre_period_denominator, or neither.') }}
{%- elif execute and denominator is none and pre_period_denominator is not none -%}
    {{ exceptions.raise_compiler_error('poststrat.analyze: pre_period_denominator needs a denominator.') }}
{%- endif -%}
{%- set id_column = poststrat.analyze_id_column(relation, variant) if unit_id is none else unit_id -%}
{%- set values = {
    'outcome': outcome,
    'denominator': denominator or 1,
    'covariate': pre_period or 0,
    'covariate_denominator': pre_period_denominator or 1,
    'pre_value': stratify_by or pre_period or 0,
    'exposure': exposure or 1,
} -%}
{%- set traits = poststrat.analyze_covariates(relation, covariates) -%}
{%- set columns = (values | list + traits | map(attribute='alias') | list) | join(', ') -%}
{%- do poststrat.allow_deep_query() -%}
{%- set control_text = control | lower if control is boolean else control -%}

with poststrat_given as (
    select
        {{ poststrat.to_text(variant) }} as label
        {%- for name, value in values.items() %},
        {{ poststrat.to_float(value) }} as {{ name }}
        {%- endfor %}
        {%- for trait in traits %},
        {{ trait.sql }} as {{ trait.alias }}
        {%- endfor %}
    from {{ relation }}
),

-- Equal units become one row with their count, which is most of them on a money metric.
poststrat_distinct as {{ poststrat.once() }} (
    select label, {{ columns }}, count(*) as units
    from poststrat_given
    group by label, {{ columns }}
),

poststrat_labels as {{ poststrat.once() }} (
    select
        label,
        {{ poststrat.variant_key(poststrat.trimmed('label')) }} as label_key,
        sum(units) as units,
        min(exposure) as least_exposure,
        sum(case when {{ values | join(' is null or ') }} is null then units else 0 end) as null_units
    from poststrat_distinct
    group by label
),

poststrat_arms as {{ poststrat.once() }} (
    select
        1 as analysis_id,
        cast(row_number() over (order by label_key) as integer) as arm,
        label_key,
        min({{ poststrat.trimmed('label') }}) as variant,
        label_key = {{ poststrat.variant_key(poststrat.trimmed(poststrat.quote(control_text))) }} as is_control
    from poststrat_labels
    group by label_key
),

poststrat_problem as {{ poststrat.once() }} (
    {{ poststrat.analyze_problem(relation, id_column, variant, control_text, values) }}
),

poststrat_analyses as {{ poststrat.once() }} (
    select
        1 as analysis_id,
        count(*) as arms,
        {{ (denominator is not none) | lower }} as is_ratio,
        false as is_binary,
        {{ poststrat.to_text("nullif('" ~ settings.method ~ "', 'post_stratified')") }} as named_method,
        {{ settings.min_stratum_units }} as min_stratum_units
        {%- for name in ['alpha', 'power', 'winsor_percentile'] %},
        {{ poststrat.float_literal(settings[name]) }} as {{ name }}
        {%- endfor %}
    from poststrat_arms
),

poststrat_values as {{ poststrat.once() }} (
    select
        poststrat_arms.analysis_id,
        poststrat_arms.arm,
        given.units,
        {%- for trait in traits %}
        given.{{ trait.alias }},
        {%- endfor %}
        {%- for span in ['recent', 'month', 'past'] %}
        {{ poststrat.settled('given.covariate') }} as {{ span }}_rate,
        {%- endfor %}
        {{ poststrat.non_finite_units('given', values) }} as non_finite_units
        {%- for name in values %},
        {{ poststrat.settled('given.' ~ name) }} as {{ name }}
        {%- endfor %}
    from poststrat_distinct as given
    inner join poststrat_labels on given.label = poststrat_labels.label
    inner join poststrat_arms on poststrat_labels.label_key = poststrat_arms.label_key
),

poststrat_tiers as {{ poststrat.once() }} (
    {{ poststrat.platform_tiers('poststrat_values', ['analysis_id'], settings.tail_percentile) }}
),

{%- if traits %}

poststrat_balance as {{ poststrat.once() }} (
    {{ poststrat.covariate_balance('poststrat_values', 'analysis_id', traits) }}
),

poststrat_encoded as (
    {{ poststrat.encode_covariates('poststrat_values', 'poststrat_balance', 'analysis_id', traits) }}
),
{%- endif %}

poststrat_units as {{ poststrat.once() }} (
    {{ poststrat.assign_strata('poststrat_encoded' if traits else 'poststrat_values', 'poststrat_tiers') }}
),

poststrat_prepared as {{ poststrat.once() }} (
    {{ poststrat.prepare_units('poststrat_units', 'poststrat_analyses', traits) }}
),

poststrat_moments as {{ poststrat.once() }} (
    {{ poststrat.summarize_units('poststrat_prepared') }}
),

poststrat_tests as (
    {{ poststrat.test_moments('poststrat_moments', 'poststrat_tiers', 'poststrat_arms', 'poststrat_analyses', poststrat.methods()) }}
)

-- The problem comes first, so that it is raised even where there is no test to select.
select
    poststrat_arms.variant,
    {{ poststrat.result_columns('poststrat_tests', poststrat.to_text("'provisional'")) }}
    {%- if traits %},
    (select {{ poststrat.touched_covariates(traits | map(attribute='name') | list) }} from poststrat_balance) as covariates_left_out
    {%- endif %}
from poststrat_problem
left join poststrat_tests on poststrat_problem.analysis_id = poststrat_tests.analysis_id
left join poststrat_arms on poststrat_tests.arm = poststrat_arms.arm
{%- if flags.EMPTY %}
where 1 = 0
{%- else %}
where case when poststrat_problem.message is null then 1 else {{ poststrat.fail('poststrat_problem.message') }} end = 1
{%- endif %}
{% endmacro %}
