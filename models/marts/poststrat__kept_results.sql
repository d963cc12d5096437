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
{%- set ledger = poststrat.ledger(ref('poststrat', 'int_poststrat__schedule'), ref('poststrat', 'int_poststrat__input_days')) %}
{%- set store = poststrat.existing_model(model.name) %}
{%- set stored = poststrat.columns_of(store) if store and not store.is_view else {} %}

{#- A view keeps nothing. Nor does a run that defers, samples, or leaves out a model, which may hold an earlier day's rows. -#}
{%- set obstacles = [
    model.config.materialized not in ['incremental', 'table'],
    poststrat.kept_store() and poststrat.kept_store() | string != store | string,
    invocation_args_dict.get('sample'),
] if execute else [] %}
{%- for id, node in (graph.nodes if execute else {}).items() if modules.re.match('model.poststrat.(int_|stg_)?poststrat__', id) %}
    {%- do obstacles.append(id not in selected_resources and node.config.materialized != 'ephemeral' and '__power' not in id) %}
{%- endfor %}
{%- set is_due = "state = 'started' and " ~ poststrat.add_days('end_date', poststrat.setting('late_days')) ~ ' <= last_day' %}
{#- On most days nothing is due, and the wide union is not worth planning. -#}
{%- set copied = published.items() | list if not stored or poststrat.fetch_values(experiments, 'state', is_due) else [] %}

{#- The type of each column, and the kinds of row that have it. -#}
{%- set columns = {} %}
{%- for kind, relation in copied + ([('', store)] if stored else []) %}
    {%- for name, column in poststrat.columns_of(relation).items() %}
        {%- do columns.setdefault(name, {'type': column.type, 'kinds': []}).kinds.append(kind) %}
    {%- endfor %}
{%- endfor %}
{%- for name in ['subject', 'read_on', 'fingerprint', 'rows_read', 'checksum'] %}
    {%- do columns.update({name: {'kinds': ['ledger']}}) %}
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
        state = 'started' as is_new,
        {{ poststrat.to_integer("coalesce(keep_number, 0) + case when state = 'started' then 1 else 0 end") }} as keep_number,
        case when state = 'started' then built_by else kept_by end as kept_by
    from {{ experiments }}
    where
        -- A build that overlaps this one may have replaced its tables.
        {{ 'false' if obstacles | select | list else 'true' }} and built_by = '{{ invocation_id }}'
        and (
            ({{ is_due }} and (keep_number > 0 or experiment_id not in (select waiting.experiment_id from waiting)))
            or (state = 'kept' and recompute_reason is null and format_version = 1)
        )
),

-- A result of format version 1 gains the ledger of its own metrics, once.
ledger as (
    select distinct entries.*
    from ({{ ledger }}) as entries
    left join {{ published.decisions }} as decisions
        on entries.experiment_id = decisions.experiment_id and entries.subject = 'the events of ' || decisions.metric
    where decisions.metric is not null or entries.subject not like 'the events of %'
)

{%- for kind, rows in [('ledger', 'ledger')] + copied %}
{{ 'union all' if not loop.first }}
select
    {%- set is_first = loop.first %}
    {%- for name in other_columns %}
    {{ 'new_rows.' ~ name if kind in columns[name].kinds else 'cast(null as ' ~ columns[name].type ~ ')' if is_first
        else 'null' }} as {{ name }},
    {%- endfor %}
    to_keep.experiment_id,
    to_keep.keep_number,
    to_keep.kept_by,
    {{ poststrat.to_text("'" ~ kind ~ "'") }} as kept_from,
    2 as format_version,
    {{ poststrat.date_literal(poststrat.today()) }} as kept_on
from to_keep
inner join {{ rows }} as new_rows
    on to_keep.experiment_id = new_rows.experiment_id{{ ' and to_keep.is_new' if kind in published }}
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
