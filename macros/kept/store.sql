{#-
    Finished experiments are computed once, and their published rows are appended to poststrat__kept_results.
    That model is built last but read from the start, so it is found through the graph: a ref would be a cycle.
    A build with --defer reads the table of the build that it defers to.
-#}
{% macro kept_store() %}
    {% set node = execute and graph.nodes.get('model.poststrat.poststrat__kept_results') %}
    {% set own = poststrat.existing_model('poststrat__kept_results') %}
    {% if own and not own.is_view and node.config.materialized not in ['incremental', 'table'] %}
        {{ exceptions.raise_compiler_error(
            'Your project makes poststrat__kept_results a ' ~ node.config.materialized
            ~ ', which would drop the results that it holds; set +materialized: incremental for that model, or drop the table yourself.'
        ) }}
    {% endif %}
    {% set deferred = node and node.get('defer_relation') %}
    {% set relation = (deferred and adapter.get_relation(deferred.database, deferred.schema, deferred.alias)) or own %}
    {{ return(relation if relation and not relation.is_view else none) }}
{% endmacro %}


{#- Selects each experiment's latest keep_number, and the build that it was kept_by: of two that overlapped, one counts. -#}
{% macro kept_records() %}
    {%- set store = poststrat.kept_store() %}
    {%- if store %}
    {%- set kept_by = "coalesce(kept_by, '')" if 'kept_by' in poststrat.columns_of(store) else poststrat.to_text("''") %}
    select * from (
        select
            experiment_id, keep_number, {{ kept_by }} as kept_by, max(format_version) as format_version,
            max(pre_period_days) as kept_pre_period_days,
            row_number() over (partition by experiment_id order by keep_number desc, max({{ kept_by }}) desc) as age
        from {{ store }}
        where kept_from in ('ledger', 'proposed_thresholds')
        group by 1, 2, 3
    ) as builds
    where age = 1
    {%- else %}
    {{ poststrat.literal_rows([{'experiment_id': '', 'keep_number': 0, 'kept_by': '', 'format_version': 0, 'kept_pre_period_days': 0}]) }}
    {%- endif %}
{% endmacro %}


{#-
    Selects the latest kept rows of one kind, of all experiments or of those in one `state`. There must be a store.
    Any of the `columns` that it lacks is null.
-#}
{% macro kept_rows(kind, columns, experiments=none, state=none) %}
    {%- set store = poststrat.kept_store() %}
    {%- set stored = poststrat.columns_of(store) %}
    select {% for name in columns %}{{ name if name in stored else 'null as ' ~ name }}{{ ', ' if not loop.last }}{% endfor %}
    from (
        select distinct {% for name in columns if name in stored %}kept.{{ name }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ store }} as kept
        inner join ({{ poststrat.kept_records() }}) as records
            on {{ poststrat.same_keys('kept', 'records', ['experiment_id', 'keep_number']) }}
            {{ "and coalesce(kept.kept_by, '') = records.kept_by" if 'kept_by' in stored }}
        where kept.kept_from = '{{ kind }}'
        {%- if state %} and kept.experiment_id in (select experiment_id from {{ experiments }} where state = '{{ state }}'){% endif %}
    ) as latest
{% endmacro %}


{#-
    Selects the experiment_id, metric and `method` of each kept verdict that is being recomputed, so that a new default
    does not change it. After an edit that holds only for a method that was ever a default, as the edit may have removed a name.
-#}
{% macro kept_methods(experiments) %}
    {%- if poststrat.kept_store() %}
    select kept.experiment_id, kept.metric, max(kept.method) as method
    from ({{ poststrat.kept_rows('decisions', ['experiment_id', 'metric', 'method'], experiments, 'started') }}) as kept
    inner join {{ experiments }} as recomputed on kept.experiment_id = recomputed.experiment_id
    where recomputed.recompute_reason <> 'edited' or kept.method in ('forecast', 'post_stratified', 'post_stratified_exposed')
    group by kept.experiment_id, kept.metric
    {%- else %}
    {{ poststrat.literal_rows([{'experiment_id': none, 'metric': none, 'method': none}]) }}
    {%- endif %}
{% endmacro %}


{#- A published model's rows: those just computed, and the kept ones of the other experiments. Its YAML lists the columns. -#}
{% macro with_kept_rows(computed) %}
    {%- set experiments = ref('poststrat', 'int_poststrat__experiments') -%}
    select {{ model.columns | join(', ') or '*' }}
    from {{ computed }}
    {%- if poststrat.kept_store() %}
    union all
    {{ poststrat.kept_rows(model.name | replace('poststrat__', ''), model.columns | list, experiments, 'kept') }}
    {%- endif %}
{% endmacro %}
