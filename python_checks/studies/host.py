"""A throw-away dbt project on DuckDB that has the package installed."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from host_project import DBT, as_vars, install_package, source, write_project

QUERIES = Path(__file__).parent / "sql"


@contextmanager
def _project(settings: dict[str, Any], tables: list[str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install_package(folder)
        output = {"type": "duckdb", "path": str(folder / "study.duckdb")}
        write_project(folder, {"vars": as_vars(settings)}, output, tables)
        yield folder


def _dbt(folder: Path, *arguments: str) -> None:
    subprocess.run([DBT, "--quiet", "--no-send-anonymous-usage-stats", *arguments], cwd=folder, check=True)


@cache
def compiled_queries(*are_numbers: bool) -> dict[str, str]:
    """The files of sql/, by name, with the package's macros expanded by dbt for covariates of the given kinds."""
    covariates = [{"number": number, "is_number": is_number} for number, is_number in enumerate(are_numbers, 1)]
    with _project({}, []) as folder:
        (folder / "analyses").symlink_to(QUERIES)
        _dbt(folder, "compile", "--vars", json.dumps({"covariates": covariates}))
        compiled = folder / "target" / "compiled" / "host" / "analyses"
        return {path.stem: path.read_text(encoding="utf-8") for path in compiled.glob("*.sql")}


def build(
    model: str, settings: dict[str, Any], frames: dict[str, pd.DataFrame], tables: dict[str, str]
) -> pd.DataFrame:
    """Runs the package up to `model` and reads it. `tables` are the inputs, as queries that may read `frames`."""
    inputs = {name: source(name) for name in tables if name != "events"}
    with _project(inputs | settings, list(tables)) as folder:
        with duckdb.connect(folder / "study.duckdb") as connection:
            for name, frame in frames.items():
                connection.register(name, frame)
            connection.execute("create schema app")
            for name, query in tables.items():
                connection.execute(f"create table app.{name} as {query}")
        _dbt(folder, "run", "--select", f"+{model}")
        with duckdb.connect(folder / "study.duckdb") as connection:
            return connection.execute(f"select * from {model}").df()
