"""A throw-away dbt project on DuckDB that has the package installed."""

import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import yaml

from host_project import ROOT, as_vars, install_package, metric, source, write_project
from support import warm

__all__ = ["ROOT", "Project", "metric", "source"]


class Project:
    """Tables go into the source `app`. The default inputs are its experiments, assignments, population and events."""

    def __init__(self, path, package=ROOT):
        self.path = Path(path)
        self.database = self.path / "warehouse.duckdb"
        self.output = {"type": "duckdb", "path": str(self.database), "config_options": {"threads": 1}}
        self.tables = {"experiments", "assignments", "population", "events"}
        self.config = {}
        self.vars = {
            "poststrat_experiments": source("experiments"),
            "poststrat_assignments": source("assignments"),
            "poststrat_population": source("population"),
            "poststrat_metrics": [metric()],
        }
        install_package(self.path, package)
        # In a project without a macro of its own, dbt raises and catches an error at every dispatch.
        self.write("macros/own.sql", "{% macro own() %}{% endmacro %}")

    def load(self, **tables):
        """Each table is a DataFrame or a query."""
        with duckdb.connect(self.database) as connection:
            connection.execute("create schema if not exists app")
            for name, table in tables.items():
                if isinstance(table, pd.DataFrame):
                    connection.register("frame", table)
                query = table if isinstance(table, str) else "select * from frame"
                connection.execute(f"create or replace table app.{name} as {query}")
        self.tables |= set(tables)
        return self

    def set(self, **settings):
        """Sets vars, named without `poststrat_`."""
        self.vars |= as_vars(settings)
        return self

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def save(self):
        write_project(self.path, {"vars": self.vars, **self.config}, self.output, sorted(self.tables))
        return self

    def run(self, program, *arguments, check=True):
        """Runs `dbt` or `poststrat` on the files as they are. Its stdout holds stderr too."""
        done = subprocess.run(
            [warm.scripts() / program, *arguments],
            cwd=self.path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        assert not (check and done.returncode), done.stdout[-6000:]
        return done

    def dbt(self, *arguments, check=True):
        return self.save().run("dbt", *arguments, "--no-use-colors", check=check)

    def build(self, *arguments):
        self.dbt("build", "--warn-error", *arguments)
        return self

    def sql(self, query):
        with duckdb.connect(self.database) as connection:
            return connection.execute(query).df()

    def read(self, name):
        """A published model, named without `poststrat__`."""
        return self.sql(f"select * from poststrat__{name}")
