"""Numbers that have broken other tools."""

import itertools

import numpy as np
import pandas as pd
import pytest

from support import real_data
from support.cases import BEFORE, Cases, Readout, only, steady, where
from support.project import metric

TWO_STRATA = [("low", None, 100), ("high", 5, 100)]
# For each column type, a value that overflows when squared, or that a 4-byte float cannot hold.
TYPED = {"int": 50_000, "bigint": 4_000_000_000, "decimal(18, 2)": 100_000_000, "integer": 16_777_217}


@pytest.fixture(scope="module")
def readout(module_project):
    cases = Cases()
    cases.add("rare", [10, 20, 30] + [0] * 497, [40, 50] + [0] * 498)
    cases.add("no_events", *[[1000] * 5 + [100] * 45 + [0] * 450] * 2)
    cases.add("x_zero", [1, 2, 6], [1, 2, 6])
    cases.add("x_constant", *[[1, 2, 6] + [0] * 499_997] * 2, before=[5.4, 5.4])
    cases.add("offset", *[[1e9 + 1, 1e9 + 2, 1e9 + 3]] * 2)
    for units in cases.add("two_rows", [5, 4], [5, 4]):
        cases.spend(units, [5, 4])
    for name, value in TYPED.items():
        cases.add(name, [value, value + 2], [value + 1, value + 3])
    cases.add("all_explained", [1, 2, 3], [2, 3, 4], before=[[1, 2, 3], [2, 3, 4]], tiers=[("all", None, 1)])
    cases.add("two_strata", [0, 2, 0, 2], [1, 3, 1, 3], before=[[1, 1, 9, 9]] * 2, tiers=TWO_STRATA)
    cases.add("negative", [-9, -11], [-4, -6])
    cases.add("zero_control", [-1, 1], [4, 6])
    for bad in ["nan", "inf", "-inf"]:
        cases.add(bad, steady(20), [*steady(90, 199), float(bad)])
    cases.add("nan_before", steady(20), steady(90), before=[0, [1] * 199 + [np.nan]])

    tiers = [("non_spender", None, 1), ("up_to", 0, 1), ("above", 0.6, 1)]
    units = np.concatenate(cases.add("float_sums", [1] * 6, [1] * 6, tiers=tiers))
    orders = [*itertools.permutations([0.1, 0.2, 0.3]), *itertools.permutations([0.1, 0.2, -0.3])]
    for unit, amounts in zip(units, orders, strict=True):
        cases.spend([unit] * 3, amounts, BEFORE)

    spenders = np.r_[1:1001, np.zeros(99_000)]
    cases.add("refund", spenders, np.r_[-50_000, np.zeros(99_999)])
    cases.add(
        "lone_tail",
        [1, 2, 3, 90],
        [1, 2, 3, 4],
        before=[[1, 1, 1, 9], 1],
        tiers=TWO_STRATA,
        primary_method="post_stratified",
    )
    for units in cases.add("big_basket", [20] * 20, [20] * 20):
        cases.spend([units[0]] * 49, 20)

    typed = [
        metric(name, value=f"cast(case when amount between 0 and {value + 9} then amount end as {name})")
        for name, value in TYPED.items()
    ]
    metrics = [
        metric(),
        metric("capped", winsor_percentile=0.99, stratify_by="revenue"),
        metric("orders", aggregation="count", stratify_by="revenue"),
        {"name": "order_value", "numerator": "revenue", "denominator": "orders", "winsor_percentile": 0.9},
        *[one | {"stratify_by": "revenue", "filter": "amount > 10000"} for one in typed],
    ]
    return Readout(cases.load(module_project).set(metrics=metrics, min_stratum_units=2).build())


def test_a_rare_metric_is_not_capped_to_nothing(readout):
    row = readout.result("rare", "winsorized_cuped", "capped")
    assert 500 * (row.control_mean + row.treatment_mean) == pytest.approx(150)


def test_units_without_events_count_as_zero_under_a_cap(readout):
    row = readout.result("no_events", "winsorized_cuped", "capped")
    assert (row.control_units, row.control_mean) == (500, pytest.approx(50 * 100 / 500))


@pytest.mark.parametrize("experiment", ["x_zero", "x_constant"])
def test_a_constant_covariate_adjusts_nothing(readout, experiment):
    assert set(where(readout.strata, experiment_id=experiment, metric="revenue").theta.dropna()) == {0}
    assert readout.result(experiment, "cuped").std_error == pytest.approx(readout.result(experiment).std_error)


@pytest.mark.parametrize(("experiment", "variance", "units"), [("offset", 1, 3), ("two_rows", 2, 2)])
def test_variance(readout, experiment, variance, units):
    assert readout.result(experiment).std_error ** 2 == pytest.approx(2 * variance / units)


@pytest.mark.parametrize("name", TYPED)
def test_no_type_overflows_or_loses_a_digit(readout, name):
    row = readout.result(name, metric=name)
    assert (row.control_mean, row.effect, row.std_error**2) == (TYPED[name] + 1, 1, pytest.approx(2))


def test_an_outcome_that_the_covariate_explains_has_no_test(readout):
    assert readout.result("all_explained").effect == pytest.approx(1)
    row = readout.result("all_explained", "cuped")
    assert (row.effect, row.status, pd.isna(row.p_value)) == (pytest.approx(0), "no_variance", True)


def test_two_equal_strata(readout):
    row = readout.result("two_strata", "post_stratified")
    assert (row.effect, row.std_error) == (pytest.approx(1), pytest.approx(1))


def test_lift_on_a_control_mean_that_is_not_positive(readout):
    assert readout.result("negative").lift == pytest.approx(0.5)
    row = readout.result("zero_control")
    assert (pd.isna(row.lift), row.effect) == (True, pytest.approx(5))


@pytest.mark.parametrize("experiment", ["nan", "inf", "-inf", "nan_before"])
def test_an_amount_that_is_not_finite_spoils_only_its_metric(readout, experiment):
    rows = where(readout.results, experiment_id=experiment, metric="revenue")
    assert set(rows.status) == {"non_finite_values"}
    assert rows.p_value.isna().all()
    assert readout.check(experiment, "non_finite_values").status == "fail"
    assert readout.decision(experiment).verdict == "invalid"
    # Orders take their strata from the revenue of the pre-period.
    orders = readout.check(experiment, "non_finite_values", "orders")
    assert orders.status == ("fail" if experiment == "nan_before" else "pass")
    assert readout.check("rare", "non_finite_values").status == "pass"


def test_the_order_of_a_sum_moves_no_unit_across_a_threshold(readout):
    units = where(readout.strata, experiment_id="float_sums", metric="revenue").groupby("stratum").units.sum()
    assert units.to_dict() == {"non_spender": 6, "up_to": 6, "above": 0}


def test_a_huge_refund_is_clipped_like_a_purchase(readout):
    # Two units in 200,000 lie beyond the percentile, so the cap is the third largest value.
    assert readout.result("refund", "winsorized_cuped").treatment_mean == pytest.approx(-998 / 100_000)


def test_a_tail_of_one_unit_is_merged_and_reported(readout):
    row = readout.result("lone_tail", "post_stratified")
    assert (row.status, row.control_units) == ("ok", 4)
    check = readout.check("lone_tail", "thin_strata")
    assert (check.status, "high (1 unit" in check.message) == ("warn", True)


def test_capping_leaves_a_ratio_that_every_unit_shares(readout):
    assert readout.result("big_basket", "winsorized_cuped", "order_value").control_mean == pytest.approx(20)


def test_a_small_arm_that_lost_all_its_revenue_is_a_loss(project):
    retail = real_data.folder("online_retail")
    experiments = pd.read_csv(retail / "experiments.csv")
    name, start = experiments.experiment_id[0], experiments.start_date[0]
    project.load(
        experiments=experiments.assign(variant=experiments.is_control, planned_share=20 + 60 * experiments.is_control),
        population=f"from '{retail}/population.parquet'",
        assignments=f"select * replace (unit_id::int % 5 > 0 as variant) from '{retail}/assignments.parquet'",
        events=f"""
            select customer_id as unit_id, invoiced_at as event_at, quantity * unit_price as amount
            from '{retail}/events.parquet' where customer_id::int % 5 > 0 or invoiced_at < '{start}'""",
    ).dbt("run")
    assert only(project.read("decisions"), experiment_id=name).verdict == "loss"
