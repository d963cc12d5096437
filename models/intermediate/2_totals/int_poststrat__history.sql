{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set metrics = poststrat.event_metrics() %}
{%- set week = poststrat.week_of('cast(events.event_at as date)') %}

-- Periods overlap, and would each add up the same events. They read their whole weeks from here instead.
{%- for period in poststrat.days_in_use(experiments, 'history_start', poststrat.most_passes(metrics | length)) %}
{%- set events %}
    select * from {{ ref('poststrat', 'stg_poststrat__events') }}
    where is_counted and unit_id is not null and {{ poststrat.events_within([period]) }}
{%- endset %}
{{ 'union all' if not loop.first }}
{{ poststrat.total_events(events, keys={'week_start': week}, spans={'value': 'true'}, metrics=metrics) }}
{%- endfor %}
