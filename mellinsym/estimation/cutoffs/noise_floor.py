"""The default rule: stop where the signal sinks into the noise."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.checks.rounding import refuse_rounding
from mellinsym.estimation.cutoffs.fits import decreasing_fit, smooth_fit
from mellinsym.estimation.cutoffs.rule import Selection, equal_steps
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.extent import Spectrum, find_extent
from mellinsym.estimation.kernel.bridges import bridged
from mellinsym.estimation.kernel.kernel import Kernel, as_far_as_known
from mellinsym.estimation.path import evaluate_path
from mellinsym.estimation.sample import Sample
from mellinsym.estimation.variance import Variance, estimate_variance

_LEVEL = 1.4  # of the threshold, set by simulation
_FAINTEST = 0.01  # a signal not worth following even where the weight makes it free
_CAUTION = 2.0  # on the variance across a bridge, where lucky noise would pass for a lobe of signal
_CLIMB = 0.1  # of the estimate, in the last quarter of k: under a bell, 5% then lies beyond k
_STEPS = 64  # cut-offs in one search
_CENTRAL = range(8, 52)  # a stop here is finely resolved, and the fit has seen beyond it
_FAR, _SETTLED = 4, 0.01  # times the extent, a change of so many standard errors ends the search
_MAX_RETRIES = 40  # each narrows the range by 4, so they outlast any spread of scales


@dataclass(frozen=True)
class NoiseFloor:
    """The default cut-off: the first k at which X's spectrum no longer stands clear of the noise.

    This rule is not the paper's. It has no oracle inequality, and rests on simulation.

    The signal is a smooth fit to |M_c f|², in units of the noise floor
    mean(Y^(2c-2))/(n·|M_c φ|²). The threshold that it must pass is typically 1 to 10, and higher
    where further frequencies would add much variance. Only ratios enter, so the choice does not
    depend on the unit of Y. The rule finds its own range of k, bridges the zeros of M_c φ, and
    stays short of frequencies at which M_c φ is not known or rounding shapes the spectrum.

    Examples
    --------
    >>> import mellinsym as ms
    >>> U = ms.Reciprocal(0.5, 2)  # its transform vanishes at t = 0.72, 1.44, …
    >>> y = (ms.LogNormal(0, 0.2) * U).sample(100_000, rng=0)
    >>> result = ms.estimate(y, error=U, functional=ms.DensityNorm(1), cutoff=NoiseFloor())
    >>> round(result.value, 1), result.cutoff > 1.44
    (1.4, True)
    """

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """Search on equal steps, and widen or narrow their range until the stop is central.

        Parameters
        ----------
        sample : Sample
            The observations.
        kernel : Kernel
            The error and the functional.

        Returns
        -------
        Selection
            The last search, of 64 steps.

        Examples
        --------
        >>> import mellinsym as ms
        >>> from mellinsym.estimation import kernel_for
        >>> kernel = kernel_for(ms.Pareto(1, 1), ms.DensityNorm())
        >>> y = (ms.LogNormal(0, 1) * ms.Pareto(1, 1)).sample(500, rng=0)
        >>> seen = NoiseFloor().select(ms.Sample(y), kernel)
        >>> float(seen.path[seen.chosen].round(1))
        0.4
        """
        extent = find_extent(sample, kernel.c)
        # The last octave is noise, so half of it is enough to see, unless rounding cut it short.
        top = extent.cutoff * (0.75 if extent.cutoff < extent.limit else 1)
        selection = _search_below(sample, kernel, top, extent.plateau)
        while selection.chosen >= _CENTRAL.stop and top <= selection.cutoffs[-1] < extent.limit:
            if top > _FAR * extent.cutoff and _has_settled(selection):
                break
            top = min(2 * top, extent.limit)
            selection = _search_below(sample, kernel, top, extent.plateau)
        if extent.cutoff == extent.limit and sample.heaps and _is_cut_short(selection):
            refuse_rounding(sample, "hides frequencies that hold much of the functional")
        for _ in range(_MAX_RETRIES):
            if selection.chosen >= _CENTRAL.start:
                break
            selection = _search_below(sample, kernel, selection.cutoffs[-1] / 4, extent.plateau)
        return selection


def _has_settled(selection: Selection) -> bool:
    """Whether half of the search added nothing, as under a falling weight without an error."""
    upper = selection.path[_STEPS // 2 :]
    return bool(np.ptp(upper) < _SETTLED * np.exp(selection.variance.log_standard_errors[-1]))


def _is_cut_short(selection: Selection) -> bool:
    """Whether the estimate has not begun, or still climbs at the end of the search."""
    path, chosen = selection.path, selection.chosen
    climb = path[chosen] - path[3 * chosen // 4]
    least = max(_CLIMB * path[chosen], math.exp(selection.variance.log_standard_errors[chosen]))
    return not path.any() or (chosen >= _CENTRAL.stop and climb > least)


def _search_below(sample: Sample, kernel: Kernel, top: float, plateau: float) -> Selection:
    """Search up to `top`, or as near to it as the error's transform is known."""

    def search(end: float) -> Selection:
        narrow, held_up = _search(sample, bridged(kernel, sample, end), end, plateau)
        if not held_up:
            return narrow
        wide = _search(sample, bridged(kernel, sample, end, wide=True), end, plateau)[0]
        return max(narrow, wide, key=lambda selection: selection.cutoffs[selection.chosen])

    return as_far_as_known(search, kernel.spectrum.trusted(kernel.c, top))


def _search(sample: Sample, kernel: Kernel, top: float, plateau: float) -> tuple[Selection, bool]:
    """The choice, and whether it lies at a bridge, which a wider one may carry it over."""
    top = kernel.bridges.beyond(top)
    step, cutoffs = top / _STEPS, equal_steps(top, _STEPS)
    log_gain, log_kernel = _on_steps(kernel, cutoffs.tobytes())
    barred, forced = kernel.bridges.place_stops(cutoffs)
    transform = sample.transform(kernel.c, top)
    path = evaluate_path(transform, kernel, cutoffs)
    variance = estimate_variance(transform, kernel, cutoffs, range(_STEPS))
    spectrum = Spectrum.of(transform, step, _STEPS)
    # Heaped data count as a sample that is smaller by the factor 1 + plateau.
    ratios = (spectrum.ratios - plateau) / (1 + plateau)
    decreasing = decreasing_fit(ratios, log_gain)
    smooth = smooth_fit(ratios, log_gain, decreasing, spectrum.correlation)
    # Never drop a signal that is still half its peak, nor one of 2√n floors: that would cost a
    # bias of about twice the parametric standard error.
    ceiling = min(decreasing[0] / 2, 2 * math.sqrt(sample.size / (1 + plateau)))
    # What a signal as strong as the noise floor adds to the estimate in each step.
    log_floors = np.log(2 * step) + log_kernel + spectrum.log_floors
    sunk = ~(smooth > _threshold(log_floors, path, variance)) & (decreasing <= ceiling)
    chosen = _best_stop(
        forced | sunk & ~barred, forced, log_floors, np.minimum(smooth, decreasing), variance
    )
    selection = Selection(chosen, cutoffs, path, variance, kernel=kernel, spectrum=spectrum)
    return selection, bool(forced[chosen])


@lru_cache(maxsize=128)
def _on_steps(kernel: Kernel, packed_cutoffs: bytes) -> tuple[Floats, Floats]:
    cutoffs = np.frombuffer(packed_cutoffs)
    return kernel.log_gain(cutoffs).clip(-1e300), kernel.log(cutoffs)


def _threshold(log_floors: Floats, path: Floats, variance: Variance) -> Floats:
    """The signal-to-noise ratio that a frequency needs, to be worth the variance it adds.

    It is the share of the estimate that the noise floor at k would make up over all of [-k, k],
    times the whole variance over its degenerate part. The form was picked by simulation.
    """
    weighted = log_floors > -np.inf
    with np.errstate(all="ignore"):
        log_share = log_floors + np.log(weighted.cumsum() / np.fmax.accumulate(path))
        log_inflation = 2 * variance.log_standard_errors - variance.log_degenerate
        threshold = np.where(weighted, _LEVEL * np.exp(log_share + log_inflation), 0)
    return np.maximum(threshold, _FAINTEST)


def _best_stop(
    sunk: NDArray[np.bool_],
    forced: NDArray[np.bool_],
    log_floors: Floats,
    signal: Floats,
    variance: Variance,
) -> int:
    """Of the steps at which the signal sinks, the one of least squared bias plus variance.

    There are several if the error's transform has dips, as that of a narrow uniform law has.
    """
    edged = np.concatenate([[False], sunk[:-1], [True]])
    stops = np.flatnonzero(forced | (edged[1:] > edged[:-1]))
    if len(stops) == 1:
        return int(stops[0])
    with np.errstate(divide="ignore"):
        log_terms = (log_floors + np.log(signal))[1 : stops[-1] + 1]
    log_biases = np.append(np.logaddexp.accumulate(log_terms[::-1])[::-1], -np.inf)[stops]
    # A small sample can put a later variance at zero, which must not win.
    log_variances = 2 * np.fmax.accumulate(variance.log_standard_errors)[stops]
    log_variances += math.log(_CAUTION) * forced.any()
    return int(stops[np.logaddexp(2 * log_biases, log_variances).argmin()])
