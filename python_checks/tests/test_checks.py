"""Each check fires on a planted fault, says what it found, and leaves the other experiments alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.cases import BEFORE, START, Cases, Readout, steady, where
from support.pages import blocks
from support.project import ROOT, metric, source

LATER = "2026-03-29"
SPLITS = {"two": [1080, 920], "three": [520, 470, 510], "six": [190, 200, 230, 170, 210, 205]}


def tiers(low=1000, high=1000):
    return [("low", None, low), ("high", 50, high)]


@pytest.fixture(scope="module")
def readout(module_project):
    cases = Cases()

    def add(name, *outcomes, **options):
        return cases.add(name, *(outcomes or [steady(20)] * 2), **{"tiers": [("all", None, 1000)]} | options)

    add("clean")
    for name, sizes in SPLITS.items():
        add(name, *[steady(20, size) for size in sizes])
    for count in [4, 5, 40, 41]:
        control, treatment = add(f"two_arms_{count}")
        cases.assign(f"two_arms_{count}", control[: count // 2], "B")
        cases.assign(f"two_arms_{count}", treatment[: count - count // 2], "A")
        cases.assign(f"early_{count}", add(f"early_{count}")[0][:count], "A", "2026-03-01 23:59:59")
    add("nan", steady(20), [*steady(20, 199), np.nan])
    cases.assign("unusable", add("unusable")[0][:3], "holdout")
    cases.assign("unusable", [None, None], "A")
    add("harm", steady(20), steady(10), end_date=LATER)
    add("help", steady(20), steady(30), end_date=LATER)
    add("unbalanced", before=[steady(20), steady(30)])
    add("late_log", pre_period_days=60)
    add("no_events", start_date="2025-01-01", end_date="2025-01-14")
    add("strangers", np.zeros(200), np.zeros(200))
    half = np.repeat([0, 100], 100)
    add("thin", before=[[100] * 3 + [0] * 197] * 2, tiers=tiers())
    add("mix", before=[half, half], tiers=tiers(9000, 1000))
    add("tail", steady(20), steady(20) + half / 5, before=[half, half], tiers=tiers())
    add("aimed", steady(20), steady(20) + half / 5, before=[half, half], tiers=tiers(), targets_tail=True)
    add("reversed", steady(20), steady(30) - half / 6, before=[half, half], tiers=tiers())
    add("whale", steady(20), [*steady(20, 199), 5000])
    add("half_whale", steady(20), [*steady(20, 199), 300])
    add("winning_whale", steady(20), [*steady(25, 199), 300])
    add("few_payers", [10] * 19 + [0] * 181, [10] * 40 + [0] * 160)
    add("few_and_level", *[[10] * 19 + [0] * 181] * 2)
    add("hardly_any", *[[10] * 4 + [0] * 196] * 2)
    add("lucky", steady(20, 20, 19), steady(34, 20, 19))
    add("mix_by_cuped", before=[half, half], tiers=tiers(9000, 1000), primary_method="cuped")
    add("provisional_raw", tiers=None, primary_method="raw")
    add("skewed", [1] * 30 + [100] * 3 + [0] * 1967, [1] * 19 + [2], shares=[100, 1])
    add("provisional", tiers=None)
    add("forecast_harm", steady(20), steady(10), tiers=None, primary_method="forecast")
    add("forecast_whale", steady(20), [*steady(20, 199), 5000], primary_method="forecast")
    ranks = np.arange(2000)
    top_gain = steady(20, 2000, 1) + 100 * (ranks >= 1980)
    add("forecast_tail", steady(20, 2000, 1), top_gain, before=[ranks] * 2, primary_method="forecast")
    add("frozen_late")
    cases.thresholds[-1] = (*cases.thresholds[-1][:-1], "2026-03-05")
    add("drift", tiers=[("low", None, 1000), ("high", 25, 1)])
    cases.spend([0], 1, BEFORE)

    stale = metric("stale", events=source("stale"), stratify_by="revenue")
    cases.load(module_project).set(metrics=[metric(), stale], method="post_stratified")
    return Readout(module_project.load(stale=f"from app.events where event_at < '{START}'").build())


@pytest.mark.parametrize(
    ("experiment", "name", "status", "words"),
    [
        ("two", "sample_ratio", "fail", "A has 1080 units (1000 expected), B has 920"),
        ("two_arms_4", "multiple_variants", "pass", "4 of 400"),
        ("two_arms_5", "multiple_variants", "warn", "5 of 400"),
        ("two_arms_40", "multiple_variants", "warn", "10.0%"),
        ("two_arms_41", "multiple_variants", "fail", "check that assignment is stable"),
        ("early_4", "early_exposure", "pass", "4 of 400"),
        ("early_5", "early_exposure", "warn", "5 of 400"),
        ("early_41", "early_exposure", "fail", "move start_date back"),
        ("nan", "non_finite_values", "fail", "1 analysed unit with"),
        ("unusable", "unusable_rows", "warn", '3 name no declared variant (such as "holdout") and 2 lack'),
        ("harm", "early_harm", "warn", "B is doing harm: a change of -50.0%"),
        ("help", "early_harm", "pass", "No variant"),
        ("unbalanced", "pre_period_balance", "warn", "already differed"),
        ("late_log", "data_coverage", "warn", "30 days of the pre-period"),
        ("no_events", "data_coverage", "fail", "there are no events then"),
        ("no_events", "sample_ratio", "fail", "No unit can be analysed"),
        ("strangers", "data_coverage", "fail", "use the same ids"),
        ("thin", "thin_strata", "warn", "high (6 units, 3 in its smallest arm). That leaves 50.00%"),
        ("mix", "exposure_mix", "warn", "50.000% of the analysed units and 10.000% of the platform"),
        ("drift", "stratum_drift", "warn", "The high stratum was 0.100%"),
        ("tail", "tail_concentration", "warn", "sits mostly in the top 200 spenders: +100.0% there"),
        ("aimed", "tail_concentration", "pass", "nothing unexpected"),
        ("reversed", "tail_concentration", "warn", "runs the other way"),
        ("whale", "dominant_unit", "warn", "The cap touched no one"),
        ("half_whale", "dominant_unit", "pass", "One unit holds 6"),
        ("winning_whale", "dominant_unit", "warn", "One unit holds 6"),
        ("few_payers", "dominant_unit", "warn", "fewest payers has 19"),
        ("few_and_level", "dominant_unit", "pass", "fewest payers has 19"),
        ("hardly_any", "dominant_unit", "warn", "fewest payers has 4"),
        ("lucky", "large_lift", "warn", "tends to exaggerate"),
        ("mix_by_cuped", "exposure_mix", "pass", "does not bear on cuped"),
        ("provisional_raw", "thresholds_frozen", "pass", "does not bear on raw"),
        ("skewed", "dominant_unit", "warn", "more than the test corrects"),
        ("harm", "large_lift", "warn", "B changed revenue by -50.0% (raw -50.0%)"),
        ("winning_whale", "large_lift", "pass", "No significant change is so large"),
        ("provisional", "thresholds_frozen", "warn", "poststrat freeze"),
        ("forecast_tail", "tail_concentration", "warn", "sits mostly in the top 38 spenders"),
        ("forecast_harm", "thresholds_frozen", "pass", "does not bear on forecast"),
        ("forecast_harm", "large_lift", "pass", "No significant change is so large"),
        ("forecast_whale", "dominant_unit", "pass", "It mutes 38.3% of the total"),
        ("frozen_late", "thresholds_frozen", "warn", "2026-03-05, 3 days after the start"),
    ],
)
def test_a_planted_fault(readout, experiment, name, status, words):
    check = readout.check(experiment, name)
    assert check.status == status, check.message
    assert words in check.message


def test_events_that_stop_before_the_start(readout):
    check = readout.check("unbalanced", "data_coverage", "stale")
    assert check.status == "fail"
    assert "there are no events then" in check.message


def test_the_clean_experiment_passes_everything_beside_them(readout):
    checks = where(readout.checks.fillna({"metric": "revenue"}), experiment_id="clean", metric="revenue")
    assert set(checks.status) == {"pass"}
    planted_elsewhere = {"assignment_coverage", "daily_totals", "exposure_timing", "unit_ids"}
    assert set(checks.check_name) - planted_elsewhere == set(readout.checks.query("status != 'pass'").check_name)
    assert readout.decision("clean").verdict == "inconclusive"


@pytest.mark.parametrize("name", SPLITS)
def test_the_chi_square_tail_matches_scipy(readout, name):
    assert readout.check(name, "sample_ratio").value == pytest.approx(stats.chisquare(SPLITS[name]).pvalue, rel=1e-8)


def test_a_failure_and_only_a_failure_makes_a_result_invalid(readout):
    checks = readout.checks.fillna({"metric": "revenue"})
    decisions = where(readout.decisions, metric="revenue")
    failed = set(where(checks, status="fail", metric="revenue").experiment_id)
    assert set(where(decisions, verdict="invalid").experiment_id) == failed


def test_no_sentence_has_a_hole(readout):
    sentences = pd.concat([readout.checks.message, readout.decisions.reason])
    assert sentences.notna().all()
    assert sentences.str.endswith(".").all()
    assert list(sentences[sentences.str.contains("unknown")]) == []


def test_the_documented_query_and_table_cover_the_checks(readout, module_project):
    (query,) = blocks("checks.md", "sql")
    assert readout.check("harm", "early_harm").message in set(module_project.sql(query).message)
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [name for name in set(readout.checks.check_name) if f"| `{name}` |" not in page] == []
