"""The capped peer: CUPED on values capped at the 99.9th percentile of those that are not 0, and a plain z-test."""

import numpy as np
import pandas as pd
from scipy import stats

from studies.platforms import Floats


def capped_peer(rows: pd.DataFrame, covariate: str) -> dict[str, float]:
    """`rows` has arm (1 is the control), units, outcome and the covariate."""
    units, is_treated = rows["units"].to_numpy(float), rows["arm"].to_numpy() == 2
    outcome, before = (_capped(rows[name].to_numpy(), units) for name in ["outcome", covariate])
    centred = before - np.average(before, weights=units)
    theta = np.sum(units * centred * outcome) / (np.sum(units * centred**2) or 1)
    adjusted = outcome - theta * centred

    means, variance = [], 0
    for arm in [~is_treated, is_treated]:
        count = units[arm].sum()
        means.append(np.sum(units[arm] * adjusted[arm]) / count)
        variance += np.sum(units[arm] * (adjusted[arm] - means[-1]) ** 2) / (count - 1) / count
    z = (means[1] - means[0]) / np.sqrt(variance)
    return {"lift": means[1] / means[0] - 1, "z_score": z, "corrected_z_score": z, "p_value": 2 * stats.norm.sf(abs(z))}


def _capped(values: Floats, units: Floats) -> Floats:
    is_counted = values != 0
    if not is_counted.any():
        return values
    cap = np.quantile(np.repeat(abs(values[is_counted]), units[is_counted].astype(int)), 0.999)
    return values.clip(-cap, cap)
