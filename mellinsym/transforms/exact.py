"""Users' numbers and expressions as exact SymPy objects."""

import numbers
from decimal import Decimal
from fractions import Fraction

import sympy as sp

_SIMPLE_DENOMINATOR = 10_000


def exact(value: object, name: str = "the value") -> sp.Expr:
    """`value` as a SymPy expression without floats. Text is refused, never evaluated.

    A float stands for the simple fraction it was rounded from, or else for its decimal digits.

    >>> exact(0.1), exact(2 / 3), exact(127.74), exact(1e-30)
    (1/10, 2/3, 6387/50, 1/1000000000000000000000000000000)
    """
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, numbers.Rational):
        # NumPy's float32 prints the digits that were meant; its binary value has more.
        value = value if hasattr(value, "_mpf_") else float(str(value))
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr):
        raise ValueError(f"{name} must be a number or a SymPy expression, not {value!r}.")
    if expr is sp.nan:
        raise ValueError(f"{name} must be a number, not nan.")
    return expr.xreplace({number: _fraction(number) for number in expr.atoms(sp.Float)})


def _fraction(number: sp.Float) -> sp.Rational:
    rounded = float(number)
    if number._prec > 53 or not 1e-300 < abs(rounded) < 1e300:
        return sp.Rational(str(number))
    simple = Fraction(rounded).limit_denominator(_SIMPLE_DENOMINATOR)
    if abs(rounded) < 1e6 and abs(float(simple) - rounded) <= 1e-15 * abs(rounded):
        return sp.Rational(simple)
    return sp.Rational(repr(rounded))
