{{ config(enabled=poststrat.is_on() and poststrat.setting('covariates') != [], materialized='ephemeral') }}

with touched as (
    select
        experiments.experiment_number,
        min(covariates.p_value) as p_value,
        {{ poststrat.touched_covariates(poststrat.setting('covariates')) }} as listed
    from {{ ref('poststrat', 'int_poststrat__experiments') }} as experiments
    left join {{ ref('poststrat', 'int_poststrat__covariates') }} as covariates
        on experiments.experiment_number = covariates.experiment_number
    where experiments.state = 'started'
    group by experiments.experiment_number
)

select
    experiment_number,
    'covariate_balance' as check_name,
    case when listed is not null then 'warn' else 'pass' end as status,
    p_value as check_value,
    case
        when listed is not null
            then 'The arms differ in ' || listed || ' (' || {{ poststrat.show_p('p_value') }} || '), so the forecast leaves that '
                || 'out. The treatment has probably touched it: give each unit the value that it had before exposure.'
        else 'The arms are alike in every covariate.'
    end as message
from touched
