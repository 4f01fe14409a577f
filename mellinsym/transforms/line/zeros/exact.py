"""The zeros with t > 0 of a product of known functions and one sum of exponentials."""

from fractions import Fraction
from math import lcm
from typing import NamedTuple

import flint
import sympy as sp

from mellinsym.abc import z
from mellinsym.symbolic import expanded_logs, number_sign, opened, raised
from mellinsym.transforms.line.decay.branches import Branch
from mellinsym.transforms.summands import Summand, linear

_MAX_DEGREE = 400  # of a polynomial on the unit circle; beyond it, its roots take seconds
_BITS = 256
_DIGITS = 60
_SAME_RATIO = 1e-12  # frequencies this near to a simple ratio are tested for it exactly


class Zeros(NamedTuple):
    """The t = first + j·period for j = 0, 1, ...; a single one if the period is 0.

    Zeros that exist, but have no formula, have None for `first`.
    """

    first: sp.Expr | None = None
    period: sp.Expr = sp.S.Zero


def exact_zeros(terms: list[Summand], c: sp.Expr, on: Branch) -> list[Zeros] | None:
    """All zeros of a sum on the line but that at t = 0; None if they are not known."""
    first = terms[0]
    shapes = {(term.gaussian, frozenset(term.gammas.items()), term.other) for term in terms}
    ratios = [term.coefficient * term.rational / first.rational for term in terms]
    ratios = [sp.cancel(ratio) if ratio.has(z) else ratio for ratio in ratios]
    if len(shapes) > 1 or any(ratio.has(z) for ratio in ratios):
        return None
    factors = sp.Mul.make_args(sp.numer(first.rational) * first.other)
    found = [zeros_of_factor(factor, c, on) for factor in factors]
    if len(terms) > 1:
        sizes = [ratio * raised(term.base, c) for ratio, term in zip(ratios, terms, strict=True)]
        found.append(_of_exponential_sum(sizes, [term.base / first.base for term in terms], on))
    return None if None in found else [zeros for part in found for zeros in part or ()]


def zeros_of_factor(factor: sp.Expr, c: sp.Expr, on: Branch) -> list[Zeros] | None:
    """The zeros with t > 0 of a polynomial or a special function."""
    base, exponent = factor.as_base_exp()
    if not base.has(z) or exponent.is_negative or linear(base):
        return []
    if base.is_polynomial(z):
        return _of_polynomial(base, c, on)
    parts = [*base.ap, *base.bq, base.argument] if isinstance(base, sp.hyper) else base.args
    varying = [part for part in parts if part.has(z)]
    if len(varying) != 1 or not isinstance(varying[0], sp.Expr) or not linear(varying[0]):
        return None
    w, real = varying[0], varying[0].xreplace({z: c})
    if isinstance(base, sp.sin | sp.cos):
        return []
    if isinstance(base, sp.erfc):  # there it is the transform of a falling function
        return [] if on.sign(real) >= 0 else None
    if isinstance(base, sp.zeta) and base.args[1:] in ((), (1,)):
        if on.sign(real) <= 0 or on.sign(real - 1) >= 0:
            return []
        return None if on.sign(2 * real - 1) else [Zeros()]
    # The others' zeros are eigenvalues of Sturm–Liouville problems, in w² or in w.
    if isinstance(base, sp.besselk) and w == base.order:
        return [] if on.sign(real) else [Zeros()]
    if not isinstance(base, sp.hyper) or len(base.bq) != 1 or w not in base.ap:
        return None
    (lower,), others = base.bq, [part for part in base.ap if part != w]
    if on.sign(lower) > 0 and not others:
        return []
    if on.sign(lower) > 0 and [opened(2 * part - lower) for part in others] == [0]:
        return [] if on.sign(2 * real - lower) else [Zeros()]  # a Legendre function of its degree
    return None


def _of_polynomial(expr: sp.Expr, c: sp.Expr, on: Branch) -> list[Zeros] | None:
    """A zero c + iy is a common real root of the real and the imaginary part."""
    y = sp.Dummy(real=True)
    shifted = sp.Poly(opened(expr.xreplace({z: c + y})), y)
    parts = [
        sp.Add(*(b * (-1) ** (j // 2) * y**j for (j,), b in shifted.terms() if j % 2 == parity))
        for parity in (0, 1)
    ]
    if shifted.degree() == 2:
        a, b, constant = shifted.all_coeffs()
        if on.sign(b) or on.sign(a) * on.sign(constant) <= 0:
            return []
        return [Zeros(sp.sqrt(constant / a) / (2 * sp.pi))]
    if shifted.free_symbols != {y}:
        return None
    if shifted.domain.is_ZZ or shifted.domain.is_QQ:
        roots = sp.Poly(sp.gcd(*parts), y).sqf_part().real_roots()
        return [Zeros(root / (2 * sp.pi)) for root in roots if root > 0]
    with flint.ctx.workprec(_BITS):
        balls = _isolated(shifted.all_coeffs()[::-1])
        return [] if balls and not any(root.real.contains(0) for root in balls) else None


def _of_exponential_sum(
    sizes: list[sp.Expr], bases: list[sp.Expr], on: Branch
) -> list[Zeros] | None:
    """Of Σ size·base**(2πit), whose first base is 1."""
    if len(sizes) == 2:
        ratio = sp.powsimp(sizes[1] / sizes[0])
        side, frequency = on.sign(ratio), sp.log(bases[1])
        if not side or on.sign(side * ratio - 1):
            return []
        if not (turning := on.sign(frequency)):
            return [] if side > 0 else None
        period = turning / frequency
        return [Zeros(period / 2 if side > 0 else period, period)]
    moduli = [abs(size) for size in sizes]
    leads = [on.region.known_sign(2 * modulus - sum(moduli)) for modulus in moduli]
    if 1 in leads:
        return []
    if sp.Tuple(*sizes, *bases).free_symbols:
        return None
    logs = [sp.log(base) for base in bases]
    if (degrees := _whole_multiples(logs)) is not None:
        return _on_unit_circle(dict(zip(degrees, sizes, strict=True)), logs[1] / degrees[1])
    # If one term just matches the rest, all must line up against it. Twice that t they would all
    # be in step, which powers of different primes never are.
    return [] if 0 in leads and _are_independent(list(map(opened, bases))) else None


def _whole_multiples(logs: list[sp.Expr]) -> list[int] | None:
    ratios = [float(log / logs[1]) for log in logs]
    shares = [Fraction(ratio).limit_denominator(_MAX_DEGREE) for ratio in ratios]
    if any(abs(share - ratio) > _SAME_RATIO for share, ratio in zip(shares, ratios, strict=True)):
        return None
    degrees = [int(share * lcm(*(other.denominator for other in shares))) for share in shares]
    gaps = (degrees[1] * log - degree * logs[1] for degree, log in zip(degrees, logs, strict=True))
    exact = all(number_sign(expanded_logs(gap)) == 0 for gap in gaps)
    return degrees if exact and max(degrees) - min(degrees) <= _MAX_DEGREE else None


def _are_independent(bases: list[sp.Expr]) -> bool:
    if not all(base.is_Rational for base in bases):
        return False
    factored = [sp.factorrat(base) for base in bases[1:]]
    primes = set().union(*factored)
    return sp.Matrix([[part.get(prime, 0) for prime in primes] for part in factored]).rank() > 1


def _on_unit_circle(sizes: dict[int, sp.Expr], frequency: sp.Expr) -> list[Zeros] | None:
    """Of a polynomial in u = exp(2πit·frequency)."""
    top = sizes[max(sizes)]
    row = [opened(sizes.get(j, 0) / top) for j in range(min(sizes), max(sizes) + 1)]
    with flint.ctx.workprec(_BITS):
        if not all(value.is_Rational for value in row):
            balls = _isolated(row)
            return [] if balls and not any(abs(root).contains(1) for root in balls) else None
        # A root on the circle is also one of the reversed polynomial.
        entries = [flint.fmpq(value.p, value.q) for value in row]
        common = flint.fmpq_poly(entries).gcd(flint.fmpq_poly(entries[::-1]))
        roots = [root for root, _ in common.complex_roots() if abs(root).contains(1)]
        turns = [float(root.arg() / (2 * flint.arb.pi())) % 1 or 1 for root in roots]
    return [Zeros(turn / abs(frequency), 1 / abs(frequency)) for turn in turns]


def _isolated(coefficients: list[sp.Expr]) -> list[flint.acb] | None:
    """Disjoint balls about the roots of a polynomial, given from its constant on."""
    values = [flint.arb(str(b.evalf(_DIGITS))) for b in coefficients]
    balls = [value * flint.arb(1, 10.0 ** (2 - _DIGITS)) for value in values]
    try:
        return flint.acb_poly(balls).roots(tol=10.0 ** (-_DIGITS / 2))
    except ValueError:  # some roots are multiple, or nearly so
        return None
