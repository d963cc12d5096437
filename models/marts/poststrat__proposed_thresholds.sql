{{ config(enabled=poststrat.is_on()) }}

with computed as (
    select
        plan_rows.experiment_id,
        plan_rows.metric,
        tiers.stratum,
        tiers.pre_value_above,
        {{ poststrat.to_integer('tiers.population_units') }} as population_units,
        plan_rows.frozen_on,
        plan_rows.pre_period_days,
        tiers.tier,
        plan_rows.thresholds_status,
        plan_rows.as_of,
        {{ poststrat.stable_key(['plan_rows.experiment_id', 'plan_rows.metric', 'tiers.tier']) }} as tier_key
    from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
    inner join {{ ref('poststrat', 'int_poststrat__analyses') }} as analyses
        on {{ poststrat.same_keys('plan_rows', 'analyses', ['experiment_number', 'metric_number']) }}
    inner join {{ ref('poststrat', 'int_poststrat__tiers') }} as tiers on analyses.analysis_id = tiers.analysis_id
    where plan_rows.sets_strata and plan_rows.state <> 'planning' and analyses.analysis_id = analyses.parent_id
),

published as (
    {{ poststrat.with_kept_rows('computed') }}
)

select
    published.experiment_id,
    published.metric,
    published.stratum,
    published.pre_value_above,
    published.population_units,
    case
        when published.thresholds_status = 'frozen' then published.frozen_on
        else {{ poststrat.add_days('build_day.last_day', 1) }}
    end as frozen_on,
    published.pre_period_days,
    published.tier,
    published.thresholds_status,
    published.as_of,
    published.tier_key
from published
cross join ({{ poststrat.last_day() }}) as build_day
