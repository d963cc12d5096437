"""The forecast in plain numpy, with a row for every unit: by sorting, numpy's least squares and scipy's root finder."""

import numpy as np
import pandas as pd
from scipy import optimize

DAY = pd.Timedelta(days=1)
TOP_TIER = 10


def above(value, threshold):
    return value > threshold + 1e-9 * (1 + abs(threshold))


def history(total_between, since, end, history_days=90):
    """The exposure and daily rates of units first exposed at `since`. `end` is the first moment after the window."""
    day = since.dt.floor("D")

    def monday(days_back):
        then = day - days_back * DAY
        return then - pd.to_timedelta(then.dt.day_of_week, "D")

    oldest = monday(history_days - 6)
    columns = {"exposure": (end - day) / DAY - 0.5}
    for name, first in {"past": oldest, "month": monday(28), "recent": monday(7)}.items():
        start = first.where(first > oldest, oldest)
        columns[name] = total_between(start, day) / ((day - start) / DAY).clip(lower=1)
    return pd.DataFrame(columns)


def next_after(values, count):
    """The largest positive value once `count` are left out, or infinity if none is."""
    return np.sort(values[values > 1e-9])[-count - 1] if count else np.inf


def few(values, one_in, counted=None):
    positive = int((values > 1e-9).sum())
    return next_after(values, min(max((positive if counted is None else counted) // one_in, 5), positive // 10))


def encoded(column, y, exposure):
    """A category as the typical daily outcome of its level, against that of all units."""

    def typical(rows):
        roots = (np.sign(y[rows]) * np.sqrt(abs(y[rows]))).sum()
        return roots * abs(roots) / max((y[rows] != 0).sum(), 1) / exposure[rows].sum()

    values, codes = np.zeros(len(y)), pd.factorize(column, use_na_sentinel=False)[0]
    for code, count in enumerate(np.bincount(codes)):
        if count >= max(50, len(y) / 100):
            values[codes == code] = typical(codes == code) - typical(codes >= 0)
    return values


def regress(columns, target):
    chosen = np.empty((len(target), 0))
    for column in columns:
        size = np.linalg.norm(column)
        left = column - chosen @ np.linalg.lstsq(chosen, column)[0]
        if left @ left > 1e-7 * size**2 and 20 * chosen.shape[1] < np.count_nonzero(target):
            chosen = np.column_stack([chosen, column / size])
    return chosen @ np.linalg.lstsq(chosen, target)[0]


class Forecast:
    """`units` has variant, y, exposure, recent, month and past. A numeric covariate is already centred."""

    def __init__(self, units, covariates=None, is_binary=False, is_capped=True):
        self.labels, self.y = units["variant"].to_numpy(), units["y"].to_numpy(float)
        exposure = units["exposure"].to_numpy(float)
        recent, month, past = (units[name].to_numpy(float) for name in ("recent", "month", "past"))
        if is_binary:
            recent, month, past = (rate / (1 + exposure * rate) for rate in (recent, month, past))
        rate = abs(month) + abs(past)
        daily = [past, 1, month, np.sign(rate), recent, np.sqrt(rate)]
        sizes = [(exposure * rate, None)]
        if covariates is not None:
            numbers = covariates.select_dtypes("number")
            for name, column in covariates.items():
                daily.append(column.fillna(0).to_numpy() if name in numbers else encoded(column, self.y, exposure))
                sizes += [(exposure * abs(daily[-1]), int((self.y != 0).sum()))] * (name in numbers)
            daily.append(numbers.isna().sum(axis=1).to_numpy())

        weight = np.ones(len(units))
        for size, counted in [] if is_binary else sizes:
            weight = np.minimum(weight, few(size, 200, counted) / size.clip(1e-30))
        self.z = weight * self.y
        cap = few(abs(self.z), 1000)
        self.cap = cap if is_capped and above(abs(self.z).max(), 1.5 * cap) else np.inf
        self.floor = max(few(abs(self.z), 10), self.cap / 10)
        self.capped = self.z.clip(-self.cap, self.cap)

        fitted = regress([weight, *(weight * exposure * term for term in daily)], self.capped)
        typical = abs(self.capped).mean()
        self.is_proportional = self.y.sum() > 0 and above(2 * self.capped.sum(), abs(self.capped).sum())
        self.forecast = np.maximum(fitted, typical / 100) if self.is_proportional else fitted
        edges = typical / 2 * np.exp(np.arange(9))
        is_top = above(rate, next_after(rate, int((rate > 1e-9).sum()) // 100)) | above(1, weight)
        self.tier = np.where(is_top, TOP_TIER, (fitted[:, None] > edges).sum(axis=1))

    def arm_cap(self, rows):
        z, expected = self.z[rows], self.forecast[rows].sum()
        if not self.is_proportional or np.isinf(self.cap):
            return self.cap

        def excess(cap):
            return z.clip(-cap, cap).sum() / expected - cap / self.cap

        higher = 2 * self.cap * abs(z).sum() / expected + 2 * self.floor
        for lower in [*np.sort(abs(z)[abs(z) > self.floor])[::-1], self.floor]:
            if excess(lower) >= 0:
                return optimize.brentq(excess, lower, higher, xtol=1e-300, rtol=1e-14)
            higher = lower
        return self.floor

    def arms(self):
        """Each arm's adjusted outcomes; its mean and that mean's variance, rescaled; and the muted share."""
        adjusted, kept, sliding = {}, np.zeros(len(self.y)), 0
        for variant in np.unique(self.labels):
            rows = self.labels == variant
            cap = self.arm_cap(rows)
            kept[rows] = self.z[rows].clip(-cap, cap)
            if self.is_proportional and above(cap, self.floor):
                sliding += kept[rows][above(abs(self.z[rows]), cap)].sum()
            theta = kept[rows].sum() / self.forecast[rows].sum() if self.is_proportional else 1
            adjusted[variant] = kept[rows] - theta * (self.forecast[rows] - self.forecast.mean())

        overall = np.concatenate(list(adjusted.values())).mean()
        share_kept = abs(kept).sum() / abs(self.y).sum() if self.y.any() else np.nan
        scale = self.y.mean() / overall if self.is_proportional else 1 / np.nan_to_num(share_kept, nan=1)
        stretch = scale / max(1 - sliding / kept.sum(), 0.1) if sliding else scale
        levels = {variant: values.mean() if self.is_proportional else 1 for variant, values in adjusted.items()}
        freedom = sum((len(adjusted[variant]) - 1) * level**2 for variant, level in levels.items())
        spread = sum(len(values) * values.var() for values in adjusted.values()) / (freedom or np.inf)
        estimates = {}
        for variant, values in adjusted.items():
            count = len(values)
            least = spread * (levels[variant] ** 2 + self.is_proportional * 2 * overall**2 * spread / count)
            short = self.forecast.mean() / self.forecast[self.labels == variant].mean() if self.is_proportional else 1
            variance = short * max(short * values.var() * count / max(count - 1, 1), least) * stretch**2 / count
            estimates[variant] = self.y.mean() + scale * (values.mean() - overall), variance
        return adjusted, estimates, 1 - share_kept
