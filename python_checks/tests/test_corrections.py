"""Corrections reach a kept result on the next plain build, and nothing else does."""

import pytest

from support.cases import Readout
from support.project import Project, metric, source

# Each experiment has 60 days to itself, so that a correction to its rows is no other's.
NAMES = ["oldest", "fraud", "late_rows", "swapped", "reassigned", "untouched"]


def start(name):
    return f"(date '2025-01-01' + {60 * NAMES.index(name)})"


@pytest.fixture(scope="module")
def builds(module_project):
    """For each experiment, the readouts before and after its correction, which comes a week after its end."""
    project = module_project.set(history_days=30).load(
        population="select range as unit_id from range(400)",
        experiments=f"""
            select name as experiment_id, variant, variant = 'A' as is_control, 1 as planned_share,
                date '2025-01-01' + 60 * (list_position({NAMES}, name) - 1)::int as start_date,
                start_date + 13 as end_date
            from unnest({NAMES}) as tests (name), (values ('A'), ('B')) as arms (variant)""",
        assignments="""
            select experiment_id, unit_id, variant, start_date::timestamp as assigned_at
            from app.experiments join app.population on is_control = (unit_id % 2 = 0)""",
        whole="""
            select unit_id, start_date + day::int + interval 22 hour as event_at,
                (5 + hash(hash(unit_id * 100 + day + 30)) % 10)
                * if(experiment_id = 'swapped' and variant = 'B' and day >= 0, 0.8, 1)::double as amount
            from app.assignments join app.experiments using (experiment_id, variant), range(-30, 14) as days (day)""",
        events=f"""
            from app.whole where event_at::date <> {start("late_rows")} + 13
            union all
            select unit_id, {start("fraud")} + 3, 400 from app.population where unit_id % 20 = 1""",
    )
    corrections = {
        # The whole of the table's first day moves to the second.
        "oldest": ["update app.events set event_at = event_at + interval 5 hour where event_at < '2025-01-15'"],
        "fraud": ["delete from app.events where amount = 400"],
        "late_rows": [f"insert into app.events from app.whole where event_at::date = {start('late_rows')} + 13"],
        "swapped": [
            f"delete from app.events where unit_id = 0 and event_at::date = {start('swapped')} - 30",
            "update app.experiments set is_control = not is_control where experiment_id = 'swapped'",
        ],
        "reassigned": [
            """update app.assignments set variant = if(variant = 'A', 'B', 'A')
            where experiment_id = 'reassigned' and unit_id < 2"""
        ],
    }
    saved = {}
    for name, statements in corrections.items():
        project.set(as_of=str(project.sql(f"select {start(name)} + 20").iloc[0, 0].date())).dbt("run")
        before = Readout(project)
        for statement in statements:
            project.sql(statement)
        project.dbt("run")
        saved[name] = (
            before,
            Readout(project),
            set(project.sql("from int_poststrat__plan where state = 'started'").experiment_id),
        )
    return saved


@pytest.mark.parametrize(
    ("name", "earlier", "later"),
    [
        ("oldest", "inconclusive", "inconclusive"),
        ("fraud", "win", "inconclusive"),
        ("late_rows", "inconclusive", "inconclusive"),
        ("swapped", "loss", "win"),
        ("reassigned", "inconclusive", "inconclusive"),
    ],
)
def test_a_correction_replaces_that_result_alone_and_a_check_gives_the_earlier_one(builds, name, earlier, later):
    before, after, computed = builds[name]
    old, new = before.decision(name), after.decision(name)
    assert (old.verdict, new.verdict, computed) == (earlier, later, {name})
    assert new.lift != old.lift
    check = after.check(name, "replaced_result")
    assert (check.status, check.value) == ("warn", old.lift)
    assert f"with data to {old.as_of.date()}, B on revenue was {earlier} at " in check.message
    assert f"{abs(old.lift):.1%}" in check.message


def test_the_events_that_a_warning_asked_for_end_it(builds):
    assert [step.check("late_rows", "data_coverage").status for step in builds["late_rows"][:2]] == ["warn", "pass"]


def test_200_results_are_not_computed_again_for_an_erased_user_and_a_new_metric(project):
    project.set(as_of="2026-01-01").load(
        population="select range as unit_id from range(40)",
        experiments="""
            select number as experiment_id, arm as variant, arm = 0 as is_control, 1 as planned_share,
                date '2025-01-01' + number::int as start_date, start_date + 6 as end_date
            from range(200) as tests (number), range(2) as arms (arm)""",
        assignments="""
            select experiment_id, unit_id, unit_id % 2 as variant, start_date as assigned_at
            from app.experiments, app.population where is_control""",
        events="""
            select unit_id, date '2025-01-01' + day::int as event_at, 1 + hash(unit_id, day) % 9 as amount
            from app.population, range(-30, 210) as days (day)""",
    )
    project.set(metrics=[metric(), metric("never", filter="amount < 0")]).dbt("run")
    kept = project.sql("from poststrat__decisions order by all")
    project.sql("delete from app.events where unit_id = 3")
    project.set(metrics=[metric(), metric("orders", aggregation="count")]).dbt("run")
    assert (len(kept), set(kept.query("metric == 'never'").verdict)) == (400, {"invalid"})
    assert project.sql("from poststrat__decisions order by all").equals(kept)
    assert project.sql("from int_poststrat__input_days").empty


PURGE = "delete from app.events where event_at < '2026-03-05'; update app.events set amount = amount + unit_id % 2"


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """A result that was kept a week after its end, and its warehouse's file. The events begin with one stray row."""
    project = Project(tmp_path_factory.mktemp("kept")).load(
        population="select range as unit_id from range(200)",
        experiments="""
            select 'test' as experiment_id, range as variant, range = 0 as is_control, 1 as planned_share,
                date '2026-03-02' as start_date, date '2026-03-15' as end_date
            from range(2)""",
        assignments="""
            select 'test' as experiment_id, unit_id, unit_id % 2 as variant, timestamp '2026-03-02 02:00' as assigned_at
            from app.population""",
        events="""
            select unit_id, timestamp '2026-02-01 12:00' + to_days(day::int) as event_at,
                (1 + hash(unit_id, day) % 9)::double as amount
            from app.population, range(43) as days (day)
            union all select 1, timestamp '2026-01-31', 999""",
        other="from app.events limit 0",
    )
    project.set(as_of="2026-03-22", metrics=[metric(), metric("other", events=source("other"))]).dbt("run")
    return project, project.database.read_bytes()


@pytest.mark.parametrize(
    ("change", "is_replaced"),
    [
        ("insert into app.other from app.events", True),
        ("update app.assignments set assigned_at = assigned_at - interval 5 hour", True),
        ("delete from app.events where amount = 999; update app.events set amount = amount + unit_id % 2", True),
        (f"{PURGE}; insert into app.events values (1, '1970-01-01', 5), (1, '2026-02-03', 5)", False),
        ("delete from app.events where event_at < '2026-02-02' or unit_id = 3", False),
    ],
    ids=["an empty table is loaded", "moved before the start", "a stray first row", "stray rows", "and an erasure"],
)
def test_a_purge_is_told_from_a_correction(kept, change, is_replaced):
    project, database = kept
    project.database.write_bytes(database)
    project.sql(change)
    project.dbt("run")
    assert project.read("kept_results").keep_number.max() == 1 + is_replaced
    assert ("replaced_result" if is_replaced else "kept_result") in set(project.read("checks").check_name)
