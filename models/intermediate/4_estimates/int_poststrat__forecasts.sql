{{ config(enabled=poststrat.is_on()) }}

{%- set units = ref('poststrat', 'int_poststrat__unit_values') %}
{%- set caps = ref('poststrat', 'int_poststrat__caps') %}
{%- set covariates = poststrat.covariates() %}

{{ poststrat.fit_forecasts('(' ~ poststrat.weigh_units(units, caps, covariates) ~ ')', covariates) }}
