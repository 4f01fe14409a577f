"""Users' weights and group labels, checked, and the order of observations that they call for."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.observations import (
    Floats,
    Indices,
    Observations,
    real_array,
    run_bounds,
)

NEGLIGIBLE = 1e-30
"""Of the largest weight. A smaller one counts as zero, so fourth powers stay within float64."""


class Design(NamedTuple):
    """How a sample is weighted and grouped. Each part is None where it would change nothing.

    Attributes
    ----------
    order : ndarray
        The observations of positive weight, group by group.
    weights : ndarray
        Theirs, in that order, with 1 for the largest.
    bounds : ndarray
        Where each group starts in that order, and where the last one ends.
    totals : ndarray
        The weight of each independent unit: a group, or else an observation.
    """

    order: Indices | None = None
    weights: Floats | None = None
    bounds: Indices | None = None
    totals: Floats | None = None

    def arranged(self, data: Observations) -> Observations:
        """`data` in this order."""
        if self.order is None:
            return data
        values = data.values[self.order]
        if len(values) == len(data.values):
            return data._replace(values=values)
        return Observations(values, float(values.min()), float(values.max()))


def checked_design(n: int, weights: object = None, groups: object = None) -> Design:
    """The design of `n` observations.

    >>> checked_design(4, weights=[2, 0, 4, 4], groups=list("baba"))[:3]
    (array([0, 2, 3]), array([0.5, 1. , 1. ]), array([0, 2, 3]))
    """
    order = bounds = scaled = None
    if weights is not None:
        given, least, most = checked_weights(weights, n)
        if not most:
            raise ValueError("The weights are all zero. Give at least two a positive weight.")
        if least <= NEGLIGIBLE * most:
            order = np.flatnonzero(given > NEGLIGIBLE * most)
            least = given[order].min()
            if len(order) < 2:
                raise ValueError("Only one weight is above zero, and the estimator needs two.")
        scaled = None if least == most else given / most
    if groups is not None:
        order, bounds = _grouped(_as_integers(groups, n), order)
    scaled = scaled if scaled is None or order is None else scaled[order]
    if bounds is None:
        return Design(order, scaled, None, scaled)
    if scaled is None:
        return Design(order, None, bounds, np.subtract(bounds[1:], bounds[:-1], dtype=np.float64))
    return Design(order, scaled, bounds, np.add.reduceat(scaled, bounds[:-1]))


def checked_weights(weights: object, n: int) -> tuple[Floats, float, float]:
    """One finite weight from zero up for each of `n` observations; the least, and the largest."""
    given = np.asarray(real_array(weights, "weights"), dtype=np.float64)
    _require_length(given, "weights", n)
    least, most = float(given.min(initial=math.inf)), float(given.max(initial=0))
    if not (least >= 0 and most < math.inf):
        bad = np.flatnonzero(~((given >= 0) & (given < np.inf)))
        raise ValueError(
            f"Weights must be finite and not negative, but weights[{bad[0]}] is {given[bad[0]]} "
            f"({len(bad)} of {n} are not). Correct them; a weight of 0 leaves an observation out."
        )
    return given, least, most


def _require_length(given: NDArray[Any], name: str, n: int) -> None:
    if given.shape != (n,):
        found = f"{len(given)}" if given.ndim == 1 else f"the shape {given.shape}"
        raise ValueError(
            f"{name} must have one entry for each of the {n} observations, but has {found}. "
            "Take both from the same rows."
        )


def _as_integers(groups: object, n: int) -> NDArray[np.integer]:
    """Equal integers for equal labels."""
    # NumPy would turn a missing value among strings into the label "nan".
    is_text = isinstance(groups, list | tuple) and str in set(map(type, groups))
    labels = np.asarray(groups, dtype=object if is_text else None)
    _require_length(labels, "groups", n)
    missing = np.ma.getmaskarray(groups) if np.ma.isMaskedArray(groups) else np.zeros(1, bool)
    if labels.dtype.kind not in "iu":
        import pandas as pd

        try:
            labels = pd.factorize(labels)[0]
        except TypeError as cause:
            raise ValueError(f"groups must hold numbers or names: {cause}.") from cause
        missing = missing | (labels < 0)
    if missing.any():
        raise ValueError(
            f"groups[{missing.argmax()}] is missing ({missing.sum()} of {n} are). Give each such "
            "observation a label of its own if it is independent of the rest, or leave it out."
        )
    return labels


def _grouped(
    labels: NDArray[np.integer], order: Indices | None
) -> tuple[Indices | None, Indices | None]:
    """The order that brings each group together, within the given one, and the groups' bounds."""
    labels = labels if order is None else labels[order]
    together = order
    if (labels[1:] < labels[:-1]).any():
        labels, rank = _sorted(labels)
        together = rank if order is None else order[rank]
    bounds = run_bounds(labels)
    if len(bounds) < 3:
        raise ValueError(
            "All observations are in one group, so no two are independent. Split them into "
            "groups that are, such as blocks of time or space, or leave groups out."
        )
    return (order, None) if len(bounds) > len(labels) else (together, bounds)


def _sorted(labels: NDArray[np.integer]) -> tuple[NDArray[np.integer], Indices]:
    """Integers that stand for the sorted `labels`, and where each came from."""
    least, bits = labels.min(), len(labels).bit_length()
    if (int(labels.max()) - int(least)) >> (63 - bits):
        return labels[rank := np.argsort(labels)], rank
    # With the place in its low bits, a label sorts six times as fast as by argsort.
    keys = np.subtract(labels, least, dtype=np.int64, casting="unsafe")
    keys <<= bits
    keys |= (rank := np.arange(len(labels)))
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=rank)
    keys >>= bits
    return keys, rank
