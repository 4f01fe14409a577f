import pytest
import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.parsing import parse
from mellinsym.symbolic.local_orders import order_at_lower, order_at_upper, singularities
from mellinsym.symbolic.pieces import Piece
from mellinsym.symbolic.regions.parameters import Region
from mellinsym.symbolic.switches import split


@pytest.mark.parametrize(
    ("formula", "at_zero", "at_infinity"),
    [
        ("exp(-x) - 1 + x", "2, 0", "-1, 0"),
        ("exp(-x) - exp(-2*x) + exp(-200)", "0, 0", "0, 0"),
        ("sin(x) - x*cos(x)", "3, 0", "-1, 0"),
        ("x**a + x**2", "Min(2, a), 0", "Min(-2, -a), 0"),
        ("exp(-x**p) - exp(-b*x**p)", "p, 0", "oo, 0"),
        ("(1 - exp(-(x/a)**b))**p", "b*p, 0", "0, 0"),
        ("exp(b*x - a*(exp(b*x) - 1))", "0, 0", "oo, 0"),
        ("tanh(log(1 + x**2))", "2, 0", "0, 0"),
        ("log(1 - exp(-x))", "0, 1", "oo, 0"),
        ("log(cosh(x))", "2, 0", "-1, 0"),
        ("log(1 + x)/log(2 + x**2)", "1, 0", "0, 0"),
        ("x**x - 1", "1, 1", "-oo, 0"),
        ("exp(-log(1 + x)**2)", "0, 0", "oo, 0"),
        ("erfc(log(x))", "0, 0", "oo, 0"),
        ("exp(-x)*besseli(a, x)", "a, 0", "1/2, 0"),
        ("besselk(0, x) + log(x)", "0, 0", "0, 1"),
        ("uppergamma(1/3, x)*exp(x)", "0, 0", "2/3, 0"),
        ("pi/2 - Si(x)", "0, 0", "1, 0"),
        ("atan(x) - pi/2 + 1/x", "-1, 0", "3, 0"),
        ("sqrt(x + 4) - 2", "1, 0", "-1/2, 0"),
        ("1/gamma(x)", "1, 0", "oo, 0"),
        ("exp(-exp(x))*cosh(x)", "0, 0", "oo, 0"),
        ("polygamma(1, x)", "-2, 0", "1, 0"),
    ],
)
def test_orders(formula, at_zero, at_infinity):
    piece, region = Piece(parse(formula)), Region()
    assert order_at_lower(piece, region) == parse(at_zero)
    assert order_at_upper(piece, region) == parse(at_infinity)


@pytest.mark.parametrize("formula", ["a*exp(-a*x) - b*exp(-b*x)", "exp(-x**a) + exp(-x**b)/x"])
def test_terms_beyond_all_powers_need_no_ranking(formula):
    region = Region()
    assert order_at_upper(Piece(parse(formula)), region) == (sp.oo, 0) and not region.conditions


def test_an_order_in_the_logarithm_alone():
    piece = Piece(-1 - 1 / (sp.exp(1 / sp.log(x)) - 1), sp.S.Zero, sp.S.One)
    assert order_at_lower(piece, Region()) == (0, 1)
    assert order_at_upper(piece, Region()) == (sp.oo, 0)


@pytest.mark.parametrize(
    ("formula", "power"),
    [
        ("exp(-x) + exp(-x**2/2)*Heaviside(16 - x)", "0"),
        ("exp(-x)*(1 + exp(-x**2)*Heaviside(300 - x))", "0"),
        ("Piecewise((exp(-x)*tanh(x), x < 100), (exp(-x), True))", "0"),
        ("exp(-x) + Max(0, 30 - x)*exp(-x**2)", "1"),
        ("exp(-x) + (x - 1)**20*exp(-x)*Heaviside(x - 1)", "20"),
        ("Piecewise((log(x) + 1, x < 1), (x, True))", "2"),
        ("Piecewise((log(6*x), x < 1), (log(2) + log(3) + x - 1, True))", "2"),
        ("exp(-x)*Abs(x - 2)**(5/2)", "5/2"),
        ("Piecewise((1 + (1 - x)**(3/2), x < 1), (x + (x - 1)**(7/2), True))", "1"),
        ("Piecewise((2 - x + (1 - x)**(5/2), x < 1), (2 - x + (x - 1)**(7/2), True))", "5/2"),
        ("Piecewise((exp(-1/(1 - x)), x < 1), (0, True))", "oo"),
    ],
)
def test_a_singularity_is_found_however_small(formula, power):
    pieces = split([Piece(parse(formula))], Region())
    assert [order.power for order in singularities(pieces, Region()).values()] == [parse(power)]


def test_a_jump_that_a_parameter_can_close_is_a_condition():
    a, region = sp.Symbol("a", positive=True), Region()
    pieces = Piece(a * x, sp.S.Zero, sp.S.One), Piece(x**-2, sp.S.One)
    assert singularities(pieces, region) == {1: (0, 0)} and region.conditions == (sp.Ne(a, 1),)


def test_a_jump_too_small_to_tell_is_not_taken_for_none():
    pieces = Piece(sp.erf(x), sp.S.Zero, sp.S(200)), Piece(sp.S.One, sp.S(200))
    with pytest.raises(AccuracyError, match="could not be established"):
        singularities(pieces, Region())


@pytest.mark.parametrize(
    ("function", "power"),
    [
        # Li_s(exp(-x)) = Γ(1 - s)·x**(s - 1) + ζ(s) + O(x)
        (sp.polylog(sp.S.Half, sp.exp(-x)), -sp.S.Half),
        (sp.polylog(3 * sp.S.Half, sp.exp(-x)) - sp.zeta(3 * sp.S.Half) + x, sp.S.Half),
        # A beta density's kernel at 1: the power is Σa - Σb - 1.
        (sp.meijerg([], [1, 1], [sp.S(1) / 3, sp.S(7) / 6], [], sp.exp(-x)), -sp.S.Half),
    ],
    ids=str,
)
def test_a_series_has_no_taylor_expansion_at_its_branch_point(function, power):
    assert order_at_lower(Piece(function), Region()).power == power
