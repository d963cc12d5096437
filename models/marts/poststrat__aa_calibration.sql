{{ config(enabled=poststrat.is_on() and poststrat.setting('aa_replays') > 0) }}

with rates as (
    select
        experiment_id,
        metric,
        as_of,
        alpha,
        method,
        count(distinct draw) as replays,
        {{ poststrat.to_float('count(distinct case when p_value is not null then draw end)') }} as tested,
        {%- for side, condition in [
            ('positive', '1 = 1'),
            ('win', '(effect > 0) <> lower_is_better'),
            ('loss', '(effect > 0) = lower_is_better'),
        ] %}
        count(case when p_value < alpha and {{ condition }} then 1 end)
        / {{ poststrat.to_float('nullif(count(p_value), 0)') }} as false_{{ side }}_rate{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ ref('poststrat', 'int_poststrat__tests') }}
    where slice_kind = 'replay' and method in {{ poststrat.method_names() }}
    group by experiment_id, metric, as_of, alpha, method
),

computed as (
    select
        {{ poststrat.stable_key(['experiment_id', 'metric', 'method']) }} as calibration_key,
        experiment_id,
        metric,
        as_of,
        method,
        alpha,
        replays,
        {{ poststrat.to_integer('tested') }} as tested_replays
        {%- for side in ['positive', 'win', 'loss'] %}
        {%- set rate = 'false_' ~ side ~ '_rate' %},
        {{ rate }},
        -- Wilson 95% bounds. The variants of one replay share a control, so a replay counts as one trial.
        {%- for bound, sign in [('lower', '-'), ('upper', '+')] %}
        abs(
            tested * {{ rate }} + 1.96 * 1.96 / 2 {{ sign }} 1.96 * sqrt(tested * {{ rate }} * (1 - {{ rate }}) + 1.96 * 1.96 / 4)
        ) / (tested + 1.96 * 1.96) as {{ rate }}_{{ bound }}{{ ',' if not loop.last }}
        {%- endfor %}
        {%- endfor %}
    from rates
)

{{ poststrat.with_kept_rows('computed') }}
