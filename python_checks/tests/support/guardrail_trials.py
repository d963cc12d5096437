"""Many simulated experiments in one build, for measuring how often the checks and verdicts fire.

The platform: 6% of units may pay, at a rate that is a lognormal times a Pareto(1.3), with lognormal(0.6) noise for
each period and activity rising with the rate.
"""

import numpy as np
import pandas as pd

from support.project import source

START = pd.Timestamp("2026-03-02")
PAYER_SHARE = 0.06


def day(offset):
    return START + pd.to_timedelta(offset, "D")


def spending_rates(random, payers):
    return random.lognormal(size=payers) * (1 + random.pareto(1.3, payers))


def purchases(random, rates, days):
    """Each payer's purchases over the 30 days before the start and the `days` from it on."""
    chance = np.minimum(0.9, 0.04 * np.sqrt(rates))
    unit, offset = np.nonzero(random.random((len(rates), 30 + days)) < chance[:, None])
    appetite = random.lognormal(0, 0.6, (len(rates), 2))[unit, (offset >= 30).astype(int)]
    amount = (rates / chance)[unit] * appetite * random.lognormal(0, 0.3, len(unit))
    return pd.DataFrame({"unit_id": unit, "event_at": day(offset - 29.5), "amount": amount})


def declare(experiment, split=(1, 1), start=0, days=14, **columns):
    dates = {"start_date": day(start).date(), "end_date": day(start + days - 1).date()}
    return [
        {"experiment_id": experiment, "variant": str(arm), "is_control": arm == 0, "planned_share": share}
        | dates
        | columns
        for arm, share in enumerate(split)
    ]


def _payers_only(project):
    """Units that never pay add only zeros, so they are left out and the percentiles scaled to match."""
    return project.set(tail_percentile=1 - 0.0001 / PAYER_SHARE, winsor_percentile=1 - 0.00001 / PAYER_SHARE)


def effect_experiments(project, effects, count, units, seed=2):
    """The decisions of `count` independent tests for each effect, under the default method and precision_weighted.

    An effect is the lift of the top 2% of payers, by their true rate, and the lift of the rest.
    """
    random = np.random.default_rng(seed)
    payers = int(PAYER_SHARE * units)
    rows, events = [], []
    for number, (effect, (top_lift, rest_lift)) in enumerate(list(effects.items()) * count):
        rates = spending_rates(random, payers)
        bought = purchases(random, rates, 14)
        lift = np.where(rates > np.quantile(rates, 0.98), top_lift, rest_lift) * (np.arange(payers) % 2)
        bought["event_at"] = day(np.where(bought.event_at >= START, 13, -30))
        bought["amount"] *= 1 + lift[bought.unit_id] * (bought.event_at >= START)
        bought["unit_id"] += number * payers
        events.append(bought.groupby(["unit_id", "event_at"], as_index=False).amount.sum())
        for method in [None, "precision_weighted"]:
            rows += declare(f"{number} {method}", primary_method=method, effect=effect, first_unit=number * payers)

    experiments = pd.DataFrame(rows)
    _payers_only(project).set(as_of=str(day(13).date())).load(
        experiments=experiments,
        events=pd.concat(events),
        population=f"select range as unit_id from range({len(events) * payers})",
        assignments=f"""
            select experiment_id, first_unit + range as unit_id, (range % 2)::varchar as variant,
                timestamp '{START}' as assigned_at
            from app.experiments, range({payers}) where is_control""",
    ).dbt("run", "--select", "+poststrat__decisions")
    plan = experiments.loc[experiments.is_control, ["experiment_id", "effect", "primary_method"]].fillna("default")
    return project.read("decisions").merge(plan)


def daily_looks(project, count, units, days, seed):
    """The decision on each day of `count` A/A tests, under each stopping rule.

    One build has one last day, so each look is an experiment of its own, on a copy of the platform that is shifted
    in time until the day of the look is that last day.
    """
    random = np.random.default_rng(seed)
    platform, payers = 60_000, int(PAYER_SHARE * units)
    events = purchases(random, spending_rates(random, platform), days)
    before = events[events.event_at < START].groupby("unit_id").amount.sum()
    tail = before.nlargest(101).iloc[-1]
    splits = [(9, 1) if trial % 4 == 0 else (1, 1) for trial in range(count)]
    samples = [
        pd.DataFrame({"trial": trial, "unit_id": random.choice(platform, payers, replace=False)}).assign(
            variant=(random.random(payers) < split[1] / sum(split)).astype(int)
        )
        for trial, split in enumerate(splits)
    ]
    experiments = pd.DataFrame(
        row
        for trial, split in enumerate(splits)
        for rule in ["fixed", "sequential"]
        for look in range(days)
        for row in declare(f"{trial} {rule} {look}", split, -look, days, stopping_rule=rule, trial=trial, look=look)
    )
    _payers_only(project).set(as_of=str(START.date()), thresholds=source("thresholds")).load(
        experiments=experiments,
        samples=pd.concat(samples),
        purchases=events,
        population=f"select range as unit_id from range({platform})",
        events=f"""
            select unit_id + range * {platform} as unit_id, event_at - to_days(range::int) as event_at, amount
            from app.purchases, range({days})""",
        assignments=f"""
            select experiment_id, unit_id + look * {platform} as unit_id, samples.variant, start_date as assigned_at
            from app.experiments join app.samples using (trial) where is_control""",
        thresholds=f"""
            select experiment_id, 'revenue' as metric, tiers.*
            from app.experiments, (
                values
                    ('non_spender', null, {platform - len(before)}),
                    ('regular', 0, {len(before) - 100}),
                    ('tail', {tail}, 100)
            ) as tiers (stratum, pre_value_above, population_units)
            where is_control""",
    ).dbt("run", "--select", "+poststrat__decisions")
    plan = experiments.loc[experiments.is_control, ["experiment_id", "trial", "look", "stopping_rule"]]
    return project.read("decisions").merge(plan)
