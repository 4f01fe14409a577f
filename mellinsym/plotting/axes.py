"""What all the pictures share: the axes, the main line, the title and the legend.

Everything is laid out to fit one column of a journal, so that it also fits any larger figure.
"""

from collections.abc import Sequence
from functools import singledispatch
from itertools import product
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import Collection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from mellinsym.display import Cell
from mellinsym.plotting.colours import PALETTE
from mellinsym.plotting.labels import typeset

_COLUMN = np.array([2.7, 2.1])  # inches that a figure 3.4 inches wide leaves for its axes
_LEGEND_SHARE = 0.45  # of the axes' height: the most that is cleared for a legend
_FEW_DECADES = 300  # a logarithmic axis of a smaller ratio needs labels between the powers of ten
_COMPACT = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1, "labelspacing": 0.3}


@singledispatch
def draw(result: object, ax: Axes, **options: Any) -> None:
    """Draw `result`. Each kind of result registers its own way."""
    raise TypeError(f"There is no picture of a {type(result).__name__}.")


def plot(result: object, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw `result` on `ax`, or on a new figure, and keep in view what is there already."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(5.0, 3.5), layout="constrained")
        if mpl.rcParams["axes.prop_cycle"] == mpl.rcParamsDefault["axes.prop_cycle"]:
            ax.set_prop_cycle(color=PALETTE)
    sharing = {"x": ax.get_shared_x_axes(), "y": ax.get_shared_y_axes()}
    earlier = {
        name: (getattr(ax, f"get_{name}scale")(), getattr(ax, f"get_{name}bound")())
        for name, shared in sharing.items()
        if any(other.has_data() for other in shared.get_siblings(ax))
    }
    ax.autoscale()
    draw(result, ax, **options)
    for name, (scale, bounds) in earlier.items():
        if scale == getattr(ax, f"get_{name}scale")():
            ends = (*bounds, *getattr(ax, f"get_{name}bound")())
            ax.set(**{f"{name}lim": (min(ends), max(ends))})
    for axis in (ax.xaxis, ax.yaxis):
        _shorten_ticks(axis)
    return ax


def line_style(options: dict[str, Any], label: Cell, **defaults: Any) -> dict[str, Any]:
    """The user's line `options` over our `defaults`, with the label typeset."""
    style = defaults | normalize_kwargs(options, Line2D)
    given = style.get("label")
    return style | {"label": typeset(label if given is None else given)}


def title(ax: Axes, *parts: Cell) -> None:
    """Set the title, unless the user has. Results with different titles share none."""
    text, ours = typeset(*parts), ax.title.get_label()
    if not ours and not ax.get_title():
        ax.set_title(text, fontsize="medium").set_label(text)
    elif ax.get_title() == ours != text:
        ax.set_title("")


def legend(ax: Axes, *, headroom: bool = True, **options: Any) -> Legend:
    """A legend that repeats a label only for lines of another colour.

    With `headroom`, the vertical axis grows to clear it.
    """
    pairs = zip(*ax.get_legend_handles_labels(), strict=True)
    entries = {
        (label, str(handle.get_color()) if isinstance(handle, Line2D) else ""): handle
        for handle, label in sorted(pairs, key=lambda pair: isinstance(pair[0], Collection))
    }
    labels = [label for label, _ in entries]
    width, height = np.minimum(ax.bbox.size, _COLUMN * ax.figure.dpi)
    sizes = ["x-small"] if "\n" in "".join(labels) else ["small", "x-small"]
    for columns, size in product([2, 1] if len(labels) > 3 else [1], sizes):
        style = {**_COMPACT, "ncols": columns, "fontsize": size, "edgecolor": "none", **options}
        box = ax.legend(entries.values(), labels, **style)
        extent = box.get_window_extent()
        if extent.width <= width:
            break
    if headroom:
        scale = ax.yaxis.get_transform()
        low, high = scale.transform(ax.get_ylim())
        share = min(extent.height / height + 0.04, _LEGEND_SHARE)
        ax.set_ylim(*scale.inverted().transform([low, low + (high - low) / (1 - share)]))
    return box


def label_ticks(ax: Axes, places: Sequence[float], labels: Sequence[str]) -> None:
    """Ticks on the horizontal axis at `places`: as many as fit, whenever the figure is drawn."""
    names = dict(zip(places, labels, strict=True))
    ax.xaxis.set_major_locator(_Fitting(names))
    ax.xaxis.set_major_formatter(
        ticker.FuncFormatter(lambda place, _: names.get(place, f"{place:g}"))
    )
    ax.xaxis.set_minor_locator(ticker.NullLocator())
    ax.tick_params(axis="x", labelsize="small")


def _shorten_ticks(axis: Axis) -> None:
    """Matplotlib spaces ticks for labels of four digits, and not at all within a decade."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.ScalarFormatter):
        formatter.set_powerlimits((-3, 4))
        formatter.set_useMathText(True)
        if axis is axis.axes.xaxis:
            axis.axes.locator_params("x", nbins=5)
    elif isinstance(formatter, ticker.LogFormatter):
        axis.set_minor_formatter(ticker.NullFormatter())
        low, high = sorted(axis.get_view_interval())
        if high < _FEW_DECADES * low:
            axis.set_major_locator(
                ticker.LogLocator(subs=(1, 3) if high > 10 * low else (1, 2, 3, 5))
            )
            plain = low > 1e-4 and high < 1e4
            every = ticker.LogFormatterSciNotation(minor_thresholds=(np.inf, np.inf))
            axis.set_major_formatter("{x:g}" if plain else every)


class _Fitting(ticker.FixedLocator):
    """Goes from the last tick to the first, and skips one whose label would touch its neighbour."""

    def __init__(self, names: dict[float, str]) -> None:
        super().__init__(sorted(names))
        self.names = names

    def __call__(self) -> Any:
        axis: Any = self.axis
        font = axis.majorTicks[0].label1.get_fontproperties()
        kept, edge = [], np.inf
        for place in sorted(self.names, reverse=True):
            label = self.names[place]
            width = text_to_path.get_text_width_height_descent(label, font, "$" in label)[0]
            half = (width + font.get_size_in_points() / 2) / 2
            middle = axis.axes.get_xaxis_transform().transform((place, 0))[0] * 72 / axis.figure.dpi
            if middle + half <= edge:
                kept.append(place)
                edge = middle - half
        return kept[::-1]
