"""`poststrat report` in a browser, and the queries of docs/dashboards.md, on one build."""

import re

import numpy as np
import pandas as pd
import pytest

from poststrat import PoststratError
from poststrat.report import charts, page, readouts, wording
from poststrat.warehouse import Dbt
from support.browser import opened
from support.project import ROOT, metric

SCRIPT = "<script>alert(1)</script>"
PRICE = '$5 or $10 "off" & 变体'
IMAGE = "<img src=missing.png>"
UNITS = 3000
START = pd.Timestamp("2026-03-02")
# Each experiment's variants, the last one's planned share, and its end.
EXPERIMENTS = {
    SCRIPT: (["control", PRICE], 1, "2026-03-08"),
    "007": (["control", "b", "c"], 1, "2026-03-08"),
    "broken": (["control", "b"], 2, "2026-03-08"),
    "open_ended" + "_with_a_long_name" * 5: (["control", "b"], 1, None),
}


def late_spenders(ids, devices):
    """Few spenders enter before the fourth day, and few ever do on the web, so those have another primary method."""
    is_early = (ids % 3 == 0) | (ids < 200)
    times = START + pd.to_timedelta(np.where(is_early, 0, 3), unit="D")
    rows = {"experiment_id": "switch", "unit_id": ids, "variant": np.where(ids % 2, "b", "control")}
    return pd.DataFrame({**rows, "assigned_at": times})[is_early | (devices != "web")]


@pytest.fixture(scope="module")
def built(module_project):
    random = np.random.default_rng(0)
    ids = np.arange(UNITS)
    plan, assignments = [], []
    for name, (variants, share, end) in EXPERIMENTS.items():
        plan += [(name, arm, arm == "control", share if arm == variants[-1] else 1, START, end) for arm in variants]
        arms = random.choice(variants, UNITS)
        assignments.append(pd.DataFrame({"experiment_id": name, "unit_id": ids, "variant": arms, "assigned_at": START}))
    plan.append(("nobody", "control", True, 1, START, "2026-03-08"))
    plan.append(("nobody", "b", False, 1, START, "2026-03-08"))
    plan += [("switch", arm, arm == "control", 1, START, "2026-03-08") for arm in ("control", "b")]

    buyers = np.repeat(ids, random.poisson(10 * (ids % 3 > 0)))
    times = START + pd.to_timedelta(random.integers(-31 * 24, 7 * 24, len(buyers)), unit="h")
    treated = (assignments[0]["variant"].to_numpy()[buyers] == PRICE) & (times >= START)
    amounts = random.lognormal(2, 0.7, len(buyers)) * (1 + 0.5 * treated)
    devices = random.choice(["web", IMAGE, None], UNITS)
    assignments.append(late_spenders(ids, devices))
    columns = ["experiment_id", "variant", "is_control", "planned_share", "start_date", "end_date"]
    module_project.load(
        experiments=pd.DataFrame(plan, columns=columns),
        assignments=pd.concat(assignments),
        population=pd.DataFrame({"unit_id": ids, "device": devices}),
        events=pd.DataFrame({"unit_id": buyers, "event_at": times, "amount": amounts}),
    )
    ratio = {"name": "order_value", "numerator": "revenue", "denominator": "orders", "lower_is_better": True}
    metrics = [metric(), metric("orders", aggregation="count"), ratio]
    module_project.set(metrics=metrics, method="post_stratified")
    return module_project.set(as_of="2026-03-08", daily=True, segments=["device"]).build()


@pytest.fixture(scope="module")
def browser(built):
    assert "Drawing experiment 1 of 6" in built.run("poststrat", "report").stdout
    with opened(built.path / "poststrat_report.html") as (tab, faults):
        tab.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
        yield tab, faults


@pytest.fixture(scope="module")
def tables(built):
    return Dbt(built.path).read(readouts.QUERIES)


def shown(tab, selector):
    """The text of each part of each match, with the experiment, metric and variant that it stands under."""
    return tab.eval_on_selector_all(
        selector,
        """all => all.map(row => ({
            experiment_id: row.closest('.experiment')?.querySelector('h2').textContent,
            metric: row.closest('.metric')?.dataset.metric,
            variant: row.closest('.comparison')?.dataset.variant,
            method: row.dataset.method,
            cells: [...row.children].map(cell => cell.innerText.trim()),
        }))""",
    )


def percents(text):
    return [float(number.replace(",", "")) / 100 for number in re.findall(r"([-+]?[\d,.]+)%", text)]


def as_rounded(*values):
    return pytest.approx([value for value in values if pd.notna(value)], abs=0.000501)


def usable(built, model, where="true"):
    return built.sql(
        f"select model.* from poststrat__{model} as model inner join poststrat__decisions as decisions"
        f" using (comparison_key) where decisions.verdict <> 'invalid' and {where}"
    )


def test_the_page_is_silent_and_asks_for_nothing(browser):
    tab, faults = browser
    assert tab.locator("svg").count() > 100
    assert faults == []


def test_users_text_stays_text(browser):
    tab, _ = browser
    assert set(tab.locator(".experiment h2").all_inner_texts()) == {*EXPERIMENTS, "nobody", "switch"}
    assert PRICE in tab.locator(".experiment", has_text=SCRIPT).locator(".reason").first.inner_text()
    assert f"device: {IMAGE}" in tab.locator(".segments .name").all_inner_texts()
    assert tab.locator("script, img").count() == 0


def test_the_overview_equals_the_decisions(built, browser):
    decisions = built.read("decisions").query("is_primary_metric").sort_values(["experiment_id", "variant"])
    assert {"win", "running", "invalid"} <= set(decisions["verdict"])
    for row, decision in zip(shown(browser[0], ".overview tbody tr"), decisions.itertuples(), strict=True):
        name, verdict, *numbers = row["cells"]
        assert name.startswith(f"{decision.experiment_id}\n{decision.variant} on revenue")
        assert verdict.lower() == decision.verdict
        expected = [decision.lift, decision.lift_lower, decision.lift_upper, decision.raw_lift]
        assert percents(" ".join(numbers)) == ([] if decision.verdict == "invalid" else as_rounded(*expected))
    assert "Loss on order_value" in browser[0].locator(".overview tr", has_text=SCRIPT).inner_text()


def test_every_verdict_has_its_sentence_and_figures(built, browser):
    decisions = built.read("decisions").sort_values(
        ["experiment_id", "is_primary_metric", "metric", "variant"], ascending=[True, False, True, True]
    )
    raw = built.read("results").query("method == 'raw'").set_index("comparison_key")
    for box, decision in zip(shown(browser[0], ".verdict"), decisions.itertuples(), strict=True):
        assert box["cells"][1] == decision.reason
        if decision.verdict != "invalid":
            expected = [decision.lift, decision.lift_lower, decision.lift_upper, decision.confidence_level]
            assert percents(box["cells"][2])[:5] == as_rounded(*expected, decision.raw_lift)
            means = [float(mean) for mean in re.search(r"([\d.]+)\s+against ([\d.]+)", box["cells"][2]).groups()]
            expected = raw.loc[decision.comparison_key, ["treatment_mean", "control_mean"]]
            assert means == pytest.approx(list(expected), rel=0.000501)


def test_every_method_equals_the_results(built, browser):
    key = ["experiment_id", "metric", "variant", "method"]
    results = usable(built, "results").set_index(key)
    rows = shown(browser[0], ".methods tbody tr")
    assert len(rows) == len(results) > 0
    for row in rows:
        result = results.loc[tuple(row[column] for column in key)]
        name, _, lift, p_value, _ = row["cells"]
        assert ("decides" in name) == result.is_primary_method
        assert percents(lift) == as_rounded(result.lift, result.lift_lower, result.lift_upper)
        assert float(p_value.lstrip("<")) == pytest.approx(max(result.p_value, 0.0001), abs=0.0000501)


@pytest.mark.parametrize(
    ("model", "part", "order", "where"),
    [
        ("daily_results", ".daily", "as_of", "model.method = decisions.method"),
        ("segment_results", ".segments", "segment_value", "is_primary_method"),
    ],
)
def test_days_and_segments_equal_their_models_and_are_called_unadjusted(built, browser, model, part, order, where):
    key = ["experiment_id", "metric", "variant"]
    expected = usable(built, model, where).sort_values([*key, order])
    rows = sorted(shown(browser[0], f"{part} tbody tr"), key=lambda row: [row[column] for column in key])
    assert rows
    for row, result in zip(rows, expected.itertuples(), strict=True):
        assert percents(row["cells"][-1]) == as_rounded(result.lift, result.lift_lower, result.lift_upper)
    assert all("95% intervals, unadjusted" in text for text in browser[0].locator(part).all_inner_texts())


def test_every_day_has_the_decisions_method_though_the_primary_one_changed(built, tables):
    days = built.read("daily_results").query("experiment_id == 'switch' and metric == 'revenue'").sort_values("as_of")
    primary = list(days.query("is_primary_method")["method"])
    assert primary == ["post_stratified_exposed"] * 3 + ["post_stratified"] * 4
    expected = pytest.approx(list(days.query("method == 'post_stratified'")["lift"]))

    (experiment,) = readouts.experiments(tables, ["switch"])
    assert [day["lift"] for day in experiment.metrics[0].comparisons[0].days] == expected
    tile = built.sql(TILES["Lift by day"]).query("experiment_id == 'switch' and metric == 'revenue'")
    assert list(tile["lift"]) == expected


def test_a_segment_names_its_method_only_where_it_is_not_the_decisions(built, browser):
    rows = [row for row in shown(browser[0], ".segments tbody tr") if row["experiment_id"] == "switch"]
    named = {(row["metric"], row["cells"][0].splitlines()[0]) for row in rows if "Post-stratified" in row["cells"][0]}
    assert named == {("revenue", "device: web"), ("orders", "device: web")}
    assert sum(row["cells"][0].endswith("method: Post-stratified, exposed") for row in rows) == 2

    tile = built.sql(TILES["Lift by segment"]).query("experiment_id == 'switch' and metric == 'revenue'")
    assert list(tile.query("method != 'post_stratified'")["segment_value"]) == ["web"]


def test_strata_share_out_the_total_but_not_a_ratio(built, browser):
    rows = [row for row in shown(browser[0], ".strata tbody tr") if row["experiment_id"] == SCRIPT]
    strata = built.sql(
        f"""select sum(units) as units, sum(units * mean) as total, sum(variance_share) as variance
        from poststrat__strata where experiment_id = '{SCRIPT}' and metric = 'revenue'
        group by stratum_number order by stratum_number"""
    )
    regular = [row for row in rows if row["metric"] == "revenue"][1]
    assert percents(" ".join(regular["cells"][1:])) == pytest.approx(list((strata / strata.sum()).loc[1]), abs=0.00101)
    assert {row["cells"][2] for row in rows if row["metric"] == "order_value"} == {"n/a"}


def test_each_dot_sits_at_its_lift_on_the_labelled_axis(browser):
    table = browser[0].locator(".methods table").first
    centres = "all => all.map(mark => mark.getBoundingClientRect()).map(box => box.x + box.width / 2)"
    ticks = table.locator(".ticks span")
    values = [float(label.rstrip("%")) / 100 for label in ticks.all_inner_texts()]
    axis = np.polyfit(values, ticks.evaluate_all(centres), 1)
    lifts = percents(" ".join(table.locator(".lift").all_inner_texts()))
    assert table.locator("path:last-child").evaluate_all(centres) == pytest.approx(np.polyval(axis, lifts), abs=1.5)


def test_an_invalid_experiment_shows_why_and_no_result(built, browser):
    section = browser[0].locator(".experiment", has=browser[0].locator("h2", has_text="broken"))
    assert section.locator("svg, .lift, .figures").count() == 0
    assert "sample_ratio" in section.locator(".finding.fail").inner_text()
    checks = built.read("checks")
    messages = set(checks.query("status != 'pass'")["message"])
    assert set(browser[0].locator(".message").all_text_contents()) == messages
    assert set(checks["check_name"]) <= set(wording.CHECKS)


@pytest.mark.parametrize("width", [320, 390, 830, 1200])
def test_nothing_scrolls_sideways(browser, width):
    browser[0].set_viewport_size({"width": width, "height": 900})
    assert browser[0].evaluate("document.documentElement.scrollWidth") <= width


def test_one_experiment_to_another_file_with_days_and_segments_off(built):
    off = "{poststrat_daily: false, poststrat_segments: []}"
    built.run("poststrat", "report", "--experiment", "007", "--output", "one.html", "--vars", off)
    html = (built.path / "one.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*)</h2>", html) == ["007", "How to read this page"]
    assert set(re.findall('<div class="(methods|daily|segments|strata)">', html)) == {"methods", "strata"}


def test_a_warehouse_error_is_one_line_and_keeps_the_last_report(project):
    earlier = project.write("poststrat_report.html", "the last report")
    done = project.save().run("poststrat", "report", check=False)
    assert done.returncode == 2
    assert done.stdout.splitlines()[1:] == ["poststrat: poststrat__decisions has not been built: run dbt build first."]
    assert earlier.read_text() == "the last report"


def test_an_output_in_no_folder_is_refused_before_any_work(project):
    done = project.save().run("poststrat", "report", "--output", "missing/page.html", check=False)
    assert (done.returncode, done.stdout.count("\n")) == (2, 1)
    assert "a folder that exists" in done.stdout


def test_an_unknown_experiment_is_an_error(tables):
    with pytest.raises(PoststratError, match='no readout of "7"'):
        readouts.experiments(tables, ["7"])


@pytest.mark.parametrize("change", [{"as_of": "2026-03-09"}, {"lift": 9.0}])
def test_models_from_two_builds_are_refused(tables, change):
    with pytest.raises(PoststratError, match="different builds"):
        readouts.experiments({**tables, "results": [{**row, **change} for row in tables["results"]]})


def test_a_kept_result_is_shown_though_its_warning_has_a_later_day(tables):
    """The warning is dated by this build, so it moves when a purged experiment's end date does."""
    later = {**next(row for row in tables["checks"] if row["experiment_id"] == "007"), "as_of": "2026-03-20"}
    warning = {**later, "metric": None, "check_name": "kept_result", "status": "warn", "message": "Rows are gone."}
    (experiment,) = readouts.experiments({**tables, "checks": [*tables["checks"], warning]}, ["007"])
    assert experiment.as_of == "2026-03-08"
    assert "kept_result" in [finding.check_name for finding in experiment.findings]
    with pytest.raises(PoststratError, match="different builds"):
        readouts.experiments({**tables, "checks": [*tables["checks"], warning, later]})


def test_a_project_with_no_started_experiment_gets_a_page_that_says_so():
    assert "No experiment has started yet" in page.whole(readouts.experiments({}), [])


def test_a_missing_bound_is_open_ended_not_zero():
    row = {"lift": 0.2, "lift_lower": 0.1, "lift_upper": None}
    assert wording.interval(0.1, None) == "at least +10.0%"
    assert charts.interval(row, charts.scale([row]), charts.ACCENT).count("stroke-dasharray") == 1


@pytest.mark.parametrize(
    ("lift", "text"),
    [(0, "0.0%"), (0.00049, "0.0%"), (-0.00049, "0.0%"), (0.0005, "+0.1%"), (-0.0005, "-0.1%"), (12.5, "+1,250.0%")],
)
def test_a_lift_has_a_sign_unless_it_rounds_to_zero(lift, text):
    assert wording.change(lift) == text


DASHBOARDS = (ROOT / "docs" / "dashboards.md").read_text(encoding="utf-8")
TILES = dict(re.findall(r"^### (.*?)\n.*?```sql\n(.*?)```", DASHBOARDS, re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("tile", TILES)
def test_a_dashboard_query_returns_distinct_rows_and_no_invalid_lift(built, tile):
    assert len(TILES) == DASHBOARDS.count("```sql")
    rows = built.sql(TILES[tile])
    assert len(rows) > 0
    assert not rows.duplicated().any()
    if "lift" in rows:
        assert rows["lift"].notna().any()
        assert rows.loc[rows["experiment_id"] == "broken", "lift"].isna().all()
