{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set metrics = poststrat.event_metrics() %}
{%- set lead_times = poststrat.lead_times() %}
{%- set series = 'experiment_number, metric_number' %}

-- Nothing before a unit's exposure can depend on its arm, unless one arm logs its exposures later than another.
with arms as (
    select
        experiment_number,
        arm,
        {%- for metric in metrics %}
        {%- for _ in lead_times %}
        count(case when nearness_{{ metric.number }} >= {{ loop.index }} then 1 end) as near_{{ loop.index }}_{{ metric.number }},
        {%- endfor %}
        {%- endfor %}
        sum(units) as units
    from {{ ref('poststrat', 'int_poststrat__unit_totals') }}
    where valid_until is null
    group by experiment_number, arm
),

cells as (
    select
        arms.experiment_number,
        arms.arm,
        metrics.metric_number,
        leads.number as lead_number,
        {{ poststrat.to_float('arms.units') }} as units,
        case leads.number
            {%- for _ in lead_times %}
            {%- set hits = poststrat.metric_column('metrics.metric_number', 'arms.near_' ~ loop.index, metrics) %}
            when {{ loop.index0 }} then {{ poststrat.to_float(hits) }}
            {%- endfor %}
        end as hits
    from arms
    cross join ({{ poststrat.metric_table() }}) as metrics
    cross join ({{ poststrat.numbers(lead_times | length) }}) as leads
    where metrics.aggregation <> 'ratio'
),

totals as (
    select
        *,
        sum(hits) over (partition by {{ series }}, lead_number) as all_hits,
        sum(units) over (partition by {{ series }}, lead_number) as all_units,
        count(*) over (partition by {{ series }}, lead_number) as arms
    from cells
),

scores as {{ poststrat.once() }} (
    select
        *,
        {{ poststrat.share_z('hits', 'units', 'all_hits', 'all_units') }} as z_score,
        -- Lead times that hold the same units are one test.
        dense_rank() over (partition by {{ series }} order by all_hits) as test_number
    from totals
    where all_hits >= 10 and arms > 1
),

ranked as {{ poststrat.once() }} (
    select
        *,
        2 * {{ poststrat.normal_tail('z_score') }} * max(test_number) over (partition by {{ series }})
        * case when arms = 2 then 1 else arms end as p_value,
        row_number() over (
            partition by {{ series }}, sign(lead_number) order by floor(z_score * 1e6 + 0.5) desc, lead_number desc, arm desc
        ) as place
    from scores
)

select
    plan_rows.experiment_number,
    plan_rows.metric_number,
    'exposure_timing' as check_name,
    -- Over a whole day the cause is less certain: the treatment may start a little before any arm logs it.
    case when not coalesce(ranked.p_value < 0.001, false) then 'pass' when ranked.lead_number = 0 then 'warn' else 'fail' end
        as status,
    {{ poststrat.clip('ranked.p_value', '1') }} as check_value,
    case
        when ranked.p_value < 0.001
            then 'The arms differ just before exposure: ' || {{ poststrat.show_percent('ranked.hits / ranked.units', 2) }}
                || ' of ' || variants.variant || ' had an event in the ' || case ranked.lead_number
                    {%- for time in lead_times %}
                    when {{ loop.index0 }} then '{{ time.name }}'
                    {%- endfor %}
                end || ' before it, against '
                || {{ poststrat.show_percent('(ranked.all_hits - ranked.hits) / (ranked.all_units - ranked.units)', 2) }}
                || ' of the others, ' || {{ poststrat.show_p('ranked.p_value') }} || '. An arm that logs exposure late loses '
                || 'those events: log it at the same point in every arm, before anything differs.'
        else 'The arms were alike just before exposure.'
    end as message,
    ranked.p_value as priority
from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
left join ranked on {{ poststrat.is_part_of('ranked', 'plan_rows') }} and ranked.place = 1
left join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
    on plan_rows.experiment_id = variants.experiment_id and ranked.arm = variants.arm
where plan_rows.state = 'started'
