"""Shapes so large that their powers and factorials leave float64."""

import mpmath
import numpy as np
import pytest
import scipy.integrate
import scipy.stats
import sympy as sp

import mellinsym as ms


@pytest.mark.parametrize("shape", [1000, 10**5, 10**7])
def test_a_nearly_constant_error_has_the_right_transform(shape):
    point = 1 + 3j
    with mpmath.workdps(40):
        ratio = mpmath.loggamma(shape + mpmath.mpc(point) - 1) - mpmath.loggamma(shape)
        expected = complex(mpmath.exp(ratio - (point - 1) * mpmath.log(shape)))
    assert ms.mellin(ms.Gamma(shape, 1 / shape))(point) == pytest.approx(expected, rel=1e-10)


def test_a_nearly_constant_error_gives_the_estimate_of_direct_observations():
    y = np.random.default_rng(0).gamma(3, 1, 500)
    # Without error, the U-statistic of ∫S² has the kernel min(y, y').
    direct = np.minimum.outer(y, y)[~np.eye(len(y), dtype=bool)].mean()
    result = ms.estimate(y, error=ms.Gamma(1e5, 1e-5), functional=ms.SurvivalNorm(), cutoff=3)
    assert result.value == pytest.approx(direct, rel=1e-3)


def test_a_fitted_location_on_the_log_scale():
    mu, b = 1.15761234567, 0.39612345678
    assert float(ms.LogLaplace(mu, b).moment(1)) == pytest.approx(np.exp(mu) / (1 - b**2))


def test_moments_of_long_parameters_are_plain_numbers():
    shape, scale = sp.Rational("2.3456789"), sp.Rational("0.7123")
    assert ms.Gamma(1000, 1).moment(1) == 1000
    assert ms.Gamma(shape, scale).moment(2) == shape * (shape + 1) * scale**2


@pytest.mark.parametrize("shapes", [(700, 900), (500, 0.05)])
def test_the_survival_norm_of_large_shapes(shapes):
    law = scipy.stats.beta(*shapes)
    edges = law.ppf([1e-15, 0.01, 0.5, 0.99])
    expected = scipy.integrate.quad(lambda u: law.sf(u) ** 2, 0, 1, points=edges[edges < 1])[0]
    check = ms.check_plancherel(ms.Beta(*shapes), ms.SurvivalNorm())
    assert float(check.space_side) == pytest.approx(expected, rel=1e-7)


def test_a_long_pole_beside_a_gaussian():
    shape, law = 3.2738605, ms.Pareto(12, 3.2738605) * ms.LogNormal(-1, 0.39)
    v = (np.log(5 / 12) + 1) / 0.39
    tail = np.exp(shape * 0.39 * (shape * 0.39 / 2 - v)) * scipy.stats.norm.cdf(v - shape * 0.39)
    assert law.survival.has(sp.erfc)
    assert float(law.density.subs(ms.abc.x, 5)) == pytest.approx(shape * tail / 5)


def test_an_inverse_keeps_the_decimals_that_were_typed():
    density = (ms.Weibull(12, 1.2345678) * ms.Beta(2, 1)).density
    assert "uppergamma(1 - 2/1.2345678," in str(density)
