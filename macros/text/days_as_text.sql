{#-
    Names days, as in `2026-03-04 to 2026-03-13, 2026-03-15`: a row for each value of the keys.

    days      keys, read_on
    largest   a column whose largest value is wanted too

    Selects the keys, the number of `days` and the first six runs of them, `listed`.
-#}
{% macro list_days(days, keys, largest=none) %}
    {%- set key_list = keys | join(', ') %}
    {%- set first, last = poststrat.to_text('first_on'), poststrat.to_text('last_on') %}
    {%- set run %}
        case
            when place = 7 then 'and more'
            when place > 7 then null
            when days = 1 then {{ first }}
            when days = 2 then {{ first }} || ', ' || {{ last }}
            when days = 3 then {{ first }} || ', ' || {{ poststrat.to_text(poststrat.add_days('first_on', 1)) }} || ', ' || {{ last }}
            else {{ first }} || ' to ' || {{ last }}
        end
    {%- endset %}
    select {{ key_list }}, sum(days) as days, max(largest) as largest, {{ poststrat.join_texts(run, "', '", 'place') }} as listed
    from (
        select
            {{ key_list }}, min(read_on) as first_on, max(read_on) as last_on, count(*) as days, max({{ largest or 0 }}) as largest,
            row_number() over (partition by {{ key_list }} order by min(read_on)) as place
        from (
            select *, {{ poststrat.day_number('read_on') }} - row_number() over (partition by {{ key_list }} order by read_on) as run_number
            from {{ days }}
        ) as numbered
        group by {{ key_list }}, run_number
    ) as runs
    group by {{ key_list }}
{% endmacro %}
