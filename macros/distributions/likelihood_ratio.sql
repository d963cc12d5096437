{#-
    The z-score of the G-test on a 2 x 2 table: `hits` of a group's `units`, against `all_hits` of `all_units`, the group's
    included. It stays close to normal where a few units of a small arm would mislead Pearson's test.
-#}
{% macro share_z(hits, units, all_hits, all_units) -%}
    {%- set others, misses = all_units ~ ' - ' ~ units, all_units ~ ' - ' ~ all_hits -%}
    sqrt(greatest(0, 2 * (0
        {%- for observed, row, column in [
            (hits, units, all_hits),
            (units ~ ' - ' ~ hits, units, misses),
            (all_hits ~ ' - ' ~ hits, others, all_hits),
            (others ~ ' - ' ~ all_hits ~ ' + ' ~ hits, others, misses),
        ] %}
        + case when {{ observed }} > 0 then ({{ observed }}) * ln(({{ observed }}) * {{ all_units }} / ({{ row }}) / ({{ column }})) else 0 end
        {%- endfor %}
    )))
{%- endmacro %}
