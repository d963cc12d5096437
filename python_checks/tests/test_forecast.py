"""The forecast with covariates, without a population, and under effects whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from support.agreement import assert_agree, assert_results_agree
from support.cases import Cases, Readout, steady, where
from support.generated import FIRST_START, METRICS, generate
from support.project import Project
from support.reference import DAY

AS_OF = FIRST_START + 9 * DAY
KEYS = ["experiment_id", "metric", "variant", "method"]
CHOSEN = [spec for spec in METRICS if spec["name"] in ("revenue", "orders", "converted", "web_margin", "order_value")]
FROM_POPULATION = ["score", "country", "twice_the_score", "constant", "city"]
TOUCHED = "test_01"


@pytest.fixture(scope="module")
def world():
    """`channel` is logged with each assignment. In one experiment the treatment changes it."""
    world, random = generate(seed=7, experiments=4, sizes=(4000, 4000, 1500, 60)), np.random.default_rng(7)
    users = world.population.drop_duplicates("unit_id").set_index("unit_id")
    spent = world.events.groupby("unit_id")["amount"].sum().reindex(users.index, fill_value=0)
    score = ((1 + spent.abs()) * random.lognormal(0, 1, len(users))).round(2).where(random.random(len(users)) < 0.9)
    traits = {
        "score": score,
        "twice_the_score": 2 * score,
        "constant": 7,
        "city": random.zipf(1.5, len(users)).astype(str),
    }
    world.population = world.population.join(pd.DataFrame(traits), on="unit_id")

    log = world.assignments
    is_moved = (log["experiment_id"] == TOUCHED) & (log["variant"] == "a") & (log["unit_id"] % 2 == 0)
    channel = pd.Series(["ads", "search", None]).take(log["unit_id"] % 3).to_numpy()
    times = log["assigned_at"].where(log["variant"] != "undeclared")
    is_first = times == times.groupby([log["experiment_id"].to_numpy(), log["unit_id"].to_numpy()]).transform("min")
    world.assignments = log.assign(channel=np.where(is_first, np.where(is_moved, "ads", channel), "later"))
    return world


@pytest.fixture(scope="module")
def built(module_project, world):
    world.install(module_project, CHOSEN).set(as_of=str(AS_OF.date()), covariates=[*FROM_POPULATION, "channel"])
    unknown = "coalesce(score, if(unit_id % 2 = 0, 'nan'::double, null)) as score"
    return module_project.load(population=f"select * replace ({unknown}) from app.population").build()


def test_covariates_agree_with_the_reference_and_a_touched_one_is_left_out(built, world):
    expected = []
    for name, log in world.assignments.query("channel != 'later'").groupby("experiment_id"):
        covariates = world.population.drop_duplicates("unit_id").set_index("unit_id")[FROM_POPULATION]
        if name != TOUCHED:
            covariates = covariates.join(log.groupby("unit_id")["channel"].first(), how="outer")
        expected += [world.expected(name, spec, AS_OF, covariates=covariates)[0] for spec in CHOSEN]
    assert_results_agree(built.read("results"), pd.concat(expected), KEYS)


def test_a_check_names_the_touched_covariate(built):
    (warning,) = where(built.read("checks"), check_name="covariate_balance", status="warn").itertuples()
    assert warning.experiment_id == TOUCHED
    assert "The arms differ in channel (" in warning.message


def test_without_a_population_the_platform_is_the_analysed_units(tmp_path, world):
    project = world.install(Project(tmp_path), CHOSEN).set(as_of=str(AS_OF.date()), segments=["channel"])
    for name in ["poststrat_population", "poststrat_thresholds"]:
        project.vars.pop(name)
    results = project.build().read("results")
    project.run("poststrat", "check")

    expected = pd.concat(world.expected(name, spec, AS_OF)[0] for name in set(results.experiment_id) for spec in CHOSEN)
    same = "method in ('forecast', 'precision_weighted', 'raw', 'cuped', 'winsorized_cuped')"
    assert_results_agree(results.query(same), expected.query(same), KEYS)
    paper, exposed = (
        results.query("metric == 'revenue' and method == @name")
        for name in ["post_stratified", "post_stratified_exposed"]
    )
    assert_agree(paper, exposed, KEYS[:3])
    assert set(project.read("segment_results")["segment_value"].fillna("(null)")) == {"ads", "search", "(null)"}
    assert "fail" not in set(project.read("checks").query("check_name in ('unit_ids', 'data_coverage')").status)


@pytest.fixture(scope="module")
def readout(tmp_path_factory):
    """Twins in the two arms, so that a lift that is found is exactly the method's."""
    cases, random = Cases(), np.random.default_rng(3)
    rate = (random.random(5000) < 0.4) * random.lognormal(size=5000) * (1 + random.pareto(1.3, 5000))
    before, after = rate * random.lognormal(0, 0.6, (2, 5000))
    for factor in [0.2, 1.1, 2]:
        cases.add(f"times {factor}", after, factor * after, before=[before] * 2)
    is_top = before > np.quantile(before[before > 0], 0.99)
    cases.add("top lose", after, after * np.where(is_top, 0.3, 1.3), before=[before] * 2, tiers=[("all", None, 1)])
    cases.add("top lean", after, after * np.where(is_top, 0.85, 1.15), before=[before] * 2)
    cases.add("beyond cap", [*steady(20, 1995), *[500] * 5], steady(22, 2000))
    cases.add("net", after - before, after - before + 1, before=[before] * 2)
    cases.add("wiped out", after, 0 * after, before=[before] * 2)
    return Readout(cases.load(Project(tmp_path_factory.mktemp("twins"))).build()), after


@pytest.mark.parametrize("factor", [0.2, 1.1, 2])
def test_a_proportional_effect_is_found_whole_in_the_metrics_own_units(readout, factor):
    row, raw = (readout[0].result(f"times {factor}", method) for method in ["forecast", "raw"])
    assert row.muted_share > 0.05
    assert [row.lift, row.control_mean, row.effect] == pytest.approx([factor - 1, readout[1].mean(), raw.effect])


def test_an_arm_without_payers_is_a_loss(readout):
    row = readout[0].decision("wiped out")
    assert (row.verdict, row.lift) == ("loss", pytest.approx(-1))


def test_a_net_metric_is_compared_by_differences(readout):
    row = readout[0].result("net", "forecast")
    assert row.effect_lower > 0


@pytest.mark.parametrize(
    ("experiment", "objection"),
    [
        ("top lose", "the units forecast to be the largest moved the other way"),
        ("top lean", "of the total that is muted could outweigh the rest"),
        ("beyond cap", "the number of units above the cap moved the other way"),
    ],
)
def test_what_is_muted_is_tested_on_its_own(readout, experiment, objection):
    row = readout[0].decision(experiment)
    assert (row.verdict, objection in row.reason) == ("review", True), row.reason
