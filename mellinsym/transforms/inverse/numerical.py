"""The inverse transform by quadrature up a vertical line.

Each point takes a line near its saddle point, where least cancels. The line is climbed an octave at
a time. The transform is resolved there with its oscillation taken out, so the cost of its values
grows only with the logarithm of the height, even next to a kink.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import sympy as sp
from numpy.polynomial.legendre import legval
from scipy.special import erfc, expit

from mellinsym.abc import z
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import (
    Array,
    Compiled,
    Panel,
    compile_log,
    exclusive,
    float_rule,
    panel,
    progress,
    refine,
)
from mellinsym.symbolic import Region, cached
from mellinsym.transforms.inverse.integrals.ratio import reflected
from mellinsym.transforms.inverse.integrals.singularities import next_pole
from mellinsym.transforms.inverse.integrals.standard_form import (
    in_standard_functions,
    standard_terms,
)
from mellinsym.transforms.quadrature.mellin_integral import tolerant
from mellinsym.transforms.strip import Strip
from mellinsym.transforms.summands import Summand, linear, summands

_TOLERANCE = 1e-11  # of the integral of the integrand's modulus
_LIMIT_TOLERANCE = 1e-9  # the same at a kink itself, where extrapolation magnifies rounding
_FEW_DIGITS = 1e-4  # a value this far below that integral has lost too much to cancellation
_NOISE = 3e-14  # of log Γ(z) in float64, per unit of |z|
_MOST_NOISE = 1e-9  # beyond this, the values come from ball arithmetic
_LOSS = np.log(30)  # by which a point's line may be worse than its best, so that points share lines
_LOG_UNDERFLOW = -800.0
_NEAREST, _FARTHEST = -5, 50  # the lines lie from 2**-5 to 2**50 off the strip's edge
_FARTHEST_SPECIAL = 8  # other functions than Γ are slow at high order
_FIRST_HEIGHT = 8.0  # removable poles of single terms are harmless above this
_CLIMBS = 14  # octaves over which a rising modulus is followed, in choosing a line
_LEAST_RISE = 0.1  # of its logarithm, in one of them
_SHARPEST = 200  # the height of a Gaussian peak in its own widths, beyond which nodes may miss it
_OCTAVES = 56
_DIVERGENT = 1 - 1e-6  # the ratio of successive octaves from which their sum is infinite
_MAX_PANELS = 128  # in one octave
_MAX_TURN = 24.0  # the radians over which the Gauss rule integrates a wave to full accuracy
_BLOCK = 2**20  # exponentials that are held in memory at once


class _Wave(NamedTuple):
    """The terms of a transform that turn like kink**z far up the line, over that factor."""

    expr: sp.Expr
    log_kink: float
    """Their inverse may have a kink there."""
    chirps: bool
    """Whether they turn ever faster instead, as the transform of an oscillating function does."""


@progress("the numerical inverse")
def numerical_inverse(transform: sp.Expr, strip: Strip, points: Array) -> tuple[Array, Array]:
    """(1/2πi) ∫ `transform` · x^-z dz at the positive `points`, and where it has few digits.

    At a jump this is the mean of the two sides. A value that drowns in rounding error is 0.
    """
    values, sizes = _in_strip(transform, strip, np.log(points))
    few = abs(values) < _FEW_DIGITS * sizes
    # A better line may lie beyond the ends that were given.
    if few.any() and (wider := _widened(transform, strip)) != strip:
        values[few], sizes[few] = _in_strip(transform, wider, np.log(points[few]))
    return np.where(abs(values) > _TOLERANCE * sizes, values, 0), abs(values) < _FEW_DIGITS * sizes


def _in_strip(transform: sp.Expr, strip: Strip, logs: Array) -> tuple[Array, Array]:
    """The values at x = exp(logs), and the integrals of the integrand's modulus."""
    log = compile_log(tolerant(transform), z)
    waves, height, special, may_rise = _structure(transform)
    found = np.zeros((2, len(logs)))
    sizes = partial(_sizes, log, may_rise)
    for c, top, chosen in _lines(sizes, strip, logs, _FARTHEST_SPECIAL if special else _FARTHEST):
        v = logs[chosen]
        total, _, size, *_ = _stretch(log, c, top, (0.0, _FIRST_HEIGHT), v, 0.0)
        for wave in waves:
            total += _tail(wave, c, top, height, v, size)
        with np.errstate(under="ignore", over="ignore"):
            scale = np.exp(top - c * v) / np.pi
            found[:, chosen] = total * scale, size * scale
    return found[0], found[1]


@cached
def _widened(transform: sp.Expr, strip: Strip) -> Strip:
    """`strip` out to the next poles, where those can be found."""
    ends, terms = list(strip), standard_terms(transform)
    for index, side in enumerate((-1, 1)):
        with suppress(AssumptionError):
            if not ends[index].is_infinite:
                ends[index] = next_pole(terms, strip.inside, side, Region())
    return Strip(*ends)


@lru_cache(maxsize=128)
@exclusive
def _structure(transform: sp.Expr) -> tuple[list[_Wave], float, bool, bool]:
    """The waves, the height of the highest peak, and whether there are special functions.

    Last, whether the modulus may rise far up a line: by those, or by a reciprocal gamma.
    """
    terms, groups = summands(in_standard_functions(transform)), defaultdict(list)
    for term in terms:
        chirps = sum(count * argument.coeff(z) for argument, count in term.gammas.items()) != 0
        speed = sp.S.Zero if chirps else _speed(term)
        slow = replace(term, base=sp.S.One).expr * sp.exp(-speed * z)
        # A series may hold a fast oscillation, whose slow rise the other terms would hide.
        series = frozenset(term.other.atoms(sp.hyper, sp.meijerg) if chirps else ())
        groups[float(sp.log(term.base) + speed), chirps, series].append(slow)
    waves = [_Wave(tolerant(sp.Add(*parts)), *key[:2]) for key, parts in groups.items()]
    height = max([_highest_singularity(transform), *map(_gaussian_peak, terms)])
    special = any(term.other != 1 for term in terms)
    reciprocal = any(wave.chirps for wave in waves) and any(-term.gammas for term in terms)
    return waves, height, special, special or reciprocal


def _highest_singularity(transform: sp.Expr) -> float:
    """Im z up to which a rational part vanishes, or as a function's argument reaches ±i."""
    sums = transform.atoms(sp.Add)
    for node in transform.atoms(sp.Function):
        w = node.args[0]
        if isinstance(w, sp.Expr) and (node.func in (sp.atan, sp.acot) or not w.is_polynomial(z)):
            sums.add(1 + w**2)
    rational = (node for node in sums if node.is_rational_function(z) and not linear(node))
    tops = (sp.Poly(node.as_numer_denom()[0], z).all_coeffs() for node in rational)
    roots = (np.roots([complex(c) for c in coefficients]) for coefficients in tops)
    return max((abs(found.imag).max(initial=0) for found in roots), default=0)


def _gaussian_peak(term: Summand) -> float:
    """Im z at which a Gaussian overcomes the growth of the sines beside it."""
    if term.gaussian == 0 or term.other == 1 or not (q := float(term.gaussian)) > 0:
        return 0.0
    gammas = reflected(term).gammas
    growth = -np.pi / 2 * float(sum(n * abs(w.coeff(z)) for w, n in gammas.items()))
    if growth / (2 * np.sqrt(q)) > _SHARPEST:
        raise AccuracyError("The function oscillates too fast in log x for the numerical inverse.")
    return growth / (2 * q)


def _speed(term: Summand) -> sp.Expr:
    """How fast `term`'s functions turn far up the line.

    For gammas this is Stirling's formula. γ(z, a) and Γ(z, a) go with a**z, and erfc with exp(-z²).
    """
    logs = [n * a.coeff(z) * sp.log(abs(a.coeff(z))) for a, n in term.gammas.items()]
    for function, power in (factor.as_base_exp() for factor in sp.Mul.make_args(term.other)):
        if isinstance(function, sp.lowergamma | sp.uppergamma | sp.erfc):
            first, *end = function.args
            if (line := linear(first)) and not sp.Tuple(power, *end).has(z):
                logs.append(power * line[0] * (sp.log(*end) if end else -2 * line[1]))
    return sp.Add(*logs)


def _sizes(log: Compiled, may_rise: bool, lines: Array) -> Array:
    """The largest log |transform| on each line.

    It is next to the real axis if the function is positive, and may be far up if it oscillates.
    """
    # At two heights, since one may be near a zero.
    tops = log(lines[:, None] + np.array([0.03j, 0.7j])).real.max(axis=1)
    rising, heights = np.flatnonzero(np.isfinite(tops) & may_rise), 1 + abs(lines) / 4
    for octave in range(_CLIMBS):
        if not len(rising):
            break
        found = log(lines[rising] + 1j * heights[rising] * 2**octave).real
        higher = found > tops[rising] + _LEAST_RISE
        tops[rising := rising[higher]] = found[higher]
    return tops


def _lines(
    sizes: Callable[[Array], Array], strip: Strip, logs: Array, farthest: int
) -> Iterator[tuple[float, float, Array]]:
    """Lines, each with log |transform| on it and the points it serves. The rest underflow."""
    lines = _first_lines(float(strip.lower), float(strip.upper), farthest)
    tops = sizes(lines)
    lines, tops = lines[np.isfinite(tops)], tops[np.isfinite(tops)]
    if not len(lines):
        return
    while True:
        # The logarithm allows for the width of the integrand, which grows with the distance.
        costs = (tops + np.log1p(abs(lines)))[:, None] - np.outer(lines, logs)
        best, losses = costs.argmin(axis=0), costs - costs.min(axis=0)
        alive = (costs.min(axis=0) > _LOG_UNDERFLOW) & (abs(lines[best]) < 0.9 * 2.0**_FARTHEST)
        # Where the sizes bend sharply, a much better line may lie between two of these.
        slopes, widths = np.diff(tops) / np.diff(lines), np.diff(lines)
        bends = np.pad(np.diff(slopes), 1, "edge")
        near = np.isin(np.arange(len(widths)), [best[alive], best[alive] - 1])
        coarse = near & (widths * np.maximum(bends[:-1], bends[1:]) > 4 * _LOSS)
        if not coarse.any():
            break
        middles = (lines[:-1] + widths / 2)[coarse]
        order = np.argsort(lines := np.append(lines, middles))
        lines, tops = lines[order], np.append(tops, sizes(middles))[order]
    while alive.any():
        served = (losses < _LOSS) & alive
        index = np.lexsort(((losses * served).sum(axis=1), -served.sum(axis=1)))[0]
        yield lines[index], tops[index], served[index]
        alive &= ~served[index]


def _first_lines(lower: float, upper: float, farthest: int) -> Array:
    distances = 2.0 ** np.arange(_NEAREST, farthest + 1)
    if np.isfinite(lower) and np.isfinite(upper):
        reach = np.log(max(upper - lower, 1) / distances[0])
        return lower + (upper - lower) * expit(np.linspace(-reach, reach, 2 * int(reach) + 1))
    if np.isfinite(lower) or np.isfinite(upper):
        return lower + distances if np.isfinite(lower) else upper - distances[::-1]
    return np.concatenate([-distances[distances >= 1][::-1], [0], distances[distances >= 1]])


def _tail(wave: _Wave, c: float, top: float, height: float, logs: Array, size: float) -> Array:
    """One wave's integral above the first stretch.

    Faded out over ever higher octaves, it converges like a Gaussian once it has turned often
    enough. At the kink itself it does not turn, and converges like a sum of geometric sequences.
    """
    log, v, top = compile_log(wave.expr, z), logs - wave.log_kink, top - c * wave.log_kink
    v[at_kink := abs(v) <= 2 * np.finfo(float).eps * abs(logs)] = 0
    sums, values, waiting = np.zeros(len(v)), np.zeros(len(v)), np.arange(len(v))
    history: list[Array] = []
    start, before = _FIRST_HEIGHT, np.inf
    for _ in range(_OCTAVES):
        try:
            found = _stretch(log, c, top, (start, 2 * start), v[waiting], size)
        except AccuracyError:  # which names x over the kink
            raise _unresolved(logs[waiting[0]]) from None
        whole, faded, added, speed, rises = found
        values[waiting], size = sums[waiting] + faded, size + added
        sums[waiting] += whole
        history.append(values.copy())
        start *= 2
        if start > 8 * height and added <= _TOLERANCE * size and not (wave.chirps and rises):
            values[waiting] = sums[waiting]
            return values
        if start > 8 * height and len(history) > 1:
            settled = abs(history[-1] - history[-2])[waiting] <= _TOLERANCE * size
            if wave.chirps:  # most comes from the height at which it turns as x^z does
                settled &= (v[waiting] - speed) * (speed - before) < 0
            for place in np.flatnonzero(at_kink[waiting] & ~settled):
                limit = _limit(np.array(history)[:, waiting[place]], _LIMIT_TOLERANCE * size)
                if limit is not None:
                    values[waiting[place]], settled[place] = limit, True
            if not len(waiting := waiting[~settled]):
                return values
        before = speed
    steps = np.diff(np.array(history)[-_OCTAVES // 4 :, waiting], axis=0)
    if not (at_kink[waiting] & (steps[1:] / steps[:-1] > _DIVERGENT).all(axis=0)).all():
        raise _unresolved(logs[waiting[0]])
    values[waiting] = np.inf * steps[-1]
    return values


def _limit(sequence: Array, tolerance: float) -> float | None:
    """The limit by Wynn's epsilon algorithm, if the sequence converges and that has settled."""
    steps = abs(np.diff(sequence[-3:]))
    if steps[-1] >= steps[0]:
        return None
    previous, column = np.zeros(len(sequence) + 1), sequence
    with np.errstate(all="ignore"):
        while len(column) > 4:
            for _ in range(2):
                previous, column = column, previous[1:-1] + 1 / np.diff(column)
            if np.ptp(column[-3:]) <= tolerance:
                return float(column[-1])
    return None


def _stretch(
    log: Compiled, c: float, top: float, ends: tuple[float, float], logs: Array, size: float
) -> tuple[Array, Array, float, float, bool]:
    """Re ∫ exp(log(c + iy) - top - iy·logs) dy between `ends`, whole and fading out.

    Then the integral of the modulus, the speed at which the transform turns, and whether its
    modulus rises. Errors are judged against that integral plus `size`.
    """
    start, end = ends
    probes = c + 1j * np.linspace(start, end, 5)[1:4]
    nudge = 1e-3 + 1e-15 * end
    with np.errstate(invalid="ignore"):
        turns = np.diff((probed := log(probes[:, None] + [0, 1j * nudge])).imag).ravel()
    speed = float(np.median(np.angle(np.exp(1j * turns)))) / nudge

    def slow(y: Array) -> Array:
        with np.errstate(under="ignore"):
            return np.exp(log(c + 1j * (start + y)) - top - 1j * speed * y)

    noise = min(_NOISE * (abs(c) + end), _MOST_NOISE)
    rule = float_rule()._replace(tolerance=max(_TOLERANCE, noise))
    try:
        panels = refine(slow, [0.0, end - start], rule, _MAX_PANELS, size)
    except AccuracyError:
        raise _unresolved(logs[0]) from None
    added = sum(part.weights @ abs(part.values) for part in panels)
    sums = np.zeros((len(logs), 2), complex)
    if added > np.finfo(float).eps * size:
        # The polynomials through the panels stand in for the transform at the many more nodes.
        density = max(abs(logs - speed).max() / _MAX_TURN, 4 / (end - start))
        if density * (end - start) > _BLOCK:
            raise _unresolved(logs[0])
        y, terms = np.hstack([_resampled(part, density) for part in panels])
        weighed = terms[:, None] * np.c_[y * 0 + 1, erfc(10 * y.real / (end - start) - 5) / 2]
        for block in np.array_split(np.arange(len(logs)), 1 + len(logs) * len(y) // _BLOCK):
            sums[block] = np.exp(np.outer(1j * (speed - logs[block]), y)) @ weighed
    whole, faded = (sums.T * np.exp(-1j * logs * start)).real
    return whole, faded, added, speed, probed[-1, 0].real > probed[0, 0].real + _LEAST_RISE


def _resampled(part: Panel, density: float) -> Array:
    """Nodes, and weights times values, on `density` panels to the unit."""
    rule, width = float_rule(), part.upper - part.lower
    edges = np.linspace(-1, 1, 2 + int(max(1, density * width)))
    series = rule.coefficients(part.values)
    fine = panel(lambda nodes: legval(nodes, series), edges[:-1], edges[1:], rule)
    nodes = part.lower + (fine.nodes + 1) * width / 2
    return np.array([nodes.ravel(), (fine.weights * fine.values).ravel() * width / 2])


def _unresolved(log_point: float) -> AccuracyError:
    return AccuracyError(
        f"The numerical inverse did not converge at x = {np.exp(log_point):.12g}: the function "
        "oscillates too fast there, or has a jump or kink too near to resolve."
    )
