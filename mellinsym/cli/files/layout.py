"""Where a column lies in a text table, as its first lines show."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from mellinsym.cli.files.decimals import is_number

SPACES, ALIGNED = " ", "  "
"""Delimiters: any run of blanks; or two, or one beside a decimal, so that text may hold one."""

_USUAL = 0.75  # of the rows with a number: a delimiter that finds fewer splits only a title
_GAPS = {SPACES: r"[ \t]+", ALIGNED: r"[ \t]{2,}|\t| (?=-?\d+\.\d)|(?<=\.\d) "}
_COMMENT = re.compile(r"^#[ \t]+(?=[^,;|])")
_FILLER = re.compile(r"#(\s.*)?|[-=+:|\s]{3,}|\s*")  # a comment, a ruled line or empty cells
_VALUE = re.compile(r"(?i)[^\w#]*(\d.*|inf|infinity|#?n/?a|nan|null|none|missing|#\S+[!?])|[-.?]+")
_SPACED_LINE = re.compile(r'(\s*("[^"]*"|[-\d.]+(,\d+)?)(?!\S)){2,}\s*')
_YEAR = re.compile(r"(19|20)\d\d")


class Layout(NamedTuple):
    """A table of `width` columns after the first `skip` lines; `positions` count from 0."""

    delimiter: str
    skip: int
    width: int
    positions: list[int]
    names: list[str]

    def cells(self, lines: Iterable[str], wanted: Iterable[bool]) -> dict[int, list[str]]:
        """The cells at `positions` in each `wanted` row, by line number; none in an empty row."""
        cells: dict[int, list[str]] = {}
        records = _records(lines, self.delimiter, self.skip)
        for is_wanted, (line, row) in zip(wanted, records, strict=False):
            if row is None:
                raise ValueError(f"a quotation mark on line {line} is never closed, or misplaced.")
            if is_wanted and _is_filler(row):
                cells[line] = []
            elif is_wanted and len(row) == self.width:
                cells[line] = [row[position].strip() for position in self.positions]
            elif is_wanted:
                raise ValueError(
                    f"line {line} does not have the table's {self.width} column(s): "
                    f"{self.delimiter.join(row)[:60]!r}. Mend or remove the line, quote values "
                    f"that contain {self.delimiter!r}, or pass --delimiter."
                )
        return cells


def find_layout(
    lines: list[str], columns: list[str | int | None], delimiter: str | None, decimal: str | None
) -> Layout:
    """The layout for `columns`: names, positions from 1, or None for the only one."""
    column = next((each for each in columns if isinstance(each, str)), columns[0])
    # A tab also serves for one column. The comma comes late, because it occurs inside numbers.
    marks = ["\t", *(mark for mark in (*";|,", *_GAPS) if mark[0] in "".join(lines))]
    if "," in marks and (decimal == "," or any(map(_SPACED_LINE.fullmatch, lines))):
        marks.remove(",")
    marks = [*_GAPS] if delimiter == SPACES else [delimiter] if delimiter else marks
    heads = [_Head(lines, mark) for mark in marks]
    most = max(len(head.data) for head in heads)
    head = max(heads, key=lambda head: head.evidence(column, most))
    if not delimiter and head.data and head.fit(column) < 2:
        _require_one_reading([lines[n - 1].split() for n in head.data], head, column)
    layouts = [head.layout(each) for each in (column, *columns)]
    positions = [layout.positions[0] for layout in layouts[1:]]
    if len(set(positions)) < len(positions):
        raise ValueError("one column is given twice. Give each of them one role.")
    return layouts[0]._replace(positions=positions)


def _require_one_reading(rows: list[list[str]], head: "_Head", column: str | int | None) -> None:
    """Without a header of several names, a space or comma between digits can mean two things."""
    example, may_be_one = " ".join(rows[0]), column in (None, 1) or head.width == 1
    spaced = all(len(row) > 1 and is_number(" ".join(row)) for row in rows)
    if spaced and may_be_one and not _counts([row[0] for row in rows]):
        raise ValueError(
            f"the space in {example!r} could part columns or mark thousands. Pass "
            "--delimiter ' ' for columns or --delimiter tab for thousands."
        )
    decimals = all(re.fullmatch(r"-?\d+,\d+|[^,]*", word) for row in rows for word in row)
    if decimals and head.delimiter == "," and head.width > 1 and (may_be_one or " " in example):
        raise ValueError(
            f"the comma in {example!r} could part columns or mark decimals. Pass --decimal ',' "
            "for decimals, or --delimiter ',' and --column-number for columns."
        )


def _records(
    lines: Iterable[str], delimiter: str, skipped: int = 0
) -> Iterator[tuple[int, list[str] | None]]:
    """The last line and the cells of each row; or its first line and None, if it is misquoted."""
    if gap := _GAPS.get(delimiter):
        delimiter = " " if delimiter == SPACES else "\t"
        lines = (re.sub(gap, delimiter, line.strip(" \t\n")) + "\n" for line in lines)
    lines = (line if line.strip() else "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        start = skipped + reader.line_num + 1
        try:
            row = next(reader)
            yield skipped + reader.line_num, row
        except csv.Error:
            yield start, None
        except StopIteration:
            return


def _is_filler(row: list[str]) -> bool:
    return row != [""] and bool(_FILLER.fullmatch(" ".join(row)))


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().lstrip("# ").split())


def _counts(cells: list[str], fewest: int = 3) -> bool:
    """Whether the cells are successive whole numbers."""
    are_whole = len(cells) >= fewest and all(map(str.isdecimal, cells))
    return are_whole and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


def _are_years(row: list[str]) -> bool:
    numbers = list(filter(is_number, row))
    return len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers))


class _Head:
    """The first lines, split at one delimiter. A comment may be the header, as np.savetxt's is."""

    def __init__(self, lines: list[str], delimiter: str) -> None:
        self.lines, self.delimiter = lines, delimiter
        found = _records((_COMMENT.sub("", line) for line in lines), delimiter)
        kept = ((n, row) for n, row in found if row and (row[0] == "#" or not _is_filler(row)))
        self.rows = {n: [cell.strip() for cell in row] for n, row in kept}
        table = {n: row for n, row in self.rows.items() if not _COMMENT.match(lines[n - 1])}
        numeric = {n: row for n, row in table.items() if any(map(is_number, row))}
        self.width = mode(map(len, reversed((numeric or table or {0: []}).values())))
        self.full = {n: row for n, row in table.items() if len(row) == self.width}
        self.data = {n: row for n, row in self.full.items() if n in numeric}
        self.first = min(self.data, default=len(lines))

    def evidence(self, column: str | int | None, most: int) -> tuple[int, ...]:
        """For this delimiter, where the best one finds `most` rows with a number."""
        has_column = bool(self._places(column)) or column in range(self.width + 1)
        is_usual = len(self.data) > _USUAL * most
        is_plain = self.width > 1 and self.delimiter in "\t;|"  # these stand in no number
        return has_column, is_usual, is_plain, self.fit(column), len(self.data), self.width > 1

    def fit(self, column: str | int | None) -> int:
        """3 for a header that names every column, 2 if row names lack one, 1 for a lone column."""
        above = self._places(column) or [n for n in self.rows if n < self.first][-1:]
        sizes = [len(self.rows[n]) for n in above if len(self._names(n)) == self.width]
        return 0 if not sizes else 1 if self.width == 1 else 2 + (self.width in sizes)

    def layout(self, column: str | int | None) -> Layout:
        if not self.full:
            raise ValueError("it is empty.")
        if isinstance(column, int) and not 1 <= column <= self.width:
            raise ValueError(f"it has no column {column}; they count from 1 to {self.width}.")
        if isinstance(column, str):
            header, position = self._named(column)
        else:
            header = self._unnamed(position := (column or 1) - 1)
        names = self._names(header) if header else []
        if column is None and len(names) == 2 and not names[0]:
            position = 1
        elif column is None and any(any(row[1:]) for row in self.data.values()):
            raise ValueError(
                f"it has {self.width} columns; {self._shown()}. Choose one with --column or "
                "--column-number."
            )
        if position < len(names):
            return Layout(self.delimiter, header, len(names), [position], names)
        return Layout(self.delimiter, min(self.full) - 1, self.width, [position], [])

    def _names(self, header: int) -> list[str]:
        """A row as a header: R and pandas put no name above their row names."""
        names, below = self.rows[header], [row for n, row in self.data.items() if n > header]
        if not below or len(names) == self.width:
            return names
        if not any(any(row[min(len(names), self.width) :]) for row in (names, *below)):
            return (names + [""] * self.width)[: self.width]  # only empty last cells differ
        labels, quoted = [row[0] for row in below], self.lines[max(self.data) - 1].startswith('"')
        plain = self.delimiter != "," and (
            _counts(labels) or not any(map(is_number, labels + names))
        )
        return ["", *names] if len(names) == self.width - 1 and (quoted or plain) else names

    def _places(self, name: str | int | None) -> list[int]:
        """The lines that hold `name`. A title may hold numbers, but a number below it is data."""
        if not isinstance(name, str):
            return []
        key, last = _key(name), self.first if is_number(name) else len(self.lines)
        return [n for n, row in self.rows.items() if n <= last and key in map(_key, row)]

    def _named(self, name: str) -> tuple[int, int]:
        """The line of the header, which is fuller than a title, and the position of `name`."""
        if not (lines := self._places(name)):
            raise ValueError(
                f"no column is named {name!r}; {self._shown()}. Check --column and --delimiter; "
                "without a header, leave --column out or use --column-number."
            )
        names = self._names(line := max(lines, key=self._fullness))
        exact = [at for at, cell in enumerate(names) if cell == name]
        first, *others = exact or [at for at, cell in enumerate(names) if _key(cell) == _key(name)]
        if others:
            raise ValueError(
                f"{name!r} names both column {first + 1} and column {others[0] + 1} on line "
                f"{line}. Rename one, or choose with --column-number."
            )
        return line, first

    def _unnamed(self, position: int) -> int:
        """The line of the header, or 0. A first value such as NA or 1.2.3 is no header."""
        failed = [n for n, row in self.full.items() if _VALUE.fullmatch(row[position])]
        if not (start := min([*self.data, *failed], default=0)):
            raise ValueError(f"it has no numbers in column {position + 1}; {self._shown()}.")
        last = max((n for n, row in self.rows.items() if n < start and any(row)), default=0)
        fits = last > 0 and len(self._names(last)) == self.width
        if self._heads(start, position, alone=not fits):
            return start
        if self.width == 1 and all(any(self.full.get(n, ())) for n in (last - 1, last)):
            raise ValueError(
                f"line {last} has {self.full[last][0]!r}, which could be the header or a bad value "
                f"under {self.full[last - 1][0]!r}. Name the header with --column."
            )
        # A row of another width is taken for the header too, so that the misfit is refused.
        misfit = len(self.rows.get(start - 1, ())) > 1 and not _COMMENT.match(self.lines[last - 1])
        return last if fits or misfit else 0

    def _heads(self, line: int, position: int, *, alone: bool) -> bool:
        """Whether a row with numbers is a header, such as id,2020 or country,2020,2021."""
        row, below = self.rows[line], [row for n, row in self.data.items() if n > line]
        if self.width == 1 or not below or not is_number(row[position]):
            return False
        if _are_years(row) and not any(map(_are_years, below[:2])):
            return True
        words = (at for at, cell in enumerate(row) if cell and not _VALUE.fullmatch(cell))
        has_name = any(all(is_number(other[at]) for other in below) for at in words)
        is_numbered = _counts(list(filter(is_number, row)), 2 if row[0] == "0" else 3)  # as pandas'
        if alone and (has_name or (is_numbered and not _counts([r[0] for r in (row, *below)], 2))):
            return True
        alike = (re.match(r"[12]\d{3}(\D|$)", other[position]) for other in below)
        if alone and _YEAR.fullmatch(row[position]) and not any(alike):
            raise ValueError(
                f"line {line} has {row[position]!r}, which could be a year in the header or an "
                f"observation. Pass --column {row[position]}, or put a header above it."
            )
        return False

    def _fullness(self, line: int) -> tuple[int, ...]:
        names = self._names(line)
        is_early = line <= self.first or line not in self.data
        return len(names) == self.width, is_early, sum(map(bool, names))

    def _shown(self) -> str:
        line = max((n for n in self.rows if n <= self.first), key=self._fullness)
        return f"line {line} has " + ", ".join(repr(cell[:40]) for cell in self.rows[line][:20])
