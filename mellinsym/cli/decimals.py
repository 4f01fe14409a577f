"""Numbers written with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_OTHER_MARK = {".": ",", ",": "."}
_GROUPING = {mark: re.compile(rf"[{other} '’\xa0\u202f]") for mark, other in _OTHER_MARK.items()}
_NUMBER = {
    mark: re.compile(
        rf"\s*[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}({grouping.pattern}\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?\s*"
    )
    for mark, grouping in _GROUPING.items()
}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether `cell` is a number under one of the decimal `marks`."""
    return any(_NUMBER[mark].fullmatch(cell) for mark in marks)


def decimal_mark(cells: Sequence[str], lines: NDArray[np.int64], *, expect_point: bool) -> str:
    """The decimal mark that `cells` show; a ValueError where they could be read in two ways.

    With `expect_point`, a column that has nothing but the likes of 1.234 is read as decimals.
    """
    joined = "".join(cells)
    if "," not in joined and (expect_point or "." not in joined):
        return "."

    def first(mark: str, *, ambiguous: bool) -> str | None:
        """Where `mark` first can be a decimal mark, and can or cannot be grouping as well."""
        for row, cell in enumerate(cells if mark in joined else ()):
            readable = mark in cell and is_number(cell, mark)
            if readable and is_number(cell, _OTHER_MARK[mark]) == ambiguous:
                return f"line {lines[row]} has {cell!r}"
        return None

    point, comma = first(".", ambiguous=False), first(",", ambiguous=False)
    if point and comma:
        raise ValueError(
            f"{point} but {comma}. Use one decimal mark throughout, or choose one with --decimal."
        )
    for mark, proof in ((".", point or (expect_point and not comma)), (",", comma)):
        if not proof and (doubt := first(mark, ambiguous=True)):
            raise ValueError(
                f"{doubt}, where {mark!r} could mark decimals or thousands. Pass --decimal "
                f"{mark!r} for decimals or --decimal {_OTHER_MARK[mark]!r} for thousands."
            )
    return "," if comma else "."


def to_floats(cells: Sequence[str], mark: str) -> NDArray[np.float64]:
    """The correctly rounded value of each cell, or NaN where it is not a number."""
    other = _OTHER_MARK[mark]

    def value(cell: str) -> float:
        if other not in cell and "_" not in cell:
            try:
                return float(cell.replace(mark, "."))
            except ValueError:
                pass
        if is_number(cell, mark):
            return float(_GROUPING[mark].sub("", cell).replace(mark, ".").strip())
        return math.nan

    return np.fromiter(map(value, cells), np.float64, len(cells))
