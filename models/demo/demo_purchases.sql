{{ config(enabled=poststrat.is_demo()) }}

{%- set turn = 'pi() / 2 * (era % 1)' %}

-- Day 0 is 90 days before the experiments. Payers come and go, and stay for about a year on either side of some day.
with payer_weeks as (
    select
        users.unit_id,
        users.spending_rate,
        users.created_at,
        weeks.week_number,
        104 * {{ poststrat.demo_uniform('users.unit_id', 20) }} as some_day,
        weeks.week_number * 7 / 45 + {{ poststrat.demo_uniform('users.unit_id', 21) }} as era
    from {{ ref('poststrat', 'demo_users') }} as users
    cross join range(15) as weeks (week_number)
    where
        users.spending_rate > 0
        and 7 * weeks.week_number - some_day  -- noqa: RF02
        between 365 * ln({{ poststrat.demo_uniform('users.unit_id', 22) }})
        and -365 * ln({{ poststrat.demo_uniform('users.unit_id', 23) }})
),

-- Each payer's appetite drifts from one random level to the next in 45 days. Half of it shows in how often they buy.
appetites as (
    select
        *,
        exp(0.3 * (
            cos({{ turn }}) * {{ poststrat.demo_normal('10 * unit_id + floor(era)', 12) }}
            + sin({{ turn }}) * {{ poststrat.demo_normal('10 * unit_id + floor(era) + 1', 12) }}
        )) as appetite,
        -- Bigger spenders buy on more days.
        least(0.9, 0.04 * sqrt(spending_rate)) as purchase_chance
    from payer_weeks
),

payer_days as (
    select
        appetites.*,
        appetites.unit_id * 200 + 7 * appetites.week_number + days.day_number as day_key,
        date '2025-12-02' + cast(7 * appetites.week_number + days.day_number as integer) as purchase_date
    from appetites
    cross join range(7) as days (day_number)
),

untreated as (
    select
        unit_id,
        day_key,
        spending_rate,
        cast(purchase_date as timestamp) + to_seconds(floor(86400 * {{ poststrat.demo_uniform('day_key', 11) }}))
            as purchased_at,
        spending_rate / purchase_chance * appetite * exp(0.6 * {{ poststrat.demo_normal('day_key', 14) }}) as amount
    from payer_days
    where
        purchase_date between created_at and date '2026-03-15'
        and {{ poststrat.demo_uniform('day_key', 10) }} < purchase_chance * appetite
),

-- The true effects. A rate above 300 is about the top 1 in 700 payers, and one above 40 the top 2%.
effects as (
    select
        untreated.day_key,
        product(case
            when assignments.variant = 'control' then 1
            when assignments.experiment_id = 'ranker_lift' then 1.1
            when assignments.experiment_id = 'vip_perks' and untreated.spending_rate > 300 then 3
            when assignments.experiment_id = 'checkout_nudge' then 1.3
            when assignments.variant = 'lower_price' then 1.6
            when assignments.variant = 'higher_price' then 0.5
            when assignments.experiment_id = 'cautious_rollout' then 1.05
            when assignments.experiment_id = 'whale_squeeze'
                then case when untreated.spending_rate > 40 then 0.7 else 1.3 end
            else 1
        end) as multiplier
    from untreated
    inner join {{ ref('poststrat', 'demo_assignments') }} as assignments
        on untreated.unit_id = assignments.unit_id and untreated.purchased_at >= assignments.assigned_at
    group by untreated.day_key
)

select
    untreated.unit_id,
    untreated.purchased_at,
    round(untreated.amount * coalesce(effects.multiplier, 1), 2) as amount
from untreated
left join effects on untreated.day_key = effects.day_key
order by untreated.purchased_at
