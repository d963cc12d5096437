"""Runs the benchmarks and prints a Markdown table for each."""

import argparse
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import against, demo, features, first_build, limits, per_unit, report_speed
from benchmarks.workloads import Workload

type Row = dict[str, object]
type Case = Callable[[Path, int], Row | list[Row]]


def workloads(users: int) -> list[Workload]:
    """The usual case, then one trait changed at a time."""
    usual = Workload(users)
    return [
        usual,
        replace(usual, frozen=True),
        replace(usual, experiments=1),
        replace(usual, metrics=10),
        replace(usual, dense=True),
        replace(usual, text_ids=True),
        replace(usual, zoned=True),
    ]


def parts(sizes: list[int]) -> dict[str, list[Case]]:
    return {
        "first-build": [partial(first_build.compare, workload) for users in sizes for workload in workloads(users)],
        "per-unit": [partial(per_unit.compare, users) for users in sizes],
        "features": [partial(features.costs, Workload(users, experiments=2)) for users in sizes],
        "finished": [partial(features.finished_experiments, Workload(1_000_000, experiments=2))],
        "demo": [demo.costs],
        "report": [report_speed.costs],
        "limits": [partial(limits.costs, *size) for size in [(100, 50), (1000, 2), (2000, 2), (20, 200)]],
    }


def against_commit(commit: str, sizes: list[int]) -> list[Case]:
    every_feature = list(features.features({"metrics": []}))
    cases = [(workload, ["none"]) for users in sizes for workload in workloads(users)]
    cases += [(Workload(users, experiments=2), every_feature) for users in sizes]
    return [partial(against.compare, commit, *case) for case in cases]


def print_table(cases: Iterable[Case], repeats: int) -> None:
    header: list[str] = []
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            rows = case(Path(folder), repeats)
        for row in rows if isinstance(rows, list) else [rows]:
            if not header:
                header = list(row)
                print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
            cells = (f"{value:.2f}" if isinstance(value, float) else str(value) for value in row.values())
            print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=list(parts([])), default=list(parts([])))
    parser.add_argument("--users", nargs="+", type=int, default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--against", metavar="COMMIT", help="time the builds against this commit's, and run no part")
    options = parser.parse_args()
    if options.against:
        print_table(against_commit(options.against, options.users), options.repeats)
        return
    for name in options.parts:
        print_table(parts(options.users)[name], options.repeats)


if __name__ == "__main__":
    main()
