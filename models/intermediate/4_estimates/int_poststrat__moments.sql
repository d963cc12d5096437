{{ config(enabled=poststrat.is_on()) }}

{%- set units = ref('poststrat', 'int_poststrat__unit_values') %}
{%- set caps = ref('poststrat', 'int_poststrat__caps') %}

with analysed as (
    {{ poststrat.moments('(' ~ poststrat.winsorize(units, caps) ~ ')') }}
)

{%- if poststrat.setting('aa_replays') %}
{%- set replayed = poststrat.replayed_units(
    units, caps, ref('poststrat', 'int_poststrat__analyses'), ref('poststrat', 'stg_poststrat__experiments')
) %},

replayed as (
    {{ poststrat.moments(replayed, ref('poststrat', 'int_poststrat__replay_centres')) }}
)

select * from replayed
union all
{%- endif %}

select * from analysed
