import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special

import mellinsym as ms
from mellinsym.abc import x
from mellinsym.parsing import parse
from mellinsym.symbolic.pieces import Piece
from mellinsym.symbolic.regions.parameters import Region
from mellinsym.transforms.strip import absolute_strip

PI = sp.pi


def assert_same_log(actual, expected, tolerance):
    assert abs(np.exp(actual - complex(expected)) - 1) < tolerance


@pytest.mark.parametrize(
    ("law", "formula"),
    [
        (ms.Gamma(300, 1), lambda s: mpmath.gamma(s + 299) / mpmath.gamma(300)),
        (ms.LogNormal(0, 0.01), lambda s: mpmath.exp((s - 1) ** 2 / 20000)),
        (ms.HalfCauchy(), lambda s: 1 / mpmath.sin(mpmath.pi * s / 2)),
        (ms.Beta(200, 300.5), lambda s: mpmath.beta(s + 199, 300.5) / mpmath.beta(200, 300.5)),
        (ms.Uniform(1, 1 + 2**-20), lambda s: ((1 + mpmath.mpf(2) ** -20) ** s - 1) / s * 2**20),
        (ms.HalfLogistic(), lambda s: 2 * mpmath.gamma(s) * mpmath.altzeta(s - 1)),
        (ms.GaussianInverse(1, 2), lambda s: mpmath.besselk(s - 1.5, 2) / mpmath.besselk(0.5, 2)),
        (ms.Exponential(1) + 1, lambda s: mpmath.e * mpmath.gammainc(s, 1)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_log_space_from_the_real_axis_to_far_out(law, formula):
    points = 1.25 + 2j * np.pi * np.array([0, 1e-9, -0.3, 7, 100, 1000])
    with mpmath.workdps(40):
        for point, actual in zip(points, ms.mellin(law).log(points), strict=True):
            assert_same_log(actual, mpmath.log(formula(mpmath.mpc(point))), 2e-11)


def test_many_points_of_a_slow_transform_agree_with_single_ones():
    pair = ms.mellin(ms.GaussianInverse(1, 2))
    points = 1.5 + 1j * np.linspace(3, 6, 400)  # across a zero
    for point, actual in list(zip(points, pair.log(points), strict=True))[::9]:
        assert_same_log(
            actual, mpmath.log(mpmath.besselk(point - 1.5, 2) / special.kv(0.5, 2)), 2e-11
        )


@pytest.mark.parametrize(
    ("formula", "point", "limit"),
    [
        ("Piecewise((1, (x > 1/2) & (x < 3/2)), (0, True))", 0, sp.log(3)),
        ("Max(0, 1 - Abs(x - 1))", 0, 2 * sp.log(2)),
        ("exp(-x) - exp(-2*x)", 0, sp.log(2)),
        ("1/(1 + x + x**2)", 1, 2 * PI / sp.sqrt(27)),
        ("sin(x)/x", 1, PI / 2),
        ("400*pi**2*x**2/(1600*pi**4*x**4 - 796*pi**2*x**2 + 100)", 1, sp.S(5) / 2),
    ],
)
def test_removable_singularities(formula, point, limit):
    pair = ms.mellin(parse(formula))
    assert pair(point + np.array([0, 1e-14, 1e-14j])) == pytest.approx(float(limit), rel=1e-12)
    assert abs((pair.at(point) - limit).evalf(30)) < 1e-25


def test_shapes_and_limits_of_a_call():
    pair = ms.mellin(ms.Gamma(300, 1))
    assert pair(np.ones((2, 3))).shape == (2, 3) and np.ndim(pair(1)) == 0
    assert pair([]).shape == (0,)
    with pytest.raises(ms.AccuracyError, match=r"Use \.log"):
        pair(400)
    with pytest.raises(ms.AssumptionError, match="outside the strip -299 < Re z < oo"):
        pair([1, -300])
    with pytest.raises(ms.AssumptionError, match="c = -299 is outside"):
        pair.along(-299)


def test_a_bessel_wave_narrows_the_strip_by_its_amplitude():
    """J₀(x)² is 1 at the origin and averages 1/(πx) far out."""
    assert absolute_strip((Piece(sp.besselj(0, x) ** 2 / (1 + x)),), Region()) == (0, 2)


def test_a_value_where_the_poles_of_a_g_function_and_a_gamma_cancel():
    pair = ms.mellin(sp.exp(-sp.sqrt(x)) * sp.sin(x) ** 2 / x**2)
    mass = integrate.quad(lambda u: 2 * np.exp(-u) * np.sin(u**2) ** 2 / u**3, 0, 25, limit=500)[0]
    assert float(pair.at(1)) == pytest.approx(mass, rel=1e-7)


def test_a_value_by_quadrature_has_only_true_digits():
    pair = ms.mellin(sp.exp(-x) * sp.erf(x) / (1 + x))
    with mpmath.workdps(45):  # by the trapezoid rule, on a ray where less cancels
        points = [mpmath.exp(mpmath.mpc(j, 10) / 32) for j in range(-42 * 32, 5 * 32)]
        terms = (at ** (1 + 30j) * mpmath.exp(-at) * mpmath.erf(at) / (1 + at) for at in points)
        expected = mpmath.fsum(terms) / 32
        assert not pair.closed_form
        assert abs(mpmath.mpmathify(pair.at(1 + 30 * sp.I)) / expected - 1) < 1e-28
    with pytest.raises(ms.AccuracyError, match="too small"):
        pair.at(1 + 300 * sp.I)
