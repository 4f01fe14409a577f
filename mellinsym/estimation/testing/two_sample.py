"""A test of whether two samples, each with its own error, come from one law of X."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mellinsym.estimation.checks.compatibility import require_compatible
from mellinsym.estimation.checks.rounding import spectrum_change
from mellinsym.estimation.checks.tails import tail_stretch
from mellinsym.estimation.data.influence import Influence
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.error_spectrum import default_line
from mellinsym.estimation.kernel.estimated import ErrorSample
from mellinsym.estimation.kernel.kernel import kernel_for, require_finite_variance
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.kernel.replicates import Replicates
from mellinsym.estimation.observed import Observed
from mellinsym.estimation.testing.ladder import (
    checked_replicates,
    checked_scale,
    clear_of_rounding,
    default_cutoffs,
    given_cutoffs,
)
from mellinsym.estimation.testing.result import TwoSampleTest
from mellinsym.estimation.testing.scores import HIGHEST, Bands, Scores, as_vector, components
from mellinsym.functionals import DensityNorm, Functional
from mellinsym.laws import Seed
from mellinsym.numerics import progress

Pair = tuple[Any, Any]

_NAMES = ("y1", "y2")


@progress("testing two samples")
def two_sample_test(
    y1: ArrayLike | SampleSummary | Replicates,
    y2: ArrayLike | SampleSummary | Replicates,
    *,
    errors: Pair | None = None,
    weights: Pair | None = None,
    groups: Pair | None = None,
    functional: Functional | None = None,
    cutoffs: ArrayLike | None = None,
    replicates: int = 999,
    rng: Seed = None,
) -> TwoSampleTest:
    """Test whether X has the same law in two independent samples of Y = X·U.

    Each sample's spectrum is divided by its own error's, so the two errors may differ. The squared
    distance between the two densities is estimated up to several cut-offs, and the statistic is
    the largest estimate in its standard errors under the null. It is ranked among statistics in
    which each independent unit's influence has a random sign, so the level is asymptotic.

    Parameters
    ----------
    y1, y2 : array_like, SampleSummary or Replicates
        The two samples.
    errors : pair
        The error of each, as for `estimate`; None for `Replicates`. Two error samples must be
        independent of each other, or the very same.
    weights, groups : pair, optional
        Those of each sample, or None. No group reaches across the samples.
    functional, cutoffs, replicates, rng
        As for `goodness_of_fit`.

    Returns
    -------
    TwoSampleTest
        It unpacks as ``statistic, pvalue``.

    Examples
    --------
    >>> import mellinsym as ms
    >>> X, errors = ms.Gamma(4, 1), (ms.Uniform(0, 1), ms.LogNormal(0, 0.3))
    >>> y1, y2 = (X * errors[0]).sample(500, rng=0), (X * errors[1]).sample(500, rng=1)
    >>> ms.two_sample_test(y1, y2, errors=errors, rng=2).pvalue > 0.05
    True
    >>> ms.two_sample_test(y1, 1.3 * y2, errors=errors, rng=2).pvalue
    0.001
    """
    given = (_pair(errors, "errors"), _pair(weights, "weights"), _pair(groups, "groups"))
    sides = []
    for name, *arguments in zip(_NAMES, (y1, y2), *given, strict=True):
        with _naming(name):
            sides.append(Observed.of(*arguments))
    count, generator = checked_replicates(replicates), np.random.default_rng(rng)
    if functional is None:
        functional = DensityNorm(2 * default_line(*(side.spectrum for side in sides)) - 1)
    kernels = [kernel_for(side.spectrum, functional) for side in sides]
    samples = [side.sample for side in sides]
    spreads = []
    for name, side, kernel in zip(_NAMES, sides, kernels, strict=True):
        with _naming(name):
            require_finite_variance(kernel)
            require_compatible(side.sample, kernel)
            tail_stretch(side.sample, kernel)
            spreads.append(checked_scale(side, kernel.c).spread)
    spread = math.hypot(*spreads) / math.sqrt(2)
    sizes = [(kernel, sample.size) for sample, kernel in zip(samples, kernels, strict=True)]
    ladder = default_cutoffs(spread, sizes, HIGHEST) if cutoffs is None else given_cutoffs(cutoffs)

    for kernel in kernels:  # refuses a zero of the error's transform, or its noise
        panels(kernel, np.array(ladder[-1:]))
    bands = Bands.of(kernel_for(1, functional), ladder, spread)
    difference, rounding, influence, log_unit = _compared(sides, kernels[0].c, bands.ts)
    unchanged = np.eye(len(difference))
    scores = Scores.by_influence(bands, difference, influence, count, generator, unchanged)
    kept = clear_of_rounding(bands.sizes(rounding) / scores.errors, samples, cutoffs is None)
    return TwoSampleTest(
        **scores.ranked(ladder, bands.log_units + 2 * log_unit, kept),
        n=tuple(sample.n for sample in samples),
        functional=functional,
        assumption=max(side.spectrum.assumption for side in sides),
        errors=tuple(kernel.error for kernel in kernels),
    )


def _compared(
    sides: list[Observed], c: float, ts: Floats
) -> tuple[Floats, Floats, Influence, float]:
    """The difference of the two estimates of M_c f, what rounding adds, its noise, and log unit.

    Samples that are rounded alike are distorted alike, which then does no harm.
    """
    transforms = [side.sample.transform(c, ts[-1]) for side in sides]
    heaviest, floors = np.array(
        [[each.log_heaviest, each.log_noise_floor] for each in transforms]
    ).T
    logs = heaviest[:, None] - [side.spectrum.log(c, ts) for side in sides]
    factors = np.exp(logs - logs.real.max())
    estimates = factors * [transform.at(ts) for transform in transforms]
    # Under the null both estimate one spectrum, which is best known from both together.
    # A sample in groups counts by those: its own mean would hide their noise from the signs.
    grouped = [min(s.sample.degrees_of_freedom / s.sample.size, 1) for s in sides]
    log_noise = 2 * logs.real + (floors - 2 * heaviest - np.log(grouped))[:, None]
    pooled = (np.exp(-log_noise - np.logaddexp(*-log_noise)) * estimates).sum(axis=0)

    first, second = (side.spectrum for side in sides)
    shared = first is second or (isinstance(first, ErrorSample) and first.is_same(second))
    parts = []
    for side, factor in zip(sides, factors, strict=True):
        noise = side.noise(c, ts[-1])
        noise = noise._replace(spectrum=None) if shared else noise  # then it cancels under the null
        parts += noise.influence(ts, components(factor), pooled / factor, about_mean=False).parts
    changes = factors * [spectrum_change(side.sample, c, ts) for side in sides]
    difference, rounding = (as_vector(both[0] - both[1]) for both in (estimates, changes))
    return difference, rounding, Influence(parts), float(logs.real.max())


def _pair(given: object, name: str) -> Pair:
    if given is None:
        return None, None
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise ValueError(f"{name} takes a pair, with one entry for each sample: {name}=(a, b).")
    return given[0], given[1]


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Say which sample a refusal is about."""
    try:
        yield
    except ValueError as refusal:
        raise type(refusal)(f"For {name}: {refusal}") from None
