{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set analysis = 'experiment_number, metric_number' %}

with readouts as (
    {{ poststrat.readouts(
        ref('poststrat', 'int_poststrat__tests'), {'top_tier': ['lift', 'p_value'], 'pre_period': ['p_value']}
    ) }}
),

top_tier_groups as (
    select
        statistics.*,
        analyses.experiment_number,
        analyses.metric_number
    from {{ ref('poststrat', 'int_poststrat__group_statistics') }} as statistics
    inner join {{ ref('poststrat', 'int_poststrat__analyses') }} as analyses on statistics.analysis_id = analyses.analysis_id
    where statistics.method = 'top_tier' and analyses.slice_kind = 'whole'
),

tier_groups as (
    select
        *,
        units as observed,
        analysed_share * sum(units) over (partition by analysis_id, arm) as expected,
        (count(*) over (partition by analysis_id, arm) - 1) * (count(*) over (partition by analysis_id, group_number) - 1)
            as degrees,
        max(case when arm = 1 then adjusted_mean end) over (partition by analysis_id, group_number) as control_mean
    from top_tier_groups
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

-- What the top viable tier and all the others add to the effect and to the control mean, per analysed unit.
parts as (
    select
        analysis_id,
        arm,
        {%- for part, weight in [('top', 1), ('rest', 0)] %}
        sum(case when weight = {{ weight }} then analysed_share * (adjusted_mean - control_mean) end) as {{ part }}_effect,
        abs(sum(case when weight = {{ weight }} then analysed_share * control_mean end)) as {{ part }}_baseline,
        {%- endfor %}
        max(case when weight = 1 then group_units end) as top_units
    from tier_groups
    group by analysis_id, arm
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
            when not coalesce(readouts.top_tier_p_value * (readouts.arms - 1) < 0.01, false) then null
            when abs(parts.top_effect) > abs(parts.rest_effect) and readouts.targets_tail then null
            when parts.top_effect * parts.rest_effect < 0 then 'runs the other way among'
            when
                abs(parts.top_effect) > abs(parts.rest_effect)
                and abs(parts.top_effect) * parts.rest_baseline >= 2 * abs(parts.rest_effect) * parts.top_baseline
                then 'sits mostly in'
        end as finding
    from readouts
    left join parts on readouts.analysis_id = parts.analysis_id and readouts.arm = parts.arm
),

ranked as (
    select
        *,
        row_number() over (partition by analysis_id order by finding nulls last, top_tier_p_value nulls last, arm) as place,
        ' top ' || {{ poststrat.show_number('top_units') }} || ' spenders: ' || {{ poststrat.show_change('top_tier_lift') }}
        || ' there (' || {{ poststrat.show_p('top_tier_p_value') }} || ') and ' || {{ poststrat.show_change('rest_lift') }}
        || ' among the rest.' as numbers
    from findings
)

select
    {{ analysis }},
    'tail_concentration' as check_name,
    case when finding is null then 'pass' else 'warn' end as status,
    case when top_tier_p_value is not null then top_share end as check_value,
    case
        when rest_effect is null or top_tier_p_value is null then 'The top spenders cannot be tested apart from the rest.'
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
