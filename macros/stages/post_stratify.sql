{#-
    Each group's weight under its method.

    adjusted   from cuped_theta

    Adds weight, which sums to 1 over an arm's groups. It is null when a method gives no group any weight.
-#}
{% macro weigh_groups(adjusted) %}
{%- set arm_window = 'over (partition by analysis_id, method, arm)' -%}

with ranked_groups as (
    select *, row_number() over (partition by analysis_id, method, arm order by group_number desc) as place_from_top
    from {{ adjusted }}
),

unscaled as (
    select
        *,
        group_units / sum(group_units) {{ arm_window }} as analysed_share,
        case
            when weights_by = 'platform' and max(platform_units) {{ arm_window }} > 0 then platform_units
            when weights_by in ('platform', 'analysed') then group_units
            -- The floor on the variance keeps a tier that barely varies from taking all the weight.
            when weights_by = 'precision' and group_mean > 0
                then group_units * group_mean / greatest(coalesce(group_variance, 0), group_mean * group_mean / 4)
            when weights_by = 'top' and place_from_top = 1 then 1
            when group_number > 0 and place_from_top = case weights_by when 'second' then 2 when 'third' then 3 end then 1
            else 0
        end as unscaled_weight
    from ranked_groups
)

select *, unscaled_weight / nullif(sum(unscaled_weight) {{ arm_window }}, 0) as weight
from unscaled
{% endmacro %}


{#-
    The weighted means of each treatment and its control, the variances of those means, and the skew of their difference.

    weighted   from weigh_groups
    arms       analysis_id, arm, is_control: every declared arm, empty ones too
    analyses   analysis_id, is_ratio, named_method (or null), alpha, power
    methods    as given to cuped_theta

    Selects a row for each analysis_id, method and treatment arm.
-#}
{% macro post_stratify(weighted, arms, analyses, methods=none) %}
with method_rows as (
    {{ poststrat.method_table(methods or poststrat.paper_methods()) }}
),

-- An arm of two units or more is in every group: either all groups are viable, or there is only one.
arm_sums as (
    select
        analysis_id,
        method,
        arm,
        sum(units) as units,
        sum(non_finite_units) as non_finite_units,
        sum(payers) as payers,
        1 - sum(sum(kept_size)) over (partition by analysis_id, method) / nullif(sum(sum(raw_size)) over (partition by analysis_id, method), 0)
            as muted_share,
        max(arm_denominator_mean) > 0 as has_denominator,
        max(case when method = 'post_stratified' then weight / analysed_share end) as overweight,
        sum(weight * adjusted_mean) as arm_mean,
        sum(weight * weight * adjusted_variance / units) as arm_variance,
        sum(weight * weight * group_variance / units) as pooled_variance,
        sum(weight * weight * weight * group_third_moment / units / units) as pooled_third_moment
    from {{ weighted }}
    group by analysis_id, method, arm
),

declared_arms as (
    select
        analysis_rows.analysis_id,
        analysis_rows.is_ratio,
        analysis_rows.named_method,
        analysis_rows.alpha,
        analysis_rows.power,
        method_rows.method,
        arm_rows.arm,
        arm_rows.is_control,
        coalesce(arm_sums.units, 0) as units,
        coalesce(arm_sums.payers, 0) as payers,
        case when arm_sums.has_denominator then arm_sums.arm_mean end as arm_mean,
        case when arm_sums.has_denominator then arm_sums.units else 0 end as usable_units,
        -- Precision weights mute more than this counts.
        case when not analysis_rows.is_ratio and method_rows.weights_by <> 'precision' then arm_sums.muted_share end as muted_share,
        arm_sums.arm_variance,
        arm_sums.pooled_variance,
        arm_sums.pooled_third_moment,
        coalesce(sum(arm_sums.non_finite_units) over (partition by analysis_rows.analysis_id, method_rows.method), 0)
            as non_finite_units,
        max(arm_sums.overweight) over (partition by analysis_rows.analysis_id) as overweight
    from {{ analyses }} as analysis_rows
    inner join {{ arms }} as arm_rows on analysis_rows.analysis_id = arm_rows.analysis_id
    cross join method_rows
    left join arm_sums
        on arm_rows.analysis_id = arm_sums.analysis_id and arm_rows.arm = arm_sums.arm and method_rows.method = arm_sums.method
    -- A ratio's outcome is relative to its whole arm, so one tier alone is no more valid for it than other weights are.
    where not analysis_rows.is_ratio or (method_rows.weights_by = 'analysed' and not method_rows.uses_forecast)
),

beside_control as (
    select
        *
        {%- for column in ['units', 'payers', 'usable_units', 'arm_mean', 'arm_variance', 'pooled_variance', 'pooled_third_moment'] %},
        max(case when is_control then {{ column }} end) over (partition by analysis_id, method) as control_{{ column }}
        {%- endfor %}
    from declared_arms
)

select
    analysis_id,
    arm,
    method,
    alpha,
    power,
    method = case
        when is_ratio and coalesce(named_method, 'post_stratified') in ('post_stratified', 'forecast', 'precision_weighted')
            then 'post_stratified_exposed'
        when named_method is not null then named_method
        -- A few stray units must not decide for the large part of the platform that they stand for.
        when {{ poststrat.is_above('overweight', '2') }} then 'post_stratified_exposed'
        else 'post_stratified'
    end as is_primary_method,
    {{ poststrat.to_text("case
        when non_finite_units > 0 then 'non_finite_values'
        when usable_units < 2 or control_usable_units < 2 then 'too_few_units'
        when arm_variance + control_arm_variance > 0 then 'ok'
        else 'no_variance'
    end") }} as status,
    {{ poststrat.to_integer('control_units') }} as control_units,
    {{ poststrat.to_integer('units') }} as treatment_units,
    {{ poststrat.to_integer('control_payers') }} as control_payers,
    {{ poststrat.to_integer('payers') }} as treatment_payers,
    {{ poststrat.to_integer('non_finite_units') }} as non_finite_units,
    case when non_finite_units = 0 then control_arm_mean end as control_mean,
    case when non_finite_units = 0 then arm_mean end as treatment_mean,
    case when non_finite_units > 0 then null when muted_share < 1e-12 then 0 else muted_share end as muted_share,
    control_arm_variance as control_variance,
    arm_variance as treatment_variance,
    (pooled_third_moment - control_pooled_third_moment)
    / nullif(power(pooled_variance + control_pooled_variance, 1.5), 0) as unclipped_skew
from beside_control
where not is_control
{% endmacro %}
