{{ config(enabled=poststrat.is_on()) }}

{%- set plan = ref('poststrat', 'int_poststrat__plan') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set history = ref('poststrat', 'int_poststrat__history') %}
{%- set metrics = poststrat.stratifying_metrics() %}

{#-
    Equally long periods that start in one week read mostly the same events. They form a batch, and are totalled side by
    side with a slot for each weekday. With many metrics the rows would be too wide, so each period is then its own batch.
-#}
{%- set batch_days = 7 if metrics | length < 10 else 1 %}
{%- set day_number = poststrat.day_number('period_start') %}
{%- set periods %}
    select distinct
        period_number,
        period_start,
        period_end,
        pre_period_days as days,
        {{ poststrat.to_integer('floor(' ~ poststrat.to_float(day_number) ~ ' / ' ~ batch_days ~ ')') }} as batch,
        mod({{ day_number }}, {{ batch_days }}) as slot
    from (
        select pre_period_number as period_number, pre_period_start as period_start, pre_period_end as period_end, pre_period_days
        from {{ plan }}
        union all
        select recent_period_number, recent_period_start, window_end, pre_period_days
        from {{ plan }}
    ) as planned
    where period_number is not null
{%- endset %}

{%- set dates %}
    select
        batch as window_number,
        min(period_start) as period_start,
        max(period_start) as uncut_start,
        min(period_end) as uncut_end,
        max(period_end) as period_end
    from ({{ periods }}) as periods
    group by batch
{%- endset %}

{%- set slots = poststrat.fetch_rows(plan, 'select distinct slot from (' ~ periods ~ ') as periods order by slot') %}
{%- set slots = slots | map('first') | list or [0] %}
{%- set spans = {} %}
{%- for slot in slots %}
    {%- do spans.update({'slot_' ~ slot: 'events.event_at >= windows.start_' ~ slot ~ ' and events.event_at < windows.end_' ~ slot}) %}
{%- endfor %}

with periods as (
    {{ periods }}
),

batches as (
    select
        {%- for slot in slots %}
        {{ poststrat.to_timestamp('max(case when slot = ' ~ slot ~ ' then period_start end)') }} as start_{{ slot }},
        {{ poststrat.to_timestamp('max(case when slot = ' ~ slot ~ ' then period_end end)') }} as end_{{ slot }},
        {%- endfor %}
        batch,
        days
    from periods
    group by batch, days
),

batch_totals as (
    {%- for pass in poststrat.plan_passes(plan, dates, spans | length * metrics | length) %}
    {%- set windows = 'select * from batches where batch between ' ~ pass.numbers %}
    {{ 'union all' if not loop.first }}
    select
        batches.batch as own_batch,
        batches.days as own_days,
        platform.joined_on,
        {{ poststrat.segment_columns('platform') }}
        platform.units,
        totals.*
    from {{ ref('poststrat', 'int_poststrat__units') }} as platform
    cross join ({{ windows }}) as batches
    left join (
        {{ poststrat.total_events(
            poststrat.pass_events(pass, events, history, metrics),
            windows=windows,
            on='1 = 1',
            keys={'batch': 'windows.batch', 'days': 'windows.days'},
            spans=spans,
            metrics=metrics,
        ) }}
    ) as totals on platform.unit_id = totals.unit_id and {{ poststrat.same_keys('batches', 'totals', ['batch', 'days']) }}
    where platform.experiment_number = 0
    {%- endfor %}
)

select
    periods.period_number,
    {{ poststrat.segment_columns('totals') }}
    {%- for metric in metrics %}
    case periods.slot
        {%- for slot in slots %}
        when {{ slot }} then {{ poststrat.metric_value(metric, 'totals.slot_' ~ slot ~ '_' ~ metric.number) }}
        {%- endfor %}
    end as value_{{ metric.number }},
    {%- endfor %}
    totals.units
from batch_totals as totals
inner join periods on totals.own_batch = periods.batch and totals.own_days = periods.days
where totals.joined_on < periods.period_end
