"""Ranges of a positive variable, and the short exact numbers that serve as points in them."""

from decimal import Context, Decimal
from typing import NamedTuple

import sympy as sp


class Range(NamedTuple):
    """The positive numbers from `lower` to `upper`; the ends belong to it unless 0 or oo."""

    lower: sp.Expr = sp.S.Zero
    upper: sp.Expr = sp.oo

    @property
    def middle(self) -> sp.Expr:
        """A short number inside; repeated, it reaches 1e1000 in a dozen steps."""
        lower, upper = self
        if lower == 0 or upper == sp.oo:
            wish = min(upper / 2, upper**2, 1) if lower == 0 else max(2 * lower, lower**2, 1)
        else:
            wish = sp.sqrt(sp.N(lower * upper)) if upper > 4 * lower else (lower + upper) / 2
        short = (rounded(wish, digits) for digits in (1, 3, 9, 27, 81))
        return next((point for point in short if lower < point < upper), wish)

    def closed_ends(self) -> list[sp.Expr]:
        return [end for end in dict.fromkeys(self) if end not in (0, sp.oo)]


def rounded(value: object, digits: int) -> sp.Rational:
    """A real number as an exact decimal of so many significant digits."""
    return sp.Rational(
        *Decimal(str(sp.N(value, digits + 5))).normalize(Context(digits)).as_integer_ratio()
    )
