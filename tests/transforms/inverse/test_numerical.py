import numpy as np
import pytest
import sympy as sp
from scipy import special

import mellinsym as ms
from mellinsym.abc import x, z
from mellinsym.parsing import parse


def numerical(function):
    pair = ms.mellin(function)
    return ms.Inverse(pair.expr, pair.strip, None)


@pytest.mark.parametrize(
    "formula",
    [
        "1/(exp(x) + 1)",
        "x**300*exp(-300*x)",
        "exp(-200*log(x)**2)",
        "exp(-Abs(x - 1))",
        "Min(1, x)*exp(-x)",
        "Max(0, 1 - Abs(x - 1))",
        "sin(x)",
    ],
)
def test_values_keep_their_digits_in_the_tails_and_at_a_kink(formula):
    function, points = parse(formula), [0.2, 0.999, 1, 1.000001, 1.7, 3]
    expected = [float(function.subs(x, sp.Float(point, 30))) for point in points]
    assert numerical(function)(points) == pytest.approx(expected, rel=1e-8, abs=0)


def test_a_jump_has_each_side_right_up_to_it_and_their_mean_on_it():
    inverse = numerical(sp.exp(-x) * sp.Heaviside(2 - x))
    found = inverse([2 - 1e-7, 2, 2 + 1e-7])
    assert found == pytest.approx([np.exp(1e-7 - 2), np.exp(-2) / 2, 0], rel=1e-7, abs=0)


def test_an_infinite_value_is_infinite():
    assert numerical(ms.Beta(2, 0.5))([1 - 1e-8, 1]) == pytest.approx([7500, np.inf], rel=1e-6)


def test_a_narrow_strip_costs_no_digits():
    inverse = ms.Inverse(sp.gamma(z) ** 2, ms.Strip(sp.S(1), sp.S(2)), None)
    assert inverse(900) == pytest.approx(2 * special.k0(60), rel=1e-9, abs=0)


def test_a_fast_wave_in_log_x_is_not_smoothed_away():
    inverse = ms.Inverse(z / (z**2 + 300**2), ms.Strip(sp.S(0), sp.oo), None)
    assert inverse(0.3) == pytest.approx(np.cos(300 * np.log(0.3)), rel=1e-8)


@pytest.mark.parametrize(
    ("formula", "point"),
    [
        ("exp(-log(x)**2)*(2 + cos(40*log(x)))", 0.93),
        ("exp(-log(x)**2)*sin(100*log(x))", 0.93),
        ("exp(-x)*(2 + sin(50*x))", 30.3),
        ("exp(-x)*besselj(0, 30*x)", 1.7),
    ],
)
def test_a_peak_far_up_the_line_is_reached(formula, point):
    expected = float(parse(formula).subs(x, point))
    assert numerical(parse(formula))(point) == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("transform", "function"),
    [
        (sp.atan(2000 / z), lambda v: np.sin(2000 * v) / v),
        (sp.log(1 + 2000**2 / z**2), lambda v: 2 * (1 - np.cos(2000 * v)) / v),
        (sp.exp(-10000 / z) / z, lambda v: special.j0(200 * np.sqrt(v))),
    ],
)
def test_laplace_pairs_with_singularities_far_up_the_line(transform, function):
    found = ms.inverse_mellin(transform, (0, sp.oo))(0.5)
    assert found == pytest.approx(function(np.log(2)), rel=1e-7)


def test_a_line_is_not_chosen_by_its_real_point_alone():
    found = ms.inverse_mellin(sp.exp(-(z**4)), (-sp.oo, sp.oo))(1)
    assert found == pytest.approx(special.gamma(5 / 4) / np.pi, rel=1e-9)


def test_a_peak_too_sharp_to_find_is_refused():
    with pytest.raises(ms.AccuracyError, match="too fast in log x"):
        numerical(parse("exp(-log(x)**2)*(2 + sin(900*log(x)))"))(2)


def test_a_staircase_is_refused():
    with pytest.raises(ms.AccuracyError, match="jump or kink"):
        ms.inverse_mellin(1 / (z * (1 - 2**-z)), (0, sp.oo))(0.249999)
