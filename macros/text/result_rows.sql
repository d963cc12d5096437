{#- The published columns of a z_test row, from `method` on. The means of `precision_weighted` are not money. -#}
{% macro result_columns(tests, thresholds_status) %}
    {%- set in_money = [
        'control_mean', 'treatment_mean', 'effect', 'std_error', 'effect_lower', 'effect_upper', 'unscaled_variance_reduction',
    ] %}
    {{ tests }}.method,
    {{ tests }}.is_primary_method,
    {{ tests }}.status,
    {{ thresholds_status }} as thresholds_status
    {%- for column in [
        'control_units', 'treatment_units', 'control_mean', 'treatment_mean', 'effect', 'std_error', 'effect_lower',
        'effect_upper', 'lift', 'lift_lower', 'lift_upper', 'z_score', 'corrected_z_score', 'p_value', 'relative_mde',
        'variance_reduction', 'unscaled_variance_reduction', 'muted_share',
    ] %},
    {% if column in in_money -%}
        case when {{ tests }}.method <> 'precision_weighted' then {{ tests }}.{{ column }} end as {{ column }}
    {%- else -%}
        {{ tests }}.{{ column }}
    {%- endif %}
    {%- endfor %}
{% endmacro %}


{#- Selects the tests of some kinds of slice as they are published, with a column `key` that includes any `further` grain. -#}
{% macro result_rows(tests, slice_kinds, key, further=[]) %}
    select
        {{ poststrat.stable_key(['experiment_id', 'metric', 'variant', 'method'] + further) }} as {{ key }},
        {{ poststrat.comparison_key('tests') }} as comparison_key,
        analysis_id, arm, alpha, experiment_id, metric, as_of, segment, segment_value, variant,
        {{ poststrat.result_columns('tests', 'tests.thresholds_status') }}
    from {{ tests }} as tests
    where {{ poststrat.is_one_of('slice_kind', slice_kinds) }} and method in {{ poststrat.method_names() }}
{% endmacro %}
