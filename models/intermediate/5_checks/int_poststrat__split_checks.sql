{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set by_arm = 'partition by experiment_number, arm' %}

with entries as (
    select
        experiment_number,
        joined_on,
        arm,
        {{ poststrat.to_float('sum(units)') }} as units
    from {{ ref('poststrat', 'int_poststrat__units') }}
    where is_analysed
    group by experiment_number, joined_on, arm
),

-- Every declared arm on every day on which units joined. An experiment without any has one day, which is null.
cells as (
    select
        experiments.experiment_number,
        experiments.arms,
        variants.arm,
        variants.variant,
        variants.arm_share,
        entries.joined_on,
        coalesce(sum(case when entries.arm = variants.arm then entries.units end), 0) as arm_units,
        coalesce(sum(entries.units), 0) as day_units
    from {{ ref('poststrat', 'int_poststrat__experiments') }} as experiments
    inner join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
        on experiments.experiment_id = variants.experiment_id
    left join entries on experiments.experiment_number = entries.experiment_number
    where experiments.state = 'started'
    group by
        experiments.experiment_number, experiments.arms, variants.arm, variants.variant, variants.arm_share, entries.joined_on
),

totals as (
    select
        *,
        sum(arm_units) over ({{ by_arm }}) as observed,
        sum(day_units) over ({{ by_arm }}) as all_units,
        sum(arm_units) over ({{ by_arm }} order by joined_on desc rows unbounded preceding) as arm_units_since,
        sum(day_units) over ({{ by_arm }} order by joined_on desc rows unbounded preceding) as units_since,
        count(*) over ({{ by_arm }}) as days
    from cells
),

-- Each arm's share from a day on, and on that day alone, against its share on the other days.
contrasts as {{ poststrat.once() }} (
    select
        *,
        sqrt({{ poststrat.deviance([
            ('hits', 'units * observed / all_units'),
            ('units - hits', 'units * (all_units - observed) / all_units'),
            ('observed - hits', '(all_units - units) * observed / all_units'),
            ('all_units - units - observed + hits', '(all_units - units) * (all_units - observed) / all_units'),
        ]) }}) as z_score
    from (
        select
            totals.*,
            ways.number as way,
            case when ways.number = 0 then totals.arm_units_since else totals.arm_units end as hits,
            case when ways.number = 0 then totals.units_since else totals.day_units end as units
        from totals
        cross join ({{ poststrat.numbers(2) }}) as ways
    ) as both_ways
),

-- The strongest contrast is on the first row of each experiment, and each arm has one row.
arms as (
    select
        *,
        arms - 1 as degrees,
        arm_share * all_units as expected
    from (
        select
            *,
            -- Rounding must not choose between contrasts that are the same.
            row_number() over ({{ by_arm }} order by floor(z_score * 1e6 + 0.5) desc, way asc, joined_on asc) as arm_place,
            row_number() over (
                partition by experiment_number order by floor(z_score * 1e6 + 0.5) desc, way asc, joined_on asc, arm desc
            ) as place
        from contrasts
    ) as ranked
    where arm_place = 1
),

size_tests as (
    {{ poststrat.chi_square_test('(select * from arms where expected > 0) as filled_arms', ['experiment_number']) }}
),

changes as (
    select
        experiment_number,
        {%- for column in ['arms', 'days', 'variant', 'joined_on', 'way', 'hits', 'units', 'observed', 'all_units', 'z_score'] %}
        max(case when place = 1 then {{ column }} end) as {{ column }},
        {%- endfor %}
        {{ poststrat.join_texts(
            "variant || ' has ' || " ~ poststrat.show_count('observed', 'unit') ~ " || ' (' || "
            ~ poststrat.show_number('expected') ~ " || ' expected)'",
            "', '",
            'variant',
        ) }} as arm_sizes
    from arms
    group by experiment_number
),

splits as {{ poststrat.once() }} (
    select
        changes.*,
        size_tests.p_value,
        -- Bonferroni's correction, for two contrasts a day and each arm. Two arms mirror each other.
        2 * {{ poststrat.normal_tail('changes.z_score') }} * greatest(2 * changes.days - 3, 1)
        * case when changes.arms = 2 then 1 else changes.arms end as change_p_value
    from changes
    left join size_tests on changes.experiment_number = size_tests.experiment_number
)

select
    experiment_number,
    'sample_ratio' as check_name,
    case when p_value >= 0.001 and change_p_value >= 0.001 then 'pass' else 'fail' end as status,
    case when change_p_value < 0.001 then change_p_value else p_value end as check_value,
    case
        when p_value is null
            then 'No unit can be analysed. Check that the assignments carry this experiment_id and its variants, within its '
                || 'dates, and see early_exposure and multiple_variants for units that were set aside.'
        when change_p_value < 0.001
            then 'The split changed on ' || {{ poststrat.to_text('joined_on') }} || ': ' || variant || ' got '
                || {{ poststrat.show_percent('hits / units') }} || ' of the units that joined '
                || case when way = 0 then 'from then on' else 'that day' end || ' and '
                || {{ poststrat.show_percent('(observed - hits) / (all_units - units)') }} || ' of the others, '
                || {{ poststrat.show_p('change_p_value') }} || '. The arms have been in the test for different times, so they '
                || 'cannot be compared. Analyse the units of each steady split as an experiment of their own, '
                || 'or run the test again.'
        when p_value >= 0.001
            then 'The arms match the planned split: ' || arm_sizes || ', ' || {{ poststrat.show_p('p_value') }} || '.'
        else 'The arms do not match the planned split: ' || arm_sizes || ', ' || {{ poststrat.show_p('p_value') }}
            || '. Find where units are lost or assigned twice, and run the test again.'
    end as message
from splits
