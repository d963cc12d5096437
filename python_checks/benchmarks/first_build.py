"""A first build of every experiment, against the usual design on the same DuckDB file."""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import duckdb

from benchmarks import host, usual_design
from benchmarks.workloads import Workload, generate


def prepare(workload: Workload, folder: Path) -> dict[str, Any]:
    """Generates the warehouse, and returns the settings that read it."""
    generate(workload, folder / "warehouse.duckdb")
    settings = host.settings(workload)
    if workload.frozen:
        _freeze(workload, folder)
        settings["thresholds"] = host.source("thresholds")
    return settings


def compare(workload: Workload, folder: Path, repeats: int) -> dict[str, object]:
    host.configure(folder, prepare(workload, folder), host.MEMORY_LIMIT)

    ours, peers = [], []
    for _ in range(repeats):
        ours.append(host.build(folder, "--full-refresh"))
        output, seconds, gigabytes = host.timed([sys.executable, "-m", __name__, json.dumps(vars(workload))], folder)
        peer = json.loads(output)
        peers.append(host.Timing(peer["seconds"], seconds, gigabytes))
    _require_agreement(folder, peer["estimates"])

    mine, theirs = host.median(ours), host.median(peers)
    slowest = sorted(host.node_seconds(folder).items(), key=lambda node: -node[1])[:4]
    return {
        "workload": str(workload),
        "our nodes, s": mine.seconds,
        "peer queries, s": theirs.seconds,
        "ratio": mine.seconds / theirs.seconds,
        "our process, s": mine.process_seconds,
        "peer process, s": theirs.process_seconds,
        "our GB": mine.peak_gigabytes,
        "peer GB": theirs.peak_gigabytes,
        "our slowest nodes, s": ", ".join(f"{name.split('__')[-1]} {seconds:.1f}" for name, seconds in slowest),
    }


def _freeze(workload: Workload, folder: Path) -> None:
    """Both sides read the same frozen rows, which come from an untimed build."""
    host.configure(folder, host.settings(workload))
    host.build(folder, "--select", "+poststrat__proposed_thresholds")
    with duckdb.connect(folder / "warehouse.duckdb") as connection:
        connection.execute("create table app.thresholds as from poststrat__proposed_thresholds")


def _require_agreement(folder: Path, estimates: dict[str, list[float]]) -> None:
    with duckdb.connect(folder / "warehouse.duckdb") as connection:
        rows = connection.execute(
            "select experiment_id || ' ' || metric, effect, std_error from poststrat__results "
            "where method = 'post_stratified'"
        ).fetchall()
    ours = {key: numbers for key, *numbers in rows}
    for key, (effect, std_error) in estimates.items():
        if not all(
            math.isclose(mine, theirs, rel_tol=1e-6, abs_tol=1e-6 * std_error)
            for mine, theirs in zip(ours[key], (effect, std_error), strict=True)
        ):
            raise SystemExit(f"{key}: we give {ours[key]}, and the peer {[effect, std_error]}.")


def _run_peer(workload: Workload) -> None:
    """Runs in a process of its own, so that its memory is its own."""
    with duckdb.connect("warehouse.duckdb", config={"memory_limit": host.MEMORY_LIMIT}) as connection:
        connection.execute("set TimeZone = 'UTC'")
        started = time.perf_counter()
        strata = {
            name: usual_design.frozen_strata(connection, name)
            if workload.frozen
            else usual_design.strata(connection, start)
            for name, start in workload.starts.items()
        }
        sums = {name: usual_design.sums(connection, workload, name, strata[name]) for name in strata}
        seconds = time.perf_counter() - started
    estimates = {
        f"{name} {metric}": usual_design.estimate(sums[name], metric, strata[name])
        for name in strata
        for metric in workload.values
    }
    print(json.dumps({"seconds": seconds, "estimates": estimates}))


if __name__ == "__main__":
    _run_peer(Workload(**json.loads(sys.argv[1])))
