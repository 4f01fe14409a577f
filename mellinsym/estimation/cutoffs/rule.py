"""What a cut-off rule is given, and what it hands back."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from mellinsym.estimation.empirical import EmpiricalTransform
from mellinsym.estimation.kernel import Kernel
from mellinsym.estimation.observations import Floats
from mellinsym.estimation.sample import Sample
from mellinsym.estimation.variance import estimate_variance

_EXACT_ERRORS = 64


class Selection(NamedTuple):
    """The path that a rule looked at, and the index of the `chosen` one among its `cutoffs`."""

    chosen: int
    cutoffs: Floats
    path: Floats
    log_standard_errors: Floats
    contrast: Floats | None = None
    penalty: Floats | None = None


@runtime_checkable
class CutoffRule(Protocol):
    """Any object with this method can be passed to `estimate` as ``cutoff=``."""

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """Choose a cut-off for one sample."""


def log_errors_along(
    transform: EmpiricalTransform, kernel: Kernel, cutoffs: Floats, chosen: int
) -> Floats:
    """Log standard errors for a `Selection`. On a long grid, those not chosen are interpolated."""
    spread = np.linspace(0, len(cutoffs) - 1, _EXACT_ERRORS).round().astype(int)
    indices = sorted({chosen, *spread.tolist()})
    logs = estimate_variance(transform, kernel, cutoffs, indices).log_standard_errors
    return np.interp(cutoffs, cutoffs[indices], np.maximum(logs, -1e4))
