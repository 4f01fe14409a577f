"""Whether the weights Y^(c-1) have so heavy a tail that the standard error means little.

Let P(Y^(c-1) > w) fall like w^(-1/γ). From γ = 1/2 the weights have no variance. An observation's
influence on the estimate grows like w^(2-1/γ), so the estimate has none from γ = 3/4, and from
γ = 1 θ is infinite. Most samples then lack their largest terms, and come out too low and too sure.
"""

import math
from dataclasses import replace

import numpy as np
import sympy as sp

from mellinsym.errors import AssumptionError
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.sample import Sample
from mellinsym.functionals import DensityNorm, Norm

_FEWEST, _MOST = 5, 400  # largest weights from which γ is estimated; 400 give it to 5%
_WIDEST_SPACING = 4.0  # so that an outlier, or the gap between two modes, is not taken for a tail
_HEAVY, _REFUSAL_ERRORS = 0.65, 3.0  # refuse a γ so many standard errors above this
_HARMLESS, _CAUTION_ERRORS = 0.6, 1.5  # stretch from this γ on, taken so many errors too high
_MOST_STRETCH = 8.0  # enough for 90% coverage up to γ = 0.9
_SAFE = 0.35  # the γ of the functional that a refusal offers


def tail_stretch(sample: Sample, kernel: Kernel) -> float:
    """The factor for the upper arm of an interval, or a refusal if the tail is clearly too heavy.

    The terms beyond the largest one seen add up in proportion to 1/(1 - γ). The constants were set
    by simulation.
    """
    count = int(min(sample.size / 4, 2 * sample.size**0.6, _MOST))
    if kernel.c == 1 or count < _FEWEST:
        return 1.0
    gamma, error = _hill(sample, kernel.c, count), 1 / math.sqrt(count)
    if gamma > _HEAVY * math.exp(_REFUSAL_ERRORS * error):
        end = "a heavy upper tail" if kernel.c > 1 else "much mass near zero"
        raise AssumptionError(
            f"These data have {end}: the weights Y^({kernel.functional.c - 1}) on the line "
            f"c = {kernel.functional.c} have a tail of index about {1 / gamma:.2g}, so the "
            f"estimator has infinite variance. Use {_lighter(kernel, gamma)}; for a curve, c=1."
        )
    room = 1 - gamma * math.exp(_CAUTION_ERRORS * error)
    return max((1 - _HARMLESS) / max(room, (1 - _HARMLESS) / _MOST_STRETCH), 1.0)


def _hill(sample: Sample, c: float, count: int) -> float:
    """Hill's estimate of γ: the mean gap between the largest log weights, each times its rank."""
    transform, ranks = sample.transform(1.0, sample.ready_cutoff), np.arange(1, count + 2)
    depths = (1 - c) * transform.offsets
    if transform.masses is None:
        largest = np.sort(depths)[: count + 1]
    else:  # the masses of a compressed sample add up to the ranks, to within a narrow bin
        depths = np.append(depths, 0.0)
        masses = np.append(transform.weights(0), 1.0) * (sample.size / transform.n)
        order = depths.argsort()
        passed = np.maximum.accumulate(masses[order].cumsum())
        largest = depths[order][np.searchsorted(passed, ranks - 0.5)]
    spacings = (largest[1:] - largest[:-1]) * ranks[:-1]
    return float(np.minimum(spacings, _WIDEST_SPACING).sum()) / count


def _lighter(kernel: Kernel, gamma: float) -> str:
    """Functionals on lines nearer to c = 1, where all weights are 1."""
    functional, distance = kernel.functional, round((kernel.c - 1) * _SAFE / gamma, 2)
    if not (isinstance(functional, Norm) and distance):
        return repr(DensityNorm(1))
    power = functional.power + 2 * (1 - functional.c) + sp.Rational(round(200 * distance), 100)
    return f"{replace(functional, power=power)!r}, or {DensityNorm(1)!r}"
