"""Two builds that overlap on Postgres, and both keep a result, publish it once."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from engines.postgres import Postgres

TABLES = """
    create schema app;
    create table app.population as select generate_series(0, 99) as unit_id;
    create table app.experiments as
    select 'test' as experiment_id, arm as variant, arm = 0 as is_control, 1 as planned_share,
        date '2026-03-02' as start_date, date '2026-03-03' as end_date
    from generate_series(0, 1) as arm;
    create table app.assignments as
    select 'test' as experiment_id, unit_id, unit_id % 2 as variant, date '2026-03-02' as assigned_at
    from app.population;
    create table app.events as select unit_id, date '2026-03-03' as event_at, unit_id as amount from app.population;
"""
# The first build holds its kept rows uncommitted until the second has looked for them, and is waiting for a table.
HOLD = """
    do $$ begin
        perform pg_advisory_xact_lock(1);
        for _ in 1..1200 loop
            exit when exists (select from pg_locks where not granted);
            perform pg_sleep(0.1);
        end loop;
    end $$
"""


@pytest.fixture
def output():
    with tempfile.TemporaryDirectory(prefix="poststrat-") as folder, Postgres(Path(folder)).running() as output:
        yield output


def test_overlapping_builds_give_one_result(project, output):
    project.output = output
    address = {key: output[key] for key in ("host", "port", "user", "dbname")}
    with closing(psycopg2.connect(**address)) as connection, connection.cursor() as cursor:
        connection.autocommit = True

        def count(query):
            cursor.execute(f"select count(*) from ({query}) as counted")
            return cursor.fetchone()[0]

        cursor.execute(TABLES)
        project.set(as_of="2026-03-02").dbt("run")
        project.config = {"models": {"poststrat": {"marts": {"poststrat__kept_results": {"+post-hook": HOLD}}}}}
        project.set(as_of="2026-03-10").save()
        with ThreadPoolExecutor() as pool:
            first = pool.submit(project.run, "dbt", "run", "--target-path", "first")
            while not first.done() and not count("select from pg_locks where locktype = 'advisory'"):
                time.sleep(0.1)
            project.config = {}
            project.dbt("run")
            first.result()

        assert count("select distinct kept_by from analytics.poststrat__kept_results where keep_number = 1") == 2
        project.build()
        assert count("select from analytics.poststrat__decisions") == 1
        assert count("select from analytics.int_poststrat__plan") == 0
