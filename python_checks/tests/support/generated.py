"""A seeded platform with experiments of random design, and what the reference makes of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from support import reference, reference_forecast
from support.project import metric, source
from support.reference import DAY

FIRST_START = pd.Timestamp("2026-03-02")
SETTINGS = {"tail_percentile": 0.98, "winsor_percentile": 0.99}
VISITS = {"events": source("visits"), "unit_id": "visitor", "timestamp": "visited_on"}
METRICS = [
    metric("revenue"),
    metric("orders", aggregation="count", filter="amount > 0"),
    metric("converted", aggregation="any", stratify_by="revenue"),
    metric("web_margin", value="amount - 12", filter="channel = 'web'", winsor_percentile=0.9),
    metric("gifts", filter="channel = 'gift'"),
    metric("minutes", **VISITS, value="minutes", stratify_by="revenue"),
    metric("visits", **VISITS, aggregation="count"),
    {"name": "order_value", "numerator": "revenue", "denominator": "orders"},
    {"name": "revenue_per_payer", "numerator": "revenue", "denominator": "converted"},
    {"name": "orders_per_visit", "numerator": "orders", "denominator": "visits", "stratify_by": "visits"},
]


@dataclass
class World:
    experiments: pd.DataFrame
    assignments: pd.DataFrame
    population: pd.DataFrame
    events: pd.DataFrame
    visits: pd.DataFrame
    thresholds: pd.DataFrame

    def install(self, project, metrics=METRICS):
        project.load(**vars(self))
        project.load(visits="select visitor, cast(visited_on as date) as visited_on, minutes from app.visits")
        return project.set(**SETTINGS, metrics=metrics, thresholds=source("thresholds"))

    def values(self, name, since, until, counts_any=False):
        """A metric for each unit of `since`, restating the SQL of METRICS in pandas."""
        events = self.events.assign(value=self.events["amount"])
        visits = self.visits.set_axis(["unit_id", "event_at", "value"], axis="columns")
        rows, aggregation = {
            "revenue": (events, "sum"),
            "orders": (events[events["amount"] > 0], "count"),
            "converted": (events, "count" if counts_any else "any"),
            "web_margin": (events.assign(value=events["amount"] - 12)[events["channel"] == "web"], "sum"),
            "gifts": (events[events["channel"] == "gift"], "sum"),
            "minutes": (visits, "sum"),
            "visits": (visits, "count"),
        }[name]
        return reference.totals(rows, aggregation, since.dt.floor("D") if rows is visits else since, until)

    def expected(self, experiment_id, spec, as_of, segment=None, covariates=None, history_days=90):
        """The reference's results and tiers. `segment` tells, for an index of units, which of them to keep.

        `covariates` has a column for each, by unit.
        """
        design = self.experiments[self.experiments["experiment_id"] == experiment_id]
        variants = list(design.sort_values("is_control", ascending=False)["variant"])
        start, end, days, alpha = design.iloc[0][["start_date", "end_date", "pre_period_days", "alpha"]]
        end = min(end, as_of) + DAY
        outcome = spec.get("numerator", spec["name"])
        stratifier = spec.get("stratify_by", outcome)

        def before(name, ids):
            return self.values(name, pd.Series(start - days * DAY, index=ids), start)

        old = self.population[~(self.population["created_at"] >= start)]
        platform = before(stratifier, old["unit_id"].unique())
        tiers = self.thresholds.query("experiment_id == @experiment_id and metric == @stratifier")
        status = "frozen" if len(tiers) else "provisional"
        if tiers.empty:
            tiers = reference.propose_tiers(platform, SETTINGS["tail_percentile"]).assign(population_units=np.nan)
        log = self.assignments[self.assignments["experiment_id"] == experiment_id]
        units = reference.exposed_units(log, variants, start, end)
        if covariates is not None:
            covariates = covariates.reindex(units.index)
            numbers = covariates.select_dtypes("number")
            covariates = covariates.assign(**(numbers - numbers.mean()))
        if segment:
            units, platform = units[segment(units.index)], platform[segment(platform.index)]
        if segment or tiers["population_units"].isna().all():
            tiers = reference.counted(tiers, platform)

        units = units.assign(
            y=self.values(outcome, units["since"], end),
            x=before(outcome, units.index),
            pre_value=before(stratifier, units.index),
        )
        if divisor := spec.get("denominator"):
            units = units.assign(d=self.values(divisor, units["since"], end), x_d=before(divisor, units.index))
        percentile = spec.get("winsor_percentile", SETTINGS["winsor_percentile"])
        totals = partial(self.values, outcome, counts_any=True)
        results = reference.analyse(
            units.join(reference_forecast.history(totals, units["since"], end, history_days)),
            tiers,
            variants,
            percentile,
            alpha=alpha,
            is_binary=spec.get("aggregation") == "any",
            covariates=None if covariates is None else covariates.loc[units.index],
        )
        labels = {"experiment_id": experiment_id, "thresholds_status": status}
        return (
            results.assign(**labels, metric=spec["name"], as_of=end - DAY),
            tiers.assign(**labels, metric=stratifier, tier=range(len(tiers))),
        )


def generate(seed, experiments, users=5000, days=10, sizes=(8, 60, 300, 1500, 4000)):
    random = np.random.default_rng(seed)

    def moments(count, since, length):
        # Whole hours, so that many events fall exactly on an assignment or on the edge of a window.
        return since + pd.to_timedelta(random.integers(0, 24 * length, count), unit="h")

    ids = np.arange(users)
    is_new = random.random(users) < 0.08
    created = pd.Series(moments(users, FIRST_START, days)).where(is_new, FIRST_START - 400 * DAY)
    population = pd.DataFrame(
        {
            "unit_id": ids,
            "created_at": created.where(random.random(users) < 0.97),
            "country": random.choice(["IN", "BR", "", None], users, p=[0.5, 0.3, 0.05, 0.15]),
            "is_member": random.random(users) < 0.3,
        }
    )
    rate = (random.random(users) < 0.35) * random.lognormal(0, 0.7, users) * (1 + random.pareto(1.3, users))
    rate[(population["country"] == "BR") & (random.random(users) < 0.6)] = 0

    buyers = np.repeat(ids, random.poisson(4 * np.sqrt(rate)))
    events = pd.DataFrame(
        {
            "unit_id": buyers,
            "event_at": moments(len(buyers), FIRST_START - 35 * DAY, 42 + days),
            "amount": (5 * np.sqrt(rate[buyers]) * random.lognormal(0, 0.8, len(buyers))).round(2),
            "channel": random.choice(["web", "app", "gift", None], len(buyers), p=[0.5, 0.44, 0.01, 0.05]),
        }
    )
    refunds = events.sample(frac=0.08, random_state=random)
    refunds = refunds.assign(amount=-refunds["amount"], event_at=refunds["event_at"] + 3 * DAY)
    events = pd.concat([events, refunds], ignore_index=True)
    events = events[events["event_at"] >= created[events["unit_id"]].array]
    visitors = np.repeat(ids, random.poisson(2 + 3 * np.sqrt(rate)))
    visits = pd.DataFrame(
        {
            "visitor": visitors,
            "visited_on": moments(len(visitors), FIRST_START - 35 * DAY, 42 + days).floor("D"),
            "minutes": random.geometric(0.1, len(visitors)),
        }
    )

    designs, logs, frozen = [], [], []
    for number in range(experiments):
        name = f"test_{number:02}"
        shares = np.array([[1, 1], [9, 1], [1, 4], [1, 1, 1], [6, 3, 1]][random.integers(5)])
        variants = random.permutation(["a", "b", "c"][: len(shares)])
        start = FIRST_START + random.choice([0, 2]) * DAY
        design = {
            "experiment_id": name,
            "variant": variants,
            "is_control": variants == variants[0],
            "planned_share": shares,
            "start_date": start,
            "end_date": FIRST_START + (days - 1 + random.choice([0, 5])) * DAY,
            "pre_period_days": random.choice([14, 30]),
            "alpha": random.choice([0.01, 0.05, 0.2]),
        }
        designs.append(pd.DataFrame(design))

        # Some tests reach mostly payers, and all reach a few units that the population lacks.
        reach = np.append(np.where(rate > 0, 1, random.choice([1, 1, 0.02])), np.ones(50))
        exposed = random.choice(users + 50, sizes[number % len(sizes)], replace=False, p=reach / reach.sum())
        log = pd.DataFrame(
            {
                "experiment_id": name,
                "unit_id": exposed,
                "variant": random.choice(variants, len(exposed), p=shares / shares.sum()),
                "assigned_at": moments(len(exposed), start, max(2, days // 2)),
            }
        )
        again = log.sample(frac=0.3, random_state=random)
        strays = log.sample(frac=0.06, random_state=random)
        logs += [
            log,
            again.assign(assigned_at=moments(len(again), start, days + 2)),
            strays.assign(
                variant=random.choice([*variants, "undeclared"], len(strays)),
                assigned_at=moments(len(strays), start - DAY, days + 3),
            ),
        ]

        if number % 3:
            rows = {
                "experiment_id": name,
                "metric": "revenue",
                "stratum": ["none", "low", "low", "high", "low", "whale"],
                "pre_value_above": [np.nan, 0, *np.sort(random.lognormal(3.5, 1.2, 4)).round(2)],
                "population_units": [9000, 500, 400, 300, 200, 10] if number % 3 == 1 else np.nan,
            }
            frozen.append(pd.DataFrame(rows))

    population = pd.concat([population, population.sample(100, random_state=random)])
    return World(pd.concat(designs), pd.concat(logs), population, events, visits, pd.concat(frozen))
