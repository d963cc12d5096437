{{ config(enabled=poststrat.is_on()) }}

{{ poststrat.find_caps(ref('poststrat', 'int_poststrat__unit_values'), ref('poststrat', 'int_poststrat__analyses')) }}
