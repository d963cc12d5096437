{{ config(enabled=poststrat.is_on()) }}

{%- set schedule = ref('poststrat', 'int_poststrat__schedule') %}
{%- set started = poststrat.fetch_values(schedule, 'experiment_id', "state = 'started'") %}
{%- set metrics = poststrat.event_metrics() %}
{%- set midnight = poststrat.to_timestamp('cast(event_at as date)') %}
{%- set lacks_time = 'event_at is null and zoned_at is null' %}
{#- Only a result that is kept needs checksums. -#}
{%- set row_hash = 'row_hash' if poststrat.fetch_values(schedule, 'state', "state = 'started' and has_ended") else 0 %}

-- Labels are tidied after they are grouped, once each, so that the log itself can be joined as it is.
with logged as (
    select
        logged_experiment,
        logged_variant,
        cast(assigned_at as date) as read_on,
        count(*) as all_rows,
        count(case when unit_id is null or assigned_at is null then 1 end) as incomplete_rows,
        max(assigned_at) as last_at,
        sum({{ row_hash }}) as checksum
    from {{ ref('poststrat', 'stg_poststrat__assignments') }}
    where {{ poststrat.is_one_of(poststrat.trimmed('logged_experiment'), started) }}
    group by 1, 2, 3
),

source_days as (
    {%- for condition in [poststrat.events_within(poststrat.days_in_use(schedule, 'pre_period_start')), lacks_time] %}
    {{ 'union all' if not loop.first }}
    select
        source_number,
        cast(event_at as date) as read_on,
        count(*) as all_rows,
        count(case when is_counted then 1 end) as counted_rows,
        count(case when is_counted and (unit_id is null or event_at is null) then 1 end) as incomplete_rows,
        {%- for metric in metrics %}
        {%- set value = 'value_' ~ metric.number %}
        {%- set finite = 'case when ' ~ poststrat.is_finite(value) ~ ' then ' ~ value ~ ' end' %}
        count(case when {{ value }} <> 0 and unit_id is not null then 1 end) as rows_{{ metric.number }},
        count(case when {{ value }} <> 0 and event_at = {{ midnight }} then 1 end) as midnight_{{ metric.number }},
        {%- for name, merge in [('root', 'avg'), ('least_root', 'min')] %}
        {{ merge ~ '(sqrt(sqrt(abs(nullif(' ~ finite ~ ', 0)))))' if metric.aggregation == 'sum' else 1 }}
            as {{ name }}_{{ metric.number }},
        {%- endfor %}
        sum({{ row_hash }} * {{ finite }}) as checksum_{{ metric.number }},
        {%- endfor %}
        max(event_at) as last_at
    from {{ ref('poststrat', 'stg_poststrat__events') }}
    where {{ condition }}
    group by 1, 2
    {%- endfor %}
)

-- The assignments are source 0 and metric 0.
select
    0 as source_number,
    0 as metric_number,
    logged.read_on,
    logged.all_rows,
    case when variants.arm is null then 0 else logged.all_rows end as counted_rows,
    case when variants.arm is null then 0 else logged.incomplete_rows end as incomplete_rows,
    {{ poststrat.to_integer('null') }} as midnight_rows,
    case when variants.arm is null then 0 else logged.all_rows - logged.incomplete_rows end as metric_rows,
    {{ poststrat.to_float('null') }} as typical_amount,
    {{ poststrat.to_float('null') }} as least_amount,
    {{ poststrat.to_float('logged.checksum * variants.arm') }} as checksum,
    extract(hour from logged.last_at) as last_hour,
    experiments.experiment_number,
    logged.logged_experiment,
    logged.logged_variant,
    variants.arm
from logged
inner join {{ schedule }} as experiments on {{ poststrat.trimmed('logged.logged_experiment') }} = experiments.experiment_id
left join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
    on
        experiments.experiment_id = variants.experiment_id
        and {{ poststrat.variant_key(poststrat.trimmed('logged.logged_variant')) }} = variants.variant_key
where logged.read_on is null or logged.read_on <= experiments.as_of

union all

select
    days.source_number,
    metrics.metric_number,
    days.read_on,
    days.all_rows,
    days.counted_rows,
    days.incomplete_rows,
    {{ poststrat.metric_column('metrics.metric_number', 'days.midnight', metrics) }} as midnight_rows,
    {{ poststrat.metric_column('metrics.metric_number', 'days.rows', metrics) }} as metric_rows,
    -- A mean of fourth roots, which one huge amount hardly moves, and which costs far less than one of logarithms.
    power({{ poststrat.metric_column('metrics.metric_number', 'days.root', metrics) }}, 4) as typical_amount,
    power({{ poststrat.metric_column('metrics.metric_number', 'days.least_root', metrics) }}, 4) as least_amount,
    coalesce({{ poststrat.metric_column('metrics.metric_number', 'days.checksum', metrics) }}, 0) as checksum,
    extract(hour from days.last_at) as last_hour,
    null as experiment_number,
    null as logged_experiment,
    null as logged_variant,
    null as arm
from source_days as days
inner join ({{ poststrat.metric_table() }}) as metrics on days.source_number = metrics.outcome_source
where metrics.aggregation <> 'ratio'
