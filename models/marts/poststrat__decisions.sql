{{ config(enabled=poststrat.is_on()) }}

with judged as (
    {{ poststrat.verdicts(ref('poststrat', 'int_poststrat__tests'), ref('poststrat', 'poststrat__checks')) }}
),

verdicts as {{ poststrat.once() }} (
    select
        *,
        case
            when lift is null then {{ poststrat.show_number('effect', 4) }} || ' per unit'
            else {{ poststrat.show_change('lift') }}
        end
        || ' (' || case
            when adjusted_lift_lower is not null and adjusted_lift_upper is not null
                then {{ poststrat.show_change('adjusted_lift_lower') }}
                    || ' to ' || {{ poststrat.show_change('adjusted_lift_upper') }}
            else {{ poststrat.show_p('adjusted_p_value') }}
        end
        || case when method <> 'raw' and raw_lift is not null then '; raw ' || {{ poststrat.show_change('raw_lift') }} else '' end
        || ')' as change
    from judged
),

computed as (
    select
        {{ poststrat.comparison_key('verdicts') }} as comparison_key,
        experiment_id,
        metric,
        as_of,
        start_date,
        end_date,
        variant,
        role = 'primary' as is_primary_metric,
        lower_is_better,
        {{ poststrat.to_text('verdict') }} as verdict,
        case
            when failed_checks is not null
                then 'Do not use this result: it failed ' || failed_checks || '; the message of each check says what to do.'
            when status = 'too_few_units' then 'There is no test: an arm has fewer than two units, or nothing to divide by.'
            when status <> 'ok' then 'There is no test: ' || metric || ' does not vary among the units.'
            when verdict = 'running'
                then case
                    when end_date is null then 'No decision until the experiment has an end_date and reaches it'
                    when stopping_rule = 'sequential'
                        then 'No decision until the evidence is stronger or the test ends on '
                            || {{ poststrat.to_text('end_date') }}
                    else 'No decision until the test ends on ' || {{ poststrat.to_text('end_date') }}
                end || '; so far ' || variant || ' has changed ' || metric || ' by ' || change || '.'
            when verdict = 'inconclusive'
                then 'The test cannot tell ' || variant || ' from the control on ' || metric
                    || ': the change was ' || change || '.'
            when verdict = 'review'
                then 'Look closer before deciding: ' || variant || ' changed ' || metric || ' by ' || change || ', but '
                    || objection || '.'
            else variant || ' made ' || metric || case when verdict = 'win' then ' better' else ' worse' end
                || ': it changed by ' || change || '.'
        end as reason,
        method,
        lift,
        adjusted_lift_lower as lift_lower,
        adjusted_lift_upper as lift_upper,
        alpha,
        confidence_level,
        p_value,
        adjusted_p_value,
        raw_lift,
        raw_p_value,
        raw_effect * effect < 0 as raw_disagrees,
        post_stratified_lift,
        post_stratified_p_value,
        muted_share
    from verdicts
)

{{ poststrat.with_kept_rows('computed') }}
