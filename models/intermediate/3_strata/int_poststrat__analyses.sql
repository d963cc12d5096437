{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}

-- noqa: disable=AL03
with started as (
    select * from {{ experiments }}
    where state = 'started'
),

slices as (
    -- An experiment that is not tested itself still gets its tiers.
    select
        experiment_number,
        {{ poststrat.to_text("case when state = 'started' then 'whole' else 'untested' end") }} as slice_kind,
        as_of,
        0 as segment_number,
        {{ poststrat.to_text('null') }} as segment,
        {{ poststrat.to_text('null') }} as segment_value,
        0 as draw,
        {{ poststrat.to_float('null') }} as traffic_share
    from {{ experiments }}

    {%- for segment in poststrat.setting('segments') %}
    union all
    select
        started.experiment_number, 'segment', started.as_of,
        {{ loop.index }}, {{ poststrat.quote(segment) }}, unit_rows.segment_{{ loop.index }}, 0, null
    from started
    inner join {{ ref('poststrat', 'int_poststrat__units') }} as unit_rows
        on started.experiment_number = unit_rows.experiment_number and unit_rows.is_analysed
    group by started.experiment_number, started.as_of, unit_rows.segment_{{ loop.index }}
    {%- endfor %}

    {%- if poststrat.setting('daily') %}
    -- The last day is the whole experiment, so it is not computed again.
    union all
    select started.experiment_number, 'day', {{ poststrat.add_days('started.start_date', 'days.number') }}, 0, null, null, 0, null
    from started
    inner join ({{ poststrat.numbers(poststrat.limits().days) }}) as days
        on days.number < {{ poststrat.days_between('started.start_date', 'started.as_of') }}
    {%- endif %}

    {%- if poststrat.setting('aa_replays') %}
    union all
    select
        started.experiment_number,
        'replay',
        started.as_of,
        0,
        null,
        null,
        draws.number,
        null
    from started
    inner join ({{ poststrat.numbers(poststrat.setting('aa_replays')) }}) as draws on started.replays > draws.number
    {%- endif %}

    {%- for share in poststrat.setting('planning_shares') if poststrat.setting('planning') %}
    union all
    select planned.experiment_number, 'trial', planned.as_of, 0, null, null, draws.number, {{ poststrat.float_literal(share) }}
    from {{ experiments }} as planned
    cross join ({{ poststrat.numbers(15) }}) as draws
    where planned.state = 'planning'
    {%- endfor %}
),

numbered as (
    select
        slices.*,
        cast(row_number() over (
            order by
                slices.experiment_number, slices.slice_kind, slices.as_of, slices.segment_number, slices.segment_value,
                slices.traffic_share, slices.draw, plan_rows.metric_number
        ) as integer) as analysis_id,
        {%- for column in [
            'experiment_id', 'arms', 'named_method', 'alpha', 'metric_number', 'metric', 'role', 'is_ratio', 'lower_is_better',
            'winsor_percentile', 'outcome_number', 'divisor_number', 'stratifier_number', 'thresholds_status',
            'start_date', 'end_date', 'has_ended', 'stopping_rule', 'targets_tail',
        ] %}
        plan_rows.{{ column }},
        {%- endfor %}
        plan_rows.aggregation = 'any' as is_binary,
        {{ poststrat.setting('min_stratum_units') }} as min_stratum_units,
        {{ poststrat.float_literal(poststrat.setting('power')) }} as power
    from slices
    inner join {{ ref('poststrat', 'int_poststrat__plan') }} as plan_rows
        on slices.experiment_number = plan_rows.experiment_number
)

select
    *,
    -- The analysis whose units a replay or a trial deals out afresh.
    max(case when slice_kind in ('whole', 'untested') then analysis_id end) over (partition by experiment_number, metric_number)
        as parent_id
from numbered
