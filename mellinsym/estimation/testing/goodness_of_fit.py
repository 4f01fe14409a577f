"""A test of whether X has a given law, or one of a family, from Y = X·U."""

import math
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mellinsym.errors import AssumptionError
from mellinsym.estimation.checks.compatibility import require_compatible
from mellinsym.estimation.checks.rounding import distortion, spectrum_change
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.error_spectrum import (
    KnownLaw,
    default_line,
    has_moments,
    known_law,
)
from mellinsym.estimation.kernel.kernel import Kernel, kernel_for, require_finite_variance
from mellinsym.estimation.kernel.replicates import Replicates
from mellinsym.estimation.observed import Observed
from mellinsym.estimation.testing.distance import NullDistance, null_scale
from mellinsym.estimation.testing.fitting import Fit, free_null
from mellinsym.estimation.testing.ladder import (
    checked_replicates,
    checked_scale,
    clear_of_rounding,
    default_cutoffs,
    given_cutoffs,
)
from mellinsym.estimation.testing.null_samples import null_spectra, null_transforms
from mellinsym.estimation.testing.result import GoodnessOfFit, ranked
from mellinsym.estimation.testing.scores import HIGHEST, Bands, Scores, as_vector, components
from mellinsym.functionals import DensityNorm, Functional
from mellinsym.laws import Seed, as_distribution
from mellinsym.numerics import progress

_FIT_CAUTION = 2.0  # on the rounding: what a fit leaves rests on the smallest, coarsest values
# At the lowest cut-offs a fit leaves only a higher moment of log Y, which is too skewed for signs.
_SKEWED_STEPS = 4
_DIGITS = 9  # of a fitted value: far finer than its noise, and short enough to read


@progress("testing the fit")
def goodness_of_fit(
    y: ArrayLike | SampleSummary | Replicates,
    *,
    null: object,
    error: object = None,
    functional: Functional | None = None,
    cutoffs: ArrayLike | None = None,
    replicates: int = 999,
    rng: Seed = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> GoodnessOfFit:
    """Test whether X has the law `null`, or one of that family, from observations of Y = X·U.

    The sum over pairs of `estimate_path`, centred at the null's transform, estimates the squared
    distance of X's density to the null's. The statistic is the largest such estimate over several
    cut-offs, each in its standard errors under the null. It is ranked among those of samples
    simulated from the null, so for a fixed null the level is exact at every n.

    Free symbols of the null are fitted, to the data and again to each simulated sample. Under
    weights, groups or an estimated error, each independent unit's influence gets a random sign in
    place of a new sample. In both cases the level is asymptotic.

    Parameters
    ----------
    y, error, weights, groups
        The observations and what is known of their error, as for `estimate`.
    null : law
        The law of X under the hypothesis. Leave what is unknown as symbols: numbers that you
        have fitted to `y` yourself make the p-value too large.
    functional : Functional, optional
        The norm of the distance. The default is ``DensityNorm(power=1)``, whose variance is finite
        for all laws, or a power beside it if the error's transform has zeros on that line.
    cutoffs : array_like, optional
        The default rises from the scale of log Y up to the finest detail that n observations
        can show through the error. It omits those at which rounding would show.
    replicates : int
        The number of simulated samples. The smallest p-value is 1/(1 + replicates).
    rng : Generator or seed, optional
        The source of those samples.

    Returns
    -------
    GoodnessOfFit
        It unpacks as ``statistic, pvalue``.

    Raises
    ------
    AssumptionError
        If `functional` leaves the statistic undefined or its variance infinite, or if every null
        would be rejected because of a wrong error law or of rounding.

    Examples
    --------
    >>> import mellinsym as ms
    >>> y = (ms.Gamma(4, 0.25) * ms.Uniform(0, 1)).sample(300, rng=0)
    >>> ms.goodness_of_fit(y, null=ms.Exponential(1), error=ms.Uniform(0, 1), rng=1).pvalue
    0.001
    >>> import sympy as sp
    >>> shape, scale = sp.symbols("shape scale")
    >>> free = ms.goodness_of_fit(y, null=ms.Gamma(shape, scale), error=ms.Uniform(0, 1), rng=1)
    >>> free.pvalue > 0.05, round(free.fitted[shape] * free.fitted[scale], 1)
    (True, 1.0)
    """
    law, observed = as_distribution(null), Observed.of(y, error, weights, groups)
    sample, spectrum, _ = observed
    fixed = [] if law.free_symbols else [known_law(law)]
    if functional is None:
        functional = DensityNorm(2 * default_line(spectrum, others=fixed) - 1)
    kernel = kernel_for(spectrum, functional)
    require_finite_variance(kernel)
    count = checked_replicates(replicates, sample.n if observed.is_plain else 1)
    generator = np.random.default_rng(rng)
    ladder = None if cutoffs is None else given_cutoffs(cutoffs)
    require_compatible(sample, kernel)

    fitting, fitted = None, {}
    if not fixed:
        family, unit = free_null(law), sample.transform(kernel.c, 0.0).log_heaviest
        fit = Fit(family, spectrum, kernel.c, checked_scale(observed, kernel.c), float(unit))
        fitting = fit, fit.best(sample.transform(kernel.c, fit.ts[-1]).at(fit.ts))
        values = (float(f"{value:.{_DIGITS}g}") for value in family.values(fitting[1]))
        fitted = dict(zip(family.symbols, values, strict=True))
    tested = fixed[0] if fixed else known_law(law.subs(fitted))
    _require_finite_variance(kernel, tested)
    if fixed and observed.is_plain:
        outcome = _exactly(observed, kernel, tested, ladder, count, generator)
    else:
        outcome = _asymptotically(observed, kernel, tested, fitting, ladder, count, generator)
    return GoodnessOfFit(
        **outcome,
        n=sample.n,
        functional=functional,
        assumption=spectrum.assumption,
        null=law,
        error=kernel.error,
        fitted=fitted,
    )


def _exactly(
    observed: Observed,
    kernel: Kernel,
    null: KnownLaw,
    given: tuple[float, ...] | None,
    count: int,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """With everything known under the null, nothing in the ranking depends on the data."""
    sample = observed.sample
    distance = NullDistance(null, kernel, given or _default_cutoffs(null, kernel, sample.n))
    log_pairs = math.log(sample.n * (sample.n - 1.0)) / 2
    ladder = distance.cutoffs
    if sample.heaps is not None:
        log_change = distortion(sample, kernel, np.array(ladder)).change
        added = np.exp(np.minimum(log_change - distance.log_units + log_pairs, 0))
        ladder = tuple(compress(ladder, clear_of_rounding(added, [sample], not given)))
        distance = NullDistance(null, kernel, ladder)
    scores = distance(sample.transform(kernel.c, ladder[-1]))
    transforms = null_transforms(null, kernel, sample.n, ladder[-1], count, rng)
    simulated = np.hstack([distance(transform).max(axis=-1) for transform in transforms])
    return ranked(ladder, scores, distance.log_units - log_pairs, simulated)


@lru_cache(maxsize=128)
def _default_cutoffs(null: KnownLaw, kernel: Kernel, n: int) -> tuple[float, ...]:
    def second_moments(ts: Floats) -> object:  # the standard errors need these
        return [law.log(2 * kernel.c - 1, 2 * ts) for law in (null, kernel.spectrum)]

    return default_cutoffs(null_scale(null, kernel).spread, [(kernel, n)], needs=second_moments)


def _asymptotically(
    observed: Observed,
    kernel: Kernel,
    null: KnownLaw,
    fitting: tuple[Fit, Floats] | None,
    given: tuple[float, ...] | None,
    count: int,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """Against samples from the fitted null or, if none like the data can be drawn, random signs."""
    sample, c = observed.sample, kernel.c
    spread = max(null_scale(null, kernel).spread, checked_scale(observed, c).spread)
    ladder = given or default_cutoffs(
        spread, [(kernel, sample.size)], HIGHEST, lambda ts: null.log(c, ts)
    )
    if fitting and not (given or observed.is_plain):
        ladder = ladder[min(_SKEWED_STEPS, len(ladder) - 1) :]
    bands = Bands.of(kernel, ladder, spread).extended(fitting[0].ts if fitting else np.empty(0))
    ts, transform = bands.ts, sample.transform(c, bands.ts.max())
    log_unit = float(transform.log_heaviest)
    expected = np.exp(null.log(c, ts) + observed.spectrum.log(c, ts) - log_unit)
    residual = as_vector(transform.at(ts) - expected)
    # A small residual is fitted again by one projection.
    left = fitting[0].projection(fitting[1], ts) if fitting else np.eye(len(residual))
    if fitting and observed.is_plain:
        (fit, start), floor = fitting, math.exp(transform.log_noise_floor - 2 * log_unit)
        simulated = null_spectra(null, kernel, sample.n, ts, log_unit, count, rng)
        sizes = [bands.sizes(fit.residuals(start, ts, each), floors) for each, floors in simulated]
        scores = Scores.by_spread(np.vstack([bands.sizes(residual, floor), *sizes]))
    else:
        noise, ones = observed.noise(c, ts.max()), np.ones(len(ts), dtype=np.complex128)
        influence = noise.influence(ts, components(ones), expected, about_mean=False)
        scores = Scores.by_influence(bands, residual, influence, count, rng, left)
    # The change only stands for the rounding, so a fit cannot be relied on to absorb it.
    change = as_vector(spectrum_change(sample, c, ts)) * (_FIT_CAUTION if fitting else 1)
    added = np.maximum(bands.sizes(change), bands.sizes(left @ change)) / scores.errors
    kept = clear_of_rounding(added, [sample], not given)
    return scores.ranked(ladder, bands.log_units + 2 * log_unit, kept)


def _require_finite_variance(kernel: Kernel, null: KnownLaw) -> None:
    c = kernel.functional.c
    if not has_moments(null, c, 2 * c - 1):
        raise AssumptionError(
            f"{kernel.functional!r} needs E[X^{2 * c - 2}] to be finite, but it is infinite for "
            f"the null {null!r}, so the statistic has infinite variance. Leave functional out."
        )
