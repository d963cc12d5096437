"""The inputs that every engine gets: generated experiments, and the two real ones where their data is present."""

import duckdb
import numpy as np
import pandas as pd

from support import real_data
from support.project import source

UNITS = 6000
AWKWARD = 'Zoë\'s \\ "test"; -- 100%'

EXPERIMENTS = """
    select * from (values
        ('broken', 'control', true, 1, date '2026-01-12', date '2026-01-14', null, null),
        ('broken', 'treatment', false, 1, date '2026-01-12', date '2026-01-14', null, null),
        ('finished', 'control', true, 2, date '2026-03-02', date '2026-03-05', null, null),
        ('finished', 'better', false, 1, date '2026-03-02', date '2026-03-05', null, null),
        ('finished', 'worse', false, 1, date '2026-03-02', date '2026-03-05', null, null),
        ($awkward, 'it''s off', true, 0.5, date '2026-03-06', date '2026-03-11', 'orders', 'sequential'),
        ($awkward, 'ÉTÉ \\n', false, 0.5, date '2026-03-06', date '2026-03-11', 'orders', 'sequential'),
        ('corrected', 'control', true, 1, date '2026-03-06', date '2026-03-06', null, null),
        ('corrected', 'late', false, 1, date '2026-03-06', date '2026-03-06', null, null),
        ('planned', 'control', true, 1, date '2026-04-01', null, null, null),
        ('planned', 'treatment', false, 1, date '2026-04-01', null, null, null)
    ) given (experiment_id, variant, is_control, planned_share, start_date, end_date, primary_metric, stopping_rule)
"""

THRESHOLDS = """\
experiment_id,metric,stratum,pre_value_above,population_units,frozen_on,pre_period_days
finished,gmv,non_spender,,3100,2026-03-02,30
finished,gmv,regular,0,1500,2026-03-02,30
finished,gmv,regular,45.123456789,1100,2026-03-02,30
finished,gmv,tail,400.5,150,2026-03-02,30
broken,orders,none,,,2026-01-13,30
broken,orders,some,0,,2026-01-13,30
"""


ORDERS = {"events": source("orders"), "unit_id": "user_id", "timestamp": "ordered_at", "filter": "status <> 'void'"}
SETTINGS = {
    "thresholds": "frozen_thresholds",
    "metrics": [
        {"name": "gmv", **ORDERS, "value": "amount"},
        {"name": "orders", **ORDERS, "aggregation": "count"},
        {"name": "order's value", "numerator": "gmv", "denominator": "orders"},
        {
            "name": "complained",
            "events": source("complaints"),
            "unit_id": "user_id",
            "timestamp": "made_on",
            "aggregation": "any",
            "lower_is_better": True,
            "stratify_by": "gmv",
        },
        {
            "name": "revenue",
            "events": source("invoices"),
            "unit_id": "customer_id",
            "timestamp": "invoiced_at",
            "value": "quantity * unit_price",
        },
    ],
    "tail_percentile": 0.98,
    "winsor_percentile": 0.999,
    "segments": ["group", "IsMember"],
    "covariates": ["group", "score"],
    "daily": True,
    "aa_replays": 4,
    "aa_experiments": ["finished"],
    "planning": True,
    "planning_days": [7],
    "planning_shares": [0.5, 1.0],
}

ANALYZE = """{{ poststrat.analyze(
    source('app', 'unit_rows'), variant='arm', control='A', outcome='spend', pre_period='spend_before',
    denominator='visits', pre_period_denominator='visits_before'
) }}"""


def warehouse():
    """A DuckDB connection that holds each input as a table."""
    connection = duckdb.connect()
    connection.execute("set timezone = 'UTC'")
    connection.execute(f"create table experiments as {EXPERIMENTS}", {"awkward": AWKWARD})
    connection.execute("alter table experiments alter planned_share type double")
    columns = {
        "population": 'unit_id, created_at::date as created_at, "group", is_member as "IsMember", score',
        "assignments": "experiment_id, unit_id::varchar as unit_id, variant, assigned_at::timestamptz as assigned_at",
        "orders": "user_id, ordered_at::timestamptz as ordered_at, amount, status",
        "complaints": "user_id::double as user_id, made_on::date as made_on",
        "unit_rows": "*",
    }
    for name, frame in _generated().items():
        connection.from_df(frame).select(columns[name]).create(name)
    connection.execute("""
        insert into orders values
            (1, '2026-01-14 23:30:00', 'nan', 'paid'), (2, '2026-01-14 23:30:00', 'inf', 'paid'),
            (null, '2026-03-03', 5, 'paid'), (3, null, 5, 'paid'), (4, '2026-03-03', null, 'paid');
        insert into assignments values
            ('finished', 'abc', 'control', '2026-03-02'), ('finished', '007', ' Better ', '2026-03-02'),
            ('finished', null, 'control', '2026-03-02'), ('finished', '5', 'undeclared', '2026-03-02');
        insert into assignments
        select 'corrected', user_id, if(user_id % 2 = 0, 'control', 'late'), min(ordered_at) + to_seconds(user_id % 2)
        from orders where ordered_at::date = '2026-03-06' and user_id is not null group by user_id;
        insert into complaints from complaints where made_on = '2026-03-07';
        delete from complaints where made_on between '2026-03-10' and '2026-03-11';
        create table invoices (customer_id bigint, invoiced_at timestamp, quantity bigint, unit_price double);
        insert into invoices select user_id, ordered_at, 2, amount from orders where user_id % 3 = 0;
        update invoices set quantity = 200 where invoiced_at::date = '2026-03-08';
    """)
    if real_data.DATA.is_dir():
        _add_real(connection, "hillstrom", 1_000_000, "unit_id + 1000000, ordered_at, 1, amount")
        _add_real(connection, "online_retail", 2_000_000, "customer_id + 2000000, invoiced_at, quantity, unit_price")
    return connection


def _add_real(connection, name, first_id, invoice):
    folder = real_data.DATA / name
    connection.execute(f"""
        insert into experiments by name from '{folder}/experiments.csv';
        insert into assignments
        select experiment_id, unit_id + {first_id}, variant, assigned_at from '{folder}/assignments.parquet';
        insert into population
        select unit_id + {first_id}, created_at, null, null, null from '{folder}/population.parquet';
        insert into invoices select {invoice} from '{folder}/events.parquet';
    """)


def _generated():
    random = np.random.default_rng(6)
    ids = np.arange(1, UNITS + 1)
    appetite = random.lognormal(0, 1, UNITS) * (random.random(UNITS) < 0.6)

    def times(start, days, count):
        return pd.Timestamp(start) + pd.to_timedelta(random.integers(0, days * 86400, count), unit="s")

    def assign(experiment, shares, start, days):
        variants = random.choice(list(shares), UNITS, p=list(shares.values()))
        return pd.DataFrame(
            {"experiment_id": experiment, "unit_id": ids, "variant": variants, "assigned_at": times(start, days, UNITS)}
        )

    finished = assign("finished", {"control": 0.5, "better": 0.25, "worse": 0.25}, "2026-03-02", 2)
    broken = assign("broken", {"control": 0.6, "treatment": 0.4}, "2026-01-12", 2)[:2000]
    assignments = [
        finished,
        finished[:300].assign(assigned_at=times("2026-03-04", 2, 300)),
        finished[300:330].assign(variant="better", assigned_at=times("2026-03-04", 2, 30)),
        assign(AWKWARD, {"it's off": 0.5, "ÉTÉ \\n": 0.5}, "2026-03-06", 5),
        broken,
        broken[100:400].assign(assigned_at=times("2026-01-10", 2, 300)),
        broken[400:900].assign(variant="control"),
    ]

    buyers = np.repeat(ids, random.poisson(8 * appetite))
    ordered_at = times("2025-12-10", 100, len(buyers))
    lift = finished.variant.map({"control": 1, "better": 3, "worse": 0.25}).to_numpy()[buyers - 1]
    is_treated = (ordered_at >= "2026-03-02") & (ordered_at < "2026-03-06")
    refund = random.choice([1, -1], len(buyers), p=[0.98, 0.02])
    amount = random.lognormal(3, 1, len(buyers)) * np.where(is_treated, lift, 1) * refund
    visits = random.poisson(1 + appetite, (2, UNITS))
    spend = (visits * appetite * random.lognormal(0, 1, (2, UNITS))).round(2)
    return {
        "population": pd.DataFrame(
            {
                "unit_id": ids,
                "created_at": times("2024-01-01", 790, UNITS),
                "group": random.choice(["Côte d'Ivoire", "", None], UNITS),
                "is_member": random.random(UNITS) < 0.3,
                "score": np.where(ids % 9 > 0, appetite.round(1) + ids % 4, np.nan),
            }
        ),
        "assignments": pd.concat(assignments),
        "orders": pd.DataFrame(
            {
                "user_id": buyers,
                "ordered_at": ordered_at,
                "amount": amount.round(2),
                "status": random.choice(["paid", "void"], len(buyers), p=[0.95, 0.05]),
            }
        ),
        "complaints": pd.DataFrame({"user_id": random.choice(ids, 9000), "made_on": times("2025-12-10", 100, 9000)}),
        "unit_rows": pd.DataFrame(
            {
                "user_id": ids,
                "arm": random.choice(["A", "B", "C"], UNITS),
                "spend": spend[0],
                "spend_before": spend[1],
                "visits": visits[0],
                "visits_before": visits[1],
            }
        ),
    }
