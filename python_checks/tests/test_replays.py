"""A/A replays: poststrat_aa_replays and poststrat__aa_calibration."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.project import Project, metric

REPLAYS = 1000
SHARES = {"even": [1, 1], "uneven": [90, 10], "three": [5, 3, 2], "tiny": [1, 1, 8], "left_out": [1, 1]}
SIZES = {"even": 2000, "uneven": 2000, "three": 2000, "tiny": 31, "left_out": 50}
REPLAYED = ["even", "uneven", "three", "tiny"]
METRICS = [
    metric(),
    metric("cost", lower_is_better=True),
    metric("orders", aggregation="count"),
    {"name": "order_value", "numerator": "revenue", "denominator": "orders"},
]
RATES = ["false_positive_rate", "false_win_rate", "false_loss_rate"]


@pytest.fixture(scope="module")
def units():
    """Every treatment really triples spending, which a replay must forget. `tiny` has just two idle units."""
    random = np.random.default_rng(4)
    frames = []
    for name, size in SIZES.items():
        arm = random.choice(len(SHARES[name]), size, p=shares(name))
        may_pay = np.arange(size) >= 2 if name == "tiny" else random.random(size) < 0.15
        rate = may_pay * random.lognormal(2, 1, size)
        before = rate * random.lognormal(0, 0.5, size) * (random.random(size) < 0.8)
        after = rate * random.lognormal(0, 0.5, size) * np.where(arm > 0, 3, 1)
        frames.append(pd.DataFrame({"experiment_id": name, "variant": [f"v{n}" for n in arm], "x": before, "y": after}))
    return pd.concat(frames, ignore_index=True).reset_index(names="unit_id")


def shares(name):
    return np.array(SHARES[name]) / sum(SHARES[name])


def load(project, units):
    experiments = pd.DataFrame(
        [
            (name, f"v{n}", n == 0, share)
            for name in units.experiment_id.unique()
            for n, share in enumerate(SHARES[name])
        ],
        columns=["experiment_id", "variant", "is_control", "planned_share"],
    ).assign(start_date="2026-03-01", end_date="2026-03-14")
    events = pd.concat(
        units.loc[units[column] > 0, ["unit_id"]].assign(amount=units[column], event_at=pd.Timestamp(day))
        for column, day in [("x", "2026-02-15"), ("y", "2026-03-05")]
    )
    assignments = units[["experiment_id", "unit_id", "variant"]].assign(assigned_at=pd.Timestamp("2026-03-01"))
    return project.load(experiments=experiments, assignments=assignments, events=events)


@pytest.fixture(scope="module")
def plain_tables(module_project, units):
    """The tables and the kinds of analysis that a default build makes, long after the experiments have ended."""
    load(module_project, units).load(population=units[["unit_id"]]).set(metrics=METRICS, as_of="2026-04-30").dbt("run")
    tables = "select table_name from information_schema.tables"
    return set(module_project.sql(f"{tables} union select slice_kind from int_poststrat__analyses").table_name)


@pytest.fixture(scope="module")
def replayed(module_project, plain_tables):
    return module_project.set(aa_replays=REPLAYS, aa_experiments=REPLAYED).build()


@pytest.fixture(scope="module")
def calibration(replayed):
    return replayed.read("aa_calibration").set_index(["experiment_id", "metric", "method"]).sort_index()


def in_revenue_replays(project, name, model):
    """The rows of an internal model for the replays of one experiment's revenue."""
    return project.sql(f"""
        select * from int_poststrat__{model} where analysis_id in (
            select analysis_id from int_poststrat__analyses
            where experiment_id = '{name}' and metric = 'revenue' and slice_kind = 'replay'
        )
    """)


def arm_sizes(project, name):
    cells = in_revenue_replays(project, name, "moments")
    uncapped = cells[cells.value_set == "uncapped"]
    return uncapped.pivot_table("units", "analysis_id", "arm", aggfunc="sum", fill_value=0).to_numpy()


def test_replays_and_planning_are_off_by_default(plain_tables):
    assert "poststrat__results" in plain_tables
    words = ["replay", "calibration", "power", "trial"]
    assert [table for table in plain_tables if any(word in table for word in words)] == []


def test_every_method_of_the_chosen_experiments_is_replayed(replayed, calibration):
    results = replayed.read("results").query("experiment_id != 'left_out'")
    assert set(calibration.index) == set(zip(results.experiment_id, results.metric, results.method, strict=True))
    assert calibration.index.is_unique
    assert (calibration.replays == REPLAYS).all()


@pytest.mark.parametrize("name", REPLAYED)
def test_every_replay_keeps_the_total_of_units(replayed, name):
    assert arm_sizes(replayed, name).sum(axis=1).tolist() == [SIZES[name]] * REPLAYS


@pytest.mark.parametrize("name", ["even", "uneven", "three"])
def test_arm_sizes_are_multinomial_at_the_planned_split(replayed, name):
    sizes, law = arm_sizes(replayed, name), stats.multinomial(SIZES[name], shares(name))
    assert (abs(sizes.mean(axis=0) - law.mean()) < 4 * np.sqrt(np.diag(law.cov()) / REPLAYS)).all()
    assert np.cov(sizes.T) == pytest.approx(law.cov(), abs=4 * np.sqrt(2 / REPLAYS) * law.cov().max())


def rerandomize(outcome, split, draws=4000):
    """The first treatment's effects and skew-corrected p-values, drawing an arm for every unit."""
    arm = np.random.default_rng(5).choice(len(split), (draws, len(outcome)), p=split)
    (n_c, mean_c, var_c), (n_t, mean_t, var_t) = (
        (inside.sum(axis=1), values.mean(axis=1, where=inside), values.var(axis=1, ddof=1, where=inside))
        for values in [np.broadcast_to(outcome, arm.shape)]
        for inside in [arm == 0, arm == 1]
    )
    skew = stats.moment(outcome, 3) * (n_t**-2.0 - n_c**-2.0) / (outcome.var(ddof=1) * (1 / n_t + 1 / n_c)) ** 1.5
    g = np.clip(skew, -0.5, 0.5)
    u = (mean_t - mean_c) / np.sqrt(var_t / n_t + var_c / n_c) + g / 6
    z = np.where(g * u >= 0, u * (1 + g * u / 3), 2 * u / (1 + np.sqrt(1 + 2 * abs(g * u))))
    return mean_t - mean_c, 2 * stats.norm.sf(abs(z))


@pytest.mark.parametrize("method", ["raw", "cuped"])
@pytest.mark.parametrize("name", ["even", "uneven", "three"])
def test_replays_agree_with_an_independent_rerandomization(replayed, units, name, method):
    x, y = units.loc[units.experiment_id == name, ["x", "y"]].to_numpy().T
    effects, p_values = rerandomize(y - stats.linregress(x, y).slope * x if method == "cuped" else y, shares(name))
    ours = in_revenue_replays(replayed, name, "tests")
    ours = ours[(ours.method == method) & (ours.arm == 2)]
    assert ours.effect.nunique() == REPLAYS
    assert stats.ks_2samp(ours.effect, effects).pvalue > 0.001
    assert stats.ks_2samp(ours.p_value * np.sign(ours.effect), p_values * np.sign(effects)).pvalue > 0.001


def test_rates_count_each_side_over_all_variants(replayed, calibration):
    tests = in_revenue_replays(replayed, "three", "tests")
    for method in calibration.loc[("three", "revenue")].index:
        rows = tests[tests.method == method]
        is_positive = rows.p_value < 0.05
        expected = [
            is_positive.mean(),
            (is_positive & (rows.effect > 0)).mean(),
            (is_positive & (rows.effect < 0)).mean(),
        ]
        assert len(rows) == 2 * REPLAYS
        assert calibration.loc[("three", "revenue", method), RATES].tolist() == pytest.approx(expected)


def test_a_real_effect_does_not_survive_a_replay(replayed, calibration):
    assert (replayed.read("results").query("experiment_id == 'even' and metric == 'revenue'").p_value < 0.001).all()
    assert calibration.loc["even"].false_positive_rate.between(0.02, 0.08).all()


def test_lower_is_better_swaps_the_sides(calibration):
    revenue, cost = calibration.loc[("uneven", "revenue")], calibration.loc[("uneven", "cost")]
    assert (revenue.false_win_rate != revenue.false_loss_rate).any()
    assert revenue.false_win_rate.tolist() == cost.false_loss_rate.tolist()


def test_replays_without_a_test_are_left_out_of_the_rates(replayed, calibration):
    sizes = arm_sizes(replayed, "tiny")
    testable = ((sizes[:, 0] >= 2) & (sizes[:, 1:].max(axis=1) >= 2)).sum()
    assert calibration.loc[("tiny", "revenue", "raw")].tested_replays == testable < REPLAYS


@pytest.mark.parametrize("rate", RATES)
def test_the_monte_carlo_interval_is_wilsons(calibration, rate):
    for _, row in calibration.loc[["even", "uneven"]].iterrows():
        expected = stats.binomtest(round(row[rate] * REPLAYS), REPLAYS).proportion_ci(method="wilson")
        assert [row[f"{rate}_lower"], row[f"{rate}_upper"]] == pytest.approx(list(expected), abs=1e-6)


def test_replays_depend_on_neither_row_order_nor_other_experiments(tmp_path, units, calibration):
    shuffled = units.sample(frac=1, random_state=6)
    project = load(Project(tmp_path), shuffled).load(population=shuffled[["unit_id"]])
    project.load(experiments="select * from app.experiments where experiment_id = 'uneven'")
    project.set(metrics=METRICS[:1], as_of="2026-03-14", aa_replays=REPLAYS).dbt(
        "run", "-s", "+poststrat__aa_calibration"
    )
    again = project.read("aa_calibration").set_index("method").sort_index()
    pd.testing.assert_frame_equal(again[RATES], calibration.loc[("uneven", "revenue"), RATES], check_exact=True)
