"""What each optional feature adds to a build, and what finished experiments add to a daily one."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import host
from benchmarks.workloads import Workload, execute, generate


def features(plain: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The settings with each feature turned on in turn."""
    ratio = {"name": "value", "numerator": "gmv", "denominator": "orders"}
    return {
        "none": plain,
        "a ratio metric": plain | {"metrics": [*plain["metrics"], ratio]},
        "three segment columns": plain | {"segments": ["country", "device", "channel"]},
        "three covariates": plain | {"covariates": ["country", "device", "channel"]},
        "14 daily results": plain | {"daily": True},
        "planning": plain | {"planning": True},
    }


def costs(workload: Workload, folder: Path, repeats: int) -> list[dict[str, object]]:
    generate(workload, folder / "warehouse.duckdb")
    projects = {name: own_project(folder, name, given) for name, given in features(host.settings(workload)).items()}
    return _compare(workload, projects, repeats)


def finished_experiments(workload: Workload, folder: Path, repeats: int) -> list[dict[str, object]]:
    """Adds 200 experiments as large as the running ones, which ended 20 to 44 days ago."""
    generate(workload, folder / "warehouse.duckdb")
    alone, finished = (own_project(folder, name, host.settings(workload)) for name in ("alone", "finished"))
    execute(
        finished / "warehouse.duckdb",
        """
        create temp table copies as select 'finished_' || n as name, cast(20 + n % 25 as integer) as days_ago
        from range(200) as numbers (n);
        insert into app.experiments
        select name, variant, is_control, planned_share, start_date - days_ago, end_date - days_ago
        from app.experiments, copies where experiment_id = 'test_0';
        create or replace table app.assignments as
        select name as experiment_id, unit_id, variant, assigned_at - to_days(days_ago) as assigned_at
        from app.assignments, copies where experiment_id = 'test_0'
        union all from app.assignments
        order by assigned_at;
    """,
    )
    return _compare(workload, {"none": alone, "200 finished experiments": finished}, repeats)


def own_project(folder: Path, name: str, settings: dict[str, Any], package: Path = host.ROOT) -> Path:
    """A project on its own copy of the warehouse, so that no build pays for another's tables."""
    project = folder / name.replace(" ", "_")
    project.mkdir()
    shutil.copy(folder / "warehouse.duckdb", project)
    host.configure(project, settings, host.MEMORY_LIMIT, package)
    return project


def _compare(workload: Workload, projects: dict[str, Path], repeats: int) -> list[dict[str, object]]:
    """Times daily builds after a first one."""
    for project in projects.values():
        host.build(project)
    timings = host.medians_in_turn({name: partial(host.build, project) for name, project in projects.items()}, repeats)
    plain = timings["none"]
    return [
        {
            "workload": str(workload),
            "added": name,
            "nodes, s": timing.seconds,
            "times the plain nodes": timing.seconds / plain.seconds,
            "process, s": timing.process_seconds,
            "times the plain process": timing.process_seconds / plain.process_seconds,
            "GB": timing.peak_gigabytes,
        }
        for name, timing in timings.items()
    ]
