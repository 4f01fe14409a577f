"""Observations from a file, with an account of everything that was left out."""

import math
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mellinsym.cli.decimals import decimal_mark, to_floats
from mellinsym.cli.delimited import Cells, find_column

# In a shorter column the last value may be the sum of the others by chance.
_FEWEST_ROWS_FOR_TOTAL = 6


@dataclass(frozen=True)
class Invalid:
    """The entries of one kind that cannot be observations.

    The first of them reads `value` and is on line `first` (in an array, row), counted from 1.
    """

    kind: str
    count: int
    first: int
    value: str
    unit: str = "line"

    def __str__(self) -> str:
        plural = "s" * (self.count > 1)
        return (
            f"{self.count} {self.kind}{plural} (first on {self.unit} {self.first}: {self.value!r})"
        )


@dataclass(frozen=True, eq=False)
class Column:
    """Positive, finite observations, the header found above them, and what was left out."""

    values: NDArray[np.float64]
    name: str | None = None
    dropped: tuple[Invalid, ...] = ()
    empty_rows: int = 0

    @property
    def notes(self) -> list[str]:
        """One sentence for each kind of thing left out, to show to the user."""
        notes = [f"Dropped {invalid}." for invalid in self.dropped]
        if self.empty_rows:
            notes.append(f"Skipped {self.empty_rows} empty row{'s' * (self.empty_rows > 1)}.")
        return notes


def read_column(
    source: str | os.PathLike[str],
    column: str | int | None = None,
    *,
    drop_invalid: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Column:
    """Read one column of positive observations.

    Parameters
    ----------
    source : str or path
        Delimited text (CSV, TSV), a ``.npy`` file, or ``"-"`` for text on standard input.
    column : str or int, optional
        The column's name, in any letter case, or its position counted from 1. A file with a single
        column needs neither.
    drop_invalid : bool
        Leave out zeros, negative and non-finite values, blanks, text and totals, and list them in
        the result. By default they are an error.
    delimiter, decimal : str, optional
        By default these are taken from the file, unless it can be read in two ways.
    encoding : str
        The encoding of the text.

    Returns
    -------
    Column

    Raises
    ------
    ValueError
        If the content is invalid or ambiguous. The message names the line, the value and the fix.
    OSError
        If the file cannot be opened.
    """
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter is not None and delimiter not in tuple("\t;|,: "):
        raise ValueError(f"--delimiter must be one of , ; | : tab or a space, not {delimiter!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal must be '.' or ',', not {decimal!r}.")
    try:
        if Path(source).suffix.lower() == ".npy":
            result = _from_array(_map_array(source, column))
        else:
            found = find_column(_text(source, encoding), column, delimiter, decimal)
            result = _from_cells(found, decimal)
        problems = ", ".join(map(str, result.dropped))
        if not len(result.values):
            raise ValueError(f"it has no positive numbers{problems and ', only '}{problems}.")
        if problems and not drop_invalid:
            raise ValueError(
                f"observations must be positive numbers, but it has {problems}. "
                "Correct these, or leave them out with --drop-invalid."
            )
    except ValueError as error:
        label = "standard input" if source == "-" else repr(os.fspath(source))
        raise ValueError(f"Cannot read {label}: {error}") from error
    return result


def _text(source: str | os.PathLike[str], encoding: str) -> str:
    data = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise ValueError(f"--encoding {encoding!r} is not a known text encoding.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not {encoding} text. Save it as UTF-8 CSV, or pass --encoding, "
            "such as cp1252 or utf-16."
        ) from error


def _map_array(source: str | os.PathLike[str], column: str | int | None) -> NDArray[np.float64]:
    try:
        array: np.ndarray = np.lib.format.open_memmap(source, mode="r")
    except ValueError as error:
        raise ValueError(
            "it is not a whole .npy array of numbers; pickles are not read."
        ) from error
    if array.dtype.names:
        if column not in array.dtype.names:
            raise ValueError(f"choose one of its fields {array.dtype.names} with --column.")
        array, column = array[str(column)], None
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not columns of numbers.")
    table = array[:, np.newaxis] if array.ndim == 1 else array
    width = table.shape[1]
    if column is None and width == 1:
        column = 1
    if not isinstance(column, int) or not 1 <= column <= width:
        fix = "leave --column out" if width == 1 else f"pass --column-number, from 1 to {width}"
        raise ValueError(f"it is an array of shape {array.shape} without column names; {fix}.")
    return np.asarray(table[:, column - 1], dtype=np.float64)


def _invalid_numbers(values: NDArray[np.float64]) -> dict[str, NDArray[np.bool_]]:
    finite = np.isfinite(values)
    return {
        "zero": values == 0,
        "negative value": finite & (values < 0),
        "non-finite value": ~finite,
    }


def _from_array(values: NDArray[np.float64]) -> Column:
    if len(values) and values.min() > 0 and values.max() < math.inf:
        return Column(values)  # Still mapped: a large sample is never copied.
    kinds = _invalid_numbers(values)
    dropped = tuple(
        Invalid(kind, len(rows), int(rows[0]) + 1, str(values[rows[0]]), "row")
        for kind, mask in kinds.items()
        if len(rows := np.flatnonzero(mask))
    )
    return Column(values[~np.any(list(kinds.values()), axis=0)], dropped=dropped)


def _from_cells(found: Cells, decimal: str | None) -> Column:
    cells, lines = found.cells, found.lines
    values = to_floats(
        cells, decimal or decimal_mark(cells, lines, expect_point=found.expect_point)
    )
    blank, text, total = np.zeros((3, len(values)), dtype=bool)
    for row in np.flatnonzero(np.isnan(values)):
        blank[row] = not cells[row].strip()
        text[row] = not blank[row] and cells[row].strip().lower() != "nan"
    total[found.summary_rows] = True
    total[-1] |= _ends_in_its_sum(values)

    keep = np.ones(len(values), dtype=bool)
    dropped = []
    kinds = {"totals row": total, "blank": blank, "text value": text, **_invalid_numbers(values)}
    for kind, mask in kinds.items():
        if len(rows := np.flatnonzero(mask & keep)):
            dropped.append(Invalid(kind, len(rows), int(lines[rows[0]]), cells[rows[0]][:40]))
            keep[rows] = False
    return Column(values[keep], found.name, tuple(dropped), found.empty_rows)


def _ends_in_its_sum(values: NDArray[np.float64]) -> bool:
    others = values[:-1][np.isfinite(values[:-1])]
    if len(others) < _FEWEST_ROWS_FOR_TOTAL or not others.max() < values[-1] < math.inf:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return math.isclose(others.sum(), values[-1], rel_tol=1e-9)
