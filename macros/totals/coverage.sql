{#-
    How far each metric's events cover the days from the start of the pre-period up to `period_end`, a column of the plan.

    Selects a row for each experiment_number, metric_number and source_number. Without events, its dates and
    missing_days are null.
-#}
{% macro coverage(plan, input_days, period_end='window_end') %}
select
    *,
    days_before + days_after as missing_days,
    -- Chance leaves days that should have held over 10 events empty far less than one time in a thousand.
    coalesce((days_before + days_after) * event_rows > 10 * days_covered, true) as has_gap,
    coalesce(days_after * event_rows > 10 * days_covered, true) as stops_early
from (
    select
        plan_rows.experiment_number,
        plan_rows.metric_number,
        plan_rows.source_number,
        min(days.read_on) as first_date,
        max(days.read_on) as last_date,
        {{ poststrat.to_float('sum(days.all_rows)') }} as event_rows,
        {{ poststrat.days_between('min(days.read_on)', 'max(days.read_on)') }} + 1 as days_covered,
        {{ poststrat.days_between('plan_rows.pre_period_start', 'min(days.read_on)') }} as days_before,
        {{ poststrat.days_between('max(days.read_on)', 'plan_rows.' ~ period_end) }} - 1 as days_after
    from (
        select experiment_number, metric_number, outcome_source as source_number, pre_period_start, {{ period_end }}
        from {{ plan }}
        union all
        select experiment_number, metric_number, divisor_source, pre_period_start, {{ period_end }}
        from {{ plan }}
        where is_ratio and divisor_source <> outcome_source
    ) as plan_rows
    left join {{ input_days }} as days
        on
            plan_rows.source_number = days.source_number
            and days.read_on >= plan_rows.pre_period_start and days.read_on < plan_rows.{{ period_end }}
    group by
        plan_rows.experiment_number, plan_rows.metric_number, plan_rows.source_number, plan_rows.pre_period_start,
        plan_rows.{{ period_end }}
) as covered
{% endmacro %}
