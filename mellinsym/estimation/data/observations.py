"""The one check of users' observations."""

import math
import numbers
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

import numpy as np
import sympy as sp
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

BLOCK = 1 << 15
"""Observations handled at a time: few enough to stay in the processor's cache."""

_KINDS = {"b": "booleans", "c": "complex numbers", "U": "text", "S": "text", "T": "text"}


class Observations(NamedTuple):
    """Positive finite numbers. `values` is the user's own array, in its own dtype and layout."""

    values: NDArray[Any]
    smallest: float
    largest: float


def checked_observations(
    y: object, *, at_least: int = 2, replicates: bool = False, name: str = "y"
) -> Observations:
    """Validate one sample, or with `replicates` also one sample a row, without copying it.

    >>> checked_observations([2, 0.5, 3]).largest
    3.0
    """
    values = real_array(y, name)
    if values.ndim != 1 and not (replicates and values.ndim == 2):
        wanted = "(n,) or (replicates, n)" if replicates else "(n,)"
        hint = f" Pass {name}.ravel()." if values.ndim == 2 and 1 in values.shape else ""
        raise ValueError(f"{name} must have shape {wanted}, not {values.shape}.{hint}")
    if values.shape[-1] < at_least:
        hint = " Each row is one sample; for a column, pass y.ravel()." if values.ndim == 2 else ""
        raise ValueError(
            f"The estimator needs at least {at_least} observations, but {name} has "
            f"{values.shape[-1]}.{hint}"
        )
    if not values.size:
        if values.ndim == 2:
            raise ValueError(f"y has shape {values.shape}: it holds no sample.")
        return Observations(values, np.inf, 0.0)
    smallest, largest = float(values.min()), float(values.max())
    if not 0 < smallest <= largest < np.inf:
        refuse_values(values, name)
    return Observations(values, smallest, largest)


def blocks(values: NDArray[Any]) -> Iterator[Floats]:
    """A vector in short native float64 pieces, so that a file on disk is never held whole."""
    for start in range(0, len(values), BLOCK):
        yield np.ascontiguousarray(values[start : start + BLOCK], dtype=np.float64)


def run_bounds(values: NDArray[Any]) -> Indices:
    """Where each run of equal values starts, and where the last one ends."""
    is_bound = np.ones(len(values) + 1, dtype=bool)
    np.not_equal(values[1:], values[:-1], out=is_bound[1:-1])
    return is_bound.nonzero()[0]


def real_array(given: object, name: str) -> NDArray[Any]:
    """`given` as an array of real numbers. Whatever NumPy would reinterpret is refused."""
    if type(given) is not np.ndarray:
        _refuse_disguises(given, name)
    try:
        values = np.asarray(given)
    except ValueError as cause:
        raise ValueError(f"{name} must be an array of numbers, with rows of one length.") from cause
    if values.dtype.kind == "O":
        return _from_objects(values, name)
    if values.dtype.kind not in "fiu":
        kind = _KINDS.get(values.dtype.kind, f"values of type {values.dtype}")
        example = f", such as {values.flat[0].tolist()!r}" if values.size else ""
        raise ValueError(f"{name} must hold real numbers, not {kind}{example}. Convert it first.")
    return values


def real_number(given: object) -> float:
    """`given` as a float, or nan, which fails every test of range, if it is no real number."""
    if isinstance(given, bool) or not isinstance(given, numbers.Real | Decimal | sp.Expr):
        return math.nan
    try:
        return float(given)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def whole_number(given: object, name: str, least: int, most: int, why: str = "") -> int:
    """`given` as an int within the limits, for which `why` may give a reason."""
    if not least <= (value := real_number(given)) <= most or value % 1:
        raise ValueError(
            f"{name} must be a whole number from {least} to {most:,}, not {given!s:.40}.{why}"
        )
    return int(value)


def read_only(*arrays: NDArray[Any] | None) -> None:
    """Freeze the arrays of a result."""
    for array in arrays:
        if array is not None:
            array.flags.writeable = False


def _refuse_disguises(given: object, name: str) -> None:
    if isinstance(given, list | tuple):
        kinds = set(map(type, given))
        if kinds & {bool, np.bool_}:
            raise ValueError(f"{name} must hold real numbers, not booleans. Convert it first.")
        if not all(issubclass(kind, numbers.Number) for kind in kinds):
            for item in given:
                _refuse_disguises(item, name)
    elif isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        way_out = ".filled(0)" if name == "weights" else ".compressed()"
        raise ValueError(
            f"{name} has masked values ({np.ma.count_masked(given)} of {given.size}, the first at "
            f"index {np.argmax(given.mask)}). To leave them out, pass {name}{way_out}."
        )
    elif hasattr(given, "columns"):
        raise ValueError(f"{name} is a table. Pass one of its columns, or its values as an array.")


def _from_objects(values: NDArray[Any], name: str) -> Floats:
    converted = np.empty(values.shape)
    for index, item in np.ndenumerate(values):
        converted[index] = real_number(item)
        if math.isnan(converted[index]) and not isinstance(item, float):
            raise ValueError(
                f"{name} must be an array or list of real numbers within float64, but "
                f"{_entry(name, index)} is {item!r:.60}."
            )
    return converted


def _entry(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def refuse_values(values: NDArray[Any], name: str) -> NoReturn:
    """Name the first of `values` that is not positive and finite, with the way out."""
    count, first = 0, 0
    for start in range(0, values.size, BLOCK):
        with np.errstate(over="ignore"):
            block = values.flat[start : start + BLOCK].astype(np.float64)
        bad = np.flatnonzero(~((block > 0) & (block < np.inf)))
        if bad.size and not count:
            first = start + int(bad[0])
        count += bad.size
    index = np.unravel_index(first, values.shape)
    value = values[index]
    if 0 < value < np.inf:
        advice = "It is beyond float64: change the unit of Y."
    elif value == 0:
        advice = "Y = X·U is never zero: remove the zeros, or replace them if they were rounded."
    elif value < 0:
        advice = f"Remove such values, or pass abs({name}) if the sign belongs to the error."
    else:
        advice = "Remove or correct such values first."
    raise ValueError(
        f"Observations must be positive and finite, but {_entry(name, index)} is {value!s} "
        f"({count} of {values.size} values are not). {advice}"
    )
