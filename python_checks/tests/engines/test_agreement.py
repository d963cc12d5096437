"""Every published model is the same on another engine as on DuckDB. ENGINE names it; the default is Postgres."""

import os
import tempfile
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from engines import inputs
from engines.compare import differences
from engines.dbt_2 import Dbt2
from engines.engine import DuckDB, Reference
from engines.host import Host
from engines.postgres import Postgres
from engines.snowflake import Snowflake
from engines.spark import Spark
from engines.trino import Trino
from support import real_data
from support.kept_platform import MODELS

ENGINES = {
    "postgres": Postgres,
    "spark": Spark,
    "trino": Trino,
    "snowflake": Snowflake,
    "dbt-1.11": DuckDB,
    "dbt-2": Dbt2,
}
# These hold nothing from one build to the next, so they are built once.
BUILT_ONCE = ["power", "analyzed"]


def started(kind):
    # Not pytest's own folder, which a server that runs as another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="poststrat-") as folder:
        engine = kind(Path(folder))
        with engine.running() as output:
            yield Host(engine, output)


@pytest.fixture(scope="module", params=[os.environ.get("ENGINE", "postgres")])
def host(request):
    yield from started(ENGINES[request.param])


@pytest.fixture(scope="module")
def reference():
    yield from started(Reference)


@pytest.fixture(scope="module")
def found(host):
    return host.build_twice()


@pytest.fixture(scope="module")
def expected(reference):
    return reference.build_twice()


@pytest.mark.parametrize(("build", "model"), [*product(["first"], MODELS + BUILT_ONCE), *product(["second"], MODELS)])
def test_model_agrees_with_duckdb(host, found, expected, build, model):
    if model == "analyzed" and not host.engine.can_analyze:
        pytest.skip("This engine cannot plan poststrat.analyze.")
    assert len(expected[build][model]) > 0
    assert differences(found[build][model], expected[build][model]) == []


def test_the_cases_reach_what_they_are_meant_to(found):
    first = found["first"]
    assert set(first) <= set(MODELS + BUILT_ONCE)
    assert set(first["decisions"].verdict) >= {"win", "loss", "inconclusive", "running", "invalid"}
    assert set(first["results"].thresholds_status) == {"frozen", "provisional"}
    failed = set(first["checks"].query("status == 'fail'").check_name)
    assert failed >= {"sample_ratio", "multiple_variants", "early_exposure", "non_finite_values"}
    raised = set(found["second"]["checks"].query("status != 'pass'").check_name)
    assert raised >= {"data_coverage", "daily_totals", "exposure_timing", "unit_ids", "kept_result", "replaced_result"}
    assert inputs.AWKWARD in set(first["results"].experiment_id)


def test_a_finished_experiment_outlives_its_events(found):
    first, second = (found[build]["results"].query("experiment_id == 'finished'") for build in ("first", "second"))
    assert first.p_value.notna().any()
    assert differences(second, first) == []


@pytest.mark.skipif(not real_data.DATA.is_dir(), reason="POSTSTRAT_DATA_DIR names no folder of real data sets.")
def test_the_real_experiments_were_compared(found):
    revenue = found["first"]["results"].query("metric == 'revenue' and status == 'ok'")
    assert set(revenue.experiment_id) >= {"hillstrom", "retail_aa"}


def test_the_commands_reach_the_warehouse(host, found):
    if not (host.engine.scripts / "poststrat").exists():
        pytest.skip("The command is not installed beside this engine's dbt.")
    project = host.project
    assert "finished" in host.poststrat("check")
    host.poststrat("report")
    assert "Zoë" in (project.path / "poststrat_report.html").read_text(encoding="utf-8")
    host.poststrat("freeze", inputs.AWKWARD)
    frozen = pd.read_csv(project.path / "seeds" / "frozen_thresholds.csv").query("experiment_id == @inputs.AWKWARD")
    proposed = found["second"]["proposed_thresholds"].query("experiment_id == @inputs.AWKWARD")
    assert list(frozen.population_units) == list(proposed.sort_values(["metric", "tier"]).population_units)


def test_a_mistake_stops_the_build_with_its_sentence(host, found):
    host.load("experiments", "select * replace (is_control or variant = 'worse' as is_control) from experiments")
    done = host.dbt("run", "--select", "stg_poststrat__experiments", "stg_poststrat__problems", "analyzed")
    assert done.returncode
    printed = done.stdout + done.stderr
    assert ("poststrat.analyze is one query, and too large" in printed) != host.engine.can_analyze
    assert 'experiment "finished" has 2 controls; set is_control to true for only one variant.' in printed
