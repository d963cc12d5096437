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
        count(case when allow_unusual_days then 1 end) > 0 as allow_unusual_days,
        max(alpha) as alpha,
        max(pre_period_days) as pre_period_days
    from {{ variants }}
    group by experiment_id

    {%- for days in poststrat.setting('planning_days') if poststrat.setting('planning') %}
    -- Planning analyses the test of this length that would have ended on the last day. It has no id.
    union all
    select
        null, 2, {{ poststrat.add_days('last_day', 1 - days) }}, last_day,  -- noqa: AL03
        null, null, null, false, false, null, null  -- noqa: AL03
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
        coalesce(declared.primary_method, case when declared.targets_tail then 'cuped' end) as experiment_method,
        coalesce(declared.stopping_rule, 'fixed') as stopping_rule,
        declared.targets_tail,
        declared.allow_unusual_days,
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
    {{ poststrat.experiment_fingerprints(variants, ref('poststrat', 'stg_poststrat__thresholds')) }}
),
{%- if poststrat.kept_store() %}

edited as (
    {{ poststrat.edited_experiments('fingerprints', 'declared', variants) }}
),
{%- endif %}

with_records as (
    select
        experiments.*,
        fingerprints.fingerprint,
        records.keep_number,
        records.kept_by,
        records.format_version,
        records.kept_pre_period_days,
        case
            when records.keep_number is null then {{ poststrat.to_text('null') }}
            when {{ poststrat.is_one_of('experiments.experiment_id', poststrat.setting('recompute')) }} then 'forced'
            {%- if poststrat.kept_store() %}
            when edited.experiment_id is not null then 'edited'
            {%- endif %}
            when not coalesce(experiments.as_of = experiments.end_date, false) then 'not_ended'
            {%- if poststrat.setting('aa_replays') and poststrat.kept_store() %}
            when experiments.replays > 0 and experiments.experiment_id not in (
                select kept.experiment_id
                from ({{ poststrat.kept_rows('aa_calibration', ['experiment_id', 'replays']) }}) as kept
                where {{ poststrat.to_integer('kept.replays') }} = {{ poststrat.setting('aa_replays') }}
            ) then 'replayed'
            {%- endif %}
            when {{ 'true' if flags.FULL_REFRESH else 'false' }} then 'refreshed'
        end as recompute_reason
    from with_defaults as experiments
    left join fingerprints on experiments.experiment_id = fingerprints.experiment_id
    left join ({{ poststrat.kept_records() }}) as records on experiments.experiment_id = records.experiment_id
    {%- if poststrat.kept_store() %}
    left join edited on experiments.experiment_id = edited.experiment_id
    {%- endif %}
)

select
    -- In the order of their dates, so that a range of numbers can share a pass over the events.
    cast(row_number() over (order by start_date, pre_period_days, as_of, experiment_id) as integer) as experiment_number,
    with_records.*,
    {{ poststrat.add_days('pre_period_end', '-pre_period_days') }} as pre_period_start,
    {{ poststrat.add_days('pre_period_end', '-greatest(pre_period_days, ' ~ poststrat.setting('history_days') ~ ')') }}
        as history_start,
    {{ poststrat.add_days('as_of', '1 - pre_period_days') }} as recent_period_start,
    {{ poststrat.add_days('as_of', 1) }} as window_end,
    coalesce(as_of = end_date, false) as has_ended,
    {{ poststrat.to_text("'" ~ invocation_id ~ "'") }} as built_by,
    case
        when experiment_id is null then {{ poststrat.to_text("'planning'") }}
        -- For 30 days the inputs of a kept result are still read, in case they are corrected.
        when keep_number > 0 and recompute_reason is null and last_day > {{ poststrat.add_days('end_date', 30) }} then 'kept'
        when start_date <= as_of then 'started'
        else 'upcoming'
    end as state
from with_records
