{#-
    Finished experiments are computed once, and their published rows are appended to poststrat__kept_results.
    That model is built last but read from the start, so it is found through the graph: a ref would be a cycle.
-#}
{% macro kept_store() %}
    {% set relation = poststrat.existing_model('poststrat__kept_results') %}
    {% if not relation or relation.is_view %}
        {{ return(none) }}
    {% elif not poststrat.can_keep() %}
        {{ exceptions.raise_compiler_error(
            'Your project makes poststrat__kept_results a ' ~ graph.nodes['model.poststrat.poststrat__kept_results'].config.materialized
            ~ ', which would drop the results that it holds; set +materialized: incremental for that model, or drop the table yourself.'
        ) }}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}


{#- False where a project-wide +materialized leaves no table to keep results in. -#}
{% macro can_keep() %}
    {% set node = execute and graph.nodes.get('model.poststrat.poststrat__kept_results') %}
    {{ return(node and node.config.materialized in ['incremental', 'table'] or false) }}
{% endmacro %}


{#- Whether this run builds all that is kept, from all the data. A model left out of it may hold an earlier day's rows. -#}
{% macro is_whole_build() %}
    {% if not execute or invocation_args_dict.get('sample') %}
        {{ return(false) }}
    {% endif %}
    {% for id, node in poststrat.ancestors(['poststrat__kept_results']).items() %}
        {% if 'poststrat__' in id and node.config.materialized != 'ephemeral' and id not in selected_resources %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{#- The published models that are kept, without their prefix. -#}
{% macro kept_models() %}
    {{ return(
        ['results', 'decisions', 'checks', 'strata', 'group_statistics', 'proposed_thresholds']
        + (['daily_results'] if poststrat.setting('daily') else [])
        + (['segment_results'] if poststrat.setting('segments') else [])
        + (['aa_calibration'] if poststrat.setting('aa_replays') else [])
    ) }}
{% endmacro %}


{% macro ledger_columns() %}
    {{ return([
        'experiment_id', 'keep_number', 'kept_from', 'format_version', 'kept_on', 'fingerprint', 'subject', 'read_on', 'rows_read',
    ]) }}
{% endmacro %}


{#- The store's other columns: every one that it or a published model has, with its `type` and the `models` that have it. -#}
{% macro kept_columns(published, store) %}
    {% set columns = {} %}
    {% for model_name, relation in published.items() | list + [('', store)] %}
        {% for name, column in poststrat.columns_of(relation).items() if name not in poststrat.ledger_columns() %}
            {% do columns.setdefault(name, {'type': column.type, 'models': []}).models.append(model_name) %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- Selects the ledger: for each kept result, its fingerprint and the rows that it read. -#}
{% macro kept_ledger() %}
    {%- set store = poststrat.kept_store() %}
    {%- if store %}
    select experiment_id, keep_number, fingerprint, subject, read_on, rows_read from {{ store }} where kept_from = 'ledger'
    {%- else %}
    select *, cast(null as date) as read_on
    from ({{ poststrat.literal_rows([
        {'experiment_id': none, 'keep_number': 0, 'fingerprint': none, 'subject': none, 'rows_read': 0}
    ]) }}) as no_rows
    where 1 = 0
    {%- endif %}
{% endmacro %}


{#-
    Selects experiment_number, subject, read_on and rows_read: the rows that each experiment reads of each input, by day.
    Events are filed under their table's name and their metrics' names, so that renaming either does not hide a purge.
    An input without rows has one row with no day.
-#}
{% macro rows_read(plan, input_days) %}
    select subjects.experiment_number, subjects.subject, days.read_on, max(days.all_rows) as rows_read
    from (
        {%- for subject in ["'the events in ' || events", "'the events of ' || metric"] %}
        {{ 'union all' if not loop.first }}
        select experiment_number, {{ subject }} as subject, outcome_source, pre_period_start, as_of from {{ plan }} where not is_ratio
        {%- endfor %}
    ) as subjects
    left join {{ input_days }} as days
        on subjects.outcome_source = days.source_number and days.read_on between subjects.pre_period_start and subjects.as_of
    group by subjects.experiment_number, subjects.subject, days.read_on
    union all
    select plan_rows.experiment_number, 'the assignments', days.read_on, {{ poststrat.to_integer('sum(days.all_rows)') }}
    from {{ plan }} as plan_rows
    left join {{ input_days }} as days on plan_rows.experiment_number = days.experiment_number and days.read_on is not null
    where plan_rows.role = 'primary'
    group by plan_rows.experiment_number, days.read_on
{% endmacro %}


{#- A published model's rows: those just computed, and the kept ones of the other experiments. Its YAML lists the columns. -#}
{% macro with_kept_rows(computed) %}
    {%- set in_use = ref('poststrat', 'int_poststrat__kept_in_use') -%}
    {%- set store = poststrat.kept_store() -%}
    {%- set stored = poststrat.columns_of(store) -%}
    select {{ model.columns | join(', ') or '*' }}
    from {{ computed }}
    {%- if store %}
    where experiment_id not in (select in_use.experiment_id from {{ in_use }} as in_use)
    union all
    select
        {%- for name in model.columns %}
        {{ 'kept.' ~ name if name in stored else 'null' }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ store }} as kept
    inner join {{ in_use }} as in_use on kept.experiment_id = in_use.experiment_id and kept.keep_number = in_use.keep_number
    where kept.kept_from = '{{ model.name | replace('poststrat__', '') }}'
    {%- endif %}
{% endmacro %}
