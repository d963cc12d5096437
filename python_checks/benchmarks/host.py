"""A dbt project that has the package installed, and timed runs of it."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from benchmarks.workloads import Workload
from host_project import DBT, ROOT, as_vars, install_package, link_package, source, write_project

__all__ = [
    "MEMORY_LIMIT",
    "ROOT",
    "Timing",
    "build",
    "configure",
    "link_package",
    "median",
    "medians_in_turn",
    "node_seconds",
    "settings",
    "source",
    "timed",
]

MEMORY_LIMIT = "4GB"


@dataclass(frozen=True)
class Timing:
    """`seconds` is the work itself: dbt's nodes, or the peer's queries."""

    seconds: float
    process_seconds: float
    peak_gigabytes: float


def median(timings: Sequence[Timing]) -> Timing:
    return Timing(*(statistics.median(values) for values in zip(*map(astuple, timings), strict=True)))


def medians_in_turn(runs: Mapping[str, Callable[[], Timing]], repeats: int) -> dict[str, Timing]:
    """The runs take turns, so that a drift in the machine's speed falls on all of them alike."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {name: median([timings[name] for timings in rounds]) for name in runs}


def timed(command: Sequence[str], folder: Path) -> tuple[str, float, float]:
    """Runs a process, and returns its output, its seconds and its peak memory in GB."""
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{output}")
    return output, time.perf_counter() - started, usage.ru_maxrss / 2**20


def settings(workload: Workload) -> dict[str, Any]:
    events = {"events": source("events"), "unit_id": "unit_id", "timestamp": "event_at"}
    return {
        **{name: source(name) for name in ("experiments", "assignments", "population")},
        "as_of": str(workload.as_of),
        "metrics": [
            {"name": name, **events, "filter": condition, "stratify_by": "gmv"}
            | ({"aggregation": "count"} if value == "1" else {"value": value})
            for name, (value, condition) in workload.values.items()
        ],
    }


def configure(folder: Path, variables: dict[str, Any], memory_limit: str | None = None, package: Path = ROOT) -> None:
    """Writes the project around `folder/warehouse.duckdb`, and parses it as a user's earlier runs would have."""
    install_package(folder, package)
    tables = ["experiments", "assignments", "population", "events", "thresholds", "units"]
    output = {"type": "duckdb", "path": "warehouse.duckdb", "settings": {"memory_limit": memory_limit or "16GB"}}
    write_project(folder, {"vars": as_vars(variables)}, output, tables)
    timed([DBT, "parse", "--quiet"], folder)


def build(folder: Path, *options: str) -> Timing:
    """One `dbt build` on one thread, so that its nodes' times add up. Data tests count as nodes."""
    _, seconds, gigabytes = timed([DBT, "build", "--quiet", *options], folder)
    return Timing(sum(node_seconds(folder).values()), seconds, gigabytes)


def node_seconds(folder: Path) -> dict[str, float]:
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    return {result["unique_id"].split(".")[2]: result["execution_time"] for result in results}
