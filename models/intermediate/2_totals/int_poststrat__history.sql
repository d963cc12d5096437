{{ config(enabled=poststrat.is_on()) }}

{%- set events %}
    select * from {{ ref('poststrat', 'stg_poststrat__events') }}
    where
        is_counted
        and unit_id is not null
        and {{ poststrat.events_within(poststrat.days_in_use(ref('poststrat', 'int_poststrat__experiments'))) }}
{%- endset %}

-- Periods overlap, and would each add up the same events. They read their whole weeks from here instead.
{{ poststrat.total_events(
    events,
    keys={'week_start': poststrat.week_of('cast(events.event_at as date)')},
    spans={'value': 'true'},
    metrics=poststrat.event_metrics(),
) }}
