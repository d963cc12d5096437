"""False positives, the coverage of the lift's interval, and wins that a loss among top spenders should stop."""

from itertools import product

import pandas as pd

from studies import logs, rates
from studies.effects import Effect
from studies.experiments import Covariates, Setting
from studies.page import METHODS, Blocks, bold_if, code, table
from studies.platforms import Platform
from studies.simulator import PEER, Simulator

SPLITS = {"50/50": 0.5, "90/10": 0.1}
PLATFORM = Platform(entry="by activity")
# Samples, and replays of each.
REPLAYS = {3_000: (400, 20), 20_000: (400, 20), 100_000: (100, 40), 1_000_000: (20, 200)}
MOST_FALSE_POSITIVES, MOST_ON_ONE_SIDE, LEAST_COVERAGE = 0.057, 0.033, 0.92

LIFTS = [-0.8, 0.1, 1.0]
CHANGES = [
    *(Effect("amounts", lift) for lift in LIFTS),
    *(Effect("frequency", lift) for lift in LIFTS),
    *(Effect("payers", lift) for lift in [-0.8, -0.3]),
]
# Units, the treatment's share, and runs.
COVERAGE_DESIGNS = [(20_000, 0.5, 1000), (20_000, 0.1, 1000), (200_000, 0.5, 500), (1_000_000, 0.1, 200)]

SQUEEZES = {
    "Total -5%, the rest +10%": Effect("top 2%", -0.05, rest=0.1),
    "Total -5%, the rest +30%": Effect("top 2%", -0.05, rest=0.3),
    "All +10%": Effect(lift=0.1),
}
SQUEEZE_RUNS = {100_000: 1000, 300_000: 400, 1_000_000: 200}


def _replayed(platform: Platform, units: int, share: float) -> Setting:
    samples, replays = REPLAYS[units]
    covariates: Covariates = "score and country" if platform.has_traits else "none"
    return Setting(platform, units, samples, share, covariates=covariates, replays=replays)


def synthetic_blocks(simulator: Simulator) -> Blocks:
    platforms = {
        "Heavy": (PLATFORM, list(REPLAYS)),
        "With covariates": (Platform(entry="gradually", has_traits=True), list(REPLAYS)),
        "Light": (Platform(logs.Synthetic("light")), [20_000]),
    }
    rows = [
        [f"{label}, {units:,}, {split}", *_false_positives(simulator.run(_replayed(platform, units, share)))]
        for label, (platform, sizes) in platforms.items()
        for units, (split, share) in product(sizes, SPLITS.items())
        # The costliest setting has only the harder split.
        if not (platform.has_traits and units == max(REPLAYS) and share == 0.5)
    ]
    return {
        "false positives": table(["Platform, units, split", *code(METHODS)], rows),
        "coverage": _coverage(simulator),
        "top spenders": _squeezes(simulator),
    }


def real_blocks(simulator: Simulator) -> Blocks:
    platforms = {f"Online Retail from {window.start}": Platform(window) for window in logs.RETAIL_WINDOWS[1::3]}
    rows = [
        [
            f"{label}, {split}",
            *_false_positives(simulator.run(Setting(platform, platform.units, 1, share, replays=4000))),
        ]
        for (label, platform), (split, share) in product(platforms.items(), SPLITS.items())
    ]
    return {"real false positives": table(["Data, split", *code(METHODS)], rows)}


def _false_positives(results: pd.DataFrame) -> list[str]:
    cells = []
    for method in METHODS:
        losses, wins = (rate(rates.of(results, method)) for rate in [rates.losses, rates.wins])
        is_high = losses + wins > MOST_FALSE_POSITIVES or max(losses, wins) > MOST_ON_ONE_SIDE
        cells.append(bold_if(is_high, f"{100 * losses:.1f} + {100 * wins:.1f}"))
    return cells


def _coverage(simulator: Simulator) -> str:
    rows = []
    for effect in CHANGES:
        rows.append([f"{effect.on.capitalize()} {effect.lift:+.0%}"])
        for units, share, runs in COVERAGE_DESIGNS:
            results = simulator.run(Setting(PLATFORM, units, runs, share, effect))
            ours, papers = (
                rates.coverage(rates.of(results, one), effect.lift) for one in ["forecast", "post_stratified"]
            )
            rows[-1].append(f"{bold_if(ours < LEAST_COVERAGE, f'{100 * ours:.1f}')} / {100 * papers:.0f}")
    return table(["Change", *(f"{units:,}, {1 - share:.0%} control" for units, share, _ in COVERAGE_DESIGNS)], rows)


def _squeezes(simulator: Simulator) -> str:
    methods, rows = ["forecast", "precision_weighted", "post_stratified"], []
    for (name, effect), (units, runs) in product(SQUEEZES.items(), SQUEEZE_RUNS.items()):
        results = simulator.run(Setting(PLATFORM, units, runs, effect=effect))
        verdicts = [rates.of(results, method)["verdict"] for method in methods]
        cells = [f"{(one == 'win').mean():.1%} / {(one == 'review').mean():.0%}" for one in verdicts]
        rows.append([f"{name}, {units:,}", *cells, f"{rates.wins(rates.of(results, PEER)):.1%}"])
    return table(["Effect, units", *code(methods), "Capped peer"], rows)
