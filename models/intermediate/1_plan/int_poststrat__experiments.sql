{{ config(enabled=poststrat.is_on()) }}

{%- set schedule = ref('poststrat', 'int_poststrat__schedule') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set assignments = ref('poststrat', 'stg_poststrat__assignments') %}

{%- if poststrat.kept_store() and poststrat.fetch_values(schedule, 'state', "state = 'started' and keep_number > 0") %}
{%- set changes = poststrat.changes_since_kept(schedule, input_days) %}
{%- set last_lost = 'select ' ~ poststrat.add_days('max(first_read_on)', 1) ~ ' as day_after from (' ~ changes ~ ') as changes' %}
{%- set until = (poststrat.fetch_rows(schedule, last_lost ~ ' where rows_lost > 0') or [[none]])[0][0] or '1900-01-01' %}

-- Whether a table still reaches back to the days that were lost. After a purge, these scans find nothing to read.
with oldest as (
    select source_number, cast(min(event_at) as date) as oldest_on
    from {{ events }}
    where {{ poststrat.events_within([['1900-01-01', until]]) }}
    group by source_number
    union all
    select 0, cast(min(assigned_at) as date) from {{ assignments }} where assigned_at < {{ poststrat.midnight(until) }}
),

judged as (
    select
        changes.*,
        changes.first_left_on is null or (
            changes.rows_lost > 0 and not coalesce(oldest.oldest_on <= changes.first_read_on, false)
            and count(case when changes.has_moved then 1 end) over (partition by changes.experiment_id, changes.source_number) = 0
        ) as is_purged
    from ({{ changes }}) as changes
    left join oldest on changes.source_number = oldest.source_number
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
