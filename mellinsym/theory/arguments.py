"""Sample sizes, cut-offs and classes as users give them."""

import numbers
from decimal import Decimal, InvalidOperation
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from numpy.typing import NDArray

from mellinsym import abc
from mellinsym.display import Math
from mellinsym.numerics import to_mpmath, working_precision
from mellinsym.symbolic import exact
from mellinsym.transforms import Smoothness

_MAX_DECADES_OF_N = 10_000  # n is held as an exact integer


def sample_size(n: object, decades: int = _MAX_DECADES_OF_N) -> sp.Expr:
    """`n` as an exact number within the limits. Text is read as a decimal, never evaluated."""
    size: Any = n
    if isinstance(n, str):
        try:
            size = Decimal(n)
        except InvalidOperation:
            raise ValueError(f'n must be a number such as 500 or "1e100", not {n!r}.') from None
    with working_precision(15) as mp:
        # The range is checked first, as writing out 1e999999999 would take hours.
        if isinstance(size, Decimal):
            rough = mp.mpf(str(size)) if size.is_finite() else mp.nan
        elif isinstance(size, sp.Expr):
            rough = to_mpmath(size, mp) if size.is_number and size.is_real else mp.nan
        else:
            rough = mp.convert(size) if isinstance(size, numbers.Real) else mp.nan
        if not 2 <= rough <= mp.mpf(f"1.000001e{decades}"):
            shown = repr(n) if mp.isnan(rough) else mp.nstr(rough)
            raise ValueError(f"n must be a number from 2 to 1e{decades}, not {shown}.")
    return sp.Rational(*size.as_integer_ratio()) if isinstance(size, Decimal) else exact(size, "n")


def as_size(n: object) -> sp.Expr:
    """A sample size: a number from 2 up, text such as "1e100", or a symbol."""
    size = sample_size(n) if isinstance(n, str) else exact(n, "n")
    if (size - 2).is_nonnegative is False:
        raise ValueError(f"n must be finite and at least 2, not {n}.")
    return size


def as_cutoff(k: object) -> sp.Expr:
    """One cut-off: a positive number or a symbol."""
    cutoff = exact(k, "The cut-off k")
    if cutoff.is_positive is False:
        raise _not_positive(k)
    return cutoff


def as_cutoffs(k: object) -> NDArray[np.float64]:
    """One cut-off or an array of them, as float64."""
    try:
        cutoffs = np.array(k, float)
    except (TypeError, ValueError):
        raise ValueError(
            f"The exact risk has no closed form: k must be numeric, not {k}."
        ) from None
    bad = ~((cutoffs > 0) & (cutoffs < np.inf))
    if bad.any() or not cutoffs.size:
        raise _not_positive(cutoffs[bad].flat[0] if bad.any() else "an empty array")
    return cutoffs


def _not_positive(k: object) -> ValueError:
    return ValueError(f"The cut-off k must be positive and finite, not {k}.")


def in_our_variables(formula: sp.Expr, *taken: Any) -> sp.Expr:
    """With ``abc.k`` and ``abc.n`` for a user's symbols of those names, unless `taken` has them."""
    ours, own = {"k": abc.k, "n": abc.n}, formula.free_symbols
    own = own.difference(*(thing.free_symbols for thing in taken))
    return formula.xreplace({symbol: ours[symbol.name] for symbol in own if symbol.name in ours})


def as_smoothness(smoothness: object) -> Smoothness | None:
    """A class of signals, or None for the signal's own."""
    if not isinstance(smoothness, Smoothness | None):
        raise ValueError(f"smoothness must be OrdinarySmooth or SuperSmooth, not {smoothness!r}.")
    return smoothness


def compact(number: sp.Expr, digits: int = 15) -> Math:
    """A sample size or a cut-off: in full below a million, and from there on in powers of ten."""
    raw = sp.Float(sp.N(number, 20), 20)._mpf_
    text = mpmath.libmp.to_str(raw, digits, min_fixed=-5, max_fixed=6)
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.removesuffix(".0")
    if not exponent:
        return Math(mantissa, mantissa)
    factor = "" if mantissa == "1" else rf"{mantissa} \times "
    return Math(f"{factor}10^{{{int(exponent)}}}", f"{mantissa}e{int(exponent)}")
