{{ config(enabled=poststrat.is_on()) }}

{%- set arm = 'over (partition by experiment_id, metric, variant)' %}

{{ poststrat.broken_rules(ref('poststrat', 'poststrat__strata'), {
    'platform weights sum to 1': 'platform_weight < 0 or abs(sum(platform_weight) ' ~ arm ~ ' - 1) > 1e-9',
    'exposed weights sum to 1': 'exposed_weight < 0 or abs(sum(exposed_weight) ' ~ arm ~ ' - 1) > 1e-9',
}) }}
