{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

with experiments as (
    select * from {{ ref('poststrat', 'int_poststrat__experiments') }}
    where state = 'started'
),

arms as (
    select
        experiments.experiment_number,
        variants.variant,
        variants.arm_share,
        experiments.arms - 1 as degrees
        {%- for name, condition in [
            ('assigned_units', 'true'),
            ('two_arm_units', 'unit_rows.in_two_arms'),
            ('early_units', 'unit_rows.is_early'),
            ('observed', 'unit_rows.left_on > experiments.as_of'),
        ] %},
        {{ poststrat.to_float('coalesce(sum(case when ' ~ condition ~ ' then unit_rows.units end), 0)') }} as {{ name }}
        {%- endfor %}
    from experiments
    inner join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants
        on experiments.experiment_id = variants.experiment_id
    left join {{ ref('poststrat', 'int_poststrat__units') }} as unit_rows
        on experiments.experiment_number = unit_rows.experiment_number and variants.arm = unit_rows.arm
    group by experiments.experiment_number, variants.variant, variants.arm_share, experiments.arms
),

cells as (
    select
        *,
        arm_share * sum(observed) over (partition by experiment_number) as expected
    from arms
),

split_tests as (
    {{ poststrat.chi_square_test('(select * from cells where expected > 0) as filled_cells', ['experiment_number']) }}
),

splits as (
    select
        cells.experiment_number,
        max(split_tests.p_value) as p_value,
        sum(cells.assigned_units) as assigned_units,
        sum(cells.two_arm_units) as two_arm_units,
        sum(cells.early_units) as early_units,
        {{ poststrat.join_texts(
            "variant || ' has ' || " ~ poststrat.show_count('observed', 'unit') ~ " || ' (' || "
            ~ poststrat.show_number('expected') ~ " || ' expected)'",
            "', '",
            'variant',
        ) }} as arm_sizes
    from cells
    left join split_tests on cells.experiment_number = split_tests.experiment_number
    group by cells.experiment_number
)

select
    experiment_number,
    'sample_ratio' as check_name,
    case when p_value >= 0.001 then 'pass' else 'fail' end as status,
    p_value as check_value,
    case
        when p_value is null and assigned_units > 0
            then 'No unit can be analysed: all ' || {{ poststrat.show_number('assigned_units') }}
                || ' were set aside. See early_exposure and multiple_variants.'
        when p_value is null
            then 'No unit can be analysed. Check that the assignments carry this experiment_id and its variants, '
                || 'within its dates.'
        when p_value >= 0.001
            then 'The arms match the planned split: ' || arm_sizes || ', ' || {{ poststrat.show_p('p_value') }} || '.'
        else 'The arms do not match the planned split: ' || arm_sizes || ', ' || {{ poststrat.show_p('p_value') }}
            || '. Correct planned_share if it is wrong; otherwise find where units are lost, and run the test again.'
    end as message
from splits

{%- for name, set_aside, reason, advice in [
    (
        'multiple_variants', 'two_arm_units', 'assigned to more than one variant',
        'Check that assignment is stable for each unit_id, and that the split was not changed during the test.',
    ),
    (
        'early_exposure', 'early_units', 'first assigned before start_date',
        'Their pre-period was treated: move start_date back to the real start, '
        ~ 'or give a restarted test a new experiment_id and a new split.',
    ),
] %}
{%- set share = set_aside ~ ' / nullif(assigned_units, 0)' %}

union all

select
    experiment_number,
    '{{ name }}' as check_name,
    case
        when 10 * {{ set_aside }} > assigned_units then 'fail' when 100 * {{ set_aside }} > assigned_units then 'warn' else 'pass'
    end as status,
    {{ share }} as check_value,
    {{ poststrat.show_number(set_aside) }} || ' of ' || {{ poststrat.show_number('assigned_units') }} || ' units ('
    || {{ poststrat.show_percent('coalesce(' ~ share ~ ', 0)') }} || ') were {{ reason }} and set aside.'
    || case when 100 * {{ set_aside }} > assigned_units then ' {{ advice }}' else '' end as message
from splits
{%- endfor %}
