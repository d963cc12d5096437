{#- A date or time column as a timestamp on the UTC clock, whatever the session's zone. -#}
{% macro to_utc(expression, family) -%}
    {%- if family == 'zoned' -%}
        {{ adapter.dispatch('poststrat_zoned_to_utc', 'poststrat')(expression) }}
    {%- else -%}
        {{ poststrat.to_timestamp(expression) }}
    {%- endif -%}
{%- endmacro %}

{% macro default__poststrat_zoned_to_utc(expression) %}({{ expression }} at time zone 'UTC'){% endmacro %}
{#- Plain arithmetic: `at time zone` goes through a calendar for every row. -#}
{% macro duckdb__poststrat_zoned_to_utc(expression) %}make_timestamp(epoch_us({{ expression }})){% endmacro %}
{% macro trino__poststrat_zoned_to_utc(expression) %}cast({{ expression }} at time zone 'UTC' as timestamp(6)){% endmacro %}
{% macro bigquery__poststrat_zoned_to_utc(expression) %}datetime({{ expression }}, 'UTC'){% endmacro %}
{% macro snowflake__poststrat_zoned_to_utc(expression) -%}
    cast(convert_timezone('UTC', {{ expression }}) as timestamp_ntz)
{%- endmacro %}
{% macro spark__poststrat_zoned_to_utc(expression) -%}
    (timestamp_ntz '1970-01-01 00:00:00' + make_dt_interval(0, 0, 0, 0.000001) * unix_micros({{ expression }}))
{%- endmacro %}


{% macro to_timestamp(expression) -%}
    cast({{ expression }} as {{ adapter.dispatch('poststrat_timestamp_type', 'poststrat')() }})
{%- endmacro %}

{% macro default__poststrat_timestamp_type() %}timestamp{% endmacro %}
{% macro trino__poststrat_timestamp_type() %}timestamp(6){% endmacro %}
{% macro spark__poststrat_timestamp_type() %}timestamp_ntz{% endmacro %}
{% macro snowflake__poststrat_timestamp_type() %}timestamp_ntz{% endmacro %}
{% macro bigquery__poststrat_timestamp_type() %}datetime{% endmacro %}


{% macro to_zoned(expression) -%}
    cast({{ expression }} as {{ adapter.dispatch('poststrat_zoned_type', 'poststrat')() }})
{%- endmacro %}

{% macro default__poststrat_zoned_type() %}timestamp with time zone{% endmacro %}
{% macro spark__poststrat_zoned_type() %}timestamp{% endmacro %}
{% macro snowflake__poststrat_zoned_type() %}timestamp_tz{% endmacro %}
{% macro bigquery__poststrat_zoned_type() %}timestamp{% endmacro %}


{% macro date_literal(day) -%}
    cast('{{ day }}' as date)
{%- endmacro %}


{% macro midnight(day) -%}
    {{ poststrat.to_timestamp("'" ~ day ~ " 00:00:00'") }}
{%- endmacro %}


{% macro zoned_midnight(day) -%}
    {{ poststrat.to_zoned("'" ~ day ~ " 00:00:00+00:00'") }}
{%- endmacro %}


{% macro add_days(day, days) -%}
    {{ adapter.dispatch('poststrat_add_days', 'poststrat')(day, 'cast(' ~ days ~ ' as integer)') }}
{%- endmacro %}

{% macro default__poststrat_add_days(day, days) %}({{ day }} + {{ days }}){% endmacro %}
{% macro snowflake__poststrat_add_days(day, days) %}cast(dateadd(day, {{ days }}, {{ day }}) as date){% endmacro %}
{% macro trino__poststrat_add_days(day, days) %}date_add('day', {{ days }}, {{ day }}){% endmacro %}


{% macro add_seconds(time, seconds) -%}
    {{ adapter.dispatch('poststrat_add_seconds', 'poststrat')(time, seconds) }}
{%- endmacro %}

{% macro default__poststrat_add_seconds(time, seconds) %}({{ time }} + interval '{{ seconds }}' second){% endmacro %}
{% macro redshift__poststrat_add_seconds(time, seconds) %}dateadd(second, {{ seconds }}, {{ time }}){% endmacro %}
{% macro snowflake__poststrat_add_seconds(time, seconds) %}dateadd(second, {{ seconds }}, {{ time }}){% endmacro %}
{% macro bigquery__poststrat_add_seconds(time, seconds) %}datetime_add({{ time }}, interval {{ seconds }} second){% endmacro %}


{#- The days since a Monday long ago. -#}
{% macro day_number(day) -%}
    {{ poststrat.days_between(poststrat.date_literal('1800-01-06'), day) }}
{%- endmacro %}


{#- The Monday on or before a day. -#}
{% macro week_of(day) -%}
    {{ poststrat.add_days(day, '-mod(' ~ poststrat.day_number(day) ~ ', 7)') }}
{%- endmacro %}


{% macro days_between(earlier, later) -%}
    {{ adapter.dispatch('poststrat_days_between', 'poststrat')(earlier, later) }}
{%- endmacro %}

{% macro default__poststrat_days_between(earlier, later) %}({{ later }} - {{ earlier }}){% endmacro %}
{% macro trino__poststrat_days_between(earlier, later) %}date_diff('day', {{ earlier }}, {{ later }}){% endmacro %}
{% macro spark__poststrat_days_between(earlier, later) %}datediff({{ later }}, {{ earlier }}){% endmacro %}
{% macro bigquery__poststrat_days_between(earlier, later) %}date_diff({{ later }}, {{ earlier }}, day){% endmacro %}
