{#-
    The primary method's test of each comparison of a whole experiment, with figures of other methods beside it.

    others   for each such method, the columns to add as <method>_<column>
-#}
{% macro readouts(tests, others) %}
select *
from (
    select
        *
        {%- for method, columns in others.items() %}
        {%- for column in columns %},
        max(case when method = '{{ method }}' then {{ column }} end) over (partition by analysis_id, arm) as {{ method }}_{{ column }}
        {%- endfor %}
        {%- endfor %}
    from {{ tests }}
    where slice_kind = 'whole'
) as all_methods
where is_primary_method
{% endmacro %}


{#-
    Adjusts each comparison for the experiment's others and for earlier looks. One that `has_failed` a check does not
    count among the others.

    Adds is_significant, adjusted_p_value, and the interval that agrees with them: confidence_level, adjusted_lift_lower
    and adjusted_lift_upper.
-#}
{% macro significance(readouts) %}
{%- set family = 'partition by experiment_number, role, has_failed' %}

with looks as (
    select
        *,
        -- The share of alpha that this look may spend. The shares add up to 1, however the days are correlated.
        case
            when stopping_rule = 'fixed' or start_date = end_date then 1
            when has_ended then 0.5
            else 0.5 / {{ poststrat.to_float(poststrat.days_between('start_date', 'end_date')) }}
        end as look_share,
        count(p_value) over ({{ family }}) as tests,
        row_number() over ({{ family }} order by p_value nulls last, metric_number, arm) as place
    from {{ readouts }}
),

-- Holm across the variants of the primary metric; Benjamini-Hochberg across the other comparisons.
adjusted as (
    select
        *,
        case
            when p_value is null then null
            when role = 'primary'
                then max(p_value * (tests - place + 1)) over ({{ family }} order by place rows unbounded preceding)
            else min(p_value * tests / place) over ({{ family }} order by place desc rows unbounded preceding)
        end / look_share as uncapped_p_value
    from looks
),

counted as (
    select
        *,
        coalesce(uncapped_p_value < alpha, false) as is_significant,
        count(case when uncapped_p_value < alpha then 1 end) over ({{ family }}) as discoveries
    from adjusted
),

-- Each procedure ends on one level: its discoveries lie below it and the others do not. The intervals use that level.
levels as (
    select
        *,
        case
            when role = 'primary' then alpha * look_share / greatest(tests - discoveries, 1)
            else alpha * look_share * greatest(discoveries, 1) / greatest(tests, 1)
        end as adjusted_alpha
    from counted
),

bounds as (
    {{ poststrat.intervals('levels', prefix='adjusted_') }}
)

select *, {{ poststrat.clip('uncapped_p_value', '1') }} as adjusted_p_value, 1 - adjusted_alpha as confidence_level
from bounds
{% endmacro %}
