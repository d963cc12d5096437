{#-
    CUPED within each group: theta = cov(covariate, outcome) / var(covariate) over all arms, and the moments of the
    adjusted outcome, outcome - theta * (covariate - its mean). Under `forecast`, theta is the arm's own ratio of
    actual to forecast, or 1 where arms are not compared in proportion.

    moments       from moments
    tier_groups   from group_tiers
    methods       rows of the method table; by default those that need no forecast

    Selects a row for each analysis_id, method, group_number and arm. Cells are pooled exactly: a sum of squares or
    cubes about a new centre is the sum about the cell's own mean, plus terms in the distance between the two.
-#}
{% macro cuped_theta(moments, tier_groups, methods=none) %}
{%- set group_window = 'over (partition by analysis_id, method, group_number)' -%}
{%- set arm_window = 'over (partition by analysis_id, method, group_number, arm)' -%}

with method_rows as (
    {{ poststrat.method_table(methods or poststrat.paper_methods()) }}
),

method_cells as (
    select
        cell_rows.*,
        method_rows.method,
        method_rows.uses_cuped,
        method_rows.weights_by,
        group_rows.group_number,
        group_rows.platform_units
    from {{ moments }} as cell_rows
    inner join method_rows on cell_rows.value_set = method_rows.value_set
    inner join {{ tier_groups }} as group_rows
        on cell_rows.analysis_id = group_rows.analysis_id
        and cell_rows.tier = group_rows.tier
        and method_rows.groups_by = group_rows.groups_by
    -- A ratio is linearized around the exposed units' own denominators, so no other weights are valid for it.
    where not (group_rows.is_ratio and method_rows.weights_by in ('platform', 'precision'))
),

group_centres as (
    select
        *,
        sum(units * outcome_mean) {{ group_window }} / sum(units) {{ group_window }} as outcome_centre,
        covariate_mean - sum(units * covariate_mean) {{ group_window }} / sum(units) {{ group_window }} as covariate_gap,
        min(covariate_min) {{ group_window }} as lowest_covariate,
        max(covariate_max) {{ group_window }} as highest_covariate
    from method_cells
),

thetas as (
    select
        *,
        case
            when value_set = 'forecast' and is_proportional
                then sum(units * outcome_mean) {{ arm_window }} / sum(units * covariate_mean) {{ arm_window }}
            when value_set = 'forecast' then 1
            when uses_cuped and {{ poststrat.is_above('highest_covariate', 'lowest_covariate') }}
                then sum(cross_products + units * covariate_gap * (outcome_mean - outcome_centre)) {{ group_window }}
                    / sum(covariate_squares + units * covariate_gap * covariate_gap) {{ group_window }}
            else 0
        end as theta
    from group_centres
),

adjusted_cells as {{ poststrat.once() }} (
    select
        *,
        {{ poststrat.adjusted('outcome_mean', 'covariate_gap') }} as cell_mean,
        outcome_squares - 2 * theta * cross_products + theta * theta * covariate_squares as cell_squares,
        outcome_cubes
        - 3 * theta * outcome_squared_by_covariate
        + 3 * theta * theta * outcome_by_covariate_squared
        - theta * theta * theta * covariate_cubes as cell_cubes,
        -- The most that rounding can leave in the squares of an outcome that is really constant.
        1e-12 * abs(outcome_squares + theta * theta * covariate_squares)
        + case when value_set in ('forecast', 'weighted') then 1e-18 * units * power(theta * covariate_mean, 2) else 0 end
        + 1e-26 * units * (
            outcome_mean * outcome_mean + theta * theta * (covariate_mean * covariate_mean + covariate_gap * covariate_gap)
        ) as rounding
    from thetas
),

gaps as (
    select
        *,
        cell_mean - sum(units * cell_mean) {{ arm_window }} / sum(units) {{ arm_window }} as arm_gap,
        cell_mean - sum(units * cell_mean) {{ group_window }} / sum(units) {{ group_window }} as group_gap
    from adjusted_cells
),

group_arms as (
    select
        analysis_id,
        method,
        weights_by,
        group_number,
        arm,
        max(platform_units) as platform_units,
        max(theta) as theta,
        max(cell_mean - group_gap) as group_mean,
        max(covariate_mean - covariate_gap) as group_covariate_mean,
        max(arm_ratio) as arm_ratio,
        max(arm_denominator_mean) as arm_denominator_mean,
        sum(units) as units,
        sum(non_finite_units) as non_finite_units,
        sum(payers) as payers,
        sum(units * cell_mean) / sum(units) as adjusted_mean,
        case when sum(cell_squares + units * arm_gap * arm_gap) > sum(rounding) then sum(cell_squares + units * arm_gap * arm_gap) else 0 end
            as arm_squares,
        sum(cell_squares + units * group_gap * group_gap) as group_squares,
        sum(cell_cubes + 3 * group_gap * cell_squares + units * group_gap * group_gap * group_gap) as group_cubes,
        {%- for column in ['raw_total', 'raw_size', 'kept_size', 'sliding_total'] %}
        sum({{ column }}) as {{ column }},
        {%- endfor %}
        sum(units * outcome_mean) as kept_total,
        sum(units * covariate_mean) / sum(units) as covariate_mean,
        max(value_set) = 'forecast' as is_forecast,
        count(case when is_proportional then 1 end) > 0 as is_proportional
    from gaps
    group by analysis_id, method, weights_by, group_number, arm
)

select
    analysis_id,
    method,
    weights_by,
    group_number,
    arm,
    platform_units,
    theta,
    arm_ratio,
    arm_denominator_mean,
    units,
    non_finite_units,
    payers,
    raw_size,
    kept_size,
    coalesce(stretch, 1) as stretch,
    adjusted_mean as unscaled_mean,
    coalesce(forecast_mean, adjusted_mean) as adjusted_mean,
    coalesce(forecast_variance, arm_squares / nullif(units - 1, 0)) as adjusted_variance,
    sum(units) {{ group_window }} as group_units,
    group_mean,
    group_covariate_mean,
    power(coalesce(stretch, 1), 2) * greatest(sum(group_squares) {{ group_window }}, 0) / nullif(sum(units) {{ group_window }} - 1, 0)
        as group_variance,
    power(coalesce(stretch, 1), 3) * sum(group_cubes) {{ group_window }} / sum(units) {{ group_window }} as group_third_moment
from ({{ poststrat.rescale_forecast('group_arms') }}) as rescaled
{% endmacro %}


{#- CUPED's adjusted outcome of a unit or a cell, given how far its covariate lies above the group's mean. -#}
{% macro adjusted(outcome, covariate_gap) -%}
    ({{ outcome }} - theta * {{ covariate_gap }})
{%- endmacro %}
