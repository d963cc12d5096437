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


{#- Selects the check `replaced_result`. If no verdict, lift or raw effect has changed, it is that of any earlier replacement. -#}
{% macro replacement_checks(experiments, tests, findings) %}
{%- set columns = ['experiment_id', 'metric', 'variant', 'is_primary_metric', 'as_of', 'kept_on', 'verdict', 'lift'] %}
{%- set said = "kept.variant || ' on ' || kept.metric || ' was ' || kept.verdict "
    ~ "|| case when kept.lift is null then '' else ' at ' || " ~ poststrat.show_change('kept.lift') ~ ' end' %}
{%- set is_told = "kept.is_primary_metric or kept.verdict <> coalesce(fresh.verdict, '')" %}
select
    experiments.experiment_id, {{ poststrat.to_text('null') }} as metric, experiments.as_of, 'replaced_result' as check_name,
    'warn' as status, case when compared.differs then compared.lift else earlier.value end as value,
    case
        when compared.differs
            then 'This replaces the result kept on ' || {{ poststrat.to_text('compared.kept_on') }} || ', because '
                || {{ poststrat.recompute_reason() }} || '. Then, with data to ' || {{ poststrat.to_text('compared.as_of') }} || ', '
                || compared.listed || '. Look again at any decision that rested on it.'
        else earlier.message
    end as message
from (
    select
        kept.experiment_id, max(kept.kept_on) as kept_on, max(kept.as_of) as as_of,
        max(case when kept.is_primary_metric then kept.lift end) as lift,
        count(case
            when kept.verdict = fresh.verdict and abs(coalesce(kept.lift, 0) - coalesce(fresh.lift, 0)) < 1e-9
                and coalesce(abs(raws.effect - fresh.raw_effect) <= 1e-9 * (abs(raws.effect) + abs(raws.control_mean)), true) then 1
        end) < count(*) as differs,
        {{ poststrat.join_texts('case when ' ~ is_told ~ ' then ' ~ said ~ ' end', "'; '", said) }} as listed
    from ({{ poststrat.kept_rows('decisions', columns, experiments, 'started') }}) as kept
    left join ({{ poststrat.verdicts(tests, findings) }}) as fresh on {{ poststrat.same_keys('kept', 'fresh', columns[:3]) }}
    left join ({{ poststrat.kept_rows('results', columns[:3] + ['method', 'effect', 'control_mean'], experiments, 'started') }}) as raws
        on {{ poststrat.same_keys('kept', 'raws', columns[:3]) }} and raws.method = 'raw'
    group by kept.experiment_id
) as compared
inner join {{ experiments }} as experiments on compared.experiment_id = experiments.experiment_id
left join ({{ poststrat.kept_rows('checks', ['experiment_id', 'check_name', 'value', 'message'], experiments, 'started') }}) as earlier
    on compared.experiment_id = earlier.experiment_id and earlier.check_name = 'replaced_result'
where compared.differs or earlier.message is not null
{% endmacro %}
