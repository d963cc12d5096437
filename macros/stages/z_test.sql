{#-
    The skew-corrected z-test of each comparison, its intervals, and its precision against `raw`.

    comparisons   from post_stratify
-#}
{% macro z_test(comparisons) %}
{%- set raw_window = 'over (partition by analysis_id, arm)' -%}

with differences as {{ poststrat.once() }} (
    select
        *,
        treatment_mean - control_mean as effect,
        case when status = 'ok' then sqrt(treatment_variance + control_variance) end as std_error,
        -- Past a half, one term of the expansion no longer describes the distribution.
        case when status = 'ok' then coalesce({{ poststrat.clip('unclipped_skew', '0.5') }}, 0) end as skew,
        -- Null for a control mean that is 0 but for rounding.
        case
            when abs(control_mean) > 1e-12 * (abs(treatment_mean) + sqrt(coalesce(control_variance, 0))) then abs(control_mean)
        end as baseline
    from {{ comparisons }}
),

scores as {{ poststrat.once() }} (
    select
        *,
        effect / baseline as lift,
        effect / std_error as z_score,
        {{ poststrat.corrected_z('(effect / std_error)', 'skew') }} as corrected_z_score,
        {{ poststrat.normal_quantile('power') }} as power_z,
        std_error / max(case when method = 'raw' then std_error end) {{ raw_window }} as error_ratio,
        baseline / max(case when method = 'raw' then baseline end) {{ raw_window }} as baseline_ratio
    from differences
),

with_intervals as (
    {{ poststrat.intervals('scores') }}
)

select
    *,
    2 * {{ poststrat.normal_tail('corrected_z_score') }} as p_value,
    (greatest(lower_z, -upper_z) + power_z) * std_error / baseline as relative_mde,
    1 - (error_ratio / baseline_ratio) * (error_ratio / baseline_ratio) as variance_reduction,
    1 - error_ratio * error_ratio as unscaled_variance_reduction
from with_intervals
{% endmacro %}


{#-
    Intervals that agree with the corrected p-value at each row's `alpha`.

    tests    alpha, skew, effect, std_error, and each arm's mean and variance
    prefix   goes before `alpha` and each column that is added, for a second interval beside the first
-#}
{% macro intervals(tests, prefix='') %}
{%- set critical_z = prefix ~ 'critical_z' %}
with critical_values as {{ poststrat.once() }} (
    select *, -{{ poststrat.normal_quantile(prefix ~ 'alpha / 2') }} as {{ critical_z }}
    from {{ tests }}
),

skewed_critical_values as {{ poststrat.once() }} (
    select
        *,
        {{ poststrat.uncorrected_z(critical_z, 'skew') }} as {{ prefix }}lower_z,
        {{ poststrat.uncorrected_z('(-' ~ critical_z ~ ')', 'skew') }} as {{ prefix }}upper_z
    from critical_values
)

select
    *
    {%- for side in ['lower', 'upper'] %}
    {%- set z = prefix ~ side ~ '_z' %},
    effect - {{ z }} * std_error as {{ prefix }}effect_{{ side }},
    -- Fieller's bound, which exists only while the control mean is clearly above 0.
    case when control_mean > abs({{ z }}) * sqrt(control_variance) then (
        effect * control_mean
        + {{ z }} * {{ z }} * control_variance
        - {{ z }} * sqrt(
            treatment_mean * treatment_mean * control_variance
            + treatment_variance * (control_mean * control_mean - {{ z }} * {{ z }} * control_variance)
        )
    ) / (control_mean * control_mean - {{ z }} * {{ z }} * control_variance) end as {{ prefix }}lift_{{ side }}
    {%- endfor %}
from skewed_critical_values
{% endmacro %}
