"""How the transform answers differentiation and integration of the function."""

from typing import NamedTuple

import sympy as sp

from mellinsym.abc import z


class Operator(NamedTuple):
    """An operator T with M[Tf](z) = multiplier(z)·M[f](z + shift)."""

    multiplier: sp.Expr
    shift: int

    def after(self, inner: "Operator") -> "Operator":
        """This operator applied to the result of `inner`.

        >>> DERIVATIVE.after(DERIVATIVE)
        Operator(multiplier=(1 - z)*(2 - z), shift=-2)
        """
        moved = inner.multiplier.xreplace({z: z + self.shift})
        return Operator(self.multiplier * moved, self.shift + inner.shift)


IDENTITY = Operator(sp.S.One, 0)

DERIVATIVE = Operator(1 - z, -1)
"""f ↦ f', by parts, where f is absolutely continuous and x^(z-1)·f vanishes at both ends."""

TAIL = Operator(1 / z, 1)
"""f ↦ ∫ f over (x, oo), for Re z > 0."""

HEAD = Operator(-1 / z, 1)
"""f ↦ ∫ f over (0, x), for Re z < 0."""
