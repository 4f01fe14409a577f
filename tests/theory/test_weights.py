"""Spectral weights that jump, vanish or are unbounded."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate

import mellinsym as ms
from mellinsym.abc import t


def model(weight):
    return ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1), ms.SpectralNorm(weight, c=1))


def ring(lower, upper, outside=0):
    return sp.Piecewise((1, (abs(t) > lower) & (abs(t) < upper)), (outside, True))


def theta(lower, upper):
    return 2 * integrate.quad(lambda at: 1 / (1 + (np.pi * at) ** 2), lower, upper)[0]


@pytest.mark.parametrize(("lower", "upper", "outside"), [(0, 1, 0), (1, 1.02, 0), (0.3, 1, 0.001)])
def test_a_band(lower, upper, outside):
    banded = model(ring(lower, upper, outside))
    inside = (1 - outside) * theta(lower, upper)
    assert float(banded.theta) == pytest.approx(inside + outside, rel=1e-10)
    assert banded.truncated(2) == pytest.approx(inside + outside * theta(0, 2), rel=1e-10)
    assert banded.delta_sup(2) == pytest.approx((1 + (2 * np.pi * upper) ** 2) ** 2, rel=1e-14)
    risk = banded.risk(200, 2)
    assert risk.squared_bias == pytest.approx((outside * theta(2, np.inf)) ** 2, rel=1e-8)
    estimates = ms.estimate_path(
        banded.sample((3000, 200), rng=0),
        error=banded.error,
        functional=banded.functional,
        cutoffs=2,
    )
    squares = (estimates - float(banded.theta)) ** 2
    assert abs(squares.mean() - risk.mse) < 4 * squares.std() / np.sqrt(squares.size)


def test_a_pole_of_the_weight_is_not_integrated_through():
    assert model(1 / t**2).theta == sp.oo
    assert (
        model(1 / sp.sqrt(abs(t))).delta_sup(1) == model(1 / (t**2 - 1) ** 2).delta_sup(2) == np.inf
    )


def test_a_gaussian_weight_has_oracles_but_no_rate():
    gaussian = model(sp.exp(-(t**2)))
    assert gaussian.oracle(500, "worst_case").cutoff > 0
    with pytest.raises(ms.AssumptionError, match="like a power of t"):
        gaussian.rate()


def test_a_huge_shape_is_not_written_out():
    check = ms.check_plancherel(ms.Gamma(10**6, 1), ms.DensityNorm())
    assert float(check.value) == pytest.approx(1 / (2 * np.sqrt(np.pi * 10**6)), rel=1e-6)


def test_the_estimator_sees_a_narrow_band():
    narrow, y = model(ring(1.1, 1.1001)), [0.21, 0.47]
    target = {"error": narrow.error, "functional": narrow.functional}
    turn = 2 * np.pi * 1.10005
    expected = 2e-4 * np.cos(turn * np.log(y[0] / y[1])) * (1 + turn**2)
    assert ms.estimate_path(y, cutoffs=2, **target) == pytest.approx(expected, rel=1e-6)
    result = ms.estimate(narrow.sample(100, rng=0), cutoff=0.6, **target)
    high = result.confidence_interval(within=ms.OrdinarySmooth(1), radius=2)[1]
    assert high == pytest.approx(4 / (1 + 1.1**2))
    with pytest.raises(ValueError, match="zero up to the cut-off"):
        ms.goodness_of_fit(y, null=narrow.signal, **target)


def test_a_pole_of_the_weight_can_make_the_integrals_infinite():
    def model(power):
        return ms.Model(ms.Gamma(3, 1), ms.Beta(3, 1), ms.SpectralNorm(abs(t) ** power, c=1))

    mild, severe = model(-0.5), model(-2)
    assert mild.mse(500, 1) < mild.risk_bound(500, 1) == mild.delta(1) == np.inf
    assert severe.truncated(1) == severe.risk(500, 1).linear == np.inf


DIP = ((t - 1) ** 2 + 0.01) * ((t + 1) ** 2 + 0.01)  # which is (t² - 0.99)² + 0.04


@pytest.mark.parametrize(
    ("weight", "cutoff", "highest"),
    [((t**2 - 1) ** 2, 0.9, 1), (DIP, 0.9, 1.01**2), (1 / DIP, 1.5, 25)],
)
def test_the_supremum_of_a_weight_whose_factors_turn_away_from_zero(weight, cutoff, highest):
    noiseless = ms.Model(ms.Beta(2, 1), 1, ms.SpectralNorm(weight, c=1))
    assert noiseless.delta_sup(cutoff) == pytest.approx(highest**2, rel=1e-13)


def test_no_closed_supremum_where_a_parameter_may_put_a_zero_into_the_weight():
    shift = sp.Symbol("r", real=True)
    with pytest.raises(ValueError, match="may peak inside"):
        model((t**2 + shift) ** 2).delta_sup(1)
