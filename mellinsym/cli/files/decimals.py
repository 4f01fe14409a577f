"""Numbers written with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

_OTHER = {".": ",", ",": "."}
_GROUPING = {mark: re.compile(rf"[{other} '’\xa0\u202f]") for mark, other in _OTHER.items()}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}({grouping.pattern}\d{{3}})+)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, grouping in _GROUPING.items()
}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether `cell` is a number under one of the decimal `marks`."""
    return any(_NUMBER[mark].fullmatch(cell.strip()) for mark in marks)


def decimal_mark(cells: Sequence[tuple[int, str]], *, expect_point: bool) -> str | None:
    """The mark that `cells`, each with its line, show if any; a ValueError if it could be either.

    With `expect_point`, a column that has nothing but the likes of 1.234 is read as decimals.
    """

    def first(mark: str, *, ambiguous: bool) -> str | None:
        """Where `mark` first can be a decimal mark, and can or cannot be grouping as well."""
        for line, cell in cells:
            could_mark = mark in cell and is_number(cell, mark)
            if could_mark and is_number(cell, _OTHER[mark]) == ambiguous:
                return f"line {line} has {cell!r}"
        return None

    point, comma = first(".", ambiguous=False), first(",", ambiguous=False)
    if point and comma:
        raise ValueError(
            f"{point} but {comma}. Use one decimal mark throughout, or choose one with --decimal."
        )
    if expect_point and not comma:
        point = point or first(".", ambiguous=True)
    for mark, proof in ((".", point), (",", comma)):
        if not proof and (doubt := first(mark, ambiguous=True)):
            raise ValueError(
                f"{doubt}, where {mark!r} could mark decimals or thousands. Pass --decimal "
                f"{mark!r} for decimals or --decimal {_OTHER[mark]!r} for thousands."
            )
    return "," if comma else "." if point else None


def to_float(cell: str, mark: str) -> float:
    """The correctly rounded value of `cell`, or NaN if it is not a number."""
    if _OTHER[mark] not in cell and "_" not in cell:
        with suppress(ValueError):
            return float(cell.replace(mark, "."))
    plain = _GROUPING[mark].sub("", cell).replace(mark, ".")
    return float(plain) if is_number(cell, mark) else math.nan
