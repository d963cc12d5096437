{{ config(enabled=poststrat.is_on(), materialized='ephemeral') }}

{%- set as_of = poststrat.setting('as_of') %}
{%- set most_values = poststrat.limits().segment_values %}
{%- set message = 'poststrat_as_of is "' ~ as_of ~ '", but must be a date written as YYYY-MM-DD.' %}

select {{ poststrat.to_text(poststrat.quote(message)) }} as message
from ({{ poststrat.given_as_of() }}) as setting
where given is null and {{ 'true' if as_of else 'false' }}

{%- for message in (poststrat.setting_problems() if execute else []) + poststrat.input_problems() %}
union all
select {{ poststrat.quote(message) }}
{%- endfor %}

{%- for segment in poststrat.traits('segment') if segment.assignments or segment.population %}
{%- set table = 'assignments' if segment.assignments else 'population' %}
{%- set distinct_values = 'count(distinct ' ~ segment[table] ~ ')' %}
union all
select
    {{ poststrat.quote('The column "' ~ segment.name ~ '" in poststrat_segments has ') }}
    || {{ poststrat.to_text(distinct_values) }}
    || ' distinct values, and the limit is {{ most_values }}; group the rare ones in your {{ table }} model.'
from {{ poststrat.input_relation(poststrat.setting(table)) }}
having {{ distinct_values }} > {{ most_values }}
{%- endfor %}

{%- for column in poststrat.unit_id_columns() if poststrat.exact_id_limit(column) %}
union all
select {{ poststrat.quote(
    'The table "' ~ poststrat.input_name(column.table.input) ~ '" holds its ids as ' ~ column.type ~ ', and has some of '
    ~ poststrat.exact_id_limit(column) ~ ' or more, where that type drops digits and merges units; load them as text or integers.'
) }}
from (
    select max(abs({{ column.sql }})) as largest_id
    from {{ column.table.relation }}
    where {{ poststrat.is_finite(column.sql) }}
) as ids
where largest_id >= {{ poststrat.float_literal(poststrat.exact_id_limit(column)) }}
{%- endfor %}
