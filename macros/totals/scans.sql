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


{#- A pass over fewer days has smaller, faster joins and groups. These limits keep a statement's size in bounds. -#}
{% macro most_passes(totals) %}
    {{ return([[1000 // [totals, 1] | max, 20] | min, 1] | max) }}
{% endmacro %}


{#- The days that the experiments read `since` a column, in at most `most` periods: a week each, or else cut at the longest gaps. -#}
{% macro days_in_use(experiments, since, most=20) %}
    {% set week_start = poststrat.add_days(poststrat.week_of(since), '7 * weeks.number') %}
    {% set query %}
        with weeks as (
            select
                greatest(week_start, min({{ since }})) as period_start,
                least({{ poststrat.add_days('week_start', 7) }}, max(window_end)) as period_end
            from (
                select {{ since }}, window_end, {{ week_start }} as week_start
                from {{ experiments }}
                cross join ({{ poststrat.numbers(1100) }}) as weeks
                where state <> 'kept'
            ) as experiment_weeks
            where week_start < window_end
            group by week_start
        ),

        gaps as (
            select *, {{ poststrat.days_between('lag(period_end) over (order by period_start)', 'period_start') }} as gap
            from weeks
        ),

        cuts as (
            select *, row_number() over (order by gap desc nulls first, period_start desc) as place from gaps
        ),

        numbered as (
            select *, count(case when place <= {{ most }} then 1 end) over (order by period_start rows unbounded preceding) as part
            from cuts
        )

        select min(period_start) as first_day, max(period_end) as day_after from numbered group by part order by part
    {% endset %}
    {{ return(poststrat.fetch_rows(experiments, query) or [['1900-01-01'] * 2]) }}
{% endmacro %}


{#-
    Divides windows among passes over the events. Those with the same dates share a pass, and past most_passes so do
    their neighbours.

    plan      the table that `windows` reads
    windows   window_number (in the order of the dates), period_start, period_end, and the days from uncut_start up to
              uncut_end, inside which its spans start or end only on Mondays; and history_start, from which whole
              weeks are wanted up to period_start, if that is earlier and the latter is a Monday
    totals    how many totals a pass adds up

    A pass has its windows' `numbers`, and reads `weeks` from the history and the `odd_days` around them from the events.
-#}
{% macro plan_passes(plan, windows, totals) %}
    {% set query %}
        with date_sets as (
            select
                period_start, uncut_start, uncut_end, period_end,
                min(history_start) as history_start,
                min(window_number) as first_number,
                max(window_number) as last_number,
                ntile({{ poststrat.most_passes(totals) }}) over (order by min(window_number)) as pass_number
            from ({{ windows }}) as windows
            group by period_start, uncut_start, uncut_end, period_end
        ),

        passes as (
            select
                min(first_number) as first_number,
                max(last_number) as last_number,
                min(history_start) as history_start,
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
            history_start,
            period_start,
            case when weeks_start < weeks_end then weeks_start else period_start end as weeks_start,
            case when weeks_start < weeks_end then weeks_end else period_start end as weeks_end,
            period_end
        from passes
        order by first_number
    {% endset %}
    {% set passes = [] %}
    {#- With nothing to total, an empty pass keeps the SQL valid. -#}
    {% for first, last, oldest, since, weeks_start, weeks_end, until in poststrat.fetch_rows(plan, query) or [[1, 0] + ['1900-01-01'] * 5] %}
        {% do passes.append({
            'numbers': first ~ ' and ' ~ last,
            'weeks': [[oldest, since], [weeks_start, weeks_end]],
            'odd_days': [[since, weeks_start], [weeks_end, until]],
        }) %}
    {% endfor %}
    {{ return(passes) }}
{% endmacro %}


{#- The events of a pass. A week of the history stands in for a unit's events in it, as one event at its start. -#}
{% macro pass_events(pass, events, history, metrics) %}
    {%- set values %}{% for metric in metrics %}, value_{{ metric.number }}{% endfor %}{% endset %}
    select unit_id, event_at{{ values }}
    from {{ events }}
    where is_counted and {{ poststrat.events_within(pass.odd_days) }}
    union all
    select unit_id, {{ poststrat.to_timestamp('week_start') }}{{ values }}
    from {{ history }}
    where {% for since, until in pass.weeks %}{{ ' or ' if not loop.first -}}
        (week_start >= {{ poststrat.date_literal(since) }} and week_start < {{ poststrat.date_literal(until) }})
    {%- endfor %}
{% endmacro %}
