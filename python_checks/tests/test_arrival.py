"""Data as it really arrives gives the right result, or a check that names the cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.cases import END, START, Cases, Readout, mistakes, only, steady, where
from support.project import Project, metric, source

UUID = "'abcdef00-0000-4000-8000-' || lpad(unit_id::varchar, 12, '0')"
DAY = f"(event_at::date - date '{START}' + 1)"

# Each is the shop's purchases with one thing wrong, or with nothing wrong.
TABLES = {
    "whole": "from app.shop",
    "outage": f"from app.shop where {DAY} not between 3 and 12",
    "short_outage": f"from app.shop where {DAY} <> 5",
    "trickle": f"from app.shop where {DAY} < 3 or unit_id = 7",
    "tenth": f"from app.shop where {DAY} < 3 or unit_id % 20 < 2",
    "no_history": f"from app.shop where {DAY} in (1, 2, 13, 14)",
    "late_start": f"from app.shop where {DAY} > 10",
    "stopped": f"from app.shop where {DAY} < 3",
    "other_rows": f"select * replace (if({DAY} < 3, kind, 'view') as kind) from app.shop",
    "nulls": f"select * replace (if({DAY} < 3, amount, null) as amount) from app.shop",
    "half_day": f"from app.shop where event_at < '{END} 12:00'",
    "half_rows": f"from app.shop where {DAY} < 14 or hash(event_at) % 2 = 0",
    "short_history": f"from app.shop where {DAY} > -10",
    "cents": f"select * replace (if({DAY} = 5, 100, 1) * amount as amount) from app.shop",
    "cents_before": f"select * replace (if({DAY} = -5, 100, 1) * amount as amount) from app.shop",
    "twice": f"from app.shop union all from app.shop where {DAY} between 4 and 6",
    "twice_elsewhere": """
        from app.shop union all from app.shop where event_at between '2026-03-05 10:00' and '2026-03-06 10:00'""",
    "twice_when_quiet": f"""
        from app.shop, range(2) where {DAY} < 1 and range = 0 or unit_id % 10 < 8 and (range = 0 or {DAY} = 5)""",
    "few_cents": f"select * replace (if({DAY} = 5, 100, 1) * amount as amount) from app.shop where unit_id < 28",
    "monthly": "from app.shop where day(event_at) between 3 and 5",
    "growing": f"from app.shop where {DAY} > 0 and unit_id < 12 * 1.5 ** {DAY}",
    "second_item": f"from app.shop union all select * replace (amount / 2 as amount) from app.shop where {DAY} = 5",
    "weekdays": "from app.shop where isodow(event_at) < 6",
    "sale": f"""
        select * replace (event_at + to_seconds(range) as event_at, if({DAY} = 5, 2, 1) * amount as amount)
        from app.shop, range(5) where range = 0 or {DAY} = 5""",
    "pairs_on_sale": f"""
        select * replace (event_at + to_seconds(range // 2) as event_at)
        from app.shop, range(4) where range < 2 or {DAY} = 5""",
    "weekly": "from app.shop where isodow(event_at) = 3",
}


@pytest.fixture(scope="module")
def shop(module_project):
    """One test, and a second that allows unusual days, with a metric on each of the tables."""
    module_project.load(
        population="select range as unit_id from range(2000)",
        experiments=f"""
            select experiment_id, variant, variant = 'A' as is_control, 1 as planned_share,
                date '{START}' as start_date, date '{END}' as end_date, experiment_id = 'allowed' as allow_unusual_days
            from (values ('test'), ('allowed')) as tests (experiment_id), (values ('A'), ('B')) as arms (variant)""",
        assignments=f"""
            select experiment_id, unit_id, variant, timestamp '{START}' as assigned_at
            from app.experiments join app.population on is_control = (unit_id % 2 = 0)""",
        shop=f"""
            select unit_id, date '{START}' + day::int + to_seconds(hash(unit_id, day, 1) % 86000) as event_at,
                (5 + hash(unit_id, day, 2) % 10) * if(unit_id % 2 = 1 and day >= 0, 1.2, 1) as amount, 'paid' as kind
            from app.population, range(-30, 14) as days (day)
            where hash(hash(unit_id * 100 + day + 30)) % 4 = 0""",
        **{name: f"select unit_id, event_at, amount, kind from ({query})" for name, query in TABLES.items()},
    )
    metrics = [metric(name, events=source(name), filter="kind = 'paid'") for name in TABLES]
    ratio = {"name": "ratio", "numerator": "whole", "denominator": "outage"}
    return Readout(module_project.set(as_of=END, metrics=[*metrics, ratio]).build())


@pytest.mark.parametrize(
    ("name", "check", "status", "words"),
    [
        ("outage", "data_coverage", "fail", "10 days of the test: 2026-03-04 to 2026-03-13."),
        ("ratio", "data_coverage", "fail", "2026-03-04 to 2026-03-13."),
        ("no_history", "data_coverage", "fail", "2026-03-04 to 2026-03-13."),
        ("late_start", "data_coverage", "fail", "2026-03-02 to 2026-03-11."),
        *[
            (name, "data_coverage", "fail", "2026-03-04 to 2026-03-15.")
            for name in ["stopped", "trickle", "tenth", "other_rows", "nulls"]
        ],
        ("short_outage", "data_coverage", "warn", "1 day of the test: 2026-03-06."),
        ("half_day", "data_coverage", "warn", "partly loaded on 2026-03-15"),
        ("half_rows", "data_coverage", "warn", "partly loaded on 2026-03-15"),
        ("short_history", "data_coverage", "warn", "20 days of the pre-period: 2026-01-31 to 2026-02-19."),
        ("cents", "daily_totals", "fail", "on 2026-03-06 differs from the usual one by a factor of up to 1"),
        ("cents_before", "daily_totals", "warn", "on 2026-02-24 differs"),
        ("few_cents", "daily_totals", "fail", "on 2026-03-06 differs"),
        ("twice_elsewhere", "daily_totals", "fail", "2026-03-05, 2026-03-06 are loaded more than once"),
        ("twice_when_quiet", "daily_totals", "fail", "of 2026-03-06 are loaded more than once"),
        ("twice", "daily_totals", "fail", "2026-03-05, 2026-03-06, 2026-03-07 are loaded more than once"),
    ],
)
def test_a_fault_in_the_days_is_named(shop, name, check, status, words):
    found = shop.check("test", check, name)
    assert (found.status, shop.decision("test", name).verdict) == (status, "invalid" if status == "fail" else "win")
    assert words in found.message
    assert shop.check("allowed", check, name).status == "warn"


@pytest.mark.parametrize("name", ["whole", "weekdays", "sale", "pairs_on_sale", "second_item", "weekly"])
def test_a_closed_day_and_a_sale_are_no_fault(shop, name):
    assert shop.decision("test", name).verdict == "win"
    assert {shop.check("test", check, name).status for check in ["data_coverage", "daily_totals"]} == {"pass"}


@pytest.mark.parametrize("name", ["monthly", "growing"])
def test_monthly_billing_and_a_new_metric_are_not_invalid(shop, name):
    assert shop.decision("test", name).verdict == "win"


def test_an_invalid_metric_does_not_count_in_the_adjustment_of_the_others(shop):
    others = where(shop.decisions, experiment_id="test", is_primary_metric=False).query("verdict != 'invalid'")
    expected = stats.false_discovery_control(others.p_value)
    assert list(others.adjusted_p_value) == pytest.approx(list(expected), rel=1e-9, abs=0)


def test_check_blames_the_metric_and_not_the_experiment(shop, module_project):
    lines = module_project.run("poststrat", "check").stdout.splitlines()
    assert f"test, outage: {shop.decision('test', 'outage').reason}" in lines
    assert [line for line in lines if line.startswith("test: ")] == []


def on_day(number):
    return pd.Timestamp(START) + pd.Timedelta(days=number - 1)


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    cases = Cases()

    def enter(name, *waves, **options):
        """Each wave is a day and the arms' sizes. Everyone pays 1 a day from then on."""
        sizes = np.array([wave[1:] for wave in waves])
        arms = cases.add(name, *[np.zeros(size) for size in sizes.sum(axis=0)], **options)
        for frame, units, counts in zip(cases.assignments[-2:], arms, sizes.T, strict=True):
            days = np.repeat([wave[0] for wave in waves], counts)
            frame["assigned_at"] = [on_day(day) for day in days]
            cases.spend(units, 15 - np.floor(days) + 0.1 * (units % 3))

    enter("ramp", *[(day, *([90, 10] if day < 8 else [50, 50])) for day in range(1, 15)], shares=[70, 30])
    enter("head_start", (1, 60, 0), *[(day, 20, 20) for day in range(2, 15)])
    enter("one_day_off", *[(day, *([60, 0] if day == 6 else [30, 30])) for day in range(1, 15)])
    hours = 1 + np.arange(14 * 24) / 24 + 0.01
    for name, until in [("steady", 15), ("log_stops", 3), ("log_cut", 14.5), ("entry_closed", 8)]:
        enter(name, *[(hour, 2, 2) for hour in hours[hours < until]])
    enter("fades", *[(day, 2 ** (10 - day), 2 ** (10 - day)) for day in range(1, 11)])

    _, treated = cases.add("flag_off", *[[1] * 460 + [100] * 40] * 2)
    cases.assign("flag_off", treated[-40:], "A", "2026-03-05 10:00")

    for name, lag in [("late_log", 5), ("prompt_log", 0)]:
        for arm, units in enumerate(cases.add(name, *[[0] * 10 + [10] * 90] * 2)):
            cases.assignments[arm - 2]["assigned_at"] = on_day(1.5) + pd.Timedelta(seconds=lag * arm)
            cases.spend(units[:10], 10, on_day(1.5) + pd.Timedelta(seconds=2))

    for arm, units in enumerate(cases.add("late_after_trigger", steady(20), steady(20))):
        cases.assignments[arm - 2]["assigned_at"] = on_day(2.5) + pd.Timedelta(seconds=5 * arm)
        cases.spend(units, 1, on_day(2.5) - pd.Timedelta(seconds=1))
        cases.spend(units[:20], 10, on_day(2.5) + pd.Timedelta(seconds=2))

    totals = []
    for arm, units in enumerate(cases.add("midnight", steady(20), steady(20))):
        cases.assignments[arm - 2]["assigned_at"] = on_day(1.5)
        totals += [(unit, on_day(day), amount) for unit in units for day, amount in [(1, 10 + 10 * arm), (9, 5)]]

    plans = np.concatenate(cases.add("plans", steady(20), steady(20)))
    project = cases.load(Project(tmp_path_factory.mktemp("logs")))
    project.load(
        days=pd.DataFrame(totals, columns=["unit_id", "event_at", "amount"]),
        totals="from app.days union all select unit_id, event_at, null from app.events",
        population=f"""
            select unit_id, 'pro' as plan from app.population
            union all select unit_id, 'basic' from app.population where unit_id between {plans[0]} and {plans[9]}
            union all select unit_id, null from app.population where unit_id between {plans[10]} and {plans[19]}""",
    )
    project.set(metrics=[metric(), metric("totals", events=source("totals"))], segments=["plan"])
    project.set(method="post_stratified").build()
    readout = Readout(project)
    readout.segments = project.read("segment_results")
    return readout


@pytest.mark.parametrize(
    ("experiment", "words"),
    [
        ("ramp", "changed on 2026-03-09: B got 50.0% of the units that joined from then on and 10.0% of the others"),
        ("head_start", "changed on 2026-03-03: B got 50.0% of the units that joined from then on and 0.0%"),
        ("one_day_off", "changed on 2026-03-07: B got 0.0% of the units that joined that day"),
    ],
)
def test_a_split_that_changed_is_invalid(logs, experiment, words):
    assert logs.decision(experiment).verdict == "invalid"
    assert words in logs.check(experiment, "sample_ratio").message
    assert not logs.checks.message.str.contains("planned_share").any()


@pytest.mark.parametrize(
    ("experiment", "days"),
    [
        ("log_stops", "2026-03-04 to 2026-03-15"),
        ("log_cut", "2026-03-15"),
        ("steady", None),
        ("entry_closed", None),
        ("fades", None),
    ],
)
def test_an_assignment_log_that_breaks_off_warns(logs, experiment, days):
    check = logs.check(experiment, "assignment_coverage")
    assert check.status == ("warn" if days else "pass")
    assert not days or f"on {days}," in check.message


def test_a_flag_that_was_off_leaves_active_units_in_their_first_arm(logs):
    row = logs.result("flag_off")
    assert (row.control_units, row.treatment_units, row.effect) == (500, 500, pytest.approx(0))
    assert logs.check("flag_off", "multiple_variants").status == "warn"


def test_an_arm_that_logs_exposure_late_is_invalid(logs):
    assert logs.result("late_log").lift == pytest.approx(-0.1)
    assert logs.decision("late_log").verdict == "invalid"
    assert "B has 50.0% of the units and 100.0% of the activity" in logs.check("late_log", "exposure_timing").message
    assert logs.check("late_after_trigger", "exposure_timing").status == "fail"
    assert logs.check("prompt_log", "exposure_timing").status == "pass"


def test_daily_totals_stamped_at_midnight_count_on_the_day_of_exposure(logs):
    row = logs.result("midnight", metric="totals")
    assert (row.control_mean, row.treatment_mean) == (15, 25)


def test_a_unit_with_two_values_of_a_segment_has_neither(logs):
    rows = where(logs.segments, experiment_id="plans", metric="revenue", method="raw")
    assert dict(zip(rows.segment_value.fillna("null"), rows.control_units, strict=True)) == {"pro": 190, "null": 10}
    check = logs.check("plans", "segment_values")
    assert (check.status, check.value) == ("warn", 10)
    assert '"plan"' in check.message
    assert logs.check("steady", "segment_values").status == "pass"


def test_a_cause_that_the_metrics_share_is_told_once(logs):
    row = only(logs.checks, experiment_id="steady", check_name="thresholds_frozen")
    assert pd.isna(row.metric)
    assert row.status == "warn"


IDS = {
    "upper_uuids": f"if(unit_id % 8 = 1, upper({UUID}), {UUID})",
    "upper": "if(unit_id % 8 = 1, 'U', 'u') || unit_id",
    "spaces": "'u' || unit_id || if(unit_id % 8 = 1, ' ', '')",
    "zeros": "if(unit_id % 8 = 1, '00', '') || unit_id",
    "decimals": "unit_id || if(unit_id % 8 = 1, '.0', '')",
    "prefixed": "if(unit_id % 8 = 1, 'user_', '') || unit_id",
    "two_units": "if(unit_id % 2 = 1, 'K', 'k') || unit_id // 2",
}


@pytest.fixture(scope="module")
def ids(tmp_path_factory):
    """An experiment and a metric for each way of writing ids. The assignments write them plainly."""
    cases = Cases()
    cases.add("any", steady(20), steady(20))
    plain = {name: written.replace("unit_id % 8 = 1", "false") for name, written in IDS.items()}
    project = cases.load(Project(tmp_path_factory.mktemp("ids")))
    project.load(
        **{name: f"select * replace ({written} as unit_id) from app.events" for name, written in IDS.items()},
        experiments=f"select * replace (unnest({list(IDS)}) as experiment_id) from app.experiments",
        assignments=" union all ".join(
            f"select * replace ('{name}' as experiment_id, {written} as unit_id) from app.assignments"
            for name, written in plain.items()
        ),
        population="select distinct unit_id from app.assignments",
    )
    return Readout(project.set(metrics=[metric(name, events=source(name)) for name in IDS]).build())


@pytest.mark.parametrize("name", ["upper_uuids", "two_units"])
def test_uuids_match_in_any_case_and_other_ids_that_differ_in_case_are_two_units(ids, name):
    row = ids.result(name, metric=name)
    assert (row.control_units, row.control_mean, row.treatment_mean) == (200, 20, 20)
    assert ids.check(name, "unit_ids", name).status == "pass"


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("upper", "fail", '50 units whose id is written in two ways, such as "u1" in the assignments and "U1"'),
        ("spaces", "fail", '"u1 " in the events'),
        ("zeros", "fail", '"001" in the events'),
        ("decimals", "fail", '"1.0" in the events'),
        ("prefixed", "warn", "12.5% of the ids with events are not in the population"),
    ],
)
def test_ids_that_match_only_in_part_are_named(ids, name, status, words):
    check = ids.check(name, "unit_ids", name)
    assert check.status == status
    assert words in check.message


def test_ids_that_a_float_cannot_hold_and_a_count_that_would_ignore_its_value_are_refused(project):
    cases = Cases()
    cases.add("test", steady(20), steady(20))
    cases.load(project).load(
        doubles="select * replace ((unit_id + 1e18)::double as unit_id) from app.events",
        singles="select * replace ((unit_id + 2e7)::float as unit_id) from app.events",
        small="select * replace ((unit_id + 1e15)::double as unit_id) from app.events",
    )
    metrics = [metric(name, events=source(name)) for name in ["doubles", "singles", "small"]]
    project.set(metrics=[*metrics, metric("days", aggregation="count", value="distinct day")])
    doubles, singles, days = mistakes(project.dbt("run", check=False))
    assert '"app.doubles" holds its ids as double' in doubles
    assert '"app.singles" holds its ids as float' in singles
    assert "aggregation: distinct" in days
