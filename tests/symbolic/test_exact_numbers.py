import math
import pickle
from decimal import Decimal

import numpy as np
import pytest
import sympy as sp

from mellinsym.abc import x
from mellinsym.symbolic import number_sign
from mellinsym.symbolic.exact_numbers import (
    exact,
    exact_exponent,
    raised,
    safely,
    substituted,
    worked_out,
)


@pytest.mark.parametrize(
    ("value", "fraction"),
    [(0.1, "1/10"), (1 / 3, "1/3"), (np.float32(0.1), "1/10"), (Decimal("2.5"), "5/2"),
     (np.int64(3), "3"), (1e-20, "1e-20"), (3.3201169, "3.3201169"), (-0.0, "0")],
)  # fmt: skip
def test_a_float_is_the_number_that_was_meant(value, fraction):
    assert exact(value) == sp.Rational(fraction)


@pytest.mark.parametrize("value", ["1 + 1", None, float("nan"), [1], True])
def test_anything_else_is_refused(value):
    with pytest.raises(ValueError, match="shape must be a number"):
        exact(value, "shape")


def test_a_sealed_exponent_is_still_a_number():
    power = (24 * x) ** exact_exponent(sp.Rational("0.523456789"))
    assert "0.523456789" in str(power)
    assert float(power.subs(x, 2)) == pytest.approx(48**0.523456789)
    assert sp.lambdify(x, pickle.loads(pickle.dumps(power)))(2) == pytest.approx(48**0.523456789)


LONG = sp.Rational("2.3456789")


def test_the_constructors_take_any_fraction():
    assert float(raised(24, LONG)) == pytest.approx(24**2.3456789)
    assert float(substituted(24**x * sp.gamma(x), {x: LONG})) == pytest.approx(
        24**2.3456789 * math.gamma(2.3456789)
    )
    assert float(sp.log(safely(sp.gamma, 10**7)).evalf()) == pytest.approx(math.lgamma(10**7))


def test_working_out_keeps_the_value():
    a, b = exact_exponent(LONG), exact_exponent(LONG + 30)
    gammas = sp.gamma(a) * sp.gamma(b + 30) / (sp.gamma(b) ** 2 * sp.gamma(a - 1))
    expr = gammas * sp.Rational(2, 3) ** a * 3**b * x ** (a - 1) / x**b + 1 / (a - b)
    assert sp.count_ops(worked_out(expr)) < sp.count_ops(expr)
    assert abs(worked_out(expr) / expr - 1).evalf(subs={x: 0.01}) < 1e-13


def test_roots_of_numbers_that_cancel_are_seen_to():
    power = exact_exponent(sp.Rational(200, 243))
    one = (sp.Rational(253, 27) * 253 ** sp.Rational(43, 100)) ** power
    other = 11 ** (power * 143 / 100) * 23 ** (power * 143 / 100) / 3 ** (3 * power)
    assert number_sign(sp.gamma(power) * (one - other)) == 0
    assert number_sign(sp.gamma(power) * (one - other + sp.Rational(1, 10**15))) == 1
