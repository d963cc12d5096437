with runs as (
    select distinct
        analysis_id,
        2 as arms,
        {{ poststrat.setting('min_stratum_units') }} as min_stratum_units,
        false as is_ratio,
        '{{ poststrat.setting('method') }}' as named_method,
        {{ poststrat.float_literal(poststrat.setting('alpha')) }} as alpha,
        {{ poststrat.float_literal(poststrat.setting('power')) }} as power
    from moments
),

run_tiers as (
    select analysis_id, tier, stratum_number, population_units from runs cross join platform_tiers
),

run_arms as (
    select analysis_id, arm, arm = 1 as is_control from runs cross join (values (1), (2)) as both_arms (arm)
)

{#- Each run is a finished experiment with one metric. #}
select
    *,
    analysis_id as experiment_number,
    analysis_id as experiment_id,
    1 as metric_number,
    'revenue' as metric,
    'primary' as role,
    'whole' as slice_kind,
    'fixed' as stopping_rule,
    current_date as start_date,
    current_date as end_date,
    true as has_ended,
    false as lower_is_better
from ({{ poststrat.test_moments('moments', 'run_tiers', 'run_arms', 'runs', poststrat.methods() + poststrat.guards()) }})
