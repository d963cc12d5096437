"""Each result of the paper beside ours, for a random sample of the platform and for a triggered test."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from studies.effects import Effect
from studies.experiments import Setting
from studies.logs import Synthetic
from studies.page import Blocks, table
from studies.platforms import Platform
from studies.rates import ALPHA, of, wins
from studies.simulator import Simulator

UNITS = 1_000_000
PLATFORMS = {"Random sample": Platform(days=14), "Triggered test": Platform(days=14, dormant_units=9 * Synthetic.units)}
THE_THREE = ["raw", "cuped", "post_stratified"]
CUT_OFFS = [0.999, 0.9995, 0.9999, 0.99995]
GAIN = Effect(lift=0.1)

# What the paper reports, in the order of _figures.
REPORTED = {
    "Variance reduction of CUPED": "48%",
    "Variance reduction of post-stratification, capped": "99.3%",
    "The same, uncapped": "99.7%",
    "The same two, like for like": "",
    "Control mean against raw, uncapped": "",
    "Median z against raw: CUPED, post-stratified": "1.10, 1.35",
    "The same, post-stratified but uncapped": "",
    "The same, `post_stratified_exposed`": "",
    "MDE at 10% of traffic: raw, post-stratified": "136%, 10%",
    "False positives of the plain z-test: raw, CUPED, post-stratified": "1.0%, 2.6%, 6.1%",
    "Variance reduction with the tail cut at 99.9, 99.95, 99.99, 99.995": "all over 95%",
    "Weeks 1 and 2 agree in direction: true lift 10%, none": "91%",
    "Effect wholly in the tail, lift found: CUPED, post-stratified": "a failure",
    "The same, power: CUPED, post-stratified": "",
}


def blocks(simulator: Simulator) -> Blocks:
    columns = [_figures(simulator, platform) for platform in PLATFORMS.values()]
    rows = zip(REPORTED, REPORTED.values(), *columns, strict=True)
    return {"paper": table(["Figure", "The paper", *PLATFORMS], rows)}


def _figures(simulator: Simulator, platform: Platform) -> list[str]:
    setting = Setting(platform, UNITS, 60, effect=GAIN, mirrored=True)
    gain = simulator.run(setting)
    raw, cuped, capped = (of(gain, method) for method in THE_THREE)
    uncapped = of(simulator.run(replace(setting, winsor_percentile=1)), "post_stratified")
    replays = simulator.run(Setting(platform, UNITS, 10, replays=100))
    cut = [simulator.run(replace(setting, runs=20, tail_percentile=cut_off)) for cut_off in CUT_OFFS]
    in_tail = simulator.run(replace(setting, effect=Effect("tail", GAIN.lift)))

    def medians(column: str, *groups: pd.DataFrame) -> str:
        return ", ".join(f"{runs[column].median():.1%}" for runs in groups)

    def against_raw(column: str, *groups: pd.DataFrame) -> str:
        return ", ".join(f"{runs[column].median() / raw[column].median():.2f}" for runs in groups)

    def shares(rate: Callable[[pd.DataFrame], float], results: pd.DataFrame, methods: list[str]) -> str:
        return ", ".join(f"{rate(of(results, method)):.1%}" for method in methods)

    return [
        medians("unscaled_variance_reduction", cuped),
        medians("unscaled_variance_reduction", capped),
        medians("unscaled_variance_reduction", uncapped),
        medians("variance_reduction", capped, uncapped),
        against_raw("control_mean", uncapped),
        against_raw("z_score", cuped, capped),
        against_raw("z_score", uncapped),
        against_raw("z_score", of(gain, "post_stratified_exposed")),
        medians("relative_mde", raw, capped),
        shares(_plain_positives, replays, THE_THREE),
        medians("unscaled_variance_reduction", *(of(results, "post_stratified") for results in cut)),
        ", ".join(f"{_agreement(simulator, platform, effect):.0%}" for effect in [GAIN, Effect()]),
        medians("lift", of(in_tail, "cuped"), of(in_tail, "post_stratified")),
        shares(wins, in_tail, THE_THREE[1:]),
    ]


def _plain_positives(runs: pd.DataFrame) -> float:
    return float((runs["z_score"].abs() > stats.norm.isf(ALPHA / 2)).mean())


def _agreement(simulator: Simulator, platform: Platform, effect: Effect) -> float:
    weeks = [Setting(replace(platform, days=7, first_day=day), UNITS, 50, effect=effect) for day in [0, 7]]
    first, second = (of(simulator.run(week), "post_stratified") for week in weeks)
    return float(np.mean(first["lift"].to_numpy() * second["lift"].to_numpy() > 0))
