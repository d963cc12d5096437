{{ config(enabled=poststrat.is_on()) }}

{%- set moments = ref('poststrat', 'int_poststrat__moments') %}

with tier_groups as {{ poststrat.once() }} (
    {{ poststrat.group_tiers(moments, ref('poststrat', 'int_poststrat__tiers'), ref('poststrat', 'int_poststrat__analyses')) }}
),

adjusted as (
    {{ poststrat.cuped_theta(moments, 'tier_groups', poststrat.methods() + poststrat.guards()) }}
),

weighted as (
    {{ poststrat.weigh_groups('adjusted') }}
)

select * from weighted
