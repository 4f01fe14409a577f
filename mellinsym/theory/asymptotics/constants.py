"""Integrals over a whole line: in closed form, or as numbers, however slowly they converge.

Under a smooth window of width K, oscillating tails vanish faster than any power of K. What is
left is a sum of powers, which Shanks' transformation removes without having to know them.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import sympy as sp
from scipy.special import erfc

from mellinsym.abc import t, z
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.functionals import SpectralNorm, weight_in_z
from mellinsym.numerics import (
    Array,
    Compiled,
    SelfEvaluating,
    compile_log,
    float_rule,
    refine,
    working_precision,
)
from mellinsym.symbolic import attempt, cached, factored
from mellinsym.theory.asymptotics.spectra import Spectra
from mellinsym.theory.quantities.integrands import finest_scale, log_of
from mellinsym.transforms import line_integral, modulus_squared, tolerant

TOLERANCE = 1e-11
_CLOSED_FORM_SECONDS = 1.0
# Work is counted in points, never in seconds, so that every machine gives the same digits.
_GOOD_ENOUGH, _PATIENCE = 1e-7, 2**16  # an error at which to stop, after so much work
_LARGEST_ERROR, _MAX_WORK = 1e-4, 2**20  # a constant that is worse after that work is refused
_WORK_PER_POINT = {  # roughly, against a ratio of gamma functions
    (sp.hyper, sp.meijerg, sp.besselk, sp.besseli, SelfEvaluating): 2**8,
    (sp.uppergamma, sp.lowergamma, sp.expint, sp.zeta, sp.dirichlet_eta, sp.erf, sp.erfc): 2**4,
}
_FAR = 100  # beyond this Im z, a sum that cancels is a small tail
_CANCELLATIONS = (1e8, 1e5)  # there and nearer: they leave 8 and 11 digits
_RESOLUTION = 1e-8  # of a panel's interpolation; its integral then has about twice the digits
_OCTAVES = 18  # of the widest window, over the scale on which the transforms change
_WINDOWS = 2.0 ** (np.arange(-10, 1) / 2)  # their widths, as shares of the widest
_BESIDE = 1e-14
_SHARPNESS = 12  # a window is 1 at t = 0 and 0 at its width, to 17 digits


class Approximation(NamedTuple):
    """A value, its relative error, and the number of points that it took."""

    value: float
    error: float
    points: int
    extrapolated: bool


def over_line(
    spectra: Spectra,
    transform: sp.Expr,
    line: sp.Expr,
    factor: sp.Expr,
    *,
    squared: bool,
    weight: sp.Expr = sp.S.One,
) -> sp.Expr:
    """The positive ∫ transform(line + 2πit)·factor(|t|) dt, or that of its `squared` modulus.

    The factor has no bumps but those of `weight`.
    """
    line = spectra.on.put(line)
    if factor.is_rational_function(t) and factor.xreplace({t: -t}) == factor:
        mirrored = transform.xreplace({z: 2 * line - z}) if squared else 1
        if (
            closed := _closed(spectra, transform * mirrored * weight_in_z(factor, line), line)
        ) is not None:
            return closed
    if sp.Tuple(transform, line, factor).free_symbols - {z, t}:
        along = transform.xreplace({z: line + 2 * sp.pi * sp.I * t})
        real = modulus_squared(transform, line) if squared else sp.re(along, evaluate=False)
        constant, varying = sp.factor_terms(real * factor).as_independent(t, as_Add=False)
        side = -1 if constant.could_extract_minus_sign() else 1
        integral = spectra.standing_for(side * sp.Integral(varying, (t, 0, sp.oo)))
        return 2 * side * constant * integral
    return _numerically(transform, float(line), factor, squared, landmarks_of(weight))


@cached
def landmarks_of(weight: sp.Expr) -> tuple[float, ...]:
    """Those of a squared weight without parameters."""
    return tuple(map(float, SpectralNorm(weight, 1).weight_landmarks)) if weight.has(t) else ()


@cached
def _numerically(
    transform: sp.Expr, line: float, factor: sp.Expr, squared: bool, landmarks: tuple[float, ...]
) -> sp.Expr:
    log, weight = far_log(transform), _log_of_factor(factor)

    def logs(at: Array) -> Array:
        values = log(line + 2j * np.pi * at)
        return (2 * values.real if squared else values) + weight(at)

    scale = min(finest_scale([transform], line), 1)  # the factor changes on about that scale
    top = logs(np.append(scale * np.geomspace(0.01, 4, 5), beside(landmarks))).real.max()
    estimates = _estimates(lambda at: 2 * np.exp(logs(at) - top).real, scale, landmarks)
    return settled(estimates, transform, sp.exp(top))


def beside(landmarks: tuple[float, ...]) -> Array:
    """The frequencies just before and just after each."""
    return np.outer(landmarks, [1 - _BESIDE, 1 + _BESIDE]).ravel()


def far_log(transform: sp.Expr) -> Compiled:
    """`log_of`, with fewer digits where hypergeometric terms cancel: Arb is very slow far out."""
    if not transform.has(sp.hyper):
        return log_of(transform)
    far, near = (compile_log(tolerant(transform), z, cancellation=x) for x in _CANCELLATIONS)
    return lambda at: np.piecewise(at, [abs(at.imag) > _FAR], [far, near])


def _log_of_factor(factor: sp.Expr) -> Callable[[Array], Array]:
    """A series of cosines is summed as it stands: in logarithms each term would cost far more."""
    constant, waves = factor.as_coeff_add(t)
    series = [
        (float(size), float(wave.args[0] / t))
        for size, wave in (wave.as_coeff_Mul() for wave in waves)
        if isinstance(wave, sp.cos) and wave.args[0].as_coeff_Mul()[1] == t
    ]
    if not series or len(series) < len(waves):
        return compile_log(factor, t)
    return lambda at: np.log(
        float(constant) + 0j + sum(size * np.cos(speed * at) for size, speed in series)
    )


def window(shares: Array) -> Array:
    """A smooth step from 1 at 0 down to 0 at 1."""
    return erfc(_SHARPNESS * (shares - 0.5)) / 2


def _estimates(
    function: Callable[[Array], Array], scale: float, landmarks: tuple[float, ...]
) -> Iterator[Approximation]:
    """Of the integral over t > 0, from ever more of it. The windows start at the last landmark."""
    rule, nodes, terms = float_rule()._replace(tolerance=_RESOLUTION), np.empty(0), np.empty(0)
    start = max(landmarks, default=0)
    early = scale * 2.0 ** np.arange(-2, np.log2(start / scale) if start else -2)
    for octave in range(_OCTAVES):
        reach = max(scale, start) * 2.0**octave
        edges = start + reach * np.array([0.5, 0.7, 1] if octave else [0, *_WINDOWS])
        edges = edges if octave else np.union1d(edges, [0, *early, *landmarks])
        with np.errstate(under="ignore"):
            panels = refine(function, edges, rule, settled_size=abs(terms).sum())
        nodes = np.concatenate([nodes, *(panel.nodes for panel in panels)])
        terms = np.concatenate([terms, *(panel.weights * panel.values for panel in panels)])
        if octave > 2:
            yield without_window(partial(_under_window, terms, (nodes - start) / reach), nodes.size)


def _under_window(terms: Array, shares: Array, width: float) -> float:
    return float(terms @ window(shares / width))


def without_window(integral: Callable[[float], float], points: int) -> Approximation:
    """The limit of an integral, from its values under shares of the widest window."""
    values = [integral(share) for share in _WINDOWS[-2:]]
    if (error := abs(values[0] / values[1] - 1)) < TOLERANCE:
        return Approximation(values[1], error, points, extrapolated=False)
    with working_precision(30) as mp:
        table = mp.shanks([*map(mp.mpf, [*map(integral, _WINDOWS[:-2]), *values])], randomized=True)
    # Of the columns of Wynn's table, take the one whose last three entries agree best.
    ends = [[float(row[j]) for row in table[-3:]] for j in range(1, len(table[-3]), 2)]
    spreads = [(end[-1], sum(abs(a / b - 1) for a, b in pairwise(end))) for end in ends]
    return Approximation(*min(spreads, key=lambda found: found[1]), points, extrapolated=True)


def settled(
    estimates: Iterator[Approximation], transforms: sp.Basic, unit: sp.Expr = sp.S.One
) -> sp.Expr:
    """The best of the estimates for an integral of `transforms`, with the digits that are sure."""
    cost = next((work for kinds, work in _WORK_PER_POINT.items() if transforms.has(*kinds)), 1)
    least, best, earlier = np.inf, np.nan, np.inf
    with suppress(AccuracyError):  # quadrature gives no values so far out
        for value, error, points, extrapolated in estimates:
            # Where the window still cuts into the bulk, extrapolations can agree by chance.
            doubt = abs(earlier / value - 1) / 100 if extrapolated else 0
            least, best = min((least, best), (max(error, doubt), value))
            earlier, work = value, points * cost
            if least < (_GOOD_ENOUGH if work >= _PATIENCE else TOLERANCE) or work >= _MAX_WORK:
                break
    if not least < _LARGEST_ERROR:
        raise AccuracyError("The integral for its constant converges too slowly to be computed.")
    return sp.Float(best * unit, int(-np.log10(max(least, TOLERANCE / 10))))


def _closed(spectra: Spectra, integrand: sp.Expr, line: sp.Expr) -> sp.Expr | None:
    """A closed form that needs no further assumption about the parameters."""
    region, closed = spectra.on.region.copy(), None
    with suppress(AssumptionError):
        closed = attempt(
            _CLOSED_FORM_SECONDS, lambda: line_integral(integrand, line, region), "a closed form"
        )
    if closed is None or closed.has(sp.I, sp.meijerg, sp.hyper, sp.Piecewise):
        return None
    return factored(closed) if region.conditions == spectra.on.region.conditions else None
