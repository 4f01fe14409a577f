"""Pictures of estimates."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mellinsym.abc import k, n
from mellinsym.estimation import Curve, Estimate, SurvivalCurve
from mellinsym.numerics import Array
from mellinsym.plotting.axes import draw, legend, line_style, title
from mellinsym.plotting.colours import GREY
from mellinsym.plotting.labels import count

_BAND = 1.96
_BAND_ROOM = 1.6  # times the density's peak, for the legend too: the band is unbounded near zero
_VAGUE = 0.5  # a band this wide, beside the density's peak, leaves its shape open
_WIDE = 300  # the 95% over the 5% quantile, beyond which a linear axis shows only a spike


@draw.register
def _path(result: Estimate, ax: Axes, truth: float | None = None, **options: Any) -> None:
    finite = np.isfinite(result.path) & np.isfinite(result.standard_errors)
    cutoffs, path, errors = (
        np.append(0, a[finite]) for a in (result.cutoffs, result.path, result.standard_errors)
    )
    # The path explodes beyond the chosen cut-off; the limits follow the part up to it.
    kept = cutoffs <= result.cutoff
    low = min(0, (path - _BAND * errors)[kept].min())
    high = max((path + _BAND * errors)[kept].max(), float(truth or 0))
    span = high - low or 1
    lower, upper = (
        (path + sign * _BAND * errors).clip(low - 9 * span, high + 9 * span) for sign in (-1, 1)
    )
    style = line_style(options, "estimate", marker="." if cutoffs.size < 25 else "")
    colour = ax.plot(cutoffs, path, **style)[0].get_color()
    band = r"$\pm 1.96$ standard errors"
    ax.fill_between(cutoffs, lower, upper, color=colour, alpha=0.2, linewidth=0, label=band)
    chosen = line_style({}, (result.value, " at ", k, " = ", result.cutoff), color=colour)
    ax.plot(result.cutoff, result.value, "o", markeredgecolor="black", **chosen)
    if truth is not None:
        ax.axhline(float(truth), color=GREY, linestyle="--", linewidth=1, label=r"true $\theta$")
    ax.set(xlim=(0, min(cutoffs[-1], 2.5 * result.cutoff) * 1.02), xlabel="cut-off $k$")
    ax.set(ylim=(low - 0.05 * span, high + 0.1 * span), ylabel=r"$\hat\theta_k$")
    title(ax, result.functional.space_notation, ",  ", n, " = ", count(result.n))
    legend(ax)


@draw.register
def _curve(
    curve: Curve,
    ax: Axes,
    truth: Callable[[Any], Any] | None = None,
    raw: bool = False,
    band: str | bool | None = "pointwise",
    level: float = 0.95,
    **options: Any,
) -> None:
    decades = _logarithmic_grid(curve, always=ax.get_xscale() == "log")
    points = curve.grid if decades is None else decades
    values = curve(points)
    style = line_style(options, ("estimate, ", k, " = ", curve.cutoff), linewidth=1.8)
    colour = ax.plot(points, values, **style)[0].get_color()
    top = values.max()
    if band:
        _band(curve, ax, points, band, level, colour)
        top *= _BAND_ROOM
    if truth is not None:
        ax.plot(points, true := truth(points), "--", color=GREY, linewidth=1, label="truth")
        top = max(top, min(np.max(true), 2 * top))
    if raw:  # unbounded near 0, so it does not set the limits
        ax.plot(points, curve.raw(points), ":", color=colour, linewidth=1, label="raw inversion")
    ax.set(xscale="linear" if decades is None else "log", xlabel="$x$", ylabel=curve.name)
    if survival := isinstance(curve, SurvivalCurve):
        ax.set_ylim(-0.1 * raw, 1)
    elif decades is None:
        ax.set_ylim(-0.2 * raw * top, 1.05 * top)
    else:
        ax.set(yscale="log", ylim=(np.quantile(values[values > 0], 0.05) / 2, 2 * top))
    title(ax, n, " = ", count(curve.n))
    legend(ax, headroom=not (survival or band))


def _band(curve: Curve, ax: Axes, points: Array, kind: object, level: float, colour: Any) -> None:
    """Shade the band, and veil what it leaves open next to zero."""
    kind = "pointwise" if kind is True else kind
    if kind not in ("pointwise", "simultaneous"):
        raise ValueError(f"band must be 'pointwise', 'simultaneous' or False, not {kind!r}.")
    low, high = curve.band(points, level, simultaneous=kind == "simultaneous")
    label = f"{100 * level:g}% {kind} band\nfor the smoothed curve"
    ax.fill_between(points, low, high, color=colour, alpha=0.2, linewidth=0, label=label)
    vague = np.logical_and.accumulate(high - low > _VAGUE * curve(points).max())
    if vague[0] and not isinstance(curve, SurvivalCurve):
        veil: dict[str, Any] = {
            "facecolor": (1, 1, 1, 0.6),
            "edgecolor": (0, 0, 0, 0.25),
            "hatch": "/////",
        }
        ax.axvspan(
            points[0], points[vague][-1], **veil, linewidth=0, zorder=3, label="not resolved"
        )


def _logarithmic_grid(curve: Curve, always: bool) -> Array | None:
    """Points for a logarithmic axis, if the law spreads over too many decades for a linear one."""
    points = np.exp(np.linspace(-700, 700, 28_001))
    values = curve(points)
    below = 1 - values if isinstance(curve, SurvivalCurve) else np.cumsum(values * points)
    first, low, high, last = points[
        np.searchsorted(below, np.multiply([0.01, 0.05, 0.95, 0.99], below[-1]))
    ]
    return np.geomspace(first, last, curve.grid.size) if always or high / _WIDE > low else None
