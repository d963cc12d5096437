"""Installed with `dbt deps` in another project, the package keeps to itself and reproduces two real data sets."""

import json
import re
import shutil
import subprocess

import pandas as pd
import pytest

from host_project import PACKAGE_PARTS
from support import kept_platform, real_data
from support.agreement import assert_agree
from support.project import ROOT, Project

# dbt's generic tests find their model by its name alone, so a namesake has the columns that they read.
KEYS = ["result", "comparison", "check", "stratum", "tier", "daily_result", "segment_result", "calibration", "power"]
NAMESAKE = "{{ config(materialized='ephemeral', schema='own') }} select 1 as reason, 1 as message, " + ", ".join(
    f"1 as {name}_key" for name in KEYS
)


def install(project, package):
    shutil.rmtree(project.path / "dbt_packages")
    project.write("packages.yml", {"packages": [package]})
    project.dbt("deps")
    return project


def build_real(tmp_path_factory, name):
    return install(real_data.set_up(Project(tmp_path_factory.mktemp(name)), name), {"local": str(ROOT)}).build()


def plant_namesakes(project):
    """A model and a macro of the user's for each name of ours, but for the macros that exist to be overridden."""
    for model in ROOT.glob("models/**/*.sql"):
        project.write(f"models/namesakes/{model.name}", NAMESAKE)
    source = "".join(path.read_text() for path in ROOT.glob("macros/**/*.sql"))
    names = [name for name in re.findall(r"{%-? macro (\w+)", source) if "__poststrat_" not in name]
    assert "winsorize" in names
    project.write("macros/namesakes.sql", "".join(f"{{% macro {name}() %}}wrong{{% endmacro %}}\n" for name in names))


@pytest.fixture(scope="module")
def from_git(tmp_path_factory, module_project):
    """Installed from a tag, in a project that uses every one of our names for something else."""
    repository = tmp_path_factory.mktemp("repository")
    for part in PACKAGE_PARTS:
        (shutil.copytree if (ROOT / part).is_dir() else shutil.copy)(ROOT / part, repository / part)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--no-verify", "--message=Release"], ["tag", "v0"]):
        subprocess.run(["git", *identity, *command], cwd=repository, check=True, capture_output=True)
    project = install(kept_platform.set_up(module_project), {"git": repository.as_uri(), "revision": "v0"})
    plant_namesakes(project)
    strictness = "{error: all, silence: [PackageNodeDependsOnRootProjectNode]}"
    project.dbt("build", "--write-json", "--warn-error-options", strictness)
    return project


@pytest.fixture(scope="module")
def hillstrom(tmp_path_factory):
    return build_real(tmp_path_factory, "hillstrom")


@pytest.fixture(scope="module")
def online_retail(tmp_path_factory):
    return build_real(tmp_path_factory, "online_retail")


@pytest.mark.parametrize("name", ["hillstrom", "online_retail"])
def test_the_results_are_the_expected_ones(request, name):
    path = real_data.folder(name) / {"online_retail": "expected_first_arm.csv"}.get(name, "expected.csv")
    real_data.assert_as_expected(request.getfixturevalue(name).read("results"), path)


def test_the_proposed_thresholds_are_the_expected_ones(online_retail):
    expected = pd.read_csv(real_data.folder("online_retail") / "expected_thresholds.csv").reset_index(names="tier")
    keys, columns = ["experiment_id", "metric", "tier"], ["stratum", "pre_value_above", "population_units"]
    assert_agree(online_retail.read("proposed_thresholds"), expected, keys, columns)


def test_a_git_install_among_namesakes_publishes_its_own_results(from_git):
    assert [name for name, rows in kept_platform.published(from_git).items() if rows.empty] == []
    expected = from_git.sql("select experiment_id, count(*) from app.assignments where variant = 'A' group by 1")
    raw = from_git.read("results").query("method == 'raw'")
    assert dict(raw[["experiment_id", "control_units"]].to_numpy()) == dict(expected.to_numpy())


def test_nothing_of_the_demo_comes_along(from_git):
    manifest = json.loads((from_git.path / "target" / "manifest.json").read_text())
    ours = [node for node in manifest["nodes"].values() if node["package_name"] == "poststrat"]
    assert {node["resource_type"] for node in ours} == {"model", "test"}
    assert [node["name"] for node in ours if "demo" in node["name"] or "demo" in node["path"]] == []
    assert manifest["unit_tests"] == {}


def test_compile_docs_and_an_empty_build_work_on_a_fresh_warehouse(project):
    project.write("seeds/experiments.csv", (ROOT / "seeds" / "demo_experiments.csv").read_bytes())
    project.load(
        assignments="select 'aa_test' as experiment_id, 1 as unit_id, 'control' as variant, now() as assigned_at",
        population="select 1 as unit_id, 'IN' as country",
        events="select 1 as unit_id, now() as event_at, 1.5 as amount",
    )
    project.set(experiments="experiments", as_of="2026-03-15", daily=True, segments=["country"])
    project.set(aa_replays=10, planning=True)
    project.dbt("compile", "--warn-error")
    project.dbt("docs", "generate", "--warn-error")
    assert project.sql("from information_schema.tables where table_schema <> 'app'").empty
    project.build("--empty")
    assert project.read("decisions").empty
