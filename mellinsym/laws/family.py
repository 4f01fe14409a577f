"""The machinery behind the declarations in ``families``."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cache
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, SupportsFloat, dataclass_transform

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.laws.distribution import Distribution
from mellinsym.laws.numerical_law import Floats, Size
from mellinsym.symbolic import (
    Piece,
    Pieces,
    derived_property,
    exact,
    exact_exponent,
    opened,
    require_free_names,
)
from mellinsym.transforms import MellinPair, derive

Parameter = SupportsFloat
"""A number or a SymPy expression."""

FAMILIES: dict[str, type["Family"]] = {}
"""Every family of this package, by name."""


class SciPy(NamedTuple):
    """The arguments with which the law `name` of ``scipy.stats`` equals a family."""

    name: str
    shapes: Sequence[Any] = ()
    loc: Any = 0
    scale: Any = 1

    def __str__(self) -> str:
        options = [f"loc={self.loc}"] if self.loc != 0 else []
        options += [f"scale={self.scale}"] if self.scale != 1 else []
        return f"scipy.stats.{self.name}({', '.join([*map(str, self.shapes), *options])})"


@dataclass_transform(frozen_default=True)
class Family(Distribution):
    """A named law. Its annotated attributes are its parameters, positive unless listed below."""

    formula: ClassVar[Any]
    """A function of the parameters that gives the density, as a Piece or a list of them."""
    sampler: ClassVar[Any] = None
    """A function of (rng, size, *parameters); without one the distribution function is inverted."""
    scipy: ClassVar[Any] = None
    """A function of the parameters that gives the equivalent `SciPy` law, if there is one."""
    real: ClassVar[tuple[str, ...]] = ()
    """Parameters of either sign."""
    may_be_zero: ClassVar[tuple[str, ...]] = ()
    increasing: ClassVar[tuple[str, ...]] = ()
    """Parameters that increase in this order: strictly from the first to the last."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, repr=False)(cls)
        if cls.__module__.startswith("mellinsym."):
            FAMILIES[cls.__name__] = cls
            cls.__doc__ = _Help(cls.__doc__)  # type: ignore[assignment]

    @classmethod
    def _symbols(cls) -> list[sp.Symbol]:
        """A symbol for each parameter, which ranges as widely as the parameter does."""
        names = (field.name for field in fields(cls))
        return [sp.Symbol(name, **{cls._range(name)[0]: True}) for name in names]

    @property
    def parameters(self) -> dict[str, sp.Expr]:
        """The parameters by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __post_init__(self) -> None:
        family = type(self).__name__
        for name, given in self.parameters.items():
            value = opened(exact(given, f"The parameter {name} of {family}"))
            assumption, kind = self._range(name)
            if getattr(value, f"is_{assumption}") is False:
                raise ValueError(f"The parameter {name} of {family} must be {kind}, not {given}.")
            require_free_names(value.free_symbols, "xz")
            object.__setattr__(self, name, value)
        if sp.false in self._ordering():
            raise ValueError(f"{self} needs {' < '.join(self.increasing)}.")

    @classmethod
    def _range(cls, name: str) -> tuple[str, str]:
        """The values of a parameter, as an assumption of SymPy's and in words."""
        if name in cls.real:
            return "real", "a finite real number"
        if name in cls.may_be_zero:
            return "nonnegative", "finite and not negative"
        return "positive", "finite and positive"

    def _ordering(self) -> list[sp.Basic]:
        values = [getattr(self, name) for name in self.increasing]
        steps = [a < b for a, b in pairwise(values) if a != b]
        return [*steps, values[0] < values[-1]] if values else []

    @derived_property
    def transform(self) -> MellinPair:
        return derive(self.pieces, self._conditions)

    @derived_property
    def _conditions(self) -> tuple[sp.Basic, ...]:
        signs = [v > 0 for name, v in self.parameters.items() if name not in self.real and v != 0]
        return tuple(c for c in dict.fromkeys(signs + self._ordering()) if c != sp.true)

    @derived_property
    def pieces(self) -> Pieces:
        raised = self._in_exponents()
        values = [exact_exponent(v) if name in raised else v for name, v in self.parameters.items()]
        return tuple(piece for piece in self._declared(values) if piece.lower != piece.upper)

    @classmethod
    @cache
    def _in_exponents(cls) -> set[str]:
        """The parameters that stand in an exponent, or may come to."""
        names = [sp.Dummy(field.name, real=True) for field in fields(cls)]
        powers = sp.Tuple(*sp.flatten(cls._declared(names))).atoms(sp.Pow, sp.exp)
        # exp(mu) comes to be raised to powers itself, and SymPy turns exp(a·log x) into one.
        exponents = [p.exp for p in powers if p.is_Pow or p.has(sp.log) or not p.has(x)]
        return {symbol.name for symbol in sp.Tuple(*exponents).free_symbols}

    @classmethod
    def _declared(cls, values: list[sp.Expr]) -> list[Piece]:
        declared = cls.formula(*values)
        return [p.mapped(sp.S) for p in ([declared] if isinstance(declared, Piece) else declared)]

    def _replaced(self, put: Any) -> "Family":
        return type(self)(*map(put, self.parameters.values()))

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        if (sampler := type(self).sampler) is None:
            return super()._draw(size, rng)
        return sampler(rng, size, *map(float, self.parameters.values()))

    def __repr__(self) -> str:
        values = map(exact_exponent, self.parameters.values())
        return f"{type(self).__name__}({', '.join(map(str, values))})"


class _Help:
    """A family's docstring, written from its declaration only when it is asked for."""

    def __init__(self, summary: str | None) -> None:
        self._summary = summary

    def __get__(self, instance: object, family: type[Family]) -> str:
        symbols = family._symbols()
        general = family(*symbols)
        lines = [
            f"{self._summary}",
            "",
            f"The support is {_interval(general.support.args)}, and the density is::",
            "",
        ]
        for expr, *ends in general.pieces:
            lines.append(
                f"    f(x) = {expr}" + f"    on {_interval(ends)}" * (len(general.pieces) > 1)
            )
        equal = f"``{family.scipy(*symbols)}``" if family.scipy else "none"
        lines += ["", f"SciPy equivalent: {equal}.", "", "Parameters", "----------"]
        for field in fields(family):
            default = "" if field.default is MISSING else f", default {field.default}"
            order = f", with {_order(family)}" if field.name in family.increasing else ""
            lines.append(f"{field.name} : number or SymPy expression{default}")
            lines.append(f"    {family._range(field.name)[1].capitalize()}{order}.")
        names = dict.fromkeys([*family.increasing, *general.parameters])
        example = family(**{name: value for value, name in enumerate(names, 2)})
        lines += [
            "",
            "Examples",
            "--------",
            ">>> import mellinsym as ms",
            f">>> law = ms.{example}",
        ]
        lines += [">>> law.density", f"{example.density}", ">>> y = law.sample(500, rng=0)", ""]
        return "\n".join(lines)


def _interval(ends: Sequence[sp.Expr]) -> str:
    return f"({ends[0]}, {ends[1]})"


def _order(family: type[Family]) -> str:
    first, *middle, last = family.increasing
    return (
        " ≤ ".join(family.increasing) + f" and {first} < {last}" if middle else f"{first} < {last}"
    )
