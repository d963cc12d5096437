{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}
-- depends_on: {{ ref('poststrat', 'stg_poststrat__problems') }}

{%- set assignments = poststrat.describe(poststrat.setting('assignments')) %}
{%- set assigned_at = poststrat.column(assignments, 'assigned_at') %}

select
    {{ poststrat.to_text(poststrat.column(assignments, 'experiment_id').sql) }} as logged_experiment,
    {{ poststrat.column_as_text(poststrat.column(assignments, 'variant')) }} as logged_variant,
    {{ poststrat.unit_id(poststrat.column(assignments, 'unit_id'), poststrat.unit_id_families()) }} as unit_id,
    {{ poststrat.to_utc(assigned_at.sql, assigned_at.family) }} as assigned_at,
    {%- for trait in poststrat.traits('segment') + poststrat.covariates() if trait.assignments %}
    {{ trait.assignments }} as {{ trait.alias }},
    {%- endfor %}
    {{ poststrat.row_hash(poststrat.column(assignments, 'unit_id').sql, poststrat.to_utc(assigned_at.sql, assigned_at.family)) }}
        as row_hash
from {{ assignments.relation }}
