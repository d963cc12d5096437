{{ config(enabled=poststrat.is_on()) }}

{%- set schedule = ref('poststrat', 'int_poststrat__schedule') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set events = ref('poststrat', 'stg_poststrat__events') %}
{%- set assignments = ref('poststrat', 'stg_poststrat__assignments') %}

with findings as (
    {%- if poststrat.kept_store() and poststrat.fetch_values(schedule, 'state', "state = 'started' and keep_number > 0") %}
    {{ poststrat.corrections_and_purges(schedule, input_days, events, assignments) }}
    {%- else %}
    {{ poststrat.literal_rows([{'experiment_id': none, 'is_corrected': false, 'purged_subject': none, 'rows_lost': 0}]) }},
    cast(null as date) as first_lost_on
    {%- endif %}
)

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
