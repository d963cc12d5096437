"""How often the verdicts are wrong on simulated heavy-tailed experiments.

With GUARDRAILS=full and `pytest -s` this runs at full size, and prints the daily looks of docs/checks.md.
"""

import os

import pandas as pd
from scipy import stats

from support.guardrail_trials import daily_looks, effect_experiments

IS_FULL = os.environ.get("GUARDRAILS") == "full"


def test_a_loss_among_top_spenders_goes_to_review_and_a_uniform_lift_does_not(project):
    effects = {"top -30%, rest +30%": (-0.3, 0.3), "top -30%, rest +10%": (-0.3, 0.1), "all +10%": (0.1, 0.1)}
    count = 10
    decisions = effect_experiments(project, effects, count, units=1_000_000)
    # A reason names the first guard that objects, and the lower two tiers come after the others.
    by_lower_tier = decisions.reason.str.contains("(?:second|third)-highest")
    decisions["outcome"] = decisions.verdict.mask(by_lower_tier, "review by a lower tier")

    # The limits are the 99% points of 6% false wins, 1% needless reviews and 90% true wins.
    is_uniform = decisions.effect == "all +10%"
    squeezed, uniform = decisions[~is_uniform], decisions[is_uniform]
    wins = (squeezed.verdict == "win").groupby([squeezed.effect, squeezed.primary_method]).sum()
    assert len(wins) == 4
    assert wins.max() <= stats.binom.ppf(0.99, count, 3 / 50)
    assert (squeezed.outcome == "review by a lower tier").any()
    assert (uniform.verdict == "review").sum() <= stats.binom.ppf(0.99, 2 * count, 1 / 100)
    assert (uniform.verdict == "win").sum() >= stats.binom.ppf(0.01, 2 * count, 90 / 100)


def test_daily_looks_keep_false_decisions_within_alpha(project):
    builds, each, days = (14, 70, 14) if IS_FULL else (1, 200, 4)
    count = builds * each
    looks = pd.concat(
        [daily_looks(project, each, 10_000, days, seed=3 + build).assign(build=build) for build in range(builds)],
        ignore_index=True,
    )
    looks["decided"] = looks.verdict.isin(["win", "loss"])
    looks["unadjusted"] = looks.p_value < 0.05
    trials = looks.groupby(["stopping_rule", "build", "trial"])[["decided", "unadjusted"]].any()
    ever = trials.groupby("stopping_rule").sum()
    print(ever, pd.crosstab(looks.stopping_rule, looks.verdict), sep="\n")

    assert len(looks) == 2 * count * days
    assert (looks.verdict == "invalid").mean() < 0.02
    assert not looks.decided[(looks.stopping_rule == "fixed") & (looks.look < days - 1)].any()
    assert ever.decided.max() <= stats.binom.ppf(0.99, count, 0.05)
    assert (ever.unadjusted > ever.decided).all()
