{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set units = ref('poststrat', 'int_poststrat__units') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set history = ref('poststrat', 'int_poststrat__history') %}
{%- set metrics = poststrat.event_metrics() %}
{%- set daily = poststrat.setting('daily') %}
{%- set keys = {'experiment_number': 'windows.experiment_number'} %}
{%- if daily %}
    {%- do keys.update({'counted_on': 'greatest(cast(events.event_at as date), windows.joined_on)'}) %}
{%- endif %}

{#- Where nearly all rows are at midnight, each is a day's total, which counts whole on the day of a unit's exposure. -#}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set daily_totals = poststrat.fetch_rows(
    input_days,
    'select metric_number from ' ~ input_days ~ ' group by metric_number having sum(midnight_rows) > 0.9 * sum(metric_rows)',
) | map('first') | list %}
{%- set after, lead_up = {}, {} %}
{%- for metric in metrics %}
    {%- set since = 'windows.joined_at' if metric.number in daily_totals else 'windows.assigned_at' %}
    {%- do after.update({metric.number: 'events.event_at >= ' ~ since}) %}
    {%- do lead_up.update({metric.number: 'events.event_at < ' ~ since ~ ' and events.event_at >= windows.lead_up_start'}) %}
{%- endfor %}

{#- An event just before exposure counts the more the closer it is, since the usual traffic of a longer time is more noise. -#}
{%- set closeness %}
    case
        when events.event_at >= {{ poststrat.add_seconds('windows.assigned_at', -60) }} then 30
        when events.event_at >= {{ poststrat.add_seconds('windows.assigned_at', -3600) }} then 3
        else 1
    end
{%- endset %}

{#- A unit's history runs from a Monday, so that whole weeks can be read, up to the day of its exposure. -#}
{%- set oldest = poststrat.week_of(poststrat.add_days('unit_rows.joined_on', 6 - poststrat.setting('history_days'))) %}
{%- set history_starts = {'past': oldest} %}
{%- for name, days in [('month', 28), ('recent', 7)] %}
    {%- set monday = poststrat.week_of(poststrat.add_days('unit_rows.joined_on', -days)) %}
    {%- do history_starts.update({name: 'greatest(' ~ monday ~ ', ' ~ oldest ~ ')'}) %}
{%- endfor %}
{%- set spans = {
    'before': 'events.event_at >= windows.pre_period_start and events.event_at < windows.start_date',
    'after': after,
    'lead_up': lead_up,
} %}
{%- for name in history_starts %}
    {%- do spans.update({name: 'events.event_at >= windows.' ~ name ~ '_start and events.event_at < windows.joined_at'}) %}
{%- endfor %}

{%- set dates %}
    select
        experiment_number as window_number,
        history_start,
        {{ poststrat.week_of('pre_period_start') }} as period_start,
        pre_period_start as uncut_start,
        start_date as uncut_end,
        window_end as period_end
    from {{ experiments }}
    where state in ('started', 'planning')
{%- endset %}

with totals as (
    {%- for pass in poststrat.plan_passes(experiments, dates, spans | length * metrics | length) %}
    {%- set windows %}
        select
            unit_rows.experiment_number,
            unit_rows.unit_id,
            unit_rows.assigned_at,
            unit_rows.joined_on,
            {{ poststrat.to_timestamp('unit_rows.joined_on') }} as joined_at,
            {{ poststrat.add_seconds('unit_rows.assigned_at', -6 * 3600) }} as lead_up_start,
            {%- for name, day in history_starts.items() %}
            {{ poststrat.to_timestamp(day) }} as {{ name }}_start,
            {%- endfor %}
            {%- for day in ['history_start', 'pre_period_start', 'start_date', 'window_end'] %}
            {{ poststrat.to_timestamp('experiments.' ~ day) }} as {{ day }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ units }} as unit_rows
        inner join {{ experiments }} as experiments on unit_rows.experiment_number = experiments.experiment_number
        where unit_rows.experiment_number between {{ pass.numbers }} and unit_rows.assigned_at is not null
    {%- endset %}
    {{ 'union all' if not loop.first }}
    {{ poststrat.total_events(
        poststrat.pass_events(pass, events, history, metrics),
        windows=windows,
        on='events.unit_id = windows.unit_id and events.event_at >= windows.history_start and events.event_at < windows.window_end',
        keys=keys,
        spans=spans,
        scores={'lead_up': closeness},
        metrics=metrics,
    ) }}
    {%- endfor %}
),

{%- if daily %}
{%- set so_far = 'partition by experiment_number, unit_id order by counted_on, is_entry' %}

-- A unit has a row from the day that it joins, with its history, and a new one from each day with events.
day_totals as (
    select
        false as is_entry,
        totals.*
    from totals
    union all
    select true as is_entry, experiment_number, joined_on, unit_id{{ ', null' * spans | length * metrics | length }}
    from {{ units }}
    where assigned_at is not null
),

valid_totals as (
    select
        experiment_number,
        unit_id,
        {%- for span in spans %}
        {%- for metric in metrics %}
        sum({{ span }}_{{ metric.number }}) over ({{ so_far }} rows unbounded preceding) as {{ span }}_{{ metric.number }},
        {%- endfor %}
        {%- endfor %}
        counted_on as valid_from,
        lead(counted_on) over ({{ so_far }}) as valid_until
    from day_totals
)
{%- else %}

valid_totals as (
    select *, cast(null as date) as valid_from, cast(null as date) as valid_until from totals
)
{%- endif %}

select
    unit_rows.experiment_number,
    unit_rows.arm,
    unit_rows.unit_id,
    unit_rows.joined_on,
    {{ poststrat.segment_columns('unit_rows') }}{{ poststrat.covariate_columns('unit_rows') }}
    {%- for span in ['before', 'after'] %}
    {%- for metric in metrics %}
    {{ poststrat.metric_value(metric, 'totals.' ~ span ~ '_' ~ metric.number) }} as {{ span }}_{{ metric.number }},
    {%- endfor %}
    {%- endfor %}
    {%- for metric in metrics %}
    totals.lead_up_{{ metric.number }},
    {%- for name in history_starts %}
    totals.{{ name }}_{{ metric.number }},
    {%- endfor %}
    {%- endfor %}
    {%- for name, day in history_starts.items() %}
    greatest({{ poststrat.days_between(day, 'unit_rows.joined_on') }}, 1) as {{ name }}_days,
    {%- endfor %}
    coalesce(totals.valid_from, unit_rows.joined_on) as valid_from,
    totals.valid_until,
    unit_rows.units
from {{ units }} as unit_rows
left join valid_totals as totals on {{ poststrat.same_keys('unit_rows', 'totals', ['experiment_number', 'unit_id']) }}
where unit_rows.is_analysed
