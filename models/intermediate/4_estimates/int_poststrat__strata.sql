{{ config(enabled=poststrat.is_on()) }}

{%- set tiers = ref('poststrat', 'int_poststrat__tiers') %}
{%- set moments = ref('poststrat', 'int_poststrat__moments') %}
{%- set group_statistics = ref('poststrat', 'int_poststrat__group_statistics') %}
{%- set cell = ['analysis_id', 'tier', 'arm'] %}

with analyses as (
    select * from {{ ref('poststrat', 'int_poststrat__analyses') }}
    where slice_kind = 'whole'
),

tier_groups as {{ poststrat.once() }} (
    {{ poststrat.group_tiers(moments, tiers, 'analyses') }}
),

primary_cells as (
    select
        statistics.*,
        tier_groups.tier,
        method_rows.value_set,
        method_rows.uses_forecast
    from {{ ref('poststrat', 'int_poststrat__tests') }} as tests
    inner join ({{ poststrat.method_table(poststrat.methods()) }}) as method_rows on tests.method = method_rows.method
    inner join tier_groups on tests.analysis_id = tier_groups.analysis_id and method_rows.groups_by = tier_groups.groups_by
    inner join {{ group_statistics }} as statistics
        on
            {{ poststrat.same_keys('tier_groups', 'statistics', ['analysis_id', 'group_number']) }}
            and tests.method = statistics.method
    where tests.is_primary_method and tests.arm = 2
),

{%- set forecast_cap %}
    case
        when cells.value_set = 'forecast' and unit_rows.is_proportional
            then greatest(cells.theta * unit_rows.forecast_cap, unit_rows.cap_floor)
        else unit_rows.forecast_cap
    end
{%- endset %}

analysed_values as (
    select
        cells.*,
        unit_rows.tier as unit_tier,
        unit_rows.units as alike_units,
        {%- for column, weighted in [
            ('outcome', poststrat.clip('unit_rows.weighted_outcome', forecast_cap)), ('denominator', 1), ('covariate', 'unit_rows.forecast')
        ] %}
        case
            when cells.uses_forecast then {{ weighted }}
            when cells.value_set = 'capped' then unit_rows.capped_{{ column }}
            else unit_rows.{{ column }}
        end as {{ column }},
        {%- endfor %}
        unit_rows.outcome - unit_rows.capped_outcome as removed
    from {{ poststrat.built_values() }} as unit_rows
    inner join primary_cells as cells
        on
            {{ poststrat.same_keys('unit_rows', 'cells', ['analysis_id', 'arm']) }}
            and cells.tier = case when cells.uses_forecast then unit_rows.forecast_tier else unit_rows.tier end
),

-- No moment gives a maximum, so the unit that holds the most of the primary method's variance is found among the units.
{%- set deviation = poststrat.adjusted(poststrat.linearized('outcome', 'denominator'), '(covariate - group_covariate_mean)') %}
extremes as (
    select
        analysis_id,
        unit_tier as tier,
        arm,
        sum(case when removed <> 0 then alike_units else 0 end) as capped_units,
        sum(alike_units * removed) as removed_by_cap,
        max(power(weight * stretch * ({{ deviation }} - unscaled_mean), 2) / nullif(units * (units - 1), 0))
            as largest_unit_variance
    from analysed_values
    group by analysis_id, unit_tier, arm
),

uncapped as (
    select
        {{ cell | join(', ') }},
        sum(units) as units,
        sum(payers) as payers,
        sum(non_finite_units) as non_finite_units,
        sum(units * outcome_mean) as total,
        max(abs(outcome_mean) + abs(covariate_min) + abs(covariate_max)) as largest_value
    from {{ moments }}
    where value_set = 'uncapped'
    group by {{ cell | join(', ') }}
),

strata as (
    select
        tiers.analysis_id,
        analyses.experiment_number,
        analyses.metric_number,
        tiers.stratum_number,
        variants.arm,
        variants.variant,
        variants.is_control,
        max(tiers.stratum) as stratum,
        max(case when tiers.tier = tiers.stratum_number then tiers.pre_value_above end) as pre_value_above,
        case when count(*) = count(tiers.pre_value_up_to) then max(tiers.pre_value_up_to) end as pre_value_up_to,
        sum(tiers.population_units) as population_units,
        sum(tiers.recent_units) as recent_units,
        count(case when tier_groups.is_viable then 1 end) > 0 as is_viable,
        max(tier_groups.group_number) as group_number,
        {%- for column in ['units', 'payers', 'non_finite_units', 'capped_units', 'removed_by_cap'] %}
        coalesce(sum({{ column }}), 0) as {{ column }},
        {%- endfor %}
        sum(uncapped.total) / sum(uncapped.units) as mean,
        coalesce(max(uncapped.largest_value) > 0, false) as has_values,
        max(extremes.largest_unit_variance) as largest_unit_variance
    from {{ tiers }} as tiers
    inner join analyses on tiers.analysis_id = analyses.analysis_id
    inner join {{ ref('poststrat', 'stg_poststrat__experiments') }} as variants on analyses.experiment_id = variants.experiment_id
    inner join tier_groups on {{ poststrat.same_keys('tiers', 'tier_groups', cell[:2]) }} and tier_groups.groups_by = 'strata'
    left join uncapped on {{ poststrat.same_keys('tiers', 'uncapped', cell[:2]) }} and variants.arm = uncapped.arm
    left join extremes on {{ poststrat.same_keys('tiers', 'extremes', cell[:2]) }} and variants.arm = extremes.arm
    group by
        tiers.analysis_id, analyses.experiment_number, analyses.metric_number, tiers.stratum_number,
        variants.arm, variants.variant, variants.is_control
),

-- The two stratified methods share their groups and differ only in weight.
hosts as (
    select
        analysis_id,
        group_number as stratum_number,
        arm,
        max(theta) as theta,
        max(adjusted_mean) as adjusted_mean,
        max(adjusted_variance / units) as mean_variance,
        max(case when method = 'post_stratified' then weight end) as platform_weight,
        max(case when method = 'post_stratified_exposed' then weight end) as exposed_weight
    from {{ group_statistics }}
    where method in ('post_stratified', 'post_stratified_exposed')
    group by analysis_id, group_number, arm
)

select
    strata.*,
    hosts.theta,
    hosts.adjusted_mean,
    hosts.mean_variance,
    hosts.platform_weight,
    hosts.exposed_weight
from strata
left join hosts on {{ poststrat.same_keys('strata', 'hosts', ['analysis_id', 'stratum_number', 'arm']) }}
