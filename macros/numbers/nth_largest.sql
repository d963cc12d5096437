{#-
    Exact order statistics of positive values, without sorting them all: count the values in narrow bands,
    find the band that holds each rank, and sort that band alone.

    values  keys, amount, units
    ranks   a query that gives keys, label and place (1 is the largest). It may read `positive_counts`: keys, positive_units.

    Selects keys, label, place and amount. A place beyond the positive values has no row.
-#}
{% macro nth_largest(values, keys, ranks) %}
{%- set key_list = keys | join(', ') -%}
{%- set banded -%}
    (
        select {{ key_list }}, amount, units, floor(32 * ln(amount)) as band
        from {{ values }} as all_values
        where amount > 1e-9
    )
{%- endset -%}

with bands as (
    select
        {{ key_list }},
        band,
        sum(units) as band_units,
        sum(sum(units)) over (partition by {{ key_list }} order by band desc rows unbounded preceding) as last_place
    from {{ banded }} as banded
    group by {{ key_list }}, band
),

positive_counts as (
    select {{ key_list }}, sum(band_units) as positive_units
    from bands
    group by {{ key_list }}
),

wanted_places as (
    {{ ranks }}
),

wanted_bands as (
    select
        wanted_places.*,
        bands.band,
        wanted_places.place - (bands.last_place - bands.band_units) as place_in_band
    from wanted_places
    inner join bands on {{ poststrat.same_keys('wanted_places', 'bands', keys) }}
    where wanted_places.place > bands.last_place - bands.band_units and wanted_places.place <= bands.last_place
),

candidates as (
    select
        {%- for key in keys %}
        wanted_bands.{{ key }},
        {%- endfor %}
        wanted_bands.label,
        wanted_bands.place,
        wanted_bands.place_in_band,
        banded.amount,
        -- Units past the wanted place change nothing. A plain sum would let DuckDB group all the values before this join.
        sum(least(banded.units, wanted_bands.place_in_band)) as units
    from {{ banded }} as banded
    inner join wanted_bands on {{ poststrat.same_keys('banded', 'wanted_bands', keys + ['band']) }}
    group by {{ range(1, keys | length + 5) | join(', ') }}
),

placed as (
    select
        *,
        sum(units) over (partition by {{ key_list }}, label order by amount desc rows unbounded preceding) as last_place
    from candidates
)

select {{ key_list }}, label, place, amount
from placed
where place_in_band > last_place - units and place_in_band <= last_place
{% endmacro %}
