"""Observations from a file, with an account of everything that was left out."""

import codecs
import gzip
import io
import math
import os
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice, repeat
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from mellinsym.cli.files.decimals import decimal_mark, to_float
from mellinsym.cli.files.layout import ALIGNED, SPACES, Layout, find_layout

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Key = str | int | None

_HEAD_LINES = 200  # enough to see past any preamble
_CHUNK_CELLS = 2**19  # bounds the memory that the other columns take
_TOTAL_ROWS = 5  # so many last rows may be summaries
_FEWEST_ROWS_FOR_TOTAL = 6  # in a shorter column the last value may be the sum by chance
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-")
_TOTAL = re.compile(rb"(?i)\s*((grand |sub)?totals?|sum|summe|gesamt|mean|average|median)\W*")


class Column(NamedTuple):
    """Observations, the header found above them, and what was left out.

    `values` are positive and finite; of several columns they are a table, with NaN where missing.
    """

    values: Floats
    name: str | None
    dropped: int
    notes: list[str]
    weights: Floats | None = None
    groups: NDArray[Any] | None = None


class _Entries(NamedTuple):
    """Columns as read: `place` quotes a row for messages, and `flaws` marks what is no number."""

    numbers: list[Floats]
    labels: NDArray[Any] | None
    place: Callable[[int], str]
    flaws: dict[str, Mask]
    names: list[str]
    empty_rows: int = 0


def read_column(
    source: str | os.PathLike[str],
    column: Key | list[Key] = None,
    *,
    weights: Key = None,
    groups: Key = None,
    drop_invalid: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Column:
    """Observations from a text table, a ``.npy`` file, or standard input (``"-"``).

    A column is a name or a position from 1, and a list of them holds replicates. Content that is
    invalid or ambiguous raises a ValueError that names the line, the value and the fix.
    """
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter is not None and delimiter not in tuple("\t;|,: "):
        raise ValueError(f"--delimiter must be one of , ; | : tab or a space, not {delimiter!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal must be '.' or ',', not {decimal!r}.")
    observed = column if isinstance(column, list) else [column]
    numbers = observed + [weights] * (weights is not None)
    try:
        if Path(source).suffix.lower() == ".npy":
            return _valid(_from_array(source, numbers, groups), len(observed), drop_invalid)
        with _opened(source, encoding) as text:
            entries = _from_text(text, numbers, groups, delimiter, decimal)
            return _valid(entries, len(observed), drop_invalid)
    except UnicodeError:
        cause = (
            f"it is not {encoding} text. Save it as UTF-8 CSV, or pass --encoding, such as cp1252 "
            "or utf-16."
        )
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        cause = str(error)
    label = "standard input" if source == "-" else repr(os.fspath(source))
    raise ValueError(f"Cannot read {label}: {cause}")


def _opened(source: str | os.PathLike[str], encoding: str) -> TextIO:
    try:  # a byte-order mark is no part of the first cell
        encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        "".encode(encoding)
    except LookupError as error:
        raise ValueError(f"--encoding {encoding!r} is not a known text encoding.") from error
    if source != "-" and (path := Path(source)).is_file():
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        return opener(path, "rt", encoding=encoding)
    piped = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    return io.TextIOWrapper(io.BytesIO(piped), encoding)  # a pipe cannot be read twice


def _from_text(
    text: TextIO, numbers: list[Key], groups: Key, delimiter: str | None, decimal: str | None
) -> _Entries:
    """pandas reads the plain numbers. Only rows that it leaves in doubt are read again, as text."""

    def after(skip: int) -> TextIO:
        text.seek(0)
        deque(islice(text, skip), maxlen=0)
        return text

    def cells(wanted: Iterable[bool]) -> dict[int, list[str]]:
        return layout.cells(after(layout.skip), wanted)

    def mark_of(rows: dict[int, list[str]]) -> str | None:
        found = [(line, cell) for line, row in rows.items() for cell in row[:count]]
        return decimal or decimal_mark(found, expect_point=expect_point)

    head, count = list(islice(text, _HEAD_LINES)), len(numbers)
    layout = find_layout(head, numbers + [groups] * (groups is not None), delimiter, decimal)
    names = [layout.names[position] for position in layout.positions if layout.names]
    has_commas = layout.delimiter != "," and re.search(r"\d,\d", "".join(head))
    expect_point = layout.width == 1 or not (layout.delimiter == ";" or has_commas)
    mark, has_tabs = mark_of(first := cells([True] * _HEAD_LINES)), "\t" in "".join(head)
    try:
        values, labels, total = _plain_cells(after(layout.skip), layout, count, mark, has_tabs)
    except ValueError:
        cells(repeat(True))  # names the line, which pandas does not
        raise
    if not total.any() and _are_valid(values) and not _ends_in_its_sum(values[0]):
        return _Entries(list(values), labels, str, {}, names)
    doubtful = ~((values > 0) & (values < math.inf)).all(axis=0) | total
    late = cells(np.trim_zeros(doubtful, "b").tolist())
    mark = mark_of(first | late) or "."
    empty, unlabelled = np.zeros((2, len(total)), bool)
    blank, word = np.zeros((2, *values.shape), bool)
    seen = dict(zip(np.flatnonzero(doubtful).tolist(), late.items(), strict=True))
    for row, (_, found) in seen.items():
        empty[row] = not found
        for at, cell in enumerate(found[:count]):
            values[at, row] = value = to_float(cell, mark)
            blank[at, row] = cell.lower() in (_MISSING if count > 1 else [""])
            word[at, row] = math.isnan(value) and cell.lower() != "nan" and not blank[at, row]
        if labels is not None and found:
            labels[row], unlabelled[row] = _label(found[-1]), found[-1].lower() in _MISSING
    if empty.all():
        raise ValueError("it has a header but no data.")
    start, end = empty.argmin(), len(total) - empty[::-1].argmin()
    total[end - 1] |= _ends_in_its_sum(values[0, :end])

    def place(row: int) -> str:
        line, found = seen.get(row) or cells([False] * row + [True]).popitem()
        return f"line {line}: {', '.join(repr(cell[:40]) for cell in found)}"

    # An empty row is left out without complaint, so it has no name.
    flaws = {"": empty, "totals row": total, "blank": blank, "text value": word}
    flaws["missing group"] = unlabelled
    return _Entries(list(values), labels, place, flaws, names, int(empty[start:end].sum()))


def _plain_cells(
    text: TextIO, layout: Layout, count: int, mark: str | None, has_tabs: bool
) -> tuple[Floats, NDArray[Any] | None, Mask]:
    """`count` columns of numbers, NaN in rows that need a closer look; the labels; the totals."""
    import pandas as pd

    width, numeric, labelling = layout.width, layout.positions[:count], layout.positions[count:]
    # A spare column shows a row that is too long. A single column is not split at all.
    others = [index for index in range(width + (width > 1)) if index not in layout.positions]
    separator = r"\s+" if layout.delimiter == SPACES and has_tabs else layout.delimiter
    rounds_correctly = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    chunks = pd.read_csv(
        text,
        sep=separator if others and separator != ALIGNED else "\x1e",
        decimal=mark or "\x1f",  # neither stands in any table
        names=range(len(others) + len(layout.positions)),
        dtype=dict.fromkeys(others, "S12") | {width: "S1"} | dict.fromkeys(labelling, object),
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=_CHUNK_CELLS // width + 1,
        **({} if rounds_correctly else {"float_precision": "round_trip"}),
    )
    parts, labels, last = [np.empty((count, 0))], [], deque[Any](maxlen=_HEAD_LINES)
    for chunk in chunks:
        parts.append(part := np.full((count, len(chunk)), np.nan))
        for values, position in zip(part, numeric, strict=True):
            if chunk[position].dtype.kind in "fiu" and isinstance(chunk.index, pd.RangeIndex):
                values[:] = chunk[position]
        for position in labelling:  # a missing label has the code -1
            codes, found = pd.factorize(chunk[position])
            labels.append(np.array([*map(_label, found), ""], object)[codes])
            part[:, codes < 0] = np.nan
        rest = {index: chunk[index].to_numpy() for index in others}
        if width - 1 in rest:  # pandas fills a short row with blanks
            part[:, rest[width - 1] == b""] = np.nan
        if 0 in rest:  # a row that was commented out
            part[:, rest[0].astype("S1") == b"#"] = np.nan
        if others:
            part[:, rest[width] != b""] = np.nan
            ends = [cells[-_HEAD_LINES:] for cells in rest.values()]
            ends += [map(str.encode, cells[-_HEAD_LINES:]) for cells in labels[-1:]]
            last.extend(zip(*ends, strict=True))
    values = np.hstack(parts)
    total = np.zeros(values.shape[1], bool)
    labelled = np.array([any(map(_TOTAL.fullmatch, row)) for row in last], bool)
    filled = np.flatnonzero([any(row) for row in last])
    # A label that also stands higher up is a category.
    if labelled.any() and not labelled[filled[: max(1, len(filled) - _TOTAL_ROWS)]].any():
        total[-len(labelled) :] = labelled
    return values, np.concatenate(labels) if labels else None, total


def _label(cell: str) -> str:
    """Blanks that look alike, such as a no-break space, must not split a group."""
    return " ".join(cell.split())


def _are_valid(values: Floats) -> bool:
    return bool(values.size and values.min() > 0 and values.max() < math.inf)


def _ends_in_its_sum(values: Floats) -> bool:
    if len(values) <= _FEWEST_ROWS_FOR_TOTAL or (values[:-1] >= values[-1]).any():
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return math.isclose(np.nansum(values[:-1]), values[-1], rel_tol=1e-9)


def _from_array(source: str | os.PathLike[str], numbers: list[Key], groups: Key) -> _Entries:
    try:
        array: np.ndarray = np.lib.format.open_memmap(source, mode="r")
    except ValueError as error:
        raise ValueError("it is not a whole .npy array; pickles are not read.") from error
    columns = [np.asarray(_of_array(array, key, "fiu"), dtype=np.float64) for key in numbers]
    labels = None if groups is None else _of_array(array, groups, "fiuUSM")

    def place(row: int) -> str:
        return f"row {row + 1}: " + ", ".join(f"'{column[row]}'" for column in columns)

    return _Entries(columns, labels, place, {}, [])


def _of_array(array: np.ndarray, column: Key, kinds: str) -> np.ndarray:
    if array.dtype.names:
        if column not in array.dtype.names:
            raise ValueError(f"choose one of its fields {array.dtype.names} with --column.")
        array, column = array[str(column)], None
    if array.dtype.kind not in kinds or array.ndim not in (1, 2):
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}, not columns of numbers.")
    table = array[:, np.newaxis] if array.ndim == 1 else array
    width = table.shape[1]
    column = 1 if column is None and width == 1 else column
    if not isinstance(column, int) or not 1 <= column <= width:
        fix = "leave --column out" if width == 1 else f"pass --column-number, from 1 to {width}"
        raise ValueError(f"it is an array of shape {array.shape} without column names; {fix}.")
    return table[:, column - 1]


def _valid(entries: _Entries, observed: int, drop_invalid: bool) -> Column:
    """The first `observed` columns are observations, and one more holds their weights."""
    numbers, labels, _, flaws, names, empty_rows = entries
    notes = [f"Skipped {empty_rows} empty row{'s' * (empty_rows > 1)}."] * bool(empty_rows)
    keep, dropped = slice(None), 0  # an array stays mapped, and is never copied
    if flaws or not all(map(_are_valid, numbers)):
        keep, problems, dropped = _sound_rows(entries, observed)
        listed = ", ".join(problems)
        more = ", each with its weight or group" * (len(numbers) > observed or labels is not None)
        if not keep.any():
            raise ValueError(f"it has no positive numbers{listed and ', only '}{listed}.")
        if problems and not drop_invalid:
            raise ValueError(
                f"observations must be positive numbers{more}, but it has {listed}. "
                "Correct these, or leave out their rows with --drop-invalid."
            )
        notes = [f"Dropped {problem}." for problem in problems] + notes
    values = numbers[0] if observed == 1 else np.column_stack(numbers[:observed])
    weights, groups = (None if c is None else c[keep] for c in ([*numbers, None][observed], labels))
    return Column(
        values[keep], ", ".join(names[:observed]) or None, dropped, notes, weights, groups
    )


def _sound_rows(entries: _Entries, observed: int) -> tuple[Any, list[str], int]:
    """Which rows can be kept; what is wrong with the others, and how many they are."""
    values, flaws = np.array(entries.numbers), dict(entries.flaws)
    is_weight = np.arange(len(values))[:, None] >= observed
    absent = np.isnan(values) & ~flaws.get("text value", np.False_)
    excused = absent & ~is_weight & ~absent[:observed].all(axis=0)  # a missing replicate
    flaws |= {"zero": (values == 0) & ~is_weight, "non-finite value": ~np.isfinite(values)}
    flaws |= {"negative value": (values < 0) & ~is_weight, "negative weight": values < 0}
    keep, problems, dropped = np.ones(values.shape[1], bool), [], 0
    for kind, cells in flaws.items():
        mask = keep & (cells if cells.ndim == 1 else (cells & ~excused).any(axis=0))
        if (count := int(mask.sum())) and kind:
            first = entries.place(int(mask.argmax()))
            problems.append(f"{count} {kind}{'s' * (count > 1)} (first on {first})")
            dropped += count
        keep &= ~mask
    return keep, problems, dropped
