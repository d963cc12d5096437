{#-
    The least-squares coefficients of each analysis, by Gauss-Jordan elimination on its normal equations.

    rows         analysis_id, units, and whatever the expressions read
    predictors   SQL expressions, the most useful first
    totals       {name: aggregate}, to be added up in the same pass

    Selects analysis_id, the totals, and slope_N for predictor N. A predictor gets 0 if those before it already explain
    it, or if it would leave fewer than 20 targets other than 0 to each: a closer fit would absorb the noise.
-#}
{% macro least_squares(rows, predictors, target, totals={}) %}
{%- set count = predictors | length %}
{%- set terms = range(1, count + 2) | list %}
{%- set carried = (['analysis_id', 'informative_units'] + totals | list) | join(', ') %}

with products as (
    select
        analysis_id,
        {%- for name, total in totals.items() %}
        {{ total }} as {{ name }},
        {%- endfor %}
        {%- for i in terms[:-1] %}{% for j in terms[i - 1:] %}
        sum(units * term_{{ i }} * term_{{ j }}) as product_{{ i }}_{{ j }},
        {%- endfor %}{% endfor %}
        sum(units * abs(sign(term_{{ count + 1 }}))) as informative_units
    from (
        select *{% for term in predictors + [target] %}, {{ term }} as term_{{ loop.index }}{% endfor %}
        from {{ rows }} as given_rows
    ) as with_terms
    group by analysis_id
),

-- A row for each entry of the matrix. Its last column is the target's.
step_0 as (
    select *, entry as first_entry, 0 as slopes
    from (
        select
            {{ carried }}, i, j,
            case 100 * least(i, j) + greatest(i, j)
                {%- for i in terms[:-1] %}{% for j in terms[i - 1:] %}
                when {{ 100 * i + j }} then product_{{ i }}_{{ j }}
                {%- endfor %}{% endfor %}
            end as entry
        from products
        cross join (select number + 1 as i from ({{ poststrat.numbers(count) }}) as places) as matrix_rows
        cross join (select number + 1 as j from ({{ poststrat.numbers(count + 1) }}) as places) as matrix_columns
    ) as entries
)

{%- for k in terms[:-1] %},

step_{{ k }} as (
    select
        {{ carried }}, i, j, first_entry,
        slopes + case when pivot_entry is null then 0 else 1 end as slopes,
        case
            when i = {{ k }} then coalesce(entry / pivot_entry, 0)
            else entry - coalesce(in_pivot_column * in_pivot_row / pivot_entry, 0)
        end as entry
    from (
        select
            *,
            max(case
                when i = {{ k }} and j = {{ k }} and entry > 1e-7 * first_entry and 20 * slopes < informative_units then entry
            end) over (partition by analysis_id) as pivot_entry,
            max(case when i = {{ k }} then entry end) over (partition by analysis_id, j) as in_pivot_row,
            max(case when j = {{ k }} then entry end) over (partition by analysis_id, i) as in_pivot_column
        from step_{{ k - 1 }}
        where j >= {{ k }}
    ) as pivoted
)
{%- endfor %}

select
    {{ carried }}
    {%- for i in terms[:-1] %},
    max(case when i = {{ i }} then entry end) as slope_{{ i }}
    {%- endfor %}
from step_{{ count }}
where j = {{ count + 1 }}
group by {{ carried }}
{% endmacro %}
