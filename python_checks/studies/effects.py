"""What a treatment does to the spending of a platform's units."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

from studies.logs import PAYER_SHARE
from studies.platforms import Floats, Platform, pool

# Whom an effect reaches, as a range of the payers ranked by spending rate. `tail` is 0.01% of all units.
REACH = {"small": (0.0, 0.9), "top 1%": (0.99, 1.0), "top 2%": (0.98, 1.0), "tail": (1 - 0.0001 / PAYER_SHARE, 1.0)}


@dataclass(frozen=True)
class Effect:
    """`lift` is always that of the platform's total: an effect on a few payers is that much larger for them."""

    on: Literal["amounts", "frequency", "payers", "small", "top 1%", "top 2%", "tail"] = "amounts"
    lift: float = 0.0
    # The lift of those whom the effect does not reach.
    rest: float = 0.0


def treat(platform: Platform, effect: Effect, units: pd.DataFrame, random: Generator) -> Floats:
    """The outcomes of some rows of the platform's pool, had they the treatment."""
    outcome: Floats = units["outcome"].to_numpy(float)
    if effect.on in REACH:
        lowest, highest, share = _reach(platform, effect.on)
        is_reached = units["rate"].between(lowest, highest).to_numpy()
        return np.asarray(outcome * (1 + effect.rest + is_reached * (effect.lift - effect.rest) / share))
    if effect.on == "amounts":
        return outcome * (1 + effect.lift)
    if effect.lift < 0:
        # A payer leaves as a whole, and purchases are dropped one by one.
        parts = 1 if effect.on == "payers" else np.maximum(units["purchases"].to_numpy(), 1)
        return np.asarray(outcome * random.binomial(parts, 1 + effect.lift, len(outcome)) / parts)
    usual, size = _usual_purchases(units, effect), units["size"].to_numpy() * _price_level(platform, effect)
    if effect.on == "frequency":
        return np.asarray(outcome + size * random.poisson(effect.lift * usual))
    return np.asarray(outcome + size * random.poisson(usual) * (random.random(len(outcome)) < effect.lift))


def _usual_purchases(units: pd.DataFrame, effect: Effect) -> Floats:
    """More purchases come from payers, and more payers from those who are not."""
    return (units["chance"] * units["exposure"] * (units["is_payer"] == (effect.on == "frequency"))).to_numpy(float)


@cache
def _price_level(platform: Platform, effect: Effect) -> float:
    """Makes the added purchases worth exactly the lift, over the whole platform."""
    units = pool(platform)[0]
    return float(units["outcome"].sum() / (_usual_purchases(units, effect) @ units["size"].to_numpy()))


@cache
def _reach(platform: Platform, name: str) -> tuple[float, float, float]:
    """The range of rates that an effect reaches, and their share of the platform's total."""
    units = pool(platform)[0]
    lowest, highest = np.quantile(units["rate"], REACH[name])
    return lowest, highest, units.loc[units["rate"].between(lowest, highest), "outcome"].sum() / units["outcome"].sum()
