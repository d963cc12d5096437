"""`poststrat init`, from the checkout and from a wheel."""

import os
import subprocess
import sys

import duckdb
import pytest
import yaml

from poststrat.cli import main
from support import warm
from support.project import ROOT


def run(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env={**os.environ, **environment}, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs the command of a wheel that was built from the sdist and installed outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=ROOT)
    wheel = next(folder.glob("*.whl"))
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target=site", wheel, cwd=folder)
    site = str(folder / "site")
    assert site in run(sys.executable, "-c", "import poststrat; print(poststrat)", cwd=folder, PYTHONPATH=site)
    return lambda *arguments, cwd: run(sys.executable, "-m", "poststrat", *arguments, cwd=cwd, PYTHONPATH=site)


def test_the_wheel_and_the_checkout_write_the_same_project(installed, tmp_path):
    installed("init", "from_wheel", cwd=tmp_path)
    assert main(["init", str(tmp_path / "from_checkout")]) == 0
    assert contents(tmp_path / "from_wheel") == contents(tmp_path / "from_checkout")


def test_the_wheel_has_the_version_of_the_dbt_package(installed, tmp_path):
    version = yaml.safe_load((ROOT / "dbt_project.yml").read_text())["version"]
    assert installed("--version", cwd=tmp_path) == f"poststrat {version}\n"


def test_the_project_works_after_it_is_moved(installed, tmp_path):
    installed("init", "first", cwd=tmp_path)
    run(warm.scripts() / "dbt", "deps", cwd=tmp_path / "first")
    run(warm.scripts() / "dbt", "parse", cwd=tmp_path / "first")
    shop = (tmp_path / "first").rename(tmp_path / "my shop")
    run(warm.scripts() / "dbt", "deps", cwd=shop)
    run(warm.scripts() / "dbt", "build", "--warn-error", cwd=shop)

    assert "scipy agrees" in installed("check", cwd=shop)
    installed("report", cwd=shop)
    assert "<h2>one_click_checkout</h2>" in (shop / "poststrat_report.html").read_text(encoding="utf-8")
    with duckdb.connect(shop / "warehouse.duckdb") as connection:
        rows = connection.sql("select experiment_id, verdict from poststrat__decisions where is_primary_metric")
        verdicts = dict(rows.fetchall())
        assert connection.sql("select * from poststrat__kept_results").fetchall() == []
    assert verdicts == {"one_click_checkout": "win", "button_color": "inconclusive", "welcome_banner": "invalid"}


@pytest.mark.parametrize("name", ["assignments", "orders", "users"])
def test_a_quoted_value_far_down_a_file_is_read(tmp_path, monkeypatch, name):
    main(["init", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    query = (tmp_path / "models" / f"{name}.sql").read_text()
    file = tmp_path / "data" / f"{name}.csv"
    header, row, *_ = file.read_text().splitlines()
    file.write_text("\n".join([header, *[row] * 50_000, '"' + row.replace(",", '","') + '"']))
    rows = duckdb.connect().sql(query).df()
    assert (len(rows), len(rows.drop_duplicates())) == (50_001, 1)


@pytest.mark.parametrize("name", ["README.md", "data/orders.csv", "vendor"])
def test_a_file_in_the_way_stops_it_before_anything_is_written(tmp_path, capsys, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    assert main(["init", str(tmp_path)]) == 2
    assert f"{path} already exists" in capsys.readouterr().err
    assert contents(tmp_path) == {path.relative_to(tmp_path): b"mine"}
