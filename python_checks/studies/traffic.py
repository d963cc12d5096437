"""The traffic that each method needs beside the capped peer, and the lift that it finds."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from studies import logs, plots
from studies.effects import Effect
from studies.experiments import Setting
from studies.page import METHODS, Blocks, code, table
from studies.platforms import Entry, Platform
from studies.rates import of, traffic_saved, typical_lift, wins
from studies.simulator import PEER, Simulator

GAIN = Effect(lift=0.1)
RUNS = {3_000: 1000, 10_000: 600, 50_000: 400, 200_000: 200, 1_000_000: 100}
ENTRIES: list[Entry] = ["at once", "by activity", "gradually"]
HEADER = [*code(METHODS), "Lift: `forecast`", "Lift: peer"]
EFFECTS = {
    "Amounts": GAIN,
    "Frequency": Effect("frequency", GAIN.lift),
    "The number of payers": Effect("payers", GAIN.lift),
    "Small payers only": Effect("small", GAIN.lift),
    "Top spenders only": Effect("top 1%", GAIN.lift),
}


def _setting(platform: Platform, units: int, effect: Effect = GAIN) -> Setting:
    return Setting(platform, units, RUNS.get(units, 200), effect=effect, mirrored=True)


def _savings(results: pd.DataFrame) -> list[float]:
    return [traffic_saved(of(results, method), of(results, PEER)) for method in METHODS]


def _row(label: str, *results: pd.DataFrame) -> list[str]:
    """The medians over several results."""
    savings = np.median([_savings(one) for one in results], axis=0)
    lifts = [np.median([typical_lift(of(one, method)) for one in results]) for method in ["forecast", PEER]]
    return [label, *(f"{saving:.2f}" for saving in savings), *(f"{lift:.1%}" for lift in lifts)]


def synthetic_blocks(simulator: Simulator) -> Blocks:
    heavy = {
        entry: {units: simulator.run(_setting(Platform(entry=entry), units)) for units in RUNS} for entry in ENTRIES
    }
    plots.savings_by_size(
        {
            entry: pd.DataFrame([_savings(results) for results in sizes.values()], list(sizes), METHODS)
            for entry, sizes in heavy.items()
        }
    )
    rows = [
        _row(f"Heavy, {entry}, {units:,}", heavy[entry][units])
        for entry in ENTRIES
        for units in [3_000, 50_000, 1_000_000]
    ]
    others = {
        "Heavy, at checkout": (Platform(entry="at checkout"), [3_000, 50_000]),
        "Light, at once": (Platform(logs.Synthetic("light")), [3_000, 50_000, 1_000_000]),
    }
    for label, (platform, sizes) in others.items():
        rows += [_row(f"{label}, {units:,}", simulator.run(_setting(platform, units))) for units in sizes]
    return {
        "traffic": table(["Tail, entry, units", *HEADER], rows),
        "other effects": _other_effects(simulator),
        "covariates": _covariates(simulator),
    }


def _other_effects(simulator: Simulator) -> str:
    methods, rows = ["forecast", PEER, "precision_weighted", "post_stratified"], []
    for name, effect in EFFECTS.items():
        for units in [200_000, 1_000_000]:
            results = simulator.run(_setting(Platform(entry="by activity"), units, effect))
            cells = [f"{typical_lift(runs):.1%} / {wins(runs):.0%}" for runs in (of(results, one) for one in methods)]
            rows.append([f"{name}, {units:,}", *cells])
    return table(["Effect on, units", "`forecast`", "Capped peer", *code(methods[2:])], rows)


def _covariates(simulator: Simulator) -> str:
    new_users, rows = Platform(entry="gradually", has_history=False, has_traits=True), []
    for units in [10_000, 50_000, 1_000_000]:
        setting = _setting(new_users, units)
        plain, scored = simulator.run(setting), simulator.run(replace(setting, covariates="score"))
        rows.append([f"New users with a score, {units:,}", *_against(scored, plain)])
    for units, runs in [(10_000, 200), (50_000, 100)]:
        setting = replace(_setting(Platform(entry="gradually"), units), runs=runs)
        useless = simulator.run(replace(setting, covariates="useless"))
        rows.append([f"Twenty useless covariates, {units:,}", *_against(useless, simulator.run(setting))])
    return table(["Covariates, units", "Against the capped peer", "Against no covariates", "Lift"], rows)


def _against(results: pd.DataFrame, plain: pd.DataFrame) -> list[str]:
    runs = of(results, "forecast")
    savings = [traffic_saved(runs, others) for others in [of(results, PEER), of(plain, "forecast")]]
    return [*(f"{saving:.2f}" for saving in savings), f"{typical_lift(runs):.1%}"]


def real_blocks(simulator: Simulator) -> Blocks:
    def run(platform: Platform) -> pd.DataFrame:
        return simulator.run(Setting(platform, platform.units, 100, effect=GAIN, mirrored=True))

    rows = []
    for entry in get_args(Entry.__value__):
        windows = [run(Platform(window, entry)) for window in logs.RETAIL_WINDOWS]
        savings = [_savings(results)[0] for results in windows]
        rows.append(_row(f"Online Retail, {entry}", *windows))
        rows[-1][1] += f" ({min(savings):.2f} to {max(savings):.2f})"
    rows.append(_row("Hillstrom, at once", run(Platform(logs.HILLSTROM, days=14))))
    return {"real traffic": table(["Data, entry", *HEADER], rows)}
