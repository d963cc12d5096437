{{ config(enabled=poststrat.is_on()) }}

{{ poststrat.caps_and_limits(
    ref('poststrat', 'int_poststrat__unit_values'), ref('poststrat', 'int_poststrat__analyses'), poststrat.covariates()
) }}
