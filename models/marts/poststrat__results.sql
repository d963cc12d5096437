{{ config(enabled=poststrat.is_on()) }}

with computed as (
    {{ poststrat.result_rows(ref('poststrat', 'int_poststrat__tests'), ['whole'], 'result_key') }}
)

{{ poststrat.with_kept_rows('computed') }}
