"""From p-values to verdicts: adjustment, stopping rules, the choice of method and the guards."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from support.cases import Cases, Readout, steady, where
from support.project import metric

LATER = "2026-03-29"
LEVELS = [0, 10, 100, 1000]
TIERS = [(f"tier {number}", level / 2 if number else None, 100) for number, level in enumerate(LEVELS)]


def by_tier(means, spreads=(10, 10, 10, 10), units=(200, 200, 200, 200)):
    return np.concatenate([steady(*tier) for tier in zip(means, units, spreads, strict=True)])


@pytest.fixture(scope="module")
def readout(module_project):
    cases = Cases()
    random = np.random.default_rng(1)
    for number in range(30):
        arms = [random.gamma(2, 10 * random.uniform(0.8, 1.2), 200) for _ in range(2 + number % 4)]
        rules = [{}, {"alpha": 0.1}, {"stopping_rule": "sequential"}][number % 3]
        cases.add(f"family {number}", *arms, **rules)

    # The standard error is 1.0025, so a mean of 22.1 gives p = 0.036, 22.9 gives 0.004 and 23.3 gives 0.001.
    for name, mean, rule, end in [
        ("fixed early", 30, "fixed", LATER),
        ("open ended", 30, "fixed", None),
        ("fixed last", 22.1, "fixed", "2026-03-15"),
        ("sequential weak", 23.3, "sequential", LATER),
        ("sequential strong", 23.4, "sequential", LATER),
        ("sequential harm", 15, "sequential", LATER),
        ("sequential last weak", 22.1, "sequential", "2026-03-15"),
        ("sequential last strong", 22.9, "sequential", "2026-03-15"),
    ]:
        cases.add(name, steady(20), steady(mean), stopping_rule=rule, end_date=end)
    cases.add("planned", [], [], start_date="2026-04-01", end_date="2026-04-14")
    cases.add("other primary", steady(20), steady(30), primary_metric="Cost")
    cases.add("aimed", steady(20), steady(30), targets_tail=True)
    cases.add("named", steady(20), steady(30), targets_tail=True, primary_method="precision_weighted")
    cases.add("constant", [5] * 30, [5] * 30)
    cases.add("tiny", [5], [6])

    before = [np.repeat(LEVELS, 200)] * 2
    control = by_tier([50] * 4)
    for name, means in [
        ("uniform", [60, 60, 60, 60]),
        ("top", [60, 60, 60, 45]),
        ("second", [60, 60, 45, 50]),
        ("third", [70, 45, 50, 50]),
        ("lowest", [45, 60, 60, 60]),
        ("top gains", [40, 40, 40, 55]),
    ]:
        cases.add(name, control, by_tier(means), before=before, tiers=TIERS)

    # Every order is worth 20% more but those of the top tier, which gain 5% and so fall behind their arm's ratio.
    arms = [by_tier(means, (1, 1, 1, 1)) for means in ([50, 50, 50, 50], [60, 60, 60, 52.5])]
    for units, value in zip(cases.add("heavy buyers", *arms, before=before, tiers=TIERS), (50, 52.5), strict=True):
        cases.spend(np.repeat(units[600:], 9), value)

    # Capping hides the loss of 15 large spenders, which the uncapped methods see.
    spent, one_tier = [*steady(20, 985), *[5000] * 15], [("all", None, 1)]
    cases.add("raw", spent, steady(30, 1000), primary_method="winsorized_cuped", tiers=one_tier)
    # Here the treatment's large spenders are foretold by the pre-period, so that only cuped sees the loss.
    foretold = [np.zeros(1000), np.r_[np.zeros(985), [5000] * 15]]
    after = [*steady(30, 985), *[5000] * 15]
    cases.add("cuped", spent, after, before=foretold, primary_method="winsorized_cuped", tiers=one_tier)
    # Platform weights favour the stratum that gained, and the exposed units the one that lost within its noise.
    sizes, halves = (200, 0, 0, 200), [np.repeat([0, 1000], 200)] * 2
    arms = [by_tier(means, (10, 0, 0, 100), sizes) for means in ([200, 0, 0, 200], [210, 0, 0, 188])]
    cases.add("exposed", *arms, before=halves, tiers=[("low", None, 95), ("high", 500, 5)])
    for name, low in [("twice", 100), ("over twice", 101)]:
        mix = [np.repeat([0, 1000], [50, 150])] * 2
        cases.add(name, steady(20), steady(30), before=mix, tiers=[("low", None, low), ("high", 500, 100)])

    metrics = [
        metric(winsor_percentile=0.95),
        metric("cost", lower_is_better=True, stratify_by="revenue"),
        metric("large", aggregation="any", filter="amount > 25", stratify_by="revenue"),
        metric("orders", aggregation="count", filter="amount > 15", stratify_by="revenue"),
        {"name": "order_value", "numerator": "revenue", "denominator": "orders"},
    ]
    return Readout(cases.load(module_project).set(metrics=metrics, method="post_stratified").build())


def families(readout):
    decisions = readout.decisions[readout.decisions.experiment_id.str.startswith("family")]
    for (experiment, is_primary), family in decisions.groupby(["experiment_id", "is_primary_metric"]):
        alpha, share = [(0.05, 1), (0.1, 1), (0.05, 0.5)][int(experiment.split()[1]) % 3]
        yield family, is_primary, alpha, share


def test_holm_and_benjamini_hochberg_match_statsmodels(readout):
    outcomes = set()
    for family, is_primary, alpha, share in families(readout):
        rejected, adjusted, *_ = multipletests(family.p_value, alpha * share, "holm" if is_primary else "fdr_bh")
        assert list(family.adjusted_p_value) == pytest.approx(np.minimum(adjusted / share, 1), rel=1e-9)
        assert list(family.verdict != "inconclusive") == list(rejected)
        outcomes |= {(is_primary, *pair) for pair in zip(rejected, family.p_value < alpha, strict=True)}
    assert len(outcomes) == 6, "each procedure should reject, keep, and overrule a plain test"


def test_no_interval_contradicts_its_verdict(readout):
    rows = readout.decisions.dropna(subset=["lift_lower", "lift_upper"]).query("verdict not in ('running', 'invalid')")
    assert len(rows) > 300
    excludes_zero = (rows.lift_lower > 0) | (rows.lift_upper < 0)
    assert list(excludes_zero) == list(rows.verdict != "inconclusive")
    decided = rows[rows.verdict.isin(["win", "loss"])]
    assert list((decided.lift_lower > 0) != decided.lower_is_better) == list(decided.verdict == "win")


@pytest.mark.parametrize(
    ("experiment", "verdict"),
    [
        ("fixed early", "running"),
        ("open ended", "running"),
        ("fixed last", "win"),
        ("sequential weak", "running"),
        ("sequential strong", "win"),
        ("sequential harm", "loss"),
        ("sequential last weak", "inconclusive"),
        ("sequential last strong", "win"),
        ("constant", "invalid"),
        ("tiny", "invalid"),
        ("uniform", "win"),
        ("lowest", "win"),
    ],
)
def test_verdict(readout, experiment, verdict):
    assert readout.decision(experiment).verdict == verdict


def test_an_early_look_spends_its_share_of_half_of_alpha(readout):
    row = readout.decision("sequential strong")
    assert row.p_value == pytest.approx(2 * stats.norm.sf(3.4 / np.sqrt(200 / 199)))
    assert row.confidence_level == pytest.approx(1 - 0.025 / 27)


def test_a_planned_experiment_has_no_verdict(readout):
    assert where(readout.decisions, experiment_id="planned").empty


def test_lower_is_better_turns_the_verdict_round(readout):
    assert readout.decision("uniform", "cost").verdict == "loss"
    assert readout.decision("sequential harm", "cost").verdict == "win"
    assert readout.check("fixed early", "early_harm", "cost").status == "warn"


def test_an_experiment_names_its_primary_metric(readout):
    assert list(where(readout.decisions, experiment_id="other primary", is_primary_metric=True).metric) == ["cost"]


@pytest.mark.parametrize(
    ("experiment", "name", "method"),
    [
        ("uniform", "revenue", "post_stratified"),
        ("uniform", "order_value", "post_stratified_exposed"),
        ("aimed", "revenue", "cuped"),
        ("aimed", "order_value", "cuped"),
        ("named", "revenue", "precision_weighted"),
        ("named", "order_value", "post_stratified_exposed"),
        ("twice", "revenue", "post_stratified"),
        ("over twice", "revenue", "post_stratified_exposed"),
    ],
)
def test_the_primary_method(readout, experiment, name, method):
    assert readout.decision(experiment, name).method == method


def test_an_experiment_overrules_a_metrics_method_and_that_the_projects(project):
    cases = Cases()
    for name, columns in [("plain", {}), ("aimed", {"targets_tail": True}), ("named", {"primary_method": "raw"})]:
        cases.add(name, steady(20), steady(30), **columns)
    ratio = {"name": "ratio", "numerator": "revenue", "denominator": "orders"}
    metrics = [metric(), metric("orders", aggregation="count", method="Winsorized_CUPED"), ratio]
    decisions = cases.load(project).set(method="precision_weighted", metrics=metrics).build().read("decisions")
    assert decisions.sort_values("metric").groupby("experiment_id").method.agg(list).to_dict() == {
        "plain": ["winsorized_cuped", "post_stratified_exposed", "precision_weighted"],
        "aimed": ["cuped"] * 3,
        "named": ["raw"] * 3,
    }


@pytest.mark.parametrize(
    ("experiment", "objection"),
    [
        ("raw", "the raw mean"),
        ("cuped", "the uncapped cuped mean"),
        ("top", "the top tier"),
        ("top gains", "the top tier"),
        ("second", "the second-highest tier"),
        ("third", "the third-highest tier"),
        ("exposed", "the exposed units"),
    ],
)
def test_each_route_to_review(readout, experiment, objection):
    row = readout.decision(experiment)
    assert (row.verdict, f"but {objection}" in row.reason) == ("review", True), row.reason


def test_a_ratio_is_not_judged_by_single_tiers(readout):
    assert readout.decision("heavy buyers", "order_value").verdict == "win"
    assert readout.check("heavy buyers", "tail_concentration", "order_value").status == "pass"


def test_raw_stands_beside_the_adjusted_result(readout):
    row, raw = readout.decision("raw"), readout.result("raw")
    assert (row.raw_lift, row.raw_p_value, row.raw_disagrees) == (raw.lift, raw.p_value, True)
    assert not readout.decision("uniform").raw_disagrees
