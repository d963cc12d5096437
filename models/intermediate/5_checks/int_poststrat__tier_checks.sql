{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set analysis = 'experiment_number, metric_number' %}
{%- set tests = ref('poststrat', 'int_poststrat__tests') %}
{%- set guard = ['method', 'lift', 'p_value'] %}

with readouts as (
    select
        *,
        {%- for column in ['method', 'lift', 'p_value'] %}
        case when method in ('forecast', 'precision_weighted') then top_forecast_{{ column }} else top_tier_{{ column }} end
            as top_{{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from ({{ poststrat.readouts(tests, {'top_tier': guard, 'top_forecast': guard, 'pre_period': ['p_value']}) }}) as with_guards
),

top_tier_groups as (
    select
        statistics.*,
        analyses.experiment_number,
        analyses.metric_number
    from {{ ref('poststrat', 'int_poststrat__group_statistics') }} as statistics
    inner join {{ ref('poststrat', 'int_poststrat__analyses') }} as analyses on statistics.analysis_id = analyses.analysis_id
    where statistics.method in ('top_tier', 'top_forecast') and analyses.slice_kind = 'whole'
),

tier_groups as (
    select
        *,
        units as observed,
        analysed_share * sum(units) over (partition by analysis_id, arm) as expected,
        (count(*) over (partition by analysis_id, arm) - 1) * (count(*) over (partition by analysis_id, group_number) - 1)
            as degrees
    from top_tier_groups
    where method = 'top_tier'
),

-- A heavy tail hides a shift in the mean, but not one in how the arms spread over the tiers.
spread_tests as (
    {{ poststrat.chi_square_test('tier_groups', ['experiment_number', 'metric_number']) }}
),

balance as (
    select {{ analysis }}, {{ poststrat.clip('(min(p_value) * count(p_value))', '1') }} as p_value
    from (
        select {{ analysis }}, p_value from spread_tests
        union all
        select {{ analysis }}, pre_period_p_value as p_value from readouts
    ) as all_tests
    group by {{ analysis }}
),

-- The tiers of a forecast are scaled back up to their part of the total.
{%- set tier = 'over (partition by analysis_id, method, group_number)' %}
tier_parts as (
    select
        *,
        analysed_share * case
            when method = 'top_forecast' then sum(raw_size) {{ tier }} / nullif(sum(kept_size) {{ tier }}, 0) else 1
        end as part,
        max(case when arm = 1 then adjusted_mean end) {{ tier }} as control_mean
    from top_tier_groups
),

-- What the top viable tier and all the others add to the effect and to the control mean, per analysed unit.
parts as (
    select
        analysis_id,
        method,
        arm,
        {%- for part, weight in [('top', 1), ('rest', 0)] %}
        sum(case when weight = {{ weight }} then part * (adjusted_mean - control_mean) end) as {{ part }}_effect,
        abs(sum(case when weight = {{ weight }} then part * control_mean end)) as {{ part }}_baseline,
        {%- endfor %}
        max(case when weight = 1 then group_units end) as top_units
    from tier_parts
    group by analysis_id, method, arm
),

findings as (
    select
        readouts.*,
        parts.top_units,
        parts.rest_effect,
        parts.rest_effect / nullif(parts.rest_baseline, 0) as rest_lift,
        parts.top_effect / nullif(parts.top_effect + parts.rest_effect, 0) as top_share,
        case
            -- At alpha, chance alone would warn on one comparison in twenty.
            when not coalesce(readouts.top_p_value * (readouts.arms - 1) < 0.01, false) then null
            when abs(parts.top_effect) > abs(parts.rest_effect) and readouts.targets_tail then null
            when parts.top_effect * parts.rest_effect < 0 then 'runs the other way among'
            when
                abs(parts.top_effect) > abs(parts.rest_effect)
                and abs(parts.top_effect) * parts.rest_baseline >= 2 * abs(parts.rest_effect) * parts.top_baseline
                then 'sits mostly in'
        end as finding
    from readouts
    left join parts
        on readouts.analysis_id = parts.analysis_id and readouts.arm = parts.arm and readouts.top_method = parts.method
),

ranked as (
    select
        *,
        row_number() over (partition by analysis_id order by finding nulls last, top_p_value nulls last, arm) as place,
        ' top ' || {{ poststrat.show_number('top_units') }} || ' spenders: ' || {{ poststrat.show_change('top_lift') }}
        || ' there (' || {{ poststrat.show_p('top_p_value') }} || ') and ' || {{ poststrat.show_change('rest_lift') }}
        || ' among the rest.' as numbers
    from findings
)

select
    {{ analysis }},
    'tail_concentration' as check_name,
    case when finding is null then 'pass' else 'warn' end as status,
    case when top_p_value is not null then top_share end as check_value,
    case
        when rest_effect is null or top_p_value is null then 'The top spenders cannot be tested apart from the rest.'
        when finding is null then 'For ' || variant || ', nothing unexpected among the' || numbers
        else 'The effect of ' || variant || ' ' || finding || ' the' || numbers
            || ' Capped and weighted methods mute them, so read cuped too, and set targets_tail on tests aimed at them.'
    end as message
from ranked
where place = 1

union all

select
    {{ analysis }},
    'pre_period_balance' as check_name,
    case when p_value < 0.001 then 'warn' else 'pass' end as status,
    p_value as check_value,
    case
        when p_value is null then 'The pre-period has nothing to compare.'
        when p_value < 0.001
            then 'The arms already differed before the start, ' || {{ poststrat.show_p('p_value') }}
                || '. Do not rely on raw, and check the randomization and whether an earlier test used the same split.'
        else 'The arms were alike before the start, ' || {{ poststrat.show_p('p_value') }} || '.'
    end as message
from balance
