"""Integrals up to many cut-offs at once, in float64 with every scale carried in logarithms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mellinsym.errors import AccuracyError
from mellinsym.numerics import (
    Array,
    Panel,
    exported,
    interval_totals,
    log_integrals,
    log_panels,
    working_precision,
)
from mellinsym.theory.quantities.integrands import WEIGHT, Integrand, Setting, combined

_TOLERANCE = 1e-9  # of the last Legendre coefficients; the integrals are better still
_LOG_LARGEST_FLOAT = 700
_MAX_PANELS = 100_000  # about a second
_OCTAVES = 2.0 ** np.arange(-2, 1024)


@dataclass(frozen=True)
class RunningIntegrals:
    """Gauss panels over (0, largest cut-off), whose values are the three of `Setting.logs`."""

    cutoffs: Array
    panels: Panel

    def at_nodes(self, integrand: Integrand) -> Array:
        """The logarithm of an integrand at the nodes."""
        return combined(integrand, tuple(self.panels.values))

    def between(self, integrand: Integrand) -> Array:
        """log ∫ over previous cut-off < |t| < cut-off, for each cut-off."""
        logs = log_integrals(self.at_nodes(integrand), 2 * self.panels.weights)
        starts = np.searchsorted(self.panels.upper, self.cutoffs[:-1], "right")
        return np.logaddexp.reduceat(logs, np.append(0, starts))

    def up_to(self, integrand: Integrand) -> Array:
        """log ∫ over |t| < cut-off."""
        return np.logaddexp.accumulate(self.between(integrand))


def running_integrals(
    setting: Setting,
    cutoffs: Array,
    *integrands: Integrand,
    edges: Array = _OCTAVES,
    limit: int = _MAX_PANELS,
) -> RunningIntegrals:
    """Panels that end at the increasing `cutoffs` and at `edges`.

    They resolve each integrand relative to its integral between two neighbouring cut-offs, so
    sums from the left and from the right are both accurate.
    """

    def allowed(ends: Array, logs: Array) -> Array:
        totals = interval_totals(ends, logs, cutoffs)
        if not setting.signal.transform.closed_form:
            totals = np.maximum.accumulate(totals, axis=1)  # its far tail is noise
        return totals + np.log(_TOLERANCE)

    edges = np.append(edges, np.array(setting.functional.weight_landmarks, float))
    try:
        panels = log_panels(
            lambda nodes: np.array(setting.logs(nodes, *integrands)),
            np.union1d(np.append(0, cutoffs), edges[edges < cutoffs[-1]]),
            allowed,
            limit=limit,
            integrands=lambda logs: np.array([combined(each, tuple(logs)) for each in integrands]),
        )
    except AccuracyError as obstacle:
        raise AccuracyError(
            f"k = {cutoffs[-1]:g} is past the limit of the integrals for this model. {obstacle}"
        ) from None
    return RunningIntegrals(cutoffs, panels)


def weight_grid(setting: Setting, end: float) -> Array:
    """Frequencies below `end` that follow every bump and wave of the weight."""
    return running_integrals(setting, np.array([end]), WEIGHT).panels.nodes.ravel()


def from_logs(logs: Array) -> Any:
    """An mpmath number for a single logarithm; else float64, or mpmath values if out of range."""
    if logs.ndim and (np.isinf(logs) | (logs < _LOG_LARGEST_FLOAT)).all():
        with np.errstate(under="ignore"):
            return np.exp(logs)
    with working_precision(15) as mp:
        return np.vectorize(lambda log: exported(mp.exp(log)), [object])(logs)[()]
