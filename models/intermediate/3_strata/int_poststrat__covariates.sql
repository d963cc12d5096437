{{ config(enabled=poststrat.is_on() and poststrat.setting('covariates') != []) }}

{%- set analysed = '(select * from ' ~ ref('poststrat', 'int_poststrat__units') ~ ' where is_analysed)' %}

{{ poststrat.covariate_balance(analysed, 'experiment_number', poststrat.covariates()) }}
