{{ config(enabled=poststrat.is_on()) }}

{%- set units = ref('poststrat', 'int_poststrat__unit_values') %}
{%- set caps = ref('poststrat', 'int_poststrat__caps') %}

with analysed as (
    {{ poststrat.moments('(' ~ poststrat.winsorize(units, caps) ~ ')') }}
)

{%- if poststrat.setting('aa_replays') %}
{%- set variants = ref('poststrat', 'stg_poststrat__experiments') %},

replay_arms as (
    select
        replays.parent_id as analysis_id,
        replays.analysis_id as draw_id,
        replays.experiment_id || ' replay ' || {{ poststrat.to_text('replays.draw') }} as seed_text,
        variants.arm,
        variants.arm_share
    from {{ ref('poststrat', 'int_poststrat__analyses') }} as replays
    inner join {{ variants }} as variants on replays.experiment_id = variants.experiment_id
    where replays.slice_kind = 'replay'
),

-- Tiers and caps are set over all arms together, so a replay starts from the winsorized units.
replay_units as {{ poststrat.once() }} (
    select * from ({{ poststrat.winsorize(units, caps, keep=['unit_id']) }}) as winsorized
    where analysis_id in (select replay_arms.analysis_id from replay_arms)
),

replayed as (
    {{ poststrat.moments('(' ~ poststrat.randomize(
        'replay_units', 'replay_arms', poststrat.fetch_values(variants, 'arm') | length, poststrat.replayed_columns()
    ) ~ ')') }}
)

select * from replayed
union all
{%- endif %}

select * from analysed
