{%- set covariates = var('covariates') %}
{%- set values = ['outcome', 'pre_value', 'recent_rate', 'month_rate', 'past_rate'] %}
{%- set has_nothing = values | join(' = 0 and ') ~ ' = 0' %}
{%- set shared %}
    analysis_id, arm, exposure
    {#- The sixth level of a category is null. -#}
    {%- for one in covariates %}
    {%- set name = 'covariate_' ~ one.number %},
    {{ name if one.is_number else 'cast(nullif(' ~ name ~ ', 5) as text)' }} as {{ name }}
    {%- endfor %}
{%- endset %}

with folded as materialized (
    select {{ shared }}, {{ values | join(', ') }}, units, row_number() over () as unit_id
    from drawn
    where not ({{ has_nothing }})
    union all
    select {{ shared }}, {{ '0, ' * values | length }}cast(sum(units) as bigint), null
    from drawn
    where {{ has_nothing }}
    group by all
),

{%- if covariates %}

balance as materialized (
    {{ poststrat.covariate_balance('folded', 'analysis_id', covariates) }}
),

encoded as (
    {{ poststrat.encode_covariates('folded', 'balance', 'analysis_id', covariates) }}
),
{%- endif %}

plain_units as (
    select *, 0 as platform_id, 0 as non_finite_units, pre_value as covariate, 1e0 as denominator, 1e0 as covariate_denominator
    from {{ 'encoded' if covariates else 'folded' }}
)

{{ poststrat.assign_strata('plain_units', 'platform_tiers', ['platform_id']) }}
