"""Assignments, ids and times that have broken other tools."""

import numpy as np
import pandas as pd
import pytest

from support.cases import END, Cases, Readout, steady, where
from support.project import Project, metric, source

NAMES = [("true", "false"), ("0", "1"), ("O'Brien", 'a "b" \\ {{ c }}'), ("对照", "变体")]


@pytest.fixture(scope="module")
def readout(module_project):
    cases = Cases()
    (first, second), _ = cases.add("repeats", [7, 30], [5])
    cases.assign("repeats", [first], "B")
    cases.assign("repeats", [second], "A", "2026-03-03")

    for units, variant in zip(cases.add("restarted", steady(20), steady(40)), "AB", strict=True):
        cases.assign("restarted", units, variant, "2026-02-20")

    random = np.random.default_rng(1)
    before = [np.r_[random.lognormal(3, 1, 10_000), np.zeros(20)] for _ in "AB"]
    after = [lift * (x + 5) * random.lognormal(0, 0.6, len(x)) for x, lift in zip(before, [1, 1.1], strict=True)]
    cases.add("payers", *after, before=before, tiers=[("non_spender", None, 970_000), ("regular", 0, 30_000)])

    cases.add("empty_arm", steady(20, 500), steady(20, 500), [])
    cases.add("uneven", steady(20, 950), steady(20, 50), shares=[95, 5])
    cases.add("respelled", steady(20), steady(30), variants=["control", "new"])
    cases.assignments[-2]["variant"] = ["Control ", "control"] * 100
    for variants in NAMES:
        cases.add(variants[1], steady(20), steady(30), variants=variants)

    for units in cases.add("times", [1, 3], [1, 3]):
        cases.spend(units, 10, f"{END} 23:59:59.999999")
        cases.spend(units, 1000, "2026-03-16")
        cases.spend(units, 1000, "2099-01-01")
    noon = np.concatenate(cases.add("noon", [0, 0], [0, 0], tiers=[("nothing", None, 1), ("some", 0, 1)]))
    for frame in cases.assignments[-2:]:
        frame["assigned_at"] = pd.Timestamp("2026-03-02 12:00")
    cases.thresholds = [row for row in cases.thresholds if row[0] != "noon"] + [
        ("noon", "daily", "nothing", None, 1, None),
        ("noon", "daily", "some", 0, 1, None),
    ]

    module_project.output["settings"] = {"TimeZone": "Asia/Kolkata"}
    metrics = [metric(), metric("zoned", events=source("zoned")), metric("daily", events=source("daily"))]
    cases.load(module_project).set(metrics=metrics).load(
        zoned=f"""
            select unit_id, timestamptz '{END} 20:00:00+00' as event_at, 4 as amount from app.population
            union all select unit_id, timestamptz '2026-03-01 20:00:00+00', 100 from app.population""",
        daily=f"select unnest({noon.tolist()}) as unit_id, date '2026-03-02' as event_at, 100 as amount",
    )
    return Readout(module_project.build())


def test_a_unit_in_two_arms_at_once_is_set_aside_and_a_repeat_counts_once(readout):
    row = readout.result("repeats")
    assert (row.control_units, row.treatment_units, row.control_mean) == (1, 1, 30)


def test_a_restarted_test_is_invalid(readout):
    assert readout.check("restarted", "early_exposure").status == "fail"
    assert readout.decision("restarted").verdict == "invalid"
    assert "set aside" in readout.check("restarted", "sample_ratio").message


def test_a_few_stray_non_spenders_do_not_decide_a_test_on_payers(readout):
    assert readout.decision("payers").verdict == "win"
    for row in [readout.decision("payers"), readout.result("payers", "post_stratified_exposed")]:
        assert row.lift_lower < 0.1 < row.lift_upper


@pytest.mark.parametrize(("experiment", "status"), [("empty_arm", "fail"), ("uneven", "pass")])
def test_sample_ratio(readout, experiment, status):
    assert readout.check(experiment, "sample_ratio").status == status


def test_a_variant_logged_in_another_case_is_the_declared_one(readout):
    assert readout.result("respelled").control_units == 200
    assert set(where(readout.strata, experiment_id="respelled").variant) == {"control", "new"}


@pytest.mark.parametrize("variant", [variant for _, variant in NAMES])
def test_any_name_works(readout, variant):
    row = readout.decision(variant)
    assert (row.variant, row.verdict, row.lift) == (variant, "win", pytest.approx(0.5))


def test_zoned_events_are_read_in_utc(readout):
    assert readout.result("times", metric="zoned").control_mean == 4


def test_the_window_ends_with_its_last_microsecond(readout):
    assert readout.result("times").control_mean == 12


def test_a_daily_fact_counts_on_the_day_of_exposure(readout):
    assert readout.result("noon", metric="daily").control_mean == 100
    units = where(readout.strata, experiment_id="noon", metric="daily").groupby("stratum").units.sum()
    assert units.to_dict() == {"nothing": 4, "some": 0}


@pytest.fixture(scope="module")
def mixed_ids(tmp_path_factory):
    """A running test with text ids, events with text and with integer ids, and variants typed as integers."""
    return (
        Project(tmp_path_factory.mktemp("ids"))
        .set(as_of="2026-03-10", metrics=[metric(), metric("by_number", events=source("numbered"))])
        .load(
            experiments=f"""
                select 5 as experiment_id, range as variant, range = 0 as is_control, 1 as planned_share,
                    date '2026-03-02' as start_date, date '{END}' as end_date
                from range(2)""",
            population="select unnest(['007', '7', 'abc', '8']) as unit_id",
            assignments="""
                select 5 as experiment_id, unit_id, (unit_id in ('abc', '8'))::int as variant,
                    timestamp '2026-03-02' as assigned_at
                from app.population""",
            events="select '007' as unit_id, timestamp '2026-03-03' as event_at, 10 as amount",
            numbered="select unnest([7, 8]) as unit_id, timestamp '2026-03-03' as event_at, 6 as amount",
        )
        .build()
    )


def test_ids_match_as_text_where_their_types_differ(mixed_ids):
    row = Readout(mixed_ids).result("5", metric="by_number")
    assert (row.control_units, row.control_mean, row.treatment_units, row.treatment_mean) == (2, 3, 2, 3)


def test_a_second_build_counts_an_event_once_and_picks_up_a_late_one(mixed_ids):
    assert Readout(mixed_ids).result("5").control_mean == 5
    mixed_ids.load(events="from app.events union all select 'abc', timestamp '2026-03-02 01:00', 4").dbt("run")
    row = Readout(mixed_ids).result("5")
    assert (row.control_mean, row.treatment_mean) == (5, 2)
