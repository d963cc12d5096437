"""Each day of the daily series is what a build would have published on that day."""

import numpy as np
import pandas as pd
import pytest

from support.agreement import assert_agree, assert_results_agree
from support.generated import FIRST_START, METRICS, generate
from support.reference import DAY, NUMBERS

DAYS = [FIRST_START + number * DAY for number in range(4)]
KEYS = ["experiment_id", "metric", "as_of", "variant", "method"]
CHOSEN = [spec for spec in METRICS if spec["name"] in ("revenue", "orders", "converted", "minutes", "order_value")]
SWITCHER, SPOILER = 9001, 9002


@pytest.fixture(scope="module")
def world():
    world = generate(seed=2, experiments=6, users=3000, days=len(DAYS), sizes=(2000, 12, 500))
    design = world.experiments.query("experiment_id == 'test_00'").assign(start_date=DAYS[0])
    log = world.assignments.query("experiment_id == 'test_00'")
    first, second = sorted(design["variant"], reverse=True)[:2]
    for name, rows in {
        "switch": [(SWITCHER, first, DAYS[0]), (SWITCHER, second, DAYS[2])],
        "late_nan": [(SPOILER, first, DAYS[0])],
    }.items():
        extra = pd.DataFrame(rows, columns=["unit_id", "variant", "assigned_at"])
        world.experiments = pd.concat([world.experiments, design.assign(experiment_id=name)])
        world.assignments = pd.concat([world.assignments, pd.concat([log, extra]).assign(experiment_id=name)])
    spend = {"unit_id": [SWITCHER, SPOILER], "event_at": DAYS[0], "amount": [1e6, 5]}
    world.events = pd.concat([world.events, pd.DataFrame(spend)])
    return world


@pytest.fixture(scope="module")
def daily(module_project, world):
    world.install(module_project, CHOSEN).set(as_of=str(DAYS[-1].date()), daily=True)
    module_project.load(
        events=f"from app.events union all select {SPOILER}, timestamp '{DAYS[2]}', 'nan'::double, 'web'"
    )
    return module_project.build().read("daily_results")


@pytest.mark.parametrize("day", DAYS, ids=lambda day: str(day.date()))
def test_a_day_equals_a_build_as_of_that_day(module_project, daily, day):
    module_project.set(as_of=str(day.date()), daily=False).dbt("run", "--select", "+poststrat__results")
    columns = ["status", "is_primary_method", "thresholds_status", "comparison_key", *NUMBERS]
    assert_agree(daily[daily["as_of"] == day], module_project.read("results"), KEYS, columns, 1e-9)


def test_the_days_agree_with_the_reference(world, daily):
    starts = world.experiments.groupby("experiment_id")["start_date"].first().drop("late_nan")
    expected = pd.concat(
        world.expected(name, spec, day)[0]
        for name, start in starts.items()
        for spec in CHOSEN
        for day in DAYS
        if day >= start
    )
    assert_results_agree(daily[daily["experiment_id"] != "late_nan"], expected, KEYS)


def test_a_unit_stays_when_it_enters_a_second_arm(daily):
    raw = daily.query("experiment_id == 'switch' and metric == 'revenue' and method == 'raw'")
    largest_mean = raw.groupby("as_of")[["control_mean", "treatment_mean"]].max().max(axis="columns")
    assert list(largest_mean > 100) == [True] * 4


def test_a_nan_spoils_the_days_from_its_own_on(daily):
    rows = daily.query("experiment_id == 'late_nan' and metric == 'revenue'")
    assert list(rows["status"]) == list(np.where(rows["as_of"] < DAYS[2], "ok", "non_finite_values"))
    assert set(rows["as_of"]) == set(DAYS)
