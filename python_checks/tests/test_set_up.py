"""Projects as people set them up give the right result, or an error that names the cause."""

import re

import pytest

from support.cases import END, Cases, Readout, steady
from support.project import ROOT, metric, source

METRICS = [
    metric(),
    metric("commented", value="amount -- in dollars", filter="status = 'paid' -- refunds come later"),
    metric("spaced", value="net_amount"),
    metric("keyword", value="order", filter="is paid"),
    metric("from_environment", value="{{ env_var('TEST_RATE') }} * amount"),
    metric("braces", filter="'{{1,2}}' like '{%2}}'"),
    metric("upper", events=source("plans"), filter="plan = 'A'"),
    metric("lower", events=source("plans"), filter="plan = 'a'"),
]


def load(project):
    cases = Cases()
    cases.add("test", steady(20), steady(30), variants=["0", "1"])
    return cases.load(project).set(as_of=END)


@pytest.fixture(scope="module")
def readout(module_project):
    (override,) = re.findall("`({% macro ref.*)`", (ROOT / "docs" / "settings.md").read_text())
    module_project.write("macros/ref.sql", override)
    load(module_project).set(metrics=METRICS).load(
        assignments="select * replace (variant::double as variant) from app.assignments",
        events="""
            select *, 'paid' as status, 2 * amount as "Net Amount", 3 * amount as "order", true as "Is Paid"
            from app.events""",
        plans="""
            select unit_id, event_at, if(plan = 'a', 7, 1) as amount, plan
            from app.events, unnest(['a', 'A']) as plans (plan)""",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_RATE", "4")
        return Readout(module_project.build())


@pytest.mark.parametrize(
    ("name", "mean"),
    {"commented": 20, "spaced": 40, "keyword": 60, "from_environment": 80, "braces": 20, "lower": 7}.items(),
)
def test_a_metric_as_it_was_typed(readout, name, mean):
    assert readout.result("test", metric=name).control_mean == mean


def test_variants_logged_as_floats_are_the_declared_whole_numbers(readout):
    decision = readout.decision("test")
    assert (decision.variant, decision.verdict, decision.lift) == ("1", "win", pytest.approx(0.5))


@pytest.mark.parametrize("folder", ["staging", "intermediate", "marts"])
def test_an_ephemeral_folder_stops_the_build_and_is_named(project, folder):
    load(project).config = {"models": {"poststrat": {folder: {"+materialized": "ephemeral"}}}}
    if folder == "marts":
        project.config["models"]["poststrat"][folder]["poststrat__kept_results"] = {"+materialized": "incremental"}
    done = project.dbt("run", check=False)
    assert done.returncode
    assert "Your project sets +materialized: ephemeral for " in done.stdout
