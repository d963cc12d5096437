"""Reaches the warehouse through the user's own dbt and profile."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from poststrat import PoststratError

# These outrank the user's DBT_* variables, which could send dbt to another project or hide what it prints.
_FLAGS = ["--project-dir=.", "--quiet", "--print", "--no-use-colors", "--no-write-json", "--log-format=text"]

_EXPORT = re.compile(r"^poststrat:(\w+)\n(.*)$", re.MULTILINE)

# The lines that dbt puts around the cause of an error.
_FRAME = re.compile(
    r"Encountered an error.*|(\w+ )?Error( in .*)?|Failure in .*|> .*|compiled code at .*|\d+ of \d+ .*|LINE \d+.*|\^"
    r"|===+ .*|suggestion: .*|\[warning\] .*|--> .*|\(in .*"
)


@dataclass(frozen=True)
class Query:
    """The part of a published model to read."""

    columns: Sequence[str]
    where: str = "1 = 1"


@dataclass(frozen=True)
class Dbt:
    """A dbt project, and the options that every call to dbt gets."""

    project_dir: Path
    options: Sequence[str] = ()

    def require_project(self) -> None:
        if not (self.project_dir / "dbt_project.yml").is_file():
            raise PoststratError(
                f"There is no dbt_project.yml in {self.project_dir}: run this in your project, or pass --project-dir."
            )

    def run(self, *arguments: str) -> str:
        """Runs a dbt command quietly and returns what it printed."""
        self.require_project()
        program = shutil.which("dbt", path=sysconfig.get_path("scripts")) or shutil.which("dbt")
        if program is None:
            raise PoststratError("dbt was not found: install it with your warehouse's adapter, or put it on PATH.")
        done = subprocess.run(
            [program, *arguments, *_FLAGS, *self.options],
            cwd=self.project_dir,
            env={**os.environ, "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode:
            raise PoststratError(_cause(done.stdout + done.stderr))
        return done.stdout

    def operation(self, macro: str, **arguments: object) -> dict[str, Any]:
        """Runs one of the package's export macros and returns the JSON that it printed, by name."""
        printed = self.run("run-operation", f"poststrat.{macro}", "--args", json.dumps(arguments, ensure_ascii=False))
        return {name: json.loads(line) for name, line in _EXPORT.findall(printed)}

    def read(self, queries: Mapping[str, Query]) -> dict[str, list[dict[str, Any]]]:
        """Reads published models, named without `poststrat__`, in one call. Those that are turned off are left out."""
        tables = self.operation("export", tables={name: vars(query) for name, query in queries.items()})
        return {
            name: [dict(zip(queries[name].columns, row, strict=True)) for row in rows] for name, rows in tables.items()
        }


def _cause(output: str) -> str:
    logged = re.sub(r"\x1b\[[\d;]*m", "", _EXPORT.sub("", output))
    lines = (re.sub(r"^(\d\d:\d\d:\d\d)?\s*(\[ERROR\]:)?", "", line).strip() for line in logged.splitlines())
    causes = dict.fromkeys(line for line in lines if line and not _FRAME.fullmatch(line))
    return " ".join(causes) or "dbt failed without a message: see logs/dbt.log."
