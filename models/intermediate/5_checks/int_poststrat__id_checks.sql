{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set metrics = poststrat.event_metrics() %}
{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set units = ref('poststrat', 'int_poststrat__units') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set assignments = ref('poststrat', 'stg_poststrat__assignments') %}
{%- set population = ref('poststrat', 'stg_poststrat__population') %}
{%- set history = ref('poststrat', 'int_poststrat__history') %}
{%- set has_text_ids = poststrat.has_text_ids(poststrat.unit_id_families()) %}
{%- set has_population = poststrat.setting('population') is not none %}

with known as (
    select distinct unit_id from {{ units }}
    where {{ 'experiment_number = 0 and ' if has_population }}unit_id is not null
),

weeks as (
    select
        history.week_start,
        {%- for metric in metrics %}
        count(history.value_{{ metric.number }}) as active_{{ metric.number }},
        count(case when {{ 'known.unit_id is null' if has_population else 'false' }} then history.value_{{ metric.number }} end)
            as unknown_{{ metric.number }},
        {%- endfor %}
        count(*) as units
    from {{ history }} as history
    left join known on history.unit_id = known.unit_id
    group by history.week_start
),

{%- if has_text_ids %}

-- An assigned id and one with events that differ only in how they are written. Two units of the population really are two.
twins as {{ poststrat.once() }} (
    select distinct
        log_rows.logged_experiment,
        log_rows.unit_id as assigned_id,
        active.unit_id as event_id
    from {{ assignments }} as log_rows
    inner join (select distinct unit_id from {{ history }}) as active
        on {{ poststrat.plain_id('log_rows.unit_id') }} = {{ poststrat.plain_id('active.unit_id') }}
    where
        log_rows.unit_id <> active.unit_id
        and {{ poststrat.is_one_of('log_rows.logged_experiment', poststrat.fetch_values(input_days, 'logged_experiment', 'arm > 0')) }}
),

misspelt as (
    select
        experiments.experiment_number,
        metrics.metric_number,
        count(distinct twins.assigned_id) as units,
        min('"' || substring(twins.assigned_id, 1, 60) || '" in the assignments and "' || substring(twins.event_id, 1, 60) || '"')
            as example
    from twins
    inner join {{ experiments }} as experiments on {{ poststrat.trimmed('twins.logged_experiment') }} = experiments.experiment_id
    inner join {{ history }} as history on twins.event_id = history.unit_id
    cross join ({{ poststrat.metric_table() }}) as metrics
    left join known on twins.event_id = known.unit_id
    {%- if has_population %}
    left join {{ population }} as population on twins.assigned_id = population.unit_id
    {%- endif %}
    where
        (known.unit_id is null{{ ' or population.unit_id is null' if has_population }})
        and history.week_start between {{ poststrat.add_days('experiments.start_date', -6) }} and experiments.as_of
        and {{ poststrat.metric_column('metrics.metric_number', 'history.value', metrics) }} is not null
    group by experiments.experiment_number, metrics.metric_number
),
{%- endif %}

parts as (
    select
        plan_rows.experiment_number,
        plan_rows.metric_number,
        sum({{ poststrat.metric_column('plan_rows.metric_number', 'weeks.unknown', metrics) }}) as unknown_units,
        {{ poststrat.to_float('sum(' ~ poststrat.metric_column('plan_rows.metric_number', 'weeks.active', metrics) ~ ')') }}
            as active_units
    from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
    left join weeks on weeks.week_start between {{ poststrat.add_days('plan_rows.start_date', -6) }} and plan_rows.as_of
    where plan_rows.state = 'started' and not plan_rows.is_ratio
    group by plan_rows.experiment_number, plan_rows.metric_number
),

payers as (
    select
        experiment_number,
        metric_number,
        sum(payers) as units
    from {{ ref('poststrat', 'int_poststrat__strata') }}
    group by experiment_number, metric_number
),

judged as (
    select
        parts.experiment_number,
        parts.metric_number,
        payers.units as payers,
        coalesce(parts.unknown_units / nullif(parts.active_units, 0), 0) as unknown_share,
        parts.unknown_units >= 10 and parts.unknown_units > 0.05 * parts.active_units as has_strangers,
        {{ 'misspelt.units' if has_text_ids else 0 }} as misspelt_units,
        {{ 'misspelt.example' if has_text_ids else "''" }} as example
    from parts
    inner join payers on {{ poststrat.same_keys('parts', 'payers', ['experiment_number', 'metric_number']) }}
    {%- if has_text_ids %}
    left join misspelt on {{ poststrat.same_keys('parts', 'misspelt', ['experiment_number', 'metric_number']) }}
    {%- endif %}
)

select
    plan_rows.experiment_number,
    plan_rows.metric_number,
    'unit_ids' as check_name,
    case
        when 100 * judged.misspelt_units > judged.payers then 'fail'
        when judged.misspelt_units > 0 or judged.has_strangers then 'warn'
        else 'pass'
    end as status,
    judged.unknown_share as check_value,
    case
        when judged.misspelt_units > 0
            then 'Events are lost for ' || {{ poststrat.show_count('judged.misspelt_units', 'unit') }} || ' whose id is '
                || 'written in two ways, such as ' || judged.example || ' in the events. Write ids the same way in every table.'
        when judged.has_strangers
            then {{ poststrat.show_percent('judged.unknown_share') }} || ' of the ids with events are not in the population. '
                || 'If they are the same units under other ids, their events are lost: write ids the same way in every table. '
                || 'Otherwise add them to the population, or filter them out of the metric.'
        else 'The ids of the events match those of the other tables.'
    end as message,
    -judged.unknown_share as priority
from {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
inner join judged on {{ poststrat.is_part_of('judged', 'plan_rows') }}
