"""ζ₁ = Var h_k(Y): whether it converges, and otherwise how it grows.

With H = w²·conj M f/M φ, the function h_k is y^(c-1) times the Fourier integral of H over [-k, k]
at s = log y, and E h_k² weighs its square with G(s) = y^(2c-1)·g(y). A wave of H that turns like
exp(-2πits) puts a spike at s, which counts only if G(s) > 0. The sharp cut-off adds a ripple of
the size H(k) everywhere.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import k, t, z
from mellinsym.display import Math
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import raised, safely
from mellinsym.theory.asymptotics.constants import over_line
from mellinsym.theory.asymptotics.spectra import Spectra, Trend, is_steep, slope
from mellinsym.theory.quantities.integrands import LAMBDA, Integrand
from mellinsym.transforms import (
    LINEAR,
    LINEAR_LOG,
    LOG,
    LOG_LOG,
    Branch,
    Source,
    Wave,
    derived_terms,
)

ZETA_1 = Math(r"\zeta_1(k)", "ζ₁(k)")
H_K = Math("h_k", "h_k")
_GAIN = Math(r"H = w^2\,\overline{\mathcal{M}_c[f]}/\mathcal{M}_c[\varphi]", "H = w²·conj M f/M φ")
_FAST_RIPPLE = Math(r"H(k)/(\log H)'(k)", "H(k)/(log H)'(k)")
_OBSERVED = Integrand(signal=1, error=1, weight=0)
_HARMONICS = 40  # the largest, among which to look for a spike where G is positive


class Linear(NamedTuple):
    """Whether ζ₁ is `bounded`. If not, `term` derives its growth; if so, what the ripple adds."""

    bounded: bool
    term: Callable[[], Wave] | None = None


def linear_part(spectra: Spectra) -> Linear:
    """How ζ₁ behaves, where E Y^(2c-2) is finite."""
    size, on = spectra.size(LAMBDA), spectra.on
    steep = is_steep(size, on)
    if not spectra.diverges(LAMBDA):
        # Where G is unbounded, it may still meet a spike that is only just square-integrable.
        if not steep and spectra.diverges(_OBSERVED) and _excess(spectra) >= 0:
            raise _no_formula("the observations' density is unbounded at a spike of h")
        return Linear(True)
    if steep:
        return Linear(False, partial(_steep_growth, spectra))
    waves = spectra.oscillation(LAMBDA)
    if not all(wave.is_known for wave in waves.above + waves.below):
        raise _no_formula("a transform has no leading term")
    chirps = {(p.phase + q.phase)[LINEAR_LOG] for p, q in product(waves.above, waves.below)}
    if all(on.is_zero(chirp) for chirp in chirps):
        return _with_spikes(spectra)
    if len(chirps) > 1:
        raise _no_formula("the waves of the transforms change their speeds differently")
    return _with_chirp(spectra, *chirps)


def _excess(spectra: Spectra) -> int:
    """The sign of the power of k in the integral of a squared spike against a power in G."""
    return spectra.on.sign(spectra.size(LAMBDA)[LOG] + 2 + spectra.size(_OBSERVED)[LOG])


def _gain(spectra: Spectra) -> Wave:
    """H, where it is a single wave."""
    if not spectra.oscillation(LAMBDA).is_constant:
        raise _no_formula("it oscillates in k")
    gain = spectra.w * spectra.f.largest[0].conjugate() * spectra.phi.largest[0] ** -1
    if not gain.is_known:
        raise _no_formula("a transform has no leading term")
    return gain


def _steep_growth(spectra: Spectra) -> Wave:
    gain, on = _gain(spectra), spectra.on
    scale, rate = gain.size.first(on)
    speed, chirp = scale.compare(LINEAR, on), gain.phase[LINEAR_LOG]
    if speed > 0 or (not on.is_zero(chirp) and (speed == 0 or _reach(spectra, chirp) is None)):
        return _fast_ripple(spectra)
    if not on.is_zero(chirp):
        raise _no_formula("the tails of the observations decide it")
    if speed < 0:
        return _spikes(spectra)
    return _ripple(spectra, gain, sp.exp(-rate * t) / rate)


def _fast_ripple(spectra: Spectra) -> Wave:
    """The ripple H(k)/(log H)'(k), where that derivative grows."""
    gain, on = _gain(spectra), spectra.on
    faster = gain.size.first(on)[0].compare(LINEAR_LOG, on) > 0
    term = Wave(2 * gain.amplitude**2 * spectra.moment, gain.size * 2)
    term *= slope(gain.size if faster else gain.phase, on) ** -2
    reason = ("by parts, ", H_K, " is a ripple of the size ", _FAST_RIPPLE, ", with ", _GAIN)
    spectra.note(lambda: Trend(term).at(k), reason, ZETA_1)
    return term


def _ripple(spectra: Spectra, gain: Wave, smoothing: sp.Expr) -> Wave:
    """2|H(k)|²·∫ G(s)/|(log H)' + 2πis|² ds, as an integral of M g against `smoothing`."""
    constant = _density_at(spectra, [(-gain.phase[LINEAR] / (2 * sp.pi), sp.S.One)], smoothing)
    term = Wave(gain.amplitude**2 * constant, gain.size * 2)
    reason = ("by parts, ", H_K, " is a ripple as large as ", _GAIN, " at t = k")
    spectra.note(lambda: Trend(term).at(k), reason, ZETA_1)
    return term


def _density_at(
    spectra: Spectra, spikes: list[tuple[sp.Expr, sp.Expr]], smoothing: sp.Expr = sp.S.One
) -> sp.Expr:
    """The sum of G at some positions, each with its weight, by the inversion formula."""
    line = spectra.on.put(2 * spectra.c - 1)
    shift = sp.Add(*(weight * sp.exp(sp.expand_mul(at)) ** (line - z) for at, weight in spikes))
    return over_line(spectra, spectra.transform() * shift, line, smoothing, squared=False)


def _reach(spectra: Spectra, chirp: sp.Expr) -> sp.Expr | None:
    """The p ≤ 1 with G ≈ t**-p where H, turning like -chirp·t·log t, is stationary; else None."""
    side = spectra.on.sign(chirp)
    powers = [side * chirp * margin / (2 * sp.pi) for margin in spectra.margins[side > 0]]
    low = [power for power in powers if spectra.on.sign(power - 1) <= 0]
    return spectra.on.region.least(low) if low else None


def _with_chirp(spectra: Spectra, chirp: sp.Expr) -> Linear:
    """H turns ever faster, so that its frequency t matters only far out, at s ≈ ±log t."""
    size, on = spectra.size(LAMBDA), spectra.on
    reach, ripple = _reach(spectra, chirp), (size + {LOG_LOG: -2}).sign(on)
    if ripple > 0:
        tails = partial(_refused, "the tails of the observations decide it")
        return Linear(False, partial(_fast_ripple, spectra) if reach is None else tails)
    if ripple < 0 and (reach is None or on.sign(size[LOG] - reach + 1) < 0):
        return Linear(True)
    raise _no_formula("the tails of the observations decide it")


def _with_spikes(spectra: Spectra) -> Linear:
    """H is a power times waves of steady speeds."""
    on, size = spectra.on, spectra.size(LAMBDA)
    if next(_inner_harmonics(spectra), None):
        return Linear(False, partial(_spikes, spectra))
    # G vanishes at every large spike: they stand on an edge of the support, or outside it.
    growth, ripple = size.sign(on), partial(_edge_ripple, spectra)
    if _has_smaller_spikes(spectra) or size[LOG_LOG] != 0:
        if growth > 0:
            return Linear(False, partial(_refused, "smaller spikes may decide it"))
        raise _no_formula("singularities of several orders compete")
    flat = on.sign(-spectra.size(_OBSERVED)[LOG] - 2)  # at an edge, G is like |s|**(order - 1)
    if flat > 0:
        return Linear(growth <= 0, ripple if growth >= 0 else None)
    if (excess := _excess(spectra)) < 0:
        return Linear(True)
    if growth <= 0 and not next(_inner_harmonics(spectra, with_edges=True), None):
        return Linear(True, ripple if growth == 0 else None)
    if flat == 0 and growth >= 0:
        return Linear(False, partial(_edge_logarithm, spectra))
    if excess > 0:
        return Linear(False, partial(_refused, "the shape of a spike on the edge decides it"))
    raise _no_formula("it is on the border between bounded and logarithmic")


def _edge_ripple(spectra: Spectra) -> Wave:
    return _ripple(spectra, _gain(spectra), -t)


def _edge(spectra: Spectra) -> sp.Expr:
    """The g with G ~ g·|s|**(order - 1) inside the edge."""
    line = 2 * spectra.c - 1
    f, phi = (
        derived_terms(law.source, line, spectra.on).largest[0]
        for law in (spectra.signal, spectra.error)
    )
    order = -(f * phi).size[LOG]
    return abs((f * phi).amplitude) * raised(2 * sp.pi, order) / safely(sp.gamma, order)


def _edge_logarithm(spectra: Spectra) -> Wave:
    """The squared ripple is H(k)²/2π²s² in the mean, against G ~ g·|s| from |s| = 1/k on."""
    gain = _gain(spectra)
    term = Wave(gain.amplitude**2 * _edge(spectra) / (2 * sp.pi**2), gain.size * 2 + {LOG_LOG: 1})
    reason = ("the ripple of ", H_K, ", against a density that rises linearly from the edge")
    spectra.note(lambda: Trend(term).at(k), reason, ZETA_1)
    return term


def _has_smaller_spikes(spectra: Spectra) -> bool:
    """Whether a transform has a smaller power of t that comes from another breakpoint."""
    for found in (spectra.f, spectra.phi):
        slow = [term for term in found.terms if not term.size.without(LOG, LOG_LOG)]
        gaps = ([term.phase[LINEAR] - top.phase[LINEAR] for top in found.largest] for term in slow)
        if not slow or not all(any(map(spectra.on.is_zero, row)) for row in gaps):
            return True
    return False


def _spikes(spectra: Spectra) -> Wave:
    """Λ, with each harmonic of H weighed by G at its spike."""
    if spectra.diverges(_OBSERVED):
        raise _no_formula("the observations' density is not continuous at a spike of h")
    if not (inner := list(_inner_harmonics(spectra, None))):
        raise _no_formula("its spikes stand on the edge of the support")
    term = spectra.trend_of_integral(LAMBDA) * _density_at(spectra, inner)
    reason = (H_K, " gathers in spikes, and by Plancherel each has its share of Λ")
    spectra.note(lambda: Trend(term).at(k), reason, ZETA_1)
    return term


def _inner_harmonics(
    spectra: Spectra, most: int | None = _HARMONICS, with_edges: bool = False
) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """The position and squared amplitude of each spike inside the support of the observations."""
    on = spectra.on
    supports = (_support(on.put(law.source), on) for law in (spectra.signal, spectra.error))
    intervals = _added(*supports)
    for speed, power in spectra.oscillation(LAMBDA).quotient_harmonics()[:most]:
        position = sp.expand_mul(-speed / (2 * sp.pi))
        gaps = ((position - lower, upper - position) for lower, upper in intervals)
        if any(all(gap == sp.oo or on.sign(gap) + with_edges > 0 for gap in both) for both in gaps):
            yield position, power


Intervals = list[tuple[sp.Expr, sp.Expr]]


def _support(source: Source, on: Branch) -> Intervals:
    """Where the logarithm of the variable has a positive density."""
    if source.pieces:
        return [
            (-sp.oo if p.lower == 0 else sp.log(p.lower), sp.log(p.upper)) for p in source.pieces
        ]
    if source.components:
        return [interval for part, _ in source.components for interval in _support(part, on)]
    total = [(sp.log(source.scale),) * 2]
    for factor, power in source.factors:
        side = on.sign(power)
        ends = [
            [side * e if e.is_infinite else power * e for e in both][::side]
            for both in _support(factor, on)
        ]
        total = _added(total, [(lower, upper) for lower, upper in ends])
    return total


def _added(first: Intervals, second: Intervals) -> Intervals:
    def plus(a: sp.Expr, b: sp.Expr) -> sp.Expr:
        return a if a.is_infinite else b if b.is_infinite else a + b

    return [(plus(a[0], b[0]), plus(a[1], b[1])) for a, b in product(first, second)]


def _refused(cause: str) -> Wave:
    raise _no_formula(cause)


def _no_formula(cause: str) -> AssumptionError:
    return AssumptionError(f"The linear part ζ₁ of the variance has no formula here: {cause}.")
