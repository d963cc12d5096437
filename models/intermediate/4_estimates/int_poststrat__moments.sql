{{ config(enabled=poststrat.is_on()) }}

with analysed as (
    {{ poststrat.summarize_units(poststrat.built_values()) }}
)

{%- if poststrat.setting('aa_replays') %},

replayed as (
    {{ poststrat.moments(
        poststrat.replayed_units(), ref('poststrat', 'int_poststrat__replay_caps'), ref('poststrat', 'int_poststrat__replay_centres')
    ) }}
)

select * from replayed
union all
{%- endif %}

select * from analysed
