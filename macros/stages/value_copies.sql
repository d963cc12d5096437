{#-
    The units once for each set of values. Most are the same capped or not, and one copy of them then serves both sets.

    copy_number   0 shared, 1 uncapped, 2 capped; and for a forecast 3 shared, 4 under the arm's cap, 5 under the common cap
-#}
{% macro value_copies(winsorized, arm_caps=none) -%}
    {%- set copies = [] %}
    {%- for weighted in [[], [3], [4, 5]] if arm_caps or not weighted %}
        {%- for plain in [[0], [1, 2]] %}
            {%- for number in plain + weighted %}
                {%- do copies.append({'kind': plain | length + 2 * weighted | length, 'copy_number': number}) %}
            {%- endfor %}
        {%- endfor %}
    {%- endfor %}
    {%- set cap = 'case copy_number when 4 then coalesce(arm_cap, forecast_cap) when 5 then forecast_cap end' %}
    {%- set columns = {
        'tier': ('tier', 'forecast_tier'),
        'outcome': ('case when copy_number = 2 then capped_outcome else outcome end', poststrat.clip('weighted_outcome', cap)),
        'denominator': ('case when copy_number = 2 then capped_denominator else denominator end', '1'),
        'covariate': ('case when copy_number = 2 then capped_covariate else covariate end', 'forecast'),
        'is_at_cap': ('false', poststrat.is_above('abs(weighted_outcome)', cap)),
        'has_sliding_cap': ('false', 'copy_number = 4 and ' ~ poststrat.is_above('arm_cap', 'cap_floor')),
        'is_proportional': ('false', 'is_proportional'),
    } %}
    (
        select
            unit_rows.analysis_id,
            unit_rows.arm,
            {%- for name, (plain, weighted) in columns.items() %}
            {{ 'case when copy_number < 3 then ' ~ plain ~ ' else ' ~ weighted ~ ' end' if arm_caps else plain }} as {{ name }},
            {%- endfor %}
            {{ poststrat.to_float('units') }} as units,
            unit_rows.outcome as raw_outcome,
            non_finite_units,
            copy_number
        from {{ winsorized }} as unit_rows
        {%- if arm_caps %}
        left join {{ arm_caps }} as cap_rows on {{ poststrat.same_keys('unit_rows', 'cap_rows', ['analysis_id', 'arm']) }}
        {%- endif %}
        inner join ({{ poststrat.literal_rows(copies) }}) as copy_rows
            on copy_rows.kind = case when is_clipped or is_ratio then 2 else 1 end
            {%- if arm_caps %}
            + case when forecast is null then 0 when abs(weighted_outcome) > cap_floor then 4 else 2 end
            {%- endif %}
    )
{%- endmacro %}
