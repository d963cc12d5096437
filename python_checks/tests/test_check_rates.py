"""How often each check fires on clean lifelike experiments, and the smallest planted fault that it catches.

With GUARDRAILS=full and `pytest -s` this runs at full size, and prints the table of docs/checks.md.
"""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import lifelike
from support.faults import FAULTS, favour_payers
from support.project import metric

IS_FULL = os.environ.get("GUARDRAILS") == "full"
GRAVITY = {"pass": 0, "warn": 1, "fail": 2}


def on_primary_metric(checks, decisions):
    primary = decisions[decisions.is_primary_metric].groupby("experiment_id").metric.first()
    return checks[checks.metric.isna() | (checks.metric == checks.experiment_id.map(primary))]


def test_clean_experiments_are_seldom_invalid_or_warned_about(project):
    random, (builds, each) = np.random.default_rng(12), (10, 50) if IS_FULL else (1, 30)
    built = [
        lifelike.build(project, [lifelike.clean_trial(random, f"{build} {slot}", slot) for slot in range(each)])
        for build in range(builds)
    ]
    checks, decisions = (pd.concat(tables, ignore_index=True) for tables in zip(*built, strict=True))
    primary = on_primary_metric(checks, decisions).query("check_name != 'thresholds_frozen'")
    invalid = decisions[decisions.verdict == "invalid"]
    counts = {
        "invalid": invalid[invalid.is_primary_metric].experiment_id.nunique(),
        "invalid on any metric": invalid.experiment_id.nunique(),
        "warned": primary[primary.status == "warn"].experiment_id.nunique(),
    }
    print(pd.crosstab(primary.check_name, primary.status), counts, sep="\n")

    count = builds * each
    assert decisions.experiment_id.nunique() == count
    assert counts["invalid"] <= (0.01 * count if IS_FULL else stats.binom.ppf(0.99, count, 0.01))
    assert counts["warned"] <= (0.15 * count if IS_FULL else stats.binom.ppf(0.99, count, 0.15))


@pytest.mark.parametrize("method", ["post_stratified", "forecast"][: 1 + IS_FULL])
def test_ten_experiments_of_30_metrics_draw_few_warnings(project, method):
    """Each metric is a part of the purchases. Payers are more likely to be exposed, which all the metrics share."""
    random = np.random.default_rng(30)
    trials = [lifelike.Trial(random, str(slot), slot, 60_000, entry="by activity") for slot in range(10)]
    for trial in trials:
        favour_payers(trial, 1.5)
    parts = [metric(f"part_{n}", filter=f"hash(event_at, {n}) % {n + 2} = 0") for n in range(27)]
    checks, decisions = lifelike.build(project.set(method=method), trials, lifelike.METRICS + parts)
    warnings = checks[checks.status == "warn"]
    print(warnings.check_name.value_counts(), len(warnings))

    assert len(decisions) == 300
    for name in ["exposure_mix", "thresholds_frozen"]:
        once_each = [trial.name for trial in trials if method == "post_stratified"]
        assert sorted(warnings[warnings.check_name == name].experiment_id) == once_each


def planted(project, random, cases):
    """Whether the check caught each (fault, size). Running tests share their days, so each has a tenth of the units."""
    trials = []
    for number, (fault, size) in enumerate(cases):
        if fault.check == "early_harm":
            platform = np.arange(20_000) + 20_000 * (number % 10)
            trial = lifelike.Trial(random, str(number), len(cases), platform=platform, end_date=None)
        else:
            trial = lifelike.Trial(random, str(number), number, fault.units)
        fault.plant(trial, size)
        trials.append(trial)
    checks = on_primary_metric(*lifelike.build(project, trials))
    worst = checks.status.map(GRAVITY).groupby([checks.experiment_id, checks.check_name]).max()
    return [worst[str(number), fault.check] >= GRAVITY[fault.status] for number, (fault, _) in enumerate(cases)]


@pytest.mark.skipif(not IS_FULL, reason="test_checks.py and test_arrival.py plant one fault for each check.")
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.check} {fault.status} {fault.plant.__name__}")
def test_the_largest_planted_fault_is_caught_nine_times_in_ten(project, fault):
    random = np.random.default_rng(FAULTS.index(fault))
    if fault.check in ("exposure_mix", "stratum_drift", "thin_strata", "large_lift", "dominant_unit"):
        project.set(method="post_stratified")
    caught = [sum(planted(project, random, [(fault, size)] * 10)) for size in fault.sizes]
    for size, times in zip(fault.sizes, caught, strict=True):
        print(f"\n{fault.check} {fault.status}s in {times} of 10 where {fault.description.format(size)}", end="")
    assert caught[-1] >= 9
