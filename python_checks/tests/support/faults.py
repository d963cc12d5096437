"""Faults to plant in a lifelike trial, each with the check that should notice and a ladder of sizes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from support.lifelike import DAYS


class Fault(NamedTuple):
    check: str
    status: str
    description: str
    sizes: list
    plant: Callable
    units: int


FAULTS = []


def fault(check, status, description, sizes, units=20_000):
    def register(plant):
        FAULTS.append(Fault(check, status, description, sizes, plant, units))
        return plant

    return register


def some(trial, rows, share):
    return trial.random.random(len(rows)) < share


def between(trial, first, after):
    return (trial.events.event_at >= trial.day(first)) & (trial.events.event_at < trial.day(after))


def on_open_days(trial, days):
    """The events of the test's last days of trade."""
    dates = trial.events.event_at.dt.floor("D")
    return dates.isin(sorted(set(dates))[-days:])


def is_treated(trial):
    return trial.events.unit_id.isin(trial.assignments.query("variant == 'B'").unit_id)


def follows_treatment(trial):
    treated = trial.assignments.query("variant == 'B'").set_index("unit_id").assigned_at
    return trial.events.event_at >= trial.events.unit_id.map(treated)


def add_events(trial, exposures, seconds, amount):
    events = {"unit_id": exposures.unit_id, "event_at": exposures.assigned_at + pd.Timedelta(seconds=seconds)}
    trial.events = pd.concat([trial.events, pd.DataFrame(events).assign(amount=amount, is_gift=False)])


@fault("sample_ratio", "fail", "{:.0%} of the treatment is lost", [0.04, 0.06, 0.08, 0.12])
def lose_units(trial, share):
    log = trial.assignments
    trial.assignments = log[(log.variant == "A") | ~some(trial, log, share)]


@fault("sample_ratio", "fail", "the second week's split is {:.0%} from the first's", [0.02, 0.04, 0.06, 0.1])
def ramp(trial, step):
    log = trial.assignments
    share = np.where(log.assigned_at < trial.day(7), 0.5 - step / 2, 0.5 + step / 2)
    trial.assignments = log.assign(variant=np.where(some(trial, log, share), "B", "A"))


@fault("multiple_variants", "warn", "{:.1%} of the units enter both arms", [0.005, 0.015])
def cross_over(trial, share):
    again = trial.assignments[some(trial, trial.assignments, share)]
    again = again.assign(variant=again.variant.map({"A": "B", "B": "A"}), assigned_at=trial.day(DAYS - 0.001))
    trial.assignments = pd.concat([trial.assignments, again])


@fault("early_exposure", "warn", "{:.1%} of the units come before the start", [0.005, 0.015])
def come_early(trial, share):
    log = trial.assignments
    trial.assignments = log.assign(assigned_at=log.assigned_at.mask(some(trial, log, share), trial.day(-1)))


@fault("assignment_coverage", "warn", "the log lacks its last {} days", [0.25, 0.5, 1, 5])
def stop_the_log(trial, days):
    trial.assignments = trial.assignments[trial.assignments.assigned_at < trial.day(DAYS - days)]


@fault("unusable_rows", "warn", "{} assignment has an undeclared variant", [1])
def stray(trial, rows):
    trial.assignments = pd.concat([trial.assignments, trial.assignments[:rows].assign(variant="Z")])


@fault("non_finite_values", "fail", "{} amount is infinite", [1])
def overflow(trial, rows):
    add_events(trial, trial.assignments[:rows], 0, np.inf)


@fault("data_coverage", "fail", "{} of the days lack events", [2, 3, 4, 5, 7])
@fault("data_coverage", "warn", "{} of the days lack events", [1, 2])
def outage(trial, days):
    trial.events = trial.events[~on_open_days(trial, days)]


@fault("data_coverage", "warn", "a day lacks {:.0%} of its events, at random", [0.5, 0.7, 0.9, 0.97])
def thin_out(trial, share):
    trial.events = trial.events[~(on_open_days(trial, 1) & some(trial, trial.events, share))]


@fault("data_coverage", "warn", "the last day of trade lacks its last {} hours", [6, 8, 12])
def cut_short(trial, hours):
    is_last = on_open_days(trial, 1)
    trial.events = trial.events[~(is_last & (trial.events.event_at.dt.hour >= 24 - hours))]


@fault("daily_totals", "fail", "a day's amounts are {} times too large", [20, 50, 100])
@fault("daily_totals", "warn", "a day's amounts are {} times too large", [5, 10, 20])
def rescale(trial, factor):
    trial.events.loc[on_open_days(trial, 1), "amount"] *= factor


@fault("daily_totals", "fail", "{} of the days are loaded twice", [1, 2, 3])
def load_twice(trial, days):
    trial.events = pd.concat([trial.events, trial.events[on_open_days(trial, days)]])


@fault(
    "exposure_timing", "fail", "{:.2%} of the units buy while the treatment's log lags", [0.0005, 0.001, 0.002, 0.005]
)
def lag(trial, share):
    log = trial.assignments
    add_events(trial, log[some(trial, log, share)], 2, 10)
    trial.assignments = log.assign(assigned_at=log.assigned_at + pd.to_timedelta(5 * (log.variant == "B"), "s"))


@fault("unit_ids", "warn", "{:.0%} of the events have ids of another system", [0.02, 0.05, 0.1])
def foreign_ids(trial, share):
    trial.events.loc[some(trial, trial.events, share), "unit_id"] += 10**9


@fault("pre_period_balance", "warn", "the treatment spent {} times as much before", [1.5, 2, 3, 5])
def unbalance(trial, factor):
    trial.events.loc[between(trial, -99, 0) & is_treated(trial), "amount"] *= factor


@fault("exposure_mix", "warn", "payers are {} times as likely to be exposed", [1.2, 1.4, 1.8])
def favour_payers(trial, factor):
    log = trial.assignments
    trial.assignments = log[log.unit_id.isin(trial.rates.index) | some(trial, log, 1 / factor)]


@fault("stratum_drift", "warn", "{:.0%} of the payers leave 16 days before the start", [0.2, 0.4, 0.6])
def drift(trial, share):
    leavers = trial.rates.index[some(trial, trial.rates, share)]
    trial.events = trial.events[~(trial.events.unit_id.isin(leavers) & between(trial, -16, DAYS))]


@fault("thin_strata", "warn", "the test has only {} units", [1000, 500, 200])
def shrink(trial, units):
    trial.assignments = trial.assignments[:units]


@fault(
    "tail_concentration", "warn", "the top 2% of payers spend {} times as much, of 200,000 units", [2, 3, 10], 200_000
)
def lift_the_top(trial, factor):
    is_top = trial.events.unit_id.isin(trial.rates.nlargest(len(trial.rates) // 50).index)
    trial.events.loc[follows_treatment(trial) & is_top, "amount"] *= factor


@fault("dominant_unit", "warn", "one purchase is {:.0%} of the test's other revenue", [0.3, 0.6, 1])
def whale(trial, share):
    inside = trial.events.merge(trial.assignments).query("event_at >= assigned_at")
    add_events(trial, trial.assignments[:1], 0, share * inside.amount.sum())


@fault("large_lift", "warn", "the treatment loses {:.0%} of its revenue", [0.5, 0.7, 0.9])
@fault("early_harm", "warn", "the treatment loses {:.0%} of its revenue", [0.5, 0.7, 0.9])
def harm(trial, share):
    trial.events.loc[follows_treatment(trial), "amount"] *= 1 - share
