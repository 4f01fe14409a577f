"""Rates and trade-offs over every regime, and their values on a grid."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any

import sympy as sp

from mellinsym.abc import k
from mellinsym.display import Cell, Math, Row, Table, latex
from mellinsym.errors import AssumptionError
from mellinsym.numerics import progress
from mellinsym.symbolic import exact
from mellinsym.theory.arguments import compact, sample_size
from mellinsym.theory.rates import printed
from mellinsym.theory.rates.balanced import BALANCED, Balanced
from mellinsym.theory.rates.checks import regime_cell
from mellinsym.theory.rates.engine.implicit import told_apart
from mellinsym.theory.rates.problems import PROBLEMS
from mellinsym.theory.rates.result import Rate, labels
from mellinsym.theory.rates.values import MAX_DECADES_OF_N, NO_BOUND, TradeoffValues
from mellinsym.transforms import OrdinarySmooth, Smoothness, SuperSmooth

MAX_COMBINATIONS = 500  # their values take about half a minute

_SIGNAL = Math(r"\mathrm{s}(t)", "s(t)")
_ERROR = Math(r"|\mathcal{M}_c[\varphi](t)|", "|M phi|(t)")
_WEIGHTS = (
    *("The density has ", Math("a = 0", "a = 0")),
    *(", the survival function ", Math("a = -1", "a = -1")),
    *(" and a derivative ", Math("a", "a"), " equal to its order."),
)

Combination = tuple[Smoothness, Smoothness, sp.Expr]
_Rates = list[tuple[Combination, Rate | None]]


@progress("making the table")
def rate_table(
    adaptive: bool = False,
    *,
    signals: Smoothness | Iterable[Smoothness] | None = None,
    errors: Smoothness | Iterable[Smoothness] | None = None,
    a: object = None,
    n: object = None,
    dps: int = 6,
    problem: str = "quadratic",
    caption: Cell = None,
    label: str | None = None,
    symbols: Mapping[Any, Any] | None = None,
) -> Table:
    """The orders of `rate` in every regime or, given `n`, the values of `Rate.at`.

    Each of `signals`, `errors`, `a` and `n` is one value or several. The table has every
    combination, at most 500. One whose signal is too rough keeps its line and says so.

    With no argument but `adaptive` it is the paper's Table 1 or 2, and marks the cells that the
    preprint has otherwise. No other table refers to the paper.

    Parameters
    ----------
    adaptive : bool
        The data-driven cut-off in place of the oracle.
    signals, errors
        Smoothness classes. By default both kinds, with symbolic exponents.
    a
        0 for the density, -1 for the survival function, β for a derivative. By default a symbol,
        or 0 if `n` is given.
    n
        Sample sizes, as `Rate.at` takes them. The values are no bound on any model's risk.
    dps : int
        The significant digits of the values.
    problem : {"quadratic", "density", "pointwise", "testing"}
        As in `rate`.
    caption, label, symbols
        Your own caption, LaTeX label and notation, as in `Table.styled`.

    Returns
    -------
    Table

    Examples
    --------
    >>> classes = dict(signals=OrdinarySmooth(2), errors=OrdinarySmooth(1))
    >>> print(rate_table(**classes, a=[0, 1], n=500, dps=3).to_csv())
    signal,error,a,n,cutoff,tradeoff,elbow,total
    OrdinarySmooth(2),OrdinarySmooth(1),0,500,2.58,2.94e-4,0.00200,0.00200
    OrdinarySmooth(2),OrdinarySmooth(1),1,500,2.63,0.0159,0.0159,0.0159
    """
    own = (signals, errors, a, n, caption, label, symbols)
    paper = problem == "quadratic" and all(choice is None for choice in own)
    if signals is None:
        signals = [OrdinarySmooth(printed.s), SuperSmooth(printed.r)]
    if errors is None:
        errors = [OrdinarySmooth(printed.p), SuperSmooth(printed.sigma)]
    if a is None:
        a = printed.a if n is None else 0
    axes = {"signals": signals, "errors": errors, "a": a, "n": n}
    grid = {name: _listed(values, name) for name, values in axes.items()}
    if prod(map(len, grid.values())) > MAX_COMBINATIONS:
        raise ValueError(
            f"A table has at most {MAX_COMBINATIONS} combinations of signals, errors, a and n, "
            "and this grid has more. Split it into several tables."
        )
    weights = [exact(value, "a") for value in grid["a"]]
    rates = _rates(list(product(grid["signals"], grid["errors"], weights)), adaptive, problem)
    if n is not None:
        table = _values(rates, list(map(sample_size, grid["n"])), adaptive, problem, dps)
    else:
        table = _orders(rates, adaptive, problem, paper)
    return table.styled(caption, label, symbols)


def _listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not sp.utilities.iterables.iterable(values):
        return [values]
    if listed := list(islice(values, MAX_COMBINATIONS + 1)):
        return listed
    raise ValueError(f"{name} is empty, so the table would be too. Give at least one value.")


def _rates(grid: list[Combination], adaptive: bool, problem: str) -> _Rates:
    """Each combination with its rate, or with None where the signal is too rough."""
    rates: _Rates = []
    refusals = []
    for combination in grid:
        try:
            rates.append((combination, Rate(*combination, adaptive, problem)))
        except AssumptionError as refusal:
            rates.append((combination, None))
            refusals.append(refusal)
    if len(refusals) == len(grid):
        raise refusals[0]
    return rates


def _caption(what: str, adaptive: bool, weight: str) -> Cell:
    return (
        f"{what} ({'data-driven' if adaptive else 'oracle'} cut-off) for ",
        Math(rf"\mathrm{{w}}(t) {weight}", "w(t) " + weight.replace(r"\sim", "~")),
    )


def _too_rough(problem: str) -> Math:
    half = problem == "pointwise"
    return Math(r"s \le a" + " + 1/2" * half, "s ≤ a" + " + 1/2" * half)


def _orders(rates: _Rates, adaptive: bool, problem: str, paper: bool) -> Table:
    rows: list[Row] = []
    columns = labels(problem, adaptive)
    for (signal, error, a), rate in rates:
        heading: tuple[Cell, ...] = (
            *[f"Row {printed.row_of(signal, error)}: "] * paper,
            *(_SIGNAL, " = ", signal.growth, ", ", _ERROR, " = ", error.growth**-1),
            *(() if a == printed.a else (", ", sp.Eq(printed.a, a, evaluate=False))),
        )
        if rate is None:
            outside = ("outside the theory: ", _too_rough(problem))
            rows.append([heading, outside, *[None] * len(columns)])
            continue
        if rate.hypothesis is not sp.true:
            heading += (", ", rate.hypothesis)
        for point in rate.roots:
            heading += (", where ", point.equation)
        rows += told_apart([[heading, *line] for line in _lines(rate, paper)], rate.roots)
        rows += ([heading, *line] for line in (_printed_lines(rate) if paper else ()))
    notes: list[Cell] = [_WEIGHTS]
    if paper:
        notes.append(
            f"† The {printed.PREPRINT} prints another order "
            f"in its Table {1 + adaptive} for all or part of this regime. Its cell is shown in the "
            "line marked “preprint”."
        )
        notes.append(f"Row 4 is not in the {printed.PREPRINT}.")
    bound = f"of Corollary {4.4 if adaptive else 3.5}" if paper else f"on {PROBLEMS[problem]}"
    caption = _caption(f"Orders of the upper bound {bound}", adaptive, r"\sim t^a")
    return Table(caption, ["Classes", "Regime", *columns.values()], rows, notes, grouped=True)


def _lines(rate: Rate, marked: bool) -> Iterator[Row]:
    """A line for each regime, `marked` where the preprint differs."""
    for regime in rate.regimes:
        orders = ((getattr(regime, name), name in regime.misprinted) for name in rate.labels)
        cells = [(order, " †") if marked and differs else order for order, differs in orders]
        yield [regime_cell(regime.condition), *cells]


def _printed_lines(rate: Rate) -> Iterator[Row]:
    """The preprint's cells that differ from the order in some regime."""
    misprinted = {name for regime in rate.regimes for name in regime.misprinted}
    claims = printed.printed_orders(rate.signal, rate.error, rate.a, rate.adaptive)
    shown = {name: claim for name, claim in claims.items() if name in misprinted}
    label = "† preprint"
    if isinstance(total := shown.get("total"), sp.Piecewise):
        del shown["total"]
    if shown:
        yield [label, *map(shown.get, rate.labels)]
    if isinstance(total, sp.Piecewise):
        for order, condition in total.args:
            where = "otherwise" if condition is sp.true else condition
            yield [(f"{label}, ", where), None, None, None, order]


def _values(
    rates: _Rates, sizes: Sequence[sp.Expr], adaptive: bool, problem: str, dps: int
) -> Table:
    if symbols := {symbol for _, rate in rates if rate for symbol in rate.free_symbols}:
        raise ValueError(
            f"A table over n needs numbers for {', '.join(sorted(map(str, symbols)))}. "
            "Give signals= and errors=, such as OrdinarySmooth(2), or leave out n."
        )
    rows, columns, rough = [], labels(problem, adaptive), _too_rough(problem)
    for ((signal, error, a), rate), size in product(rates, sizes):
        row: list[Cell] = [Math(latex(signal.growth), repr(signal))]
        row += [Math(latex(error.growth**-1), repr(error)), a, _size(size)]
        if rate is None:
            rows.append([*row, *[None] * len(columns), rough])
        else:
            values = rate.at(size, dps)
            remark = None if values.bounds_bias else "no bound"
            rows.append([*row, *(getattr(values, name) for name in columns), remark])
    header: list[Cell] = [Math(_SIGNAL.latex, "signal"), Math(_ERROR.latex, "error")]
    header += [Math("a", "a"), Math("n", "n"), *columns.values(), "remark"]
    meanings = {
        rough: (rough, ": outside the theory, as the bias does not tend to 0 over the class."),
        "no bound": "No bound: w/s rises again beyond the cut-off, so this understates the bias.",
    }
    remarks = [meaning for key, meaning in meanings.items() if any(row[-1] == key for row in rows)]
    width = len(header) - (not remarks)
    caption = _caption(
        f"The rate of {PROBLEMS[problem]}, without its constants", adaptive, "= (1 + t^2)^{a/2}"
    )
    notes = [f"These are values for classes, {NO_BOUND}.", _WEIGHTS, *remarks]
    return Table(caption, header[:width], [row[:width] for row in rows], notes, digits=dps)


def regimes_table(own: Balanced, risk: sp.Expr) -> Table:
    """The orders of a typed bound."""
    rows = [
        [regime_cell(x.condition), "none" if x.cutoff is sp.nan else x.cutoff, x.total]
        for x in own.regimes
    ]
    notes: list[Cell] = [(point.definition, ".") for point in own.roots]
    if own.hypothesis is not sp.true:
        notes.append(("It is assumed that ", own.hypothesis, "."))
    caption = ("Orders of the best cut-off and of the infimum over ", k, " of ", risk)
    return Table(caption, ["Regime", *own.labels.values()], *told_apart([rows, notes], own.roots))


def minima_table(
    risk: sp.Expr, at: Callable[[object, int], TradeoffValues], n: object, dps: int
) -> Table:
    """The values of a typed bound."""
    if len(sizes := _listed(n, "n")) > MAX_COMBINATIONS:
        raise ValueError(f"A table has at most {MAX_COMBINATIONS} sample sizes.")
    found = ((_size(sample_size(size, MAX_DECADES_OF_N)), at(size, dps)) for size in sizes)
    rows = [[size, values.cutoff, values.total] for size, values in found]
    header = [Math("n", "n"), *BALANCED.values()]
    return Table(("The minimum over ", k, " of ", risk), header, rows, digits=dps)


def _size(size: sp.Expr) -> Cell:
    shown = compact(size)
    return size if shown.text.isdigit() else shown
