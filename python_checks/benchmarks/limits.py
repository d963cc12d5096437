"""The size of the SQL and the memory of a build, with many dates and metrics."""

from pathlib import Path

from benchmarks import host
from benchmarks.workloads import execute

USERS = 10_000


def costs(experiments: int, metrics: int, folder: Path, repeats: int) -> dict[str, object]:
    """Two-week tests start on consecutive days, each on a tenth of the users. Every metric sets its own strata."""
    execute(
        folder / "warehouse.duckdb",
        f"""
        create schema app;
        create table app.population as from range({USERS}) as units (unit_id);
        create table app.events as
        select unit_id, timestamp '2020-01-01' + to_days(cast(day as integer)) as event_at,
            1 + hash(day, unit_id) % 10000 / 100 as amount
        from range(-30, {experiments + 14}) as days (day), app.population
        where hash(unit_id, day) % 20 = 0;
        create table app.experiments as
        select 'test_' || number as experiment_id, arm as variant, arm = 0 as is_control, 1 as planned_share,
            date '2020-01-01' + cast(number as integer) as start_date, start_date + 13 as end_date
        from range({experiments}) as numbers (number), range(2) as arms (arm);
        create table app.assignments as
        select experiment_id, unit_id, hash(experiment_id || unit_id) % 20 as variant, start_date as assigned_at
        from app.experiments, app.population
        where is_control and hash(experiment_id || unit_id) % 20 < 2;
    """,
    )
    events = {"events": host.source("events"), "unit_id": "unit_id", "timestamp": "event_at"}
    settings = {name: host.source(name) for name in ("experiments", "assignments", "population")}
    totals = [{"name": f"metric_{number}", **events, "value": f"amount + {number}"} for number in range(metrics)]
    host.configure(folder, {**settings, "metrics": totals})
    timing = host.median([host.build(folder, "--full-refresh") for _ in range(repeats)])
    return {
        "experiments": experiments,
        "metrics": metrics,
        "nodes, s": timing.seconds,
        "GB": timing.peak_gigabytes,
        "largest statement, KB": max(path.stat().st_size for path in (folder / "target" / "run").rglob("*.sql"))
        // 1000,
    }
