import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

import mellinsym as ms
from mellinsym.abc import x

POINTS = np.array([0.2, 0.7, 1.9])


def test_the_product_of_two_uniforms():
    law = ms.Uniform(0, 1) * ms.Uniform(0, 1)
    assert law.density == sp.Piecewise((-sp.log(x), x < 1), (0, True))
    assert law.sf(0.5) == pytest.approx(0.5 + 0.5 * np.log(0.5))


@pytest.mark.parametrize(
    ("law", "same"),
    [
        (3 * ms.Gamma(2, 1), stats.gamma(2, scale=3)),
        (np.float64(3) * ms.Gamma(2, 1) / 2, stats.gamma(2, scale=1.5)),
        (1 / ms.Gamma(3, 1), stats.invgamma(3)),
        (ms.Exponential(1) ** 0.4, stats.weibull_min(2.5)),
        (ms.Beta(3, 1) ** -1, stats.pareto(3)),
        (ms.Gamma(2.5, 1) / ms.Gamma(3, 1), stats.betaprime(2.5, 3)),
        (ms.Beta(2, 1.5) * ms.Gamma(3.5, 1), stats.gamma(2)),
        (ms.Beta(2, 1.5) * ms.Beta(3.5, 2), stats.beta(2, 3.5)),
        (ms.LogNormal(0, 0.3) * ms.LogNormal(1, 0.4), stats.lognorm(0.5, scale=np.e)),
        (ms.Pareto(1, 2) - 1, stats.lomax(2)),
        ((2 * ms.Exponential(1) + 0.5) * 1, stats.expon(0.5, 2)),
        (ms.Mixture([ms.Uniform(0, 1), stats.uniform(1, 3)], [0.25, 0.75]), stats.uniform(0, 4)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_identities_between_laws(law, same):
    assert law.pdf(POINTS) == pytest.approx(same.pdf(POINTS), rel=1e-11)
    assert law.sf(POINTS) == pytest.approx(same.sf(POINTS), rel=1e-10)
    assert float(law.moment(1)) == pytest.approx(same.mean())
    assert (float(law.support.inf), float(law.support.sup)) == same.support()
    assert stats.kstest(law.sample(3000, rng=1), same.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("signal", "error"),
    [
        (stats.weibull_min(3), stats.gamma(4, scale=0.25)),
        (stats.gamma(2.5), stats.lognorm(0.4)),
        (stats.gamma(2.5), stats.beta(2, 2.5)),
        (stats.lognorm(1), stats.pareto(1)),
        (stats.gompertz(1), stats.beta(2, 1)),
    ],
    ids=lambda law: law.dist.name,
)
def test_products_are_convolutions(signal, error):
    law = ms.as_distribution(signal) * error
    for point in POINTS:
        density, survival = (
            integrate.quad(lambda u, f=f: f(u) * error.pdf(u), *error.support(), epsabs=1e-12)[0]
            for f in (
                lambda u, y=point: signal.pdf(y / u) / u,
                lambda u, y=point: signal.sf(
                    min(y / u, 500 if signal.dist.name == "gompertz" else np.inf)
                ),
            )
        )
        assert (law.pdf(point), law.sf(point)) == pytest.approx((density, survival), rel=1e-7)


def test_a_tail_that_sympy_writes_as_a_cancelling_difference():
    law, point = ms.LogNormal(0, 0.5) * ms.Pareto(1, 2), 1e-3
    expected = integrate.quad(
        lambda u: stats.lognorm(0.5).pdf(point / u) * 2 / u**4, 1, 3, epsabs=0
    )[0]
    assert law.pdf(point) == pytest.approx(expected, rel=1e-8, abs=0)


def test_the_strip_of_a_ratio_and_substitution():
    a = sp.Symbol("a", positive=True)
    ratio = ms.Beta(a, 1) / ms.Gamma(3, 1) ** 2
    assert ms.mellin(ratio).strip == (1 - a, sp.Rational(5, 2))
    assert ratio.subs(a, 2).moment(1) == sp.Rational(1, 3)
    assert ms.mellin(ratio).subs(a, 2)(2) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda law: -2 * law, "positive number only, not -2"),
        (lambda law: law**0, "non-zero"),
        (lambda law: law - 1, "no mass at or below 0"),
        (lambda law: law * ms.Weibull(1, 2) + 1, "no density in named functions"),
        (lambda law: law + law, "not added"),
        (lambda law: ms.Mixture([law, law], [0.5, 0.6]), "sum to 1"),
        (lambda law: ms.Mixture([law, law], [1.5, -0.5]), "non-negative"),
        (lambda law: ms.Mixture([law], [0.5, 0.5]), "1 components but 2 weights"),
        (lambda law: ms.Mixture(law), "list of laws"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        make(ms.Gamma(2, 1))


def test_a_power_acts_on_the_scale_too():
    law = 2 * ms.Gamma(5, 1)
    assert (law**3).moment(1) == 2**3 * 5 * 6 * 7
    assert (1 / law).moment(1) == sp.Rational(1, 2 * 4)


def test_both_tails_of_a_heavy_product_without_a_closed_density():
    law, factor = ms.Lomax(0.5, 1) * ms.LogNormal(0, 0.5), stats.lognorm(0.5)
    assert law.pieces is None
    points = np.array([1e-3, 2, 1e6])
    tails = np.array([factor.expect(lambda u, at=at: (1 + at / u) ** -0.5) for at in points])
    assert law.sf(points) == pytest.approx(tails)
    assert law.cdf(points) == pytest.approx(1 - tails)


def test_one_logarithm_does_not_save_the_moment_on_the_edge_of_the_strip():
    """The survival function is e/(x log x), whose integral grows like log log x."""
    density = -(sp.E / (x * sp.log(x))).diff(x)
    law = ms.as_distribution(sp.Piecewise((density, x > sp.E), (0, True)))
    assert law.moment(1) == sp.oo


def test_a_removable_pole_beside_a_transform_by_quadrature():
    law = ms.Uniform(1, 2) * (ms.Gompertz(1, 1) + 1)
    expected = np.log(2) * stats.gompertz(1, loc=1).expect(lambda y: 1 / y, ub=6)
    assert float(law.moment(-1)) == pytest.approx(expected, rel=1e-9)
    assert law.transform([0, 1e-13]) == pytest.approx([expected] * 2, rel=1e-9)


def test_a_mixture_without_a_density_keeps_a_finite_moment_on_the_edge():
    """The survival function e/(x log² x) gives the mean e + e."""
    density = -(sp.E / (x * sp.log(x) ** 2)).diff(x)
    heavy = ms.as_distribution(sp.Piecewise((density, x > sp.E), (0, True)))
    light = ms.Gamma(2, 1) * ms.Weibull(1, sp.sqrt(2))
    mean = ms.Mixture([heavy, light]).moment(1).xreplace({heavy.moment(1): 2 * sp.E})
    assert float(mean) == pytest.approx(np.e + stats.weibull_min(2**0.5).mean())
    assert (heavy * ms.Pareto(1, 1)).moment(1) == sp.oo
