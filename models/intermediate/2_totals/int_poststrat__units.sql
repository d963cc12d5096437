{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set input_days = ref('poststrat', 'int_poststrat__input_days') %}
{%- set population = ref('poststrat', 'stg_poststrat__population') %}
{%- set logged_ids = poststrat.fetch_values(input_days, 'logged_experiment', 'arm is not null') %}
{%- set arms = poststrat.fetch_values(input_days, 'arm', 'arm is not null') or [1] %}
{%- set segments = poststrat.traits('segment') %}
{%- set traits = segments + poststrat.covariates() %}
{%- set logged = traits | selectattr('assignments') | list %}
{%- set reads_population = logged | length < traits | length %}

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
    where days.arm is not null and experiments.state = 'started'
),

assignments as (
    select
        labels.experiment_number,
        labels.arm,
        log_rows.unit_id,
        {%- for trait in logged %}
        case
            when log_rows.assigned_at = min(log_rows.assigned_at) over (partition by labels.experiment_number, log_rows.unit_id)
                then log_rows.{{ trait.alias }}
        end as {{ trait.alias }},
        {%- endfor %}
        log_rows.assigned_at
    from {{ ref('poststrat', 'stg_poststrat__assignments') }} as log_rows
    inner join labels on {{ poststrat.same_keys('log_rows', 'labels', ['logged_experiment', 'logged_variant']) }}
    where
        log_rows.unit_id is not null
        and log_rows.assigned_at < labels.window_end
        -- The join implies this, but literals let the warehouse skip the logs of other experiments.
        and {{ poststrat.is_one_of('log_rows.logged_experiment', logged_ids) }}
),

arrivals as (
    select
        experiment_number,
        unit_id,
        {%- for arm in arms %}
        min(case when arm = {{ arm }} then assigned_at end) as arm_{{ arm }}_at,
        {%- endfor %}
        {%- for trait in logged %}
        {{ poststrat.only_value(trait.alias) }} as {{ trait.alias }},
        {%- endfor %}
        min(assigned_at) as assigned_at
    from assignments
    group by experiment_number, unit_id
),

-- A unit stays in its first arm. To drop it for entering another would select on what happened after the treatment.
first_arms as (
    select
        *,
        case
            {%- for arm in arms %}
            when arm_{{ arm }}_at = assigned_at then {{ arm }}
            {%- endfor %}
        end as arm,
        {%- for name, test in [('is_tied', '= assigned_at'), ('in_two_arms', 'is not null')] %}
        {%- for arm in arms %}
        {{ '+' if not loop.first }} case when arm_{{ arm }}_at {{ test }} then 1 else 0 end
        {%- endfor %} > 1 as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from arrivals
),

-- A unit keeps its id and time only if it has events. All the others fold into counts.
exposed as (
    select
        firsts.experiment_number,
        firsts.arm,
        firsts.is_tied,
        firsts.in_two_arms,
        cast(firsts.assigned_at as date) as joined_on,
        active.unit_id,
        case when active.unit_id is not null then firsts.assigned_at end as assigned_at,
        {{ 'population.mixed_segment' if segments and reads_population else poststrat.to_text('null') }} as mixed_segment,
        {%- for trait in traits %}
        {{ 'firsts' if trait.assignments else 'population' }}.{{ trait.alias }},
        {%- endfor %}
        count(*) as units
    from first_arms as firsts
    left join active on firsts.unit_id = active.unit_id
    {%- if reads_population %}
    left join {{ population }} as population on firsts.unit_id = population.unit_id
    {%- endif %}
    group by {{ range(1, 9 + traits | length) | join(', ') }}
),

-- Covariates keep its units from folding, and only planning reads them.
{%- set platform_traits = traits if poststrat.setting('planning') else segments %}
platform as (
    select
        active.unit_id,
        population.created_on,
        {%- for trait in platform_traits %}
        population.{{ trait.alias }},
        {%- endfor %}
        count(*) as units
    from {{ population }} as population
    left join active on population.unit_id = active.unit_id
    group by {{ range(1, 3 + platform_traits | length) | join(', ') }}
)

select
    exposed.experiment_number,
    exposed.arm,
    exposed.unit_id,
    exposed.assigned_at,
    exposed.joined_on,
    -- One that was assigned before the start has a treated pre-period, and one in a tie has no first arm.
    exposed.joined_on >= experiments.start_date and not exposed.is_tied as is_analysed,
    exposed.joined_on < experiments.start_date as is_early,
    exposed.is_tied,
    exposed.in_two_arms,
    exposed.mixed_segment,
    {{ poststrat.segment_columns('exposed') }}{{ poststrat.covariate_columns('exposed') }}
    exposed.units
from exposed
inner join {{ experiments }} as experiments on exposed.experiment_number = experiments.experiment_number

-- The platform is experiment 0.
union all
select
    0, null, unit_id, null, created_on, false, false, false, false, null,  -- noqa: AL03,LT09
    {{ poststrat.segment_columns() }}{{ 'null, ' * (traits | length - segments | length) }}units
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
    true as is_analysed,
    false as is_early,
    false as is_tied,
    false as in_two_arms,
    null as mixed_segment,
    {{ poststrat.segment_columns('platform') }}{{ poststrat.covariate_columns('platform') }}
    platform.units
from platform
inner join {{ experiments }} as experiments on platform.created_on < experiments.window_end
where experiments.state = 'planning'
{%- endif %}
