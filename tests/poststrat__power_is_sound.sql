{{ config(enabled=poststrat.is_on() and poststrat.setting('planning')) }}

{{ poststrat.broken_rules(ref('poststrat', 'poststrat__power')) }}
