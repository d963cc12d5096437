{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}

with experiments as (
    select * from {{ ref('poststrat', 'int_poststrat__experiments') }}
    where state = 'started'
),

assignments as (
    select
        experiments.experiment_number,
        coalesce(sum(days.all_rows), 0) as assignment_rows,
        coalesce(sum(days.all_rows - days.counted_rows), 0) as undeclared,
        coalesce(sum(days.incomplete_rows), 0) as incomplete_assignments,
        min(case when days.arm is null then substring(days.logged_variant, 1, 60) end) as example
    from experiments
    left join {{ input_days }} as days on experiments.experiment_number = days.experiment_number
    group by experiments.experiment_number
),

events as (
    select
        experiments.experiment_number,
        sum(days.counted_rows) as event_rows,
        sum(days.incomplete_rows) as incomplete_events
    from experiments
    cross join (
        select distinct
            source_number,
            read_on,
            counted_rows,
            incomplete_rows
        from {{ input_days }}
        where source_number > 0
    ) as days
    where coalesce(days.read_on between experiments.pre_period_start and experiments.as_of, true)
    group by experiments.experiment_number
),

counts as (
    select
        assignments.*,
        coalesce(events.event_rows, 0) as event_rows,
        coalesce(events.incomplete_events, 0) as incomplete_events,
        assignments.undeclared + assignments.incomplete_assignments + coalesce(events.incomplete_events, 0) as unusable
    from assignments
    left join events on assignments.experiment_number = events.experiment_number
)

select
    experiment_number,
    {{ poststrat.to_text("'unusable_rows'") }} as check_name,
    case when unusable > 0 then 'warn' else 'pass' end as status,
    unusable as check_value,
    'Of ' || {{ poststrat.show_number('assignment_rows') }} || ' assignments, ' || {{ poststrat.show_number('undeclared') }}
    || ' name no declared variant' || coalesce(' (such as "' || example || '")', '') || ' and '
    || {{ poststrat.show_number('incomplete_assignments') }} || ' lack a unit or a time; of '
    || {{ poststrat.show_number('event_rows') }} || ' events, ' || {{ poststrat.show_number('incomplete_events') }}
    || ' lack a unit or a time.'
    || case
        when unusable > 0
            then ' They were left out: declare the variant or mend the rows, or filter them out if they are expected.'
        else ''
    end as message
from counts
