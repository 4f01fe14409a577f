"""The two variance components ζ₁ and ζ₂ of the estimator, for many cut-offs at once.

With m = M_c g, G = M_(2c-1) g and a = w²/|M φ|², the covariance is K(t, u) = G(t - u) - m(t)·m̄(u).
Multiplying out gives

    ζ₁ = E - θ_k²,        E = ∬ b(t) b̄(u) G(t - u),        b = a·m̄,
    ζ₂ = D - 2E + θ_k²,   D = ∬ a(t) a(u) |G(t - u)|².

E and D have one form, which `toeplitz` computes.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, float_rule
from mellinsym.theory.quantities.integrands import KERNEL, THETA, Setting
from mellinsym.theory.quantities.running_integrals import running_integrals
from mellinsym.theory.risk.toeplitz import log_quadratic_form
from mellinsym.transforms import half_width

RISK_DIGITS = 9
"""The digits that the risks in float64 are good to."""

_TOLERANCE = 1e-10  # of the last Legendre coefficients of G on a panel, against G(0)
_MAX_PANELS = 2**16  # these take some seconds and half a gigabyte
_WIDEST = 8  # times the scale of G: much wider panels could step over its peak
_PHASE_STEP = 1e-4


class Forms(NamedTuple):
    """log θ_k², log E and log D at each cut-off."""

    square: Array
    linear: Array
    degenerate: Array

    def components(self) -> tuple[Array, Array]:
        """log ζ₁ and log ζ₂."""
        square, linear, degenerate = self
        first = 1 - np.exp(square - linear)
        second = 1 - 2 * np.exp(linear - degenerate) + np.exp(square - degenerate)
        with np.errstate(divide="ignore"):
            return linear + np.log(first.clip(0)), degenerate + np.log(second.clip(0))


def log_forms(setting: Setting, cutoffs: Array) -> Forms:
    """The three forms at increasing cut-offs, which lie below any zero of M φ."""
    # Rounded up a little, so that the passes of a search share their G.
    kernel = _covariance(setting, float(2 ** (np.ceil(4 * np.log2(max(cutoffs[-1], 0.25))) / 4)))
    edges = kernel.width * np.arange(len(kernel.values) // 2)
    running = running_integrals(setting, cutoffs, THETA, KERNEL, edges=edges)
    panels, log_a = running.panels, running.at_nodes(KERNEL)
    log_m = panels.values[0] + panels.values[1] - 2j * np.pi * panels.nodes * kernel.centre
    chosen = np.searchsorted(panels.upper, cutoffs)
    with np.errstate(under="ignore"):
        linear = log_quadratic_form(log_a + log_m.conj(), kernel.values, panels, kernel.width)
        degenerate = log_quadratic_form(log_a, abs(kernel.values) ** 2, panels, kernel.width)
    return Forms(
        2 * running.up_to(THETA),
        kernel.log_peak + linear[chosen],
        2 * kernel.log_peak + degenerate[chosen],
    )


@dataclass(frozen=True)
class _Covariance:
    """G on equal panels, for the observation rescaled by exp(centre) so that G turns slowly."""

    width: float
    centre: float
    log_peak: float
    values: Array
    """G/G(0) at the nodes of the panels that cover (0, 2·largest cut-off)."""


@lru_cache(maxsize=8)
def _covariance(setting: Setting, reach: float) -> _Covariance:
    """The widest panels that resolve G as far as the cut-off `reach` needs."""
    rule, line, log = float_rule(), float(2 * setting.c - 1), setting.log_observed
    peak, nearby = log(line + np.array([0, _PHASE_STEP * 1j]))
    centre = float(np.angle(np.exp(1j * (nearby - peak).imag)) / _PHASE_STEP)

    def values(width: float, starts: Array) -> Array | None:
        lags = width * (starts[:, None] + (rule.nodes + 1) / 2)
        with np.errstate(under="ignore"):
            found = np.exp(log(line + 2j * np.pi * lags) - peak.real - 2j * np.pi * lags * centre)
            errors = (rule.error(part * rule.weights).max() for part in (found, abs(found) ** 2))
            return found if max(errors) < _TOLERANCE else None

    # A power of two, so that every edge is exact.
    width = min(2 ** np.ceil(np.log2(reach)), _WIDEST * half_width(log, line))
    while (count := np.ceil(reach / width)) <= _MAX_PANELS:
        # The panel across 0 is the hardest, so it is tried first.
        resolved = values(width, np.array([-0.5, 0])) is not None
        if resolved and (found := values(width, np.arange(2 * count))) is not None:
            return _Covariance(width, centre, float(peak.real), found)
        width /= 2
    raise AccuracyError(
        f"k near {reach:g} is past the limit of the exact risk for this model. "
        "Model.asymptotics() has its leading terms."
    )
