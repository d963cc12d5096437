{{ config(
    enabled=poststrat.is_on(),
    materialized='incremental',
    incremental_strategy=none if target.type == 'bigquery' else 'append',
    on_schema_change='append_new_columns',
    full_refresh=false,
    transient=false,
) }}

{%- set published = {} %}
{%- for name in poststrat.kept_models() %}
    {%- do published.update({name: ref('poststrat', 'poststrat__' ~ name)}) %}
    {%- do poststrat.require_built('poststrat__' ~ name, published[name].is_cte) %}
{%- endfor %}
{%- set plan = ref('poststrat', 'int_poststrat__plan') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set store = poststrat.kept_store() %}
{%- set today = poststrat.date_literal(poststrat.today()) %}
{%- set is_due = "state = 'started' and " ~ poststrat.add_days('end_date', poststrat.setting('late_days')) ~ ' <= last_day' %}
{#- On most days nothing is due, and the wide union is not worth planning. -#}
{%- set copied = published if not store or poststrat.fetch_values(experiments, 'experiment_id', is_due) else {} %}

with rows_read as (
    {{ poststrat.rows_read(plan, input_days) }}
),

-- Events that stop well before the last day are probably still to be loaded, and so is an input without rows.
unfinished as (
    select experiment_number from ({{ poststrat.coverage(plan, input_days) }}) as covered
    where stops_early
    union all
    select experiment_number from rows_read
    where read_on is null
),

to_keep as {{ poststrat.once() }} (
    select
        experiment_number,
        experiment_id,
        fingerprint,
        {{ poststrat.to_integer('coalesce(keep_number, 0) + 1') }} as keep_number
    from {{ experiments }}
    where
        {{ (poststrat.can_keep() and poststrat.is_whole_build()) | lower }}
        and {{ is_due }}
        and experiment_number not in (select unfinished.experiment_number from unfinished)
        and experiment_id not in (
            select in_use.experiment_id from {{ ref('poststrat', 'int_poststrat__kept_in_use') }} as in_use
        )
        -- These two are mended in the data, which no fingerprint would notice.
        and experiment_id not in (
            select checks.experiment_id from {{ published.checks }} as checks
            where checks.status = 'fail' and checks.check_name in ('data_coverage', 'non_finite_values')
        )
),

{%- set columns = poststrat.kept_columns(copied, store) %}

new_rows as (
    select
        to_keep.experiment_id,
        to_keep.keep_number,
        {{ poststrat.to_text("'ledger'") }} as kept_from,
        1 as format_version,
        {{ today }} as kept_on,
        to_keep.fingerprint,
        rows_read.subject,
        rows_read.read_on,
        {%- for name, column in columns.items() %}
        cast(null as {{ column.type }}) as {{ name }},
        {%- endfor %}
        rows_read.rows_read
    from to_keep
    inner join rows_read on to_keep.experiment_number = rows_read.experiment_number

    {%- for model_name, relation in copied.items() %}
    union all
    select
        to_keep.experiment_id,
        to_keep.keep_number,
        '{{ model_name }}' as kept_from,
        1 as format_version,
        {{ today }} as kept_on,
        to_keep.fingerprint,
        null as subject,
        null as read_on,
        {%- for name, column in columns.items() %}
        {{ 'published.' ~ name if model_name in column.models else 'null' }} as {{ name }},
        {%- endfor %}
        null as rows_read
    from to_keep
    inner join {{ relation }} as published on to_keep.experiment_id = published.experiment_id
    {%- endfor %}
)

select * from new_rows

{%- if store and not is_incremental() %}
-- The project overrides the config above and rebuilds this table, so what it holds is carried over.
union all
{%- set stored = poststrat.columns_of(store) %}
select
    {%- for name in poststrat.ledger_columns()[:-1] + columns | list + ['rows_read'] %}
    {{ name if name in stored else 'null' }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ store }}
{%- endif %}
