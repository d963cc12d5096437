"""Every published model is the same in the working tree as at the commit BASE. Run by `make compare`."""

import os
import shutil
import subprocess

import duckdb
import pytest

from engines.compare import differences
from engines.engine import Reference
from engines.host import Host
from host_project import ROOT, check_out, install_package, link_package
from poststrat.cli import main
from support import every_feature, kept_platform, real_data, warm
from support.project import Project


def dbt_build(folder):
    subprocess.run([warm.scripts() / "dbt", "build", "--quiet"], cwd=folder, check=True)


def published(database):
    with duckdb.connect(database) as connection:
        names = connection.sql("select table_name from duckdb_tables() where table_name ^@ 'poststrat__'").fetchall()
        return {name: connection.table(name).df() for (name,) in names}


def demo(folder, package):
    link_package(folder, package)
    shutil.copy(ROOT / "profiles.yml", folder)
    dbt_build(folder)
    return published(folder / "demo.duckdb")


def starter(folder, package):
    main(["init", str(folder)])
    install_package(folder, package)
    dbt_build(folder)
    return published(folder / "warehouse.duckdb")


def hillstrom(folder, package):
    return published(real_data.set_up(Project(folder, package), "hillstrom").build().database)


def online_retail(folder, package):
    return published(real_data.set_up(Project(folder, package), "online_retail").build().database)


def all_features(folder, package):
    return published(every_feature.set_up(Project(folder, package)).build().database)


def engine_inputs(folder, package):
    engine = Reference(folder)
    with engine.running() as output:
        builds = Host(engine, output, package).build_twice()
    return {f"{build} {name}": table for build, tables in builds.items() for name, table in tables.items()}


def upgrade(folder, package):
    """Results are kept at BASE. The amounts then change, which shows in any that is computed again."""
    project = kept_platform.set_up(Project(folder, folder.parent / "checkout")).build()
    project.sql("update app.events set amount = 3 * amount")
    shutil.rmtree(folder / "dbt_packages")
    install_package(folder, package)
    return published(project.build().database)


@pytest.mark.parametrize("build", [demo, starter, hillstrom, online_retail, all_features, engine_inputs, upgrade])
def test_the_published_models_are_the_same(tmp_path, build):
    for name in ("checkout", "before", "now"):
        (tmp_path / name).mkdir()
    before = build(tmp_path / "before", check_out(os.environ["BASE"], tmp_path / "checkout"))
    now = build(tmp_path / "now", ROOT)
    assert sorted(now) == sorted(before) != []
    assert [f"{name}: {sentence}" for name in before for sentence in differences(now[name], before[name])] == []
