"""Finding one column in delimited text, as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from mellinsym.cli.decimals import is_number

# The comma comes last, because it also occurs inside numbers.
_DELIMITERS = "\t;|,"
_HEAD_LINES = 200
_TAIL_ROWS = 5
_END = "\x1e"
_FAILED_VALUE = re.compile(
    r"[^\w#]*(\d.*|inf|infinity|#?n/?a|nan|null|none|missing|#\S+[!?])|[-.?]+", re.IGNORECASE
)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|median)\W*", re.I)

Rows = dict[int, list[str]]
"""The cells of some lines, by line number."""


@dataclass(frozen=True)
class Cells:
    """The text of one column, with what the rest of the file says about it."""

    name: str | None
    cells: list[str]
    lines: NDArray[np.int64]
    summary_rows: list[int]
    empty_rows: int
    expect_point: bool


def find_column(
    text: str, column: str | int | None, delimiter: str | None, decimal: str | None
) -> Cells:
    """The cells of `column`, which is a name, a position from 1, or None for the only one."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "␀").split("\n")
    if declared := re.match(r'"?sep=(.)"?[,;\s]*$', lines[0], re.IGNORECASE):
        delimiter, lines[0] = delimiter or declared[1], ""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,;|"))
    head = dict(islice(filled, _HEAD_LINES))
    if not head:
        raise ValueError("it is empty.")

    delimiter = delimiter or _delimiter(head, column, decimal)
    rows = _split(head, delimiter)
    if isinstance(column, str):
        header, position = _named_header(rows, column)
        start, width = header + 1, len(rows[header])
    else:
        width = _usual_width(rows)
        position = _position(rows, width, column)
        header, start = _unnamed_header(rows, width, position)

    cells, numbers, empty_rows = _read(lines, start, delimiter, width, position)
    other_commas = delimiter != "," and any(re.search(r"\d,\d", line) for line in head.values())
    return Cells(
        name=rows[header][position] if header else None,
        cells=cells,
        lines=numbers,
        summary_rows=_summary_rows(lines, numbers, delimiter),
        empty_rows=empty_rows,
        expect_point=width == 1 or not (delimiter == ";" or other_commas),
    )


def _split(lines: dict[int, str], delimiter: str) -> Rows:
    """Single lines as cells, to judge the layout by; `_read` reads the data."""
    longest = csv.field_size_limit()
    rows = {}
    for number, line in lines.items():
        reader = csv.reader(
            [line[:longest]], delimiter=delimiter, skipinitialspace=delimiter != " "
        )
        rows[number] = [cell.strip() for cell in next(reader)]
    return rows


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().lstrip("# ").split())


def _usual_width(rows: Rows) -> int:
    """The commonest number of cells in the rows that hold numbers; in a tie, the later rows'."""
    data = [row for row in rows.values() if any(map(is_number, row))] or list(rows.values())
    return mode(map(len, reversed(data)))


def _full_rows(rows: Rows, width: int) -> list[int]:
    return [number for number, row in rows.items() if len(row) == width]


def _delimiter(head: dict[int, str], column: str | int | None, decimal: str | None) -> str:
    splits = {delimiter: _split(head, delimiter) for delimiter in _DELIMITERS}
    if isinstance(column, str):
        for delimiter, rows in splits.items():
            if any(len(row) > 1 and _key(column) in map(_key, row) for row in rows.values()):
                return delimiter
        if any(_key(column) == _key(row[0]) for row in splits["\t"].values()) and any(
            is_number(row[0]) for row in splits["\t"].values()
        ):
            return "\t"
    for delimiter, rows in splits.items():
        if delimiter != decimal and _usual_width(rows) > 1:
            return delimiter
    return "\t"  # A single column: any delimiter serves that its numbers do not contain.


def _first_full_row(rows: Rows) -> str:
    """The likeliest header, for messages."""
    width = _usual_width(rows)
    number = max(_full_rows(rows, width)[:10], key=lambda number: sum(map(bool, rows[number])))
    shown = ", ".join(repr(cell[:40]) for cell in rows[number][:20])
    return f"line {number} has {shown}" + (", ..." if width > 20 else "")


def _named_header(rows: Rows, name: str) -> tuple[int, int]:
    """The line of the header that has `name`, and the position of the name in it."""
    width = _usual_width(rows)
    # A number can be a name on the first line only; further down it is data.
    searched = dict(islice(rows.items(), 1)) if is_number(name) else rows
    found = [
        (number, position)
        for number, row in searched.items()
        for position, cell in enumerate(row)
        if _key(cell) == _key(name)
    ]
    found = [(line, at) for line, at in found if len(rows[line]) == width] or found
    found = [(line, at) for line, at in found if rows[line][at] == name] or found
    if not found:
        raise ValueError(
            f"no column is named {name!r}; {_first_full_row(rows)}. Check --column and "
            "--delimiter; without a header, leave --column out or use --column-number."
        )
    line, position = found[0]
    for other_line, other in found:
        # The name may recur as a value in a text column, on a line that holds an observation.
        is_data = other_line != line and any(map(is_number, rows[other_line][position:][:1]))
        if other != position and not is_data:
            raise ValueError(
                f"{name!r} names both column {position + 1} (line {line}) and column {other + 1} "
                f"(line {other_line}). Rename one, or choose with --column-number."
            )
    return line, position


def _position(rows: Rows, width: int, column: int | None) -> int:
    if column is not None:
        if not 1 <= column <= width:
            raise ValueError(f"it has no column {column}; they count from 1 to {width}.")
        return column - 1
    full = [rows[number] for number in _full_rows(rows, width)]
    if any(any(row[1:]) for row in full):
        commas = width == 2 and is_number(",".join(full[-1]))
        raise ValueError(
            f"it has {width} columns; {_first_full_row(rows)}. Choose one with --column or "
            "--column-number" + (", or pass --decimal ',' if it is one column." if commas else ".")
        )
    return 0


def _unnamed_header(rows: Rows, width: int, position: int) -> tuple[int, int]:
    """The line of the header, or 0, and the line where the data start."""
    texts: list[int] = []
    for number, row in rows.items():
        cell = row[position] if position < len(row) else ""
        # A first value such as NA or 1.2.3 must be reported, not taken for a header.
        if _FAILED_VALUE.fullmatch(cell) or (len(row) == width and any(map(is_number, row))):
            header = texts[-1] if texts else 0
            if width == 1 and header - 1 in texts and not rows[header - 1][0].startswith("#"):
                raise ValueError(
                    f"line {header} has {rows[header][0]!r}, which could be the header or a bad "
                    f"value under {rows[header - 1][0]!r}. Name the header with --column."
                )
            return header, (header + 1 if header else min(number, *_full_rows(rows, width)))
        if cell and len(row) == width:
            texts.append(number)
    raise ValueError(f"it has no numbers in column {position + 1}; {_first_full_row(rows)}.")


def _read(
    lines: list[str], start: int, delimiter: str, width: int, position: int
) -> tuple[list[str], NDArray[np.int64], int]:
    """The cells from line `start` on, their line numbers, and how many empty rows lie between."""
    import pandas as pd

    # pandas neither tells line numbers nor notices short rows, so each line carries its number in
    # front and an end mark behind. A row has the right width if the mark lands in the last column.
    filler, ending = " \t" + delimiter, f"{delimiter}{_END}\n"
    body = [
        f"{number}{delimiter}{line}{ending}"
        for number, line in enumerate(lines[start - 1 :], start)
        if line.strip(filler)
    ]
    if not body:
        raise ValueError("it has a header but no data.")
    first, last = (int(line.partition(delimiter)[0]) for line in (body[0], body[-1]))
    names = delimiter.join(map(str, range(width + 2))) + "\n"
    try:
        table = pd.read_csv(
            io.BytesIO((names + "".join(body)).encode()),
            sep=delimiter,
            usecols=[0, position + 1, width + 1],
            dtype={0: np.int64, position + 1: object, width + 1: object},
            index_col=False,
            na_filter=False,
            skipinitialspace=delimiter != " ",
        )
    except pd.errors.ParserError as error:
        odd = next((n for n in range(start, last + 1) if lines[n - 1].count('"') % 2), None)
        cause = f"a quotation mark on line {odd} is never closed." if odd else str(error).strip()
        raise ValueError(cause) from error
    numbers, cells, ends = (table[name].to_numpy() for name in table)
    if len(ragged := numbers[ends != _END]):
        raise ValueError(
            f"line {ragged[0]} does not have the table's {width} column{'s' * (width > 1)}: "
            f"{lines[ragged[0] - 1][:60]!r}. Mend or remove the line, quote values that contain "
            f"{delimiter!r}, or pass --delimiter."
        )
    return cells.tolist(), numbers, last - first + 1 - len(body)


def _summary_rows(lines: list[str], numbers: NDArray[np.int64], delimiter: str) -> list[int]:
    """The last rows, if they are labelled Total or the like and the rows above them are not."""
    recent = numbers[-_HEAD_LINES:].tolist()
    rows = _split({number: lines[number - 1] for number in recent}, delimiter)
    labelled = [any(map(_SUMMARY.fullmatch, row)) for row in rows.values()]
    if labelled[0] or any(labelled[:-_TAIL_ROWS]):
        return []
    return (np.flatnonzero(labelled) + len(numbers) - len(recent)).tolist()
