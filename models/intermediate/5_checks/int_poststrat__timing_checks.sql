{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set metrics = poststrat.event_metrics() %}
{%- set series = 'experiment_number, metric_number' %}

-- Nothing before a unit's exposure can depend on its arm, unless one arm logs its exposures later than another.
with arms as (
    select
        experiment_number,
        arm,
        {%- for metric in metrics %}
        {%- set score = poststrat.to_float('lead_up_' ~ metric.number) %}
        count({{ score }}) as active_{{ metric.number }},
        sum({{ score }}) as score_{{ metric.number }},
        sum({{ score }} * {{ score }}) as squares_{{ metric.number }},
        {%- endfor %}
        {{ poststrat.to_float('sum(units)') }} as units
    from {{ ref('poststrat', 'int_poststrat__unit_totals') }}
    where valid_until is null
    group by experiment_number, arm
),

cells as (
    select
        arms.experiment_number,
        arms.arm,
        metrics.metric_number,
        {%- for name in ['active', 'score', 'squares'] %}
        coalesce({{ poststrat.metric_column('metrics.metric_number', 'arms.' ~ name, metrics) }}, 0) as {{ name }},
        {%- endfor %}
        arms.units
    from arms
    cross join ({{ poststrat.metric_table() }}) as metrics
    where metrics.aggregation <> 'ratio'
),

totals as (
    select
        *,
        {%- for name in ['active', 'score', 'squares', 'units'] %}
        sum({{ name }}) over (partition by {{ series }}) as all_{{ name }},
        {%- endfor %}
        count(*) over (partition by {{ series }}) as arms
    from cells
),

-- A quasi-Poisson test of each arm against the rest: the deviance, over the scores' ratio of variance to mean.
scores as {{ poststrat.once() }} (
    select
        *,
        sqrt(
            {{ poststrat.deviance([
                ('score', 'all_score * units / all_units'), ('all_score - score', 'all_score * (all_units - units) / all_units'),
            ]) }}
            / (all_squares / all_score - all_score / all_units)
        ) as z_score
    from totals
    where all_active >= 10 and arms > 1 and all_squares * all_units > 1.000001 * all_score * all_score
),

ranked as {{ poststrat.once() }} (
    select
        *,
        2 * {{ poststrat.normal_tail('z_score') }} * case when arms = 2 then 1 else arms end as p_value,
        row_number() over (partition by {{ series }} order by floor(z_score * 1e6 + 0.5) desc, arm desc) as place
    from scores
)

select
    plan_rows.experiment_number,
    plan_rows.metric_number,
    'exposure_timing' as check_name,
    case when ranked.p_value < 0.001 then 'fail' else 'pass' end as status,
    {{ poststrat.clip('ranked.p_value', '1') }} as check_value,
    case
        when ranked.p_value < 0.001
            then 'The arms differ just before exposure: ' || variants.variant || ' has '
                || {{ poststrat.show_percent('ranked.units / ranked.all_units') }} || ' of the units and '
                || {{ poststrat.show_percent('ranked.score / ranked.all_score') }} || ' of the activity then, '
                || {{ poststrat.show_p('ranked.p_value') }} || '. An arm that logs exposure late loses the events in between: '
                || 'log it at the same point in every arm, before anything differs.'
        else 'The arms were alike just before exposure.'
    end as message,
    ranked.p_value as priority
from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
left join ranked on {{ poststrat.is_part_of('ranked', 'plan_rows') }} and ranked.place = 1
left join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
    on plan_rows.experiment_id = variants.experiment_id and ranked.arm = variants.arm
where plan_rows.state = 'started'
