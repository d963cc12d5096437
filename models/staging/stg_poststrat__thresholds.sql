{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

with cells as (
    {{ poststrat.select_cells(
        poststrat.describe(poststrat.setting('thresholds')),
        ['experiment_id', 'metric', 'stratum', 'pre_value_above', 'population_units', 'frozen_on', 'pre_period_days']
    ) }}
)

select
    experiment_id,
    lower(metric) as metric_key,
    stratum,
    {{ poststrat.read_number('pre_value_above') }} as pre_value_above,
    {{ poststrat.read_number('population_units') }} as population_units,
    {{ poststrat.read_date('frozen_on') }} as frozen_on,
    {{ poststrat.read_number('pre_period_days') }} as pre_period_days,
    metric as metric_cell,
    pre_value_above as pre_value_above_cell,
    population_units as population_units_cell,
    frozen_on as frozen_on_cell,
    pre_period_days as pre_period_days_cell
from cells
