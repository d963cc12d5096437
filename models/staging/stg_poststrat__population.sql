{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}
-- depends_on: {{ ref('poststrat', 'stg_poststrat__problems') }}

{%- set population = poststrat.describe(poststrat.setting('population')) %}
{%- set unit_id = poststrat.column(population, 'unit_id') %}
{%- set created_at = poststrat.column(population, 'created_at') %}

select
    {{ poststrat.unit_id(unit_id, poststrat.unit_id_families()) }} as unit_id,
    {%- for segment in poststrat.setting('segments') %}
    min({{ poststrat.column_as_text(poststrat.column(population, segment)) }}) as segment_{{ loop.index }},
    {%- endfor %}
    -- A unit of unknown age counts as having always been there.
    min(coalesce(
        cast({{ poststrat.to_utc(created_at.sql, created_at.family) }} as date),
        {{ poststrat.date_literal('1900-01-01') }}
    )) as created_on
from {{ population.relation }}
where {{ unit_id.sql }} is not null
group by 1
