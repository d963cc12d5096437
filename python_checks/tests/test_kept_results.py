"""One project lives through a series of builds. Each step's tables are saved, and the tests compare them."""

import pandas as pd
import pytest

from support import kept_platform
from support.project import metric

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

    project.set(as_of="2026-04-03").dbt("run")
    project.set(as_of="2026-04-22")
    step("partial", "--exclude", "poststrat__strata")
    step("first")
    project.sql(TRIPLE)
    step("tripled")
    project.sql("update app.experiments set alpha = 0.01 where experiment_id = 'recent'")
    step("one_changed")
    step("refreshed", "--full-refresh")
    project.set(as_of="2026-04-23")
    step("next_day")
    # A project-wide override makes dbt rebuild even the store.
    project.config = {"models": {"+full_refresh": True}}
    step("next_day_refreshed", "--full-refresh")
    project.config = {}

    project.sql("delete from app.events where event_at < '2026-01-04'")
    project.set(metrics=[metric(), metric("orders", aggregation="count")])
    project.config = {"models": {"poststrat": {"marts": {"poststrat__strata": {"+post-hook": "select no_such"}}}}}
    assert project.dbt("run", check=False).returncode != 0
    project.config = {}
    step("purged")
    step("overridden", "--vars", "{poststrat_recompute: [old]}")
    return saved


def test_only_finished_experiments_are_kept(steps):
    assert steps["first"]["store"].to_dict() == {"old": 1, "recent": 1}


def test_a_run_that_leaves_a_model_out_keeps_nothing(steps):
    assert steps["partial"]["store"].to_dict() == {"old": 1}


def test_a_kept_experiment_is_not_read_again_and_a_running_one_is(steps):
    assert_same(steps["first"], steps["tripled"], "old")
    assert_same(steps["first"], steps["tripled"], "recent")
    assert control_mean(steps["tripled"], "running") == pytest.approx(3 * control_mean(steps["first"], "running"))
    assert steps["tripled"]["store"].to_dict() == {"old": 1, "recent": 1}


def test_a_change_to_one_experiment_recomputes_that_one(steps):
    assert control_mean(steps["one_changed"], "recent") == pytest.approx(3 * control_mean(steps["first"], "recent"))
    assert_same(steps["first"], steps["one_changed"], "old")


def test_a_full_refresh_recomputes_everything(steps):
    assert control_mean(steps["refreshed"], "old") == pytest.approx(3 * control_mean(steps["first"], "old"))


def test_a_daily_build_equals_a_full_refresh(steps):
    assert_same(steps["next_day"], steps["next_day_refreshed"])
    assert (steps["next_day_refreshed"]["store"] == steps["next_day"]["store"] + 1).all()


def test_a_purge_and_a_failed_build_leave_the_kept_result_standing_with_a_warning(steps):
    assert_same(steps["next_day"], steps["purged"], "old", but_check="kept_result")
    warning = steps["purged"]["checks"].query("check_name == 'kept_result'")
    assert warning.experiment_id.tolist() == ["old"]
    assert warning.status.item() == "warn"
    assert warning.value.item() == 2 * 144
    assert "2026-01-02" in warning.message.item()


def test_a_new_metric_reaches_the_finished_experiments_that_still_have_their_events(steps):
    assert control_mean(steps["purged"], "recent", "orders") > 0


def test_recompute_overrides_the_hold(steps):
    assert control_mean(steps["overridden"], "old", "orders") > 0
    assert "kept_result" not in set(steps["overridden"]["checks"].check_name)


def test_a_day_that_has_not_come_ends_and_keeps_nothing(project):
    kept_platform.set_up(project).set(daily=False, segments=[], aa_replays=0, as_of="2999-01-01")
    project.sql("update app.experiments set end_date = '2998-01-01' where experiment_id = 'running'")
    project.dbt("run")
    assert project.read("decisions").set_index("experiment_id").verdict["running"] == "running"
    assert "running" not in set(project.read("kept_results").experiment_id)


def test_late_events_and_changes_upstream_are_picked_up(project):
    kept_platform.set_up(project).set(daily=False, segments=[], aa_replays=0, as_of="2026-04-09")
    project.set(metrics=[metric(events="orders")])
    orders = "select unit_id, event_at, amount * {} as amount from {{{{ source('app', 'events') }}}}"

    def means(*options):
        project.dbt("run", *options)
        step = {"results": project.read("results")}
        return control_mean(step, "old"), control_mean(step, "recent")

    project.write("models/orders.sql", orders.format(1))
    old, recent = means()
    project.sql(TRIPLE)
    assert means() == pytest.approx((old, 3 * recent))
    project.write("models/orders.sql", orders.format(2))
    # The package alone still reads the old model, and what it keeps then must not outlast the model's next build.
    assert means("--select", "package:poststrat") == pytest.approx((3 * old, 3 * recent))
    assert means() == pytest.approx((6 * old, 6 * recent))
    project.sql(TRIPLE)
    assert means("--select", "package:poststrat") == pytest.approx((6 * old, 18 * recent))

    project.config = {"models": {"+materialized": "view"}}
    refused = project.dbt("run", check=False)
    assert "would drop the results that it holds" in refused.stdout
    assert len(project.read("kept_results")) > 0
