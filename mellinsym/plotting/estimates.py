"""Pictures of estimates."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mellinsym.estimation import Curve, Estimate
from mellinsym.plotting.axes import BLUE, GREY, ORANGE, RED, draw, text

_BAND = 1.96


@draw.register
def _path(result: Estimate, ax: Axes, truth: float | None = None) -> None:
    finite = np.isfinite(result.path) & np.isfinite(result.standard_errors)
    k, path, errors = (
        np.append(0, a[finite]) for a in (result.cutoffs, result.path, result.standard_errors)
    )
    # The path explodes beyond the chosen cut-off; the limits follow the part up to it.
    kept = k <= result.cutoff
    low = min(0, (path - _BAND * errors)[kept].min())
    high = max((path + _BAND * errors)[kept].max(), float(truth or 0))
    span = high - low or 1
    lower, upper = (
        (path + sign * _BAND * errors).clip(low - 9 * span, high + 9 * span) for sign in (-1, 1)
    )
    ax.fill_between(
        k, lower, upper, color=BLUE, alpha=0.2, linewidth=0, label="± 1.96 standard errors"
    )
    ax.plot(k, path, color=BLUE, marker="." if k.size < 25 else "", label=r"$\hat\theta_k$")
    ax.axvline(result.cutoff, color=RED, linestyle=":")
    label = f"{result.value:.3g} at the cut-off {result.cutoff:.3g}"
    ax.plot(result.cutoff, result.value, "o", color=RED, label=label)
    if truth is not None:
        ax.axhline(float(truth), color=GREY, linestyle="--", label=r"true $\theta$")
    ax.set(
        xlim=(0, min(k[-1], 2.5 * result.cutoff) * 1.02),
        ylim=(low - 0.05 * span, high + 0.5 * span),
    )
    ax.set(
        xlabel="cut-off $k$",
        ylabel="estimate",
        title=f"{text(result.functional)}, n = {result.n:,}",
    )
    ax.legend(loc="best", fontsize="small")


@draw.register
def _curve(
    curve: Curve, ax: Axes, truth: Callable[[Any], Any] | None = None, raw: bool = False
) -> None:
    points = curve.grid
    values = curve(points)
    ax.plot(points, values, color=BLUE, linewidth=2, label=f"estimate, cut-off {curve.cutoff:.3g}")
    top = values.max()
    if truth is not None:
        ax.plot(points, true := truth(points), "--", color=GREY, label="truth")
        top = max(top, min(np.max(true), 2 * top))
    if raw:  # unbounded near 0, so it does not set the limits
        ax.plot(
            points[points > 0],
            curve.raw(points[points > 0]),
            color=ORANGE,
            linewidth=1,
            label="raw inversion",
        )
    ax.set(xlabel="$x$", ylabel=curve.name, ylim=((-0.2 if raw else -0.03) * top, 1.2 * top))
    ax.set_title(f"The {curve.name} of X, n = {curve.n:,}")
    ax.legend(fontsize="small")
