"""What groups and an estimated error add to the estimator's variance."""

import math

import numpy as np

from mellinsym.estimation.cutoffs import Selection
from mellinsym.estimation.data.empirical import padded_span
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.influence import Knots, Term
from mellinsym.estimation.data.observations import Floats, Indices
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.observed import Noise, Observed
from mellinsym.estimation.sample import COMPRESS_FROM

_CELLS_PER_PERIOD = 6  # of the fastest oscillation; a standard error is then right to 1%
_FOLLOWED = 4  # cut-offs beside the chosen one, whose standard errors only draw a picture
_HEAVY, _NOTABLE = 3.0, 0.05  # a heavy term exceeds the mean by the first, and by the second × √n
_MOST_HEAVY = 256  # the fourth powers of the others are small beside theirs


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
        noise = observed.noise(kernel.c, ts[-1])
        mean = math.exp(transform.log_moment(1) - transform.log_heaviest)
        together, alone = _own_influence(noise, ts, masses, means, mean)
        added = noise.beside(together, ts, -coefficients * expected).variances()
        added -= alone.variances_alone()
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


def _own_influence(
    noise: Noise, ts: Floats, masses: Floats, means: Complexes, mean: float
) -> tuple[Term, Term]:
    """Of the observations on Σ mass·|M̂|²: in their groups, and as if each stood alone.

    M̂ holds an observation's own term, though the estimate pairs it with no member of its group.
    For a heavy one that would outweigh all else, so it gets a row of its own without those pairs.
    """
    units, c = noise.units, noise.c
    knots = Knots.across(units, float(ts.max()))
    table = knots.waves(c, ts, 2 * masses * means.conj(), noise.log_unit)
    if not len(heavy := _heavy(noise, mean)):
        return (term := knots.centred(table)), term
    logs = units.origin + units.offsets[heavy]
    waves = np.exp(np.outer(logs, c - 1 + 2j * math.pi * ts) - noise.log_unit)
    terms = np.broadcast_to(units.shares, len(units.offsets))[heavy, None] * waves
    groups = heavy if units.bounds is None else np.searchsorted(units.bounds, heavy, side="right")
    knots.places[heavy] = len(table) + np.arange(len(heavy))
    together, alone = (
        knots.centred(np.vstack([table, 2 * (waves * (means - own).conj()).real @ masses.T]))
        for own in ((groups[:, None] == groups) @ terms, terms)
    )
    return together, alone


def _heavy(noise: Noise, mean: float) -> Indices:
    """The observations whose weighted terms stand far above their `mean`."""
    units, n = noise.units, len(noise.units.offsets)
    least = mean * max(_HEAVY, _NOTABLE * math.sqrt(n)) / n
    if np.max(units.shares) < least:  # the unit is the largest modulus
        return np.empty(0, dtype=np.intp)
    terms = units.shares * np.exp((noise.c - 1) * (units.origin + units.offsets) - noise.log_unit)
    heavy = np.flatnonzero(terms >= least)
    return heavy[terms[heavy].argsort()[-_MOST_HEAVY:]]
