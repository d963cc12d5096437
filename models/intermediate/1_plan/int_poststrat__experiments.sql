{{ config(enabled=poststrat.is_on()) }}

{%- set schedule = ref('poststrat', 'int_poststrat__schedule') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set assignments = ref('poststrat', 'stg_poststrat__assignments') %}

{%- if poststrat.kept_store() and poststrat.fetch_values(schedule, 'state', "state = 'started' and keep_number > 0") %}
{%- set changes = poststrat.changes_since_kept(schedule, input_days) %}
{%- set last_lost = 'select max(first_read_on) as lost_on from (' ~ changes ~ ') as changes where rows_lost > 0' %}
{%- set until = (poststrat.fetch_rows(schedule, last_lost) or [[none]])[0][0] or '1900-01-01' %}

-- Whether a table still reaches back to the days that were lost. After a purge, these scans find next to nothing.
with older as (  -- noqa: disable=LT09,AL03,AM06
    select source_number, cast(event_at as date) as read_on, count(*) as day_rows
    from {{ events }}
    where {{ poststrat.events_within([['1900-01-01', until]]) }}
    group by 1, 2
    union all
    select 0, cast(assigned_at as date), count(*) from {{ assignments }} where assigned_at < {{ poststrat.midnight(until) }}
    group by 2
),

judged as (
    select
        changes.experiment_id, changes.subject, changes.first_read_on, changes.rows_lost, changes.all_changes, changes.later_changes,
        changes.rows_lost > 10 * coalesce(sum(case when changes.first_left_on is not null then older.day_rows end), 0)
        and max(count(case when changes.has_moved then 1 end)) over (partition by changes.experiment_id, changes.source_number) = 0
            as is_purged
    from ({{ changes }}) as changes
    left join older on changes.source_number = older.source_number and changes.first_read_on > older.read_on
    group by 1, 2, 3, 4, 5, 6, changes.source_number
),

findings as (
    select
        experiment_id,
        sum(case when is_purged then later_changes else all_changes end) > 0 as is_corrected,
        min(case when is_purged then subject end) as purged_subject,
        max(case when is_purged then rows_lost end) as rows_lost,
        min(case when is_purged then first_read_on end) as first_lost_on
    from judged
    group by experiment_id
)
{%- else %}

with findings as (
    {{ poststrat.literal_rows([{'experiment_id': none, 'is_corrected': false, 'purged_subject': none, 'rows_lost': 0}]) }},
    cast(null as date) as first_lost_on
)
{%- endif %}

select
    {%- for column in poststrat.columns_of(schedule) if column not in ['state', 'recompute_reason'] %}
    schedule.{{ column }},
    {%- endfor %}
    coalesce(schedule.recompute_reason, case when findings.is_corrected then 'corrected' end) as recompute_reason,
    findings.purged_subject,
    findings.rows_lost,
    findings.first_lost_on,
    case
        when schedule.keep_number is null or schedule.recompute_reason = 'forced' then schedule.state
        when findings.purged_subject is null and (schedule.recompute_reason is not null or findings.is_corrected)
            then schedule.state
        else 'kept'
    end as state
from {{ schedule }} as schedule
left join findings on schedule.experiment_id = findings.experiment_id
