{{ config(enabled=poststrat.is_on()) }}

{%- set analyses = ref('poststrat', 'int_poststrat__analyses') %}

with arms as (
    select
        analyses.analysis_id,
        cast(arms.number + 1 as integer) as arm,
        arms.number = 0 as is_control
    from {{ analyses }} as analyses
    inner join ({{ poststrat.numbers(poststrat.limits().arms) }}) as arms on analyses.arms > arms.number
    where analyses.slice_kind <> 'untested'
),

comparisons as {{ poststrat.once() }} (
    {{ poststrat.post_stratify(
        ref('poststrat', 'int_poststrat__group_statistics'), 'arms', analyses, poststrat.methods() + poststrat.guards()
    ) }}
),

tests as (
    {{ poststrat.z_test('comparisons') }}
)

select
    {%- for column in [
        'experiment_number', 'experiment_id', 'arms', 'start_date', 'end_date', 'has_ended', 'stopping_rule', 'targets_tail',
        'metric_number', 'metric', 'role', 'lower_is_better', 'thresholds_status', 'slice_kind', 'as_of', 'segment',
        'segment_value', 'draw', 'traffic_share',
    ] %}
    analyses.{{ column }},
    {%- endfor %}
    variants.variant,
    tests.*
from tests
inner join {{ analyses }} as analyses on tests.analysis_id = analyses.analysis_id
left join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
    on analyses.experiment_id = variants.experiment_id and tests.arm = variants.arm
