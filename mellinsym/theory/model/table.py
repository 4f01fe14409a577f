"""Several models side by side, as a table for a paper."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from mellinsym.display import Cell, Math, Table
from mellinsym.laws import Distribution
from mellinsym.numerics import checked_digits, exported, progress, require_numbers
from mellinsym.symbolic import number
from mellinsym.theory.arguments import as_size, compact
from mellinsym.theory.assumptions import essential
from mellinsym.theory.model.model import Model
from mellinsym.theory.rates.engine.implicit import BalancePoint, told_apart

_DEFAULT = ("transforms", "theta", "rate", "leading", "oracle")
_NOT_DERIVED = "not derived"
_LONGEST_CONSTANT = 12  # operations; a longer closed form of a number is shown as a decimal
_LONGEST_FORMULA = 250  # characters; a longer one would shrink the whole table past reading

_Notes = list[Cell]


class _Column(NamedTuple):
    header: Math
    cell: Callable[[Model, _Notes], Cell]
    """It may add to the notes what the reader has to know about that cell."""


@progress("making the table")
def model_table(
    models: Mapping[str, Model],
    n: object = (),
    columns: Iterable[str] = _DEFAULT,
    *,
    caption: Cell = None,
    label: str | None = None,
    symbols: Mapping[Any, Any] | None = None,
    digits: int = 4,
) -> Table:
    """A table with one row for each model.

    Parameters
    ----------
    models : mapping
        Each model under the name that its row is to have.
    n : number or sequence of numbers, optional
        The sample sizes of the columns "oracle" and "mise".
    columns : sequence of str
        What to show, in this order.

        ============== ==========================================================
        "laws"         The signal, the error and the functional
        "transforms"   The Mellin transforms of the signal and of the error
        "theta"        θ
        "rate"         The order of the risk bound
        "leading"      The leading terms in n of the oracle's cut-off and MSE
        "bias"         The leading term in k of θ - θ_k
        "delta"        That of Δ; likewise "lambda_" for Λ and "degenerate" for ζ₂
        "variance"     The limit of n times the variance
        "oracle"       At each n, the cut-off of least exact MSE, and that MSE
        "mise"         The same for the density estimator's integrated error
        ============== ==========================================================
    caption : str or tuple, optional
        Text, or a tuple of text and SymPy formulas.
    label : str, optional
        The key for LaTeX's references.
    symbols : mapping, optional
        Your symbol for each of ours, such as ``{"k": "m", "z": "s"}``.
    digits : int
        The significant digits shown. A cut-off has at most five that count.

    Returns
    -------
    Table
        A cell that cannot be had says "not derived", and a note gives the cause.

    Examples
    --------
    >>> import mellinsym as ms
    >>> models = {"Beta / Pareto": ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))}
    >>> print(ms.model_table(models, n=[500], columns=["theta", "oracle"]).to_csv())
    model,theta,k* (n = 500),MSE (n = 500)
    Beta / Pareto,4/3,1.157,0.06097
    """
    if not isinstance(models, Mapping) or not all(isinstance(m, Model) for m in models.values()):
        raise ValueError('models must map names to models, as {"A": Model(...)}.')
    checked_digits(digits)
    sizes = [as_size(size) for size in np.array(n, object).ravel()]
    require_numbers(*sizes)
    chosen = _chosen([columns] if isinstance(columns, str) else columns, sizes)
    rows = []
    named: dict[tuple[Cell, ...], list[str]] = {}  # for each note, the models that it concerns
    for name, model in models.items():
        found = [_cell(column, model, digits) for column in chosen]
        rows.append([name, *(cell for cell, _ in found)])
        for remark in dict.fromkeys(remark for _, remarks in found for remark in remarks):
            headers = (c.header for c, (_, own) in zip(chosen, found, strict=True) if remark in own)
            note = (*(part for header in headers for part in (", ", header)), ": ", remark)
            named.setdefault(note, []).append(str(name))
    notes = [("; ".join(names), *note) for note, names in named.items()]
    formulas = (cell for row in rows for cell in row if isinstance(cell, sp.Basic))
    roots = dict.fromkeys(root for f in formulas for root in sp.ordered(f.atoms(BalancePoint)))
    rows, notes = told_apart([rows, notes], list(roots))
    header = ["model", *(column.header for column in chosen)]
    return Table("Models", header, rows, notes, digits=digits).styled(caption, label, symbols)


def _cell(column: _Column, model: Model, digits: int) -> tuple[Cell, _Notes]:
    notes: _Notes = []
    try:
        value = column.cell(model, notes)
    except ValueError as obstacle:
        return _NOT_DERIVED, [str(obstacle)]
    if isinstance(value, sp.Basic):
        value = value.xreplace({f: sp.Float(f, digits) for f in value.atoms(sp.Float)})
    return value, notes


def _chosen(names: Iterable[str], sizes: list[sp.Expr]) -> list[_Column]:
    at_sizes = {"oracle": "mse", "mise": "mise"}
    chosen = []
    for name in names:
        if not isinstance(name, str) or name not in _COLUMNS | at_sizes:
            known = ", ".join(map(repr, _COLUMNS | at_sizes))
            raise ValueError(f"There is no column {name!r}. Choose from {known}.")
        if name in at_sizes and not sizes and names is not _DEFAULT:
            raise ValueError(f"The column {name!r} needs sample sizes: give n=[...].")
        chosen += _COLUMNS.get(name) or [c for n in sizes for c in _oracle(at_sizes[name], n)]
    return chosen


def _oracle(criterion: str, size: sp.Expr) -> list[_Column]:
    found = cache(lambda model: model.oracle(size, criterion))

    def cutoff_cell(model: Model, notes: _Notes) -> Cell:
        if found(model).flat:
            raise ValueError("a whole range of cut-offs has this risk, to ten digits.")
        return found(model).cutoff

    at, risk = compact(size), criterion.upper()
    cutoff = Math(r"k_*", "k*") if criterion == "mse" else Math(r"k_{\mathrm{MISE}}", "k_MISE")
    first, second = (_at_size(x, at) for x in (cutoff, Math(rf"\mathrm{{{risk}}}", risk)))
    return [_Column(first, cutoff_cell), _Column(second, lambda model, _: found(model).risk)]


def _at_size(name: Math, size: Math) -> Math:
    stacked = rf"\begin{{matrix}} {name.latex} \\ n = {size.latex} \end{{matrix}}"
    return Math(stacked, f"{name.text} (n = {size.text})")


def _transform(role: str, model: Model, notes: _Notes) -> Cell:
    law: Distribution = getattr(model, role)
    if not law.transform.closed_form:
        return "no closed form"
    _note_condition(sp.And(*law.transform.conditions), notes)
    return law.transform.expr


def _formula(value: sp.Expr, notes: _Notes, *conditions: sp.Basic) -> Cell:
    if isinstance(value, sp.Piecewise) and len(value.args) == 1:
        value, conditions = value.args[0].expr, (*conditions, value.args[0].cond)
    _note_condition(sp.And(*conditions), notes)
    if value.is_number and sp.count_ops(value) > _LONGEST_CONSTANT:
        return exported(number(value))
    if len(str(value)) > _LONGEST_FORMULA:
        notes.append("the model has this formula, but it is too long for a table.")
        return "too long"
    return value


def _rate(model: Model, notes: _Notes) -> Cell:
    rate = model.rate()
    _note_condition(rate.hypothesis, notes)
    notes.extend((root.definition, ".") for root in rate.roots)
    notes.extend([f"{rate.remark}."] if rate.remark else [])
    return rate.total


def _leading(name: str, header: str, text: str) -> _Column:
    def cell(model: Model, notes: _Notes) -> Cell:
        limit = model.asymptotics()
        return _formula(getattr(limit, name), notes, *limit.conditions)

    return _Column(Math(header, text), cell)


def _note_condition(condition: sp.Basic, notes: _Notes) -> None:
    parts = sp.And.make_args(condition)
    if all(isinstance(part, sp.Rel) and part.rel_op != "==" for part in parts):
        condition = sp.And(*essential(condition))
    if condition != sp.true:
        notes.append(("where ", condition, "."))


_COLUMNS = {
    "laws": [
        _Column(Math("X", "X"), lambda model, _: str(model.signal)),
        _Column(Math("U", "U"), lambda model, _: str(model.error)),
        _Column(Math(r"\text{functional}", "functional"), lambda model, _: str(model.functional)),
    ],
    "transforms": [
        _Column(Math(r"\mathcal{M}[f](z)", "M[f](z)"), partial(_transform, "signal")),
        _Column(Math(r"\mathcal{M}[\varphi](z)", "M[varphi](z)"), partial(_transform, "error")),
    ],
    "theta": [_Column(Math(r"\theta", "theta"), lambda model, notes: _formula(model.theta, notes))],
    "rate": [_Column(Math(r"\text{rate}", "rate"), _rate)],
    "leading": [
        _leading("cutoff", r"k_* \sim", "k* ~"),
        _leading("risk", r"\mathrm{MSE} \sim", "MSE ~"),
    ],
    "bias": [_leading("bias", r"\theta - \theta_k \sim", "bias ~")],
    "delta": [_leading("delta", r"\Delta(k) \sim", "Delta ~")],
    "lambda_": [_leading("lambda_", r"\Lambda(k) \sim", "Lambda ~")],
    "degenerate": [_leading("degenerate", r"\zeta_2(k) \sim", "zeta_2 ~")],
    "variance": [_leading("variance", r"\lim 4\zeta_1", "lim 4 zeta_1")],
}
