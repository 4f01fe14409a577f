"""The part of θ beyond the cut-off, if the spectrum goes on as it has begun.

The candidates are bells (1 + t²/(ν·width²))^-ν, as high as the spectrum's peak. Order ν = 1 is a
density with jumps, 2 one with kinks, and 100 nearly a log-normal. Each is weighted by how well it
fits the sample. The constants were set by simulation. Adding the bells' mean to an estimate makes
it worse, so they serve only for an interval.
"""

import math

import numpy as np

from mellinsym.errors import AssumptionError
from mellinsym.estimation.cutoffs.fits import log_bells
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.extent import Spectrum
from mellinsym.estimation.kernel.kernel import Kernel, as_far_as_known

_ORDERS = np.array([1, 1.25, 1.5, 2, 3, 5, 10, 100])
_WIDTHS = np.geomspace(1 / 64, 4, 80)  # times the frequency at which the signal ends
_FROM = (0.0, 0.5)  # times that frequency: one fit follows the whole spectrum, and one its end
_TO = 2.0  # times the cut-off
_MODEL_ERROR = 0.06  # in amplitude: no real spectrum is exactly a bell
_NOISE, _NOISE_HEIGHT = 0.5, 0.75  # an amplitude's variance, and its squared mean without signal
_STRONG = 25.0  # noise floors, at which the height of the spectrum is known to 30%
_BEYOND = np.geomspace(1, 1e6, 121)  # times the cut-off: a jump's tail then lacks a millionth


def tail_quantile(spectrum: Spectrum, kernel: Kernel, cutoff: float, probability: float) -> float:
    """The value that θ - θ_k stays below with this `probability`, among the weighted bells."""
    growth = float(kernel.functional.weight_order)
    if growth == math.inf:
        raise AssumptionError(
            f"The weight of {kernel.functional!r} outgrows every power, so its tail cannot be "
            "extrapolated. Use confidence_interval."
        )
    ts = spectrum.step * np.arange(1, len(spectrum.ratios) + 1, dtype=np.float64)
    top = kernel.spectrum.trusted(kernel.c, _TO * cutoff)
    log_gain = as_far_as_known(lambda end: kernel.log_gain(ts[ts <= max(end, ts[0])]), top)
    log_floors = (spectrum.log_floors + 0 * ts)[: len(log_gain)] - log_gain
    ts, ratios = ts[: len(log_gain)], spectrum.ratios[: len(log_gain)]
    # A cut-off far out in the noise says nothing of where the signal ends.
    end = min(cutoff, 2 * ts[np.append(ratios[:-1] < 1, True).argmax()])
    orders = _ORDERS + max(growth, 0)  # a derivative's norm allows for jumps in that derivative
    log_peak = math.log(max(ratios[0], 1)) + log_floors[0]
    # A spectrum that is still strong, and about as flat as the widest bell, may go on so.
    if ratios[-1] > max(min(_STRONG, ratios[0] / 2), 1):
        drop = log_peak - math.log(ratios[-1]) - log_floors[-1]
        if drop < 2 * (ts[-1] / (end * _WIDTHS[-1])) ** 2:
            return math.inf

    def log_spectra(at: Floats) -> Floats:
        logs = log_bells(np.append(ts[0], at), orders, end * _WIDTHS)
        return log_peak + logs[:, 1:] - logs[:, :1]

    seen, signals = ratios.clip(-1), np.exp((log_spectra(ts) - log_floors).clip(max=200))
    squares = (np.sqrt(seen + 1) - np.sqrt(signals + _NOISE_HEIGHT)) ** 2
    inside = ts >= np.minimum(np.multiply(_FROM, end), ts[-1])[:, None]
    misfits = inside / (_NOISE + _MODEL_ERROR**2 * seen.clip(0)) @ squares.T
    # Where no bell fits, as for a spectrum with lobes, the data choose less sharply among them.
    least = misfits.min(axis=1, keepdims=True)
    scales = spectrum.correlation * np.maximum(least / inside.sum(axis=1, keepdims=True), 1)
    fits = np.exp((least - misfits) / (2 * scales))

    beyond = cutoff * _BEYOND
    with np.errstate(over="ignore"):
        integrands = np.exp(log_spectra(beyond) + kernel.functional.log_weight_squared(beyond))
        tails = 2 * np.trapezoid(integrands * beyond, np.log(beyond))
    # The model's error need not average out, so the amplitude gains twice that.
    tails *= (1 + 2 * _MODEL_ERROR) ** 2
    quantiles = (np.quantile(tails, probability, weights=f, method="inverted_cdf") for f in fits)
    return float(max(quantiles))
