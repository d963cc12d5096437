{{ config(enabled=poststrat.is_on()) }}

with experiments as (
    select * from {{ ref('poststrat', 'int_poststrat__experiments') }}
    where state <> 'kept'
),

metrics as (
    {{ poststrat.metric_table() }}
),

frozen as (
    select
        thresholds.experiment_id,
        metrics.metric_number,
        max(thresholds.frozen_on) as frozen_on,
        count(*) = count(thresholds.population_units) as has_counts
    from {{ ref('poststrat', 'stg_poststrat__thresholds') }} as thresholds
    inner join metrics on thresholds.metric_key = lower(metrics.metric)
    group by thresholds.experiment_id, metrics.metric_number
),

-- The platform is counted before the start and over the latest days. Equal periods share a number, and so the work.
periods as (
    select
        period_start,
        period_end,
        cast(row_number() over (order by period_start, period_end) as integer) as period_number
    from (
        select
            pre_period_start as period_start,
            pre_period_end as period_end
        from experiments
        union all
        select
            recent_period_start as period_start,
            window_end as period_end
        from experiments
    ) as all_periods
    group by period_start, period_end
)

select
    experiments.*,
    metrics.*,
    metrics.aggregation = 'ratio' as is_ratio,
    coalesce(experiments.experiment_method, metrics.metric_method) as named_method,
    {{ poststrat.to_text(
        "case when metrics.metric_number = experiments.primary_metric_number then 'primary' else 'secondary' end"
    ) }} as role,
    metrics.metric_number in (select stratified.stratifier_number from metrics as stratified) as sets_strata,
    {{ poststrat.to_text("case when frozen.experiment_id is null then 'provisional' else 'frozen' end") }}
        as thresholds_status,
    frozen.frozen_on,
    -- Thresholds that were frozen with their counts need no pass over the pre-period, unless it is to count segments.
    case
        when {{ '1 = 1' if poststrat.setting('segments') else 'not coalesce(frozen.has_counts, false)' }}
            then pre_periods.period_number
    end as pre_period_number,
    case when experiments.state = 'started' then recent_periods.period_number end as recent_period_number
from experiments
cross join metrics
left join frozen on experiments.experiment_id = frozen.experiment_id and metrics.stratifier_number = frozen.metric_number
inner join periods as pre_periods
    on experiments.pre_period_start = pre_periods.period_start and experiments.pre_period_end = pre_periods.period_end
inner join periods as recent_periods
    on experiments.recent_period_start = recent_periods.period_start and experiments.window_end = recent_periods.period_end
