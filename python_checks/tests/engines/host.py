"""A user's dbt project on any engine. One call of dbt loads, builds and reads, since each call restarts Spark."""

import json
import os
import re
import subprocess

import pandas as pd

from engines import inputs
from support.project import ROOT, Project

HOOKS = """
{% macro load_inputs() %}
    {% for statement in fromjson(env_var('LOAD_STATEMENTS', '[]')) if execute %}
        {% do run_query(statement) %}
    {% endfor %}
    {{ return('commit' if target.type == 'postgres' else '') }}
{% endmacro %}

{% macro print_published(results) %}
    {% for result in results if result.status == 'success' and result.node.resource_type == 'model' %}
        {% if modules.re.match('poststrat__(?!kept_results)|analyzed', result.node.name) %}
            {% set rows = run_query('select * from ' ~ result.node.relation_name) %}
            {% set names = tojson(rows.column_names | list) %}
            {% do print('published:' ~ result.node.name ~ '\\n' ~ names ~ '\\n' ~ as_json(rows)) %}
        {% endif %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}
""" + re.search(r"{% macro as_json.*?endmacro %}", (ROOT / "macros/operations/export.sql").read_text(), re.DOTALL)[0]


class Host:
    def __init__(self, engine, output, package=ROOT):
        self.engine = engine
        self.inputs = inputs.warehouse()
        self.statements = ["create schema if not exists app"]
        self.project = Project(engine.folder / "project", package).set(**inputs.SETTINGS)
        self.project.output = output
        self.project.tables = {name for (name,) in self.inputs.sql("show tables").fetchall()}
        as_text = dict.fromkeys(inputs.THRESHOLDS.split()[0].split(","), engine.text_type)
        self.project.config = {
            "on-run-start": ["{{ load_inputs() }}"],
            "on-run-end": ["{{ print_published(results) }}"],
            "seeds": {"host": {"+full_refresh": True, "+column_types": as_text}},
        }
        if engine.model_config:
            self.project.config["models"] = engine.model_config
        self.project.write("macros/hooks.sql", HOOKS)
        self.project.write("seeds/frozen_thresholds.csv", inputs.THRESHOLDS)
        self.project.write("models/analyzed.sql", "{{ config(materialized='table') }}\n" + inputs.ANALYZE)
        for table in sorted(self.project.tables):
            self.load(table)

    def load(self, table, query=None):
        """Has the next call of dbt load the table, or the query's rows in its place."""
        query = query or f"from {table}"
        rows = self.inputs.sql(query)
        file = self.engine.folder / "inputs" / table / f"rows.{self.engine.file_format}"
        file.parent.mkdir(parents=True, exist_ok=True)
        self.inputs.execute(f"copy ({query}) to '{file}'")
        self.statements += self.engine.load(table, file, dict(zip(rows.columns, map(str, rows.types), strict=True)))

    def run(self, program, *arguments):
        statements, self.statements = self.statements, []
        return subprocess.run(
            [*self.engine.launcher, self.engine.scripts / program, *arguments],
            cwd=self.project.save().path,
            env={**os.environ, **self.engine.environment, "LOAD_STATEMENTS": json.dumps(statements)},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def dbt(self, *arguments):
        return self.run("dbt", *arguments, "--no-use-colors")

    def poststrat(self, *arguments):
        done = self.run("poststrat", *arguments)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
        return done.stdout

    def build(self, *arguments):
        """The published models and `analyzed`, by name."""
        done = self.dbt(*arguments, "--quiet")
        assert done.returncode == 0, PUBLISHED.sub("", done.stdout)[-6000:] + done.stderr[-1000:]
        return published(done.stdout)

    def build_twice(self):
        """Then three days pass, a kept test's first orders are purged, others change, and the real tests leave."""
        self.project.set(as_of="2026-03-09")
        first = self.build("build", *([] if self.engine.can_analyze else ["--exclude", "analyzed"]))
        self.project.set(as_of="2026-03-12", planning=False)
        self.load(
            "orders",
            "from orders where ordered_at >= '2026-02-04' and (day(ordered_at) not in (5, 6) or amount < 90)",
        )
        self.load("experiments", "from experiments where start_date >= '2026-01-01'")
        return {"first": first, "second": self.build("run", "--exclude", "analyzed")}


PUBLISHED = re.compile(r"^published:(?:poststrat__)?(\w+)\n(.*)\n(.*)$", re.MULTILINE)


def published(output):
    return {
        name: pd.DataFrame(json.loads(rows), columns=json.loads(columns.lower()))
        for name, columns, rows in PUBLISHED.findall(output)
    }
