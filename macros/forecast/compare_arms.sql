{#-
    The third step: a cap for each arm, in proportion to its ratio of actual to forecast. One cap for all would take
    more from the arm that gained, and so shrink the lift.

    forecasted   analysis_id, arm, units and the forecast_columns

    Selects analysis_id, arm and arm_cap: the largest t with sum(clip(weighted_outcome, t)) / sum(forecast) = t / forecast_cap,
    or the cap_floor if that is more. The left side is linear between two outcomes, so the search is a pass down them.
-#}
{% macro find_arm_caps(forecasted) %}
{%- set arm = 'partition by analysis_id, arm' %}
{%- set downwards = arm ~ ' order by unit_size desc' %}

with sizes as (
    select
        analysis_id,
        arm,
        greatest(abs(weighted_outcome), cap_floor) as unit_size,
        max(cap_floor) as cap_floor,
        sum(units * weighted_outcome) as size_total,
        sum(units * sign(weighted_outcome)) as signs,
        sum(units * forecast) / max(forecast_cap) as caps_forecast
    from {{ forecasted }} as unit_rows
    where is_proportional and forecast_cap > 0
    group by 1, 2, 3
),

-- As if all larger outcomes were at the cap: the total of the rest, and how many caps of the forecast are left for it.
trials as (
    select
        *,
        sum(size_total) over ({{ downwards }} rows between current row and unbounded following) as rest_total,
        sum(caps_forecast) over ({{ arm }}) - sum(signs) over ({{ downwards }} rows unbounded preceding) + signs as caps_left
    from sizes
),

solved as (
    select *, max(case when rest_total >= unit_size * caps_left then unit_size end) over ({{ arm }}) as largest_uncapped
    from trials
)

select
    analysis_id,
    arm,
    coalesce(max(case when unit_size = largest_uncapped then rest_total / nullif(caps_left, 0) end), max(cap_floor)) as arm_cap
from solved
group by analysis_id, arm
{% endmacro %}


{#-
    The last step: the forecast's mean and variance of each arm, on the scale of the metric's own total.

    group_arms   within cuped_theta

    Adds forecast_mean, forecast_variance and the `stretch` of a deviation. They are null for other methods.
-#}
{% macro rescale_forecast(group_arms) %}
{%- set arms = 'over (partition by analysis_id, method, group_number)' %}
select
    *,
    case when is_proportional then scale_up * adjusted_mean else raw_mean + scale_up * (adjusted_mean - group_mean) end
        as forecast_mean,
    scale_up * feedback as stretch,
    -- A small arm often lacks large spenders, so its variance is at least what all arms suggest. The last term keeps
    -- that above 0 in an arm without payers.
    case when units > 1 then scale_up * scale_up * feedback * feedback * shortfall * greatest(
        shortfall * arm_squares / (units - 1),
        spread * (arm_level * arm_level + case when is_proportional then 2 * group_mean * group_mean * spread / units else 0 end)
    ) end as forecast_variance
from (
    select
        *,
        sum(raw_total) {{ arms }} / sum(units) {{ arms }} as raw_mean,
        case
            when not is_forecast then null
            when is_proportional then sum(raw_total) {{ arms }} / sum(units) {{ arms }} / nullif(group_mean, 0)
            else coalesce(sum(raw_size) {{ arms }} / nullif(sum(kept_size) {{ arms }}, 0), 1)
        end as scale_up,
        -- The less was forecast for an arm, the less its ratio of actual to forecast can tell.
        case when is_proportional then group_covariate_mean / covariate_mean else 1 end as shortfall,
        -- Noise in an arm's total moves its cap, and with it the units that are at the cap.
        1 / greatest(1 - coalesce(sum(sliding_total) {{ arms }} / nullif(sum(kept_total) {{ arms }}, 0), 0), 0.1) as feedback,
        coalesce(sum(arm_squares) {{ arms }} / nullif(sum((units - 1) * arm_level * arm_level) {{ arms }}, 0), 0) as spread
    from (select *, case when is_proportional then adjusted_mean else 1 end as arm_level from {{ group_arms }}) as with_levels
) as pooled_arms
{% endmacro %}
