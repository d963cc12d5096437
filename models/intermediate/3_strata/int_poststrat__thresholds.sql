{{ config(enabled=poststrat.is_on()) }}

{%- set keys = ['period_number', 'stratifier_number'] %}

with threshold_sets as (
    select
        *,
        pre_period_number as period_number
    from {{ ref('poststrat', 'int_poststrat__plan') }}
    where sets_strata
),

wanted as (
    select distinct
        period_number,
        stratifier_number
    from threshold_sets
    where thresholds_status = 'provisional'
),

{%- set platform_totals = ref('poststrat', 'int_poststrat__platform_totals') %}

sizes as (
    select
        wanted.period_number,
        wanted.stratifier_number,
        coalesce(sum(totals.platform_units), 0) as units
    from wanted
    left join {{ platform_totals }} as totals on wanted.period_number = totals.period_number and totals.platform_units is not null
    group by wanted.period_number, wanted.stratifier_number
),

proposed as (
    {{ poststrat.propose_thresholds(
        '(' ~ poststrat.platform_values(platform_totals, 'wanted') ~ ') as platform', keys, poststrat.setting('tail_percentile'), 'sizes'
    ) }}
),

in_force as (
    select
        threshold_sets.experiment_number,
        threshold_sets.stratifier_number,
        proposed.stratum,
        proposed.pre_value_above,
        {{ poststrat.to_float('null') }} as frozen_units
    from threshold_sets
    inner join proposed on {{ poststrat.same_keys('threshold_sets', 'proposed', keys) }}
    where threshold_sets.thresholds_status = 'provisional'

    union all

    select
        threshold_sets.experiment_number,
        threshold_sets.stratifier_number,
        frozen.stratum,
        frozen.pre_value_above,
        frozen.population_units as frozen_units
    from threshold_sets
    inner join {{ ref('poststrat', 'stg_poststrat__thresholds') }} as frozen
        on threshold_sets.experiment_id = frozen.experiment_id and lower(threshold_sets.metric) = frozen.metric_key
),

numbered as (
    {{ poststrat.number_tiers('in_force', ['experiment_number', 'stratifier_number']) }}
)

select * from numbered
