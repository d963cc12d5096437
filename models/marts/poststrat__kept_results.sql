{{ config(
    enabled=poststrat.is_on(),
    materialized='incremental',
    incremental_strategy=none if target.type == 'bigquery' else 'append',
    on_schema_change='append_new_columns',
    full_refresh=false,
    transient=false,
) }}

{%- set published = {} %}
{%- for name in ['results', 'decisions', 'checks', 'strata', 'group_statistics', 'proposed_thresholds']
    + (['daily_results'] if poststrat.setting('daily') else [])
    + (['segment_results'] if poststrat.setting('segments') else [])
    + (['aa_calibration'] if poststrat.setting('aa_replays') else []) %}
    {%- do published.update({name: ref('poststrat', 'poststrat__' ~ name)}) %}
    {%- do poststrat.require_built('poststrat__' ~ name, published[name].is_cte) %}
{%- endfor %}
{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set schedule = ref('poststrat', 'int_poststrat__schedule') %}
{%- set rows_read = poststrat.rows_read(schedule, ref('poststrat', 'int_poststrat__input_days')) %}
{%- set store = poststrat.existing_model('poststrat__kept_results') if poststrat.can_keep() %}
{%- set stored = poststrat.columns_of(store) if store and not store.is_view else {} %}
{%- set is_deferred = poststrat.kept_store() and poststrat.kept_store() | string != store | string %}
{%- set may_keep = poststrat.can_keep() and poststrat.is_whole_build() and not is_deferred %}
{%- set is_due = "state = 'started' and " ~ poststrat.add_days('end_date', poststrat.setting('late_days')) ~ ' <= last_day' %}
{#- On most days nothing is due, and the wide union is not worth planning. -#}
{%- set copied = published.items() | list if not stored or poststrat.fetch_values(experiments, 'state', is_due) else [] %}

{#- The type of each column, and the kinds of row that have it. -#}
{%- set columns = {} %}
{%- for kind, relation in copied + ([('', store)] if stored else []) %}
    {%- for name, column in poststrat.columns_of(relation).items() %}
        {%- do columns.setdefault(name, {'null': 'cast(null as ' ~ column.type ~ ')', 'kinds': []}).kinds.append(kind) %}
    {%- endfor %}
{%- endfor %}
{%- for name, kinds, null in [
    ('fingerprint', ['definition'], poststrat.to_text('null')),
    ('subject', ['definition', 'ledger'], poststrat.to_text('null')),
    ('read_on', ['definition', 'ledger'], 'cast(null as date)'),
    ('rows_read', ['ledger'], poststrat.to_integer('null')),
    ('checksum', ['ledger'], poststrat.to_float('null')),
] %}
    {%- do columns.update({name: {'null': null, 'kinds': kinds}}) %}
{%- endfor %}
{%- set own_columns = ['experiment_id', 'keep_number', 'kept_by', 'kept_from', 'format_version', 'kept_on'] %}
{%- set other_columns = columns | reject('in', own_columns) | list %}

-- An experiment waits while no metric of it has usable data, which is probably still to be loaded.
with waiting as (
    select experiment_id
    from {{ published.checks }}
    where status = 'fail' and check_name in ('data_coverage', 'non_finite_values')
    group by experiment_id
    having count(metric) < count(*) or count(distinct metric) = {{ poststrat.metrics() | length }}
),

to_keep as {{ poststrat.once() }} (
    select
        experiment_id,
        fingerprint,
        pre_period_start,
        state = 'started' as is_new,
        {{ poststrat.to_integer("coalesce(keep_number, 0) + case when state = 'started' then 1 else 0 end") }} as keep_number,
        case when state = 'started' then built_by else kept_by end as kept_by
    from {{ experiments }}
    where
        -- A build that overlaps this one may have replaced its tables.
        {{ may_keep | lower }} and built_by = '{{ invocation_id }}'
        and (
            ({{ is_due }} and (keep_number > 0 or experiment_id not in (select waiting.experiment_id from waiting)))
            {%- if stored %}
            -- A result of format version 1 gains its definitions and checksums, once.
            or (state = 'kept' and recompute_reason is null and experiment_id not in (
                select defined.experiment_id from ({{ poststrat.kept_rows('definition', ['experiment_id']) }}) as defined
            ))
            {%- endif %}
        )
),

definitions as (
    select
        experiment_id,
        {{ poststrat.to_text('null') }} as subject,
        fingerprint,
        pre_period_start as read_on
    from to_keep
    union all
    select distinct
        decisions.experiment_id,
        metrics.metric,
        metrics.metric_fingerprint,
        cast(null as date) as read_on
    from {{ published.decisions }} as decisions
    inner join ({{ poststrat.metric_table() }}) as metrics on decisions.metric = metrics.metric
)

{%- for kind, rows in [('definition', 'definitions'), ('ledger', '(' ~ rows_read ~ ')')] + copied %}
{{ 'union all' if not loop.first }}
select
    {%- set is_first = loop.first %}
    {%- for name in other_columns %}
    {{ 'new_rows.' ~ name if kind in columns[name].kinds else columns[name].null if is_first else 'null' }} as {{ name }},
    {%- endfor %}
    to_keep.experiment_id,
    to_keep.keep_number,
    to_keep.kept_by,
    {{ poststrat.to_text("'" ~ kind ~ "'") }} as kept_from,
    2 as format_version,
    {{ poststrat.date_literal(poststrat.today()) }} as kept_on
from to_keep
inner join {{ rows }} as new_rows on to_keep.experiment_id = new_rows.experiment_id{{ ' and to_keep.is_new' if kind in published }}
{%- endfor %}

{%- if stored and not is_incremental() %}
-- The project overrides the config above and rebuilds this table, so what it holds is carried over.
union all
select
    {%- for name in other_columns + own_columns %}
    {{ name if name in stored else 'null' }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ store }}
{%- endif %}
