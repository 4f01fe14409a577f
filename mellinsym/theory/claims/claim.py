"""An inequality with its ranges, as a user states it, and how it stands at one point."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import flint
import numpy as np
import sympy as sp

from mellinsym import abc
from mellinsym.numerics import compile_balls, exported, working_precision
from mellinsym.symbolic import derived_property, exact
from mellinsym.theory import formulas
from mellinsym.theory.arguments import as_cutoff, as_size, in_our_variables
from mellinsym.theory.ranges import Range
from mellinsym.theory.risk.evaluation import QUANTITIES, symbols_behind

Balls = Mapping[sp.Symbol, Any]
"""A ``flint.arb`` for each symbol. It may be infinite."""

_RELATIONS = (sp.StrictLessThan, sp.LessThan, sp.StrictGreaterThan, sp.GreaterThan)
_TAME = (sp.log, sp.Max, sp.Min, sp.Abs, sp.atan, sp.Piecewise)
_STEPS = (sp.floor, sp.ceiling, sp.frac, sp.Mod, sp.sign, sp.Heaviside, sp.Rel)
_LEAST_BITS = 20  # of a ratio that is given as a value
_NARROW = 0.5  # the relative width up to which a ratio counts as known


class Standing(NamedTuple):
    """Balls around the side that is claimed to be the smaller, and around the other."""

    smaller: Any
    larger: Any

    @property
    def fails(self) -> bool:
        return bool(self.smaller > self.larger)

    @property
    def holds(self) -> bool:
        return bool(self.smaller < self.larger)

    @property
    def is_known(self) -> bool:
        """Whether the balls are narrow enough to say anything."""
        narrow = all(side.is_finite() and side.rad() < _NARROW * abs(side) for side in self)
        return narrow or self.holds or self.fails

    @property
    def ratio(self) -> Any:
        """The one over the other, with no more digits than it has; or else the least it can be."""
        if not all(side.is_finite() for side in self):
            return exported(np.inf if self.fails else 0.0) if self.is_known else None
        if not self.larger > 0:
            return None  # a ratio above 1 would no longer mean a failure
        if (bits := (ratio := self.smaller / self.larger).rel_accuracy_bits()) < _LEAST_BITS:
            ratio, bits = self.smaller.lower() / self.larger.upper(), _LEAST_BITS
        with working_precision(15) as mp, mp.workprec(min(bits - 2, flint.ctx.prec)):
            return exported(+mp.mpf(ratio))

    @property
    def excess(self) -> float:
        """The least that the log of the ratio can be. It is positive where the claim fails."""
        low, high = self.smaller.lower(), self.larger.upper()
        if not (low * high > 0 and low.is_finite() and high.is_finite()):
            return np.inf if self.fails else -np.inf
        return float((low / high if low > 0 else high / low).log())


@dataclass(frozen=True)
class Claim:
    """`smaller` < `larger`, or ≤ unless `strict`, for k in `cutoffs` and n in `sizes`."""

    smaller: sp.Expr
    larger: sp.Expr
    strict: bool
    cutoffs: Range
    sizes: Range
    whole_cutoffs: bool = False

    @derived_property
    def quantities(self) -> list[sp.Symbol]:
        """The symbols that the model has to fill in."""
        return [symbol for symbol in QUANTITIES if sp.Tuple(*self._sides).has(symbol)]

    @derived_property
    def ranges(self) -> dict[sp.Symbol, Range]:
        """The ranges of those of k and n that the claim depends on."""
        used = symbols_behind(sp.Tuple(*self._sides))
        return {s: span for s, span in ((abc.k, self.cutoffs), (abc.n, self.sizes)) if s in used}

    @property
    def any_point(self) -> tuple[sp.Expr, sp.Expr]:
        """A k and an n in the ranges."""
        return self.cutoffs.lower or self.cutoffs.middle, self.sizes.lower

    @derived_property
    def is_algebraic(self) -> bool:
        """Whether it is free of functions, such as exp, that magnify the error of their input."""
        return _is_algebraic(sp.Tuple(*self._sides))

    def admits(self, cutoff: sp.Expr, size: sp.Expr) -> bool:
        """Whether those of k and n that must be whole numbers are."""
        whole_size = size.is_Integer or size in self.sizes
        return bool(whole_size and (cutoff.is_Integer or not self.whole_cutoffs))

    def only_at(self, cutoff: sp.Expr, size: sp.Expr) -> "Claim":
        """The claim at one point. Steps are taken exactly, as rounding may land on either side."""
        point, sides = {abc.k: cutoff, abc.n: size}, sp.Tuple(*self._sides)
        steps = filter(_is_algebraic, sides.atoms(*_STEPS))  # floor(2**k) could fill the memory
        smaller, larger = sides.xreplace({step: step.xreplace(point) for step in steps})
        return Claim(smaller, larger, self.strict, Range(cutoff, cutoff), Range(size, size))

    @derived_property
    def has_steps(self) -> bool:
        """Whether it has a function, such as floor, that balls cannot follow."""
        return bool(sp.Tuple(*self._sides).has(*_STEPS))

    def at(self, values: Balls) -> Standing:
        """Both sides at FLINT's present precision; NaN where one is undefined."""
        symbols, functions = self._compiled
        inputs = [values[symbol] for symbol in symbols]
        if all(value.is_finite() for value in inputs):
            sides = [function(*map(flint.acb, inputs)) for function in functions]
            return Standing(*(s.real if s.imag.contains(0) else flint.arb.nan() for s in sides))
        return Standing(*(_with_infinities(side, values) for side in self._sides))

    @property
    def _sides(self) -> tuple[sp.Expr, sp.Expr]:
        return self.smaller, self.larger

    @derived_property
    def _compiled(self) -> tuple[tuple[sp.Symbol, ...], list[Any]]:
        symbols = (abc.k, abc.n, *self.quantities)
        return symbols, [compile_balls(side, *symbols) for side in self._sides]


def _is_algebraic(expr: sp.Basic) -> bool:
    nodes = (node for node in expr.atoms(sp.Function, sp.Pow) if node.free_symbols)
    return all(e.exp.is_number if e.is_Pow else e.func in _TAME + _STEPS for e in nodes)


def _with_infinities(side: sp.Expr, values: Balls) -> Any:
    """Arb's complex balls have no infinity, so mpmath works on their centres."""
    if any(value.is_nan() or not value.rad().is_finite() for value in values.values()):
        return flint.arb.nan()
    with working_precision(15) as mp, suppress(ArithmeticError, TypeError, ValueError):
        centres = {s.name: mp.mpf(x) if x.is_finite() else mp.inf for s, x in values.items()}
        value = formulas.evaluate(side, mp, **centres)
        return flint.arb(value if mp.isfinite(value) else float(value))
    return flint.arb.nan()


def as_claim(relation: object, k: object, n: object) -> Claim:
    """Validate what `Model.check` was given."""
    cutoffs = _as_range(k, "k", as_cutoff, open_ends=(0, sp.oo))
    sizes = _as_range(n, "n", as_size, open_ends=(None, sp.oo))
    if not isinstance(relation, _RELATIONS):
        raise ValueError(
            "A claim is one inequality between SymPy expressions, such as "
            f"formulas.delta <= 1000*k**5, not {relation!r}."
        )
    smaller, larger = (
        in_our_variables(exact(side, "Each side of the claim")).xreplace(formulas.DEFINITIONS)
        for side in (relation.lts, relation.gts)
    )
    if unknown := sp.Tuple(smaller, larger).free_symbols - {abc.k, abc.n, *QUANTITIES}:
        raise ValueError(
            f"The claim holds {', '.join(sorted(map(str, unknown)))}, which the model cannot fill "
            "in. Substitute numbers, and take the quantities from mellinsym.theory.formulas."
        )
    if sp.Tuple(smaller, larger).has(sp.oo, -sp.oo):
        raise ValueError("Both sides of a claim must be finite. assumptions() says what is.")
    if 0 in (smaller, larger):  # a ratio to 0 says nothing, so the negative terms change sides
        terms = sp.Add.make_args(larger - smaller)
        smaller = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
        larger = sp.Add(*terms) + smaller
    whole = any(symbol.name == "k" and symbol.is_integer for symbol in relation.free_symbols)
    cutoffs = _whole(cutoffs, "k") if whole else cutoffs
    sizes = sizes if sizes.lower == sizes.upper else _whole(sizes, "n")
    return Claim(smaller, larger, "=" not in relation.rel_op, cutoffs, sizes, whole)


def _whole(span: Range, name: str) -> Range:
    lower, upper = max(sp.ceiling(span.lower), sp.S.One), sp.floor(span.upper)
    if lower > upper:
        raise ValueError(f"The range {tuple(span)} of {name} holds no whole number.")
    return Range(lower, upper)


def _as_range(given: Any, name: str, convert: Any, open_ends: tuple[Any, Any]) -> Range:
    if not isinstance(given, tuple | list):
        given, open_ends = (given, given), (None, None)
    if len(given) != 2:
        raise ValueError(f"{name} must be a number or a range (lower, upper), not {given}.")
    lower, upper = (
        sp.S(free) if free is not None and end == free else convert(end)
        for end, free in zip(given, open_ends, strict=True)
    )
    if lower.free_symbols or upper.free_symbols:
        raise ValueError(
            f"The range of {name} must be numbers. For a path such as k = n**γ, check over both "
            "ranges, or write n as a power of k in the claim."
        )
    if lower > upper:
        raise ValueError(f"The range of {name} must increase, unlike {tuple(given)}.")
    return Range(lower, upper)
