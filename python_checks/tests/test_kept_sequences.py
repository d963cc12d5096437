"""Seeded sequences of what happens to a project, each starting on the release that wrote format version 1.

After every build, each result is what its tables give now, or the record that the rules protect. With GUARDRAILS=full
there are 20 sequences.
"""

import os
import random
import shutil
import subprocess
from datetime import date, timedelta

import pandas as pd
import pytest

from host_project import DBT, ROOT, check_out, install_package
from support import kept_platform
from support.project import Project, metric

VERSION_1 = "a37a831"
FIRST_DAY = date(2026, 1, 1)
STARTS = {"first": 32, "second": 50, "third": 72, "fourth": 86}
CHANGES = ["load", "correct", "delete", "purge", "edit", "edit_metric", "add_metric", "wait", "kill"]


def day(number):
    return FIRST_DAY + timedelta(number)


class Life:
    """A project, and what the rules say that it must publish."""

    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.today, self.oldest, self.factor, self.metrics = 82, 0, 1, []
        self.records, self.kept_from, self.edited, self.touched = {}, {}, set(), set()
        project.load(
            population="select range as unit_id from range(200)",
            experiments=f"""
                select name as experiment_id, variant, variant = 'A' as is_control, 1 as planned_share,
                    date '{FIRST_DAY}' + number as start_date, start_date + 6 as end_date
                from (values {", ".join(map(str, STARTS.items()))}) as tests (name, number),
                    (values ('A'), ('B')) as arms (variant)""",
            assignments="""
                select experiment_id, unit_id, variant, start_date::timestamp as assigned_at
                from app.experiments join app.population on is_control = (hash(unit_id || experiment_id) % 2 = 0)""",
            events=f"""
                select (hash(range) % 200)::bigint as unit_id,
                    timestamp '{FIRST_DAY}' + to_minutes(range * 30) as event_at,
                    1 + hash(-range) % 5000 / 100 as amount
                from range(48 * 200)""",
        )

    def change_rows(self, statement):
        number = self.random.choice(
            [n for start in STARTS.values() for n in range(start - 3, start + 7) if n > self.oldest]
        )
        self.project.sql(statement.format(day=f"date '{day(number)}'"))
        self.touched |= {name for name, start in STARTS.items() if start - 30 <= number <= start + 6}

    def load(self):
        self.change_rows("insert into app.events values (7, {day} + interval 1 hour, 33)")

    def correct(self):
        self.change_rows("update app.events set amount = amount + 1 where event_at::date = {day}")

    def delete(self):
        self.change_rows(
            "delete from app.events where event_at = (select max(event_at) from app.events where event_at < {day} + 1)"
        )

    def purge(self):
        self.oldest = min(self.oldest + self.random.randint(3, 25), 80)
        self.project.sql(f"delete from app.events where event_at < '{day(self.oldest)}'")

    def edit(self):
        name = self.random.choice(list(STARTS))
        self.project.sql(f"update app.experiments set is_control = not is_control where experiment_id = '{name}'")
        self.edited ^= {name}

    def edit_metric(self):
        self.factor += 1

    def add_metric(self):
        self.metrics.append(metric(f"count_{len(self.metrics)}", aggregation="count"))

    def wait(self):
        self.today += self.random.randint(1, 12)

    def configured(self):
        metrics = [metric(value=f"{self.factor} * amount"), *self.metrics]
        return self.project.set(as_of=str(day(self.today)), metrics=metrics).save()

    def kill(self):
        """Kills a build as it starts some model. Whatever it kept, the next would keep too."""
        victim = self.random.choice(["__experiments", "__unit_totals", "__results", "__checks", "__kept_results"])
        with subprocess.Popen([DBT, "run"], cwd=self.configured().path, stdout=subprocess.PIPE, text=True) as process:
            next(line for line in process.stdout if "START" in line and f"poststrat{victim} " in line)
            process.kill()

    def fresh(self, name):
        means = self.project.sql(f"""
            select avg((
                select coalesce(sum(amount), 0) * {self.factor} from app.events
                where events.unit_id = assignments.unit_id
                    and event_at::date between start_date and least(end_date, '{day(self.today)}')
            )) as mean
            from app.assignments join app.experiments using (experiment_id, variant)
            where experiment_id = '{name}' group by is_control order by is_control desc""")
        return list(means["mean"])

    def build(self):
        self.configured().dbt("run")
        raw = self.project.read("results").query("metric == 'revenue' and method == 'raw'")
        published = {row.experiment_id: [row.control_mean, row.treatment_mean] for row in raw.itertuples()}
        expected = {}
        for name, start in STARTS.items():
            means, factor = self.records.get(name, (None, None))
            is_wanted = (
                name in self.edited or factor != self.factor or (name in self.touched and self.today <= start + 36)
            )
            if means and (self.oldest > max(start - 30, self.kept_from[name]) or not is_wanted):
                expected[name] = means
            elif start <= self.today:
                expected[name] = self.fresh(name)
                self.edited -= {name}
                self.touched -= {name}
                if self.today >= start + 9:
                    self.records[name], self.kept_from[name] = (expected[name], self.factor), self.oldest
        assert published == {name: pytest.approx(means) for name, means in expected.items()}


@pytest.fixture
def project(tmp_path):
    if subprocess.run(["git", "cat-file", "-e", VERSION_1], cwd=ROOT, check=False).returncode:
        pytest.skip(f"This checkout lacks commit {VERSION_1}.")
    (tmp_path / "release").mkdir()
    return Project(tmp_path / "project", check_out(VERSION_1, tmp_path / "release"))


def upgrade(project):
    shutil.rmtree(project.path / "dbt_packages")
    install_package(project.path)


def test_an_upgrade_with_new_settings_changes_no_kept_row_though_it_would_compute_them_otherwise(project):
    kept_platform.set_up(project).set(daily=False, aa_replays=0, metrics=[metric(filter="amount > 5")])
    project.sql("""
        insert into app.assignments
        select experiment_id, unit_id, ['A', 'B', 'Z'][1 + unit_id % 3], assigned_at + to_days(unit_id::int % 20 - 2)
        from app.assignments where unit_id < 90;
        insert into app.assignments values ('recent', null, 'A', '2026-04-02'), ('recent', 1, 'A', null);
        insert into app.events values (null, '2026-04-02', 9), (1, null, 9);
    """)
    project.dbt("run")
    models = [name for name in kept_platform.MODELS if name not in ("daily_results", "aa_calibration")]

    def finished():
        return [project.sql(f"from poststrat__{name} where experiment_id <> 'running' order by all") for name in models]

    kept = finished()
    # As two overlapping builds left it.
    project.sql("insert into poststrat__kept_results from poststrat__kept_results")
    upgrade(project)
    project.set(daily=True, metrics=[metric(filter="amount > 5"), metric("orders", aggregation="count")])
    sizes = []
    for _ in range(2):
        project.build()
        sizes.append(len(project.read("kept_results")))
        for now, then in zip(finished(), kept, strict=True):
            pd.testing.assert_frame_equal(now[then.columns], then)
    assert sizes[0] == sizes[1]
    project.run("poststrat", "check")
    project.run("poststrat", "report")

    project.build("--full-refresh")
    assert set(project.read("checks").query("check_name == 'replaced_result'").experiment_id) == {"old", "recent"}


@pytest.mark.parametrize("seed", range(20 if os.environ.get("GUARDRAILS") == "full" else 1))
def test_every_result_is_fresh_or_protected_and_no_kept_row_is_lost(project, seed):
    life = Life(project, seed)
    life.build()
    upgrade(project)

    # Version 1 recorded neither amounts nor a metric's keys, so only the other changes can come with the upgrade.
    choices = [name for name in CHANGES if name not in ("correct", "edit_metric", "kill")]
    for _ in range(7):
        project.sql("create or replace table held as from poststrat__kept_results")
        changes = life.random.sample(choices, life.random.randint(1, 3))
        for name in sorted(changes, key=CHANGES.index):
            getattr(life, name)()
        life.build()
        columns = ", ".join(project.sql("describe held").column_name)
        assert project.sql(f"from held except all select {columns} from poststrat__kept_results").empty, changes
        choices = CHANGES
