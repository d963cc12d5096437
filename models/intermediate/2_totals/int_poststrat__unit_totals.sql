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
{%- set daily_sources = poststrat.fetch_rows(
    input_days,
    'select source_number from ' ~ input_days
    ~ ' where source_number > 0 group by source_number having sum(midnight_rows) > 0.9 * sum(all_rows) order by 1',
) | map('first') | list %}
{%- set is_after %}
    (events.event_at >= windows.assigned_at
    {%- if daily_sources %} or (events.event_at = windows.joined_at and events.source_number in ({{ daily_sources | join(', ') }})){% endif %})
{%- endset %}

{%- set dates %}
    select
        experiment_number as window_number,
        pre_period_start as period_start,
        pre_period_start as uncut_start,
        start_date as uncut_end,
        window_end as period_end
    from {{ experiments }}
    where state in ('started', 'planning')
{%- endset %}

with totals as (
    {%- for pass in poststrat.plan_passes(experiments, dates, 3 * metrics | length) %}
    {%- set windows %}
        select
            unit_rows.experiment_number,
            unit_rows.unit_id,
            unit_rows.assigned_at,
            unit_rows.joined_on,
            {{ poststrat.to_timestamp('unit_rows.joined_on') }} as joined_at,
            {%- for day in ['pre_period_start', 'start_date', 'window_end'] %}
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
        on='events.unit_id = windows.unit_id and events.event_at >= windows.pre_period_start and events.event_at < windows.window_end',
        keys=keys,
        spans={'before': 'events.event_at < windows.start_date', 'after': is_after},
        latest={'last_before': 'not ' ~ is_after},
        metrics=metrics,
    ) }}
    {%- endfor %}
),

{%- if daily %}
{%- set so_far = 'partition by experiment_number, unit_id order by counted_on, is_entry' %}

-- A unit has a row from the day that it joins, with its pre-period, and a new one from each day with events.
day_totals as (
    select
        false as is_entry,
        totals.*
    from totals
    union all
    select true as is_entry, experiment_number, joined_on, unit_id{{ ', null' * 3 * metrics | length }}
    from {{ units }}
    where assigned_at is not null
),

valid_totals as (
    select
        experiment_number,
        unit_id,
        {%- for span, merge in [('before', 'sum'), ('after', 'sum'), ('last_before', 'max')] %}
        {%- for metric in metrics %}
        {{ merge }}({{ span }}_{{ metric.number }}) over ({{ so_far }} rows unbounded preceding)
            as {{ span }}_{{ metric.number }},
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
    {{ poststrat.segment_columns('unit_rows') }}
    {%- for span in ['before', 'after'] %}
    {%- for metric in metrics %}
    {{ poststrat.metric_value(metric, 'totals.' ~ span ~ '_' ~ metric.number) }} as {{ span }}_{{ metric.number }},
    {%- endfor %}
    {%- endfor %}
    {%- for metric in metrics %}
    -- How many of the lead times hold the unit's last event before its exposure.
    case
        {%- for time in poststrat.lead_times() | reverse %}
        when totals.last_before_{{ metric.number }} >= {{ poststrat.add_seconds('unit_rows.assigned_at', -time.seconds) }}
            then {{ loop.revindex }}
        {%- endfor %}
    end as nearness_{{ metric.number }},
    {%- endfor %}
    coalesce(totals.valid_from, unit_rows.joined_on) as valid_from,
    totals.valid_until,
    unit_rows.units
from {{ units }} as unit_rows
left join valid_totals as totals on {{ poststrat.same_keys('unit_rows', 'totals', ['experiment_number', 'unit_id']) }}
where unit_rows.is_analysed
