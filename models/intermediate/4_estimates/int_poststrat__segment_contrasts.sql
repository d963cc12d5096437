{{ config(enabled=poststrat.is_on() and poststrat.setting('segments') != []) }}

{%- set comparison = ['experiment_number', 'metric_number', 'arm', 'method'] %}

with tested as (
    select
        *,
        {{ poststrat.to_float('control_units + treatment_units') }} as units
    from {{ ref('poststrat', 'int_poststrat__tests') }}
    where slice_kind = 'segment' and status = 'ok' and method in {{ poststrat.method_names() }}
),

-- The other values of the same column, added up by their units.
rests as (
    select
        own.analysis_id,
        own.arm,
        own.method,
        sum(other.units * other.control_mean) as control_total,
        sum(other.units * other.treatment_mean) as treatment_total,
        sum(other.units * other.units * other.control_variance) as control_variance,
        sum(other.units * other.units * other.treatment_variance) as treatment_variance,
        sum(other.skew * power(other.units * other.std_error, 3))
        / power(sum(power(other.units * other.std_error, 2)), 1.5) as skew
    from tested as own
    inner join tested as other on {{ poststrat.same_keys('own', 'other', comparison + ['segment']) }}
    where own.analysis_id <> other.analysis_id
    group by own.analysis_id, own.arm, own.method
),

-- The two lifts are equal when treatment * the rest's control = control * the rest's treatment. Nothing is divided,
-- so a noisy control mean does no harm.
contrasts as (
    select
        {%- for column in comparison %}
        own.{{ column }},
        {%- endfor %}
        own.analysis_id,
        own.skew as own_skew,
        rests.skew as rest_skew,
        rests.treatment_total / rests.control_total - 1 as rest_lift,
        own.treatment_mean * rests.control_total - own.control_mean * rests.treatment_total as contrast,
        power(rests.control_total, 2) * own.treatment_variance
        + power(rests.treatment_total, 2) * own.control_variance as own_variance,
        power(own.control_mean, 2) * rests.treatment_variance
        + power(own.treatment_mean, 2) * rests.control_variance as rest_variance
    from tested as own
    inner join rests on {{ poststrat.same_keys('own', 'rests', ['analysis_id', 'arm', 'method']) }}
    -- Under a negative mean, equal ratios are opposite lifts.
    where rests.control_total > 0 and own.control_mean >= 0
),

scores as {{ poststrat.once() }} (
    select
        *,
        contrast / sqrt(own_variance + rest_variance) as z_score,
        own_skew * power(own_variance / (own_variance + rest_variance), 1.5)
        - rest_skew * power(rest_variance / (own_variance + rest_variance), 1.5) as skew
    from contrasts
    where own_variance + rest_variance > 0
),

corrected as {{ poststrat.once() }} (
    select
        *,
        {{ poststrat.corrected_z('z_score', 'skew') }} as corrected_z_score,
        count(*) over (partition by {{ comparison | join(', ') }}) as contrasts
    from scores
)

select
    analysis_id,
    arm,
    method,
    rest_lift,
    least(1, contrasts * 2 * {{ poststrat.normal_tail('corrected_z_score') }}) as difference_p_value
from corrected
