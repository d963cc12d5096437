{{ config(enabled=poststrat.is_on()) }}

{%- set grain = 'experiment_id, metric, as_of, slice_kind, segment, segment_value, method, group_number, variant' %}

{{ poststrat.broken_rules(ref('poststrat', 'poststrat__group_statistics'), {
    'one row per ' ~ grain: 'count(*) over (partition by ' ~ grain ~ ') > 1',
}) }}
