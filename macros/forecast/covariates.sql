{#-
    Tests whether each covariate is alike in all arms, as it must be if it was known before exposure.

    units        `key`, arm, units, and covariate_N: a float or a text, which may be null
    covariates   a list of {number, is_number}

    Selects `key`, covariate_number, its `centre` (the mean of a number), a p_value, and whether it `is_touched`.
    One test is of its levels, which for a number are null, 0, negative and positive. Another is of a number's root.
-#}
{% macro covariate_balance(units, key, covariates) %}
{%- set covariate = key ~ ', covariate_number' %}
{%- set whole = 'over (partition by ' ~ covariate ~ ')' %}

with readings as (
    select
        {{ key }},
        arm,
        {{ poststrat.to_float('units') }} as units,
        places.number + 1 as covariate_number,
        {%- for name, numbers, empty in [('amount', true, poststrat.to_float('null')), ('category', false, poststrat.to_text('null'))] %}
        case places.number + 1
            {%- for one in covariates if one.is_number == numbers %} when {{ one.number }} then covariate_{{ one.number }}{% endfor %}
            when 0 then {{ empty }}
        end as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ units }} as unit_rows
    cross join ({{ poststrat.numbers(covariates | length) }}) as places
),

level_sums as {{ poststrat.once() }} (
    select
        {{ covariate }},
        arm,
        category,
        sign(amount) as side,
        sum(units) as units,
        sum(case when amount is not null then units end) as amounts,
        sum(units * amount) as total,
        sum(units * sign(amount) * sqrt(abs(amount))) as roots,
        sum(units * abs(amount)) as squares
    from readings
    group by 1, 2, 3, 4, 5
),

arms as {{ poststrat.once() }} (
    select
        {{ covariate }},
        arm,
        sum(units) / sum(sum(units)) {{ whole }} as arm_share,
        sum(sum(total)) {{ whole }} / sum(sum(amounts)) {{ whole }} as centre,
        sum(amounts) as amounts,
        sum(roots) / sum(amounts) as arm_root,
        sum(sum(roots)) {{ whole }} / sum(sum(amounts)) {{ whole }} as mean_root,
        sum(sum(squares)) {{ whole }} / sum(sum(amounts)) {{ whole }} as mean_square,
        min(sum(units)) {{ whole }} / sum(sum(units)) {{ whole }} as smallest_share
    from level_sums
    group by {{ covariate }}, arm
),

-- The rare levels are one level, numbered 0.
levels as (
    select
        {{ covariate }},
        arm,
        units,
        case
            when {{ poststrat.is_common_level('sum(units) over (partition by ' ~ covariate ~ ', category, side)', 'sum(units) ' ~ whole) }}
                then dense_rank() over (partition by {{ covariate }} order by category, side)
            else 0
        end as level_number
    from level_sums
),

level_cells as (
    select
        arms.{{ key }},
        arms.covariate_number,
        arms.arm,
        levels.level_number,
        sum(case when levels.arm = arms.arm then levels.units else 0 end) as observed,
        sum(levels.units) * max(arms.arm_share) as expected
    from arms
    inner join levels on {{ poststrat.same_keys('arms', 'levels', [key, 'covariate_number']) }}
    group by 1, 2, 3, 4
    having sum(levels.units) * max(arms.smallest_share) > 4.5
),

cells as (
    select
        {{ covariate }}, 1 as test_number, observed, expected,
        (count(*) over (partition by {{ covariate }}, arm) - 1) * (count(*) over (partition by {{ covariate }}, level_number) - 1)
            as degrees
    from level_cells
    -- An analysis of variance: each arm's z-score is its distance from an expected count of 1.
    union all
    select
        {{ covariate }}, 2, 1 + (arm_root - mean_root) * sqrt(amounts / (mean_square - mean_root * mean_root)), 1,
        count(*) {{ whole }} - 1
    from arms
    where amounts > 0 and mean_square - mean_root * mean_root > 1e-12 * mean_square
),

tests as (
    select {{ covariate }}, {{ poststrat.clip('(min(p_value) * count(p_value))', '1') }} as p_value
    from ({{ poststrat.chi_square_test('cells', [key, 'covariate_number', 'test_number']) }}) as both_tests
    group by {{ covariate }}
)

select
    arms.{{ key }},
    arms.covariate_number,
    max(arms.centre) as centre,
    max(tests.p_value) as p_value,
    coalesce(max(tests.p_value) < 0.001, false) as is_touched
from arms
left join tests on {{ poststrat.same_keys('arms', 'tests', [key, 'covariate_number']) }}
group by 1, 2
{% endmacro %}


{#-
    Adds the predictor_columns: each covariate as one number, which is 0 where it says nothing or was touched.

    units     analysis_id, `key`, units, outcome, exposure, covariate_N
    balance   from covariate_balance

    A category becomes the typical daily outcome of its level, over all arms. Null is a level.
-#}
{% macro encode_covariates(units, balance, key, covariates) %}
select
    unit_rows.*,
    {%- for one in covariates %}
    used.use_{{ one.number }} * coalesce(
        {{- 'covariate_' ~ one.number ~ ' - used.centre_' ~ one.number if one.is_number else 'levels_' ~ one.number ~ '.distance' }}, 0
    ) as predictor_{{ one.number }},
    {%- endfor %}
    0{% for one in covariates if one.is_number %} + case when covariate_{{ one.number }} is null then used.use_{{ one.number }} else 0 end{% endfor %}
        as missing_numbers
from {{ units }} as unit_rows
inner join (
    select
        {{ key }}
        {%- for one in covariates %},
        max(case when covariate_number = {{ one.number }} then centre end) as centre_{{ one.number }},
        count(case when covariate_number = {{ one.number }} and not is_touched then 1 end) as use_{{ one.number }}
        {%- endfor %}
    from {{ balance }}
    group by {{ key }}
) as used on unit_rows.{{ key }} = used.{{ key }}
{%- for one in covariates if not one.is_number %}
{%- set levels = 'levels_' ~ one.number %}
left join ({{ poststrat.level_outcomes(units, 'covariate_' ~ one.number) }}) as {{ levels }}
    on unit_rows.analysis_id = {{ levels }}.analysis_id
    and {{ poststrat.same_segment('unit_rows.covariate_' ~ one.number, levels ~ '.category') }}
{%- endfor %}
{% endmacro %}


{% macro predictor_columns(covariates) %}
    {% set columns = [] %}
    {% for one in covariates %}
        {% do columns.append('predictor_' ~ one.number) %}
    {% endfor %}
    {{ return(columns + (['missing_numbers'] if covariates else [])) }}
{% endmacro %}


{#- An aggregate over covariate_balance: the names of those that were touched, or null. -#}
{% macro touched_covariates(names) -%}
    {%- set name %}
        case
            when not is_touched then null
            {%- for name in names %}
            when covariate_number = {{ loop.index }} then {{ poststrat.quote(name) }}
            {%- endfor %}
        end
    {%- endset -%}
    nullif({{ poststrat.join_texts(name, "', '", 'covariate_number') }}, '')
{%- endmacro %}


{#- A rare level would be forecast by the outcomes of its own few units, effect and all. -#}
{% macro is_common_level(level_units, all_units) -%}
    ({{ level_units }} >= 50 and 100 * {{ level_units }} >= {{ all_units }})
{%- endmacro %}


{#-
    How far each common level's typical outcome lies from that of all units. That is payers a day, times the square of
    their mean root, which one large spender hardly moves.
-#}
{% macro level_outcomes(units, covariate) %}
{%- set whole = 'over (partition by analysis_id)' %}
select
    analysis_id,
    category,
    case when {{ poststrat.is_common_level('units', 'sum(units) ' ~ whole) }} then
        coalesce(roots * abs(roots) / nullif(payers * exposure, 0), 0)
        - sum(roots) {{ whole }} * abs(sum(roots) {{ whole }}) / nullif(sum(payers) {{ whole }} * sum(exposure) {{ whole }}, 0)
    end as distance
from (
    select
        analysis_id,
        {{ covariate }} as category,
        sum(units) as units,
        sum(units * exposure) as exposure,
        sum(units * abs(sign(outcome))) as payers,
        sum(units * sign(outcome) * sqrt(abs(outcome))) as roots
    from {{ units }} as unit_rows
    group by 1, 2
) as level_sums
{% endmacro %}
