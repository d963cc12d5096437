{#-
    The one place where events become totals: a row for each unit and value of the `keys`.

    events    unit_id, event_at, and value_N for metric N
    keys      {name: expression}
    spans     {name: the condition on an event that falls in it, or one for each metric's number}
    scores    {span: what an event with a value adds, in place of that value}
    windows   a query that the keys and spans may read, joined `on` a condition

    Selects the keys, unit_id, and <span>_N for each span and metric: null where the unit has no such event.
-#}
{% macro total_events(events, keys, spans, metrics, scores={}, windows=none, on=none) %}
select
    {%- for name, expression in keys.items() %}
    {{ expression }} as {{ name }},
    {%- endfor %}
    events.unit_id
    {%- for span, condition in spans.items() %}
    {%- for metric in metrics %},
    {%- set value = 'events.value_' ~ metric.number %}
    sum(case
        when {{ condition if condition is string else condition[metric.number] }}
        {{ 'and ' ~ value ~ ' <> 0 then ' ~ scores[span] if span in scores else 'then ' ~ value }}
    end) as {{ span }}_{{ metric.number }}
    {%- endfor %}
    {%- endfor %}
from ({{ events }}) as events
{%- if windows %}
inner join ({{ windows }}) as windows on {{ on }}
{%- endif %}
group by {{ range(1, keys | length + 2) | join(', ') }}
{% endmacro %}


{#- A metric's value from a unit's total, which for `any` is a count of its events. -#}
{% macro metric_value(metric, total) -%}
    {%- if metric.aggregation == 'any' -%}
        {{ poststrat.to_float('case when ' ~ total ~ ' > 0 then 1 else 0 end') }}
    {%- else -%}
        coalesce({{ total }}, 0)
    {%- endif -%}
{%- endmacro %}


{#- Of the columns <span>_N, the one of the metric with this `number`. -#}
{% macro metric_column(number, span, metrics) -%}
    case {{ number }}
        {%- for metric in metrics %}
        when {{ metric.number }} then {{ span }}_{{ metric.number }}
        {%- endfor %}
    end
{%- endmacro %}


{#-
    The platform's totals for each `wanted` period_number and stratifier_number, as pre_value. A row is one unit, unless
    it has platform_units: then it is the size of the platform, or of a segment of it.
-#}
{% macro platform_values(platform_totals, wanted) %}
    select *, {{ poststrat.settled('total') }} as pre_value
    from (
        select
            wanted_rows.*,
            {{ poststrat.metric_column('wanted_rows.stratifier_number', 'value', poststrat.stratifying_metrics()) }} as total,
            {{ poststrat.segment_columns('totals') }}
            totals.platform_units,
            coalesce(totals.platform_units, 1) as units
        from {{ platform_totals }} as totals
        inner join {{ wanted }} as wanted_rows on totals.period_number = wanted_rows.period_number
    ) as picked
{% endmacro %}
