{{ config(enabled=poststrat.is_on()) }}

{%- set experiments = ref('poststrat', 'int_poststrat__experiments') %}
{%- set started = poststrat.fetch_values(experiments, 'experiment_id', "state = 'started'") %}

-- Labels are tidied after they are grouped, once each, so that the log itself can be joined as it is.
with logged as (
    select
        logged_experiment,
        logged_variant,
        cast(assigned_at as date) as read_on,
        count(*) as all_rows,
        count(case when unit_id is null or assigned_at is null then 1 end) as incomplete_rows
    from {{ ref('poststrat', 'stg_poststrat__assignments') }}
    where {{ poststrat.is_one_of(poststrat.trimmed('logged_experiment'), started) }}
    group by 1, 2, 3
)

select
    cast(null as integer) as source_number,
    logged.read_on,
    logged.all_rows,
    case when variants.arm is null then 0 else logged.all_rows end as counted_rows,
    case when variants.arm is null then 0 else logged.incomplete_rows end as incomplete_rows,
    experiments.experiment_number,
    logged.logged_experiment,
    logged.logged_variant,
    variants.arm
from logged
inner join {{ experiments }} as experiments on {{ poststrat.trimmed('logged.logged_experiment') }} = experiments.experiment_id
left join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
    on
        experiments.experiment_id = variants.experiment_id
        and {{ poststrat.variant_key(poststrat.trimmed('logged.logged_variant')) }} = variants.variant_key
where logged.read_on is null or logged.read_on <= experiments.as_of

{%- for condition in [poststrat.events_within(poststrat.days_in_use(experiments)), 'event_at is null and zoned_at is null'] %}
union all
select
    source_number,
    cast(event_at as date) as read_on,
    count(*) as all_rows,
    count(case when is_counted then 1 end) as counted_rows,
    count(case when is_counted and (unit_id is null or event_at is null) then 1 end) as incomplete_rows,
    null as experiment_number,
    null as logged_experiment,
    null as logged_variant,
    null as arm
from {{ ref('poststrat', 'stg_poststrat__events') }}
where {{ condition }}
group by 1, 2
{%- endfor %}
