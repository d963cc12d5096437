{#-
    The G statistic of some (observed, expected) counts. Its root stays close to normal where a few units of a small arm
    would mislead Pearson's test.
-#}
{% macro deviance(cells) -%}
    greatest(0, 2 * (
        {%- for observed, expected in cells %}
        {{ '+ ' if not loop.first }}case when {{ observed }} > 0 then ({{ observed }}) * ln(({{ observed }}) / ({{ expected }})) else 0 end
        {%- endfor %}
    ))
{%- endmacro %}
