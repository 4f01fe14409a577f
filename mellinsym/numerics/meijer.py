"""Meijer's G-function in ball arithmetic, which Arb lacks."""

from itertools import combinations
from math import prod

import flint
from flint import acb, arb

_LARGEST_ROOT = 30  # of the argument: the terms peak near exp of it, and then cancel
_NEAR_ONE = 0.9  # closer to the edge of its disc, a series needs too many terms
_SLACK = 16  # bits that a parameter may have lost, and still be taken at its centre
_NAN = acb("nan")
FINAL_NAN = acb("nan")
"""No other method would find a value either."""


def meijer_g(m: int, n: int, p: int, *arguments: acb) -> acb:
    """G^{m,n}_{p,q} of its p upper and q lower parameters and u; NaN where no series is quick."""
    a, b, u = list(arguments[:p]), list(arguments[p:-1]), arguments[-1]
    gaps = (upper - lower for upper in a[:n] for lower in b[:m])
    if any(gap.real > 0.5 and gap.contains_integer() for gap in gaps):
        return FINAL_NAN  # a pole
    if (m, p, len(b)) == (2, 1, 2):
        return _tricomi(bool(n), *arguments)
    if not u.real > 0:
        return _NAN
    if p > len(b) or (p == len(b) and abs(u) > 1):
        m, n, a, b, u = n, m, [1 - value for value in b], [1 - value for value in a], 1 / u
    excess = len(b) - len(a)
    if not abs(u) < (_LARGEST_ROOT**excess if excess else _NEAR_ONE):
        return _NAN
    pairs = [pair for pair in combinations(b[:m], 2) if (pair[0] - pair[1]).contains_integer()]
    return _at_multiple_poles(m, n, a, b, u) if pairs else _slater(m, n, a, b, u)


def _tricomi(above: bool, a: acb, b: acb, c: acb, u: acb) -> acb:
    """With two gammas in b and c, and that in a `above` the fraction bar or below."""
    if above:
        return (b - a + 1).gamma() * (c - a + 1).gamma() * u**b * u.hypgeom_u(b - a + 1, b - c + 1)
    return u**b * (-u).exp() * u.hypgeom_u(a - c, b - c + 1)


def _slater(m: int, n: int, a: list[acb], b: list[acb], u: acb) -> acb:
    """One hypergeometric series for the simple poles of each of the first m gammas in b."""
    total, signed = acb(0), (-1) ** ((len(a) - m - n) % 2) * u
    for k, start in enumerate(b[:m]):
        others = b[:k] + b[k + 1 :]
        upper, lower = ([1 + start - value for value in values] for values in (a, others))
        weight = prod(arb.pi() / (value - start).sin_pi() for value in others[: m - 1])
        weight *= prod(map(acb.gamma, upper[:n])) * prod((1 - v).rgamma() for v in upper[n:])
        total += weight * u**start * signed.hypgeom(upper, lower, regularized=True)
    return total


def _at_multiple_poles(m: int, n: int, a: list[acb], b: list[acb], u: acb) -> acb:
    """The poles are moved apart by a rounding error; two such moves stand in for a bound."""
    bits = flint.ctx.prec
    if not all(value.rad() < (1 + abs(value)) * arb(2) ** (_SLACK - bits) for value in (*a, *b, u)):
        return _NAN  # the value at the centre says nothing of a wide ball
    with flint.ctx.workprec((m + 1) * bits):
        step, centres = arb(2) ** (_SLACK - bits), [value.mid() for value in a]
        moved = ([v.mid() + side * j * step for j, v in enumerate(b, 1)] for side in (1, -1))
        first, second = (_slater(m, n, centres, lower, u.mid()) for lower in moved)
        return first.union(second)
