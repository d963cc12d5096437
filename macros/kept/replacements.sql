{#- An experiment's recompute_reason, in words. -#}
{% macro recompute_reason() -%}
    case recompute_reason
        when 'forced' then 'poststrat_recompute names it'
        when 'edited' then 'the experiment, its thresholds or one of its metrics was edited'
        when 'not_ended' then 'the build stops before its end_date'
        when 'replayed' then 'replays of it were asked for'
        when 'refreshed' then 'this is a full refresh'
        else 'rows of its days were loaded, changed or deleted'
    end
{%- endmacro %}


{#- Selects the check `replaced_result`. If no verdict or lift has changed, it is that of any earlier replacement. -#}
{% macro replacement_checks(experiments, tests, findings) %}
{%- set said = "variant || ' on ' || metric || ' was ' || verdict || case when lift is null then '' else ' at ' || "
    ~ poststrat.show_change('lift') ~ ' end' %}
select experiments.experiment_id, {{ poststrat.to_text('null') }} as metric, experiments.as_of, 'replaced_result' as check_name,
    'warn' as status, case when changed.changes > 0 then changed.lift else earlier.value end as value,
    case
        when changed.changes > 0
            then 'This replaces the result kept on ' || {{ poststrat.to_text('changed.kept_on') }} || ', because '
                || {{ poststrat.recompute_reason() }} || '. Then, with data to ' || {{ poststrat.to_text('changed.as_of') }} || ', '
                || changed.listed || '. Look again at any decision that rested on it.'
        else earlier.message
    end as message
from (
    select
        experiment_id, max(kept_on) as kept_on, max(as_of) as as_of, count(case when differs then 1 end) as changes,
        max(case when place = 1 then lift end) as lift,
        {{ poststrat.join_texts('case when place <= 10 and (is_primary_metric or differs) then ' ~ said ~ ' end', "'; '", 'place') }} as listed
    from (
        select
            kept.*,
            not coalesce(
                kept.verdict = fresh.verdict and abs(coalesce(kept.lift, 0) - coalesce(fresh.lift, 0)) < 1e-9 * (1 + abs(coalesce(kept.lift, 0))),
                false
            ) as differs,
            row_number() over (
                partition by kept.experiment_id
                order by kept.is_primary_metric desc, coalesce(kept.verdict = fresh.verdict, false), kept.metric, kept.variant
            ) as place
        from ({{ poststrat.kept_rows(
            'decisions', ['experiment_id', 'metric', 'variant', 'is_primary_metric', 'as_of', 'kept_on', 'verdict', 'lift'], experiments, 'started'
        ) }}) as kept
        left join ({{ poststrat.verdicts(tests, findings) }}) as fresh
            on {{ poststrat.same_keys('kept', 'fresh', ['experiment_id', 'metric', 'variant']) }}
    ) as compared
    group by experiment_id
) as changed
inner join {{ experiments }} as experiments on changed.experiment_id = experiments.experiment_id
left join ({{ poststrat.kept_rows('checks', ['experiment_id', 'check_name', 'value', 'message'], experiments, 'started') }}) as earlier
    on changed.experiment_id = earlier.experiment_id and earlier.check_name = 'replaced_result'
where changed.changes > 0 or earlier.message is not null
{% endmacro %}
