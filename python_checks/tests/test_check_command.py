"""`poststrat check` agrees with a real build, and with nothing else."""

import pandas as pd
import pytest

from poststrat import check
from poststrat.warehouse import Dbt
from support.every_feature import build_every_feature, tampered
from support.generated import METRICS, generate

RESULTS = ["results", "daily_results", "segment_results"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_every_feature(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def tables(built):
    rows = Dbt(built.path).read(check.QUERIES)
    return {name: pd.DataFrame(rows[name], columns=list(query.columns)) for name, query in check.QUERIES.items()}


def a_tested_row(table):
    return table.dropna(subset=[column for column in check.CHECKED if column in table]).index[0]


def test_it_prints_the_verdicts_and_agrees(built):
    printed = built.run("poststrat", "check").stdout
    lines = [line.split() for line in printed.splitlines()]
    for row in built.read("decisions").itertuples():
        assert [row.experiment_id, row.metric, row.variant, row.verdict] in [line[:4] for line in lines]
        is_explained = any(f"{row.experiment_id}{end}: {row.reason}" in printed for end in ("", f", {row.metric}"))
        assert is_explained == (row.verdict in ("invalid", "review"))
    assert {tuple(line[4:9]) for line in lines if line[3:4] == ["invalid"]} == {("-",) * 5}
    rows = sum(len(built.read(name)) for name in [*RESULTS, "decisions"])
    assert f"all {rows:,} rows" in printed


def test_a_missing_table_is_one_short_line(built):
    with tampered(built, "drop table poststrat__segment_results"):
        printed = built.run("poststrat", "check", check=False).stdout
    assert printed == "poststrat: poststrat__segment_results has not been built: run dbt build first.\n"


def test_it_exits_with_1_and_names_a_wrong_number(built):
    where = "experiment_id = 'test_00' and metric = 'orders' and method = 'cuped'"
    with tampered(built, f"update poststrat__results set p_value = 0.9999 * p_value where {where}"):
        done = built.run("poststrat", "check", check=False)
    assert done.returncode == 1
    assert {"test_00", "orders", "cuped", "p_value", "poststrat__results"} <= set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("name", "column"),
    [
        *[("results", column) for column in check.CHECKED],
        *[(name, column) for name in [*RESULTS[1:], "decisions"] for column in ("p_value", "lift", "lift_upper")],
    ],
)
def test_a_changed_number_is_found(tables, name, column):
    table = tables[name].copy()
    table.loc[a_tested_row(table), column] *= 1.0001
    wrong = check.disagreements(tables | {name: table})
    assert wrong[["model", "column"]].to_numpy().tolist() == [[f"poststrat__{name}", column]]


@pytest.mark.parametrize("name", [*RESULTS, "decisions"])
def test_a_missing_row_is_found(tables, name):
    wrong = check.disagreements(tables | {name: tables[name].drop(a_tested_row(tables[name]))})
    assert f"poststrat__{name}" in set(wrong["model"])


def test_results_without_their_statistics_are_found(tables):
    statistics = tables["group_statistics"].query("experiment_id != 'test_00'")
    assert set(check.disagreements(tables | {"group_statistics": statistics})["experiment_id"]) == {"test_00"}


def test_it_works_before_any_experiment_has_started(project):
    generate(seed=6, experiments=2, users=300, sizes=[100]).install(project, METRICS[:1])
    project.set(as_of="2026-02-20", daily=True, segments=["country"]).build()
    assert "No experiment has started." in project.run("poststrat", "check").stdout
