"""One build with every feature on, for the tests that read or tamper with all the published models."""

import functools
import shutil
from contextlib import contextmanager

from support.generated import FIRST_START, METRICS, generate
from support.project import Project
from support.reference import DAY


def set_up(project):
    metrics = [spec for spec in METRICS if spec["name"] in ("revenue", "orders", "gifts", "order_value")]
    generate(seed=5, experiments=4, users=3000, days=4, sizes=(2500, 8, 60, 1000)).install(project, metrics)
    project.set(as_of=str((FIRST_START + 3 * DAY).date()), daily=True, segments=["country"], aa_replays=5)
    return project.set(planning=True, planning_days=[7], planning_shares=[0.5])


@functools.cache
def build_every_feature(base_folder):
    return set_up(Project(base_folder / "every_feature")).build()


@contextmanager
def tampered(project, *statements):
    original = shutil.copy(project.database, project.path / "original")
    try:
        for statement in statements:
            project.sql(statement)
        yield
    finally:
        shutil.move(original, project.database)
