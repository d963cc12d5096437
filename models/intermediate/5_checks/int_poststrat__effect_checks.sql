{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set analysis = 'experiment_number, metric_number' %}

with arms as (
    select
        analysis_id,
        arm,
        max(largest_unit_variance) as largest_unit_variance,
        sum(sum(capped_units)) over (partition by analysis_id) as capped_units
    from {{ ref('poststrat', 'int_poststrat__strata') }}
    group by analysis_id, arm
),

comparisons as (
    select
        readouts.*,
        treatment.capped_units,
        greatest(treatment.largest_unit_variance, control.largest_unit_variance) / (readouts.std_error * readouts.std_error)
            as unit_share,
        case when not readouts.has_ended and (readouts.effect > 0) = readouts.lower_is_better then readouts.p_value end
            as harm_p_value,
        -- Theta, caps and precision weights are pooled over the arms, which pulls a lift towards 0 once the arms differ a lot.
        coalesce(
            readouts.method not in ('raw', 'forecast') and readouts.p_value < readouts.alpha
            and (readouts.lift <= -0.25 or readouts.lift >= 0.5),
            false
        ) as is_large
    from ({{ poststrat.readouts(ref('poststrat', 'int_poststrat__tests'), {'raw': ['lift']}) }}) as readouts
    inner join arms as treatment on readouts.analysis_id = treatment.analysis_id and readouts.arm = treatment.arm
    inner join arms as control on readouts.analysis_id = control.analysis_id and control.arm = 1
),

-- An analysis has one row for each check, which tells of its worst variant.
ranked as (
    select
        *,
        row_number() over (partition by analysis_id order by harm_p_value nulls last, arm) as place_by_harm,
        row_number() over (partition by analysis_id order by is_large desc, abs(lift) desc nulls last, arm) as place_by_size
    from comparisons
),

dominance as (
    select
        {{ analysis }},
        method,
        capped_units,
        max(unit_share) as unit_share,
        max(muted_share) as muted_share,
        min(least(control_payers, treatment_payers)) as payers,
        max(case when status = 'ok' then abs(unclipped_skew) end) as skew,
        -- On a heavy tail one unit often holds half the variance, which matters where someone will act on the size of the
        -- lift. At nine tenths, that unit alone has tripled the width of the interval. Few payers and a strong skew make
        -- the p-value rough, which matters where it is near alpha or below.
        count(case
            when unit_share > case when p_value < alpha then 0.5 else 0.9 end then 1
            when least(control_payers, treatment_payers) < case when p_value < 2 * alpha then 20 else 5 end then 1
            when p_value < 2 * alpha and abs(unclipped_skew) > 0.5 then 1
        end) > 0 as is_fragile
    from comparisons
    group by {{ analysis }}, method, capped_units
)

select
    {{ analysis }},
    'early_harm' as check_name,
    case when harm_p_value < 0.001 then 'warn' else 'pass' end as status,
    harm_p_value as check_value,
    case
        when has_ended then 'The test has ended.'
        when harm_p_value < 0.001
            then variant || ' is doing harm: a change of ' || {{ poststrat.show_change('lift') }} || ', '
                || {{ poststrat.show_p('p_value') }} || '. Consider stopping it now.'
        else 'No variant is doing harm at p < 0.001.'
    end as message
from ranked
where place_by_harm = 1

union all

select
    {{ analysis }},
    'large_lift' as check_name,
    case when is_large then 'warn' else 'pass' end as status,
    lift as check_value,
    case
        when is_large
            then variant || ' changed ' || metric || ' by ' || {{ poststrat.show_change('lift') }}
                || case when raw_lift is not null then ' (raw ' || {{ poststrat.show_change('raw_lift') }} || ')' else '' end
                || case
                    when p_value < 0.001
                        then '. At this size ' || method || ' can misjudge a change, and its interval can miss it: '
                            || 'take the direction from it, and the size from the interval of raw.'
                    else '. A test that only just detects so large a change tends to exaggerate it: '
                        || 'trust the direction more than the size.'
                end
        else 'No significant change is so large that its size is in doubt.'
    end as message
from ranked
where place_by_size = 1

union all

select
    {{ analysis }},
    'dominant_unit' as check_name,
    case when is_fragile then 'warn' else 'pass' end as status,
    unit_share as check_value,
    case
        when unit_share is null then ''
        else 'One unit holds ' || {{ poststrat.show_percent('unit_share') }} || ' of the variance of ' || method || '. '
    end
    || 'The arm with the fewest payers has ' || {{ poststrat.show_number('payers') }} || '. '
    || case
        when skew > 0.5 then 'The skew, ' || {{ poststrat.show_number('skew', 2) }} || ', is more than the test corrects. '
        else ''
    end
    || case
        when method = 'forecast' then 'It mutes ' || {{ poststrat.show_percent('coalesce(muted_share, 0)') }} || ' of the total.'
        when method = 'precision_weighted' then 'It leans on typical payers.'
        when capped_units = 0 then 'The cap touched no one.'
        else 'The cap touched ' || {{ poststrat.show_count('capped_units', 'unit') }} || '.'
    end
    || case
        when is_fragile
            then ' The test rests on few units, so it may miss or misjudge a large effect: for the next one, expose more units'
                || case
                    when method in ('forecast', 'precision_weighted') then ' or split them evenly.'
                    else ', split them evenly or lower winsor_percentile.'
                end
        else ''
    end as message
from dominance
