"""The parts of the study that its figures rest on."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from studies import page, rates
from studies.effects import Effect, treat
from studies.experiments import Setting, draw
from studies.logs import Synthetic
from studies.peer import capped_peer
from studies.platforms import HISTORY_DAYS, PRE_PERIOD_DAYS, Platform, pool
from studies.simulator import PEER, simulate
from support import reference, reference_forecast
from support.project import ROOT

PLATFORM = Platform(Synthetic("light", 200_000), "by activity")


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("alpha", rates.ALPHA),
        ("tail_percentile", Setting.tail_percentile),
        ("winsor_percentile", Setting.winsor_percentile),
        ("pre_period_days", PRE_PERIOD_DAYS),
        ("history_days", HISTORY_DAYS),
    ],
)
def test_the_study_uses_the_defaults_of_the_package(name, copy):
    settings = (ROOT / "macros" / "settings" / "settings.sql").read_text(encoding="utf-8")
    (default,) = re.findall(rf"'{name}': \(([\d.]+),", settings)
    assert copy == float(default)


@pytest.mark.parametrize(
    "effect",
    [Effect(on, lift) for on in ["amounts", "frequency", "payers", "small"] for lift in [-0.3, 0.1]]
    + [Effect("top 2%", -0.05, rest=0.3)],
)
def test_an_effect_has_the_stated_lift(effect):
    payers, random = pool(PLATFORM)[0], np.random.default_rng(1)
    treated = np.mean([treat(PLATFORM, effect, payers, random).sum() for _ in range(20)])
    assert treated / payers["outcome"].sum() - 1 == pytest.approx(effect.lift, abs=0.005)


def test_a_units_history_is_the_references():
    platform, start = Platform(PLATFORM.source, "at checkout"), pd.Timestamp("2026-03-02")
    log = platform.source.log().purchases
    events = log.assign(unit_id=log["unit"], value=log["amount"], event_at=start + pd.to_timedelta(log["time"], "D"))
    since = events[events["time"] >= 0].groupby("unit_id")["event_at"].min()
    end = start + pd.Timedelta(days=platform.days)
    theirs = reference_forecast.history(partial(reference.totals, events, "sum"), since, end)
    ours = pool(platform)[0][["exposure", "past_rate", "month_rate", "recent_rate", "outcome"]]
    theirs = theirs.assign(outcome=reference.totals(events, "sum", since, end))
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=1e-5)


def test_a_mirrored_run_swaps_the_arms_of_the_same_units():
    setting = Setting(PLATFORM, 5000, 2, mirrored=True)
    first, second = (draw(setting, run).groupby("arm")[["units", "outcome", "pre_value"]].sum() for run in range(2))
    assert first["units"].sum() == pytest.approx(5000, rel=0.05)
    assert first.to_numpy() == pytest.approx(second.to_numpy()[::-1])


def test_the_peer_and_the_compiled_stages_agree_with_dense_references():
    setting = Setting(PLATFORM, 60_000, 1, effect=Effect(lift=0.2))
    rows = draw(setting, 0)
    units = rows.loc[rows.index.repeat(rows["units"])].rename(columns=lambda name: name.removesuffix("_rate"))
    x, y = (
        units[name].clip(upper=units.loc[units[name] > 0, name].quantile(0.999))
        for name in ["own_pre_value", "outcome"]
    )
    adjusted = (y - stats.linregress(x, y).slope * x).groupby(units["arm"].to_numpy())
    welch = stats.ttest_ind(adjusted.get_group(2), adjusted.get_group(1), equal_var=False)
    assert capped_peer(rows, "own_pre_value")["z_score"] == pytest.approx(welch.statistic)

    means = reference_forecast.Forecast(units.assign(variant=units["arm"], y=units["outcome"])).arms()[1]
    assert rates.of(simulate(setting), "forecast")["lift"].item() == pytest.approx(means[2][0] / means[1][0] - 1)


def test_a_score_saves_traffic_on_new_users():
    new_users = Platform(Synthetic(units=200_000), "gradually", has_history=False, has_traits=True)
    setting = Setting(new_users, 20_000, 40, effect=Effect(lift=0.1), mirrored=True)
    plain, scored = simulate(setting), simulate(replace(setting, covariates="score"))
    for others in [rates.of(plain, "forecast"), rates.of(scored, PEER)]:
        assert rates.traffic_saved(rates.of(scored, "forecast"), others) > 1


def test_filling_a_page_keeps_the_blocks_that_were_not_run(tmp_path):
    path = tmp_path / "page.md"
    kept = "Text\n<!-- study: b -->\nkept\n<!-- end -->\n"
    path.write_text(f"<!-- study: a -->\nold\n<!-- end -->\n{kept}")
    page.fill(path, {"a": "new"})
    assert path.read_text() == f"<!-- study: a -->\n\nnew\n\n<!-- end -->\n{kept}"
    with pytest.raises(ValueError, match="no place marked for c"):
        page.fill(path, {"c": "lost"})
