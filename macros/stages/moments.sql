{#-
    Reduces units to the central moments of each cell (a tier of an arm). All later stages work on these alone.

    winsorized   from winsorize
    arm_caps     from find_arm_caps, if the units have the forecast_columns
    centres      cell_centres of the same units, if a table already holds them

    Selects a row or two for each analysis_id, value_set, tier and arm.

    uncapped, capped     the outcome and the covariate, as they are and winsorized
    pre_period           the capped covariate as the outcome
    forecast, weighted   the weighted outcome under its arm's cap and under the common one. The covariate and the tier
                         are the forecast's.
    beyond_cap           whether the weighted outcome is above the common cap
-#}
{% macro moments(winsorized, arm_caps=none, centres=none) %}
{%- set cell = ['analysis_id', 'copy_number', 'tier', 'arm'] -%}
{%- set copies = poststrat.value_copies(winsorized, arm_caps) -%}
{%- set passed_on = [
    'analysis_id', 'tier', 'arm', 'units', 'non_finite_units', 'payers', 'arm_ratio', 'arm_denominator_mean', 'covariate_min',
    'covariate_max', 'is_proportional', 'raw_total', 'raw_size', 'kept_size', 'sliding_total',
] -%}

with centres as {{ poststrat.once() }} (
    {{ 'select * from ' ~ centres if centres else poststrat.cell_centres(winsorized, arm_caps) }}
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
        {%- for column in passed_on %}
        centres.{{ column }},
        {%- endfor %}
        centres.copy_number,
        centres.capped_units,
        centres.capped_units / centres.units as capped_share,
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
    select {{ poststrat.to_text("'uncapped'") }} as value_set, 0 as shared_copy, 1 as own_copy
    union all select 'capped', 0, 2
    union all select 'pre_period', 0, 2
    union all select 'forecast', 3, 4
    union all select 'weighted', 3, 5
    union all select 'beyond_cap', 3, 5
)

select
    value_set,
    {{ passed_on | join(', ') }},
    {%- for moment, of_shares in [
        ('mean', 'capped_share'),
        ('squares', 'capped_units * (1 - capped_share)'),
        ('cubes', 'capped_units * (1 - capped_share) * (1 - 2 * capped_share)'),
    ] %}
    case value_set when 'pre_period' then covariate_{{ moment }} when 'beyond_cap' then {{ of_shares }} else outcome_{{ moment }} end
        as outcome_{{ moment }},
    {%- endfor %}
    covariate_mean,
    covariate_squares,
    covariate_cubes,
    cross_products,
    outcome_squared_by_covariate,
    outcome_by_covariate_squared
from cell_moments
cross join value_sets
where copy_number = shared_copy or copy_number = own_copy
{% endmacro %}


{#- The first pass of moments: the size and means of each cell, and the ratio of its arm. -#}
{% macro cell_centres(winsorized, arm_caps=none) %}
{%- set cell = ['analysis_id', 'copy_number', 'tier', 'arm'] -%}
{%- set arm_window = 'over (partition by analysis_id, copy_number, arm)' -%}
{%- set copies = poststrat.value_copies(winsorized, arm_caps) -%}

with cell_means as (
    select
        {{ cell | join(', ') }},
        sum(units) as units,
        sum(non_finite_units) as non_finite_units,
        sum(case when outcome > 0 then units else 0 end) as payers,
        sum(units * outcome) / sum(units) as numerator_mean,
        sum(units * denominator) / sum(units) as denominator_mean,
        sum(units * covariate) / sum(units) as covariate_mean,
        sum(units * raw_outcome) as raw_total,
        sum(units * abs(raw_outcome)) as raw_size,
        sum(units * abs(outcome)) as kept_size,
        sum(case when is_at_cap and outcome > 0 then units else 0 end) as capped_units,
        sum(case when is_at_cap and has_sliding_cap then units * outcome else 0 end) as sliding_total,
        count(case when is_proportional then 1 end) > 0 as is_proportional,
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
