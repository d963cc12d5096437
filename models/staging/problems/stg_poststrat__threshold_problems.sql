{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set table = poststrat.describe(poststrat.setting('thresholds')) %}
{%- set required = ['experiment_id', 'metric', 'stratum', 'pre_value_above'] %}
{%- set misread = poststrat.seed_problems(table, required[:3], ['pre_value_above', 'population_units', 'pre_period_days']) %}
{%- set can_judge = not misread and not required | reject('in', table.columns) | list %}
{%- set given_days = poststrat.given_setting('pre_period_days') %}
{%- set has_bad_days = given_days is not none and poststrat.read_value(given_days, 'days').value is none %}

with experiments as (
    select
        experiment_id,
        -- Null where the days are themselves a mistake, which has its own sentence.
        case
            when count(pre_period_days_cell) = 0 then {{ 'null' if has_bad_days else poststrat.setting('pre_period_days') }}
            when min(pre_period_days) >= 1 and min(pre_period_days) = floor(max(pre_period_days)) then min(pre_period_days)
        end as days_used
    from {{ ref('poststrat', 'stg_poststrat__experiments') }}
    group by experiment_id
),

metrics as (
    {{ poststrat.metric_table() }}
),

thresholds as (
    select
        *,
        'In poststrat_thresholds, the row of experiment "' || coalesce(experiment_id, '')
        || '", metric "' || coalesce(metric_cell, '') || '" and stratum "' || coalesce(stratum, '')
        || '" has ' as opening
    from {{ ref('poststrat', 'stg_poststrat__thresholds') }}
    where {{ can_judge | lower }}
),

-- Rows of an experiment that has left the experiments table are a record, and are not read.
threshold_rows as (
    select
        thresholds.*,
        experiments.days_used,
        metrics.metric_number,
        stratifiers.metric as stratified_by,
        lag(thresholds.pre_value_above) over (
            partition by thresholds.experiment_id, thresholds.metric_key order by thresholds.pre_value_above
        ) as previous_cut
    from thresholds
    left join experiments on thresholds.experiment_id = experiments.experiment_id
    left join metrics on thresholds.metric_key = lower(metrics.metric)
    left join metrics as stratifiers on metrics.stratifier_number = stratifiers.metric_number
    where experiments.experiment_id is not null or thresholds.experiment_id is null
)

-- Even a record must have its lowest row: a tier with a mistyped experiment_id would otherwise be dropped unseen.
select
    'In poststrat_thresholds, experiment "' || experiment_id || '" and metric "' || max(metric_cell) || '" have '
    || {{ poststrat.to_text('count(*) - count(pre_value_above_cell)') }}
    || ' rows with an empty pre_value_above; check their spelling, and leave it empty in the lowest stratum only.'
        as message
from thresholds
where experiment_id is not null and metric_key is not null
group by experiment_id, metric_key
having count(*) - count(pre_value_above_cell) <> 1

union all
select thresholds.opening || 'an experiment_id that differs only in case from "' || experiments.experiment_id
    || '"; write it the same way.'
from thresholds
inner join experiments on lower(thresholds.experiment_id) = lower(experiments.experiment_id)
left join experiments as same_case on thresholds.experiment_id = same_case.experiment_id
where same_case.experiment_id is null

union all
select
    'In poststrat_thresholds, experiment "' || experiment_id || '" has the strata "' || min(stratum) || '" and "'
    || max(stratum) || '", which differ only in case; write them the same way.'
from threshold_rows
where experiment_id is not null
group by experiment_id, metric_key, lower(stratum)
having count(distinct stratum) > 1

{%- for message in misread + poststrat.table_problems(
    table, 'poststrat_thresholds', required, optional=['population_units', 'frozen_on', 'pre_period_days']
) %}
union all
select {{ poststrat.quote(message) }}
{%- endfor %}

{%- for is_wrong, ending in [
    ('experiment_id is null', "'no experiment_id; fill it in.'"),
    ('stratum is null', "'no stratum; give it a label.'"),
    (
        'not ' ~ poststrat.may_be_a_metric("coalesce(metric_key, '')"),
        "'an unknown metric; name one of poststrat_metrics.'",
    ),
    (
        'metric_number not in (select stratifier_number from metrics)',
        "'a metric that takes its strata from \"' || stratified_by || '\"; keep thresholds for that metric only.'",
    ),
    (
        'pre_value_above_cell is not null and not coalesce(' ~ poststrat.is_finite('pre_value_above') ~ ', false)',
        "'pre_value_above \"' || pre_value_above_cell || '\"; write a plain number, with a point for decimals.'",
    ),
    (
        'not ' ~ poststrat.is_above('pre_value_above', 'previous_cut'),
        "'the repeated threshold ' || pre_value_above_cell || '; keep one row for each pre_value_above.'",
    ),
    (
        'population_units_cell is not null '
        ~ 'and not coalesce(population_units between 0 and 1e15 and population_units = floor(population_units), false)',
        "'population_units \"' || population_units_cell || '\"; write a whole number, or leave it empty to have it counted.'",
    ),
    (
        'frozen_on_cell is not null and frozen_on is null',
        "'frozen_on \"' || frozen_on_cell || '\"; write a whole day, year first, as in 2026-03-02.'",
    ),
    (
        'pre_period_days_cell is not null and coalesce(pre_period_days, 0) <> days_used',
        "'pre_period_days \"' || pre_period_days_cell || '\", but the analysis uses ' || " ~ poststrat.show_number('days_used')
        ~ " || '; set pre_period_days of the experiment to the frozen value.'",
    ),
] %}
union all
select opening || {{ ending }}
from threshold_rows
where {{ is_wrong }}
{%- endfor %}
