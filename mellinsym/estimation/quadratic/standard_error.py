"""What groups and an estimated error add to the estimator's variance."""

import numpy as np

from mellinsym.estimation.cutoffs import Selection
from mellinsym.estimation.data.empirical import padded_span
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.observed import Observed
from mellinsym.estimation.sample import COMPRESS_FROM

_CELLS_PER_PERIOD = 6  # of the fastest oscillation; a standard error is then right to 1%
_FOLLOWED = 4  # cut-offs beside the chosen one, whose standard errors only draw a picture


def log_standard_errors(observed: Observed, kernel: Kernel, selection: Selection) -> Floats:
    """Along a `selection`, whose own variance is that of independent data under a known error.

    The linear part gains the squares of each unit's summed influence, less what they would be for
    such data. Both also hold the noise of the spectrum that they are taken at, which is twice the
    degenerate part.
    """
    sample, variance, cutoffs = observed.sample, selection.variance, selection.cutoffs
    logs = variance.log_standard_errors
    is_linked = sample.design.bounds is not None or observed.subjects is not None
    is_empty = selection.path[selection.chosen] == 0  # the functional's weight has not begun
    if is_empty or (observed.has_exact_error and not is_linked):
        return logs
    followed = 0 if is_linked and sample.n >= COMPRESS_FROM else _FOLLOWED
    others = np.linspace(len(cutoffs) - 1, 0, followed, endpoint=False).astype(int)
    indices = np.union1d(others[np.isfinite(logs[others])], [selection.chosen]).astype(int)

    transform = sample.transform(kernel.c, cutoffs[-1])
    span = padded_span(transform.span, cutoffs[-1])
    cells = panels(kernel, cutoffs, span).cells(1 / (_CELLS_PER_PERIOD * span))
    ts, masses, log_units = cells.up_to(indices)
    means = transform.at(ts)
    log_units = log_units + 2 * transform.log_heaviest
    # |M̂|² stands a noise floor above |M_c g|², which the estimate itself has taken off.
    chosen = int(np.searchsorted(indices, selection.chosen))
    value = selection.path[selection.chosen] * np.exp(-log_units[chosen])
    floor = (masses[chosen] @ np.abs(means) ** 2 - value) / masses[chosen].sum()
    coefficients, expected = 2 * masses * means.conj(), means - floor / means.conj()

    if is_linked:
        together = observed.noise(kernel.c, ts[-1]).influence(ts, coefficients, expected)
        added = together.variances() - together.parts[0].terms[0].variances_alone()
    else:
        added = observed.spectrum.influence(kernel.c, ts, coefficients * expected).variances()
    linear, degenerate, log_effect = (
        np.broadcast_to(part, logs.shape)[indices] for part in variance
    )
    with np.errstate(all="ignore"):
        effect = np.exp(log_effect)
        linear, degenerate = np.exp([linear, degenerate] - 2 * log_units)
        own = linear / effect + added - 2 * degenerate * (1 - effect**-2)
        exact = np.log(np.fmax(own, 0) + degenerate) / 2 + log_units
        if not np.isfinite(logs[indices]).all():
            return np.interp(cutoffs, cutoffs[indices], exact)
        return logs + np.interp(cutoffs, cutoffs[indices], exact - logs[indices])
