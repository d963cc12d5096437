{#-
    Reduces units to the central moments of each cell (a tier of an arm). All later stages work on these alone.

    winsorized   from winsorize
    centres      cell_centres of the same units, if a table already holds them

    Selects a row or two for each analysis_id, value_set, tier and arm. The value sets are `uncapped`, `capped`, and
    `pre_period`, whose outcome is the capped covariate.
-#}
{% macro moments(winsorized, centres=none) %}
{%- set cell = ['analysis_id', 'copy_number', 'tier', 'arm'] -%}
{%- set copies = poststrat.value_copies(winsorized) -%}

with centres as {{ poststrat.once() }} (
    {{ 'select * from ' ~ centres if centres else poststrat.cell_centres(winsorized) }}
),

-- Centred before they are squared: sums of raw squares lose every digit of a small spread around a large mean.
deviations as (
    select
        {%- for column in cell %}
        copies.{{ column }},
        {%- endfor %}
        copies.units,
        {{ poststrat.linearized('copies.outcome', 'copies.denominator') }} - centres.outcome_mean as outcome,
        copies.covariate - centres.covariate_mean as covariate
    from {{ copies }} as copies
    inner join centres on {{ poststrat.same_keys('copies', 'centres', cell) }}
),

power_sums as (
    select
        {{ cell | join(', ') }},
        -- What rounding left in the first pass's means.
        sum(units * outcome) / sum(units) as outcome_drift,
        sum(units * covariate) / sum(units) as covariate_drift,
        sum(units * outcome * outcome) as outcome_squares,
        sum(units * outcome * covariate) as cross_products,
        sum(units * covariate * covariate) as covariate_squares,
        sum(units * outcome * outcome * outcome) as outcome_cubes,
        sum(units * outcome * outcome * covariate) as outcome_squared_by_covariate,
        sum(units * outcome * covariate * covariate) as outcome_by_covariate_squared,
        sum(units * covariate * covariate * covariate) as covariate_cubes
    from deviations
    group by {{ cell | join(', ') }}
),

cell_moments as (
    select
        centres.analysis_id,
        centres.copy_number,
        centres.tier,
        centres.arm,
        centres.units,
        centres.non_finite_units,
        centres.payers,
        centres.arm_ratio,
        centres.arm_denominator_mean,
        centres.covariate_min,
        centres.covariate_max,
        sums.outcome_drift + centres.outcome_mean as outcome_mean,
        sums.covariate_drift + centres.covariate_mean as covariate_mean,
        sums.outcome_squares - centres.units * sums.outcome_drift * sums.outcome_drift as outcome_squares,
        sums.cross_products - centres.units * sums.outcome_drift * sums.covariate_drift as cross_products,
        sums.covariate_squares - centres.units * sums.covariate_drift * sums.covariate_drift as covariate_squares,
        sums.outcome_cubes,
        sums.outcome_squared_by_covariate,
        sums.outcome_by_covariate_squared,
        sums.covariate_cubes
    from centres
    inner join power_sums as sums on {{ poststrat.same_keys('centres', 'sums', cell) }}
),

value_sets as (
    select {{ poststrat.to_text("'uncapped'") }} as value_set, 1 as own_copy
    union all select 'capped', 2
    union all select 'pre_period', 2
)

select
    analysis_id,
    value_set,
    tier,
    arm,
    units,
    non_finite_units,
    payers,
    arm_ratio,
    arm_denominator_mean,
    case when value_set = 'pre_period' then covariate_mean else outcome_mean end as outcome_mean,
    case when value_set = 'pre_period' then covariate_squares else outcome_squares end as outcome_squares,
    case when value_set = 'pre_period' then covariate_cubes else outcome_cubes end as outcome_cubes,
    covariate_min,
    covariate_max,
    covariate_mean,
    covariate_squares,
    covariate_cubes,
    cross_products,
    outcome_squared_by_covariate,
    outcome_by_covariate_squared
from cell_moments
cross join value_sets
where copy_number = 0 or copy_number = own_copy
{% endmacro %}


{#- The first pass of moments: the size and means of each cell, and the ratio of its arm. -#}
{% macro cell_centres(winsorized) %}
{%- set cell = ['analysis_id', 'copy_number', 'tier', 'arm'] -%}
{%- set arm_window = 'over (partition by analysis_id, copy_number, arm)' -%}
{%- set copies = poststrat.value_copies(winsorized) -%}

with cell_means as (
    select
        {{ cell | join(', ') }},
        sum(units) as units,
        sum(non_finite_units) as non_finite_units,
        sum(case when outcome > 0 then units else 0 end) as payers,
        sum(units * outcome) / sum(units) as numerator_mean,
        sum(units * denominator) / sum(units) as denominator_mean,
        sum(units * covariate) / sum(units) as covariate_mean,
        min(covariate) as covariate_min,
        max(covariate) as covariate_max
    from {{ copies }} as copies
    group by {{ cell | join(', ') }}
),

arm_ratios as (
    select
        *,
        coalesce(sum(units * numerator_mean) {{ arm_window }} / nullif(sum(units * denominator_mean) {{ arm_window }}, 0), 0)
            as arm_ratio,
        sum(units * denominator_mean) {{ arm_window }} / sum(units) {{ arm_window }} as arm_denominator_mean
    from cell_means
)

select *, {{ poststrat.linearized('numerator_mean', 'denominator_mean') }} as outcome_mean
from arm_ratios
{% endmacro %}


{#-
    With its arm's ratio of totals R, a unit's outcome is R + (numerator - R * denominator) / the arm's mean denominator:
    its mean is R and its variance the delta method's. A plain metric has a denominator of 1 and comes through unchanged.
-#}
{% macro linearized(numerator, denominator) -%}
    coalesce(({{ numerator }} + arm_ratio * (arm_denominator_mean - {{ denominator }})) / nullif(arm_denominator_mean, 0), 0)
{%- endmacro %}


{#- Most units are the same capped or not, so they are summed once (copy 0) for both value sets. -#}
{% macro value_copies(winsorized) -%}
    (
        select
            unit_rows.analysis_id,
            copy_rows.copy_number,
            unit_rows.tier,
            unit_rows.arm,
            {{ poststrat.to_float('unit_rows.units') }} as units,
            unit_rows.non_finite_units,
            {%- for column in ['outcome', 'denominator', 'covariate'] %}
            case when copy_rows.copy_number = 2 then unit_rows.capped_{{ column }} else unit_rows.{{ column }} end as {{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ winsorized }} as unit_rows
        inner join (
            select false as differs, 0 as copy_number union all select true, 1 union all select true, 2
        ) as copy_rows on (unit_rows.is_clipped or unit_rows.is_ratio) = copy_rows.differs
    )
{%- endmacro %}
