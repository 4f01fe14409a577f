"""The preprint, checked: where the computations differ from it, and where they agree."""

from dataclasses import dataclass
from functools import cache

from mellinsym.display import Table
from mellinsym.numerics import progress
from mellinsym.studies.paper.agreements import Agreement, agreements
from mellinsym.studies.paper.difference import Difference
from mellinsym.studies.paper.witnesses import WITNESSES
from mellinsym.theory import PREPRINT

_INTRODUCTION = (
    f"This page refers to the {PREPRINT} by Neubert, Comte and Johannes, *Quadratic functional "
    "estimation from observations with multiplicative measurement error*. A later version may "
    "differ. `mellinsym reproduce` computes every number on it."
)


@dataclass(frozen=True, repr=False)
class Errata:
    """What `errata` returns: the `differences`, and the `agreements` beside them."""

    differences: tuple[Difference, ...]
    agreements: tuple[Agreement, ...]

    @property
    def tables(self) -> tuple[Table, Table]:
        """The two lists as tables."""
        header = ("#", "Where", "Printed", "Right", "Witness", "As printed", "Computed")
        rows = [
            (
                number,
                item.where,
                *(item.typeset or (item.printed, item.right)),
                item.witness + " (NOT REPRODUCED)" * (not item.established),
                *item[4:6],
            )
            for number, item in enumerate(self.differences, 1)
        ]
        held = [(*item[:3], "yes" if item.holds else "NO") for item in self.agreements]
        return (
            Table("Statements that differ", header, rows),
            Table("Statements that hold", ("Where", "Statement", "Check", "Holds"), held),
        )

    def to_markdown(self) -> str:
        """The page ``tables/errata.md``."""
        body = "\n".join(table.to_markdown() for table in self.tables)
        return f"# The preprint, checked\n\n{_INTRODUCTION}\n\n{body}"

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.tables))

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in self.tables)


@cache
@progress("checking the preprint")
def errata() -> Errata:
    """Put the statements of the arXiv preprint to the test.

    Returns
    -------
    Errata
        Its `differences` each have a computed witness, and its `agreements` a check.

    Examples
    --------
    >>> first = errata().differences[0]
    >>> first.where, first.printed_value, first.right_value
    ('Illustration 2.1(ii)', 4/3, 8/15)
    """
    return Errata(tuple(witness() for witness in WITNESSES), tuple(agreements()))
