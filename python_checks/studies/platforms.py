"""A log as the units of one test: when each enters, its history then, and what it goes on to spend."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from studies.logs import Log, Real, Synthetic

type Floats = NDArray[np.float64]
type Entry = Literal["at once", "by activity", "gradually", "at checkout"]

PRE_PERIOD_DAYS, HISTORY_DAYS = 30, 90
# The shares of five countries, one of them rare, and of an unknown one.
COUNTRIES = {"payers": [0.35, 0.3, 0.2, 0.045, 0.005, 0.1], "others": [0.6, 0.2, 0.05, 0.045, 0.005, 0.1]}


@dataclass(frozen=True)
class Platform:
    source: Synthetic | Real = field(default_factory=Synthetic)
    entry: Entry = "at once"
    days: int = 28
    # Spending counts from this day of the log.
    first_day: int = 0
    # Units that are on the platform, and so in its weights, but never in a test.
    dormant_units: int = 0
    has_history: bool = True
    has_traits: bool = False

    @property
    def units(self) -> int:
        return sum(int(rows["units"].sum()) for rows in pool(self))


@lru_cache(maxsize=3)
def pool(platform: Platform) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each unit that may pay, and one for each kind of the others. Both count their `units`."""
    log, random = platform.source.log(), np.random.default_rng(1)
    entered = _entry_times(log, platform, random)
    payers = log.people.assign(units=1, **_totals(log, platform, entered))[np.isfinite(entered)]

    count = 0 if platform.entry == "at checkout" else log.others
    others = pd.DataFrame({"exposure": _exposure(platform, _waits(platform, np.zeros(count), random))})
    if platform.has_traits:
        payers = payers.assign(**_traits(payers["rate"].to_numpy() * payers["is_payer"].to_numpy(), random))
        others = others.assign(**_traits(np.zeros(count), random))
    return payers.reset_index(drop=True), others.value_counts(sort=False).reset_index(name="units")


def _entry_times(log: Log, platform: Platform, random: Generator) -> Floats:
    unit, time = log.purchases["unit"].to_numpy(), log.purchases["time"].to_numpy()
    if platform.entry == "at checkout":
        first, in_test = np.full(len(log.people), np.inf), (time >= 0) & (time < platform.days)
        np.minimum.at(first, unit[in_test], time[in_test])
        return first
    before = log.purchases[(time >= -HISTORY_DAYS) & (time < 0)]
    active_days = before.assign(time=np.floor(before["time"])).drop_duplicates(["unit", "time"])
    return _waits(platform, np.bincount(active_days["unit"], minlength=len(log.people)).astype(float), random)


def _waits(platform: Platform, active_days: Floats, random: Generator) -> Floats:
    """By activity, the idle come after a week on average, and a unit that bought on n days 1 + n times as soon."""
    chance = random.random(len(active_days))
    if platform.entry == "by activity":
        mean = 7 / (1 + active_days)
        return np.asarray(-mean * np.log1p(chance * np.expm1(-platform.days / mean)))
    return chance * platform.days * (platform.entry == "gradually")


def _exposure(platform: Platform, entered: Floats) -> Floats:
    return platform.days - np.floor(entered) - 0.5


def _totals(log: Log, platform: Platform, entered: Floats) -> dict[str, Floats]:
    unit, time, amount = (log.purchases[column].to_numpy() for column in ["unit", "time", "amount"])
    entered = np.minimum(entered, platform.days - 1e-9)
    day = np.floor(entered)

    def total(since: Floats, until: Floats, values: Floats = amount) -> Floats:
        counts = (time >= since[unit]) & (time < until[unit])
        return np.bincount(unit[counts], values[counts], len(entered)).astype(float).round(6)

    start = 0 * day
    history = {
        "pre_value": total(start - PRE_PERIOD_DAYS, start),
        "own_pre_value": total(entered - PRE_PERIOD_DAYS, entered),
    }
    for name, days_back in [("recent", 7), ("month", 28), ("past", HISTORY_DAYS - 6)]:
        length = days_back + (log.first_weekday + day - days_back) % 7
        history[f"{name}_rate"] = total(day - length, day) / length
    window = entered + platform.first_day, start + platform.first_day + platform.days
    return {name: values * platform.has_history for name, values in history.items()} | {
        "exposure": _exposure(platform, entered),
        "outcome": total(*window),
        "purchases": total(*window, np.ones(len(amount))).astype(int),
    }


def _traits(rate: Floats, random: Generator) -> dict[str, Floats]:
    """A model's score is a payer's rate, or 0.1 for the others, times a lognormal(1). It is given in steps of 28%."""
    score = np.log(np.where(rate > 0, rate, 0.1)) + random.standard_normal(len(rate))
    payers, others = (random.choice(6, len(rate), p=shares) for shares in COUNTRIES.values())
    return {"score": np.exp(np.round(4 * score) / 4), "country": np.where(rate > 0, payers, others).astype(float)}
