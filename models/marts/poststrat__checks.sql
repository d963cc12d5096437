{{ config(enabled=poststrat.is_on()) }}

{%- set findings = ref('poststrat', 'int_poststrat__findings') %}
{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set tests = ref('poststrat', 'int_poststrat__tests') %}
{%- set columns = 'experiment_id, metric, as_of, check_name, status, value, message' %}

with checks as (
    select {{ columns }} from {{ findings }}
    {%- if poststrat.kept_store() and poststrat.fetch_values(experiments, 'state', "state = 'started' and keep_number > 0") %}
    union all
    select {{ columns }} from ({{ poststrat.replacement_checks(experiments, tests, findings) }}) as replacements
    {%- endif %}

    union all
    select
        experiment_id,
        null as metric,
        as_of,
        'kept_result' as check_name,
        'warn' as status,
        rows_lost as value,
        'The kept result is shown as it was, although ' || {{ poststrat.recompute_reason() }} || ', because ' || purged_subject
        || ' have lost their oldest days: ' || {{ poststrat.show_count('rows_lost', 'row') }} || ' from '
        || {{ poststrat.to_text('first_lost_on') }} || ' on. If they were purged on purpose, do nothing. Otherwise restore them, '
        || 'or build once with this experiment in poststrat_recompute to replace the result with one from the rows that are left.'
            as message
    from {{ experiments }}
    where state = 'kept' and recompute_reason is not null
),

computed as (
    select
        {{ poststrat.stable_key(['experiment_id', 'metric', 'check_name']) }} as check_key,
        checks.*
    from checks
)

{{ poststrat.with_kept_rows('computed') }}
