{{ config(enabled=poststrat.is_demo()) }}

with designs as (
    select design_rows.*
    from (
        values
        -- experiment, its random stream, its share of the users, its first day, its days so far, and how users enter
        ('ranker_lift', 100, 0.6, date '2026-03-02', 14, 'by activity'),
        ('aa_test', 110, 0.1, date '2026-03-02', 14, 'gradually'),
        ('vip_perks', 120, 0.4, date '2026-03-02', 14, 'at once'),
        ('broken_split', 130, 0.05, date '2026-03-02', 14, 'by activity'),
        ('checkout_nudge', 140, 0.5, date '2026-03-02', 14, 'by activity'),
        ('three_prices', 150, 0.2, date '2026-03-02', 14, 'at once'),
        ('cautious_rollout', 160, 0.1, date '2026-03-09', 7, 'gradually'),
        ('whale_squeeze', 170, 0.4, date '2026-03-02', 14, 'by activity')
    ) as design_rows (experiment_id, stream, traffic, start_date, days, entry)
),

exposed as (
    select
        designs.experiment_id,
        users.unit_id,
        {{ poststrat.demo_uniform('users.unit_id', 'designs.stream + 1') }} as arm_draw,
        cast(greatest(designs.start_date, users.created_at) as timestamp) + to_seconds(floor(
            86400 * designs.days * case designs.entry
                when 'at once' then 0
                when 'gradually' then {{ poststrat.demo_uniform('users.unit_id', 'designs.stream + 2') }}
                -- Most users come in the first days, and the heaviest spenders first.
                else pow({{ poststrat.demo_uniform('users.unit_id', 'designs.stream + 2') }}, 4) / (1 + users.spending_rate)
            end
        )) as assigned_at
    from {{ ref('poststrat', 'demo_users') }} as users
    cross join designs
    where
        {{ poststrat.demo_uniform('users.unit_id', 'designs.stream') }}
        -- The triggered test reaches those who open the checkout: payers, and 1 in 100 of the others.
        < designs.traffic * case when designs.experiment_id = 'checkout_nudge' and users.spending_rate = 0 then 0.01 else 1 end
)

select
    experiment_id,
    unit_id,
    assigned_at,
    case
        when experiment_id = 'three_prices'
            then case when arm_draw < 1 / 3 then 'control' when arm_draw < 2 / 3 then 'lower_price' else 'higher_price' end
        when arm_draw < case when experiment_id = 'cautious_rollout' then 0.9 else 0.5 end then 'control'
        else 'treatment'
    end as variant
from exposed
where
    assigned_at < timestamp '2026-03-16'
    -- The broken split fails to log 6% of its treated users.
    and not (experiment_id = 'broken_split' and arm_draw > 0.97)
