"""The working tree against another commit, on the same warehouse."""

from functools import partial
from pathlib import Path

from benchmarks import features, first_build, host
from benchmarks.workloads import Workload
from host_project import check_out


def compare(commit: str, workload: Workload, names: list[str], folder: Path, repeats: int) -> list[dict[str, object]]:
    """Times a full refresh with each of the named features."""
    settings = features.features(first_build.prepare(workload, folder))
    (folder / "checkout").mkdir()
    packages = {"before": check_out(commit, folder / "checkout"), "now": host.ROOT}
    rows: list[dict[str, object]] = []
    for name in names:
        builds = {
            side: partial(host.build, features.own_project(folder, f"{side} {name}", settings[name], package), "-f")
            for side, package in packages.items()
        }
        before, now = host.medians_in_turn(builds, repeats).values()
        rows.append(
            {
                "workload": str(workload),
                "added": name,
                "nodes before, s": before.seconds,
                "nodes now, s": now.seconds,
                "ratio": now.seconds / before.seconds,
                "process ratio": now.process_seconds / before.process_seconds,
                "GB before": before.peak_gigabytes,
                "GB now": now.peak_gigabytes,
            }
        )
    return rows
