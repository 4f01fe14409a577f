"""How far rounding can have moved a result."""

import math
from typing import NamedTuple, NoReturn, get_args

import numpy as np

from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.empirical import padded_span
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.heaps import Direction
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import grid_rule
from mellinsym.estimation.path import evaluate_path
from mellinsym.estimation.sample import Sample


def rounding_errors(sample: Sample, kernel: Kernel, cutoffs: Floats) -> Floats:
    """How far spreading the heaps changes the estimate at each of the `cutoffs`.

    For rounding to the nearest step it is the most so far, with the width of a cell and its
    lopsidedness counted separately, so that nothing cancels. But the data may as well have been
    rounded down or up, so the root mean square of all three changes counts if it is larger.
    """
    if sample.heaps is None:
        return np.zeros(len(cutoffs))
    increasing, places = np.unique(cutoffs, return_inverse=True)
    transform = sample.transform(kernel.c, increasing[-1])
    spreads = (sample.heaps.spread(transform, kernel.c, cell) for cell in get_args(Direction))
    with np.errstate(invalid="ignore"):
        path = evaluate_path(transform, kernel, increasing)
        nearest, centred, down, up = (evaluate_path(s, kernel, increasing) - path for s in spreads)
        most = np.maximum.accumulate(abs(centred) + abs(nearest - centred))
        return np.maximum(most, np.hypot.reduce([most, down, up]) / math.sqrt(3))[places]


class Distortion(NamedTuple):
    """Logarithms of ∫ a(t)·|…|² dt up to each cut-off.

    The modulus is that of the `change` which spreading the heaps makes to the sample's spectrum,
    of the `whole` spectrum, or of its sampling `noise`.
    """

    change: Floats
    whole: Floats
    noise: Floats


def distortion(sample: Sample, kernel: Kernel, cutoffs: Floats) -> Distortion:
    """For a heaped sample and increasing `cutoffs`."""
    assert sample.heaps is not None
    transform = sample.transform(kernel.c, cutoffs[-1])
    spread = sample.heaps.spread(transform, kernel.c)
    rule = grid_rule(kernel, cutoffs, padded_span(spread.span, cutoffs[-1]))
    before, after = (each.means(rule.step, rule.size) for each in (transform, spread))
    floor = math.exp(transform.log_noise_floor - 2 * transform.log_heaviest)
    weights, log_units = rule.up_to(range(len(cutoffs)))
    powers = [np.abs(after - before) ** 2, np.abs(before) ** 2, np.full(rule.size, floor)]
    with np.errstate(divide="ignore"):
        logs = np.log((powers @ weights.T).clip(0))
    return Distortion(*(logs + log_units + 2 * transform.log_heaviest))


def spectrum_change(sample: Sample, c: float, ts: Floats) -> Complexes:
    """What spreading the heaps adds to the sample's spectrum at `ts`, in its own unit."""
    if sample.heaps is None:
        return np.zeros(len(ts), dtype=np.complex128)
    transform = sample.transform(c, ts.max())
    return sample.heaps.spread(transform, c).at(ts) - transform.at(ts)


def refuse_rounding(sample: Sample, effect: str) -> NoReturn:
    """Refuse heaped data, on which the rounding has this `effect`."""
    assert sample.heaps is not None
    raise AssumptionError(
        f"The rounding is too coarse: {sample.heaps.description}, which {effect}. Use more finely "
        "recorded data or, if you chose it, a smaller cut-off."
    )
