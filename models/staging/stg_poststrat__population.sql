{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}
-- depends_on: {{ ref('poststrat', 'stg_poststrat__problems') }}

{#- Without a population this has no rows, and takes the type of its ids from the assignments. -#}
{%- set population = poststrat.describe(poststrat.setting('population') or poststrat.setting('assignments')) %}
{%- set unit_id = poststrat.column(population, 'unit_id') %}
{%- set created_at = poststrat.column(population, 'created_at' if poststrat.setting('population') else '') %}
{%- set segments = poststrat.traits('segment') %}

select
    {{ poststrat.unit_id(unit_id, poststrat.unit_id_families()) }} as unit_id,
    {%- for trait in segments + poststrat.covariates() %}
    {%- set unknown = poststrat.to_float('null') if trait.is_number else poststrat.to_text('null') %}
    {{ poststrat.only_value(trait.population) if trait.population else unknown }} as {{ trait.alias }},
    {%- endfor %}
    {%- if segments %}
    case
        {%- for trait in segments if not trait.assignments and trait.population %}
        when min({{ trait.population }}) <> max({{ trait.population }}) then {{ poststrat.to_text(poststrat.quote(trait.name)) }}
        {%- endfor %}
        when false then {{ poststrat.to_text('null') }}
    end as mixed_segment,
    {%- endif %}
    -- A unit of unknown age counts as having always been there.
    min(coalesce(
        cast({{ poststrat.to_utc(created_at.sql, created_at.family) }} as date),
        {{ poststrat.date_literal('1900-01-01') }}
    )) as created_on
from {{ population.relation }}
where {{ unit_id.sql ~ ' is not null' if poststrat.setting('population') else '1 = 0' }}
group by 1
