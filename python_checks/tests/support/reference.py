"""The method in plain pandas and scipy, with a row for every unit. It shares no code and no shortcut with the SQL."""

import math
from fractions import Fraction
from itertools import groupby

import numpy as np
import pandas as pd
from scipy import optimize, stats

from support.reference_forecast import DAY, TOP_TIER, Forecast, above

__all__ = ["DAY"]

METHODS = {
    # capped, grouped by, CUPED, weighted by
    "raw": (False, None, False, "analysed"),
    "cuped": (False, None, True, "analysed"),
    "winsorized_cuped": (True, None, True, "analysed"),
    "post_stratified": (True, "stratum", True, "platform"),
    "post_stratified_exposed": (True, "stratum", True, "analysed"),
    "precision_weighted": (True, "forecast", True, "precision"),
}
IN_MONEY = [
    *["control_mean", "treatment_mean", "effect", "std_error", "effect_lower", "effect_upper"],
    "unscaled_variance_reduction",
]
FREE_OF_SCALE = [
    *["lift", "lift_lower", "lift_upper", "z_score", "corrected_z_score", "p_value"],
    *["relative_mde", "variance_reduction", "muted_share"],
]
NUMBERS = ["control_units", "treatment_units", *IN_MONEY, *FREE_OF_SCALE]


def beyond(units, percentile):
    return math.floor(units * (1 - Fraction(str(percentile))))


def exposed_units(assignments, variants, start, end):
    """The variant and first assignment of each analysed unit. `end` is the first moment after the window."""
    counted = assignments[assignments["variant"].isin(variants) & (assignments["assigned_at"] < end)]
    firsts = counted[counted["assigned_at"] == counted.groupby("unit_id")["assigned_at"].transform("min")]
    units = firsts.groupby("unit_id").agg(
        variant=("variant", "first"), arms=("variant", "nunique"), since=("assigned_at", "min")
    )
    return units[(units["arms"] == 1) & (units["since"] >= start)]


def totals(events, aggregation, since, until):
    """Each unit's metric from its own `since`, a Series by unit. `events` has unit_id, event_at and value."""
    ends = pd.Series(until, since.index).reindex(events["unit_id"]).array
    inside = events[(events["event_at"] >= since.reindex(events["unit_id"]).array) & (events["event_at"] < ends)]
    values = inside.groupby("unit_id")["value"]
    total = {"sum": values.sum(), "count": values.size(), "any": values.size().clip(upper=1)}[aggregation]
    return total.reindex(since.index, fill_value=0).astype(float).round(9)


def propose_tiers(platform_values, tail_percentile):
    """A row for each tier: its stratum and pre_value_above."""
    descending = np.sort(platform_values)[::-1]
    tail = max(descending[beyond(len(descending), tail_percentile)], 0)
    spenders = descending[above(descending, 0)][::-1]
    cuts = [0.0]
    for percent in (25, 50, 75, 90, 97, 99) if len(spenders) else ():
        value = spenders[math.ceil(Fraction(percent, 100) * len(spenders)) - 1]
        if above(tail, value) and above(value, cuts[-1]):
            cuts.append(value)
    if above(tail, 0):
        cuts.append(tail)
    strata = ["non_spender", *["regular"] * (len(cuts) - 1), "tail"]
    return pd.DataFrame({"stratum": strata, "pre_value_above": [np.nan, *cuts]})


def tier_of(values, tiers):
    return sum(above(np.asarray(values), cut).astype(int) for cut in tiers["pre_value_above"].iloc[1:])


def counted(tiers, platform_values):
    return tiers.assign(population_units=np.bincount(tier_of(platform_values, tiers), minlength=len(tiers)))


def cap_of(values, percentile, at_least=0):
    k = min(max(beyond(len(values), percentile), at_least), above(values, 0).sum() // 10)
    return np.sort(values)[-k - 1] if k else np.inf


def outcomes(units, percentile):
    """The units with `outcome` and `covariate`, capped at the percentile."""
    if "d" not in units:
        y_cap, x_cap = cap_of(units["y"], percentile), cap_of(units["x"], percentile)
        return units.assign(outcome=units["y"].clip(-y_cap, y_cap), covariate=units["x"].clip(-x_cap, x_cap))

    def residual(numerator, denominator):
        return numerator - denominator * (numerator.sum() / denominator.sum() if denominator.sum() else 0)

    squares = units["d"] ** 2
    at_least = 10 if percentile < 1 and squares.max() > 0.2 * squares.sum() else 0
    size = residual(units["y"], units["d"]).abs()
    shrink = (cap_of(size, percentile, at_least) / size).clip(upper=1).fillna(1)
    y, d = units["y"] * shrink, units["d"] * shrink
    mean_d = d.groupby(units["variant"]).transform("mean")
    ratio = y.groupby(units["variant"]).transform("mean") / mean_d
    before = residual(units["x"], units["x_d"])
    x_cap = cap_of(before.abs(), percentile, at_least)
    outcome = (ratio + (y - ratio * d) / mean_d).where(mean_d > 0, 0)
    return units.assign(outcome=outcome, covariate=before.clip(-x_cap, x_cap))


def grouped(units, tiers, by, variants, minimum):
    """Each unit's group, and each group's platform units."""
    if by is None:
        return np.zeros(len(units), int), {0: 0}
    if by == "stratum":
        runs = [number for number, (_, run) in enumerate(groupby(tiers["stratum"])) for _ in run]
        member_of_tier, population = np.array(runs), tiers["population_units"].to_numpy()
        member = member_of_tier[tier_of(units["pre_value"], tiers)]
    else:
        member_of_tier, population = np.arange(TOP_TIER + 1), np.zeros(TOP_TIER + 1)
        member = units["forecast_tier"].to_numpy()
    in_arm = [(units["variant"] == variant).to_numpy() for variant in variants]
    viable = [m for m in np.unique(member) if all((member[arm] == m).sum() >= minimum for arm in in_arm)]
    if not viable:
        return np.zeros(len(units), int), {0: 0}
    group = np.array([max((v for v in viable if v <= m), default=viable[0]) for m in range(len(population))])[member]
    return group, {v: population[member_of_tier == v].sum() * (group == v).sum() / (member == v).sum() for v in viable}


def corrected(z, skew):
    u = z + skew / 6
    return u * (1 + skew * u / 3) if skew * u >= 0 else 2 * u / (1 + math.sqrt(1 - 2 * skew * u))


def compare(groups, weights, control, treatment, alpha, power, estimates=None):
    """One test. `groups` holds, for each group, its adjusted outcomes by variant.

    `estimates` may give each variant's mean and that mean's variance in place of theirs.
    """
    arms = [[group[variant] for group in groups] for variant in (control, treatment)]
    n_c, n_t = (np.array([len(cell) for cell in arm]) for arm in arms)
    row = {"control_units": n_c.sum(), "treatment_units": n_t.sum()}
    if min(row.values()) < 2:
        return {**row, "status": "too_few_units"}
    m_c, m_t = (weights @ [cell.mean() for cell in arm] for arm in arms)
    v_c, v_t = (weights**2 @ [cell.var(ddof=1) / len(cell) for cell in arm] for arm in arms)
    if estimates:
        (m_c, v_c), (m_t, v_t) = estimates[control], estimates[treatment]
    effect, error = m_t - m_c, math.sqrt(v_t + v_c)
    if not error > 1e-10 * (abs(m_c) + abs(m_t)):
        return {**row, "status": "no_variance"}

    pooled = [np.concatenate(list(group.values())) for group in groups]
    variance = np.array([values.var(ddof=1) for values in pooled])
    third = np.array([np.mean((values - values.mean()) ** 3) for values in pooled])
    skew = sum(weights**3 * third * (1 / n_t**2 - 1 / n_c**2)) / sum(weights**2 * variance * (1 / n_t + 1 / n_c)) ** 1.5
    skew = np.clip(skew, -0.5, 0.5)
    z = corrected(effect / error, skew)
    # Found by search, so that the closed form of the inverse is put to the test too.
    q = stats.norm.isf(alpha / 2)
    high, low = (optimize.brentq(lambda t, to=to: corrected(t, skew) - to, -50, 50, xtol=1e-14) for to in (q, -q))

    def fieller(t):
        if not m_c > abs(t) * math.sqrt(v_c):
            return np.nan
        root = math.sqrt(m_c**2 * v_t + m_t**2 * v_c - t**2 * v_t * v_c)
        return (m_t * m_c - t * root) / (m_c**2 - t**2 * v_c) - 1

    baseline = abs(m_c) if abs(m_c) > 1e-12 else np.nan
    return row | {
        "status": "ok",
        "control_mean": m_c,
        "treatment_mean": m_t,
        "effect": effect,
        "std_error": error,
        "effect_lower": effect - high * error,
        "effect_upper": effect - low * error,
        "lift": effect / baseline,
        "lift_lower": fieller(high),
        "lift_upper": fieller(low),
        "z_score": effect / error,
        "corrected_z_score": z,
        "p_value": 2 * stats.norm.sf(abs(z)),
        "relative_mde": (max(high, -low) + stats.norm.ppf(power)) * error / baseline,
        "skew": skew,
    }


def analyse(units, tiers, variants, winsor_percentile=0.99999, minimum=10, alpha=0.05, power=0.8, **forecasting):
    """The rows of `poststrat__results` for one experiment and metric. The first variant is the control.

    `units` has variant, y, x and pre_value; a ratio also has the denominators d and x_d, and any other metric the
    columns of a Forecast. Each row says whether it `was_default`, as it is under `poststrat_method: post_stratified`.
    """
    is_ratio = "d" in units
    values = {False: outcomes(units, 1), True: outcomes(units, winsor_percentile)}
    labels = units["variant"].to_numpy()
    rows, primary = [], "post_stratified_exposed" if is_ratio else "post_stratified"
    if not is_ratio:
        fit = Forecast(units, is_capped=winsor_percentile < 1, **forecasting)
        units = units.assign(forecast_tier=fit.tier)
        values["forecast"] = units.assign(outcome=fit.capped, covariate=fit.forecast)
        adjusted, estimates, muted = fit.arms()
        group = {variant: adjusted.get(variant, np.zeros(0)) for variant in variants}
        for variant in variants[1:]:
            test = compare([group], np.ones(1), variants[0], variant, alpha, power, estimates)
            rows.append({"variant": variant, "method": "forecast", "groups": 1, "muted_share": muted, **test})
    for method, (is_capped, by, uses_cuped, weighted_by) in METHODS.items():
        if is_ratio and weighted_by != "analysed":
            continue
        group, platform_units = grouped(units, tiers, by, variants, minimum)
        groups, sizes, precisions = [], [], []
        used = values.get(by, values[is_capped])
        muted = (
            np.nan
            if is_ratio or by == "forecast"
            else 1 - used["outcome"].abs().sum() / (units["y"].abs().sum() or np.nan)
        )
        for number in platform_units:
            y, x = (used[column].to_numpy()[group == number] for column in ("outcome", "covariate"))
            theta = np.cov(x, y)[0, 1] / x.var(ddof=1) if uses_cuped and above(x.max(), x.min()) else 0
            adjusted = y - theta * (x - x.mean())
            groups.append({variant: adjusted[labels[group == number] == variant] for variant in variants})
            sizes.append(len(y))
            mean, variance = adjusted.mean(), adjusted.var(ddof=1) if len(y) > 1 else 0
            precisions.append(len(y) * mean / max(variance, mean**2 / 4) if mean > 0 else 0)
        platform = list(platform_units.values())
        weights = {"analysed": sizes, "platform": platform if any(platform) else sizes, "precision": precisions}
        weights = np.array(weights[weighted_by]) / (sum(weights[weighted_by]) or np.nan)
        if weighted_by == "platform" and above(weights / sizes * sum(sizes), 2).any():
            primary = "post_stratified_exposed"
        for variant in variants[1:]:
            test = compare(groups, weights, variants[0], variant, alpha, power)
            if is_ratio and not all(units["d"][labels == arm].sum() > 0 for arm in (variants[0], variant)):
                test = {key: test[key] for key in ("control_units", "treatment_units")} | {"status": "too_few_units"}
            rows.append({"variant": variant, "method": method, "groups": len(groups), "muted_share": muted, **test})

    results = pd.DataFrame(rows).reindex(columns=["variant", "method", "status", "groups", "skew", *NUMBERS])
    raw = results[results["method"] == "raw"].set_index("variant").loc[results["variant"]].reset_index()
    error_ratio = results["std_error"] / raw["std_error"]
    scale = (results["control_mean"] / raw["control_mean"]).where(results["lift"].notna() & raw["lift"].notna())
    results["variance_reduction"] = 1 - (error_ratio / scale) ** 2
    results["unscaled_variance_reduction"] = 1 - error_ratio**2
    results.loc[results["method"] == "precision_weighted", IN_MONEY] = np.nan
    return results.assign(
        is_primary_method=results["method"] == (primary if is_ratio else "forecast"),
        was_default=results["method"] == primary,
    )
