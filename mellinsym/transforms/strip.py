"""The vertical strip on which a Mellin transform converges."""

from typing import NamedTuple

import sympy as sp

from mellinsym.symbolic import Pieces, Region, exact, larger, opened, order_at_lower, order_at_upper


class Strip(NamedTuple):
    """The open strip lower < Re z < upper on which a Mellin transform converges.

    Attributes
    ----------
    lower, upper : sympy.Expr
        The edges, which may be infinite or depend on parameters.

    Examples
    --------
    >>> import mellinsym as ms
    >>> lower, upper = ms.mellin(ms.Lomax(2, 1)).strip
    >>> lower, upper
    (0, 3)
    """

    lower: sp.Expr
    upper: sp.Expr

    @property
    def inside(self) -> sp.Expr:
        """A line inside the strip: Re z = 1 where that is one."""
        if self.condition(1) == sp.true:
            return sp.S.One
        if self.lower == -sp.oo or self.upper == sp.oo:
            return self.upper - 1 if self.lower == -sp.oo else self.lower + 1
        return (self.lower + self.upper) / 2

    def condition(self, c: object) -> sp.Basic:
        """The condition under which the line Re z = c lies inside.

        Parameters
        ----------
        c : number or sympy.Expr
            The real part of the line.

        Returns
        -------
        SymPy condition
            lower < c < upper: true or false, unless it depends on parameters.

        Examples
        --------
        >>> Strip(-sp.Symbol("a", positive=True), sp.oo).condition(-2)
        a - 2 > 0
        """
        line = exact(c, "c")
        lower, line, upper = map(opened, (self.lower, line, self.upper))
        above = lower == -sp.oo or sp.expand(line - lower) > 0
        below = upper == sp.oo or sp.expand(upper - line) > 0
        return sp.And(above, below)

    def contains(self, c: object) -> bool:
        """Whether the line Re z = c lies inside.

        Parameters
        ----------
        c : number or sympy.Expr
            The real part of the line.

        Returns
        -------
        bool
            An answer that would depend on parameters is refused.

        Examples
        --------
        >>> Strip(sp.S(-1), sp.oo).contains(0.5)
        True
        """
        condition = self.condition(c)
        if condition not in (sp.true, sp.false):
            raise ValueError(
                f"Whether c = {c} lies in the strip {self} depends on the parameters: "
                "substitute numbers with .subs first."
            )
        return bool(condition)

    def intersect(self, other: "Strip") -> "Strip":
        """The strip common to this one and another.

        Parameters
        ----------
        other : Strip
            The other strip.

        Returns
        -------
        Strip
            It may be empty, with lower ≥ upper.

        Examples
        --------
        >>> Strip(sp.S(-1), sp.oo).intersect(Strip(-sp.oo, sp.S(2)))
        (-1, 2)
        """
        return Strip(larger(self.lower, other.lower), -larger(-self.upper, -other.upper))

    def mapped(self, slope: sp.Expr, offset: sp.Expr, sign: int | None = None) -> "Strip":
        """The strip that slope·z + offset runs over.

        Parameters
        ----------
        slope, offset : sympy.Expr
            Real coefficients.
        sign : int, optional
            The sign of `slope`, where SymPy cannot tell that it is negative.

        Returns
        -------
        Strip
            The image of this strip.

        Examples
        --------
        >>> Strip(sp.S(-1), sp.oo).mapped(sp.S(-2), sp.S(1))
        (-oo, 3)
        """
        sign = sign or (-1 if slope.is_negative else 1)

        def moved(end: sp.Expr) -> sp.Expr:
            if isinstance(end, sp.Max | sp.Min):
                return (sp.Max if isinstance(end, sp.Max) == (sign > 0) else sp.Min)(
                    *map(moved, end.args)
                )
            if end.is_infinite:
                return sign * end
            image = sp.expand(slope * end + offset)
            divided = any(node.base.is_Add for node in image.atoms(sp.Pow))
            return min(image, sp.cancel(image), key=sp.count_ops) if divided else image

        return Strip(*map(moved, self[::sign]))

    def __repr__(self) -> str:
        return f"({self.lower}, {self.upper})"


PLANE = Strip(-sp.oo, sp.oo)


def absolute_strip(pieces: Pieces, region: Region) -> Strip:
    """Where ∫ |f| x^(z-1) dx converges at 0 and at oo."""
    first, last = pieces[0], pieces[-1]
    lower = -order_at_lower(first, region).power if first.lower == 0 else -sp.oo
    return Strip(lower, order_at_upper(last, region).power if last.upper == sp.oo else sp.oo)
