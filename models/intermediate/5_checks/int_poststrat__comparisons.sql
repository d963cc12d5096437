{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set guards = {
    'raw': 'the raw mean',
    'cuped': 'the uncapped cuped mean',
    'top_tier': 'the top tier of spenders',
    'second_tier': 'the second-highest tier of spenders',
    'third_tier': 'the third-highest tier of spenders',
} %}
{%- set others = {'post_stratified_exposed': ['effect', 'lift']} %}
{%- for guard in guards %}
    {%- do others.update({guard: ['effect', 'lift', 'p_value']}) %}
{%- endfor %}

with readouts as (
    {{ poststrat.readouts(ref('poststrat', 'int_poststrat__tests'), others) }}
),

comparisons as (
    {{ poststrat.significance('readouts') }}
)

select
    *,
    case
        {%- for guard, subject in guards.items() %}
        when {{ guard }}_p_value < alpha and {{ guard }}_effect * effect < 0
            then '{{ subject }} moved the other way (' || {{ poststrat.show_change(guard ~ '_lift') }}
                || ', ' || {{ poststrat.show_p(guard ~ '_p_value') }} || ')'
        {%- endfor %}
        when method = 'post_stratified' and post_stratified_exposed_effect * effect < 0
            then 'the exposed units, weighted as they came, moved the other way ('
                || {{ poststrat.show_change('post_stratified_exposed_lift') }} || ')'
    end as objection
from comparisons
