"""One project lives through a series of builds. Each step's tables are saved, and the tests compare them."""

import pandas as pd
import pytest

from support import kept_platform
from support.project import metric, source

TRIPLE = "update app.events set amount = amount * 3"


def assert_same(left, right, experiment=None, but_check=None):
    for name in kept_platform.MODELS:
        sides = [side[name] for side in (left, right)]
        if experiment:
            sides = [side[side.experiment_id == experiment] for side in sides]
        if name == "checks":
            sides = [side[side.check_name != but_check] for side in sides]
        assert len(sides[0]) > 0
        keys = [column for column in sides[0] if sides[0][column].dtype != float and column != "message"]
        sides = [side.sort_values(keys).reset_index(drop=True) for side in sides]
        pd.testing.assert_frame_equal(*sides, rtol=1e-9, check_dtype=False, obj=name)


def control_mean(step, experiment, name="revenue"):
    rows = step["results"].query("experiment_id == @experiment and metric == @name and method == 'raw'")
    return rows.control_mean.item()


@pytest.fixture(scope="module")
def steps(module_project):
    project = kept_platform.set_up(module_project)
    saved = {}

    def step(name, *options):
        project.dbt("run", "--warn-error", *options)
        saved[name] = kept_platform.published(project)
        saved[name]["store"] = project.sql(
            "select experiment_id, max(keep_number) as versions from poststrat__kept_results group by 1"
        ).set_index("experiment_id")["versions"]
        saved[name]["computed"] = set(project.sql("from int_poststrat__plan").experiment_id)

    project.set(as_of="2026-04-03").dbt("run")
    project.set(as_of="2026-04-22")
    step("partial", "--exclude", "poststrat__strata")
    step("first")
    project.sql(TRIPLE)
    step("tripled")
    project.sql("update app.experiments set alpha = 0.01 where experiment_id = 'old'")
    step("one_changed")
    project.set(as_of="2026-04-23")
    step("next_day")
    # A project-wide override makes dbt rebuild even the store.
    project.config = {"models": {"+full_refresh": True}}
    step("next_day_refreshed", "--full-refresh")
    project.config = {}

    project.sql("update app.population set country = 'moved' where unit_id % 3 = 0")
    project.sql("update app.events set unit_id = unit_id + 5000 where event_at < '2026-02-10'")
    project.load(visits="select unit_id::varchar as unit_id, event_at from app.events")
    visits = metric("visits", events=source("visits"), aggregation="count")
    project.set(metrics=[visits, metric()], alpha=0.2, winsor_percentile=1, method="raw")
    step("surroundings_changed")

    project.sql("update app.events set unit_id = unit_id % 5000")
    project.sql("delete from app.events where event_at < '2026-01-04'")
    project.set(metrics=[metric(value="2 * amount"), visits])
    step("purged")
    step("overridden", "--vars", "{poststrat_recompute: [old]}")
    return saved


def replacement(step, experiment):
    return step["checks"].query("experiment_id == @experiment and check_name == 'replaced_result'").message.item()


def test_only_finished_experiments_are_kept(steps):
    assert steps["first"]["store"].to_dict() == {"old": 1, "recent": 1}


def test_a_run_that_leaves_a_model_out_keeps_nothing(steps):
    assert steps["partial"]["store"].to_dict() == {"old": 1}


def test_changed_rows_reach_a_result_for_30_days_and_no_longer(steps):
    assert_same(steps["first"], steps["tripled"], "old")
    for name in ["recent", "running"]:
        assert control_mean(steps["tripled"], name) == pytest.approx(3 * control_mean(steps["first"], name))
    assert steps["tripled"]["store"].to_dict() == {"old": 1, "recent": 2}


def test_an_edit_to_one_experiment_recomputes_that_one(steps):
    assert control_mean(steps["one_changed"], "old") == pytest.approx(3 * control_mean(steps["first"], "old"))
    assert steps["one_changed"]["computed"] == {"old", "running"}


def test_a_daily_build_equals_a_full_refresh(steps):
    assert steps["next_day"]["computed"] == {"running"}
    assert_same(steps["next_day"], steps["next_day_refreshed"])
    assert (steps["next_day_refreshed"]["store"] == steps["next_day"]["store"] + 1).all()


@pytest.mark.parametrize("name", ["old", "recent"])
def test_new_metrics_defaults_and_a_changed_population_leave_the_record_alone(steps, name):
    assert_same(steps["next_day"], steps["surroundings_changed"], name)
    assert steps["surroundings_changed"]["computed"] == {"running"}


def test_a_purge_leaves_the_kept_result_standing_with_a_warning_and_it_is_not_computed(steps):
    assert_same(steps["next_day"], steps["purged"], "old", but_check="kept_result")
    assert steps["purged"]["computed"] == {"recent", "running"}
    warning = steps["purged"]["checks"].query("check_name == 'kept_result'")
    assert warning.experiment_id.tolist() == ["old"]
    assert warning.status.item() == "warn"
    assert warning.value.item() == 2 * 144
    assert "2026-01-02" in warning.message.item()


def test_an_edited_metric_reaches_the_finished_experiments_that_still_have_their_events(steps):
    assert control_mean(steps["purged"], "recent") == pytest.approx(2 * control_mean(steps["next_day"], "recent"))
    assert "one of its metrics was edited" in replacement(steps["purged"], "recent")


def test_a_recomputed_result_keeps_its_method(steps):
    methods = steps["purged"]["decisions"].query("metric == 'revenue'").groupby("experiment_id").method.agg(set)
    assert methods.to_dict() == {"old": {"forecast"}, "recent": {"forecast"}, "running": {"raw"}}


def test_recompute_overrides_the_hold(steps):
    assert control_mean(steps["overridden"], "old") != control_mean(steps["purged"], "old")
    assert "kept_result" not in set(steps["overridden"]["checks"].check_name)
    assert "poststrat_recompute names it" in replacement(steps["overridden"], "old")


def test_a_day_that_has_not_come_ends_and_keeps_nothing(project):
    kept_platform.set_up(project).set(daily=False, segments=[], aa_replays=0, as_of="2999-01-01")
    project.sql("update app.experiments set end_date = '2998-01-01' where experiment_id = 'running'")
    project.dbt("run")
    assert project.read("decisions").set_index("experiment_id").as_of["running"] < pd.Timestamp.now()
    assert "running" not in set(project.read("kept_results").experiment_id)


def test_a_view_is_refused_where_results_are_kept(steps, module_project):
    module_project.config = {"models": {"+materialized": "view"}}
    assert "would drop the results that it holds" in module_project.dbt("run", check=False).stdout
    assert len(module_project.read("kept_results")) > 0


def test_a_deferred_build_reads_productions_results_and_not_those_of_its_own_sample(project):
    kept_platform.set_up(project).set(daily=False, segments=[], aa_replays=0, metrics=[metric(events="orders")])
    project.config = {"models": {"host": {"+materialized": "table"}}}
    sample = "{{ 'where unit_id < 300' if target.schema == 'sampled' }}"
    project.write("models/orders.sql", "from {{ source('app', 'events') }} " + sample)
    project.dbt("run", "--write-json", "--target-path", "production")
    lifts = "select experiment_id, lift from {}.poststrat__decisions where experiment_id <> 'running' order by 1"
    expected = project.sql(lifts.format("main"))
    deferred = ["build", "--select", "poststrat__decisions", "--defer", "--state", "production"]

    project.output["schema"] = "empty"
    project.dbt(*deferred)
    pd.testing.assert_frame_equal(project.sql(lifts.format("empty")), expected)

    project.output["schema"] = "sampled"
    project.dbt("run")
    assert (project.sql(lifts.format("sampled")).lift != expected.lift).all()
    project.dbt(*deferred, "--favor-state")
    pd.testing.assert_frame_equal(project.sql(lifts.format("sampled")), expected)
    project.dbt("run", "--select", "package:poststrat", "--defer", "--state", "production", "--favor-state")
    pd.testing.assert_frame_equal(project.sql(lifts.format("sampled")), expected)
