"""Ball arithmetic against mpmath, which shares no code with it."""

import flint
import mpmath
import numpy as np
import pytest
import sympy as sp

from mellinsym.abc import x, z
from mellinsym.errors import AccuracyError
from mellinsym.numerics import compile_balls, compile_log, precise_value, working_precision
from mellinsym.numerics.balls import _FUNCTIONS

THIRD = sp.Rational(1, 3)
ORDERED = [sp.besseli, sp.besselj, sp.besselk, sp.bessely, sp.uppergamma, sp.lowergamma, sp.expint]
SEVERAL = {
    **{function: function(z, 2 + THIRD) for function in ORDERED},
    sp.Add: z + THIRD,
    sp.Mul: z * THIRD,
    sp.Pow: (z + 1) ** z,
    sp.Max: sp.Max(sp.re(z), sp.im(z)),
    sp.Min: sp.Min(sp.re(z), sp.im(z)),
    sp.floor: sp.floor(5 * z),
    sp.beta: sp.beta(z, THIRD),
    sp.zeta: sp.zeta(z, THIRD) + sp.zeta(z),
    sp.lerchphi: sp.lerchphi(THIRD, z, 2),
    sp.polylog: sp.polylog(z, -2),
    sp.polygamma: sp.polygamma(2, z),
}
BORROWED = [
    sp.hyper([z, THIRD], [z + 1], -3),
    sp.hyper([THIRD, 1 + THIRD], [z], -5),
    sp.hyper([z, 1, THIRD], [2, 3], -2),
    sp.hyper([z], [THIRD], 4),
    sp.meijerg([1 - z], [], [0, THIRD - z], [], 2),
    sp.meijerg([], [z], [THIRD, 1 - z], [], 2),
    sp.meijerg([], [], [THIRD, z, 1], [], 2),
    sp.LambertW(z),
]
CASES = [SEVERAL.get(f) or f(z) for f in _FUNCTIONS if f.__module__.startswith("sympy")]


@pytest.mark.parametrize("expr", CASES + BORROWED, ids=str)
def test_each_function_agrees_with_mpmath(expr):
    with working_precision(30) as mp:
        for point in (0.75 + 0.5j, 1.25 - 2j):
            exact = sp.nsimplify(point)
            expected = mp.convert(expr.xreplace({z: exact}).evalf(40))
            assert abs(precise_value(expr, z, point, mp) / expected - 1) < 1e-29


def test_bessel_k_of_complex_order_in_float64():
    rng = np.random.default_rng(0)
    real = np.r_[rng.normal(0, 8, 20), rng.integers(-8, 8, 20) / 2]
    with mpmath.workdps(30):
        for u in (sp.Rational(1, 1000), THIRD, 7, 100):
            orders = real + 1j * rng.choice([-1, 1], 40) * 10 ** rng.uniform(-8, 2.5, 40)
            for order, log in zip(orders, compile_log(sp.besselk(z, u), z)(orders), strict=True):
                assert abs(mpmath.exp(log) / mpmath.besselk(order, u) - 1) < 1e-11


@pytest.mark.parametrize(
    ("expr", "point", "value"),
    [
        (sp.sin(x) / x, 0, 1),
        ((1 - sp.cos(x)) / x**2, 1e-200, 0.5),
        ((sp.exp(x) - 1 - x - x**2 / 2) * 6 / x**3, 0, 1),
        (x * sp.log(x), 0, 0),
        (sp.exp(-1 / x), 0, 0),
        (sp.sin(sp.pi * x), 1, 0),
        (sp.exp(-sp.exp(x)), 1e30, 0),
        (x ** -sp.Rational(1, 20), 0, np.inf),
        (-sp.log(x), 0, np.inf),
    ],
    ids=str,
)
def test_cancellation_limits_zeros_and_poles(expr, point, value):
    with working_precision(20) as mp:
        found = precise_value(expr, x, point, mp)
    assert found == value or (value and abs(found - value) < 1e-19)


def test_what_has_no_value_is_refused():
    with working_precision(20) as mp, pytest.raises(AccuracyError, match="cannot be evaluated"):
        precise_value(sp.sin(1 / x), x, 0, mp)


def test_flints_precision_is_neither_used_nor_changed():
    with flint.ctx.workprec(8), working_precision(30) as mp:
        assert abs(precise_value(sp.gamma(z), z, 0.5, mp) ** 2 - mp.pi) < 1e-28
        assert flint.ctx.prec == 8


def test_a_huge_power_of_nearly_one_keeps_its_digits():
    logs = compile_log((1 + x / 10**14) ** -(10**14), x)([0.5, 2, 30])
    assert logs.real == pytest.approx([-0.5, -2, -30], rel=1e-12)


@pytest.mark.parametrize("function", [sp.besseli, sp.besselk])
def test_bessel_functions_of_a_huge_argument(function):
    with mpmath.workdps(30):
        expected = mpmath.log(getattr(mpmath, function.__name__)(5000, 2e9))
    assert compile_log(function(5000, x), x)(2e9).real == pytest.approx(float(expected), abs=1e-6)


@pytest.mark.parametrize("name", ["besseli", "besselk"])
@pytest.mark.parametrize("order", [0, 1, sp.Rational(4, 3), sp.Rational(-2, 3)])
def test_a_ball_of_a_modified_bessel_function_holds_the_values_at_its_ends(name, order):
    u = sp.Symbol("u")
    function = compile_balls(getattr(sp, name)(order, u), u)
    with flint.ctx.workprec(150), mpmath.workprec(300):
        for centre in (1.25, 20, 60):
            ball = function(flint.acb(flint.arb(centre, 2.0**-100))).real
            assert ball.rel_accuracy_bits() > 95
            for side in (-1, 1):
                value = getattr(mpmath, name)(
                    mpmath.mpmathify(order), centre + side * mpmath.mpf(2) ** -100
                )
                assert ball.contains(flint.arb(value))


@pytest.mark.parametrize(
    "series",
    [
        sp.hyper((-sp.Rational(3, 2), z), (z + 1,), sp.S.Half),
        sp.hyper((6, z), (z + 1,), -sp.Rational(7, 2)),
        sp.hyper((z, z), (z - sp.Rational(301, 3),), sp.Rational(1, 3)),
        sp.hyper((z, 1 - z), (sp.S.Half,), sp.Rational(4, 5)),
        sp.hyper((z,), (2 * z + 1,), -30),
        sp.hyper((1, 1, z), (2, z + 2), sp.Rational(19, 20)),
        sp.hyper((-2, z), (), 3),
    ],
)
def test_a_hypergeometric_series_in_floats(series):
    points = 0.7 + 1j * np.array([0, 0.3, 5, 60])
    expected = [complex(series.subs(z, point).evalf(20)) for point in points]
    assert np.exp(compile_log(series, z)(points)) == pytest.approx(expected, rel=1e-11, abs=0)


def test_parameters_are_broadcast_with_the_points():
    a = sp.Symbol("a")
    expr = sp.uppergamma(z, a) * (a**z - 1) / z + sp.hyper((a, z), (z + 2,), -1)
    points, values = np.array([0, 1 + 2j]), np.array([[0.5], [3], [np.nan]])
    found = np.exp(compile_log(expr, z, a)(points, values))
    for row, value in zip(found, (sp.S.Half, 3), strict=False):
        near = [sp.Rational(1, 10**20), 1 + 2 * sp.I]
        assert row == pytest.approx([complex(expr.subs({a: value, z: at}).n(20)) for at in near])
    assert np.isnan(found[2]).all()
