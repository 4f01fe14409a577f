"""Samples simulated under a null, which are never all in memory."""

import math
from collections.abc import Iterator
from functools import reduce
from operator import add

import numpy as np

from mellinsym.estimation.data.empirical import EmpiricalTransform
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.data.summary import SampleSummary, needed_reach
from mellinsym.estimation.kernel.error_spectrum import KnownLaw
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.sample import COMPRESS_FROM, Sample, log_range
from mellinsym.numerics import progress

_BATCH = 1 << 15  # observations in the samples that are evaluated together
_CHUNK = 1 << 19  # observations of one large sample that are held at a time
_SPECTRA = 1000  # that are fitted together


def null_transforms(
    null: KnownLaw, kernel: Kernel, n: int, cutoff: float, count: int, rng: np.random.Generator
) -> Iterator[EmpiricalTransform]:
    """`count` samples of size `n`, good up to `cutoff`: several in rows, or a large one alone."""
    c, reach = kernel.c, max(needed_reach(kernel.c, cutoff), 1.0)

    def draw(*size: int) -> Floats:
        return null.sample(size, rng) * kernel.spectrum.sample(size, rng)

    together = max(_BATCH // max(n, 128), 1)
    with progress("simulating the null", total=count) as task:
        for start in range(0, count, together):
            if n < COMPRESS_FROM:
                values = draw(min(together, count - start), n)
                span = log_range(float(values.min()), float(values.max()))
                # At a large cut-off the spectra, not the samples, are what fills the memory.
                parts = min(math.ceil(len(values) * span * cutoff / _BATCH), len(values))
                for part in np.array_split(values, max(parts, 1)):
                    yield EmpiricalTransform.of(part, c, span)
            else:
                chunks = (draw(min(_CHUNK, n - first)) for first in range(0, n, _CHUNK))
                summaries = (SampleSummary.of(chunk, reach=reach) for chunk in chunks)
                sample = Sample(next(chunks) if n <= _CHUNK else reduce(add, summaries))
                yield sample.transform(c, cutoff)
            task.advance(together)


def null_spectra(
    null: KnownLaw,
    kernel: Kernel,
    n: int,
    ts: Floats,
    log_unit: float,
    count: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Complexes, Floats]]:
    """Batches of the samples' spectra at `ts` and noise floors, in units of exp(`log_unit`)."""
    for start in range(0, count, _SPECTRA):
        spectra, floors = [], []
        size = min(_SPECTRA, count - start)
        for each in null_transforms(null, kernel, n, float(ts.max()), size, rng):
            spectra.append(each.at(ts) * np.exp(each.log_heaviest - log_unit)[..., None])
            floors.append(np.exp(each.log_moment(2) - 2 * log_unit) / n)
        yield np.vstack(spectra), np.hstack(floors)
