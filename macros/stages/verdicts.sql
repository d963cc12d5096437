{#-
    The verdict of each comparison of a whole experiment, with any guard's `objection` and the `failed_checks`.

    checks   experiment_id, metric (null for all), check_name, status
-#}
{% macro verdicts(tests, checks) %}
{%- set guards = {
    'raw': 'the raw mean',
    'cuped': 'the uncapped cuped mean',
    'top_tier': 'the top tier of spenders',
    'second_tier': 'the second-highest tier of spenders',
    'third_tier': 'the third-highest tier of spenders',
    'top_forecast': 'the units forecast to be the largest',
    'beyond_cap': 'the number of units above the cap',
} %}
{%- set has_forecast = "method in ('forecast', 'precision_weighted')" %}
{%- set others = {'forecast': ['muted_share'], 'post_stratified': ['lift', 'p_value'], 'post_stratified_exposed': ['effect', 'lift']} %}
{%- for guard in guards %}
    {%- do others.update({guard: ['effect', 'lift', 'p_value']}) %}
{%- endfor %}
{%- do others.top_forecast.extend(['corrected_z_score', 'lift_lower', 'lift_upper']) %}

with failures as (
    select tested.analysis_id, {{ poststrat.join_texts('checks.check_name', "', '", 'checks.check_name') }} as failed_checks
    from (select distinct analysis_id, experiment_id, metric from {{ tests }} where slice_kind = 'whole') as tested
    inner join {{ checks }} as checks on tested.experiment_id = checks.experiment_id
    where checks.status = 'fail' and coalesce(checks.metric, tested.metric) = tested.metric
    group by tested.analysis_id
),

checked as (
    select readouts.*, failures.failed_checks, failures.failed_checks is not null as has_failed
    from ({{ poststrat.readouts(tests, others) }}) as readouts
    left join failures on readouts.analysis_id = failures.analysis_id
),

comparisons as (
    {{ poststrat.significance('checked') }}
),

guarded as {{ poststrat.once() }} (
    select
        *,
        case
            {%- for guard, subject in guards.items() %}
            when {{ guard }}_p_value < alpha and {{ guard }}_effect * effect < 0
                {{ 'and ' ~ has_forecast if guard in ['top_forecast', 'beyond_cap'] }}
                then '{{ subject }} moved the other way (' || {{ poststrat.show_change(guard ~ '_lift') }}
                    || ', ' || {{ poststrat.show_p(guard ~ '_p_value') }} || ')'
            {%- endfor %}
            -- So few units seldom reach significance. It is enough that they lean the other way, by enough to matter.
            when {{ has_forecast }} and top_forecast_corrected_z_score * sign(effect) < -0.3 and case
                when effect > 0 then (1 - forecast_muted_share) * lift_lower + forecast_muted_share * top_forecast_lift_lower < 0
                else (1 - forecast_muted_share) * lift_upper + forecast_muted_share * top_forecast_lift_upper > 0
            end
                then 'the units forecast to be the largest lean the other way (' || {{ poststrat.show_change('top_forecast_lift') }}
                    || ', ' || {{ poststrat.show_p('top_forecast_p_value') }} || '), and the '
                    || {{ poststrat.show_percent('forecast_muted_share') }} || ' of the total that is muted could outweigh the rest'
            when method = 'post_stratified' and post_stratified_exposed_effect * effect < 0
                then 'the exposed units, weighted as they came, moved the other way ('
                    || {{ poststrat.show_change('post_stratified_exposed_lift') }} || ')'
        end as objection
    from comparisons
)

select
    *,
    case
        when has_failed or status <> 'ok' then 'invalid'
        when not has_ended and not (stopping_rule = 'sequential' and is_significant) then 'running'
        when not is_significant then 'inconclusive'
        when objection is not null then 'review'
        when (effect > 0) = lower_is_better then 'loss'
        else 'win'
    end as verdict
from guarded
{% endmacro %}
