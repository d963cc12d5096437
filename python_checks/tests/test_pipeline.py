"""The shape of the pipeline: its budget, its direction, what it shows to users, and the size of its SQL."""

import functools
import json
import re
from pathlib import Path

import pytest

from support import kept_platform
from support.project import ROOT, Project, metric

MOST_RELATIONS, MOST_DEPTH = 31, 20
MOST_BYTES = 500_000


def models(project):
    project.dbt("parse", "--write-json")
    nodes = json.loads((project.path / "target" / "manifest.json").read_text())["nodes"]
    return {key: node for key, node in nodes.items() if key.startswith("model.poststrat.")}


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return models(Project(tmp_path_factory.mktemp("default")))


@pytest.fixture(scope="module")
def everything(module_project):
    return models(kept_platform.set_up(module_project).set(planning=True))


def is_relation(node):
    return node["config"]["materialized"] != "ephemeral"


def test_a_default_build_keeps_to_its_budget(default):
    @functools.cache
    def depth(key):
        parents = [depth(parent) for parent in default[key]["depends_on"]["nodes"] if parent in default]
        return is_relation(default[key]) + max(parents, default=0)

    print(sum(map(is_relation, default.values())), "relations,", max(map(depth, default)), "deep")
    assert sum(map(is_relation, default.values())) <= MOST_RELATIONS
    assert max(map(depth, default)) <= MOST_DEPTH


def test_data_flows_down_the_folders(everything):
    def step(key):
        layer, folder = Path(everything[key]["path"]).parts[:2]
        return ["staging", "intermediate", "marts"].index(layer), folder if layer == "intermediate" else ""

    edges = [(parent, key) for key, node in everything.items() for parent in node["depends_on"]["nodes"]]
    assert [(parent, key) for parent, key in edges if parent in everything and step(parent) > step(key)] == []


def test_only_the_published_models_are_open_to_users(everything):
    for node in everything.values():
        marks = [node["access"] == "private", not node["docs"]["show"], "poststrat_internal" in node["tags"]]
        assert marks == [not node["name"].startswith("poststrat__")] * 3, node["name"]


def test_the_diagram_has_every_internal_model(everything):
    (diagram,) = re.findall("```text\n(.*?)```", (ROOT / "docs" / "contributing.md").read_text(), re.DOTALL)
    names = [node["name"].split("__")[1] for node in everything.values() if node["access"] == "private"]
    assert [name for name in names if not re.search(rf"\b{name}\b", diagram)] == []


@pytest.mark.parametrize(("experiments", "metrics"), [(100, 50), (1000, 1)])
def test_many_dates_and_metrics_give_the_right_totals_from_small_statements(project, experiments, metrics):
    """On day d, unit u spends (u + d) times the metric's number. Experiment n has day 3n and the next."""
    project.load(
        experiments=f"""
            select number as experiment_id, arm as variant, arm = 0 as is_control, 1 as planned_share,
                date '2015-01-01' + 3 * number::int as start_date, start_date + 1 as end_date
            from range({experiments}) as tests (number), range(2) as arms (arm)""",
        population="select range as unit_id from range(4)",
        assignments="""
            select experiment_id, unit_id, unit_id % 2 as variant, start_date as assigned_at
            from app.experiments, app.population where is_control""",
        events=f"""
            select unit_id, date '2015-01-01' + day::int as event_at, unit_id + day as amount
            from app.population, range(-30, {3 * experiments}) as days (day)""",
    ).set(metrics=[metric(str(number), value=f"{number} * amount") for number in range(1, metrics + 1)])
    project.dbt("run", "--select", "+poststrat__results", "+poststrat__proposed_thresholds")

    assert max(path.stat().st_size for path in (project.path / "target" / "run").rglob("*.sql")) < MOST_BYTES
    raw = project.read("results").query("method == 'raw'").astype({"experiment_id": int, "metric": int})
    assert len(raw) == experiments * metrics
    assert list(raw.control_mean) == pytest.approx(list(raw.metric * (6 * raw.experiment_id + 3)))
    top = project.sql("""
        select experiment_id::int as number, metric::int as times, max(pre_value_above) as threshold
        from poststrat__proposed_thresholds where experiment_id::int > 5 group by all""")
    assert list(top.threshold) == pytest.approx(list(top.times * 30 * (3 + 3 * top.number - 15.5)))
