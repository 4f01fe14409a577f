"""A proof that a sum has no zero on a line: by its leading terms beyond some t, by balls below."""

from collections.abc import Iterator
from dataclasses import replace

import flint
import numpy as np
import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AssumptionError
from mellinsym.numerics import compile_balls
from mellinsym.transforms.line.decay.branches import Branch
from mellinsym.transforms.line.decay.stirling import terms_of_formula
from mellinsym.transforms.line.decay.terms import LINEAR, LOG, SQUARE, Wave, dominant
from mellinsym.transforms.line.decay.torus import least_modulus
from mellinsym.transforms.summands import Summand, collected, linear, summands

_STARTS = 2.0 ** np.arange(-4, 24, 0.5)  # the frequencies from which the leading terms may rule
_MARGIN = 0.999  # for the rounding of the bounds, which are taken in float64
_MAX_BALLS = 30_000  # about a second
_NARROWEST = 1e-9  # relative to t; a ball so small that holds 0 is next to a zero
_BITS = 64
_SAMPLES = 4000  # at which a real function is tried for a change of sign


def enclosed_verdict(terms: list[Summand], c: sp.Expr) -> bool | None:
    """Whether a sum of gamma ratios, in numbers, has a zero with t > 0; None if undecided."""
    factors = (factor for term in terms for factor in sp.Mul.make_args(term.other))
    if not all(factor == 1 or linear(factor.as_base_exp()[0]) for factor in factors):
        return None
    waves = [terms_of_formula(term.expr, c, Branch())[0] for term in terms]
    try:
        largest = dominant(waves, Branch())
    except AssumptionError:
        return None
    leader = next(term for term, wave in zip(terms, waves, strict=True) if _same(wave, largest[0]))
    start = _start_of_rule(terms, waves, largest, terms.index(leader), float(c))
    # Without the leader's size and turning, balls stay small over far longer intervals.
    ratios = [_without(term, leader) for term in terms]
    if start is not None and _excludes_zero(sp.Add(*ratios), c, start):
        return False
    return _changes_sign(terms, c, start) or None


def _same(first: Wave, second: Wave) -> bool:
    return not (first.size - second.size).sign(Branch())


def _without(term: Summand, leader: Summand) -> sp.Expr:
    gammas = term.gammas.copy()
    gammas.subtract(leader.gammas)
    rest = replace(term, base=sp.S.One, gaussian=sp.S.Zero, gammas=gammas).expr
    return rest * sp.exp(
        z * sp.log(term.base / leader.base) + (term.gaussian - leader.gaussian) * z**2
    )


def _start_of_rule(
    terms: list[Summand], waves: list[Wave], largest: list[Wave], leader: int, c: float
) -> float | None:
    """A t beyond which the largest waves outweigh their own errors and all the others."""
    bounds = [list(_error_bounds(term, c)) for term in terms]
    valid = max((start for part in bounds for _, start in part), default=0) <= _STARTS
    errors = [sum(constant for constant, _ in part) / _STARTS for part in bounds]
    total = np.zeros(_STARTS.shape)
    for index, wave in enumerate(waves):
        if index == leader:  # the sum is divided by its error, which so falls on the others
            continue
        gap = wave.size - largest[0].size
        square, steady, power = (float(gap[monomial]) for monomial in (SQUARE, LINEAR, LOG))
        valid &= 2 * square * _STARTS + steady + max(power, 0) / _STARTS <= 0  # it falls for good
        log_size = square * _STARTS**2 + steady * _STARTS + power * np.log(_STARTS)
        log_amplitude = float(sp.log(abs(wave.amplitude)).evalf())  # it may be beyond float64
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            total += np.exp(log_amplitude + log_size + errors[index] + errors[leader])
            total -= np.exp(log_amplitude) if _same(wave, largest[0]) else 0
    ruled = _STARTS[valid & (total < _MARGIN * least_modulus(largest))]
    return float(ruled[0]) if ruled.size else None


def _error_bounds(term: Summand, c: float) -> Iterator[tuple[float, float]]:
    """(C, T) for each factor: its logarithm is within C/t of its leading term's, for t ≥ T."""
    for argument, count in term.gammas.items():
        # Stirling's series stops with an error below 1/y at a + iy, for y ≥ |a|; DLMF 5.11(ii).
        slope = 2 * np.pi * abs(float(argument.diff(z)))
        a = abs(float(argument.xreplace({z: c})))
        yield abs(count) * (a**2 + a + 1) / slope, 2 * a / slope
    for factor in sp.Mul.make_args(term.rational) + sp.Mul.make_args(term.other):
        base, exponent = factor.as_base_exp()
        if base.has(z):  # a polynomial; |log(1 + u)| ≤ 2|u| for |u| ≤ 1/2
            roots = np.roots([float(value) for value in base.as_poly(z).all_coeffs()])
            distances = abs(roots - c) / (2 * np.pi * _MARGIN)
            yield 2 * abs(float(exponent)) * distances.sum(), 2 * distances.max()


def _excludes_zero(expr: sp.Expr, c: sp.Expr, up_to: float) -> bool:
    """Whether balls that cover 0 ≤ t ≤ up_to all have values clear of 0."""
    along = compile_balls(expr.xreplace({z: c + 2 * sp.pi * sp.I * z}), z)
    reached, width = 0.0, _STARTS[0]
    with flint.ctx.workprec(_BITS):
        for _ in range(_MAX_BALLS):
            value = along(flint.acb(flint.arb(reached).union(reached + width)))
            if value.is_finite() and not value.contains(0):
                reached, width = reached + width, 1.25 * width
            else:
                width /= 2
            if reached >= up_to or width < _NARROWEST * max(reached, 1):
                break
    return reached >= up_to


def _changes_sign(terms: list[Summand], c: sp.Expr, up_to: float | None) -> bool:
    """Whether the sum is real on the line, but for a common factor, and takes both signs."""
    logs = sorted((sp.log(term.base) + 2 * c * term.gaussian for term in terms), key=float)
    common = replace(terms[0], base=sp.exp((logs[0] + logs[-1]) / 2), gaussian=sp.S.Zero)
    centred = sp.Add(*(_without(term, common) / terms[0].rational for term in terms))
    if logs[0] == logs[-1] or collected(summands(centred - centred.xreplace({z: 2 * c - z}))):
        return False
    along = compile_balls(centred.xreplace({z: c + 2 * sp.pi * sp.I * z}), z)
    reach = up_to or _SAMPLES / (20 * float(logs[-1] - logs[0]))
    with flint.ctx.workprec(_BITS):
        values = [along(flint.acb(at)).real for at in np.linspace(0, reach, _SAMPLES)]
    return any(value > 0 for value in values) and any(value < 0 for value in values)
