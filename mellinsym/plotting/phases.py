"""The regimes of a rate over one or two of its parameters."""

from itertools import cycle
from string import ascii_uppercase
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.transforms import offset_copy
from scipy.ndimage import distance_transform_edt

from mellinsym.display import Cell
from mellinsym.numerics import Array, compile_numpy
from mellinsym.plotting.axes import legend, line_style
from mellinsym.plotting.colours import GREY, ORANGE, PURPLE, RED
from mellinsym.plotting.labels import typeset
from mellinsym.theory import Rate, Tradeoff, told_apart

Limits = dict[sp.Symbol, tuple[float, float]]

_POINTS = 500  # along each axis: about one a pixel
_REACH = 4  # of an axis by default: smoothness and decay are seldom larger
_LINES = (ORANGE, RED, PURPLE, GREY, "black")
_PARAMETRIC = "#F6E3B4"
_BADGE = {"boxstyle": "circle", "facecolor": "white", "edgecolor": GREY, "pad": 0.2}
_POWER = r"$\gamma$ in the rate $n^{-\gamma}$"
_SIDE = np.array([2.2, 1.9])  # inches that one column of a journal leaves for the diagram
_TO_BELOW = 0.42  # inches from the axes, past their ticks and label
_OVER_A_BOUNDARY = 0.2  # to hide a boundary is as bad as to hide this share of a regime
_MOST_HIDDEN = 0.5  # of any regime, by the legend


def default_range(symbol: sp.Symbol) -> tuple[float, float]:
    if symbol.is_nonnegative or symbol.is_real is None:
        return 0, _REACH
    return (-_REACH, 0) if symbol.is_nonpositive else (-_REACH / 2, _REACH / 2)


class _Grid:
    """The regimes of `total`, and the power of n, at the middles of a grid's cells."""

    def __init__(self, own: Rate | Tradeoff, limits: Limits) -> None:
        shares = (np.arange(_POINTS) + 0.5) / _POINTS
        self.symbols = tuple(limits)
        self.axes = np.meshgrid(*(low + (high - low) * shares for low, high in limits.values()))
        self.pieces = (
            own.total.args if isinstance(own.total, sp.Piecewise) else [(own.total, sp.true)]
        )
        self.valid = self(own.hypothesis) > 0
        if not self.valid.any():
            raise ValueError(
                f"Nothing in this range satisfies {own.hypothesis}. Give xlim and ylim."
            )
        conditions = [self(condition) > 0 for _, condition in self.pieces]
        self.regime = np.where(self.valid, np.argmax(conditions, axis=0), -1)
        self.powers = np.ma.masked_invalid(np.where(self.valid, self(own.exponent), np.nan))
        # A boundary that is a regime of its own has no area, and may be the "otherwise" of `total`.
        self.lines = [
            x for x in own.regimes if x.condition.atoms(sp.Eq) and x.total not in self.areas()
        ]

    def __call__(self, expr: sp.Basic) -> Array:
        with np.errstate(all="ignore"):
            values = compile_numpy(expr, self.symbols)(*self.axes)
        return np.broadcast_to(np.real(values), self.axes[0].shape)

    def areas(self) -> dict[sp.Expr, Array]:
        """Each order that holds on an area, with its cells."""
        found: dict[sp.Expr, Array] = {}
        for index, (order, _) in enumerate(self.pieces):
            cells = self.regime == index
            if cells.sum() > _POINTS ** (len(self.symbols) - 1):
                found[order] = cells | found.get(order, False)
        return found


def phase_diagram(own: Rate | Tradeoff, ax: Axes, limits: Limits, options: dict[str, Any]) -> None:
    """The line `options` are those of the boundaries between the regimes."""
    grid = _Grid(own, limits)
    if grid.powers.count() and np.ptp(grid.powers.compressed()) > 0:
        filled = ax.contourf(*grid.axes, grid.powers, 10, cmap="Blues")
        ax.figure.colorbar(filled, ax=ax, label=_POWER, pad=0.015, aspect=35)
    areas = grid.areas()
    for letter, (order, cells) in zip(ascii_uppercase, areas.items(), strict=False):
        if str(order) == "1/n":
            ax.contourf(*grid.axes, cells.astype(float), [0.5, 2], colors=[_PARAMETRIC])
        key = line_style({}, _named(order, own), marker=rf"$\mathrm{{{letter}}}$", color="black")
        ax.plot([], [], linestyle="", markeredgewidth=0, markersize=7, **key)

    def boundary(gap: Array, style: dict[str, Any]) -> None:
        """A line rather than a contour, so that it takes any option."""
        pieces = ax.contour(*grid.axes, gap, [0], alpha=0).allsegs[0]
        pen_up = np.full((1, 2), np.nan)
        ax.plot(*np.vstack([pen_up, *(np.vstack([x, pen_up]) for x in pieces)]).T, **style)

    for cells in list(areas.values())[:-1]:
        style = line_style(options, "", color="black", linewidth=1)
        boundary(np.ma.masked_where(~grid.valid, cells - 0.5), style)
    for regime, colour in zip(grid.lines, cycle(_LINES)):
        level, *rest = sorted(sp.And.make_args(regime.condition), key=lambda x: not x.is_Equality)
        gap = np.ma.masked_where(
            ~(grid.valid & (grid(sp.And(*rest)) > 0)), grid(level.lhs - level.rhs)
        )
        if gap.count() and gap.min() < 0 < gap.max():
            boundary(gap, line_style({}, _named(regime.total, own), color=colour, linestyle="--"))
    (x, xlim), (y, ylim) = limits.items()
    ax.set(xlabel=typeset(x), ylabel=typeset(y), xlim=xlim, ylim=ylim)
    hidden = _place(_legend(own, ax), ax, list(areas.values()))
    for letter, cells in zip(ascii_uppercase, areas.values(), strict=False):
        deepest = distance_transform_edt(np.pad(cells & ~hidden, 1))[1:-1, 1:-1].argmax()
        across, up = (axis.flat[deepest] for axis in grid.axes)
        ax.text(across, up, letter, ha="center", va="center", fontsize="small", bbox=_BADGE)


def exponent_curve(own: Tradeoff, ax: Axes, limits: Limits, options: dict[str, Any]) -> None:
    """Each regime has its own colour and label, unless the user names the curve as a whole."""
    grid, ((symbol, span),) = _Grid(own, limits), limits.items()
    whole = {own.total: grid.valid} if options.get("label") is not None else None
    for order, cells in (whole or grid.areas()).items():
        style = line_style(options, "" if whole else _named(order, own), linewidth=2)
        ax.plot(grid.axes[0], np.ma.masked_where(~cells, grid.powers), **style)
    for regime, dashes in zip(grid.lines, cycle(["--", ":", "-."])):
        style = line_style({}, _named(regime.total, own), color=GREY, linestyle=dashes, linewidth=1)
        for place in sp.solve(regime.condition.atoms(sp.Eq).pop(), symbol):
            if place.is_real:
                ax.axvline(float(place), **style)
    ax.set(xlabel=typeset(symbol), ylabel=_POWER, xlim=span)
    _legend(own, ax)


def _named(order: sp.Expr, own: Rate | Tradeoff) -> Cell:
    return "infinite" if order is sp.oo else told_apart(order, own.roots)


def _legend(own: Rate | Tradeoff, ax: Axes) -> Legend:
    equations = told_apart([root.equation for root in own.roots if own.total.has(root)], own.roots)
    heading = "\n".join(map(typeset, equations))
    return legend(ax, headroom=False, title=heading, title_fontsize="small", handlelength=1)


def _place(box: Legend, ax: Axes, areas: list[Array]) -> Array:
    """Move the legend to the corner where it hides least, or below. Returns the hidden cells."""
    size = box.get_window_extent().padded(5).size / np.minimum(ax.bbox.size, _SIDE * ax.figure.dpi)
    shares = np.linspace(0, 1, _POINTS)
    left, lower = shares < size[0], shares < size[1]
    corners = {
        f"{row} {column}": np.outer(rows, columns)
        for row, rows in (("upper", lower[::-1]), ("lower", lower))
        for column, columns in (("right", left[::-1]), ("left", left))
    }
    marks = [line.get_xydata() for line in ax.lines if np.size(line.get_xdata()) == 1]

    def loss(corner: str) -> float:
        places = ((_POINTS - 1) * ax.transLimits.transform(mark)[0].clip(0, 1) for mark in marks)
        covered = any(corners[corner][int(up), int(across)] for across, up in places)
        parts = [corners[corner][cells].mean() for cells in areas]
        return covered + max(parts, default=0) + _OVER_A_BOUNDARY * (np.count_nonzero(parts) > 1)

    corner: Any = min(corners, key=loss)
    if loss(corner) < _MOST_HIDDEN:
        box.set_loc(corner)
        return corners[corner]
    box.set_loc("upper center")
    box.set_bbox_to_anchor(
        (0.5, 0), offset_copy(ax.transAxes, ax.get_figure(root=True), y=-_TO_BELOW)
    )
    return np.zeros_like(corners[corner])
