{{ config(enabled=poststrat.is_on(), materialized='view') }}
-- depends_on: {{ ref('poststrat', 'stg_poststrat__problems') }}

{%- set families = poststrat.unit_id_families() %}
{%- set metrics = poststrat.event_metrics() %}

{%- for metric in metrics if execute and metric.aggregation != 'sum' and 'value' in metric %}
    {%- do log('poststrat: metric "' ~ metric.name ~ '" counts rows and ignores its value; use filter to choose rows.', info=true) %}
{%- endfor %}

{% for source in poststrat.event_sources() %}
{%- set is_first = loop.first %}
{%- set own_numbers = source.metrics | map(attribute='number') | list %}
{%- set events = poststrat.describe(source.input) %}
{%- set event_at = poststrat.column(events, source.timestamp) %}
{%- set filters = [] %}
{{ 'union all' if not loop.first }}
select
    {{ source.number }} as source_number,
    {{ poststrat.unit_id(poststrat.column(events, source.unit_id), families) }} as unit_id,
    {{ poststrat.to_utc(event_at.sql, event_at.family) }} as event_at,
    {{ event_at.sql if event_at.family == 'zoned' else poststrat.to_zoned('null') }} as zoned_at,
    {%- for metric in metrics %}
    {%- if metric.number in own_numbers %}
    {%- set filter = poststrat.user_sql(events, metric.get('filter', '1 = 1')) %}
    {%- do filters.append(filter) %}
    case
        when {{ filter }}
            then {{ poststrat.to_float(poststrat.user_sql(events, metric.value) if metric.aggregation == 'sum' else 1) }}
    end as value_{{ metric.number }},
    {%- elif is_first %}
    {{ poststrat.to_float('null') }} as value_{{ metric.number }},
    {%- else %} null,
    {%- endif %}
    {%- endfor %}
    {{ poststrat.row_hash(poststrat.column(events, source.unit_id).sql, poststrat.to_utc(event_at.sql, event_at.family)) }}
        as row_hash,
    ({{ filters | unique(case_sensitive=true) | join(' or ') }}) as is_counted
from {{ events.relation }}
{% endfor %}
