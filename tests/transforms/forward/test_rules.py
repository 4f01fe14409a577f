"""Every rule of the table, against quadrature of the function as typed."""

import mpmath
import numpy as np
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import x
from mellinsym.parsing import parse
from mellinsym.transforms.forward.by_sympy import agrees_with_quadrature
from mellinsym.transforms.forward.rules import RULES

# The function, its support and its strip. Each is scaled and shifted, so that a rule's use of
# its parameters is tested too.
CASES = [
    ("x**(1/3)*exp(-3*x**2)", 0, "oo", "-1/3", "oo"),
    ("exp(-2/x**(3/2))", 0, "oo", "-oo", 0),
    ("x*exp(-3*x)", 0, 2, -1, "oo"),
    ("exp(-x**2/3)", 2, "oo", "-oo", "oo"),
    ("exp(-2*x)", 1, 3, "-oo", "oo"),
    ("exp(2*x)", 0, "3/2", 0, "oo"),
    ("exp(-2*x**2-3/x**2)", 0, "oo", "-oo", "oo"),
    ("exp(-2*(x-1)**2)", 0, "oo", 0, "oo"),
    ("exp(-3*x)*(1+2*x)**(-3/2)", 0, "oo", 0, "oo"),
    ("exp(-1/x)*(2+x)**(-5/2)", 0, "oo", "-oo", "5/2"),
    ("uppergamma(7/3, 2*x)", 0, "oo", 0, "oo"),
    ("expint(3/2, 2*x)", 0, "oo", 0, "oo"),
    ("erf(2*x)/x**3", 0, "oo", 2, 3),
    ("exp(-3*x**2)*erfc(2*x)", 0, "oo", 0, "oo"),
    ("erfc(2*x)*uppergamma(4/3, x**2)", 0, "oo", 0, "oo"),
    ("log(x-2)/x**3", 2, "oo", "-oo", 3),
    ("exp(-2*x)*sin(3*x)", 0, "oo", -1, "oo"),
    ("exp(-2*x)*cos(x+1)", 0, "oo", 0, "oo"),
    ("sin(2*x)**2", 0, "3/2", -2, "oo"),
    ("sin(3*x)", 0, 1, -1, "oo"),
    ("(1-exp(-2*x))/x**2", 0, "oo", 1, 2),
    ("x**(2/3)", 2, 5, "-oo", "oo"),
    ("x*(4-x**2)**(1/3)", 0, 2, -1, "oo"),
    ("(x-2)**(3/2)/x**4", 2, "oo", "-oo", "5/2"),
    ("x/(3+2*x**3)**(4/3)", 0, "oo", -1, 3),
    ("(2+3*x)**(-1/3)", 0, 2, 0, "oo"),
    ("(1+2*x)**(-3/2)*(3+x)**(-4/3)", 0, "oo", 0, "17/6"),
    ("1/((1+x)*(2+x)**2)", 0, "oo", 0, 3),
    ("(2-x)**(1/2)*(1+x)**(-1/3)", 0, 2, 0, "oo"),
    ("(2-x)**(1/2)*exp(-3*x)", 0, 2, 0, "oo"),
    ("(x-2)**(1/2)*exp(-3*x)", 2, "oo", "-oo", "oo"),
    ("(x-2)**(1/2)*(5-x)**(4/3)", 2, 5, "-oo", "oo"),
    ("1/(4-x+3*x**2)", 0, "oo", 0, 2),
    ("(4+x+3*x**2)**(-3/2)", 0, "oo", 0, 3),
    ("log(1+3*x**2)", 0, "oo", -2, 0),
    ("log(1+3*x)", 0, 2, -1, "oo"),
    ("log(1-x/2)", 0, 2, -1, "oo"),
    ("log(1+2*x)/(1+2*x)**(5/2)", 0, "oo", -1, "5/2"),
    ("log(x/2)/(x**2-4)", 0, "oo", 0, 2),
    ("atan(2*x**3)", 0, "oo", -3, 0),
    ("asin(x/2)", 0, 2, -1, "oo"),
    ("exp(-3*(log(2*x)-1)**2)", 0, "oo", "-oo", "oo"),
    ("exp(-2*(log(x)-1)**2)", 2, "oo", "-oo", "oo"),
    ("exp(-2*log(x)**2)*erfc(1-3*log(x))", 0, "oo", "-oo", "oo"),
    ("erfc(2*log(x)-1)", 0, "oo", 0, "oo"),
    ("erfc(1-2*log(x))", 0, "oo", "-oo", 0),
    ("log(x/2)**(3/2)/x**3", 2, "oo", "-oo", 3),
    ("log(x)**(1/2)/x**3", 2, "oo", "-oo", 3),
    ("log(3*x)**2*exp(-2*x)", 0, "oo", 0, "oo"),
    ("besselk(1/3, 2*x)", 0, "oo", "1/3", "oo"),
    ("besselk(1/3, 2*x)*besselk(1/4, 2*x)", 0, "oo", "7/12", "oo"),
    ("exp(-x)*besselk(1/3, 2*x)", 0, "oo", "1/3", "oo"),
    ("exp(-2*x**2)*besseli(3/4, 3*x)", 0, "oo", "-3/4", "oo"),
    ("exp(-2*x**2)*besselj(3/4, 3*x)", 0, "oo", "-3/4", "oo"),
    ("exp(-3*x)*besseli(3/4, 2*x)", 0, "oo", "-3/4", "oo"),
    ("exp(-2*x)*besseli(9/4, 2*x)", 0, "oo", "-9/4", "1/2"),
    ("exp(-3*x)*besselj(3/4, 2*x)", 0, "oo", "-3/4", "oo"),
    ("airyai(2*x)", 0, "oo", 0, "oo"),
    ("x**3/(exp(2*x)-1)", 0, "oo", -2, "oo"),
    ("1/cosh(3*x)**3", 0, "oo", 0, "oo"),
    ("1/(3*exp(2*x)-1)", 0, "oo", 0, "oo"),
    ("exp(-x)/(2+exp(-3*x))", 0, "oo", 0, "oo"),
    ("1/((exp(x)+1)*(exp(x)+2))", 0, "oo", 0, "oo"),
    ("log(1+exp(-2*x)/3)", 0, "oo", 0, "oo"),
    ("atan(exp(-2*x))", 0, "oo", 0, "oo"),
    ("1/(1+x+1/(1+x))", 0, "oo", 0, 1),
    ("tanh(log(1+x**2))", 0, "oo", -2, 0),
    ("1/(2*x**2+5*x+1)", 0, "oo", 0, 2),
    ("(sqrt(2*x+9)+3)**(-5/2)", 0, "oo", 0, "5/4"),
    ("(sqrt(x**2+9)-x)**(4/3)/sqrt(x**2+9)", 0, "oo", 0, "7/3"),
    ("(sqrt(2*x+9)+3)**(-1/3)/(2*x+9)**2", 0, "oo", 0, "13/6"),
    ("asinh(2*x)/sqrt(1+4*x**2)", 0, "oo", -1, 1),
    ("exp(-2*sqrt(4+3*x**2))", 0, "oo", 0, "oo"),
    ("besselj(1, 3*sqrt(4-x**2))*sqrt(4-x**2)", 0, 2, 0, "oo"),
    ("sin(3*atan(2*x)/2)/(1+4*x**2)**(3/4)", 0, "oo", -1, "3/2"),
    ("polygamma(2, 1+2*x)", 0, "oo", 0, 2),
    ("asinh(2*x**2)", 0, "oo", -2, 0),
    ("acosh(x/2)/x**3", 2, "oo", "-oo", 3),
    ("LambertW(2*x**2)", 0, "oo", -2, 0),
    ("log(1+x**2+2*x**4)", 0, "oo", -2, 0),
    ("log(1+2*x)**2", 0, "oo", -2, 0),
    ("log(1-x/2)*sqrt(2-x)", 0, 2, -1, "oo"),
    ("polylog(2, -2*x**2)", 0, "oo", -2, 0),
    ("sin(2*log(x)+1)*log(x)", 0, 2, 0, "oo"),
    ("(1-x**(1/3))/(1-x)", 0, 1, 0, "oo"),
    ("1/(1-x**2)+1/(2*log(x))", 0, 1, 0, "oo"),
    ("(x**(1/3)-2**(1/3))/(x-2)/(1+x)", 0, "oo", 0, "5/3"),
    ("besselk(1/4, x)*besselk(1/3, 2*x)", 0, "oo", "7/12", "oo"),
    ("besseli(1, x)*besselk(1/3, 2*x)", 0, "oo", "-2/3", "oo"),
    ("besseli(3/4, 2*x)*besselk(1/3, 2*x)", 0, "oo", "-5/12", 1),
    ("besselj(1/3, 2*x)*besselk(1/3, 2*x)", 0, "oo", 0, "oo"),
    ("exp(-x**2)*sin(3*x)", 0, "oo", -1, "oo"),
    ("besselj(1, 2*x)", 0, 2, -1, "oo"),
    ("(4-x**2)**(1/3)*cos(2*x)", 0, 2, 0, "oo"),
    ("hyper((1/3, 1/2), (5/2,), 1-x/2)*(2-x)**(3/2)", 0, 2, 0, "oo"),
    ("hyper((4/3, 3/2), (5/4,), -2*x)", 0, "oo", 0, "4/3"),
    ("log(x)/(exp(x)+1)", 0, "oo", 0, "oo"),
    ("log(3*x)**2/cosh(2*x)", 0, "oo", 0, "oo"),
    ("1/(cosh(2*x)+cos(1))", 0, "oo", 0, "oo"),
    ("x/(2*cosh(x**2)+5)", 0, "oo", -1, "oo"),
    ("exp(-2*(log(x)-1)**2)*cos(3*log(x)+1)", 0, "oo", "-oo", "oo"),
    ("besseli(3/4, 3*x)", 0, 2, "-3/4", "oo"),
    ("log(1+2*x)*exp(-x)", 0, "oo", -1, "oo"),
    ("log(1+x)/(2+x)**3", 0, "oo", -1, 3),
]

# These converge only conditionally, so a smooth cut-off stands in for the limit.
WAVES = [
    ("sin(2*x)", -1, 1),
    ("cos(2*x)", 0, 1),
    ("besselj(3/4, 2*x)", "-3/4", "3/2"),
    ("bessely(1/4, 2*x)", "1/4", "3/2"),
    ("besselj(1, 2*x)*besselj(2, 2*x)", -3, 2),
]

# Damped by exp(-x), these can be integrated whatever they do far out.
DAMPED = [
    ("Si(2*x)", -1, 0),
    ("pi/2-Si(x)", 0, 2),
    ("Ci(2*x)", 0, 2),
    ("1/2-fresnelc(2*x)", 0, 3),
    ("sin(2*x)*bessely(1/3, 2*x)", "-2/3", "1/2"),
    ("besselj(0, 2*x)*bessely(0, 2*x)", 0, 2),
    ("bessely(1/3, 2*x)*bessely(1/4, 2*x)", "7/12", 1),
    ("sin(3*x)*besselj(0, 2*x)", -1, "3/2"),
    ("hyper((), (7/4,), -x)", 0, "9/8"),
    ("airyai(-x)", 0, "7/4"),
    ("exp(2*x)*besselk(1/5, 2*x)", "1/5", "1/2"),
    ("exp(4*x**2)*erfc(2*x)", 0, 1),
    ("exp(-2*x)*Ei(2*x)", 0, 1),
    ("exp(-4*x**2)*erfi(2*x)", -1, 1),
    ("log(Abs(1-2*x))", -1, 0),
    ("log(Abs((x-2)/(x+2)))", -1, 1),
    ("log(cosh(x))", -2, -1),
    ("cos(acos(x/2)/3)/sqrt(4-x**2)*Heaviside(2-x)", 0, "oo"),
    ("besselj(1, 2*sqrt(1+x**2))/sqrt(1+x**2)", 0, "5/2"),
    ("tanh(x)**2", -2, 0),
    ("exp(-x**2)*besselk(0, x)", 0, "oo"),
    ("bessely(-1/3, 2*x)*besselk(1/3, 2*x)", "2/3", "oo"),
    ("bessely(0, x)*besselk(0, x)", 0, "oo"),
    ("bessely(1/4, x)*besselk(1/3, x)", "7/12", "oo"),
    ("airybi(-x)", 0, "7/4"),
]


def typed(formula, lower=0, upper="oo"):
    inside = (x > parse(str(lower))) & (x < parse(str(upper)))
    return sp.Piecewise((parse(formula), inside), (0, True))


def line_in(lower, upper):
    lower, upper = float(lower), float(upper)
    return (lower + upper) / 2 if upper - lower < 4 else min(max(1.2, lower + 1.7), upper - 1.7)


@pytest.mark.parametrize(("formula", "start", "end", "lower", "upper"), CASES)
def test_rule_against_quadrature(formula, start, end, lower, upper):
    pair = ms.mellin(typed(formula, start, end))
    assert all(step.startswith("rule") for step in pair.derivation)
    assert pair.strip == (parse(str(lower)), parse(str(upper)))
    point, function = line_in(*pair.strip) + 0.9j, sp.lambdify(x, parse(formula), "mpmath")
    with mpmath.workdps(45 if "(1-exp" in formula or "x)-1)" in formula else 18):
        first, last = (mpmath.log(float(parse(str(limit)))) for limit in (start, end))
        first, last = max(first, -60), min(last, 60 if pair.strip.upper < sp.oo else 6)
        edges = [first, *(v for v in (-20, -5, -1, 0.1, 1, 2, 5, 20) if first < v < last), last]
        expected = mpmath.quad(lambda v: function(mpmath.exp(v)) * mpmath.exp(point * v), edges)
    assert pair(point) == pytest.approx(complex(expected), rel=1e-11)


@pytest.mark.parametrize(("formula", "lower", "upper"), WAVES)
def test_oscillating_rule_against_a_windowed_integral(formula, lower, upper):
    pair = ms.mellin(parse(formula))
    assert pair.strip == (parse(str(lower)), parse(str(upper)))
    point = (float(pair.strip.lower) + 0.7 if "*bessel" not in formula else -1.5) + 0.9j
    v = np.arange(-60, 7, 2e-4)
    window = np.exp(-((np.exp(v) / 500) ** 8))
    values = sp.lambdify(x, parse(formula), "scipy")(np.exp(v)) * np.exp(point * v) * window
    assert pair(point) == pytest.approx(values.sum() * 2e-4, rel=1e-7)


@pytest.mark.parametrize(("formula", "lower", "upper"), DAMPED)
def test_rule_against_a_damped_integral(formula, lower, upper):
    pair = ms.mellin(parse(formula))
    assert all(step.startswith("rule") for step in pair.derivation)
    assert pair.strip == (parse(str(lower)), parse(str(upper)))
    assert agrees_with_quadrature(pair.pieces, pair.expr, *map(float, pair.strip))


@pytest.mark.parametrize(
    ("special", "elementary"),
    [
        ("bessely(-1/2, x)", "sqrt(2/(pi*x))*sin(x)"),
        ("bessely(-1/2, x)**2", "2/(pi*x)*sin(x)**2"),
        ("bessely(-3/2, x)*exp(-x - x**3)", "sqrt(2/(pi*x))*(cos(x) - sin(x)/x)*exp(-x - x**3)"),
        ("hyper((2,), (1,), -x)", "(1 - x)*exp(-x)"),
        ("hyper((3/2, 3), (1/2,), -x)", "(1 - 5*x)/(1 + x)**4"),
        ("hyper((5/2,), (3/2,), -x)/(1 + x)**(1/3)", "(1 - 2*x/3)*exp(-x)/(1 + x)**(1/3)"),
        (
            "hyper((-1, 3), (1/2,), 1 - x)/sqrt(1 - x)*Heaviside(1 - x)",
            "(6*x - 5)/sqrt(1 - x)*Heaviside(1 - x)",
        ),
        (
            "cos(3*acos(x))/sqrt(1 - x**2)*Heaviside(1 - x)",
            "(4*x**3 - 3*x)/sqrt(1 - x**2)*Heaviside(1 - x)",
        ),
    ],
)
def test_a_power_that_special_orders_take_away_does_not_end_the_strip(special, elementary):
    pair, expected = ms.mellin(parse(special)), ms.mellin(parse(elementary))
    assert pair.strip == expected.strip
    lower, upper = float(pair.strip.lower), min(float(pair.strip.upper), 6)
    points = np.array([lower + 0.3 + 0.4j, upper - 0.3 + 0.4j])
    assert pair(points) == pytest.approx(expected(points), rel=1e-9)


def test_gammas_that_cancel_in_a_g_function_do_not_end_the_strip():
    # Γ(z + 1)·Γ(z + 3)/Γ(z) = z·Γ(z + 3), the transform of (x - 3)·x³·exp(-x).
    pair = ms.mellin(sp.meijerg([], [0], [1, 3], [], x))
    assert pair.strip == (-3, sp.oo) and pair.at(-2) == -2
    assert ms.mellin(sp.meijerg([0, -2], [], [], [1], x)).strip == (-sp.oo, 3)


def test_every_rule_has_a_case():
    pairs = [ms.mellin(typed(*case[:3])) for case in CASES]
    pairs += [ms.mellin(parse(case[0])) for case in WAVES + DAMPED]
    used = {step.split("'")[1] for pair in pairs for step in pair.derivation}
    assert used == {rule.name for rule in RULES}


def test_waves_at_both_ends_give_bessel_functions_of_order_z():
    s = 0.3 + 0.7j
    cos, sin = mpmath.cospi(s / 2), mpmath.sinpi(s / 2)
    expected = mpmath.pi * (mpmath.besselj(s, 2) * cos - mpmath.bessely(s, 2) * sin)
    plus, minus = (ms.mellin(sp.sin(x + side / x)) for side in (1, -1))
    assert plus.strip == minus.strip == (-1, 1)
    assert plus(s) == pytest.approx(complex(expected), rel=1e-11)
    assert minus(s) == pytest.approx(complex(2 * mpmath.besselk(s, 2) * sin), rel=1e-11)
