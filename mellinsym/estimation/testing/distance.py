"""The estimator's sum over pairs, centred at a null law's transform."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mellinsym.errors import AccuracyError
from mellinsym.estimation.data.empirical import EmpiricalTransform, check_oscillations, padded_span
from mellinsym.estimation.data.fourier import Complexes, spread
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.error_spectrum import KnownLaw, LogScale, log_scale
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import grid_rule, panels
from mellinsym.estimation.testing.ladder import require_weight

_CELLS = 96  # of the midpoint rule for the variance
_LEAST_COVARIANCE = 1e-6  # of the second moment; its square must stay well above rounding
_PANELS_AT_ONCE = 64  # bounds the memory


@dataclass(frozen=True)
class NullDistance:
    """The unbiased estimate of ∫ |M_c f - M_c f₀|² w² dt up to each of increasing `cutoffs`.

    It is the mean over pairs j ≠ l of ∫ a(t) ξ_j conj ξ_l dt, where ξ = Y^(c-1+2πit) - M_c g₀(t)
    and g₀ is the density of Y under the null. Multiplied out, that is the plain estimator, minus a
    term linear in the empirical transform, plus a constant. Each is held in its own unit,
    exp(`log_units`), so that nothing depends on the unit of Y.
    """

    null: KnownLaw
    kernel: Kernel
    cutoffs: tuple[float, ...]

    @property
    def log_units(self) -> Floats:
        """The logarithm of √(2ζ₂), under the null, where the statistic is degenerate."""
        return _log_units(self)

    def __call__(self, transform: EmpiricalTransform) -> Floats:
        """The distances over their standard errors under the null; cut-offs on the last axis."""
        c, n = self.kernel.c, transform.n
        shift = np.asarray(transform.origin - self._location)
        # The grid must reach from the null's location to every observation.
        reach = max(
            float((shift + transform.offsets.max(axis=-1).clip(0)).max()),
            -float((shift + transform.offsets.min(axis=-1).clip(max=0)).min()),
            transform.span,
        )
        check_oscillations(reach, self.cutoffs[-1])
        step, quadratic, linear, constant = _weights(self, padded_span(reach, self.cutoffs[-1]))
        sums = transform.sums(step, quadratic.shape[1])
        phases = np.exp((2j * math.pi * step) * shift[..., None] * np.arange(sums.shape[-1]))
        means = phases * (1 + np.exp(transform.log_ratio)[..., None] * sums) / n
        log_size = (c - 1) * self._location
        with np.errstate(over="ignore", invalid="ignore"):
            pair_unit = np.exp(transform.log_pair_unit - 2 * log_size)[..., None]
            single_unit = np.exp(transform.log_heaviest - log_size)[..., None]
            scores = pair_unit * (transform.pair_sums(sums) @ quadratic.T) + constant
            scores -= 2 * single_unit * (means @ linear.T).real
        if not np.isfinite(scores).all():
            raise AccuracyError(
                f"The distance to {self.null!r} in {self.kernel} overflows float64. Check the unit "
                "of Y, or use a functional with c nearer to 1."
            )
        return scores * math.sqrt(n * (n - 1.0))

    @property
    def _location(self) -> float:
        return null_scale(self.null, self.kernel).location

    def _transform(self, c: float, ts: Floats) -> Complexes:
        """M_c g₀, for Y in units of its location."""
        logs = self.null.log(c, ts) + self.kernel.spectrum.log(c, ts)
        return np.exp(logs - (c - 1 + 2j * math.pi * ts) * self._location)


@lru_cache(maxsize=128)
def null_scale(null: KnownLaw, kernel: Kernel) -> LogScale:
    """The mean and spread of log Y under the null, on the kernel's line."""
    signal, error = (log_scale(law, kernel.c) for law in (null, kernel.spectrum))
    return LogScale(signal.location + error.location, math.hypot(signal.spread, error.spread))


@lru_cache(maxsize=64)
def _log_units(distance: NullDistance) -> Floats:
    """ζ₂ = ∬ a(t) a(u) |K(t, u)|², by midpoints. It only weighs cut-offs, so a few digits do."""
    c, logs = distance.kernel.c, []
    signed = np.arange(-_CELLS, _CELLS)
    for cutoff in distance.cutoffs:
        step = cutoff / _CELLS
        log_masses = panels(distance.kernel, np.linspace(0, cutoff, _CELLS + 1)[1:]).log_masses()
        require_weight(distance.kernel, cutoff, log_masses.max())
        masses = np.exp(log_masses - log_masses.max()) / 2
        masses = np.concatenate([masses[::-1], masses])
        first = distance._transform(c, step * (np.arange(_CELLS) + 0.5))
        first = np.concatenate([first[::-1].conj(), first])
        second = distance._transform(2 * c - 1, step * np.arange(2 * _CELLS, dtype=np.float64))
        second = np.concatenate([second, second[:0:-1].conj()])
        covariance = second[signed[:, None] - signed] - np.outer(first, first.conj())
        if np.abs(covariance).max() < _LEAST_COVARIANCE * abs(second[0]):
            raise AccuracyError(
                f"The cut-off {cutoff:g} is so small beside the spread of log Y that the distance "
                "is lost to rounding. Use a larger one."
            )
        logs.append(log_masses.max() + math.log(2 * masses @ np.abs(covariance) ** 2 @ masses) / 2)
    return np.array(logs) + 2 * (c - 1) * distance._location


@lru_cache(maxsize=64)
def _weights(distance: NullDistance, span: float) -> tuple[float, Floats, Complexes, Floats]:
    """The grid's step, the weights on it of the quadratic and linear terms, and the constant.

    M_c g₀ is not band-limited as the sample is, so it enters at the Gauss nodes, not on the grid.
    """
    kernel, cutoffs = distance.kernel, np.array(distance.cutoffs)
    log_units = distance.log_units[:, None] - 2 * (kernel.c - 1) * distance._location
    rule = grid_rule(kernel, cutoffs, span)
    quadratic, log_scales = rule.up_to(range(len(cutoffs)))
    quadratic = quadratic * np.exp(log_scales[:, None] - log_units)

    gauss = panels(kernel, cutoffs, span)
    linear, constant = np.zeros(quadratic.shape, dtype=np.complex128), np.zeros(len(cutoffs))
    for start in range(0, len(gauss.nodes), _PANELS_AT_ONCE):
        part = slice(start, start + _PANELS_AT_ONCE)
        ts, intervals = gauss.nodes[part].ravel(), gauss.interval[part].repeat(gauss.nodes.shape[1])
        null = distance._transform(kernel.c, ts)
        logs = (gauss.log_weights[part] + gauss.log_kernel[part]).ravel()
        masses = np.exp(logs - log_units[intervals, 0]) * null.conj()
        np.add.at(constant, intervals, (masses * null).real)
        taps, terms, own = spread(ts / rule.step, masses, intervals)
        # The transform at -t is the conjugate of that at t, and only the real part counts.
        np.add.at(linear, (own[:, None], np.abs(taps)), np.where(taps < 0, terms.conj(), terms))
    up_to = np.exp(np.where(np.tri(len(cutoffs)), log_units.T - log_units, -np.inf))
    return rule.step, quadratic, up_to @ linear, up_to @ constant
