"""Two fits to a noisy spectrum.

Both take and give signal-to-noise ratios on equal steps of t. Such a ratio is |M_c f|² times the
gain |M_c φ|², so each fit puts its shape on the first factor and takes the second as known.
"""

from functools import lru_cache

import numpy as np

from mellinsym.estimation.data.observations import Floats

# Of `log_bells`: ν = 1 is a density with a jump, 2 one with a kink, 100 a log-normal.
_ORDERS = (0.5, 1.0, 2.0, 4.0, 100.0)
_WIDTHS = 24  # each 17% wider than the last
_LOG_FAINTEST = -100.0  # of the gain: beyond it no signal is left, and the weights would underflow


def decreasing_fit(ratios: Floats, log_gain: Floats) -> Floats:
    """The ratios under the best decreasing |M_c f|², with weights of inverse variance.

    >>> decreasing_fit(np.array([9.0, 2.0, 4.0, -1.0]), np.zeros(4))
    array([9., 3., 3., 0.])
    """
    from scipy.optimize import isotonic_regression

    log_gain = log_gain - log_gain.max()
    gain = np.exp(np.maximum(log_gain, _LOG_FAINTEST))
    fit = isotonic_regression(ratios / gain, weights=gain**2, increasing=False).x
    return np.where(log_gain > _LOG_FAINTEST, gain * np.maximum(fit, 0), 0)


def smooth_fit(ratios: Floats, log_gain: Floats, decreasing: Floats, correlation: float) -> Floats:
    """A mean of bell-shaped spectra, each weighted by how well it fits the amplitudes.

    Near the noise floor the `decreasing` fit follows the noise. The bells are held in place by the
    strong frequencies, so they wander less. But X need not have such a spectrum, so the result is
    kept within one noise amplitude of `decreasing`, and nearer still if every bell misses by more
    than noise would. Every `correlation` steps count as one observation of unit variance.
    """
    bells = _bells(len(ratios)) * np.sqrt(decreasing[0] * np.exp(log_gain - log_gain[0]))
    misfits = ((np.sqrt(np.maximum(ratios + 1, 0)) - bells) ** 2).sum(axis=1)
    weights = np.exp((misfits.min() - misfits) / (2 * correlation))
    amplitude, anchor = np.sqrt(weights @ bells**2 / weights.sum()), np.sqrt(decreasing)
    leeway = 1 / max(misfits.min() / len(ratios), 1)
    return np.clip(amplitude, anchor - leeway, anchor + leeway) ** 2


@lru_cache(maxsize=1)
def _bells(steps: int) -> Floats:
    """The square roots of the spectra, one a row, from two steps wide to wider than the range."""
    widths = np.geomspace(2, 1.25 * steps, _WIDTHS)
    logs = log_bells(np.arange(1.0, steps + 1), np.array(_ORDERS), widths)
    return np.exp((logs - logs[:, :1]) / 2)


def log_bells(ts: Floats, orders: Floats, widths: Floats) -> Floats:
    """log (1 + t²/(ν·width²))^-ν, with a row for each order ν and width."""
    order = orders[:, None, None]
    return (-order * np.log1p((ts / widths[:, None]) ** 2 / order)).reshape(-1, len(ts))
