{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

with counts as (
    select
        experiment_number,
        {%- for name, condition in [
            ('assigned_units', 'true'),
            ('two_arm_units', 'in_two_arms'),
            ('tied_units', 'is_tied'),
            ('early_units', 'is_early'),
            ('mixed_units', 'is_analysed and mixed_segment is not null'),
        ] %}
        {{ poststrat.to_float('sum(case when ' ~ condition ~ ' then units else 0 end)') }} as {{ name }},
        {%- endfor %}
        min(mixed_segment) as mixed_segment
    from {{ ref('poststrat', 'int_poststrat__units') }}
    group by experiment_number
),

experiments as (
    select
        experiments.experiment_number,
        experiments.as_of,
        {%- for name in ['assigned_units', 'two_arm_units', 'tied_units', 'early_units', 'mixed_units'] %}
        coalesce(counts.{{ name }}, 0) as {{ name }},
        {%- endfor %}
        counts.mixed_segment,
        coalesce(counts.assigned_units > 0.9 * platform.assigned_units, false) as has_everyone
    from {{ ref('poststrat', 'int_poststrat__experiments') }} as experiments
    left join counts on experiments.experiment_number = counts.experiment_number
    left join counts as platform on platform.experiment_number = 0
    where experiments.state = 'started'
),

-- Entry may fade away, run out of units, or be closed after a week or more. None of those is a fault.
lapses as (
    select
        days.experiment_number,
        days.read_on
    from {{ ref('poststrat', 'int_poststrat__days') }} as days
    inner join experiments on days.experiment_number = experiments.experiment_number
    where
        days.metric_number = 0 and days.is_daily and not experiments.has_everyone
        and (
            (
                days.is_missing and days.day_rows = 0 and days.stopped_abruptly
                and not (days.is_after_last and days.filled_days >= 7 and days.gap_days >= 7)
            )
            or (days.read_on = experiments.as_of and days.day_rows > 0 and (days.is_short or days.ends_early))
        )
),

listings as (
    {{ poststrat.list_days('lapses', ['experiment_number']) }}
)

select
    experiments.experiment_number,
    {{ poststrat.to_text("'assignment_coverage'") }} as check_name,
    case when listings.days > 0 then 'warn' else 'pass' end as status,
    coalesce(listings.days, 0) as check_value,
    coalesce(
        'The assignments are missing or partly loaded on ' || listings.listed || ', after coming in steadily. '
        || 'Units that joined then are left out or counted late: load them, unless entry was closed on purpose.',
        'The assignments show no break.'
    ) as message
from experiments
left join listings on experiments.experiment_number = listings.experiment_number

{%- for name, counted, fate, advice in [
    (
        'multiple_variants', 'two_arm_units',
        "' were assigned to more than one variant. Each stays in its first, except ' || " ~ poststrat.show_number('tied_units')
        ~ " || ' set aside for entering two at the same moment.'",
        'They blur the difference between the arms: check that assignment is stable for each unit_id, and that the flag stayed on.',
    ),
    (
        'early_exposure', 'early_units', "' were first assigned before start_date and set aside.'",
        'Their pre-period was treated: move start_date back to the real start, '
        ~ 'or give a restarted test a new experiment_id and a new split.',
    ),
] %}
{%- set share = counted ~ ' / nullif(assigned_units, 0)' %}

union all

select
    experiment_number,
    '{{ name }}' as check_name,
    case
        when 10 * {{ counted }} > assigned_units then 'fail' when 100 * {{ counted }} > assigned_units then 'warn' else 'pass'
    end as status,
    {{ share }} as check_value,
    {{ poststrat.show_number(counted) }} || ' of ' || {{ poststrat.show_number('assigned_units') }} || ' units ('
    || {{ poststrat.show_percent('coalesce(' ~ share ~ ', 0)') }} || ')' || {{ fate }}
    || case when 100 * {{ counted }} > assigned_units then ' {{ advice }}' else '' end as message
from experiments
{%- endfor %}

{%- if poststrat.setting('segments') %}

union all

select
    experiment_number,
    'segment_values' as check_name,
    case when mixed_units > 0 then 'warn' else 'pass' end as status,
    mixed_units as check_value,
    case
        when mixed_units > 0
            then 'The population gives ' || {{ poststrat.show_count('mixed_units', 'analysed unit') }}
                || ' more than one value of a segment column, such as "' || mixed_segment || '", so their value is unknown and '
                || 'they count under null. Give each unit one row, with the value that it had before the test.'
        else 'No unit has two values of a segment column.'
    end as message
from experiments
{%- endif %}
