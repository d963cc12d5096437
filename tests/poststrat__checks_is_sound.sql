{{ config(enabled=poststrat.is_on()) }}

{{ poststrat.broken_rules(ref('poststrat', 'poststrat__checks')) }}
