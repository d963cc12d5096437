"""`differs_from_rest` on simulated heavy-tailed experiments whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

UNITS = 3000
COUNTRIES = {"big": (0.55, 1), "rich": (0.25, 4), "poor": (0.15, 0.3), "small": (0.05, 1)}  # share, spending
SCENARIOS = {
    # runs, the treatment's share, its multiplier, and its multiplier in `rich`
    "aa": (200, 0.5, 1, 1),
    "aa_lopsided": (200, 0.1, 1, 1),
    "equal_lift": (200, 0.5, 1.5, 1.5),
    "equal_lift_lopsided": (200, 0.1, 1.5, 1.5),
    "planted": (40, 0.5, 1, 3),
}


def simulate(random, runs, share, multiplier, rich_multiplier):
    count = runs * UNITS
    shares, spending = np.array(list(COUNTRIES.values())).T
    country = random.choice(len(COUNTRIES), count, p=shares)
    rate = (random.random(count) < 0.2) * random.lognormal(0, 0.5, count) * (1 + random.pareto(1.3, count))
    before, after = spending[country] * rate * random.lognormal(0, 0.6, (2, count)) * (random.random((2, count)) < 0.8)
    is_treated = random.random(count) < share
    after *= np.where(is_treated, np.where(country == 1, rich_multiplier, multiplier), 1)
    run = np.arange(count) // UNITS
    return pd.DataFrame({"run": run, "country": country, "is_treated": is_treated, "x": before, "y": after})


@pytest.fixture(scope="module")
def segments(module_project):
    random = np.random.default_rng(4)
    units = pd.concat(
        simulate(random, *design).assign(scenario=number) for number, design in enumerate(SCENARIOS.values())
    )
    name = f"{list(SCENARIOS)}[scenario + 1] || ':' || run as experiment_id"
    module_project.load(
        units=units.assign(unit_id=range(len(units))),
        experiments=f"""
            select distinct {name}, is_treated as variant, not is_treated as is_control, 1 as planned_share,
                date '2026-03-02' as start_date, date '2026-03-15' as end_date
            from app.units
        """,
        assignments=f"select {name}, unit_id, is_treated as variant, date '2026-03-02' as assigned_at from app.units",
        population=f"select unit_id, {list(COUNTRIES)}[country + 1] as country from app.units",
        events="""
            select unit_id, date '2026-03-01' as event_at, x as amount from app.units where x > 0
            union all select unit_id, date '2026-03-03', y from app.units where y > 0
        """,
    )
    module_project.set(as_of="2026-03-15", segments=["country"], tail_percentile=0.99, winsor_percentile=0.998)
    module_project.dbt("run", "--select", "+poststrat__segment_results")
    rows = module_project.read("segment_results")
    return rows.assign(scenario=rows["experiment_id"].str.split(":").str[0])


@pytest.mark.parametrize("scenario", [name for name in SCENARIOS if name != "planted"])
def test_segments_with_one_lift_are_rarely_flagged(segments, scenario):
    rows = segments[segments["scenario"] == scenario]
    false_alarms = rows.groupby(["method", "experiment_id"])["differs_from_rest"].any().groupby("method").sum()
    print(scenario, false_alarms.to_dict())
    assert rows["difference_p_value"].notna().mean() > 0.9
    assert false_alarms.max() <= stats.binom.isf(0.001, SCENARIOS[scenario][0], 0.05), false_alarms


def test_a_planted_difference_is_found(segments):
    rich = segments.query("scenario == 'planted' and segment_value == 'rich'")
    precise, primary = rich[rich["method"] == "precision_weighted"], rich[rich["is_primary_method"]]
    print("planted", rich.groupby("method")["differs_from_rest"].sum().to_dict())
    assert precise["differs_from_rest"].mean() > 0.8
    assert primary["differs_from_rest"].mean() > 0.5
    assert primary["lift"].median() == pytest.approx(2, abs=0.3)
    assert primary["rest_lift"].median() == pytest.approx(0, abs=0.1)
