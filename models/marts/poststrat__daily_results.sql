{{ config(enabled=poststrat.is_on() and poststrat.setting('daily')) }}

with computed as (
    {{ poststrat.result_rows(ref('poststrat', 'int_poststrat__tests'), ['day', 'whole'], 'daily_result_key', ['as_of']) }}
)

{{ poststrat.with_kept_rows('computed') }}
