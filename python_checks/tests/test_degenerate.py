"""Tiny experiments with few payers or constant values never get a test, and so a verdict, from rounding."""

from fractions import Fraction

import numpy as np
import pytest

from support.cases import Cases, Readout, where

AMOUNTS = [0.1, 0.7, 9, 95, 19.99, 1 / 3, 1e6 + 0.1]


def draw(random):
    """The arms' pre-period values and outcomes: the same for everyone, but for up to two payers."""
    size = random.choice([2, 3, 12, 100])
    values = np.empty((2, 2 * size))
    values[:] = random.choice([0, 0, 0, *AMOUNTS[:3]], (2, 1))
    for payer in random.choice(2 * size, random.integers(3), replace=False):
        values[:, payer] = random.choice([0, *AMOUNTS], 2)
    return values.reshape(2, 2, size)


def varies_after_cuped(before, after):
    """In exact arithmetic."""
    x, y = (np.vectorize(Fraction)(values) for values in (before, after))
    x = x - x.sum() / x.size
    theta = (x * y).sum() / (x * x).sum() if x.any() else 0
    return any(len(set(arm)) > 1 for arm in y - theta * x)


@pytest.fixture(scope="module")
def drawn():
    random = np.random.default_rng(12)
    lone_payer = np.zeros((2, 2, 100))
    lone_payer[:, 1, 0] = 9, 95
    return {"lone_payer": lone_payer} | {f"drawn_{number}": draw(random) for number in range(300)}


@pytest.fixture(scope="module")
def readout(module_project, drawn):
    cases = Cases()
    for name, (before, after) in drawn.items():
        cases.add(name, *after, before=list(before))
    return Readout(cases.load(module_project).build())


def test_a_lone_payer_whom_the_pre_period_explains_decides_nothing(readout):
    assert readout.result("lone_payer", "post_stratified").status == "no_variance"
    assert readout.decision("lone_payer").verdict == "inconclusive"


def test_two_payers_among_many_units_never_decide(readout, drawn):
    many = [name for name, values in drawn.items() if values.shape[-1] > 10]
    assert set(readout.decisions[readout.decisions.experiment_id.isin(many)].verdict) == {"inconclusive", "invalid"}


def test_cuped_has_a_test_only_where_exact_arithmetic_leaves_variance(readout, drawn):
    tested = set(where(readout.results, method="cuped", status="ok").experiment_id)
    varying = {name for name, values in drawn.items() if varies_after_cuped(*values)}
    assert tested <= varying
    assert 50 < len(tested) < len(drawn) - 50


def test_no_method_has_an_error_of_the_size_of_rounding(readout, drawn):
    tested = readout.results.dropna(subset="std_error")
    largest = tested.experiment_id.map({name: after.max() for name, (_, after) in drawn.items()})
    assert tested[tested.std_error < 1e-14 * largest].empty
