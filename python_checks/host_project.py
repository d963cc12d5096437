"""Writes the throw-away dbt projects of the tests, studies and benchmarks. Their tables are in the source `app`."""

import subprocess
import sysconfig
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).parents[1]
DBT = str(Path(sysconfig.get_path("scripts")) / "dbt")
PACKAGE_PARTS = ["dbt_project.yml", "macros", "models", "seeds", "tests"]


def source(table: str) -> dict[str, str]:
    return {"source": "app", "table": table}


def metric(name: str = "revenue", **keys: object) -> dict[str, Any]:
    """A metric over the `events` table: the sum of `amount`, unless the keys say otherwise."""
    base = {"name": name, "events": source("events"), "unit_id": "unit_id", "timestamp": "event_at"}
    return {**base, **({} if "aggregation" in keys else {"value": "amount"}), **keys}


def as_vars(settings: Mapping[str, object]) -> dict[str, object]:
    return {f"poststrat_{name}": value for name, value in settings.items()}


def check_out(commit: str, folder: Path) -> Path:
    """Puts the dbt package as it was at a commit into an empty folder."""
    archive = subprocess.run(["git", "archive", commit, *PACKAGE_PARTS], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "--extract"], input=archive.stdout, cwd=folder, check=True)
    return folder


def link_package(folder: Path, package: Path = ROOT) -> None:
    for part in PACKAGE_PARTS:
        (folder / part).symlink_to(package / part)


def install_package(project: Path, package: Path = ROOT) -> None:
    """Does the work of `dbt deps` without its seconds."""
    installed = project / "dbt_packages" / "poststrat"
    if not installed.exists():
        installed.mkdir(parents=True)
        link_package(installed, package)
        (project / "packages.yml").write_text("packages: [{local: dbt_packages/poststrat}]", encoding="utf-8")


def write_project(
    folder: Path, config: Mapping[str, object], output: Mapping[str, object], tables: Iterable[str]
) -> None:
    """Writes a project named `host`. `config` goes into dbt_project.yml, and `output` is its one target."""
    files = {
        "dbt_project.yml": {"name": "host", "profile": "host", **config},
        "profiles.yml": {"host": {"target": "test", "outputs": {"test": output}}},
        "models/sources.yml": {
            "version": 2,
            "sources": [{"name": "app", "tables": [{"name": name} for name in tables]}],
        },
    }
    (folder / "models").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
