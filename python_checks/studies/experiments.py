"""Draws simulated experiments as rows of units, as the package's stages read them."""

import zlib
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from studies.effects import Effect, treat
from studies.platforms import Platform, pool

type Covariates = Literal["none", "score", "score and country", "useless"]

# Whether each covariate is a number. The others are categories.
ARE_NUMBERS: dict[Covariates, list[bool]] = {
    "none": [],
    "score": [True],
    "score and country": [True, False],
    "useless": [True, False] * 10,
}
HISTORY = ["pre_value", "own_pre_value", "recent_rate", "month_rate", "past_rate"]


@dataclass(frozen=True)
class Setting:
    """`runs` experiments, each on about `units` drawn afresh. A seed follows from the design, so no one chooses it."""

    platform: Platform
    units: int
    runs: int
    treated_share: float = 0.5
    effect: Effect = field(default_factory=Effect)
    covariates: Covariates = "none"
    tail_percentile: float = 0.9999
    winsor_percentile: float = 0.99999
    # Every second run is the one before with its arms swapped, which cancels most of the noise in an average.
    mirrored: bool = False
    # Each run is split again this many times by the package's A/A replay, and those are the results.
    replays: int = 0


def draw(setting: Setting, run: int) -> pd.DataFrame:
    """A row for each unit that may pay, and one for each kind of the others in each arm."""
    number, is_swapped = divmod(run, 2) if setting.mirrored else (run, 0)
    design = zlib.crc32(repr((setting.units, setting.treated_share, setting.effect)).encode())
    random = np.random.default_rng([design, number])
    payers, others = pool(setting.platform)
    share = min(1, setting.units / (len(payers) + others["units"].sum()))

    chosen = payers.take(np.sort(random.choice(len(payers), random.binomial(len(payers), share), replace=False)))
    is_treated = (random.random(len(chosen)) < setting.treated_share) != is_swapped
    counts = random.binomial(others["units"], share)
    treated = random.binomial(counts, setting.treated_share)
    treated = counts - treated if is_swapped else treated
    outcome = np.where(is_treated, treat(setting.platform, setting.effect, chosen, random), chosen["outcome"])

    idle = np.zeros(2 * len(others))
    parts: dict[Hashable, tuple[ArrayLike, ArrayLike]] = {name: (chosen[name], idle) for name in HISTORY} | {
        **{name: (chosen[name], np.tile(others[name], 2)) for name in others},
        "arm": (1 + is_treated, np.repeat([1, 2], len(others))),
        "units": (chosen["units"], np.append(counts - treated, treated)),
        "outcome": (outcome, idle),
    }
    columns = {name: np.concatenate(part) for name, part in parts.items()}
    rows = pd.DataFrame({name: values[columns["units"] > 0] for name, values in columns.items()} | {"analysis_id": run})
    return _with_covariates(rows, setting.covariates, random)


def _with_covariates(rows: pd.DataFrame, covariates: Covariates, random: Generator) -> pd.DataFrame:
    if covariates == "none":
        return rows
    if covariates != "useless":
        return rows.rename(columns=dict(zip(["score", "country"], _names(covariates), strict=False)))
    rows = rows.take(np.repeat(np.arange(len(rows)), rows["units"])).assign(units=1)
    noise = {}
    for number, name in enumerate(_names(covariates)):
        # Numbers are normal or lognormal. Categories have from 3 to 21 levels.
        values = random.standard_normal(len(rows))
        noise[name] = (
            random.integers(2 + number, size=len(rows)) if number % 2 else np.exp(values) if number % 4 else values
        )
    return rows.assign(**noise)


def _names(covariates: Covariates) -> list[str]:
    return [f"covariate_{number + 1}" for number in range(len(ARE_NUMBERS[covariates]))]
