{{ config(enabled=poststrat.is_on()) }}

{%- set analyses = ref('poststrat', 'int_poststrat__analyses') %}
{%- set thresholds = ref('poststrat', 'int_poststrat__thresholds') %}
{%- set metrics = poststrat.event_metrics() %}
{%- set parts = {
    'pre_value': ('before', 'stratifier_number'),
    'outcome': ('after', 'outcome_number'),
    'denominator': ('after', 'divisor_number'),
    'covariate': ('before', 'outcome_number'),
    'covariate_denominator': ('before', 'divisor_number'),
} %}
{%- set forecast_number = 'case when not analyses.is_ratio then analyses.outcome_number end' %}
{%- set spans = ['recent', 'month', 'past'] %}
{%- set rates = ['recent_rate', 'month_rate', 'past_rate'] %}
{%- set has_nothing = (parts | list + rates) | join(' = 0 and ') ~ ' = 0' %}
{%- set covariates = poststrat.covariates() %}
{%- set shared = 'analysis_id, experiment_number, stratifier_number, is_ratio, is_binary, arm, '
    ~ poststrat.covariate_columns() ~ 'exposure' %}

{#- It is read twice. As a subquery it streams, where an engine would hold a CTE. -#}
{%- set picked %}
    (
        select
            analyses.analysis_id,
            analyses.experiment_number,
            analyses.stratifier_number,
            analyses.is_ratio,
            analyses.is_binary,
            totals.arm,
            {{ poststrat.covariate_columns('totals') }}
            -- In whole days and a half, since a unit without events has no time of day.
            {{ poststrat.to_float(poststrat.days_between('totals.joined_on', 'analyses.as_of')) }} + 0.5 as exposure,
            totals.unit_id,
            {%- for name, (span, number) in parts.items() %}
            coalesce({{ poststrat.metric_column('analyses.' ~ number, span, metrics) }}, 0) as {{ name }},
            {%- endfor %}
            {%- for span in spans %}
            coalesce({{ poststrat.metric_column(forecast_number, span, metrics) }}, 0) / totals.{{ span }}_days as {{ span }}_rate,
            {%- endfor %}
            totals.units
        from {{ ref('poststrat', 'int_poststrat__unit_totals') }} as totals
        cross join {{ poststrat.segment_numbers() }}
        inner join {{ analyses }} as analyses
            on
                totals.experiment_number = analyses.experiment_number
                and segments.number = analyses.segment_number
                and {{ poststrat.same_segment(poststrat.segment_value('totals'), 'analyses.segment_value') }}
                and totals.valid_from <= analyses.as_of and coalesce(totals.valid_until > analyses.as_of, true)
        where analyses.slice_kind not in ('replay', 'trial')
    ) as picked
{%- endset %}

with folded as (
    select * from {{ picked }}
    where not ({{ has_nothing }})
    -- The units that have nothing for a metric fold into rows with their count.
    union all
    select {{ shared }}, null as unit_id, {{ '0, ' * (parts | length + rates | length) }}{{ poststrat.to_integer('sum(units)') }}
    from {{ picked }}
    where {{ has_nothing }}
    group by {{ shared }}
),

settled as (
    select
        {{ shared }},
        unit_id,
        units,
        {%- for name in parts %}
        {%- set value = poststrat.settled(name) %}
        {{ 'case when is_ratio then ' ~ value ~ ' else 1 end' if 'denominator' in name else value }} as {{ name }},
        {%- endfor %}
        {%- for rate in rates %}
        -- The chance of any event does not grow without limit.
        {{ poststrat.settled(rate) }} / case when is_binary then 1 + exposure * {{ rate }} else 1 end as {{ rate }},
        {%- endfor %}
        {{ poststrat.non_finite_units('folded', parts) }} as non_finite_units
    from folded
),

{%- if covariates %}

encoded as (
    {{ poststrat.encode_covariates('settled', ref('poststrat', 'int_poststrat__covariates'), 'experiment_number', covariates) }}
),
{%- endif %}

stratified as (
    {{ poststrat.assign_strata(
        'encoded' if covariates else 'settled', thresholds, ['experiment_number', 'stratifier_number'], poststrat.most_tiers(thresholds)
    ) }}
)

{%- set carried = ['tier', 'non_finite_units', 'outcome', 'denominator', 'covariate', 'covariate_denominator', 'exposure']
    + rates + poststrat.predictor_columns(covariates) %}
{%- set replayed_id = 'unit_id, ' if poststrat.setting('aa_replays') else '' %}

select analysis_id, arm, units, {{ replayed_id }}{{ carried | join(', ') }}
from stratified

{%- if poststrat.setting('planning') %}
{%- set trial_arms %}
    (
        select
            trials.parent_id as analysis_id,
            trials.analysis_id as draw_id,
            'trial ' || {{ poststrat.to_text('trials.draw') }} as seed_text,
            arms.number + 1 as arm,
            case when arms.number < 2 then trials.traffic_share / 2 else 1 - trials.traffic_share end as arm_share
        from {{ analyses }} as trials
        cross join ({{ poststrat.numbers(3) }}) as arms
        where trials.slice_kind = 'trial'
    )
{%- endset %}
where analysis_id not in (
    select planned.analysis_id from {{ analyses }} as planned
    where planned.slice_kind = 'untested'
)

-- A trial for planning deals the platform into two arms, and a third that stays out of the test.
union all
select analysis_id, arm, units, {{ 'null, ' if replayed_id }}{{ carried | join(', ') }}
from ({{ poststrat.randomize('stratified', trial_arms, 3, carried) }}) as trial_units
where arm <= 2
{%- endif %}
