{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

with matches as (
    select
        strata.experiment_number,
        strata.metric_number,
        count(case when strata.has_values or strata.non_finite_units > 0 then 1 end) > 0 as has_match,
        sum(strata.non_finite_units) as non_finite_units,
        sum(case when strata.stratum_number > 0 and analyses.thresholds_status = 'provisional' then strata.units else 0 end)
            as spenders,
        sum(case when strata.stratum_number > 0 then strata.population_units else 0 end) as platform_spenders
    from {{ ref('poststrat', 'int_poststrat__strata') }} as strata
    inner join {{ ref('poststrat', 'int_poststrat__analyses') }} as analyses on strata.analysis_id = analyses.analysis_id
    group by strata.experiment_number, strata.metric_number
)

select
    experiment_number,
    metric_number,
    'data_coverage' as check_name,
    'fail' as status,
    0 as check_value,
    case
        when not has_match
            then 'None of the events gives a value to an analysed unit. '
                || 'Check that the events and assignments use the same ids, and check the filter of the metric.'
        else {{ poststrat.show_number('spenders') }} || ' analysed units have pre-period events, but no unit of the '
            || 'population has. Check the ids and created_at of the population table.'
    end as message,
    1 as priority
from matches
where not has_match or (spenders >= 10 and platform_spenders = 0)

union all

select
    experiment_number,
    metric_number,
    'non_finite_values' as check_name,
    case when non_finite_units > 0 then 'fail' else 'pass' end as status,
    non_finite_units as check_value,
    'Found ' || {{ poststrat.show_count('non_finite_units', 'analysed unit') }} || ' with an amount that is NaN or infinite.'
    || case when non_finite_units > 0 then ' Mend those events, or leave them out with a filter on the metric.' else '' end
        as message,
    0 as priority
from matches
