"""Error rates and averages of one method's runs."""

import numpy as np
import pandas as pd

ALPHA = 0.05


def of(results: pd.DataFrame, method: str) -> pd.DataFrame:
    return results[results["method"] == method]


def wins(runs: pd.DataFrame) -> float:
    return float(((runs["p_value"] < ALPHA) & (runs["z_score"] > 0)).mean())


def losses(runs: pd.DataFrame) -> float:
    return float(((runs["p_value"] < ALPHA) & (runs["z_score"] < 0)).mean())


def coverage(runs: pd.DataFrame, lift: float) -> float:
    """A missing bound excludes nothing."""
    return float((~((runs["lift_lower"] > lift) | (runs["lift_upper"] < lift))).mean())


def typical_lift(runs: pd.DataFrame) -> float:
    """The geometric mean, in which the noise of a run and of its mirror cancel."""
    return float(np.expm1(np.log1p(runs["lift"]).mean()))


def traffic_saved(runs: pd.DataFrame, others: pd.DataFrame) -> float:
    """How many times less traffic `runs` need than `others` for the same z, which grows with its root."""
    return float((runs["corrected_z_score"].mean() / others["corrected_z_score"].mean()) ** 2)
