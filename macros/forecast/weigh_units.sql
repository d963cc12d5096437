{#-
    The first step of the forecast: units that are expected to be very large count for less. No outcome sets a weight,
    so a proportional effect keeps its size.

    units        analysis_id, units, outcome, exposure (in days), the daily recent_rate, month_rate and past_rate of each
                 unit's history, and the columns that encode_covariates adds
    analyses     analysis_id, is_ratio, is_binary, winsor_percentile
    covariates   as given to encode_covariates

    Selects analysis_id, has_forecast, has_forecast_cap, the top_rate above which the top 1% of past spenders lie, and
    limit_N for each of the unit_sizes. A null limit weighs no one down.
-#}
{% macro find_limits(units, analyses, covariates=[]) %}
{%- set sizes = poststrat.unit_sizes(covariates) %}
{%- set measures = [poststrat.history_rate()] + sizes + (['abs(sign(outcome))'] if sizes | length > 1 else []) %}
{%- set amounts -%}
    (
        select
            analysis_id,
            measures.number as measure,
            units,
            case measures.number{% for measure in measures %} when {{ loop.index0 }} then {{ measure }}{% endfor %} end as amount
        from {{ units }} as unit_rows
        cross join ({{ poststrat.numbers(measures | length) }}) as measures
    )
{%- endset %}

{%- set ranks %}
    select
        analysis_id,
        measure,
        0 as label,
        case
            when measure = 0 then floor({{ poststrat.to_float('positive_units') }} / 100)
            -- Everyone may have a score, so as many are weighed down by it as would be by a history.
            else {{ poststrat.top_few('positive_units', 200, 'case when measure = 1 then positive_units else payers end') }}
        end + 1 as place
    from (
        select
            *,
            coalesce(max(case when measure = {{ sizes | length + 1 }} then positive_units end) over (partition by analysis_id), 0)
                as payers
        from positive_counts
    ) as with_payers
{% endset %}

select
    analysis_rows.analysis_id,
    not analysis_rows.is_ratio as has_forecast,
    analysis_rows.winsor_percentile < 1 as has_forecast_cap,
    {%- for size in sizes %}
    max(case when found.measure = {{ loop.index }} and not analysis_rows.is_binary then found.amount end) as limit_{{ loop.index }},
    {%- endfor %}
    max(case when found.measure = 0 then found.amount end) as top_rate
from {{ analyses }} as analysis_rows
left join ({{ poststrat.nth_largest(amounts, ['analysis_id', 'measure'], ranks) }}) as found
    on analysis_rows.analysis_id = found.analysis_id and found.place > 1
group by 1, 2, 3
{% endmacro %}


{#- Adds to the units their unit_weight, their weighted_outcome, and whether each `is_top`. `limits` is from find_limits. -#}
{% macro weigh_units(units, limits, covariates=[]) %}
select *, unit_weight * outcome as weighted_outcome, is_top_spender or {{ poststrat.is_above(1, 'unit_weight') }} as is_top
from (
    select
        unit_rows.*,
        limit_rows.has_forecast,
        limit_rows.has_forecast_cap,
        coalesce({{ poststrat.is_above(poststrat.history_rate(), 'limit_rows.top_rate') }}, false) as is_top_spender,
        least(
            {%- for size in poststrat.unit_sizes(covariates) %}
            case when {{ size }} > limit_{{ loop.index }} then limit_{{ loop.index }} / ({{ size }}) else 1 end,
            {%- endfor %}
            1
        ) as unit_weight
    from {{ units }} as unit_rows
    inner join {{ limits }} as limit_rows on unit_rows.analysis_id = limit_rows.analysis_id
) as with_weights
{% endmacro %}


{% macro history_rate() -%}
    (abs(month_rate) + abs(past_rate))
{%- endmacro %}


{#- How large a unit is expected to be: by its history, and by each numeric covariate. -#}
{% macro unit_sizes(covariates) %}
    {% set sizes = ['exposure * ' ~ poststrat.history_rate()] %}
    {% for covariate in covariates if covariate.is_number %}
        {% do sizes.append('exposure * abs(predictor_' ~ covariate.number ~ ')') %}
    {% endfor %}
    {{ return(sizes) }}
{% endmacro %}


{#- How many of some `units` are muted: one in so many of those `counted`, but at least 5 and at most a tenth. -#}
{% macro top_few(units, one_in, counted=none) -%}
    least(greatest(floor({{ poststrat.to_float(counted or units) }} / {{ one_in }}), 5), floor({{ poststrat.to_float(units) }} / 10))
{%- endmacro %}
