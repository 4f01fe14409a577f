"""A model whose error is a constant, against quadrature in x and against simulation."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import mellinsym as ms
from mellinsym.abc import k, n
from mellinsym.theory import formulas

CUTOFF = 0.8


def kernel(first, second):
    """The estimator's term for a pair of observations: at c = 1/2 it is a sinc."""
    return 2 * CUTOFF * np.sinc(2 * CUTOFF * np.log(first / second)) / np.sqrt(first * second)


@pytest.mark.parametrize("unit", [1, 2.5, sp.pi])
def test_exact_risks_agree_with_quadrature_in_any_unit(unit):
    logs = np.linspace(-16, 4, 1500)
    points = np.exp(logs)
    mass = stats.gamma(3).pdf(points) * points * (logs[1] - logs[0])
    pairs = kernel(points[:, None], points)
    mean = mass @ pairs @ mass
    linear = mass @ (pairs @ mass) ** 2 - mean**2
    degenerate = mass @ pairs**2 @ mass - mean**2 - 2 * linear
    bias = 3 / 16 - mean

    model = ms.Model(ms.Gamma(3, 1), error=unit)
    mse = bias**2 + 4 * linear / 50 + 2 * degenerate / (50 * 49)
    assert float(model.mse(50, CUTOFF)) == pytest.approx(mse, rel=1e-8)
    mise = bias + (mass @ pairs.diagonal() - mean) / 50
    assert float(model.mise(50, CUTOFF)) == pytest.approx(mise, rel=1e-8)


def test_exact_risk_agrees_with_simulation():
    model = ms.Model(ms.Beta(5, 2), error=3)
    x = model.sample((20_000, 10), rng=0) / 3
    pairs = kernel(x[:, :, None], x[:, None, :])
    estimates = (pairs.sum(axis=(1, 2)) - np.einsum("rii->r", pairs)) / 90
    squares = (estimates - float(model.theta)) ** 2
    assert abs(squares.mean() - model.mse(10, CUTOFF)) < 4 * stats.sem(squares)


@pytest.mark.parametrize("signal", [ms.LogNormal(0, 0.05), ms.Uniform(1, 1.1), ms.Beta(2, 1)])
def test_the_bound_holds_with_the_signals_constant(signal):
    model, cutoffs = ms.Model(signal, error=1), np.geomspace(0.05, 20, 40)
    for size in (2, 500):
        bound = model.risk_bound(size, cutoffs)
        assert np.isfinite(bound).all()
        assert (model.mse(size, cutoffs) <= bound).all()


def test_the_constant_is_the_signals():
    narrow = ms.Model(ms.Uniform(1, 1.1), error=1)
    assert float(narrow.c_phi) == pytest.approx(1 / np.log(1.1))
    assert {item.status for item in narrow.assumptions()} == {"holds"}
    careless = formulas.RISK_BOUND.subs(formulas.c_phi, 1)
    assert narrow.evaluate(careless, 2, 20) < narrow.mse(2, 20)


def test_an_unbounded_signal_has_a_risk_but_no_bound():
    model = ms.Model(ms.Beta(2, 0.75), error=1)
    assert model.mse(500, 2) < model.risk_bound(500, 2) == np.inf
    with pytest.raises(ms.AssumptionError, match=r"f·x.* is unbounded"):
        model.oracle(500, "bound")


def test_rates_and_leading_terms_are_the_classical_ones():
    model, density = ms.Model(ms.Beta(2, 1), error=2), stats.beta(2, 1).pdf
    square, cube = (integrate.quad(lambda x, p=p: density(x) ** p, 0, 1)[0] for p in (2, 3))
    assert float(model.asymptotics().variance) == pytest.approx(4 * (cube - square**2))
    assert model.rate().total == 1 / n
    assert ms.Model(ms.Beta(2, 0.625), error=1).rate().total == n ** sp.Rational(-2, 3)
    assert model.check(formulas.delta <= k).verdict == "refuted"


def test_a_uniform_signal_has_no_linear_part():
    model = ms.Model(ms.Uniform(1, 2), error=1)
    limit = model.asymptotics()
    assert limit.variance == 0
    assert float(limit.risk.subs(n, 10**5) / model.oracle(10**5).risk) == pytest.approx(1, abs=0.03)


def test_the_model_is_shown_and_pickled():
    model = ms.Model(ms.Beta(2, 1), error=0.5)
    assert "error=1/2" in repr(model)
    assert pickle.loads(pickle.dumps(model)) == model
    assert model.observed.support == sp.Interval(0, sp.S.Half)
    assert "not derived" not in ms.model_table({"none": model}, n=100).to_csv()


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (np.ones(5), "ErrorSample"),
        ([1.0, 2.0], "ErrorSample"),
        (None, "error=1"),
        (0, "positive"),
        (-2.0, "positive"),
        (np.inf, "finite"),
        (np.nan, "number"),
        (True, "number"),
        (1j, "positive"),
    ],
)
def test_other_errors_are_refused(error, message):
    with pytest.raises(ValueError, match=message):
        ms.Model(ms.Beta(2, 1), error=error)
