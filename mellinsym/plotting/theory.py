"""Pictures of transforms, risks and rates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.axes import Axes

from mellinsym import abc
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.plotting.axes import draw, legend, line_style, title
from mellinsym.plotting.colours import GREY, RED
from mellinsym.plotting.labels import count, typeset
from mellinsym.plotting.phases import default_range, exponent_curve, phase_diagram
from mellinsym.symbolic import exact
from mellinsym.theory import Model, Rate, Risk, Tradeoff, rate
from mellinsym.transforms import MellinPair, OrdinarySmooth, half_width

_FIRST_SIZE = 20  # log log n is above 1 from here on
_ORACLES = {"mse": "MSE", "bound": "bound", "worst_case": "worst case"}


@draw.register
def _decay(pair: MellinPair, ax: Axes, c: Any = None, **options: Any) -> None:
    line = pair.strip.inside if c is None else c
    envelope, at = pair.envelope(line), float(line)
    ordinary = envelope is not None and envelope[:2] == (0, 0)
    width = half_width(pair.log, at)
    t = width * (np.geomspace(0.03, 100, 600) if ordinary else np.linspace(1e-6, 16, 320))
    logs, floor = np.empty(0), -28 if pair.closed_form else -9
    for block in np.split(t, 20):
        try:
            logs = np.append(logs, pair.log(at + 2j * np.pi * block).real)
        except AccuracyError:
            break
        if not ordinary and logs[-1] < logs.max() + floor:
            break
    t = t[: logs.size]
    (drawn,) = ax.semilogy(t, np.exp(logs), **line_style(options, "transform"))
    if envelope is not None:
        gaussian, exponential, power = (0 if part is sp.nan else part for part in envelope)
        tail = t[t.size // 2 :]
        guide = -float(gaussian) * tail**2 - float(exponential) * tail - float(power) * np.log(tail)
        guide += (logs[-tail.size :] - guide)[tail.size // 2 :].max() + 0.7
        order = sp.exp(-gaussian * abc.t**2 - exponential * abc.t) * abc.t**-power
        name = "leading factor " if sp.nan in envelope else "order "
        style = line_style({}, (name, order), color=drawn.get_color(), linewidth=1)
        ax.plot(tail, np.exp(guide), "--", **style)
    ax.set(xscale="log" if ordinary else "linear", xlabel="frequency $t$")
    ax.set_ylabel(r"$|M(c + 2\pi i t)|$")
    title(ax, "Decay on the line ", sp.Symbol("c"), " = ", exact(line, "c"))
    legend(ax, headroom=False)


@draw.register
def _risk(risk: Risk, ax: Axes, parts: bool | None = None, **options: Any) -> None:
    """By default only the first risk on an axes shows its parts and its bound."""
    if np.size(risk.cutoffs) < 2:
        return _risk(risk.model.risk(risk.n), ax, parts, **options)
    parts = not ax.lines if parts is None else parts
    model, order = risk.model, np.argsort(np.ravel(risk.cutoffs))
    k = np.ravel(risk.cutoffs)[order]

    def heights(values: Any) -> Any:
        return np.array([float(value) for value in np.ravel(values)])[order].clip(1e-300, 1e300)

    lowest = heights(risk.mse).min()
    if lowest >= 1e300:
        raise AssumptionError("The risk is infinite at every cut-off: see model.assumptions().")
    if lowest <= 1e-300:
        raise ValueError("The risk is below 1e-300, too small for an axis. Use a smaller n.")
    style = line_style(options, "exact MSE", linewidth=2, zorder=3)
    colours = {"mse": ax.plot(k, heights(risk.mse), **style)[0].get_color()}
    # The variance grows without limit; the picture keeps to the decades around the minima.
    top = lowest * 30
    if parts:
        bound = heights(model.risk_bound(risk.n, risk.cutoffs))
        if bound.min() < 1e300:
            colours["bound"] = ax.plot(k, bound, label="upper bound")[0].get_color()
            top = max(top, 5 * bound.min())
        colours["worst_case"] = GREY
        ax.plot(k, heights(risk.squared_bias), "--", linewidth=1, label="squared bias")
        ax.plot(k, heights(risk.linear), "-.", linewidth=1, label="linear variance")
        ax.plot(k, heights(risk.degenerate), ":", linewidth=1.3, label="degenerate variance")
    for (criterion, colour), marker in zip(colours.items(), "^sD", strict=False):
        try:
            cutoff = float(model.oracle(risk.n, criterion).cutoff)
        except (AssumptionError, AccuracyError):
            continue
        label = (f"oracle, {_ORACLES[criterion]}: ", cutoff) if parts else ""
        style = line_style({}, label, color=colour, zorder=4)
        ax.plot(cutoff, 0.025, marker, markersize=4, transform=ax.get_xaxis_transform(), **style)
    ax.set(ylim=(lowest / 30, top), xlim=(0, k[-1]))
    ax.set(yscale="log", xlabel="cut-off $k$", ylabel="risk")
    title(ax, "Risk at ", abc.n, " = ", count(risk.n))
    legend(ax, headroom=parts, loc="upper center" if parts else "best", framealpha=0.9)
    return None


@draw.register
def _model(model: Model, ax: Axes, n: object = 500, **options: Any) -> None:
    _risk(model.risk(n), ax, **options)


@draw.register
def _rate(own: Rate, ax: Axes, **options: Any) -> None:
    """The rate over the ordinary smooth classes, for this rate's weight and problem."""
    if own.a.free_symbols:
        raise ValueError(f"The phase diagram needs a number for a, not {own.a}.")
    s, p = sp.symbols("s p", positive=True)
    general = rate(OrdinarySmooth(s), OrdinarySmooth(p), own.a, own.adaptive, problem=own.problem)
    marked = own.row == 1 and not own.free_symbols
    point = [float(side.exponent) if marked else 0 for side in (own.signal, own.error)]
    start = max(float(own.a), 0)
    reach = max(4, 1.3 * (point[0] - start), 1.3 * point[1], 2 * start + 2)
    if marked:
        style = line_style(options, "", color=RED, marker="o", linestyle="", zorder=4)
        ax.plot(*point, **style)
    phase_diagram(
        general, ax, {s: (start, start + reach), p: (0, reach)}, {} if marked else options
    )
    kind = (
        "data-driven" if own.adaptive else "oracle" if own.problem == "quadratic" else own.problem
    )
    ax.set(xlabel="signal's ordinary smoothness $s$", ylabel="error's decay $p$")
    title(ax, f"{kind.capitalize()} rate, ", sp.Symbol("a"), " = ", own.a)


@draw.register
def _tradeoff(
    own: Tradeoff,
    ax: Axes,
    x: object = None,
    y: object = None,
    xlim: tuple[float, float] | None = None,
    ylim: tuple[float, float] | None = None,
    at: Mapping[object, object] | None = None,
    n: Any = 10**6,
    **options: Any,
) -> None:
    own = own.subs(at) if at else own
    known = {symbol.name: symbol for symbol in own.parameters}
    names = [str(name) for name in (x, y) if name is not None]
    if len(set(names) & set(known)) < len(names):
        raise ValueError(f"x and y must be two of the parameters {list(known)}, not {names}.")
    spare = [name for name in known if name not in names]
    names = [
        str(name) if name is not None else spare.pop(0)
        for name in (x, y)
        if name is not None or spare
    ]
    if not names:
        return _minima(own, ax, n, options)
    held = dict.fromkeys(spare, 1)
    limits = {
        known[name]: given or default_range(known[name])
        for name, given in zip(names, (xlim, ylim), strict=False)
    }
    (phase_diagram if len(names) == 2 else exponent_curve)(
        own.subs(held) if held else own, ax, limits, options
    )
    values = (held | dict(at or {})).items()
    given = [(", ", sp.Symbol(str(name)), " = ", exact(value, str(name))) for name, value in values]
    title(ax, "Regimes", *given)
    return None


def _minima(own: Tradeoff, ax: Axes, largest: Any, options: dict[str, Any]) -> None:
    """Without parameters there is one regime: show how the minimum approaches its order."""
    sizes = np.geomspace(_FIRST_SIZE, float(largest), 12)
    minima = [float(own.at(size, dps=4).total) for size in sizes]
    if not all(minima):
        raise ValueError(f"The infimum {own.total} is too small for a logarithmic axis.")
    order = [float(own.total.subs(dict.fromkeys(own.total.free_symbols, size))) for size in sizes]
    style = line_style(options, ("minimum over ", abc.k), marker="o", markersize=4)
    colour = ax.loglog(sizes, minima, **style)[0].get_color()
    guide = np.multiply(order, 0.7 * minima[-1] / order[-1])
    ax.plot(sizes, guide, "--", color=colour, linewidth=1, label=typeset("order ", own.total))
    ax.set(xlabel="sample size $n$", ylabel="least bound")
    legend(ax, headroom=False)
