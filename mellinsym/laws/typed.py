"""A law given by a typed density."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import x, z
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.laws.distribution import Distribution
from mellinsym.laws.numerical_law import Floats, Size
from mellinsym.numerics import progress, real_values, summits, zoom
from mellinsym.symbolic import (
    Piece,
    Pieces,
    Region,
    Scope,
    UndecidedError,
    assume_nonnegative,
    derived_property,
    joined,
)
from mellinsym.transforms import PLANE, Chart, MellinPair, derive, float_panels

# Room for a constant that was computed in floats, and no more.
_MASS_TOLERANCE = 1e-12
_ROUNDING = 1e-12  # of the largest value: a dip below zero no deeper than this is not a real one
_PLAIN_GRID = np.linspace(-8, 8, 321) + 0.0123  # in log x, clear of round numbers


@dataclass(frozen=True, repr=False)
class Density(Distribution):
    """The law with the given density, which is checked to be one."""

    typed: Pieces
    name: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        _ = self.transform

    @derived_property
    @progress("checking the density")
    def transform(self) -> MellinPair:
        """The pair, under the conditions that make the function a density."""
        pair = derive(self.typed)
        scope = Scope(pair.expr, pair.strip, pair.pieces or (), given=pair.conditions)
        (expr, (lower, upper), pieces), region = scope.inside, scope.region
        if not region.assume(1 - lower, upper - 1):
            raise AssumptionError(
                f"{self._formula} is not a density with a usable transform: z = 1, where the "
                f"transform is the total mass, lies outside its strip {pair.strip}."
            )
        # Within its conditions the mass is analytic in the parameters, so a generic point tells.
        generic = tuple(piece.at_point(region) for piece in pieces)
        mass = MellinPair(region.at_point(expr, z), PLANE, generic, ())(1).real
        if abs(mass - 1) > _MASS_TOLERANCE:
            total = pair.at(1) if pair.free_symbols else f"{mass:.13g}"
            raise ValueError(
                f"{self._formula} integrates to {total} over (0, oo), not to 1. Divide by that "
                "constant, or state the support with Piecewise; a law must have no mass at or "
                "below 0."
            )
        self._require_nonnegative(pieces, region, has_parameters=generic != pieces)
        return derive(self.typed, scope.assumed) if scope.assumed else pair

    def _require_nonnegative(self, pieces: Pieces, region: Region, *, has_parameters: bool) -> None:
        holds = None
        try:
            if has_parameters or not self.name:  # a library's own formula needs no proof
                holds = assume_nonnegative(pieces, region)
        except UndecidedError:
            if has_parameters:
                raise
        dips = () if holds or has_parameters else map(_deepest_dip, pieces)
        negative = next(filter(None, dips), None)
        if negative or holds is False:
            where = "{1:.3g} at x = {0:.4g}".format(*negative) if negative else "below 0 in places"
            raise ValueError(
                f"{self._formula} is {where}, but a density cannot be negative. State its support "
                "with Piecewise."
            )

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.transform.free_symbols

    @property
    def _formula(self) -> sp.Expr:
        return joined(self.typed)

    def _replaced(self, put: Any) -> "Density":
        typed = tuple(piece.mapped(put) for piece in self.typed)
        return self if typed == self.typed else Density(typed)

    def __repr__(self) -> str:
        return self.name or f"Density({self._formula})"


def _deepest_dip(piece: Piece) -> tuple[float, float] | None:
    """A point x and the value f(x) < 0 there, from every trough that the quadrature resolves."""
    if piece.expr.is_nonnegative:
        return None
    chart, nodes = Chart(piece), _PLAIN_GRID
    with suppress(AccuracyError):  # an endless oscillation is judged on the plain grid
        nodes = np.sort(np.concatenate([panel.nodes for panel in float_panels(chart, 0.0)[0]]))
    peak = chart.log_integrand(nodes).real.max()

    def depth(points: Floats) -> Floats:
        return -np.exp(chart.log_integrand(points) - peak).real

    troughs = np.array(summits(depth(nodes), most=len(nodes)))
    places, depths = zoom(depth, *(nodes.take(troughs + side, mode="clip") for side in (-1, 1)))
    if not depths.max() > _ROUNDING:
        return None
    point = np.exp(chart.log_position(places[depths.argmax()]))
    return float(point), float(real_values(piece.expr, x, point))


@dataclass(frozen=True, repr=False)
class WithDensity(Distribution):
    """A product with numbers for parameters, whose density is known better than it is derived."""

    law: Distribution
    known: Piece

    @derived_property
    def transform(self) -> MellinPair:
        return replace(self.law.transform, pieces=(self.known,))

    def _replaced(self, put: Any) -> "WithDensity":
        return self

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        return self.law._draw(size, rng)

    def __repr__(self) -> str:
        return repr(self.law)
