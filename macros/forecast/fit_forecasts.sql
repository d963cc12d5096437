{#-
    The second step: the cap on the weighted outcomes, and their regression over all arms together.

    weighted   from weigh_units

    Selects analysis_id, the slopes, the forecast_cap and the cap_floor below which no arm's cap may fall (both null if
    nothing is capped), the typical_size of an outcome, and whether arms are compared in proportion.
-#}
{% macro fit_forecasts(weighted, covariates=[]) %}
{%- set amounts -%}
    (
        select analysis_id, units, abs(weighted_outcome) as amount
        from {{ weighted }} as unit_rows
        where has_forecast and has_forecast_cap
    )
{%- endset %}

{%- set ranks %}
    select
        analysis_id,
        labels.number as label,
        sign(labels.number) * {{ poststrat.top_few('positive_units', 'case when labels.number = 1 then 1000 else 10 end') }} + 1
            as place
    from positive_counts
    cross join ({{ poststrat.numbers(3) }}) as labels
{% endset %}

{%- set capped -%}
    (
        select unit_rows.*, cap_rows.cap, cap_rows.top_tenth, {{ poststrat.clip('weighted_outcome', 'cap_rows.cap') }} as kept
        from {{ weighted }} as unit_rows
        left join (
            select analysis_id, max(case when label = 1 then amount end) as cap, min(amount) as top_tenth
            from ({{ poststrat.nth_largest(amounts, ['analysis_id'], ranks) }}) as found
            group by analysis_id
            -- A cap that nothing is far above removes no noise, and adds some as it moves with the arm.
            having {{ poststrat.is_above('max(amount)', '1.5 * max(case when label = 1 then amount end)') }}
        ) as cap_rows on unit_rows.analysis_id = cap_rows.analysis_id
        where unit_rows.has_forecast
    )
{%- endset %}

{{ poststrat.least_squares(capped, poststrat.forecast_terms(covariates), 'kept', {
    'forecast_cap': 'max(cap)',
    'cap_floor': 'max(case when top_tenth > cap / 10 then top_tenth else cap / 10 end)',
    'typical_size': 'sum(units * abs(kept)) / sum(units)',
    'is_proportional': 'sum(units * outcome) > 0 and ' ~ poststrat.is_above('2 * sum(units * kept)', 'sum(units * abs(kept))'),
}) }}
{% endmacro %}


{#- What a weighted outcome is regressed on. The root of the rate bends the line, as large spenders fall back. -#}
{% macro forecast_terms(covariates) %}
    {% set rate = poststrat.history_rate() %}
    {% set daily = ['past_rate', '1', 'month_rate', 'sign(' ~ rate ~ ')', 'recent_rate', 'sqrt(' ~ rate ~ ')'] %}
    {% set terms = ['unit_weight'] %}
    {% for term in daily + poststrat.predictor_columns(covariates) %}
        {% do terms.append('unit_weight * exposure * ' ~ term) %}
    {% endfor %}
    {{ return(terms) }}
{% endmacro %}


{#-
    Adds to each weighted unit the forecast_columns. For a ratio they are null.

    A tier of the forecast spans a factor of e. The top spenders and those weighed down are a tier of their own.
-#}
{% macro forecast_units(weighted, forecasts, covariates=[]) %}
select
    *,
    case
        when is_top then 10
        when 2 * fitted <= typical_size or typical_size = 0 then 0
        else cast(least(floor(ln(2 * fitted / typical_size)) + 1, 9) as integer)
    end as forecast_tier,
    -- A line can dip below 0, and no arm's total may be divided by that.
    case when is_proportional and 100 * fitted < typical_size then typical_size / 100 else fitted end as forecast
from (
    select
        unit_rows.*,
        fits.forecast_cap,
        fits.cap_floor,
        fits.typical_size,
        fits.is_proportional,
        {%- for term in poststrat.forecast_terms(covariates) %}
        {{ '+ ' if not loop.first }}fits.slope_{{ loop.index }} * {{ term }}
        {%- endfor %} as fitted
    from {{ weighted }} as unit_rows
    left join {{ forecasts }} as fits on unit_rows.analysis_id = fits.analysis_id
) as with_fits
{% endmacro %}


{% macro forecast_columns() %}
    {{ return(['weighted_outcome', 'forecast', 'forecast_tier', 'forecast_cap', 'cap_floor', 'is_proportional']) }}
{% endmacro %}
