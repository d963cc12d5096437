{{ config(enabled=poststrat.is_on()) }}

{%- set of_experiments = ['split', 'assignment', 'row'] + (['covariate'] if poststrat.setting('covariates') else []) %}
{#- These may give a check several rows, with a priority. -#}
{%- set of_events = ['coverage', 'load', 'timing', 'id', 'event'] %}
{%- set check = 'experiment_number, metric_number, check_name' %}

with candidates as (
    {%- for subject in of_experiments + of_events + ['strata', 'tier', 'effect'] %}
    {{ 'union all' if not loop.first }}
    select
        experiment_number,
        {{ 0 if subject in of_experiments else 'metric_number' }} as metric_number,
        {{ poststrat.to_text('check_name') }} as check_name,
        {{ poststrat.to_text('status') }} as status,
        {{ poststrat.to_float('check_value') }} as value,
        {{ poststrat.to_text('message') }} as message,
        {{ poststrat.to_float('priority' if subject in of_events else 0) }} as priority
    from {{ ref('poststrat', 'int_poststrat__' ~ subject ~ '_checks') }}
    {%- endfor %}
),

ranked as (
    select
        *,
        row_number() over (
            partition by {{ check }}
            order by case status when 'fail' then 1 when 'warn' then 2 else 3 end, priority nulls last, message, -value
        ) as place
    from candidates
),

primary_methods as (
    select
        tests.experiment_number,
        tests.metric_number,
        tests.metric,
        tests.role,
        method_rows.*,
        count(*) over (partition by tests.experiment_number) as metrics
    from {{ ref('poststrat', 'int_poststrat__tests') }} as tests
    inner join ({{ poststrat.method_table(poststrat.methods()) }}) as method_rows on tests.method = method_rows.method
    where tests.slice_kind = 'whole' and tests.is_primary_method and tests.arm = 2
),

with_methods as (
    select
        ranked.*,
        methods.metric,
        methods.role,
        methods.metrics,
        methods.method,
        (ranked.status = 'warn' or ranked.check_name = 'stratum_drift') and case
            when ranked.check_name in ('exposure_mix', 'stratum_drift', 'thin_strata') then methods.weights_by <> 'platform'
            when ranked.check_name = 'thresholds_frozen' then methods.groups_by <> 'strata'
            when ranked.check_name = 'tail_concentration' then methods.value_set = 'uncapped'
            else false
        end as is_moot
    from ranked
    left join primary_methods as methods on {{ poststrat.same_keys('ranked', 'methods', ['experiment_number', 'metric_number']) }}
    where ranked.place = 1
),

-- A fault in the data has the same message for every metric that it touches. One in the sample has other numbers for each.
causes as (
    select
        *,
        case
            when status = 'pass' or is_moot or check_name in ('early_harm', 'large_lift', 'tail_concentration') then null
            when
                status = 'warn' and check_name in (
                    'exposure_mix', 'stratum_drift', 'thin_strata', 'thresholds_frozen', 'pre_period_balance', 'unit_ids'
                )
                then check_name
            else message
        end as cause
    from with_methods
),

{%- set same_cause = 'partition by experiment_number, check_name, status, cause' %}

sharing as (
    select
        *,
        count(cause) over ({{ same_cause }}) as sharers,
        count(case when role = 'primary' then cause end) over ({{ same_cause }}) > 0 as has_primary
    from causes
),

-- The primary metric's row then speaks for the experiment. A failure must not reach a metric that does not share it.
judged as (
    select
        *,
        coalesce(sharers > 1 and has_primary and (sharers = metrics or (status = 'warn' and 2 * sharers > metrics)), false)
            as is_shared
    from sharing
)

select
    experiments.experiment_id,
    case when not judged.is_shared then judged.metric end as metric,
    experiments.as_of,
    judged.check_name,
    case when judged.is_moot then 'pass' else judged.status end as status,
    judged.value,
    case
        when judged.is_moot then 'This does not bear on ' || judged.method || ', the method of the verdict.'
        when judged.is_shared and judged.sharers < judged.metrics
            then 'For ' || judged.metric || ' and ' || {{ poststrat.show_count('judged.sharers - 1', 'other metric') }} || ': '
                || judged.message
        else judged.message
    end as message
from judged
inner join {{ ref('poststrat', 'int_poststrat__experiments') }} as experiments
    on judged.experiment_number = experiments.experiment_number
where not judged.is_shared or judged.role = 'primary'
