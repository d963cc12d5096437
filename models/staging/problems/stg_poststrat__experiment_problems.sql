{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set table = poststrat.describe(poststrat.setting('experiments')) %}
{%- set columns = table.columns %}
{%- set misread = poststrat.seed_problems(table, ['experiment_id', 'variant'], ['planned_share', 'alpha', 'pre_period_days']) %}
{#- Rows are not judged in a table that was misread, or that lacks the columns that tell them apart. -#}
{%- set can_judge = 'experiment_id' in columns and 'variant' in columns and not misread %}
{%- set limits = poststrat.limits() %}
{%- set date_advice = 'write a whole day, year first, as in 2026-03-02' %}

with experiment_rows as (
    select
        declared.*,
        build_day.last_day,
        'In poststrat_experiments, the row of experiment "' || coalesce(declared.experiment_id, '')
        || '" and variant "' || coalesce(declared.variant, '') || '" has ' as opening
    from {{ ref('poststrat', 'stg_poststrat__experiments') }} as declared
    cross join ({{ poststrat.last_day() }}) as build_day
    where {{ can_judge | lower }}
),

whole_experiments as (  -- noqa: ST03
    select
        'In poststrat_experiments, experiment "' || experiment_id || '" has ' as opening,
        count(*) as variants,
        count(is_control) as readable_controls,
        count(distinct case when is_control then coalesce(variant_key, '') end) as controls,
        count(start_date_cell) as start_dates,
        count(end_date_cell) as end_dates,
        count(case when stopping_rule = 'sequential' then 1 end) as sequential_rows,
        count(case when {{ poststrat.matches('planned_share_cell', '.*%') }} then 1 end) as percentages,
        max(planned_share) as largest_share,
        min(start_date) as start_date,
        max(end_date) as end_date,
        {{ poststrat.days_between('min(start_date)', 'least(coalesce(max(end_date), max(last_day)), max(last_day))') }}
        + 1 as days_run
    from experiment_rows
    where experiment_id is not null
    group by experiment_id
)

select opening || 'a repeat (case and spaces aside); keep one row for each variant.' as message
from (
    select max(opening) as opening
    from experiment_rows
    group by experiment_id, variant_key
    having count(variant) > 1
) as repeats

{%- for message in misread + poststrat.table_problems(
    table, 'poststrat_experiments', ['experiment_id', 'variant', 'is_control', 'planned_share', 'start_date', 'end_date'],
    optional=poststrat.experiment_columns()[2:],
) %}
union all
select {{ poststrat.quote(message) }}
{%- endfor %}

{%- for setting in ['aa_experiments', 'recompute'] if can_judge %}
{%- for name in poststrat.setting(setting) %}
union all
select {{ poststrat.quote('poststrat_' ~ setting ~ ' names "' ~ name ~ '", which is not in poststrat_experiments.') }}
from (select count(*) as named_rows from experiment_rows where experiment_id = {{ poststrat.quote(name) }}) as counted
where named_rows = 0
{%- endfor %}
{%- endfor %}

union all
select
    'poststrat_experiments has ' || {{ poststrat.to_text('count(distinct experiment_id)') }}
    || ' experiments without a kept result, and the limit is {{ limits.experiments }}; '
    || 'build with fewer first, since finished ones are kept and then no longer count.'
from experiment_rows
where experiment_id not in (select records.experiment_id from ({{ poststrat.kept_records() }}) as records)
having count(distinct experiment_id) > {{ limits.experiments }}

{%- for column in ['experiment_id', 'variant', 'planned_share'] if column in columns %}
union all
select opening || 'no {{ column }}; fill it in.'
from experiment_rows
where {{ 'planned_share_cell' if column == 'planned_share' else column }} is null
{%- endfor %}

{%- for column, is_valid, advice in [
    ('is_control', 'is_control is not null', 'write true or false'),
    ('planned_share', 'planned_share > 0', 'write a number above 0, such as 0.5 or 50, with a point for decimals'),
    ('start_date', 'start_date is not null', date_advice),
    ('end_date', 'end_date is not null', date_advice),
    (
        'primary_metric',
        poststrat.may_be_a_metric('primary_metric'),
        'name one of poststrat_metrics',
    ),
    (
        'primary_method',
        'primary_method in ' ~ poststrat.method_names(),
        'write one of ' ~ poststrat.methods() | map('first') | join(', '),
    ),
    ('stopping_rule', "stopping_rule in ('fixed', 'sequential')", 'write fixed or sequential'),
    ('targets_tail', 'targets_tail is not null', 'write true or false'),
    ('allow_unusual_days', 'allow_unusual_days is not null', 'write true or false'),
    ('alpha', 'alpha > 0 and alpha <= 0.5', 'write a fraction above 0 and at most 0.5, such as 0.05'),
    (
        'pre_period_days',
        'pre_period_days between 1 and 3660 and pre_period_days = floor(pre_period_days)',
        'write a whole number from 1 to 3660',
    ),
] if column in columns %}
union all
select opening || '{{ column }} "' || {{ column }}_cell || '"; {{ advice }}.'
from experiment_rows
where {{ column }}_cell is not null and not coalesce({{ is_valid }}, false)

{%- if column not in ['is_control', 'planned_share'] %}
union all
select
    'In poststrat_experiments, the variants of experiment "' || experiment_id || '" differ in {{ column }} ("'
    || min({{ column }}_cell) || '" and "' || max({{ column }}_cell) || '"); give them all the same.'
from experiment_rows
where experiment_id is not null and {{ column }} is not null
group by experiment_id
having count(distinct {{ column }}) > 1
{%- endif %}
{%- endfor %}

{%- for column, is_wrong, ending in [
    ('variant', 'variants = 1', "'only one variant; add a row for each arm.'"),
    (
        'variant',
        'variants > ' ~ limits.arms,
        poststrat.to_text('variants') ~ " || ' variants, and the limit is " ~ limits.arms ~ "; split it.'",
    ),
    (
        'start_date',
        'days_run > ' ~ limits.days,
        "'run for ' || " ~ poststrat.to_text('days_run') ~ " || ' days, and the limit is " ~ limits.days ~ "; check its dates.'",
    ),
    (
        'is_control',
        'controls = 0 and readable_controls = variants',
        "'no control; set is_control to true for one variant.'",
    ),
    (
        'is_control',
        'controls > 1',
        poststrat.to_text('controls') ~ " || ' controls; set is_control to true for only one variant.'",
    ),
    (
        'planned_share',
        'percentages between 1 and variants - 1 and largest_share > 1',
        "'a percent sign on only some values of planned_share; write them all the same way.'",
    ),
    ('start_date', 'start_dates = 0', "'no start_date; fill it in.'"),
    (
        'end_date',
        'end_date < start_date',
        "'an end_date (' || " ~ poststrat.to_text('end_date') ~ " || ') before its start_date (' || "
        ~ poststrat.to_text('start_date') ~ " || '); correct one of them.'",
    ),
    (
        'end_date',
        'end_dates = 0 and sequential_rows > 0',
        "'the sequential stopping_rule but no end_date; set the last day in advance.'",
    ),
] if column in columns %}
union all
select opening || {{ ending }}
from whole_experiments
where {{ is_wrong }}
{%- endfor %}
