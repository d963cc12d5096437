"""On generated experiments, the SQL agrees with the dense reference and keeps the method's invariances."""

import pandas as pd
import pytest

from support.agreement import assert_agree, assert_results_agree
from support.generated import FIRST_START, METRICS, generate
from support.project import metric, source
from support.reference import DAY, FREE_OF_SCALE

AS_OF = FIRST_START + 9 * DAY
KEYS = ["experiment_id", "metric", "variant", "method"]
UNCAPPED = {"winsor_percentile": 1, "stratify_by": "revenue"}
TWINS = [
    metric("gifts_in_cents", value="100 * amount", filter="channel = 'gift'"),
    metric("margin_in_thousands", value="(amount - 12) / 1000", filter="channel = 'web'", winsor_percentile=0.9),
    metric("uncapped", **UNCAPPED),
    metric("shifted", events=source("shifted"), **UNCAPPED),
    metric("shuffled", events=source("shuffled"), stratify_by="revenue"),
]


@pytest.fixture(scope="module")
def world():
    return generate(seed=1, experiments=30)


@pytest.fixture(scope="module")
def built(module_project, world):
    world.install(module_project, METRICS + TWINS).set(as_of=str(AS_OF.date()))

    def with_copy(table, order):
        copy = f"select * replace ('copy of ' || experiment_id as experiment_id) from app.{table}"
        return f"from app.{table} union all ({copy} where experiment_id = 'test_03' order by {order})"

    module_project.load(
        experiments=with_copy("experiments", "variant desc"),
        assignments=with_copy("assignments", "hash(unit_id, assigned_at)"),
        shuffled=world.events.sample(frac=1, random_state=0),
        shifted=f"""
            select unit_id, event_at, amount from app.events
            union all select range, timestamp '{FIRST_START - DAY}', 10000 from range(6000)
        """,
    )
    return module_project.build()


@pytest.fixture(scope="module")
def expected(world):
    pairs = [world.expected(name, spec, AS_OF) for name in set(world.experiments["experiment_id"]) for spec in METRICS]
    results, tiers = zip(*pairs, strict=True)
    return pd.concat(results), pd.concat(tiers).drop_duplicates(["experiment_id", "metric", "tier"])


@pytest.fixture(scope="module")
def results(built):
    return built.read("results")


@pytest.mark.parametrize("name", [spec["name"] for spec in METRICS])
def test_results_agree_with_the_reference(results, expected, name):
    ours = results[(results["metric"] == name) & results["experiment_id"].str.startswith("test")]
    theirs = expected[0][expected[0]["metric"] == name]
    assert_results_agree(ours, theirs, KEYS)
    assert_agree(ours, theirs, KEYS, ["is_primary_method", "thresholds_status", "as_of"])


def test_thresholds_agree_with_the_reference(built, expected):
    ours = built.read("proposed_thresholds")
    ours = ours[ours["experiment_id"].str.startswith("test") & ours["metric"].isin(expected[1]["metric"])]
    columns = ["stratum", "pre_value_above", "population_units", "thresholds_status"]
    assert_agree(ours, expected[1], ["experiment_id", "metric", "tier"], columns)


def test_the_generated_cases_reach_the_edges(built, expected):
    results, strata = expected[0], built.read("strata")
    assert set(results["status"]) == {"ok", "too_few_units", "no_variance"}
    assert {-0.5, 0.5} < set(results["skew"])
    assert {1, 2, 3, 4} <= set(results.loc[results["method"] == "post_stratified", "groups"])
    assert (results["control_mean"] < 0).any()
    assert (results["lift_lower"].isna() & results["lift"].notna()).any()
    assert results.query("metric == 'revenue' and was_default")["method"].nunique() == 2
    assert strata["merged_into"].notna().any()
    assert (strata["removed_by_cap"] > 0).any()
    assert (strata["removed_by_cap"] < 0).any()


def test_strata_add_up_to_the_results(built, results):
    ratios = [spec["name"] for spec in METRICS if "numerator" in spec]
    strata = built.read("strata").query("not is_control")
    for weight, method in [("platform_weight", "post_stratified"), ("exposed_weight", "post_stratified_exposed")]:
        tested = results[(results["method"] == method) & (results["status"] == "ok") & ~results["metric"].isin(ratios)]
        parts = strata.assign(effect=strata[weight] * strata["effect"], treatment_units=strata["units"])
        sums = parts.groupby(KEYS[:3], as_index=False)[["effect", "treatment_units"]].sum().merge(tested[KEYS[:3]])
        assert_agree(sums, tested, KEYS[:3], ["effect", "treatment_units"])


@pytest.mark.parametrize(
    ("changed", "original"),
    [
        ("gifts_in_cents", "gifts"),
        ("margin_in_thousands", "web_margin"),
        ("shifted", "uncapped"),
        ("shuffled", "revenue"),
    ],
)
def test_currency_a_shift_of_the_covariate_and_the_order_of_events_change_nothing(results, changed, original):
    # A forecast reads history as amounts, so a shift does change it.
    rows = results[(changed != "shifted") | ~results["method"].isin(["forecast", "precision_weighted"])]
    ours, theirs = (rows[rows["metric"] == name] for name in (changed, original))
    assert_agree(ours, theirs, ["experiment_id", "variant", "method"], ["status", *FREE_OF_SCALE])


def test_the_order_of_assignments_changes_nothing(results):
    ours, theirs = (results[results["experiment_id"] == name] for name in ("copy of test_03", "test_03"))
    assert_agree(ours, theirs, KEYS[1:])
