{{ config(enabled=poststrat.is_on() and poststrat.setting('aa_replays') > 0) }}

{{ poststrat.find_arm_caps(poststrat.replayed_units()) }}
