"""The demo builds, each of its experiments tells its story, and the examples of docs/outputs.md run on it."""

import os
import subprocess

import duckdb
import pytest

from support import warm
from support.pages import blocks
from support.project import ROOT


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo")
    places = {"POSTSTRAT_DEMO_DATABASE": "demo.duckdb", "DBT_TARGET_PATH": "target", "DBT_LOG_PATH": "logs"}
    environment = os.environ | {name: str(path / place) for name, place in places.items()}
    for program, *arguments in (["dbt", "build", "--warn-error"], ["poststrat", "check"]):
        done = subprocess.run(
            [warm.scripts() / program, *arguments],
            cwd=ROOT,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    with duckdb.connect(path / "demo.duckdb", read_only=True) as connection:
        yield connection


def gmv(demo, model, experiment, index):
    query = f"from poststrat__{model} where experiment_id = ? and coalesce(metric, 'gmv') = 'gmv'"
    return demo.execute(query, [experiment]).df().set_index(index)


def test_the_verdicts(demo):
    rows = demo.sql("select experiment_id, variant, verdict from poststrat__decisions where is_primary_metric")
    assert set(rows.fetchall()) == {
        ("ranker_lift", "treatment", "win"),
        ("aa_test", "treatment", "inconclusive"),
        ("vip_perks", "treatment", "win"),
        ("broken_split", "treatment", "invalid"),
        ("checkout_nudge", "treatment", "win"),
        ("three_prices", "lower_price", "win"),
        ("three_prices", "higher_price", "loss"),
        ("cautious_rollout", "treatment", "running"),
        ("whale_squeeze", "treatment", "review"),
    }


def test_the_platform_is_large_heavy_tailed_and_frozen(demo):
    assert demo.sql("select count(*) from demo_users").fetchall()[0][0] >= 2_000_000
    spend = demo.sql("select sum(amount) as total from demo_purchases group by unit_id").df()["total"]
    assert spend.nlargest(200).sum() > 0.1 * spend.sum()
    unfrozen = demo.sql("select distinct experiment_id from poststrat__results where thresholds_status <> 'frozen'")
    assert unfrozen.fetchall() == [("cautious_rollout",)]


def test_the_forecast_and_the_papers_method_pin_down_a_true_lift_that_raw_leaves_vague(demo):
    results = gmv(demo, "results", "ranker_lift", "method")
    raw, paper, forecast = (results.loc[method] for method in ["raw", "post_stratified", "forecast"])
    assert raw["control_units"] + raw["treatment_units"] > 1_000_000
    assert forecast["is_primary_method"]
    assert forecast["relative_mde"] < paper["relative_mde"] < 0.1 < raw["relative_mde"]
    for row in [paper, forecast]:
        assert row["lift_lower"] < 0.1 < row["lift_upper"]
    decision = gmv(demo, "decisions", "ranker_lift", "variant").loc["treatment"]
    assert (decision["post_stratified_lift"], decision["muted_share"]) == (paper["lift"], forecast["muted_share"])


def test_an_effect_in_the_tail_is_read_uncapped(demo):
    results = gmv(demo, "results", "vip_perks", "method")
    assert results.loc["cuped", "is_primary_method"]
    assert results.loc["precision_weighted", "lift"] < results.loc["post_stratified", "lift"]
    assert results.loc["post_stratified", "lift"] < results.loc["cuped", "lift"]
    strata = gmv(demo, "strata", "vip_perks", "stratum").query("not is_control")
    assert (strata["effect"] * strata["platform_weight"]).idxmax() == "tail"


def test_only_the_broken_split_fails_a_check(demo):
    failures = demo.sql("select experiment_id, check_name from poststrat__checks where status = 'fail'").fetchall()
    assert failures == [("broken_split", "sample_ratio")]


def test_a_triggered_test_is_read_without_the_platforms_weights(demo):
    decision = gmv(demo, "decisions", "checkout_nudge", "variant").loc["treatment"]
    assert decision["lift_lower"] < 0.3 < decision["lift_upper"]
    assert gmv(demo, "checks", "checkout_nudge", "check_name").loc["exposure_mix", "status"] == "pass"


def test_the_cautious_rollout_is_a_week_into_a_lopsided_test(demo):
    days = gmv(demo, "daily_results", "cautious_rollout", "method").loc["raw"]
    assert len(days) == 7
    assert days["control_units"].max() / days["treatment_units"].max() == pytest.approx(9, rel=0.05)


def test_a_gain_that_the_top_spenders_pay_for_is_held_for_review(demo):
    decision = gmv(demo, "decisions", "whale_squeeze", "variant").loc["treatment"]
    assert decision["lift_lower"] > 0
    assert "the other way" in decision["reason"]


@pytest.mark.parametrize("query", blocks("outputs.md", "sql"), ids=lambda query: query.split("from ")[1].split()[0])
def test_the_examples_of_the_outputs_page_select_rows(demo, query):
    assert demo.sql(query).fetchall()
