"""The hypotheses under which the estimator has a risk and a rate, examined for one model.

They are the preprint's A1 and A2, and the moment conditions of its Theorems 4.1 and 4.7. An item
holds or fails only by exact reasoning; everything else is undecided.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal

import sympy as sp

from mellinsym.display import html_table
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.symbolic import Region, Scope, cached
from mellinsym.theory.hypotheses import BOUNDED_ERROR, ITEMS, SQUARE_INTEGRABLE_ERROR
from mellinsym.theory.quantities.integrands import Setting
from mellinsym.transforms import Smoothness

Status = Literal["holds", "fails", "undecided"]
_MAX_CASES = 20


@dataclass(frozen=True)
class Assumption:
    """One hypothesis, as it stands for a model.

    Attributes
    ----------
    name, statement
        Its label in the preprint, and what it asks.
    status, reason
        "holds", "fails" or "undecided", and why.
    powers
        The open range of the functional's ``power`` in which it holds. None where no power helps,
        or where the item does not turn on the power.
    condition
        For an item that is undecided only because there are symbols: where it holds.
    """

    name: str
    statement: str
    status: Status
    reason: str
    powers: tuple[sp.Expr, sp.Expr] | None = None
    condition: sp.Basic | None = None

    def __str__(self) -> str:
        limited = self.condition is None and self.powers and self.powers != (-sp.oo, sp.oo)
        powers = " Holds for {} < power < {}.".format(*self.powers or ()) if limited else ""
        return f"{self.name}, {self.statement}: {self.status}. {self.reason}.{powers}"


@dataclass(frozen=True)
class Assumptions:
    """All the items. Iterate over them, or index by name, as in ``report["Theorem 4.7"]``."""

    items: tuple[Assumption, ...]

    def __iter__(self) -> Iterator[Assumption]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, name: str) -> Assumption:
        return {item.name: item for item in self}[name]

    def __repr__(self) -> str:
        return "\n".join(map(str, self))

    def _repr_html_(self) -> str:
        spans = ("({}, {})".format(*item.powers) if item.powers else "" for item in self)
        rows = [
            (item.name, item.statement, item.status, item.reason, span)
            for item, span in zip(self, spans, strict=True)
        ]
        return html_table("Assumptions", rows, ("item", "statement", "status", "reason", "power"))


def assumptions(setting: Setting, smoothness: Smoothness | None) -> Assumptions:
    """Examine every item; A2 concerns `smoothness`, or else the signal's own class."""
    return Assumptions(tuple(_examined(setting, name, smoothness) for name in ITEMS))


def require(
    setting: Setting, consequence: str, *names: str, advice: str = ""
) -> tuple[sp.Basic, ...]:
    """The conditions on the parameters under which these items hold. Refuses if none are known."""
    items = [_examined(setting, name, None) for name in names]
    for item in items:
        if item.status == "fails":
            raise AssumptionError(f"{consequence}. {item}")
    for item in items:
        if item.status == "undecided" and item.condition is None:
            cause = f"{consequence} unless {item.statement}, which could not be established."
            raise AssumptionError(f"{cause} {item.reason}. {advice}".rstrip())
    conditions = [item.condition for item in items if item.condition is not None]
    try:
        return essential(*setting.conditions, *conditions)
    except AssumptionError as conflict:
        raise AssumptionError(f"{consequence}, whatever the parameters. {conflict}") from None


def essential(*conditions: sp.Basic) -> tuple[sp.Basic, ...]:
    """Those of the inequalities that the others do not imply. Refuses if they conflict."""
    scope = Scope(given=conditions)
    # The scope takes a symbol's sign into its stand-in, and only a plain one's goes without saying.
    signs = filter(_is_sign_of_real_symbol, sp.And.make_args(sp.And(*conditions)))
    return tuple(dict.fromkeys((*signs, *scope.outside(scope.region.beyond(Region())))))


def _is_sign_of_real_symbol(condition: sp.Basic) -> bool:
    strict = isinstance(condition, sp.StrictGreaterThan | sp.StrictLessThan)
    return strict and condition.lts == 0 and condition.gts.is_Symbol and bool(condition.gts.is_real)


def _fails_elsewhere(holds: Callable[[], bool | None], scope: Scope, given: Region) -> bool:
    """Whether an item that fails in the scope's region also does in the rest of the `given`."""
    waiting = list(given.alternatives(scope.region))
    with suppress(AssumptionError, AccuracyError):
        for region in islice(waiting, _MAX_CASES):
            scope.region = region.copy()
            if holds() is not False:
                return False
            waiting += region.alternatives(scope.region)
        return len(waiting) <= _MAX_CASES
    return False


@cached
def _examined(setting: Setting, name: str, smoothness: Smoothness | None) -> Assumption:
    statement, examine = ITEMS[name]
    if setting.is_noiseless and name in (SQUARE_INTEGRABLE_ERROR, BOUNDED_ERROR):
        statement = f"{statement.replace('φ', 'f')} (without noise, f stands for φ)"
    parts = setting.signal, setting.error, setting.functional, smoothness
    scope = Scope(*parts, given=setting.conditions)
    try:
        given = scope.region.copy()
        holds, reason, lines = examine(setting, scope, smoothness)
        if holds is False and (assumed := scope.assumed):
            again = partial(examine, setting, scope, smoothness)
            excluded = sp.And(*assumed).has(sp.Ne)  # no region stands for the values left out
            if excluded or not _fails_elsewhere(lambda: again().holds, scope, given):
                holds, reason = (
                    None,
                    f"It fails where {sp.And(*assumed)}; give numbers for the rest",
                )
    except (AssumptionError, AccuracyError) as obstacle:
        return Assumption(name, statement, "undecided", str(obstacle).rstrip("."))
    powers = lines and setting.functional.powers_for(*lines)
    if holds and scope.assumed:
        condition = sp.And(*scope.assumed)
        reason = f"It holds where {' and '.join(map(str, scope.assumed))}"
        return Assumption(name, statement, "undecided", reason, powers, condition)
    status: Status = "undecided" if holds is None else "holds" if holds else "fails"
    return Assumption(name, statement, status, reason, powers)
