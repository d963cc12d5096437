"""Experiments on many dates, which share weeks of history and passes over the events, agree with the reference."""

import numpy as np
import pandas as pd
import pytest

from support import reference
from support.agreement import assert_agree, assert_results_agree
from support.generated import FIRST_START, METRICS, generate
from support.reference import DAY

AS_OF = FIRST_START + 59 * DAY
CHOSEN = [spec for spec in METRICS if spec["name"] in ("revenue", "converted", "visits")]


@pytest.fixture(scope="module")
def world():
    """More dates than there can be passes, and one test long after the others, so that some weeks belong to none."""
    world, random = generate(seed=3, experiments=25, users=2000, days=60, sizes=(1500,)), np.random.default_rng(3)
    plans = [(day, random.integers(1, 12), random.choice([1, 3, 9, 30])) for day in range(24)] + [(56, 3, 5)]
    for number, (day, length, pre_period_days) in enumerate(plans):
        design, log = (
            table["experiment_id"] == f"test_{number:02}" for table in (world.experiments, world.assignments)
        )
        start = FIRST_START + day * DAY
        since_start = world.assignments.loc[log, "assigned_at"] - world.experiments.loc[design, "start_date"].iloc[0]
        world.assignments.loc[log, "assigned_at"] = start + since_start % (length * DAY)
        world.experiments.loc[design, ["start_date", "end_date", "pre_period_days"]] = (
            start,
            start + (length - 1) * DAY,
            pre_period_days,
        )
    return world


@pytest.fixture(scope="module")
def built(module_project, world):
    """One events table is zoned and the other has dates, in a session that is not on UTC."""
    world.install(module_project, CHOSEN).set(as_of=str(AS_OF.date()), method="post_stratified", history_days=9)
    module_project.load(events="select * replace (event_at at time zone 'UTC' as event_at) from app.events")
    module_project.output["settings"] = {"TimeZone": "Pacific/Kiritimati"}
    return module_project.build()


@pytest.fixture(scope="module")
def expected(world):
    names = set(world.experiments["experiment_id"])
    pairs = [world.expected(name, spec, AS_OF, history_days=9) for name in names for spec in CHOSEN]
    results, tiers = zip(*pairs, strict=True)
    return pd.concat(results), pd.concat(tiers).drop_duplicates(["experiment_id", "metric", "tier"])


def test_periods_start_inside_weeks_passes_are_shared_and_unread_weeks_are_left_out(built):
    weeks = built.sql("select distinct week_start from int_poststrat__history order by 1")["week_start"]
    starts = set(built.read("decisions")["start_date"])
    assert starts & set(weeks)
    assert starts - set(weeks)
    assert (weeks.diff() > 7 * DAY).any()
    (compiled,) = (built.path / "target" / "compiled").rglob("int_poststrat__unit_totals.sql")
    assert 1 < compiled.read_text().count("int_poststrat__history") < len(starts)


def test_results_agree_with_the_reference(built, expected):
    assert_results_agree(built.read("results"), expected[0], ["experiment_id", "metric", "variant", "method"])


def test_thresholds_agree_with_the_reference(built, expected):
    columns = ["stratum", "pre_value_above", "population_units"]
    assert_agree(built.read("proposed_thresholds"), expected[1], ["experiment_id", "metric", "tier"], columns)


def test_the_recent_platform_agrees_with_the_reference(built, world, expected):
    ours = built.sql("""
        select experiment_id, metric, tier, recent_units as population_units
        from int_poststrat__tiers inner join int_poststrat__analyses using (analysis_id)
        where metric_number = stratifier_number
    """)
    theirs = []
    for (name, metric), tiers in expected[1].groupby(["experiment_id", "metric"]):
        design = world.experiments[world.experiments["experiment_id"] == name].iloc[0]
        until = design["end_date"] + DAY
        units = world.population.loc[~(world.population["created_at"] >= until), "unit_id"].unique()
        since = pd.Series(until - design["pre_period_days"] * DAY, index=units)
        theirs.append(reference.counted(tiers, world.values(metric, since, until)))
    assert_agree(ours, pd.concat(theirs), ["experiment_id", "metric", "tier"], ["population_units"])
