{{ config(enabled=poststrat.is_on()) }}

with statistics as (
    select
        *,
        sum(non_finite_units) over (partition by analysis_id) = 0 as is_finite
    from {{ ref('poststrat', 'int_poststrat__group_statistics') }}
    where method in {{ poststrat.method_names() }}
),

computed as (
    select
        analyses.experiment_id,
        analyses.metric,
        analyses.as_of,
        analyses.slice_kind,
        analyses.segment,
        analyses.segment_value,
        statistics.method,
        statistics.group_number,
        variants.variant,
        variants.is_control,
        analyses.alpha,
        statistics.weight,
        {{ poststrat.to_integer('statistics.units') }} as units,
        statistics.theta,
        statistics.adjusted_mean,
        statistics.adjusted_variance,
        statistics.group_variance,
        statistics.group_third_moment
    from statistics
    inner join {{ ref('poststrat', 'int_poststrat__analyses') }} as analyses on statistics.analysis_id = analyses.analysis_id
    inner join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
        on analyses.experiment_id = variants.experiment_id and statistics.arm = variants.arm
    where analyses.slice_kind <> 'replay' and statistics.is_finite and statistics.arm_denominator_mean > 0
)

{{ poststrat.with_kept_rows('computed') }}
