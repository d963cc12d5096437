"""The MDEs of poststrat__power, from a real build, against experiments in the period that follows."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import product

import pandas as pd

from host_project import metric
from studies import host, logs
from studies.effects import Effect
from studies.experiments import Setting
from studies.page import METHODS, Blocks, code, table
from studies.platforms import Platform
from studies.rates import of, wins
from studies.simulator import Simulator

MONDAY = pd.Timestamp("2026-03-02")
DAYS = (7, 28)
RUNS = 100


def synthetic_blocks(simulator: Simulator) -> Blocks:
    sources = [logs.Synthetic("heavy", 1_000_000), logs.Synthetic("light", 1_000_000)]
    rows = [row for source in sources for row in _compare(simulator, source.tail.capitalize(), source, (0.02, 0.5))]
    return {"planning": table(["Tail, days, traffic", *code(METHODS), "Power at the plan"], rows)}


def real_blocks(simulator: Simulator) -> Blocks:
    rows = [row for window in logs.RETAIL_WINDOWS[3::4] for row in _compare(simulator, str(window.start), window, (1,))]
    return {"real planning": table(["Start, days, traffic", *code(METHODS), "Power at the plan"], rows)}


def _compare(
    simulator: Simulator, label: str, source: logs.Synthetic | logs.Real, shares: tuple[float, ...]
) -> list[list[str]]:
    plans = simulator.keep(f"plans for {source}, {DAYS}, {shares}", partial(_plan, source.log(), shares))
    rows = []
    for days, share in product(DAYS, shares):
        planned = plans[(plans["days"] == days) & (plans["traffic_share"] == share)].set_index("method")["relative_mde"]
        platform = Platform(source, days=days)
        setting = Setting(platform, round(share * platform.units), RUNS)
        achieved = simulator.run(setting).groupby("method")["relative_mde"].median()
        lifted = simulator.run(replace(setting, effect=Effect(lift=round(planned["forecast"], 3))))
        cells = [f"{planned[method]:.0%} / {achieved[method]:.0%}" for method in METHODS]
        rows.append([f"{label}, {days}, {share:.0%}", *cells, f"{wins(of(lifted, 'forecast')):.0%}"])
    return rows


def _plan(log: logs.Log, shares: tuple[float, ...]) -> pd.DataFrame:
    start = MONDAY + timedelta(log.first_weekday)
    purchases = log.purchases.assign(event_at=start + pd.to_timedelta(log.purchases["time"], "D"))
    tables = {
        "events": "select unit as unit_id, event_at::timestamp as event_at, amount from purchases where time < 0",
        "population": f"select * from range({len(log.people) + log.others}) as ids (unit_id)",
        "experiments": f"""
            select
                'next' as experiment_id, *, 1 as planned_share,
                date '{start}' as start_date, start_date + 6 as end_date
            from (values ('control', true), ('treatment', false)) as variants (variant, is_control)
        """,
        "assignments": "select '' as experiment_id, 0 as unit_id, '' as variant, date 'epoch' as assigned_at limit 0",
    }
    settings = {
        "metrics": [metric()],
        "planning": True,
        "planning_days": list(DAYS),
        "planning_shares": list(shares),
        "as_of": str((start - timedelta(1)).date()),
    }
    return host.build("poststrat__power", settings, {"purchases": purchases}, tables)
