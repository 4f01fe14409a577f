"""Mixtures of laws."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.laws.distribution import Distribution, finite_on_edge, law_of, narrowed
from mellinsym.laws.numerical_law import Floats, Size
from mellinsym.symbolic import Piece, Scope, derived_property, exact, joined, split
from mellinsym.transforms import MellinPair, mixture_pair


@dataclass(frozen=True, init=False, repr=False)
class Mixture(Distribution):
    """The law of a variable that is drawn from one of several laws, chosen at random.

    Parameters
    ----------
    components
        The laws, each in any form that `as_distribution` takes.
    weights
        Their probabilities, which sum to 1 and may be symbolic. By default they are equal.

    Examples
    --------
    >>> import mellinsym as ms
    >>> ms.Mixture([ms.Exponential(1), ms.Uniform(0, 1)], weights=[0.25, 0.75]).moment(1)
    5/8
    """

    components: tuple[Distribution, ...]
    weights: tuple[sp.Expr, ...]

    def __init__(self, components: Iterable[object], weights: Iterable[object] | None = None):
        if not isinstance(components, Iterable):
            raise ValueError(f"Mixture takes a list of laws, not {components!r}.")
        laws = [law_of(component) for component in components]
        equal = [sp.Rational(1, len(laws)) for _ in laws]
        shares = equal if weights is None else [exact(weight, "A weight") for weight in weights]
        if not laws or len(shares) != len(laws):
            raise ValueError(f"Mixture has {len(laws)} components but {len(shares)} weights.")
        excess = sp.cancel(sum(shares) - 1)
        if any(share.is_negative for share in shares) or excess.free_symbols or abs(excess) > 1e-14:
            raise ValueError(f"Weights must be non-negative and sum to 1, which {shares} do not.")
        kept = [(law, w / (1 + excess)) for law, w in zip(laws, shares, strict=True) if w != 0]
        object.__setattr__(self, "components", tuple(law for law, _ in kept))
        object.__setattr__(self, "weights", tuple(weight for _, weight in kept))

    @derived_property
    def transform(self) -> MellinPair:
        pairs = (law.transform for law in self.components)
        parts = tuple(zip(self.weights, pairs, strict=True))
        pair = mixture_pair(parts)
        pair = replace(pair, conditions=narrowed(pair.conditions, *self.weights))
        if any(law.pieces is None for law in self.components):
            return pair
        total = self._mixed(joined(law.pieces or ()) for law in self.components)
        scope = Scope(Piece(total), given=pair.conditions)
        pieces = split(scope.inside, scope.region)
        # The transform holds in whatever order the breakpoints lie; the pieces might not.
        return pair if scope.assumed else replace(pair, pieces=scope.outside(pieces))

    def _mixed(self, values: Iterable[Any]) -> sp.Expr:
        return sp.Add(*(weight * value for weight, value in zip(self.weights, values, strict=True)))

    def _on_edges(self, order: sp.Expr) -> list[tuple[sp.Expr, sp.Basic]]:
        if self.pieces or order == 0:
            return super()._on_edges(order)
        return finite_on_edge([law.moment(order) for law in self.components], self._mixed)

    @derived_property
    def density(self) -> sp.Expr:
        return (
            super().density if self.pieces else self._mixed(law.density for law in self.components)
        )

    @derived_property
    def survival(self) -> sp.Expr:
        return (
            super().survival
            if self.pieces
            else self._mixed(law.survival for law in self.components)
        )

    def _pdf(self, points: Floats) -> Floats:
        return np.array(self.weights, float) @ [law._pdf(points) for law in self.components]

    def _probability(self, points: Floats, *, tail: bool) -> Floats:
        parts = [law._probability(points, tail=tail) for law in self.components]
        return np.tensordot(np.array(self.weights, float), parts, 1).clip(0, 1)

    @derived_property
    def support(self) -> sp.Interval:
        parts = [law.support for law in self.components]
        return sp.Interval(sp.Min(*(p.inf for p in parts)), sp.Max(*(p.sup for p in parts)))

    def _replaced(self, put: Any) -> "Mixture":
        return Mixture([law._replaced(put) for law in self.components], map(put, self.weights))

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        chosen = rng.choice(len(self.weights), size, p=np.array(self.weights, float))
        draws = np.empty(size)
        for index, law in enumerate(self.components):
            draws[chosen == index] = law._draw(int(np.count_nonzero(chosen == index)), rng)
        return draws

    def __repr__(self) -> str:
        return f"Mixture({list(self.components)}, weights={list(self.weights)})"
