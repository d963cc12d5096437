{{ config(enabled=poststrat.is_on()) }}

{%- set schedule = ref('poststrat', 'int_poststrat__schedule') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set assignments = ref('poststrat', 'stg_poststrat__assignments') %}
{%- set is_read_again = poststrat.kept_store() and poststrat.fetch_values(schedule, 'state', "state = 'started' and keep_number > 0") %}

{%- if is_read_again %}
{%- set changes = poststrat.changes_since_kept(schedule, input_days) %}
{%- set last_lost = poststrat.fetch_rows(
    schedule, 'select ' ~ poststrat.add_days('max(first_read_on)', 1) ~ ' as day_after from (' ~ changes ~ ') as changes where rows_lost > 0'
) %}
{%- set until = (last_lost and last_lost[0][0]) or '1900-01-01' %}

-- Whether a table still reaches back to the days that were lost. After a purge, these scans find nothing to read.
with oldest as (
    select
        source_number,
        cast(min(event_at) as date) as oldest_on
    from {{ events }}
    where {{ poststrat.events_within([['1900-01-01', until]]) }}
    group by source_number
    union all
    select
        0 as source_number,
        cast(min(assigned_at) as date) as oldest_on
    from {{ assignments }}
    where assigned_at < {{ poststrat.midnight(until) }}
),

judged as (
    select
        changes.*,
        changes.rows_lost > 0 and (
            changes.first_left_on is null
            or (not changes.has_moved and not coalesce(oldest.oldest_on <= changes.first_read_on, false))
        ) as is_purged
    from ({{ changes }}) as changes
    left join oldest on changes.source_number = oldest.source_number
),

findings as (
    select
        *,
        count(case when later_changes > 0 or (all_changes > 0 and not is_purged) then 1 end) over (partition by experiment_id) > 0
            as is_corrected,
        row_number() over (partition by experiment_id order by is_purged desc, subject asc) as place
    from judged
),

reasons as (
    select
        schedule.experiment_number,
        coalesce(schedule.recompute_reason, case when findings.is_corrected then 'corrected' end) as recompute_reason,
        findings.is_purged and coalesce(schedule.recompute_reason, '') <> 'forced' as is_purged,
        findings.subject,
        findings.rows_lost,
        findings.first_read_on
    from {{ schedule }} as schedule
    left join findings on schedule.experiment_id = findings.experiment_id and findings.place = 1
)
{%- else %}

with reasons as (
    select
        experiment_number,
        recompute_reason,
        false as is_purged,
        {{ poststrat.to_text('null') }} as subject,
        0 as rows_lost,
        cast(null as date) as first_read_on
    from {{ schedule }}
)
{%- endif %}

select
    {%- for column in poststrat.columns_of(schedule) if column not in ['state', 'recompute_reason'] %}
    schedule.{{ column }},
    {%- endfor %}
    reasons.recompute_reason,
    case when reasons.is_purged then reasons.subject end as purged_subject,
    reasons.rows_lost,
    reasons.first_read_on,
    case
        when schedule.keep_number > 0 and (reasons.recompute_reason is null or reasons.is_purged) then 'kept' else schedule.state
    end as state
from {{ schedule }} as schedule
inner join reasons on schedule.experiment_number = reasons.experiment_number
