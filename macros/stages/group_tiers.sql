{#-
    Gathers the tiers into groups, three ways: as `one`, by `strata` and by `tiers`. The tiers of a forecast are
    gathered too: `all` as one, and by `forecast`.

    moments    from moments
    tiers      analysis_id, tier, stratum_number, population_units
    analyses   analysis_id, arms (how many were declared), min_stratum_units, is_ratio

    A member (a stratum or a tier) is viable with enough units in every declared arm. One that is not joins the nearest
    viable member below it, or else the nearest above; with none viable there is one group.

    Selects a row for each analysis_id, groups_by and tier, with its group_number and the group's platform_units.
-#}
{% macro group_tiers(moments, tiers, analyses) %}
{%- set member = ['analysis_id', 'groups_by', 'member'] -%}

with tier_members as (
    select
        tier_rows.analysis_id,
        ways.groups_by,
        {{ poststrat.to_text("'uncapped'") }} as value_set,
        tier_rows.tier,
        tier_rows.population_units,
        case ways.groups_by when 'one' then 0 when 'strata' then tier_rows.stratum_number else tier_rows.tier end as member
    from {{ tiers }} as tier_rows
    cross join (
        select {{ poststrat.to_text("'one'") }} as groups_by union all select 'strata' union all select 'tiers'
    ) as ways
    union all
    select analysis_id, groups_by, value_set, tier, 0, case groups_by when 'all' then 0 else tier end
    from (select distinct analysis_id, value_set, tier from {{ moments }} where value_set = 'weighted') as forecast_tiers
    cross join (select {{ poststrat.to_text("'all'") }} as groups_by union all select 'forecast') as ways
),

member_arms as (
    select tier_members.analysis_id, tier_members.groups_by, tier_members.member, cell_rows.arm, sum(cell_rows.units) as units
    from tier_members
    inner join {{ moments }} as cell_rows on {{ poststrat.same_keys('tier_members', 'cell_rows', ['analysis_id', 'value_set', 'tier']) }}
    group by tier_members.analysis_id, tier_members.groups_by, tier_members.member, cell_rows.arm
),

member_sizes as (
    select analysis_id, groups_by, member, sum(units) as units, count(*) as arms, min(units) as smallest_arm
    from member_arms
    group by analysis_id, groups_by, member
),

viability as (
    select
        tier_members.*,
        analysis_rows.is_ratio,
        coalesce(member_sizes.units, 0) as member_units,
        tier_members.tier = tier_members.member as is_first_tier,
        coalesce(
            member_sizes.arms = analysis_rows.arms and member_sizes.smallest_arm >= analysis_rows.min_stratum_units, false
        ) as is_viable
    from tier_members
    inner join {{ analyses }} as analysis_rows on tier_members.analysis_id = analysis_rows.analysis_id
    left join member_sizes on {{ poststrat.same_keys('tier_members', 'member_sizes', member) }}
),

hosted as (
    select
        *,
        coalesce(
            max(case when is_viable then member end)
                over (partition by analysis_id, groups_by order by tier rows unbounded preceding),
            min(case when is_viable then member end) over (partition by analysis_id, groups_by),
            0
        ) as group_number
    from viability
)

{% set group_window = 'over (partition by analysis_id, groups_by, group_number)' -%}
select
    analysis_id,
    groups_by,
    tier,
    is_ratio,
    is_viable,
    group_number,
    -- Those who join count at their host's rate: three stray non-spenders do not bring most of the platform with them.
    coalesce(
        sum(case when is_viable and member = group_number then population_units end) {{ group_window }}
        * sum(case when is_first_tier then member_units end) {{ group_window }}
        / max(case when is_viable and member = group_number then member_units end) {{ group_window }},
        0
    ) as platform_units
from hosted
{% endmacro %}
