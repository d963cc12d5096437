{{ config(enabled=poststrat.is_on() and poststrat.setting('aa_replays') > 0) }}

{{ poststrat.broken_rules(ref('poststrat', 'poststrat__aa_calibration')) }}
