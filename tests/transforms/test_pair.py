import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

import mellinsym as ms
from mellinsym.abc import x, z
from mellinsym.parsing import parse
from mellinsym.transforms.contour import line_integral
from mellinsym.transforms.growth import absolute_strip
from mellinsym.transforms.pieces import Piece
from mellinsym.transforms.region import Region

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


@pytest.mark.parametrize(
    ("law", "decay"),
    [
        (ms.Beta(2, 1), ms.OrdinarySmooth(1)),
        (ms.Beta(2, 3.5), ms.OrdinarySmooth(3.5)),
        (ms.Triangular(1, 4, 2), ms.OrdinarySmooth(2)),
        (ms.Gamma(2.5, 1) + 1, ms.OrdinarySmooth(2.5)),
        (parse("Piecewise((exp(-log(x)**2), x > 1), (0, True))"), ms.OrdinarySmooth(1)),
        (ms.Beta(3, 1.5) * ms.Uniform(1, 2), ms.OrdinarySmooth(2.5)),
        (parse("Piecewise((exp(1 - x) - 1, x < 1), (0, True))"), ms.OrdinarySmooth(2)),
        (ms.Gamma(4, 0.25), ms.SuperSmooth(1, PI**2)),
        (ms.LogNormal(0, 0.5) ** 3, ms.SuperSmooth(2, 9 * PI**2 / 2)),
        (ms.Weibull(2, 3), ms.SuperSmooth(1, PI**2 / 3)),
        (ms.Lomax(3, 1) ** 2, ms.SuperSmooth(1, 4 * PI**2)),
        (ms.LogNormal(1, 0.5) * ms.Pareto(1, 3), ms.SuperSmooth(2, PI**2 / 2)),
        (parse("1/(1 + x + x**2)"), ms.SuperSmooth(1, 4 * PI**2 / 3)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_decay_is_derived_and_is_what_the_values_do(law, decay):
    pair = ms.mellin(law)
    assert pair.decay(1) == decay
    near, far = (size * np.linspace(1, 1.2, 7) for size in (50, 400))
    flat = [
        (
            pair.log(1 + 2j * np.pi * t).real
            + [float(sp.log(decay.growth.subs(ms.abc.t, at))) for at in t]
        ).max()
        for t in (near, far)
    ]
    # Beside an exponential, a power of t may remain.
    assert abs(flat[1] - flat[0]) < (0.7 if isinstance(decay, ms.OrdinarySmooth) else 12)


def test_zeros():
    log_uniform = ms.mellin(ms.Reciprocal(1, 4))
    assert log_uniform.zeros(1, 3) == pytest.approx(np.arange(1, 5) / np.log(4))
    assert log_uniform.zeros(1.01, 3).size == 0
    assert ms.mellin(ms.Reciprocal(1, 4) ** 2 * ms.Gamma(2, 1)).zeros(1, 0.5) == pytest.approx(
        [1 / np.log(16)]
    )
    first = mpmath.findroot(
        lambda t: mpmath.besselk(2j * mpmath.pi * t, 2).real, (0.68, 0.72), solver="bisect"
    )
    assert ms.mellin(ms.GaussianInverse(1, 2)).zeros(1.5, 0.8) == pytest.approx([float(first)])
    assert ms.mellin(ms.GaussianInverse(1, 2)).zeros(1.49, 0.8).size == 0
    # (z² - 2z + 5)·Γ(z) vanishes at 1 ± 2i.
    assert ms.mellin((x**2 - 3 * x + 5) * sp.exp(-x)).zeros(1) == pytest.approx([1 / np.pi])


@pytest.mark.parametrize(
    ("formula", "closed"),
    [
        ("x**(3/2)*exp(-2*x**3)", True),
        ("exp(-2/x)/x**3", True),
        ("Max(0, 1 - Abs(x - 1))", True),
        ("Piecewise((log(x)**(3/2)/x**3, x > 1), (0, True))", True),
        ("Piecewise((sqrt(x*(2 - x)), x < 2), (0, True))", True),
        ("Piecewise((exp(-x), x > 1), (0, True))", True),
        ("x/(1 + 2*x**2)**3", True),
        ("exp(-2*(log(x) - 1)**2)", True),
        ("erfc(log(x))", True),
        ("erfc(2*x)", True),
        ("besselk(1/3, 2*x)", True),
        ("exp(-x - 2/x)", True),
        ("1/(exp(x) + 1)", False),
        ("Piecewise((1/(1 + x), x < 1), (0, True))", False),
    ],
)
def test_inverse_gives_the_function_back(formula, closed):
    pair, points = ms.mellin(parse(formula)), np.array([0.3, 1.7, 2.6])
    inverse = ms.MellinPair(pair.expr, pair.strip, None, ()).inverse()
    assert inverse.closed_form == closed
    expected = [float(parse(formula).subs(x, point)) for point in points]
    assert inverse(points) == pytest.approx(expected, rel=1e-8, abs=0 if closed else 1e-9)


def test_the_strip_chooses_the_inverse():
    below, above = (
        ms.MellinPair(1 / z, ms.Strip(*ends), None, ()).inverse()
        for ends in ((sp.S.Zero, sp.oo), (-sp.oo, sp.S.Zero))
    )
    assert (below([0.5, 2]).tolist(), above([0.5, 2]).tolist()) == ([1, 0], [0, -1])


def test_a_numerical_inverse_refuses_a_point_next_to_a_jump():
    pair = ms.mellin(ms.Beta(2, 0.5) * ms.Beta(3, 0.25) ** 2)
    with pytest.raises(ms.AccuracyError, match="jump or kink"):
        pair.inverse()(1 - 1e-9)
    assert pair.inverse()(0.3) == pytest.approx(
        mpmath.quad(
            lambda u: (
                stats.beta(2, 0.5).pdf(float(0.3 / u**2)) * stats.beta(3, 0.25).pdf(float(u)) / u**2
            ),
            [0.3**0.5 + 1e-15, 0.8, 1 - 1e-15],
        ),
        rel=1e-3,
    )


@pytest.mark.parametrize("c", [-2, 2])
def test_the_envelope_of_a_bessel_transform_on_either_side_of_zero(c):
    _, exponential, power = map(float, ms.mellin(sp.exp(-x - 1 / x)).envelope(c))
    near, far = (
        float(mpmath.log(abs(mpmath.besselk(c + 2j * np.pi * t, 2)))) + exponential * t
        for t in (10, 40)
    )
    assert (near - far) / np.log(4) == pytest.approx(power, abs=0.01)


def test_a_bessel_wave_narrows_the_strip_by_its_amplitude():
    """J₀(x)² is 1 at the origin and averages 1/(πx) far out."""
    assert absolute_strip((Piece(sp.besselj(0, x) ** 2 / (1 + x)),), Region()) == (0, 2)


@pytest.mark.parametrize(
    "expr", [sp.gamma(z) / (sp.Rational(5, 2) - z), z**2 * sp.exp(z**2)], ids=["pole", "gaussian"]
)
def test_a_closed_inverse_is_the_contour_integral(expr):
    inverse = ms.MellinPair(expr, ms.Strip(sp.S.Zero, sp.S(2)), None, ()).inverse()
    integrand = sp.lambdify(z, expr * 1.7**-z, "mpmath")
    expected = mpmath.quad(lambda u: integrand(1 + 1j * u).real, [0, 2, 8, 30]) / mpmath.pi
    assert inverse.closed_form and inverse(1.7) == pytest.approx(float(expected), rel=1e-10)


def test_the_inverse_for_two_betas_is_their_convolution():
    inverse = ms.mellin(ms.Beta(2, 1.5) * ms.Beta(3.25, 2.5)).inverse()
    first, second = stats.beta(2, 1.5), stats.beta(3.25, 2.5)
    expected = second.expect(lambda u: first.pdf(0.3 / u) / u, lb=0.3)
    assert inverse.closed_form and inverse(0.3) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("part", "overlap"), [(sp.uppergamma, (2, sp.oo)), (sp.lowergamma, (0, 1))]
)
def test_two_truncated_exponentials_meet_on_their_overlap(part, overlap):
    found = line_integral(part(z, 1) * part(1 - z, 2), sp.S.Half, Region())
    assert float(found) == pytest.approx(float(sp.integrate(sp.exp(-2 * x), (x, *overlap))))
