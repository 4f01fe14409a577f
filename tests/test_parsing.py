import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
import sympy as sp

from mellinsym.abc import t, x
from mellinsym.parsing import parse

R = sp.Rational
a, beta, gamma, rate = sp.symbols("a beta gamma lambda", positive=True)
DENSITIES = json.loads((Path(__file__).parent / "reference/densities.json").read_text())["cases"]


@dataclass(frozen=True)
class Law:
    """Records how it was built."""

    recipe: tuple

    def __mul__(self, other):
        return Law(("*", self, other))

    __rmul__ = __mul__

    def __pow__(self, exponent):
        return Law(("**", self, exponent))


NAMES = {
    "Gamma": lambda k, theta: Law((k, theta)),
    "Mixture": lambda laws, weights=None: Law((laws, weights)),
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1", R(1, 10)),
        ("1/2 + 1e-3 + 1_000 + .5 + 2.E1", R(1021001, 1000)),
        ("0.12345678901234567890123", R(12345678901234567890123, 10**23)),
        ("1e-400", R(1, 10**400)),
        ("2*x^2 + 1", 2 * x**2 + 1),
        ("-x^2^3", -(x**8)),
        (" exp(−π × t)\n/ 0.25 ", 4 * sp.exp(-sp.pi * t)),
        ("lambda*E^(-lambda*x)", rate * sp.exp(-rate * x)),
        ("gamma(gamma) * beta(beta, a)", sp.gamma(gamma) * sp.beta(beta, a)),
        ("1 < x <= 2", sp.And(sp.Lt(1, x), x <= 2)),
        ("(x < 1) | ~(x < 2) & (x != 3)", (x < 1) | (x >= 2) & sp.Ne(x, 3)),
        ("x < 1 or not x < 2 and x == a", (x < 1) | (x >= 2) & sp.Eq(x, a)),
        ("(1, [oo, True], False)", (1, [sp.oo, sp.true], sp.false)),
        ("ln(x) + abs(t) + arctan(x)", sp.log(x) + abs(t) + sp.atan(x)),
        ("max(0, min(x, 2 - x))", sp.Max(0, sp.Min(x, 2 - x))),
        ("S(1)/3 + Rational(1, 6) + log10(100) + root(8, 3)", R(9, 2)),
        ("hyper([1, a], (3,), -x)", sp.hyper([1, a], [3], -x)),
        ("x**299*exp(-x)/gamma(300)", x**299 * sp.exp(-x) / sp.factorial(299)),
        ("exp(-1e6*x - 5000*log(x)^2)", sp.exp(-(10**6) * x - 5000 * sp.log(x) ** 2)),
        ("exp(1 - exp(x^a))", sp.exp(1 - sp.exp(x**a))),
        ("+".join(["x"] * 500), 500 * x),
    ],
)
def test_reads_mathematics(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize("case", DENSITIES, ids=lambda case: case["name"])
def test_reference_densities_agree_with_sympy(case):
    assert parse(case["density"]) == sp.parse_expr(case["density"], {"x": x})


def test_fitted_exponents_do_not_become_roots_of_huge_integers():
    value = parse("(x/2.4)^1.523456789 * 24^0.523456789").subs(x, 1)
    assert float(value) == pytest.approx(2.4**-1.523456789 * 24**0.523456789, rel=1e-14)


def test_names_take_arguments_and_operators():
    law = Law((2, R(1, 2)))
    assert parse("3*Gamma(2, 0.5)", NAMES) == Law(("*", law, 3))
    assert parse("Gamma(2, 0.5)*Gamma(2, theta=1/2)^2", NAMES) == law * law**2
    assert parse("Mixture([Gamma(2, 0.5)], weights=[0.3])", NAMES) == Law(([law], [R(3, 10)]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2x", "2*x"),
        ("1.5e-3exp(x)", "1.5e-3*exp"),
        ("0x10", "0*x10"),
        ("2(x + 1)", "needs a *"),
        ("x(1 - x)", "needs a *"),
        ("exp(-x", "never closed"),
        ("Gama(2, 1)", "did you mean Gamma"),
        ("Exp(-x)", "did you mean exp"),
        ("np.exp(x)", "attributes"),
        ("x.__class__", "attributes"),
        ("print(1)", "unknown function print"),
        ("S('1/2')", "not mathematics"),
        ("x # + 1", "not mathematics"),
        ("[x for x in [1]]", "not mathematics"),
        ("[1][0]", "not mathematics"),
        ("None", "not mathematics"),
        ("lambda x: x", "syntax"),
        ("x % 2", "operator"),
        ("x > 1 & x < 2", "in brackets"),
        ("2*x*(x < 1)", "Piecewise"),
        ("x^(0,5)", "with a point"),
        ("[1] * 10^9", "list"),
        ("1/0", "no value"),
        ("sqrt(x, 2)", "argument"),
        ("log(x, evaluate=False)", "named"),
        ("S(x)", "numbers only"),
        ("Piecewise(x, x < 1)", "pairs"),
        ("Piecewise((1, a))", "pairs"),
        ("Min()", "needs an argument"),
        ("Gamma", "needs its parameters"),
        ("Gamma(2)", "theta"),
        ("Gamma(2, theta=1, theta=2)", "once"),
        ("Gamma(2, 1) + 1", "unsupported"),
        ("Gamma(2, 1) == 1", "compares"),
        ("exp(Gamma(2, 1))", "numbers and formulas"),
    ],
)
def test_mistakes_get_one_line_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=": .*" + re.escape(cause)) as caught:
        parse(text, NAMES)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "x+" * 2000 + "x",
        "sin(" * 50 + "x" + ")" * 50,
        "-" * 1900 + "x",
        "9**9**9",
        "(10**300)**300**2",
        "(1 + 1e-100)**1e9",
        "x**x**x**x**x**x",
        "exp(exp(exp(exp(9))))",
        "sinh(sinh(sinh(9)))",
        "1e999999999",
        "1e-99999999999999999999999",
        "1e2000 * 1e2000",
        "factorial(10**9)",
        "gamma(1e9 + 1/2)",
        "binomial(10**9, 10**8)",
        "binomial(pi, 1000)",
        "(10**2900 + 7)**0.123",
        "zeta(-10**7)",
        "uppergamma(400, 1e-2000)",
        "(1+x)**100000",
        "((1+x)**999 + 1)**999",
        "(2**x)**(1e12/x)",
        "2**(x + 1e12)",
        "exp(1e12*log(2*x))",
        "root(2, 1e-12)",
        "Gamma(2, 1)**1e12",
    ],
    ids=lambda text: text[:30],
)
def test_oversized_input_is_refused(text):
    with pytest.raises(ValueError, match=r"too (large|long|deeply)"):
        parse(text, NAMES)
