"""A null with free symbols: compiled once, then fitted to many spectra at a time.

The fit minimises ∫ |M̂ - M_c f·M φ|²/t² dt over the low frequencies. On the line c = 1 that is the
Cramér–von Mises distance between the laws of log Y. Each parameter is held as an unbounded
coordinate: its logarithm if it must be positive, and otherwise its inverse hyperbolic sine.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.error_spectrum import ErrorSpectrum, LogScale
from mellinsym.estimation.testing.scores import as_vector
from mellinsym.laws import Distribution
from mellinsym.numerics import compile_log

MAX_PARAMETERS = 8

_NODES, _SPACING = 16, 0.4  # radians for each standard deviation of log Y
_STARTS, _CANDIDATES = 8, 2000  # for each parameter; and the points that they are picked from
_DIFFERENCE = 1e-6  # in a coordinate, for derivatives
_LONGEST_STEP = 2.0  # in a coordinate
_FARTHEST = 25.0  # that a coordinate may move from where the logarithm's moments put it
_MOST_STEPS = 60
_LEAST_DAMPING = 1e-8  # which keeps the equations regular where two parameters do the same
_NEAR = 5.0  # spreads of log Y; the nearest alias is 16 away
_SETTLED = 1e-4  # relative gain of a step, which then moves the fit by 1% of its noise
_DEGENERATE = 1e-4  # singular value, relative: well above the error of the derivatives
_QUICK = (sp.gamma, sp.exp, sp.log, sp.erf, sp.erfc)  # others take Arb, and 100 times as long
_HIGHEST_ORDER = 100  # of those others; at an order of a million, one value takes a minute
_CURVED = 0.3  # radians for each standard deviation, at which log |M| shows the variance


class FreeNull:
    """A law with free symbols, as a function from rows of coordinates to log M f."""

    def __init__(self, law: Distribution) -> None:
        self.symbols = sorted(law.free_symbols, key=sp.default_sort_key)
        if len(self.symbols) > MAX_PARAMETERS:
            raise ValueError(f"A null has at most {MAX_PARAMETERS} free symbols to fit.")
        if whole := [symbol for symbol in self.symbols if symbol.is_integer]:
            raise ValueError(f"{whole[0]} is an integer, and cannot be fitted. Give it a value.")
        # A symbol without assumptions would count as positive, which a log-normal's μ need not be.
        names = [sp.Dummy(s.name, real=True) if s.is_real is None else s for s in self.symbols]
        pair = law.subs(dict(zip(self.symbols, names, strict=True))).transform
        if not pair.closed_form:
            raise AssumptionError(
                f"{law!r} has no closed-form transform, which a fit needs. Give numbers for "
                f"{', '.join(map(str, self.symbols))}."
            )
        self.law, self._log = law, compile_log(pair.expr, z, *names)
        slow = [f for f in pair.expr.atoms(sp.Function) if f.has(z) and not isinstance(f, _QUICK)]
        orders = (order.subs(z, 1) for f in slow for order in sp.flatten(f.args) if order.has(z))
        limits = (abs(order) < _HIGHEST_ORDER for order in orders)
        self.is_quick = not slow
        region = sp.Tuple(pair.strip.lower, pair.strip.upper, sp.And(*pair.conditions, *limits))
        self._region = sp.lambdify(names, region, ["scipy", "numpy"], docstring_limit=0)
        signs = ({name > 0, name >= 0} & {sp.true, *pair.conditions} for name in names)
        self._positive = np.array([bool(each) for each in signs])

    def values(self, coordinates: Floats) -> Floats:
        """The parameters."""
        with np.errstate(over="ignore"):
            return np.where(self._positive, np.exp(coordinates), np.sinh(coordinates))

    def admits(self, c: float, coordinates: Floats) -> np.ndarray:
        """Which rows give a law, and one under which the statistic has a variance."""
        values = self.values(coordinates)
        with np.errstate(all="ignore"):
            lower, upper, allowed = self._region(*values.T)
            inside = (lower < min(c, 2 * c - 1)) & (max(c, 2 * c - 1) < upper)
            return inside & allowed & np.isfinite(values).all(axis=1)

    def log(self, c: float, ts: Floats, coordinates: Floats) -> Complexes:
        """log M_c f at `ts`, with a row of nan for coordinates that are not admitted."""
        logs = np.full((len(coordinates), len(ts)), np.nan, dtype=np.complex128)
        if (admitted := self.admits(c, coordinates)).any():
            values = self.values(coordinates[admitted]).T[..., None]
            logs[admitted] = self._log(c + 2j * math.pi * ts, *values)
        return logs

    def candidates(self, c: float, scale: LogScale) -> Floats:
        """Admitted coordinates, always the same for data of one `scale`, from which to search.

        Any parameter may be a scale, a rate or a location of log X, so each is tried as each.
        """
        rng, shape = np.random.default_rng(0), (_CANDIDATES, len(self.symbols))
        as_real = np.arcsinh([scale.location, math.exp(min(scale.location, 700))])
        centres = np.where(self._positive, [[-scale.location], [scale.location]], as_real[:, None])
        roles = rng.random(shape) < rng.random((_CANDIDATES, 1))
        moved = roles * centres[(rng.random(_CANDIDATES) < 0.7).astype(int)]
        reach = np.geomspace(min(scale.spread, 0.5), 6, _CANDIDATES)[:, None]
        candidates = moved + reach * rng.standard_normal(shape)
        if not (admitted := self.admits(c, candidates)).any():
            raise AssumptionError(
                f"No values were found for which {self.law!r} is a law with E[X^{2 * c - 2:g}] "
                "finite. Leave functional out, or give numbers for some of its symbols."
            )
        return candidates[admitted]

    def require_identified(self, c: float) -> None:
        """Refuse symbols that can change together without changing the law."""
        ts, rows = np.geomspace(0.01, 3, 2 * MAX_PARAMETERS), self.candidates(c, LogScale(0, 1))
        slopes = _slopes(lambda at: as_vector(np.exp(self.log(c, ts, at))), rows[:_STARTS])
        sizes = np.linalg.norm(slopes, axis=2, keepdims=True).clip(1e-300)
        if np.linalg.svd(slopes / sizes, compute_uv=False)[:, -1].max() < _DEGENERATE:
            raise AssumptionError(
                f"No data can tell the symbols of {self.law!r} apart: different values give the "
                "same law. Give a number for one of them."
            )


@lru_cache(maxsize=32)
def free_null(law: Distribution) -> FreeNull:
    """The symbolic work, which is done once for each family."""
    return FreeNull(law)


class Fit:
    """The fit of a `null` under an error, on a line, to spectra in units of exp(`log_unit`).

    `scale` is that of log Y in the data. It sets `ts`, the frequencies at which spectra are given.
    """

    def __init__(
        self, null: FreeNull, error: ErrorSpectrum, c: float, scale: LogScale, log_unit: float
    ) -> None:
        self._null, self._error, self._c, self._scale = null, error, c, scale
        step = error.trusted(c, _NODES * _SPACING / (2 * math.pi * scale.spread)) / _NODES
        self.ts = step * (np.arange(_NODES) + 0.5)
        self._weights, self._log_unit = np.tile(self.ts[0] / self.ts, 2), log_unit

    def expected(self, ts: Floats) -> Callable[[Floats], Complexes]:
        """From rows of coordinates to M_c f·M φ at `ts`."""
        log_error = self._error.log(self._c, ts) - self._log_unit

        def spectra(coordinates: Floats) -> Complexes:
            with np.errstate(all="ignore"):
                return np.exp(self._null.log(self._c, ts, coordinates) + log_error)

        return spectra

    def best(self, spectrum: Complexes) -> Floats:
        """The coordinates for one `spectrum`: the best of several searches."""
        self._null.require_identified(self._c)
        starts = self._null.candidates(self._c, self._scale)
        misfits = np.nan_to_num((self._moments(starts) ** 2).sum(axis=1), nan=np.inf)
        count = (_STARTS if self._null.is_quick else 1) * starts.shape[1]
        starts = starts[misfits.argsort()[:count]]
        moved = _least_squares(self._moments, starts, np.zeros((len(starts), 2)), math.inf)[0]
        starts = np.vstack([starts, moved])
        found, costs = self._search(starts, np.tile(spectrum, (len(starts), 1)))
        # On a grid of frequencies, a law that is many spreads away can look like the data's.
        near = np.isfinite(costs) & (np.abs(self._moments(found)[:, 0]) < math.asinh(_NEAR))
        if not near.any():
            raise AssumptionError(
                f"No law of the family {self._null.law!r} was found within {_NEAR:g} standard "
                "deviations of log Y from the data. Check their unit, or give the null a scale."
            )
        return found[near][costs[near].argmin()]

    def residuals(self, start: Floats, ts: Floats, spectra: Complexes) -> Floats:
        """What a fit leaves of each row of `spectra`, which were simulated at `start`.

        They are given at `ts`, which end in ours. Each fit is one Gauss–Newton step, as good to
        first order, if the null's transform is slow to evaluate, or if `start` has run so far
        towards a limit of the family that a parameter no longer matters.
        """
        expected, left = self.expected(ts), self.projection(start, ts)
        if not self._null.is_quick or round(len(left) - left.trace()) < len(start):
            return as_vector(spectra - expected(start[None])) @ left.T
        found = self._search(np.tile(start, (len(spectra), 1)), spectra[:, -_NODES:])[0]
        return as_vector(spectra - expected(found))

    def projection(self, coordinates: Floats, ts: Floats) -> Floats:
        """The matrix that does to a small residual at `ts` what a fit would."""
        spectra = self.expected(ts)
        slopes = _slopes(lambda rows: as_vector(spectra(rows)), coordinates[None])[0].T
        slopes /= np.linalg.norm(slopes, axis=0).clip(1e-300)
        weights = np.pad(self._weights.reshape(2, -1), [(0, 0), (len(ts) - _NODES, 0)]).ravel()
        solving = np.linalg.pinv(slopes * weights[:, None], rcond=_DEGENERATE) * weights
        return np.eye(len(slopes)) - slopes @ solving

    def _search(self, starts: Floats, spectra: Complexes) -> tuple[Floats, Floats]:
        expected, weights = self.expected(self.ts), self._weights
        targets = weights * as_vector(spectra)
        return _least_squares(lambda rows: weights * as_vector(expected(rows)), starts, targets)

    def _moments(self, coordinates: Floats) -> Floats:
        """How far the mean and the spread of log Y are from the data's: a guide from far away."""
        location, spread = self._scale
        angular = np.array([0, 1e-3 * min(1, 1 / spread), _CURVED / spread])
        ts = angular / (2 * math.pi)
        logs = self._null.log(self._c, ts, coordinates) + self._error.log(self._c, ts)
        with np.errstate(all="ignore"):
            turned = np.angle(np.exp(1j * (logs[:, 1] - logs[:, 0]).imag)) / angular[1]
            variances = 2 * (logs[:, 0] - logs[:, 2]).real / _CURVED**2
            return np.transpose([np.arcsinh((turned - location) / spread), np.log(variances)])


def _slopes(model: Callable[[Floats], Floats], rows: Floats, at: Floats | None = None) -> Floats:
    """The derivatives in each coordinate: forwards, or backwards at the edge of the admitted."""
    at, slopes = model(rows) if at is None else at, []
    for step in _DIFFERENCE * np.eye(rows.shape[1]):
        change = model(rows + step) - at
        if (edge := ~np.isfinite(change).all(axis=1)).any():
            change[edge] = at[edge] - model(rows[edge] - step)
        slopes.append(np.nan_to_num(change / _DIFFERENCE, posinf=0, neginf=0))
    return np.stack(slopes, axis=1)


def _least_squares(
    model: Callable[[Floats], Floats], starts: Floats, targets: Floats, farthest: float = _FARTHEST
) -> tuple[Floats, Floats]:
    """Levenberg and Marquardt's method, for every row at once: SciPy's solves one at a time."""
    rows, values = starts.copy(), model(starts)
    costs, damping = ((values - targets) ** 2).sum(axis=1), np.full(len(rows), 1e-3)
    active = np.flatnonzero(np.isfinite(costs))
    for _ in range(_MOST_STEPS):
        if not len(active):
            break
        slopes = _slopes(model, rows[active], values[active])
        normal = slopes @ slopes.swapaxes(1, 2)
        ridge = np.einsum("rii->ri", normal)  # a view
        ridge += damping[active, None] * (ridge + 1e-9 * ridge.max(axis=1)[:, None]) + 1e-300
        steps = np.linalg.solve(normal, slopes @ (targets - values)[active, :, None])[..., 0]
        steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        tried = starts[active] + (rows[active] + steps - starts[active]).clip(-farthest, farthest)
        found = model(tried)
        with np.errstate(all="ignore"):
            gains = costs[active] - ((found - targets[active]) ** 2).sum(axis=1)
        better = gains > 0
        moved = active[better]
        rows[moved], values[moved] = tried[better], found[better]
        costs[moved] -= gains[better]
        damping[active] = (damping[active] * np.where(better, 0.2, 10)).clip(_LEAST_DAMPING)
        active = active[~(np.abs(gains) <= _SETTLED * costs[active] + 1e-24)]
    return rows, costs
