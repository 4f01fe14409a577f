import pickle

import numpy as np
import pytest
import sympy as sp
from sympy import S, besseli, besselj, besselk, bessely, cos, exp, gamma, log, oo, pi, sin, sqrt

import mellinsym as ms
from mellinsym.abc import x, z

a, b = sp.symbols("a b", positive=True)
HALF, THIRD = S.Half, S(1) / 3
BELOW, psi, zeta = sp.Heaviside(1 - x), sp.polygamma, sp.zeta


def assert_same(inverse, function):
    for point in (S(3) / 10, S(17) / 7):
        expected = float(function.subs(x, point))
        assert float(inverse.expr.subs(x, point)) == pytest.approx(expected, rel=1e-12, abs=1e-15)
        assert inverse(float(point)) == pytest.approx(expected, rel=1e-10, abs=1e-15)


@pytest.mark.parametrize(
    ("transform", "strip", "function"),
    [
        (pi / sin(pi * z / 3), (3, 6), -3 / (x**3 * (1 + x**3))),
        (sp.factorial(z / 2) / (z * 5 ** (z / 2)), (0, oo), exp(-5 * x**2)),
        (sp.beta(z, 3), (0, oo), (1 - x) ** 2 * BELOW),
        (1 / ((z + 1) ** 2 + 4), (-1, oo), -x * sin(2 * log(x)) * BELOW / 2),
        (5 / ((z + 1) * (z**2 + 4)), (0, oo), (x - cos(log(x**2)) - sin(log(x**2)) / 2) * BELOW),
        (gamma(z) * cos(pi * z / 2), (-2, 0), cos(x) - 1),
        (gamma(z) * cos(z * sp.atan(2)) / 5 ** (z / 2), (0, oo), exp(-x) * cos(2 * x)),
        (2 * pi * cos(2 * z) / (z * sin(pi * z)), (-1, 0), log(1 + 2 * x * cos(2) + x**2)),
        (pi**2 / (1 + cos(pi * z)), (-1, 1), 2 * x * log(x) / (x**2 - 1)),
        (2 * pi**3 / sin(pi * z) ** 3, (0, 1), (pi**2 + log(x) ** 2) / (1 + x)),
        (pi / (z**2 * sin(pi * z)), (-1, 0), sp.polylog(2, -x)),
        (-gamma(z) * sin(pi * z / 2) / z, (0, 1), sp.Si(x) - pi / 2),
        (-gamma(z) * cos(pi * z / 2) / z, (0, 1), sp.Ci(x)),
        (gamma(z) / cos(pi * z), (0, HALF), exp(x) * sp.erfc(sqrt(x))),
        (gamma(z / 2) ** 4 * 2 ** (z - 3) / gamma(z), (0, oo), besselk(0, x) ** 2),
        (gamma(z) * gamma(HALF - z) / gamma(1 - z), (0, HALF),
         sqrt(pi / exp(x)) * besseli(0, x / 2)),
        (gamma(z) ** 2 * cos(pi * z), (0, HALF), -pi * bessely(0, 2 * sqrt(x))),
        (gamma(z) * gamma(HALF - z) / gamma(1 - z) ** 2, (0, HALF),
         sqrt(pi) * besselj(0, sqrt(x)) ** 2),
        (gamma(z) * gamma(z + THIRD) * gamma(z + 2 * THIRD), (0, oo),
         2 * pi / sqrt(3) / exp(3 * x**THIRD)),
        (gamma(z) * sp.dirichlet_eta(z), (0, oo), 1 / (exp(x) + 1)),
        (gamma(z) * zeta(z), (0, 1), 1 / (exp(x) - 1) - 1 / x),
        (gamma(z) * sp.lerchphi(1, z, 2), (0, 1), exp(-x) / (exp(x) - 1) - 1 / x),
        (sp.lowergamma(z / (1 + pi) + 1, 1), (-6, -5),
         (1 + pi) * x ** (1 + pi) * (exp(-(x ** (1 + pi))) * BELOW - 1)),
        (gamma(z) * (zeta(z - 1) - zeta(z)), (2, oo), (exp(x) - 1) ** -2),
        (gamma(z).diff(z, 3), (0, oo), log(x) ** 3 * exp(-x)),
        (sp.beta(z, HALF) * (psi(0, HALF) - psi(0, z + HALF)), (0, oo),
         sp.re(log(1 - x) / sqrt(1 - x)) * BELOW),
        (psi(0, z / 2 + HALF) - psi(0, z / 2), (0, oo), 2 * BELOW / (1 + x)),
        (sqrt(pi) * exp(z**2) * sp.erfc(z), (-oo, oo), exp(-(log(x) ** 2) / 4) * BELOW),
        (1 / (sqrt(z) * (z - 1)), (0, 1), (sp.re(sp.erf(sqrt(-log(x)))) * BELOW - 1) / x),
    ],
    ids=str,
)  # fmt: skip
def test_named_functions(transform, strip, function):
    inverse = ms.inverse_mellin(transform, strip)
    assert inverse.closed_form and not inverse.expr.has(sp.meijerg, sp.I)
    assert_same(inverse, function)


@pytest.mark.parametrize(
    ("transform", "strip", "message"),
    [
        (pi / sin(pi * z), (0, 2), "a pole at z = 1,"),
        (gamma(z) ** 2, (-HALF, oo), "a pole of order 2 at z = 0,"),
        (gamma(z) * zeta(z), (0, 2), "a pole at z = 1,"),
        ((2**z - 1) / z**2, (-1, 1), "a pole at z = 0,"),
        ((2**z - 1 + S(10) ** -60) / z, (-1, 1), "a pole at z = 0,"),
        (gamma(z / (1 + sqrt(2)) + 1), (-3, 0), "a pole at z = "),
        (gamma(z * log(4) + 1), (-1, 0), "a pole at z = "),
        ((gamma(z) + gamma(2 * z)) ** 5, (-THIRD, 1), "a pole at z = 0,"),
        (gamma(z) * sp.hyper([1, z], [3 * HALF], 1), (0, 1), "a pole at z = 1/2,"),
        (gamma(z) * sp.lerchphi(2, z, 1), (0, 1), "not real"),
        (1 / (z**2 + 4), (-1, 1), r"a pole at z = -?2\*I"),
        (1 / (z - a), (0, 2 * a), "a pole at z = a,"),
        (1 / (z * (1 - 2**-z)), (-1, oo), "poles on Re z = 0"),
        (1 / sqrt(z), (-1, 1), "a singularity at z = 0"),
        (1 / sqrt(z), (-2, -1), "a branch cut"),
        (gamma(z) / zeta(z), (0.6, oo), "cannot be located"),
        (sp.Function("F")(z), (0, 1), "cannot be located"),
        (z / (z + 1), (0, 1), "point mass"),
        (psi(0, z), (0, oo), "point mass"),
        (zeta(z), (1, oo), "point mass"),
        (1 / gamma(z), (0, 1), "grows exponentially"),
        (exp(-(z**2)), (0, 1), "grows exponentially"),
        (gamma(z) * cos(pi * z / 2), (1, 2), "diverges beyond Re z = 1"),
        (1 / sp.cosh(z), (0, 1), "tends? to 0"),
        ((-2) ** z * gamma(z), (0, 1), "base must be positive"),
        (gamma(z), (1, 0), "empty"),
        (gamma(z), 1, "must be a pair"),
        (gamma(z) * x**-z, (0, oo), "reserved"),
        (gamma(a) * b**a, (0, oo), "name its variable"),
        ("gamma(z)", (0, oo), "SymPy expression"),
    ],
    ids=str,
)
def test_refusals_name_their_cause(transform, strip, message):
    with pytest.raises(ValueError, match=message):
        ms.inverse_mellin(transform, strip)


def test_removable_poles_are_no_obstacle():
    assert_same(ms.inverse_mellin((2**z - 1) / z, (-oo, oo)), sp.Heaviside((x - 1) * (2 - x)))
    tail = ms.inverse_mellin(gamma(z) - sp.lowergamma(z, 1), (-oo, oo))
    assert_same(tail, exp(-x) * (1 - BELOW))


def test_an_open_end_stops_at_a_pole_whatever_the_slope():
    assert ms.inverse_mellin(gamma(z / (a + 1) + 1), (None, 0)).strip == (-a - 1, 0)


def test_poles_beyond_the_first_dozens_count():
    # Left of its 30 poles, this is the beta density's formula above 1, with the opposite sign.
    inverse = ms.inverse_mellin(gamma(z + 10) / gamma(z + 40), (-100, None))
    assert inverse([0.5, 2]) == pytest.approx([0, float(2**10 / gamma(30))], rel=1e-9, abs=0)
    found = ms.inverse_mellin(psi(1, z), (-30, -29))(1.1)
    assert found == pytest.approx(np.log(1.1) * sum(1.1**n for n in range(30)), rel=1e-8)


def test_any_variable_floats_and_open_ends():
    w = sp.Symbol("w")
    assert_same(
        ms.inverse_mellin(gamma(w + 2.5) * 0.25**w, (0.0, np.inf)), (4 * x) ** 2.5 / exp(4 * x)
    )
    long = ms.inverse_mellin(gamma(w + 2.3456789) * 24**-w, (0, oo))
    assert long(0.1) == pytest.approx(2.4**2.3456789 * np.exp(-2.4), rel=1e-12)
    assert ms.inverse_mellin(gamma(w) * a**-w, (0, oo), z=w).expr == exp(-a * x)
    assert ms.inverse_mellin(gamma(z) * gamma(a - z), (0, None)).strip == (0, a)


def test_a_value_must_have_the_sign_that_its_symbol_was_declared_with():
    with pytest.raises(ms.AssumptionError, match="derived for a > 0"):
        ms.inverse_mellin(gamma(z) * gamma(a - z), (0, a)).subs(a, 0)


def test_a_strip_can_show_that_a_plain_symbol_is_negative():
    c = sp.Symbol("c")
    inverse = ms.inverse_mellin(gamma(z) * gamma(-c - z) / gamma(-c), (0, -c))
    assert inverse.expr == (1 + x) ** c
    assert inverse.subs(c, -2).expr == (1 + x) ** -2
    with pytest.raises(ms.AssumptionError, match="which the values break"):
        inverse.subs(c, 2)


@pytest.mark.parametrize(
    ("transform", "strip"),
    [
        (1 / ((z + a) * (z + b)), (0, oo)),
        (1 / ((z + a) * (z + a + 1) * (z + b) * (z + 2)), (0, oo)),
        (gamma(z) / ((z + a) * (z + b)), (0, oo)),
        ((a**z - b**z) / z, (-oo, oo)),
        (gamma(z) * gamma(a - z) / gamma(b - z), (0, a)),
        (gamma(z) * gamma(1 - z) * gamma(z + a) * gamma(b - z), (0, sp.Min(1, b))),
    ],
    ids=str,
)
def test_substituting_afterwards_equals_substituting_first(transform, strip):
    general = ms.inverse_mellin(transform, strip)
    assert general.closed_form and not general.conditions
    for values in ({a: 2, b: 2}, {a: 1, b: 2}, {a: 3, b: HALF}):
        special = ms.Inverse(transform.subs(values), ms.Strip(*sp.Tuple(*strip).subs(values)), None)
        for point in (S(3) / 10, S(17) / 11):
            found = general.expr.subs(values).subs(x, point)
            assert float(found) == pytest.approx(special(float(point)), rel=1e-9, abs=1e-12)


def test_an_inverse_pickles_and_its_steps_end_in_its_formula():
    inverse = ms.inverse_mellin(gamma(z) * sin(pi * z / 2), (-1, 1))
    assert pickle.loads(pickle.dumps(inverse)) == inverse
    steps = inverse.steps()
    assert steps[-1].expr == sin(x) and "Gauss's multiplication formula" in steps[1].reason
    assert not any(step.expr.has(sp.Dummy) for step in steps)
