"""poststrat__power, on a platform with a known law: daily orders, each worth 10, are Poisson at a gamma rate."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.project import metric, source

UNITS, PAYER_SHARE, SHAPE, SCALE = 40_000, 0.2, 2.0, 0.05
AS_OF = pd.Timestamp("2026-03-31")
DAYS, SHARES = [7, 28], [0.25, 1.0]
PLANS = [(days, share) for days in DAYS for share in SHARES]
ALPHA, POWER = 0.1, 0.7


def draw_rates(random, size):
    return (random.random(size) < PAYER_SHARE) * random.gamma(SHAPE, SCALE, size)


@pytest.fixture(scope="module")
def power(module_project):
    random = np.random.default_rng(7)
    orders = random.poisson(draw_rates(random, UNITS)[:, None], (UNITS, 58))
    unit, days_ago = np.nonzero(orders)
    history = pd.DataFrame(
        {"unit_id": unit, "event_at": AS_OF - pd.to_timedelta(days_ago, "D"), "amount": 10.0 * orders[unit, days_ago]}
    )
    # None of these may count: after the last day, before the longest pre-period, and from outside the population.
    strays = pd.DataFrame({"unit_id": [0, 1, -1], "event_at": AS_OF + pd.to_timedelta([1, -58, 0], "D"), "amount": 1e7})
    module_project.load(
        events=pd.concat([history, strays]),
        young=history[history.event_at > AS_OF - pd.Timedelta(days=40)],
        population=f"""
            select unit_id, case when unit_id < {UNITS} then date '2025-01-01' else date '2026-04-01' end as created_at
            from range({2 * UNITS}) as ids (unit_id)
        """,
        experiments="""
            select 'next' as experiment_id, *, 1 as planned_share, '2026-05-01' as start_date, '2026-05-14' as end_date
            from (values ('a', true), ('b', false)) as variants (variant, is_control)
        """,
        assignments="select 'next' as experiment_id, 1 as unit_id, 'a' as variant, now() as assigned_at limit 0",
    )
    metrics = [
        metric(),
        metric("days_ordered", aggregation="count"),
        {"name": "per_day", "numerator": "revenue", "denominator": "days_ordered"},
        metric("never", filter="amount < 0"),
        metric("young", events=source("young")),
    ]
    module_project.set(metrics=metrics, as_of=str(AS_OF.date()), alpha=ALPHA, power=POWER)
    module_project.set(planning=True, planning_days=[*DAYS, 7], planning_shares=[*SHARES, 1]).build()
    return module_project.read("power").set_index(["metric", "method", "days", "traffic_share"]).sort_index()


def true_mde(method, days, share):
    mean = PAYER_SHARE * SHAPE * SCALE
    rate_variance = PAYER_SHARE * SHAPE * (SHAPE + 1) * SCALE**2 - mean**2
    variance = days * mean + days**2 * rate_variance
    if method == "cuped":
        variance -= (30 * days * rate_variance) ** 2 / (30 * mean + 30**2 * rate_variance)
    return (stats.norm.isf(ALPHA / 2) + stats.norm.ppf(POWER)) * np.sqrt(4 * variance / (share * UNITS)) / (days * mean)


def test_there_is_one_row_per_metric_method_and_plan_though_the_settings_repeat_some(power):
    assert power.index.is_unique
    methods = {"revenue": 7, "days_ordered": 7, "per_day": 4, "never": 7, "young": 7}
    assert power.groupby("metric").size().to_dict() == {name: count * len(PLANS) for name, count in methods.items()}


def test_units_are_the_share_of_the_population_that_exists(power):
    assert (power.xs(1.0, level="traffic_share").units == UNITS).all()
    assert power.xs(0.25, level="traffic_share").units.to_numpy() == pytest.approx(UNITS / 4, rel=0.03)


@pytest.mark.parametrize(("days", "share"), PLANS)
@pytest.mark.parametrize("method", ["raw", "cuped"])
def test_the_mde_matches_the_closed_form(power, method, days, share):
    assert power.relative_mde["revenue", method, days, share] == pytest.approx(true_mde(method, days, share), rel=0.06)


def test_a_lift_of_the_planned_size_is_found_with_the_planned_power(power):
    random, lift = np.random.default_rng(8), power.relative_mde["revenue", "raw", 28, 0.25]
    control, treatment = random.poisson(28 * draw_rates(random, (2, 600, UNITS // 8)))
    found = stats.ttest_ind((1 + lift) * treatment, control, axis=1, equal_var=False).pvalue < ALPHA
    assert found.mean() == pytest.approx(POWER, abs=0.08)


def test_more_traffic_and_more_days_lower_every_mde(power):
    mdes = power.relative_mde.drop("never").unstack(["days", "traffic_share"])
    assert (mdes[7, 1.0] < mdes[7, 0.25]).all()
    assert (mdes[28, 1.0] < mdes[7, 1.0]).all()


def test_a_metric_without_events_has_no_mde(power):
    assert power.relative_mde["never"].isna().all()


def test_a_short_history_is_flagged(power):
    missing = power.missing_days.groupby(["metric", "days"]).max()
    assert missing[missing > 0].to_dict() == {("young", 28): 28 + 30 - 40, ("never", 7): 37, ("never", 28): 58}
