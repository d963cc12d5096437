{{ config(enabled=poststrat.is_on()) }}

{%- set shared_columns = poststrat.experiment_columns() %}

with cells as (
    {{ poststrat.select_cells(
        poststrat.describe(poststrat.setting('experiments')),
        ['experiment_id', 'variant', 'is_control', 'planned_share'] + shared_columns
    ) }}
),

read_cells as (
    select
        experiment_id,
        variant,
        {{ poststrat.variant_key('variant') }} as variant_key,
        {{ poststrat.read_boolean("coalesce(is_control, 'false')") }} as is_control,
        {{ poststrat.read_fraction('planned_share') }} as planned_share,
        {{ poststrat.read_date('start_date') }} as start_date,
        {{ poststrat.read_date('end_date') }} as end_date,
        lower(primary_metric) as primary_metric,
        lower(primary_method) as primary_method,
        lower(stopping_rule) as stopping_rule,
        {{ poststrat.read_boolean('targets_tail') }} as targets_tail,
        {{ poststrat.read_fraction('alpha') }} as alpha,
        {{ poststrat.read_number('pre_period_days') }} as pre_period_days,
        {{ poststrat.read_boolean('allow_unusual_days') }} as allow_unusual_days,
        {%- for column in shared_columns %}
        {{ column }} as {{ column }}_cell,
        {%- endfor %}
        is_control as is_control_cell,
        planned_share as planned_share_cell
    from cells
)

select
    *,
    cast(row_number() over (partition by experiment_id order by is_control desc, variant asc) as integer) as arm,
    planned_share / nullif(sum(planned_share) over (partition by experiment_id), 0) as arm_share
from read_cells
