"""`poststrat.analyze`, in a project that sets none of the package's vars."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest

from support import real_data, reference
from support.agreement import assert_agree
from support.pages import blocks
from support.project import Project

KEYS = ["variant", "method"]
PLAIN = "variant='arm', control='A', outcome='gmv'"
TUNED = {"tail_percentile": 0.98, "winsor_percentile": 0.99, "min_stratum_units": 25, "alpha": 0.1, "power": 0.9}
GOOD = {
    "tuned": (
        "from app.units",
        f"{PLAIN}, pre_period='gmv_before', stratify_by='orders_before', "
        + ", ".join(f"{name}={value}" for name, value in TUNED.items()),
    ),
    "informed": (
        "select *, 1 + user_id % 7 as days, nullif(orders_before, 1) as score, lower(arm) as seen from app.units",
        f"{PLAIN}, pre_period='gmv_before', exposure='days', covariates=['score', 'seen', 'device']",
    ),
    "named": ("from app.units", f"{PLAIN}, method='cuped'"),
    "no_id": ("select arm, gmv from app.units", PLAIN),
    "flag": ("select user_id, arm = 'B' as is_b, gmv from app.units", "variant='is_b', control=false, outcome='gmv'"),
    "untidy": ("select user_id, if(user_id % 2 = 0, lower(arm) || ' ', arm) as arm, gmv from app.units", PLAIN),
    "quoted": (
        "select user_id, if(arm = 'A', 'O''Brien', arm) as arm, gmv from app.units",
        "variant='arm', control=\"O'Brien\", outcome='gmv'",
    ),
    "unchecked": ("select 1 as user_id, arm, gmv from app.units", f"{PLAIN}, unit_id=false"),
    "nan": ("select * replace (if(user_id = 7, 'nan'::double, gmv) as gmv) from app.units", PLAIN),
}
BAD = {
    "repeated": ("from app.units union all (from app.units limit 3)", PLAIN, "4003 rows hold 4000 units"),
    "other_id": ("select user_id // 2 as shop_id, arm, gmv from app.units", PLAIN, '"shop_id" is repeated or null'),
    "null_id": ("select * replace (nullif(user_id, 5) as user_id) from app.units", PLAIN, "is repeated or null"),
    "null_outcome": ("select * replace (if(user_id > 1, gmv, null) as gmv) from app.units", PLAIN, "null in gmv;"),
    "null_before": ("from app.units", f"{PLAIN}, pre_period='nullif(gmv_before, 0)'", "have a null in gmv or"),
    "null_arm": ("select * replace (if(user_id > 1, arm, null) as arm) from app.units", PLAIN, "2 rows have no arm"),
    "no_control": ("from app.units", "variant='arm', control='C', outcome='gmv'", 'no row has the control "C"'),
    "one_arm": ("from app.units where arm = 'A'", PLAIN, "nothing to compare"),
    "no_rows": ("from app.units where false", PLAIN, "the table has no rows"),
    "many_arms": ("from app.units", "variant='user_id % 101', control=0, outcome='gmv'", "the limit is 100 arms"),
    "two_ids": ("select *, 1 as customer_id from app.units", PLAIN, "cannot tell which of user_id, customer_id"),
    "no_time": ("from app.units", f"{PLAIN}, exposure='orders'", "exposure"),
    "no_column": ("from app.units", f"{PLAIN}, covariates=['scroe']", "scroe"),
    "percent": ("from app.units", f"{PLAIN}, alpha=5", "poststrat.analyze: alpha"),
    "half_ratio": ("from app.units", f"{PLAIN}, denominator='orders', pre_period='gmv_before'", "a ratio needs both"),
    "no_ratio": ("from app.units", f"{PLAIN}, pre_period_denominator='orders'", "needs a denominator"),
}


def without_vars(path):
    project = Project(path)
    project.vars = {}
    project.config = {"models": {"host": {"+materialized": "table"}}}
    return project


def add_calls(project, cases):
    for name, (table, arguments, *_) in cases.items():
        project.load(**{name: table})
        project.write(
            f"models/{name}_results.sql", f"{{{{ poststrat.analyze(source('app', '{name}'), {arguments}) }}}}"
        )


@pytest.fixture(scope="module")
def units():
    random, count = np.random.default_rng(7), 4000
    rate = (random.random(count) < 0.4) * (1 + random.pareto(1.3, count))
    orders = random.poisson(np.sqrt(rate), (2, count))
    gmv = (orders * np.sqrt(rate) * random.lognormal(2, 0.6, (2, count))).round(2)
    labels = {"arm": random.choice(["A", "B"], count, p=[0.8, 0.2]), "device": random.choice(["mobile", "web"], count)}
    values = {"gmv": gmv[0], "gmv_before": gmv[1], "orders": orders[0], "orders_before": orders[1]}
    return pd.DataFrame({"user_id": range(count), **labels, **values})


@pytest.fixture(scope="module")
def built(tmp_path_factory, units):
    project = without_vars(tmp_path_factory.mktemp("analyze")).load(units=units)
    project.write("models/my_units.sql", "select * from app.units")
    for number, example in enumerate(blocks("analyze.md", "sql")):
        project.write(f"models/example_{number}.sql", example)
    add_calls(project, GOOD)
    project.printed = project.dbt("build", "--warn-error").stdout
    return project


def expected(units, tail_percentile=0.9999, min_stratum_units=10, x=0.0, pre_value=None, **settings):
    columns = {name: settings.pop(name) for name in ("d", "x_d") if name in settings}
    units = units.assign(variant=units["arm"], y=units["gmv"], x=x, **columns)
    units["pre_value"] = units["x"] if pre_value is None else pre_value
    units = units.assign(recent=units["x"], month=units["x"], past=units["x"], exposure=settings.pop("exposure", 1))
    tiers = reference.counted(reference.propose_tiers(units["pre_value"], tail_percentile), units["pre_value"])
    return reference.analyse(units, tiers, ["A", "B"], minimum=min_stratum_units, **settings)


def test_none_of_the_packages_models_is_built(built):
    assert built.sql("from information_schema.tables where table_name similar to '.*(poststrat|demo).*'").empty


def test_the_examples_agree_with_the_reference(built, units):
    plain = expected(units, x=units["gmv_before"])
    ratio = expected(
        units, x=units["gmv_before"], d=units["orders"], x_d=units["orders_before"], winsor_percentile=0.999
    )
    mobile = expected(units[units["device"] == "mobile"]).query("is_primary_method")
    shown = ["lift", "lift_lower", "lift_upper", "p_value"]
    assert_agree(built.sql("from example_0"), plain, KEYS, ["status", "is_primary_method", *reference.NUMBERS])
    assert_agree(built.sql("from example_1"), ratio, KEYS, ["status", "is_primary_method", *reference.NUMBERS])
    assert_agree(built.sql("from example_2"), mobile, ["variant"], shown)
    assert_agree(
        built.sql("from example_3"), plain.query("method not in ('forecast', 'precision_weighted')"), ["method"], shown
    )


def test_every_setting_can_be_an_argument(built, units):
    tuned = expected(units, x=units["gmv_before"], pre_value=units["orders_before"], **TUNED)
    assert_agree(built.sql("from tuned_results"), tuned, KEYS)


def test_the_forecast_takes_exposure_and_covariates_but_not_one_that_tells_the_arms_apart(built, units):
    score = units["orders_before"].where(units["orders_before"] != 1)
    covariates = pd.DataFrame({"score": score - score.mean(), "device": units["device"]})
    rows = built.sql("from informed_results")
    theirs = expected(units, x=units["gmv_before"], exposure=1 + units["user_id"] % 7, covariates=covariates)
    assert_agree(rows, theirs, KEYS)
    assert set(rows["covariates_left_out"]) == {"seen"}


def test_the_primary_method_can_be_named(built):
    assert list(built.sql("from named_results where is_primary_method")["method"]) == ["cuped"]


@pytest.mark.parametrize("name", ["no_id", "flag", "untidy", "quoted", "unchecked"])
def test_labels_and_ids_as_they_come(built, units, name):
    assert_agree(built.sql(f"from {name}_results"), expected(units), ["method"])


def test_a_table_without_an_id_is_not_taken_silently(built):
    assert built.printed.count("found no id column") == 1


def test_a_nan_gives_a_status_and_no_numbers(built):
    rows = built.sql("from nan_results")
    assert set(rows["status"]) == {"non_finite_values"}
    assert rows[reference.IN_MONEY + reference.FREE_OF_SCALE].isna().all(axis=None)


def test_an_empty_build_passes(tmp_path, units):
    project = without_vars(tmp_path)
    add_calls(project, {"units": (units, PLAIN)})
    assert project.build("--empty").sql("from units_results").empty


@pytest.fixture(scope="module")
def errors(tmp_path_factory, units):
    project = without_vars(tmp_path_factory.mktemp("errors")).load(units=units)
    add_calls(project, BAD)
    project.write("models/unreadable_results.sql", f"{{{{ poststrat.analyze('app.units', {PLAIN}) }}}}")
    project.dbt("build", "--write-json", check=False)
    results = json.loads((project.path / "target" / "run_results.json").read_text())["results"]
    return {row["unique_id"].split(".")[-1]: row["message"] for row in results if row["status"] == "error"}


@pytest.mark.parametrize(
    ("name", "words"), [*[(name, case[2]) for name, case in BAD.items()], ("unreadable", "pass unit_id=")]
)
def test_bad_input_is_an_error_that_names_the_cause(errors, name, words):
    assert words in errors[f"{name}_results"]


def test_hillstrom_in_a_model_an_analysis_and_inline(tmp_path):
    data = real_data.folder("hillstrom")
    project = without_vars(tmp_path)
    project.write(
        "models/customers.sql",
        f"""
        select
            unit_id,
            variant,
            coalesce(sum(amount) filter (ordered_at >= '2008-03-03'), 0) as spend,
            coalesce(sum(amount) filter (ordered_at < '2008-03-03'), 0) as history
        from '{data}/assignments.parquet' left join '{data}/events.parquet' using (unit_id)
        group by all
        """,
    )
    call = "{{ poststrat.analyze(ref('customers'), 'variant', 'No E-Mail', outcome='spend', pre_period='history') }}"
    project.write("models/readout.sql", call)
    project.write("analyses/ad_hoc.sql", call)
    project.build().dbt("compile", "--select", "ad_hoc")
    with duckdb.connect(project.database) as connection:
        analysis = connection.sql((project.path / "target/compiled/host/analyses/ad_hoc.sql").read_text()).df()
    shown = project.dbt("show", "--inline", call, "--limit=20", "--output=json", "--quiet").stdout
    inline = pd.DataFrame(json.loads(shown)["show"])

    for rows in (project.sql("from readout"), analysis, inline):
        real_data.assert_as_expected(rows, data / "expected.csv")
