"""What can be read off a transform along a vertical line."""

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from mellinsym.abc import t, z
from mellinsym.errors import AssumptionError
from mellinsym.numerics import require_numbers
from mellinsym.symbolic import Pieces, derived_property, exact_exponent, require_free_names
from mellinsym.transforms.line.decay.envelope import Envelope, Source, decay, envelope, log_power
from mellinsym.transforms.line.modulus import modulus_squared
from mellinsym.transforms.line.smoothness import IntermediateSmooth, Smoothness
from mellinsym.transforms.line.zeros.verdict import has_zeros, zeros_on_line
from mellinsym.transforms.strip import Strip


class AlongLine:
    """The methods of `MellinPair` that take a line Re z = c."""

    expr: sp.Expr
    strip: Strip
    pieces: Pieces | None
    conditions: tuple[sp.Basic, ...]
    factors: tuple[tuple["AlongLine", sp.Expr], ...]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The parameters."""
        return sp.Tuple(self.expr, *self.strip).free_symbols - {z}

    def along(self, c: object) -> sp.Expr:
        """The transform on the line Re z = c, as a function of the frequency.

        Parameters
        ----------
        c : number or SymPy expression
            A line inside the strip.

        Returns
        -------
        sympy.Expr
            M(c + 2πit), in ``abc.t``.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Exponential(1)).along(2)
        gamma(2*I*pi*t + 2)
        """
        require_free_names(self.free_symbols, "t")
        return self.expr.xreplace({z: self._line(c) + 2 * sp.pi * sp.I * t})

    def modulus_squared(self, c: object) -> sp.Expr:
        """|M(c + 2πit)|² as a real expression in ``abc.t``.

        Parameters
        ----------
        c : number or SymPy expression
            A line inside the strip.

        Returns
        -------
        sympy.Expr
            In elementary functions wherever the reflection and recurrence formulas allow.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Uniform(0, 1)).modulus_squared(1)
        1/(4*pi**2*t**2 + 1)
        """
        require_free_names(self.free_symbols, "t")
        return modulus_squared(self.expr, self._line(c))

    def decay(self, c: object = 1) -> Smoothness | IntermediateSmooth:
        """How fast |M(c + 2πit)| decays in t: the first term of its logarithm.

        Parameters
        ----------
        c : number or SymPy expression
            A line inside the strip.

        Returns
        -------
        OrdinarySmooth, SuperSmooth or IntermediateSmooth
            For |t|**-p, for exp(-scale·|t|**σ), and for that with a power of log t in the
            exponent. With parameters it holds for all their values, as a ``Min`` or a
            ``Piecewise`` if need be. Where the modulus oscillates it describes the peaks.

        Raises
        ------
        AssumptionError
            If the decay cannot be derived. It is never measured.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Beta(2, 3)).decay(), ms.mellin(ms.Weibull(1, 2)).decay()
        (OrdinarySmooth(3), SuperSmooth(1, scale=pi**2/2))
        >>> ms.mellin(1 / (sp.exp(ms.abc.x) + 20)).decay()
        SuperSmooth(1, scale=2*pi*atan(pi/log(20)))
        """
        line = self._line(c)
        try:
            return decay(self._source, line, self.conditions)
        except AssumptionError as obstacle:
            raise AssumptionError(
                f"The decay of {self.expr} on Re z = {c} could not be derived. {obstacle} State it "
                "yourself, as OrdinarySmooth or SuperSmooth: to rate(), or as smoothness= for a "
                "signal."
            ) from None

    def envelope(self, c: object) -> Envelope | None:
        """The Gaussian, the exponential and the power of t in the decay along Re z = c.

        Parameters
        ----------
        c : number or SymPy expression
            A line inside the strip.

        Returns
        -------
        Envelope or None
            |M| ≍ exp(-gaussian·t² - exponential·|t|)·|t|**-power. None if the decay is not known,
            or is of another kind, which `decay` then names.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Gamma(10, 1)).envelope(1)
        Envelope(gaussian=0, exponential=pi**2, power=-19/2)
        """
        return envelope(self._source, self._line(c), self.conditions)

    def log_power(self, c: object) -> sp.Expr:
        """The power of log t beside the `envelope` along Re z = c.

        Parameters
        ----------
        c : number or SymPy expression
            A line inside the strip.

        Returns
        -------
        sympy.Expr
            The δ with |M| ≍ envelope·(log t)**δ, or ``nan`` if there is none or it is not known.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(-sp.log(1 - ms.abc.x) * sp.Heaviside(1 - ms.abc.x)).log_power(1)
        1
        """
        return log_power(self._source, self._line(c), self.conditions)

    def zeros(self, c: object, up_to: float = 10.0) -> NDArray[np.float64]:
        """The frequencies at which M(c + 2πit) = 0. They are symmetric about t = 0.

        Parameters
        ----------
        c : number
            A line inside the strip.
        up_to : float
            The largest t to report.

        Returns
        -------
        numpy.ndarray
            The zeros in [0, up_to], in increasing order. They are exact for gamma ratios,
            polynomials and sums of exponentials. Otherwise they come from a search, and only
            `has_zeros` can show that there are none.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Reciprocal(1, sp.E**2)).zeros(1, up_to=1.6)
        array([0.5, 1. , 1.5])
        """
        line = self._line(c)
        require_numbers(self.expr, line, besides=[z])
        if not 0 <= up_to < np.inf:
            raise ValueError(f"up_to must be finite and not negative, not {up_to}.")
        return zeros_on_line(self._source, line, float(up_to))

    def has_zeros(self, c: object) -> bool | None:
        """Whether the transform vanishes anywhere on the line Re z = c.

        Parameters
        ----------
        c : number or SymPy expression
            A line inside the strip.

        Returns
        -------
        bool or None
            True and False are proved, for all values of the parameters. None means that it is
            undecided, or that it depends on their values.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Beta(1, sp.Symbol("m"))).has_zeros(1)
        False
        >>> ms.mellin(ms.Mixture([ms.Pareto(1.01**j, 1) for j in range(3)])).has_zeros(1)
        True
        """
        line = self._line(c)
        return has_zeros(self._source, line, (*self.conditions, self.strip.condition(line)))

    @derived_property
    def _source(self) -> Source:
        return Source.of(self)

    def _line(self, c: object) -> sp.Expr:
        line = exact_exponent(c, "c")
        if line.is_real is False or self.strip.condition(line) == sp.false:
            raise self._outside(f"c = {c}")
        return line

    def _outside(self, what: str) -> AssumptionError:
        return AssumptionError(
            f"{what} is outside the strip {self.strip.lower} < Re z < {self.strip.upper}, "
            "where the transform converges. Choose a line inside it."
        )
