import numpy as np
import pytest
import sympy as sp

from mellinsym.abc import x
from mellinsym.parsing import parse
from mellinsym.symbolic.pieces import Piece
from mellinsym.symbolic.regions.parameters import Region
from mellinsym.symbolic.signs import assume_nonnegative

r = sp.Symbol("r", real=True)


@pytest.mark.parametrize(
    ("expr", "upper"),
    [
        (1 + r * (2 * x - 1), 1),
        (1 + r * (6 * x**2 - 6 * x + 1), 1),
        (sp.exp(-x) * (1 + r * (x - 1)), sp.oo),
        (r * sp.exp(-x) + 2 * (1 - r) * sp.exp(-2 * x), sp.oo),
        (sp.exp(-x) * (1 + r * (2 * sp.exp(-x) - 1)), sp.oo),
        (1 + r * sp.cos(2 * sp.pi * x), 1),
    ],
)
def test_the_conditions_for_a_sign_are_exact(expr, upper):
    region = Region()
    assert assume_nonnegative((Piece(expr, sp.S.Zero, sp.S(upper)),), region)
    grid, function = np.linspace(0, float(min(upper, 60)), 2001), sp.lambdify((x, r), expr)
    for value in map(sp.Rational, np.arange(-3, 3.1, 0.25)):
        admitted = all(condition.subs(r, value) for condition in region.conditions)
        assert admitted == (function(grid, float(value)).min() >= 0)


@pytest.mark.parametrize(
    ("formula", "holds"),
    [("exp(x) - 1 - x", True), ("x - log(1 + x)", True), ("(x - 9)**2 - 1e-30", False)],
)
def test_a_sign_without_parameters(formula, holds):
    assert assume_nonnegative((Piece(parse(formula)),), Region()) == holds


def test_a_sum_of_positive_special_functions_needs_no_roots():
    first = sp.log(x + 1) * sp.besselk(sp.S.One / 3, x)
    second = (1 - sp.exp(-x)) * sp.erf(x) * sp.erfc(x - 1)
    assert assume_nonnegative((Piece(first + second),), Region())
    assert not assume_nonnegative((Piece((1 - sp.exp(x)) * sp.erf(x)),), Region())
