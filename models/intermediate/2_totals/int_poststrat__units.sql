{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set population = ref('poststrat', 'stg_poststrat__population') %}
{%- set logged_ids = poststrat.fetch_values(input_days, 'logged_experiment', 'arm is not null') %}

with active as (
    select distinct unit_id from {{ ref('poststrat', 'int_poststrat__history') }}
),

labels as (
    select distinct
        days.logged_experiment,
        days.logged_variant,
        days.experiment_number,
        days.arm,
        {{ poststrat.to_timestamp('experiments.window_end') }} as window_end
    from {{ input_days }} as days
    inner join {{ experiments }} as experiments on days.experiment_number = experiments.experiment_number
    where days.arm is not null
),

assignments as (
    select
        labels.experiment_number,
        labels.arm,
        log_rows.unit_id,
        log_rows.assigned_at
    from {{ ref('poststrat', 'stg_poststrat__assignments') }} as log_rows
    inner join labels on {{ poststrat.same_keys('log_rows', 'labels', ['logged_experiment', 'logged_variant']) }}
    where
        log_rows.unit_id is not null
        and log_rows.assigned_at < labels.window_end
        -- The join implies this, but literals let the warehouse skip the logs of other experiments.
        and {{ poststrat.is_one_of('log_rows.logged_experiment', logged_ids) }}
),

first_assignments as (
    select
        experiment_number,
        unit_id,
        min(arm) as arm,
        min(arm) <> max(arm) as in_two_arms,
        min(assigned_at) as assigned_at
    from assignments
    group by experiment_number, unit_id
),

-- A unit keeps its id and time only where they are needed. All the others fold into counts.
exposed as (
    select
        firsts.experiment_number,
        firsts.arm,
        firsts.in_two_arms,
        cast(firsts.assigned_at as date) as joined_on,
        case when active.unit_id is not null or firsts.in_two_arms then firsts.unit_id end as unit_id,
        case when active.unit_id is not null then firsts.assigned_at end as assigned_at,
        {{ poststrat.segment_columns('population') }}
        count(*) as units
    from first_assignments as firsts
    left join active on firsts.unit_id = active.unit_id
    {%- if poststrat.setting('segments') %}
    left join {{ population }} as population on firsts.unit_id = population.unit_id
    {%- endif %}
    group by {{ range(1, 7 + poststrat.setting('segments') | length) | join(', ') }}
),

{%- if poststrat.setting('daily') %}
{%- set by_arrival = 'over (partition by assignments.experiment_number, assignments.unit_id '
    ~ 'order by min(assignments.assigned_at))' %}

-- On earlier days, a unit in two arms was in only its first.
arrivals as (
    select
        assignments.experiment_number,
        assignments.unit_id,
        assignments.arm,
        row_number() {{ by_arrival }} as arrival,
        cast(lead(min(assignments.assigned_at)) {{ by_arrival }} as date) as left_on
    from assignments
    inner join exposed on {{ poststrat.same_keys('assignments', 'exposed', ['experiment_number', 'unit_id']) }}
    where exposed.in_two_arms
    group by assignments.experiment_number, assignments.unit_id, assignments.arm
),
{%- endif %}

platform as (
    select active.unit_id, population.created_on, {{ poststrat.segment_columns('population') }}count(*) as units
    from {{ population }} as population
    left join active on population.unit_id = active.unit_id
    group by {{ range(1, 3 + poststrat.setting('segments') | length) | join(', ') }}
)

select
    exposed.experiment_number,
    {{ 'coalesce(arrivals.arm, exposed.arm)' if poststrat.setting('daily') else 'exposed.arm' }} as arm,
    exposed.unit_id,
    exposed.assigned_at,
    exposed.joined_on,
    -- The rule for setting units aside. One that was assigned before the start has a treated pre-period.
    case
        when exposed.joined_on < experiments.start_date then exposed.joined_on
        when exposed.in_two_arms then {{ 'arrivals.left_on' if poststrat.setting('daily') else 'exposed.joined_on' }}
        else experiments.window_end
    end as left_on,
    exposed.joined_on < experiments.start_date as is_early,
    exposed.in_two_arms,
    {{ poststrat.segment_columns('exposed') }}
    exposed.units
from exposed
inner join {{ experiments }} as experiments on exposed.experiment_number = experiments.experiment_number
{%- if poststrat.setting('daily') %}
left join arrivals on {{ poststrat.same_keys('exposed', 'arrivals', ['experiment_number', 'unit_id']) }} and arrivals.arrival = 1
{%- endif %}

-- The platform is experiment 0.
union all
select 0, null, unit_id, null, created_on, null, false, false, {{ poststrat.segment_columns() }}units  -- noqa: AL03
from platform

{%- if poststrat.setting('planning') %}
-- In a test for planning, all of it takes part from the first day.
union all
select
    experiments.experiment_number,
    1 as arm,
    platform.unit_id,
    {{ poststrat.to_timestamp('experiments.start_date') }} as assigned_at,
    experiments.start_date as joined_on,
    experiments.window_end as left_on,
    false as is_early,
    false as in_two_arms,
    {{ poststrat.segment_columns('platform') }}
    platform.units
from platform
inner join {{ experiments }} as experiments on platform.created_on < experiments.window_end
where experiments.state = 'planning'
{%- endif %}
