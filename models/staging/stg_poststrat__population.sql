{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}
-- depends_on: {{ ref('poststrat', 'stg_poststrat__problems') }}

{%- set population = poststrat.describe(poststrat.setting('population')) %}
{%- set unit_id = poststrat.column(population, 'unit_id') %}
{%- set created_at = poststrat.column(population, 'created_at') %}
{%- set segments = {} %}
{%- for name in poststrat.setting('segments') %}
    {%- do segments.update({name: poststrat.column_as_text(poststrat.column(population, name))}) %}
{%- endfor %}

select
    {{ poststrat.unit_id(unit_id, poststrat.unit_id_families()) }} as unit_id,
    {%- for value in segments.values() %}
    case when min({{ value }}) = max({{ value }}) then min({{ value }}) end as segment_{{ loop.index }},
    {%- endfor %}
    {%- if segments %}
    case
        {%- for name, value in segments.items() %}
        when min({{ value }}) <> max({{ value }}) then {{ poststrat.to_text(poststrat.quote(name)) }}
        {%- endfor %}
    end as mixed_segment,
    {%- endif %}
    -- A unit of unknown age counts as having always been there.
    min(coalesce(
        cast({{ poststrat.to_utc(created_at.sql, created_at.family) }} as date),
        {{ poststrat.date_literal('1900-01-01') }}
    )) as created_on
from {{ population.relation }}
where {{ unit_id.sql }} is not null
group by 1
