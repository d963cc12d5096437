{#-
    Tier thresholds from a platform's pre-period values.

    platform   keys, pre_value, units (zeros included)
    sizes      keys and units, where `platform` does not add up to the platform's size

    Selects keys, stratum and pre_value_above (null for the lowest tier).
-#}
{% macro propose_thresholds(platform, keys, tail_percentile, sizes=none) %}
{%- set key_list = keys | join(', ') -%}

{%- set ranks %}
    select {{ key_list }}, 0 as label, {{ poststrat.beyond('platform_units', poststrat.float_literal(tail_percentile)) }} + 1 as place
    from platform_sizes
    union all
    select {{ key_list }}, percent_below, floor({{ poststrat.to_float('positive_units') }} * (100 - percent_below) / 100) + 1
    from positive_counts
    cross join (
        select 25 as percent_below
        union all select 50 union all select 75 union all select 90 union all select 97 union all select 99
    ) as percentiles
{% endset -%}

with platform_sizes as (
    select {{ key_list }}, sum(units) as platform_units
    from {{ sizes or platform }}
    group by {{ key_list }}
),

order_statistics as (
    {{ poststrat.nth_largest('(select ' ~ key_list ~ ', pre_value as amount, units from ' ~ platform ~ ')', keys, ranks) }}
),

candidate_cuts as (
    select {{ key_list }}, label, amount from order_statistics
    union all
    select {{ key_list }}, -1 as label, 0 as amount from platform_sizes
    union all
    select {{ key_list }}, -2 as label, null as amount from platform_sizes
),

compared_cuts as (
    select
        *,
        coalesce(max(case when label = 0 then amount end) over (partition by {{ key_list }}), 0) as tail_threshold,
        lag(amount) over (partition by {{ key_list }} order by amount nulls first, label) as previous_cut
    from candidate_cuts
)

select
    {{ key_list }},
    {{ poststrat.to_text("case
        when amount is null then 'non_spender'
        when " ~ poststrat.is_above('tail_threshold', 'amount') ~ " then 'regular'
        else 'tail'
    end") }} as stratum,
    amount as pre_value_above
from compared_cuts
where
    label <= 0
    or ({{ poststrat.is_above('tail_threshold', 'amount') }} and {{ poststrat.is_above('amount', 'previous_cut') }})
{% endmacro %}
