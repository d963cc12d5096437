{{ config(enabled=poststrat.is_on() and poststrat.setting('planning')) }}

{#- BigQuery cannot partition by a float. #}
{%- set design = 'partition by experiment_number, metric_number, method, ' ~ poststrat.to_text('traffic_share') %}

-- The median of sampled trials, not the variance of the platform scaled down: under a heavy tail, a typical sample
-- holds none of the largest spenders, and its caps and merged strata depend on its size.
with ranked as (
    select
        *,
        cast({{ poststrat.days_between('start_date', 'as_of') }} + 1 as integer) as days,
        row_number() over ({{ design }} order by relative_mde nulls last, draw) as place,
        count(*) over ({{ design }}) as trials
    from {{ ref('poststrat', 'int_poststrat__tests') }}
    where slice_kind = 'trial' and method in {{ poststrat.method_names() }}
),

gaps as (
    select
        plan_rows.experiment_number,
        plan_rows.metric_number,
        count(distinct days.read_on) as missing_days
    from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
    inner join {{ ref('poststrat', 'int_poststrat__days') }} as days on {{ poststrat.is_part_of('days', 'plan_rows') }}
    where days.is_missing
    group by plan_rows.experiment_number, plan_rows.metric_number
)

select
    {{ poststrat.stable_key(['metric', 'method', poststrat.to_decimal('traffic_share', 6), 'days']) }} as power_key,
    ranked.metric,
    ranked.as_of,
    ranked.method,
    ranked.traffic_share,
    ranked.days,
    ranked.control_units + ranked.treatment_units as units,
    ranked.alpha,
    ranked.power,
    ranked.relative_mde,
    {{ poststrat.to_integer('coalesce(gaps.missing_days, 0)') }} as missing_days
from ranked
left join gaps on {{ poststrat.same_keys('ranked', 'gaps', ['experiment_number', 'metric_number']) }}
where 2 * ranked.place = ranked.trials + 1
