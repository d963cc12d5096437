{{ config(enabled=poststrat.is_on()) }}

{#- As the default, post_stratified gives way where platform weights do not suit the test. Named, it does not. -#}
{%- set default_method = "nullif('" ~ poststrat.setting('method') ~ "', 'post_stratified')" %}
{%- set method = 'coalesce(experiments.experiment_method, metrics.metric_method, kept_methods.method, ' ~ default_method ~ ')' %}

with experiments as (
    -- Without a population, each experiment is its own platform.
    select
        *,
        {{ 0 if poststrat.setting('population') else 'experiment_number' }} as platform_number
    from {{ ref('poststrat', 'int_poststrat__experiments') }}
    where state <> 'kept'
),

metrics as (
    {{ poststrat.metric_table() }}
),

kept_methods as (
    {{ poststrat.kept_methods('experiments') }}
),

frozen as (
    select
        thresholds.experiment_id,
        metrics.metric_number,
        max(thresholds.frozen_on) as frozen_on,
        count(*) = count(thresholds.population_units) as has_counts
    from {{ ref('poststrat', 'stg_poststrat__thresholds') }} as thresholds
    inner join metrics on thresholds.metric_key = lower(metrics.metric)
    group by thresholds.experiment_id, metrics.metric_number  -- noqa: AM06
),

-- The platform is counted before the start and over the latest days. Equal periods share a number, and so the work.
periods as (
    select
        platform_number,
        period_start,
        period_end,
        cast(row_number() over (order by period_start, period_end, platform_number) as integer) as period_number
    from (
        select
            platform_number,
            pre_period_start as period_start,
            pre_period_end as period_end
        from experiments
        union all
        select
            platform_number,
            recent_period_start as period_start,
            window_end as period_end
        from experiments
    ) as all_periods
    group by platform_number, period_start, period_end  -- noqa: AM06
)

select
    experiments.*,
    metrics.*,
    metrics.aggregation = 'ratio' as is_ratio,
    {{ poststrat.to_text(method) }} as named_method,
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
    -- The latest days only show whether platform weights have drifted.
    case
        when experiments.state = 'started' and coalesce({{ method }}, 'post_stratified') = 'post_stratified'
            then recent_periods.period_number
    end as recent_period_number
from experiments
cross join metrics
left join frozen on experiments.experiment_id = frozen.experiment_id and metrics.stratifier_number = frozen.metric_number
left join kept_methods on experiments.experiment_id = kept_methods.experiment_id and metrics.metric = kept_methods.metric
inner join periods as pre_periods
    on
        experiments.platform_number = pre_periods.platform_number
        and experiments.pre_period_start = pre_periods.period_start and experiments.pre_period_end = pre_periods.period_end
inner join periods as recent_periods
    on
        experiments.platform_number = recent_periods.platform_number
        and experiments.recent_period_start = recent_periods.period_start and experiments.window_end = recent_periods.period_end
