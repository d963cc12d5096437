{#-
    Every method is the same estimator with a different row of this table. It is a macro, not a seed, so that
    `dbt run` and poststrat.analyze need nothing loaded first.
-#}
{% macro methods() %}
    {{ return(poststrat.paper_methods() + [
        ('forecast',                'forecast', 'all',      true,  'analysed'),
        ('precision_weighted',      'weighted', 'forecast', true,  'precision'),
    ]) }}
{% endmacro %}


{#- Those that need no forecast. -#}
{% macro paper_methods() %}
    {{ return([
        ('raw',                     'uncapped', 'one',      false, 'analysed'),
        ('cuped',                   'uncapped', 'one',      true,  'analysed'),
        ('winsorized_cuped',        'capped',   'one',      true,  'analysed'),
        ('post_stratified',         'capped',   'strata',   true,  'platform'),
        ('post_stratified_exposed', 'capped',   'strata',   true,  'analysed'),
    ]) }}
{% endmacro %}


{#-
    Tests that only the checks and verdicts read: the arms before the start, each of the top three viable tiers alone
    (the top one is often too few and too varied to show even a large loss), and the two things that a forecast mutes.
-#}
{% macro guards() %}
    {{ return([
        ('pre_period',   'pre_period', 'one',      false, 'analysed'),
        ('top_tier',     'capped',     'tiers',    true,  'top'),
        ('second_tier',  'capped',     'tiers',    true,  'second'),
        ('third_tier',   'capped',     'tiers',    true,  'third'),
        ('top_forecast', 'weighted',   'forecast', true,  'top'),
        ('beyond_cap',   'beyond_cap', 'all',      false, 'analysed'),
    ]) }}
{% endmacro %}


{% macro method_table(rows) %}
    {%- for method, value_set, groups_by, uses_cuped, weights_by in rows %}
    {{ 'union all ' if not loop.first }}select
        {{ poststrat.to_text("'" ~ method ~ "'") }} as method,
        {{ poststrat.to_text("'" ~ value_set ~ "'") }} as value_set,
        {{ poststrat.to_text("'" ~ groups_by ~ "'") }} as groups_by,
        {{ uses_cuped | lower }} as uses_cuped,
        {{ (groups_by in ['all', 'forecast']) | lower }} as uses_forecast,
        {{ poststrat.to_text("'" ~ weights_by ~ "'") }} as weights_by
    {%- endfor %}
{% endmacro %}


{#- The methods' names as a SQL list. -#}
{% macro method_names() -%}
    ('{{ poststrat.methods() | map('first') | join("', '") }}')
{%- endmacro %}
