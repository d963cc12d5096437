{{ config(enabled=poststrat.is_on()) }}

{{ poststrat.with_kept_rows(ref('poststrat', 'int_poststrat__verdicts')) }}
