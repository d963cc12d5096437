{{ config(enabled=poststrat.is_on()) }}

{%- set plan = ref('poststrat', 'int_poststrat__plan') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set history = ref('poststrat', 'int_poststrat__history') %}
{%- set units = ref('poststrat', 'int_poststrat__units') %}
{%- set metrics = poststrat.stratifying_metrics() %}

{#-
    Equally long periods that start in one week read mostly the same events. They form a batch, and are totalled side by
    side with a slot for each weekday. With many metrics the rows would be too wide, so each period is then its own batch.
-#}
{%- set batch_days = 7 if metrics | length < 10 else 1 %}
{%- set day_number = poststrat.day_number('period_start') %}
{%- set periods %}
    select distinct
        platform_number,
        period_number,
        period_start,
        period_end,
        cast(pre_period_days as integer) as days,
        cast(floor({{ poststrat.to_float(day_number) }} / {{ batch_days }}) as integer) as batch,
        mod({{ day_number }}, {{ batch_days }}) as slot
    from (
        select
            platform_number, pre_period_number as period_number, pre_period_start as period_start, pre_period_end as period_end,
            pre_period_days
        from {{ plan }}
        union all
        select platform_number, recent_period_number, recent_period_start, window_end, pre_period_days
        from {{ plan }}
    ) as planned
    where period_number is not null
{%- endset %}

{%- set dates %}
    select
        batch as window_number,
        min(period_start) as history_start,
        min(period_start) as period_start,
        max(period_start) as uncut_start,
        min(period_end) as uncut_end,
        max(period_end) as period_end
    from ({{ periods }}) as periods
    group by batch
{%- endset %}

{#- The population as it was by the end of a period, or else the experiment's analysed units. -#}
{%- set has_population = poststrat.setting('population') is not none %}
{%- set is_platform = 'experiment_number = 0' if has_population else 'is_analysed' %}
{%- set is_member = 'platform.joined_on < periods.period_end' if has_population
    else 'platform.experiment_number = periods.platform_number' %}

{%- set slots = poststrat.fetch_rows(plan, 'select distinct slot from (' ~ periods ~ ') as periods order by slot') %}
{%- set slots = slots | map('first') | list or [0] %}
{%- set spans = {} %}
{%- for slot in slots %}
    {%- set is_inside = 'events.event_at >= windows.start_' ~ slot ~ ' and events.event_at < windows.end_' ~ slot %}
    {%- do spans.update({'slot_' ~ slot: is_inside}) %}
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

totals as (
    {%- for pass in poststrat.plan_passes(plan, dates, spans | length * metrics | length) %}
    {{ 'union all' if not loop.first }}
    {{ poststrat.total_events(
        poststrat.pass_events(pass, events, history, metrics),
        {'batch': 'windows.batch', 'days': 'windows.days'}, spans, metrics,
        windows='select * from batches where batch between ' ~ pass.numbers, on='1 = 1',
    ) }}
    {%- endfor %}
)

select
    periods.period_number,
    {{ poststrat.segment_columns('platform') }}
    {%- for metric in metrics %}
    {%- set total %}
        case periods.slot{% for slot in slots %} when {{ slot }} then totals.slot_{{ slot }}_{{ metric.number }}{% endfor %} end
    {%- endset %}
    {{ poststrat.metric_value(metric, total) }} as value_{{ metric.number }},
    {%- endfor %}
    {{ poststrat.to_integer('null') }} as platform_units
from totals
inner join {{ units }} as platform on totals.unit_id = platform.unit_id
inner join periods on totals.batch = periods.batch and totals.days = periods.days
where platform.{{ is_platform }} and {{ is_member }}

-- Units without events have no row, so the size of the platform has rows of its own.
union all
select
    periods.period_number,
    {{ poststrat.segment_columns('platform') }}
    {{ '0, ' * metrics | length }}
    {{ poststrat.to_integer('sum(platform.units)') }}
from (
    select {{ poststrat.segment_columns() }}experiment_number, joined_on, sum(units) as units
    from {{ units }}
    where {{ is_platform }}
    group by {{ poststrat.segment_columns() }}experiment_number, joined_on
) as platform
inner join periods on {{ is_member }}
group by {{ poststrat.segment_columns('platform') }}periods.period_number
