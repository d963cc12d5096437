{{ config(enabled=poststrat.is_on()) }}
-- depends_on: {{ ref('poststrat', 'stg_poststrat__problems') }}

{%- set variants = ref('poststrat', 'stg_poststrat__experiments') %}
{%- set replayed = poststrat.setting('aa_experiments') %}

with build_day as (
    {{ poststrat.last_day() }}
),

declared as (
    select
        experiment_id,
        count(*) as arms,
        max(start_date) as start_date,
        max(end_date) as end_date,
        max(primary_metric) as primary_metric,
        max(primary_method) as primary_method,
        max(stopping_rule) as stopping_rule,
        count(case when targets_tail then 1 end) > 0 as targets_tail,
        max(alpha) as alpha,
        max(pre_period_days) as pre_period_days
    from {{ variants }}
    group by experiment_id

    {%- for days in poststrat.setting('planning_days') if poststrat.setting('planning') %}
    -- Planning analyses the test of this length that would have ended on the last day. It has no id.
    union all
    select null, 2, {{ poststrat.add_days('last_day', 1 - days) }}, last_day, null, null, null, false, null, null  -- noqa: AL03
    from build_day
    {%- endfor %}
),

with_defaults as (
    select
        declared.experiment_id,
        declared.arms,
        declared.start_date,
        declared.end_date,
        build_day.last_day,
        case when declared.end_date < build_day.last_day then declared.end_date else build_day.last_day end as as_of,
        -- Before the start, the latest complete days stand in for the pre-period.
        least(declared.start_date, {{ poststrat.add_days('build_day.last_day', 1) }}) as pre_period_end,
        {{ poststrat.to_integer('coalesce(declared.pre_period_days, ' ~ poststrat.setting('pre_period_days') ~ ')') }}
            as pre_period_days,
        coalesce(metrics.metric_number, 1) as primary_metric_number,
        -- Capping and strata mute the top spenders, so a test aimed at them is read without either.
        coalesce(declared.primary_method, case when declared.targets_tail then 'cuped' end) as named_method,
        coalesce(declared.stopping_rule, 'fixed') as stopping_rule,
        declared.targets_tail,
        coalesce(declared.alpha, {{ poststrat.float_literal(poststrat.setting('alpha')) }}) as alpha,
        case
            when {{ poststrat.is_one_of('declared.experiment_id', replayed) if replayed else '1 = 1' }}
                then {{ poststrat.setting('aa_replays') }}
            else 0
        end as replays
    from declared
    cross join build_day
    left join ({{ poststrat.metric_table() }}) as metrics on declared.primary_metric = lower(metrics.metric)
),

fingerprints as (
    {{ poststrat.fingerprints('with_defaults', variants, ref('poststrat', 'stg_poststrat__thresholds')) }}
),

kept as (
    select
        experiment_id,
        keep_number,
        fingerprint,
        row_number() over (partition by experiment_id order by keep_number desc) as age
    from ({{ poststrat.kept_ledger() }}) as ledger
    group by experiment_id, keep_number, fingerprint
)

select
    -- In the order of their dates, so that a range of numbers can share a pass over the events.
    cast(row_number() over (
        order by experiments.start_date, experiments.pre_period_days, experiments.as_of, experiments.experiment_id
    ) as integer) as experiment_number,
    experiments.*,
    {{ poststrat.add_days('experiments.pre_period_end', '-experiments.pre_period_days') }} as pre_period_start,
    {{ poststrat.add_days('experiments.as_of', '1 - experiments.pre_period_days') }} as recent_period_start,
    {{ poststrat.add_days('experiments.as_of', 1) }} as window_end,
    coalesce(experiments.as_of = experiments.end_date, false) as has_ended,
    fingerprints.fingerprint,
    kept.keep_number,
    case
        when experiments.experiment_id is null then {{ poststrat.to_text("'planning'") }}
        when
            substring(fingerprints.fingerprint, 1, length(kept.fingerprint)) = kept.fingerprint
            and not {{ poststrat.is_one_of('experiments.experiment_id', poststrat.setting('recompute')) }}
            and {{ 'false' if flags.FULL_REFRESH else 'true' }}
            then 'kept'
        when experiments.start_date <= experiments.as_of then 'started'
        else 'upcoming'
    end as state
from with_defaults as experiments
left join fingerprints on experiments.experiment_id = fingerprints.experiment_id
left join kept on experiments.experiment_id = kept.experiment_id and kept.age = 1
