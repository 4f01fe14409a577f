"""The classes of smoothness.

They describe both how an error's transform decays, like 1/s(t), and a set of signals: those whose
transform stays square-integrable under the weight s(t).
"""

from dataclasses import dataclass

import sympy as sp

from mellinsym.abc import t
from mellinsym.symbolic import exact


def _make_positive(smoothness: object, name: str, *, or_zero: bool = False) -> None:
    """Make a field exact, and check its sign."""
    text = f"The {name} of {type(smoothness).__name__}"
    number = exact(getattr(smoothness, name), text)
    if (number.is_nonnegative if or_zero else number.is_positive) is False:
        bound = "non-negative" if or_zero else "positive"
        raise ValueError(f"{text} must be {bound} and finite, not {number}.")
    object.__setattr__(smoothness, name, number)


@dataclass(frozen=True)
class OrdinarySmooth:
    """Polynomial smoothness: s(t) = (1 + t²)^(exponent/2), or |M φ| ~ 1/s(t).

    Parameters
    ----------
    exponent : number or SymPy expression
        Not negative. A density with a jump has a transform that decays with the exponent 1.

    Examples
    --------
    >>> OrdinarySmooth(2).growth
    t**2 + 1
    """

    exponent: sp.Expr

    def __post_init__(self) -> None:
        _make_positive(self, "exponent", or_zero=True)

    @property
    def growth(self) -> sp.Expr:
        """s(t) for a class of signals, 1/|M φ|(t) for an error."""
        return (1 + t**2) ** (self.exponent / 2)

    def __repr__(self) -> str:
        return f"OrdinarySmooth({self.exponent})"


@dataclass(frozen=True)
class SuperSmooth:
    """Exponential smoothness: s(t) = exp(scale·|t|^exponent), or |M φ| ~ 1/s(t).

    Parameters
    ----------
    exponent, scale : number or SymPy expression
        Both positive. A gamma law decays with 1 and π², and a log-normal one with 2 and 2π²σ².

    Examples
    --------
    >>> SuperSmooth(2, scale=3).growth
    exp(3*t**2)
    """

    exponent: sp.Expr
    scale: sp.Expr = sp.S.One

    def __post_init__(self) -> None:
        _make_positive(self, "exponent")
        _make_positive(self, "scale")

    @property
    def growth(self) -> sp.Expr:
        """s(t) for a class of signals, 1/|M φ|(t) for an error."""
        return sp.exp(self.scale * sp.Abs(t) ** self.exponent)

    def __repr__(self) -> str:
        return f"SuperSmooth({self.exponent}, scale={self.scale})"


@dataclass(frozen=True)
class IntermediateSmooth:
    """Decay like exp(-scale·|t|^exponent·(log |t|)^logs), which is in neither other class.

    It is faster than every power. `MellinPair.decay` gives it for a Gompertz law, with exponent 1
    and logs -1, and for a shifted log-normal law, with exponent 0 and logs 2. The ratio of
    -log |M| to the exponent tends to 1, though slowly.

    Parameters
    ----------
    exponent, scale, logs : number or SymPy expression
        As above. The scale is positive, and the exponent is not negative.

    Examples
    --------
    >>> IntermediateSmooth(0, scale=3, logs=2).growth
    exp(3*log(Abs(t) + E)**2)
    """

    exponent: sp.Expr
    scale: sp.Expr
    logs: sp.Expr

    def __post_init__(self) -> None:
        _make_positive(self, "exponent", or_zero=True)
        _make_positive(self, "scale")
        object.__setattr__(self, "logs", exact(self.logs, "logs"))

    @property
    def growth(self) -> sp.Expr:
        """1/|M|(t), to the first term of its logarithm."""
        return sp.exp(self.scale * abs(t) ** self.exponent * sp.log(sp.E + abs(t)) ** self.logs)

    def __repr__(self) -> str:
        return f"IntermediateSmooth({self.exponent}, scale={self.scale}, logs={self.logs})"


Smoothness = OrdinarySmooth | SuperSmooth
