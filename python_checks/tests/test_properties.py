"""dbt's docs describe what is built, and each data test fails on the fault that it is for."""

import json

import pytest

from support import kept_platform
from support.every_feature import build_every_feature, tampered

ONE = "experiment_id = 'test_00' and metric = 'revenue'"
TESTED = [*kept_platform.MODELS, "power"]
# The model, the fault, and the rule that names it or else the test of dbt's own that fails.
FAULTS = [
    *[
        (name, "insert into {} from {} limit 1", "one row per" if name == "group_statistics" else "unique")
        for name in TESTED
    ],
    ("results", f"update {{}} set lift = 'nan' where {ONE}", "lift is finite"),
    ("strata", f"update {{}} set theta = '-inf' where {ONE}", "theta is finite"),
    ("checks", f"update {{}} set value = 'inf' where {ONE}", "value is finite"),
    ("results", f"update {{}} set p_value = null where {ONE}", "a row has a p-value"),
    ("results", f"update {{}} set is_primary_method = true where {ONE}", "one method is primary"),
    ("results", f"update {{}} set effect_lower = 1, p_value = 1 where {ONE}", "p-values and intervals agree"),
    ("decisions", f"update {{}} set lift_lower = -1, lift_upper = 1, p_value = 1e-9 where {ONE}", "p-values and"),
    ("decisions", f"update {{}} set reason = null where {ONE}", "not_null"),
    ("checks", f"update {{}} set message = null where {ONE}", "not_null"),
    ("strata", f"update {{}} set platform_weight = 0.999 * platform_weight where {ONE}", "platform weights sum to 1"),
    ("strata", f"update {{}} set exposed_weight = 1.001 * exposed_weight where {ONE}", "exposed weights sum to 1"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_every_feature(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def manifest(built):
    built.dbt("compile", "--select", "resource_type:test", "--write-json")
    return json.loads((built.path / "target" / "manifest.json").read_text())


def plant(name, statement):
    return statement.replace("{}", f"poststrat__{name}")


def test_every_model_is_described(manifest):
    nodes = [*manifest["nodes"].values(), *(node for nodes in manifest["disabled"].values() for node in nodes)]
    assert [node["name"] for node in nodes if node["resource_type"] == "model" and not node["description"]] == []


def test_the_documented_columns_are_the_built_ones(built, manifest):
    published = [node for key, node in manifest["nodes"].items() if key.startswith("model.poststrat.poststrat__")]
    assert len(published) >= 10
    for node in published:
        described = [name for name, column in node["columns"].items() if column["description"]]
        columns = set(built.sql(f"from {node['name']} limit 0").columns)
        if node["name"] == "poststrat__kept_results":
            columns -= {name for other in published if other is not node for name in other["columns"]} - {
                "experiment_id"
            }
        assert set(described) == columns, node["name"]


def test_the_documented_macro_arguments_are_the_real_ones(manifest):
    documented = [m for m in manifest["macros"].values() if m["package_name"] == "poststrat" and m["description"]]
    assert {"analyze", "assign_strata", "winsorize", "cuped_theta", "post_stratify"} <= {m["name"] for m in documented}
    for macro in documented:
        signature = macro["macro_sql"].split("(", 1)[1].split(")", 1)[0]
        names = [argument.split("=")[0].strip() for argument in signature.split(",")]
        assert [argument["name"] for argument in macro["arguments"]] == names


@pytest.mark.parametrize(("name", "statement", "rule"), FAULTS)
def test_a_data_test_names_the_planted_fault(built, manifest, name, statement, rule):
    is_generic = rule in ("unique", "not_null")
    start = f"{rule}_poststrat__{name}_" if is_generic else f"poststrat__{name}_is_sound"
    (query,) = (node["compiled_code"] for node in manifest["nodes"].values() if node["name"].startswith(start))
    assert built.sql(query).empty
    with tampered(built, plant(name, statement)):
        broken = built.sql(query)
    assert len(broken) > 0
    assert is_generic or broken["broken_rule"].str.startswith(rule).any(), set(broken["broken_rule"])


def test_dbt_reports_a_repeated_row_in_each_model_as_failed(built):
    with tampered(built, *(plant(name, statement) for name, statement, _ in FAULTS[: len(TESTED)])):
        assert built.dbt("test", "--write-json", check=False).returncode == 1
    results = json.loads((built.path / "target" / "run_results.json").read_text())["results"]
    failed = [result["unique_id"] for result in results if result["status"] == "fail"]
    assert [name for name in TESTED if not any(f"poststrat__{name}_" in test for test in failed)] == []
