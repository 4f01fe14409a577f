"""Pictures of Monte Carlo studies, and the two figures of Section 5."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from mellinsym import abc
from mellinsym.display import Cell, Math
from mellinsym.numerics import Array
from mellinsym.plotting.axes import draw, label_ticks, legend, line_style, title
from mellinsym.plotting.colours import GREY, RED, rule_colour
from mellinsym.plotting.labels import count, typeset
from mellinsym.studies import FIXED, Study, Trials

Colouring = Callable[[str], Any]

_MARKERS = "os^vDPX"  # tell the rules apart in print without colour


@draw.register
def _study(
    study: Study,
    ax: Axes,
    kind: str | None = None,
    n: int | None = None,
    colors: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    def colour(rule: str) -> Any:
        return (colors or {}).get(rule, rule_colour(rule))

    cells = [cell for cell in map(Trials.answered, study.cells) if cell.estimates.size]
    sizes = sorted({cell.n for cell in study.cells})
    kind = kind or ("mse" if len(sizes) > 1 and n is None else "box")
    if n is not None and n not in sizes:
        raise ValueError(f"The study has n = {sizes}, not {n}.")
    if kind not in ("mse", "box", "cutoffs"):
        raise ValueError(f"kind must be 'mse', 'box' or 'cutoffs', not {kind!r}.")
    if kind == "mse":
        _errors(study, ax, sizes, colour, options)
    elif options:
        raise ValueError(f"Box plots have no line to take {', '.join(options)}. Use colors=.")
    elif kind == "box":
        n = n or sizes[-1]
        _estimates(study, ax, [cell for cell in cells if cell.n == n], colour)
    else:
        _chosen(ax, [c for c in cells if c.rule != FIXED and n in (None, c.n)], colour)
    if refused := sum(row.refused for row in study.rows if kind == "mse" or n in (None, row.n)):
        note = f"{refused:,} refused estimates are left out"
        ax.text(0.01, 0.01, note, color=RED, fontsize="x-small", transform=ax.transAxes)


def _errors(
    study: Study, ax: Axes, sizes: list[int], colour: Colouring, options: dict[str, Any]
) -> None:
    by_size = [[row for row in study.rows if row.n == n] for n in sizes]
    fixed = [[row for row in rows if row.rule == FIXED] for rows in by_size]
    series = defaultdict(list)
    for row in (row for rows in by_size for row in rows if row.rule != FIXED):
        series[row.rule].append(row)
    if all(fixed):
        series[FIXED] = [min(rows, key=lambda row: (row.refused, row.mse)) for rows in fixed]
    names = {FIXED: "fixed cut-off" if len(fixed[0]) == 1 else "best fixed cut-off"}
    given = options.pop("label", None)
    for (rule, rows), marker in zip(series.items(), cycle(_MARKERS)):
        label: Cell = names.get(rule, rule)
        if given is not None:
            label = given if len(series) == 1 else (given, ", ", label)
        style = line_style(options, label, color=colour(rule), marker=marker, markersize=4)
        ax.errorbar(sizes, [r.mse for r in rows], [r.mse_se for r in rows], capsize=2, **style)
    best = np.array([rows[0].oracle_mse for rows in by_size])
    if np.isfinite(best).all():
        ax.plot(sizes, best, color="black", linewidth=1, label="oracle, exact")
    if study.rate is not None:
        anchor = best[-1] if np.isfinite(best[-1]) else min(row.mse for row in by_size[-1])
        slope = np.array([rows[0].rate for rows in by_size])
        label = typeset("theoretical ", study.rate.total)
        ax.plot(sizes, 0.7 * anchor * slope / slope[-1], "--", color=GREY, linewidth=1, label=label)
    ax.set(xscale="log", yscale="log", xlabel="sample size $n$", ylabel="mean squared error")
    label_ticks(ax, sizes, [typeset(count(n)) for n in sizes])
    replicates = count(study.cells[0].estimates.size)
    title(ax, study.model.functional.space_notation, ",  ", replicates, " replicates")
    legend(ax)


def _boxes(ax: Axes, samples: Sequence[Array], places: Sequence[float], colours: list[Any]) -> Any:
    boxes = ax.boxplot(
        samples,
        positions=places,
        manage_ticks=False,
        patch_artist=True,
        widths=0.65,
        medianprops={"color": "black", "linewidth": 0.7},
        flierprops={"markersize": 2, "markeredgewidth": 0.5},
    )["boxes"]
    for box, colour in zip(boxes, colours, strict=True):
        box.set(facecolor=(colour, 0.6), edgecolor=colour, linewidth=1.8)
    ax.set_xlim(min(places) - 0.7, max(places) + 0.7)
    return boxes


def _estimates(study: Study, ax: Axes, cells: list[Trials], colour: Colouring) -> None:
    """Estimates are clipped at zero, as in the paper, and the axis stops where they explode."""
    if not cells:
        raise ValueError("Every sample of this size was refused. The study's notes say why.")
    values = [cell.estimates.clip(0) for cell in cells]
    usual = max(2.5 * study.theta, 1.3 * min(np.quantile(estimates, 0.9) for estimates in values))
    top = min(usual, 1.1 * max(study.theta, *map(np.max, values)))
    places = range(1, len(cells) + 1)
    shown, earlier = [estimates.clip(0, 1e3 * top) for estimates in values], set(ax.get_children())
    boxes = _boxes(ax, shown, places, [colour(cell.rule) for cell in cells])
    window = Rectangle((0, -top), 1, 2 * top, transform=ax.get_yaxis_transform())
    for part in set(ax.get_children()) - earlier:
        part.set_clip_path(window)  # which leaves the legend's room empty
    ticks = [f"{cell.cutoffs[0]:.3g}" for cell in cells if cell.rule == FIXED]
    for number, (cell, box) in enumerate(list(zip(cells, boxes, strict=True))[len(ticks) :], 1):
        chosen = Math(rf"\hat k_{{{number}}}", f"k{number}")
        ticks.append(typeset(chosen))
        box.set_label(typeset(chosen, ": ", cell.rule))
    label_ticks(ax, places, ticks)
    ax.axhline(study.theta, color=RED, linestyle="--", linewidth=1, label=r"true $\theta$")
    for place, estimates in zip(places, values, strict=True):
        if beyond := np.count_nonzero(estimates > top):
            ax.text(place, top, rf"$\uparrow\!{beyond}$", ha="center", va="bottom", size="xx-small")
    ax.set(ylim=(-0.03 * top, 1.08 * top), xlabel="cut-off $k$", ylabel="estimate")
    title(ax, abc.n, " = ", count(cells[0].n))
    legend(ax, loc="upper center")


def _chosen(ax: Axes, cells: list[Trials], colour: Colouring) -> None:
    """The boxes of one sample size stand together, with the oracle's cut-off across them."""
    if not cells:
        raise ValueError("No rule has chosen a cut-off in this study.")
    rules = list(dict.fromkeys(cell.rule for cell in cells))
    oracles = dict(sorted({cell.n: cell.oracle_cutoff for cell in cells}.items()))
    starts = {n: place * (len(rules) + 1) for place, n in enumerate(oracles)}
    places = [starts[cell.n] + rules.index(cell.rule) for cell in cells]
    boxes = _boxes(ax, [c.cutoffs for c in cells], places, [colour(c.rule) for c in cells])
    for cell, box in zip(cells, boxes, strict=True):
        box.set_label(typeset(cell.rule))
    left = np.array(list(starts.values())) - 0.5
    if np.isfinite(heights := list(oracles.values())).any():
        ax.hlines(heights, left, left + len(rules), RED, "dashed", label="oracle", linewidth=1)
    label_ticks(ax, list(left + len(rules) / 2), [typeset(count(n)) for n in starts])
    ax.set(xlabel="sample size $n$", ylabel="chosen cut-off", ylim=(0, None))
    legend(ax)


def section5_figures(studies: Mapping[str, Study]) -> tuple[Figure, Figure]:
    """Figures 1 and 2 of the paper, from the result of `section5_study`."""
    sizes = sorted({cell.n for study in studies.values() for cell in study.cells})
    estimates = Figure(figsize=(4.4 * len(studies), 3.2 * len(sizes)), layout="constrained")
    cutoffs = Figure(figsize=(4.4 * len(studies), 3.4), layout="constrained")
    columns = estimates.subplots(len(sizes), len(studies), squeeze=False).T
    panels = cutoffs.subplots(1, len(studies), squeeze=False)[0]
    for (name, study), column, panel in zip(studies.items(), columns, panels, strict=True):
        for n, ax in zip(sizes, column, strict=True):
            ax.set_title(typeset("Example ", name, "; ", abc.n, " = ", count(n)))
            study.plot(ax, kind="box", n=n)
        study.plot(panel, kind="cutoffs").set_title(typeset("Example ", name))
    estimates.suptitle(r"Estimates, clipped at zero. $\uparrow$ counts those cut off.")
    cutoffs.suptitle("Data-driven cut-offs")
    return estimates, cutoffs
