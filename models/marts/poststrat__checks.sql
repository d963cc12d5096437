{{ config(enabled=poststrat.is_on()) }}

{%- set of_experiments = ['assignment', 'row'] %}

with findings as (
    {%- for subject in of_experiments + ['event', 'strata', 'tier', 'effect'] %}
    {{ 'union all' if not loop.first }}
    select
        experiment_number,
        {{ 0 if subject in of_experiments else 'metric_number' }} as metric_number,
        {{ poststrat.to_text('check_name') }} as check_name,
        {{ poststrat.to_text('status') }} as status,
        {{ poststrat.to_float('check_value') }} as value,
        {{ poststrat.to_text('message') }} as message
    from {{ ref('poststrat', 'int_poststrat__' ~ subject ~ '_checks') }}
    {%- endfor %}
),

computed as (
    select
        {{ poststrat.stable_key(['experiments.experiment_id', 'plan_rows.metric', 'findings.check_name']) }} as check_key,
        experiments.experiment_id,
        plan_rows.metric,
        experiments.as_of,
        findings.*
    from findings
    inner join {{ ref('poststrat', 'int_poststrat__experiments') }} as experiments
        on findings.experiment_number = experiments.experiment_number
    left join {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
        on {{ poststrat.same_keys('findings', 'plan_rows', ['experiment_number', 'metric_number']) }}
)

{{ poststrat.with_kept_rows('computed') }}

union all

select
    {{ poststrat.stable_key(['experiment_id', 'null', "'kept_result'"]) }} as check_key,
    experiment_id,
    null as metric,
    as_of,
    'kept_result' as check_name,
    'warn' as status,
    rows_lost as value,
    'The kept result is shown, with the settings that it had then, because ' || subject || ' have lost '
    || {{ poststrat.show_number('rows_lost') }} || ' rows since, the first on ' || {{ poststrat.to_text('first_lost_on') }}
    || '. If they were purged on purpose, do nothing. Otherwise restore them, or build once with this experiment in '
    || 'poststrat_recompute to replace the result with one from the rows that are left.' as message
from {{ ref('poststrat', 'int_poststrat__kept_in_use') }}
where rows_lost is not null
