{#-
    Literal bounds let a warehouse skip partitions, where a join on a range does not. So the days to read are worked
    out in SQL, fetched as a model compiles, and pasted in. They only narrow the scans: joins decide what counts.
-#}

{#- The filter on staged events for some [first day, day after the last]. A zoned column is bounded as it is stored. -#}
{% macro events_within(periods) -%}
    (1 = 0{% for since, until in periods %}
        or (event_at >= {{ poststrat.midnight(since) }} and event_at < {{ poststrat.midnight(until) }})
    {%- endfor %})
    and (zoned_at is null{% for since, until in periods %}
        or (zoned_at >= {{ poststrat.zoned_midnight(since) }} and zoned_at < {{ poststrat.zoned_midnight(until) }})
    {%- endfor %})
{%- endmacro %}


{#- The periods that cover all the days that the experiments read. Only the 20 longest gaps between them are skipped. -#}
{% macro days_in_use(experiments) %}
    {% set query %}
        with periods as (
            select
                pre_period_start,
                max(window_end) as window_end,
                {{ poststrat.days_between(
                    'max(max(window_end)) over (order by pre_period_start rows between unbounded preceding and 1 preceding)',
                    'pre_period_start',
                ) }} as gap_before
            from {{ experiments }}
            where state <> 'kept'
            group by pre_period_start
        ),

        ranked as (
            select *, row_number() over (order by gap_before desc nulls last) as place from periods
        ),

        stretches as (
            select
                *,
                count(case when gap_before > 0 and place <= 20 then 1 end)
                    over (order by pre_period_start rows unbounded preceding) as stretch
            from ranked
        )

        select min(pre_period_start) as since, max(window_end) as up_to from stretches group by stretch order by stretch
    {% endset %}
    {{ return(poststrat.fetch_rows(experiments, query)) }}
{% endmacro %}


{#-
    Divides windows among passes over the events. Windows with the same dates share a pass, and others get their own,
    whose joins stay small and fast. Past 32 passes or 1,000 totals in a statement, neighbours share one too.

    plan      the table that `windows` reads
    windows   window_number (in the order of the dates), period_start, period_end, and the days from uncut_start up to
              uncut_end, inside which none of its spans starts or ends
    totals    how many totals a pass adds up

    A pass has its windows' `numbers`, and reads `weeks` from the history and the `odd_days` around them from the events.
-#}
{% macro plan_passes(plan, windows, totals) %}
    {% set query %}
        with date_sets as (
            select
                period_start, uncut_start, uncut_end, period_end,
                min(window_number) as first_number,
                max(window_number) as last_number,
                ntile({{ [[1000 // [totals, 1] | max, 32] | min, 1] | max }}) over (order by min(window_number)) as pass_number
            from ({{ windows }}) as windows
            group by period_start, uncut_start, uncut_end, period_end
        ),

        passes as (
            select
                min(first_number) as first_number,
                max(last_number) as last_number,
                min(period_start) as period_start,
                {{ poststrat.week_of(poststrat.add_days('max(uncut_start)', 6)) }} as weeks_start,
                {{ poststrat.week_of('min(uncut_end)') }} as weeks_end,
                max(period_end) as period_end
            from date_sets
            group by pass_number
        )

        select
            first_number,
            last_number,
            period_start,
            case when weeks_start < weeks_end then weeks_start else period_start end as weeks_start,
            case when weeks_start < weeks_end then weeks_end else period_start end as weeks_end,
            period_end
        from passes
        order by first_number
    {% endset %}
    {% set passes = [] %}
    {#- With nothing to total, an empty pass keeps the SQL valid. -#}
    {% for first, last, since, weeks_start, weeks_end, until in poststrat.fetch_rows(plan, query) or [[1, 0] + ['1900-01-01'] * 4] %}
        {% do passes.append({
            'numbers': first ~ ' and ' ~ last,
            'weeks': [weeks_start, weeks_end],
            'odd_days': [[since, weeks_start], [weeks_end, until]],
        }) %}
    {% endfor %}
    {{ return(passes) }}
{% endmacro %}


{#- The events of a pass. A week of the history stands in for a unit's events in it, as one event at its start. -#}
{% macro pass_events(pass, events, history, metrics) %}
    {%- set values %}{% for metric in metrics %}, value_{{ metric.number }}{% endfor %}{% endset %}
    select unit_id, event_at, is_whole_day{{ values }}
    from {{ events }}
    where is_counted and {{ poststrat.events_within(pass.odd_days) }}
    union all
    select unit_id, {{ poststrat.to_timestamp('week_start') }}, false{{ values }}
    from {{ history }}
    where week_start >= {{ poststrat.date_literal(pass.weeks[0]) }} and week_start < {{ poststrat.date_literal(pass.weeks[1]) }}
{% endmacro %}
