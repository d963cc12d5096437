"""Experiments on a lifelike shop, each in weeks of its own, so that every one is a separate trial of the checks.

6% of the units may pay, at a rate that is a lognormal times a Pareto(1.3). Weekdays differ by a lognormal(0.3), days
by a further lognormal(0.15), and 15% of shops close at weekends. One day in 30 is a sale, with 2 to 5 times the orders
at 0.7 to 2 times the amounts. One purchase in 20 is a gift, which makes a sparse metric.
"""

import numpy as np
import pandas as pd

from support.guardrail_trials import PAYER_SHARE, spending_rates
from support.project import metric

PLATFORM, BEFORE, DAYS = 200_000, 30, 14
FIRST_START = pd.Timestamp("2001-01-01")
DAY = pd.Timedelta(days=1)
METRICS = [metric(), metric("orders", aggregation="count"), metric("gifts", filter="is_gift")]
SPLITS = [(1, 1)] * 6 + [(1, 1, 1)] * 2 + [(4, 1), (9, 1)]


class Trial:
    """One experiment without an effect: its `design`, `assignments` and `events`, which a fault may then change."""

    def __init__(self, random, name, slot, units=20_000, split=(1, 1), entry="gradual", platform=None, **columns):
        self.random, self.name = random, name
        self.start = FIRST_START + 50 * slot * DAY
        ids = np.arange(PLATFORM) if platform is None else platform
        payers = random.choice(ids, int(PAYER_SHARE * len(ids)), replace=False)
        self.rates = pd.Series(spending_rates(random, len(payers)), payers)
        self.events = self._purchases()

        exposed = random.choice(ids, units, replace=False)
        arrival = {
            "at once": np.zeros(units),
            "gradual": random.uniform(0, DAYS, units),
            "by activity": random.exponential(5 / (1 + np.sqrt(self.rates.reindex(exposed, fill_value=0)))),
        }[entry]
        variants = random.choice(list("ABC"[: len(split)]), units, p=np.divide(split, sum(split)))
        log = pd.DataFrame({"unit_id": exposed, "variant": variants, "assigned_at": self.day(np.asarray(arrival))})
        self.assignments = log[log.assigned_at < self.day(DAYS)]
        dates = {"start_date": self.start, "end_date": self.day(DAYS - 1)}
        self.design = pd.DataFrame({"variant": list("ABC"[: len(split)]), "planned_share": split} | dates | columns)

    def day(self, offset):
        return self.start + pd.to_timedelta(np.round(np.multiply(offset, 86_400)), "s")

    def _purchases(self):
        random, rates = self.random, self.rates.to_numpy()
        offsets = np.arange(-BEFORE, DAYS)
        weekdays = self.day(offsets).day_of_week
        is_sale = random.random(len(offsets)) < 1 / 30
        trade = random.lognormal(0, 0.3, 7)[weekdays] * random.lognormal(0, 0.15, len(offsets))
        trade *= np.where(is_sale, random.uniform(2, 5, len(offsets)), 1)
        trade *= (weekdays < 5) | (random.random() > 0.15)
        prices = np.where(is_sale, random.uniform(0.7, 2, len(offsets)), 1)

        often = np.minimum(0.9, 0.04 * np.sqrt(rates))
        payer = np.repeat(np.arange(len(rates)), random.poisson(often * trade.sum()))
        day = random.choice(len(offsets), len(payer), p=trade / trade.sum())
        appetite = random.lognormal(0, 0.6, (len(rates), 2))[payer, (offsets[day] >= 0).astype(int)]
        amount = (rates / often)[payer] * appetite * prices[day] * random.lognormal(0, 0.3, len(payer))
        return pd.DataFrame(
            {
                "unit_id": self.rates.index[payer],
                "event_at": self.day(offsets[day] + random.beta(4, 2.5, len(payer))),
                "amount": amount.round(2),
                "is_gift": random.random(len(payer)) < 0.05,
            }
        )


def clean_trial(random, name, slot):
    """From 5,000 to 100,000 units, with any split and way of entry. A fifth have the sparse metric as their primary."""
    return Trial(
        random,
        name,
        slot,
        units=int(5000 * 20 ** random.random()),
        split=SPLITS[random.integers(len(SPLITS))],
        entry=random.choice(["at once", "gradual", "by activity"]),
        primary_metric=random.choice(["revenue", "orders", "gifts"], p=[0.6, 0.2, 0.2]),
    )


def build(project, trials, metrics=METRICS):
    """The checks and decisions of the trials. None is kept, so the project can be built again with others."""

    def table(part):
        return pd.concat(getattr(trial, part).assign(experiment_id=trial.name) for trial in trials)

    experiments = table("design")
    project.set(metrics=metrics, as_of=str(max(trial.day(DAYS - 1) for trial in trials).date()), late_days=36600).load(
        experiments=experiments.assign(is_control=experiments.variant == "A"),
        assignments=table("assignments"),
        events=table("events").drop(columns="experiment_id"),
        population=f"select range as unit_id from range({PLATFORM})",
    )
    project.dbt("run", "--select", "+poststrat__decisions")
    return project.read("checks"), project.read("decisions")
