{%- set carried = poststrat.replayed_columns() %}

with caps as (
    {{ poststrat.find_caps('stratified', 'analyses') }}
),

winsorized as materialized (
    {{ poststrat.winsorize('stratified', 'caps', keep=['unit_id']) }}
),

replayed as (
    {{ poststrat.moments('(' ~ poststrat.randomize('winsorized', 'replay_arms', 2, carried) ~ ')') }}
)

select * from replayed
