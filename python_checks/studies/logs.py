"""Purchase logs, made up or real. Time is in days, and a test starts at 0."""

import os
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import duckdb
import numpy as np
import pandas as pd

# The law of the demo's platform.
PAYER_SHARE = 0.06
PARETO_SHAPE = 1.3
MEAN_LIFE, MEMORY = 365, 45
DRIFT, PURCHASE_NOISE = 0.3, 0.6
DAYS_BEFORE, DAYS_AFTER = 120, 28

FOLDER_VARIABLE = "POSTSTRAT_DATA_DIR"
REAL_ORDERS = {
    "online_retail": "customer_id as unit_id, invoiced_at as event_at, quantity * unit_price as amount",
    "hillstrom": "unit_id, ordered_at as event_at, amount",
}


@dataclass(frozen=True)
class Log:
    """`purchases` has unit (a row of `people`), time and amount. `others` more units never pay."""

    purchases: pd.DataFrame
    people: pd.DataFrame
    others: int = 0
    first_weekday: int = 0


@dataclass(frozen=True)
class Synthetic:
    tail: Literal["heavy", "light"] = "heavy"
    units: int = 10_000_000

    def log(self) -> Log:
        return _simulate(self)


@dataclass(frozen=True)
class Real:
    """The customers first seen before `start`, with their real spending."""

    name: str
    start: date

    def log(self) -> Log:
        orders = real_orders(self.name)
        time = (orders["event_at"] - pd.Timestamp(self.start)) / pd.Timedelta(days=1)
        is_known = orders["unit_id"].isin(orders.loc[time < 0, "unit_id"])
        unit, ids = pd.factorize(orders.loc[is_known, "unit_id"], sort=True)
        purchases = pd.DataFrame({"unit": unit, "time": time[is_known], "amount": orders.loc[is_known, "amount"]})
        return Log(purchases, pd.DataFrame(index=range(len(ids))), first_weekday=self.start.weekday())


RETAIL_WINDOWS = [Real("online_retail", date(2011, 3, 7) + timedelta(21 * number)) for number in range(12)]
HILLSTROM = Real("hillstrom", date(2008, 3, 3))


def has_real_data() -> bool:
    folder = os.environ.get(FOLDER_VARIABLE)
    return bool(folder and all(Path(folder, name, "events.parquet").is_file() for name in REAL_ORDERS))


@cache
def real_orders(name: str) -> pd.DataFrame:
    lines = duckdb.read_parquet(str(Path(os.environ[FOLDER_VARIABLE], name, "events.parquet")))
    return pd.DataFrame(lines.select(REAL_ORDERS[name]).filter("unit_id is not null").df())


@lru_cache(maxsize=2)
def _simulate(platform: Synthetic) -> Log:
    """Twice as many may pay as do at one time. Each has a daily `chance` and a purchase `size` while it `is_payer`."""
    random = np.random.default_rng(0)
    count = round(2 * PAYER_SHARE * platform.units)
    rate = random.lognormal(size=count) * (1 + random.pareto(PARETO_SHAPE, count) * (platform.tail == "heavy"))
    chance = np.minimum(0.9, 0.04 * np.sqrt(rate))
    is_payer, level = random.random(count) < 0.5, random.standard_normal(count)
    kept = np.exp(-1 / MEMORY)
    days = []
    for day in range(-DAYS_BEFORE, DAYS_AFTER):
        is_payer = is_payer != (random.random(count) < 1 / MEAN_LIFE)
        level = kept * level + np.sqrt(1 - kept**2) * random.standard_normal(count)
        appetite = np.exp(DRIFT * level)
        daily_chance, size = np.minimum(1, chance * appetite), rate / chance * appetite
        unit = np.flatnonzero(is_payer & (random.random(count) < daily_chance))
        amount = size[unit] * random.lognormal(0, PURCHASE_NOISE, len(unit))
        days.append(pd.DataFrame({"unit": unit, "time": day + random.random(len(unit)), "amount": amount}))
        if day == 0:
            people = pd.DataFrame({"rate": rate, "chance": daily_chance, "size": size, "is_payer": is_payer})
    return Log(pd.concat(days, ignore_index=True), people, platform.units - count)
