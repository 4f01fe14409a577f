"""The terms that come from an exponential factor, by the saddle point that it makes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import (
    FAR,
    HYPERBOLIC,
    WAVES,
    Remainder,
    Unsettled,
    far_form,
    multiplied_out,
    raised,
    safely,
)
from mellinsym.transforms.line.decay.branches import Branch, Unknown
from mellinsym.transforms.line.decay.local import Local, NoExpansion, local
from mellinsym.transforms.line.decay.terms import (
    BELOW_LINEAR,
    LINEAR,
    LINEAR_LOG,
    LOG,
    Growth,
    Monomial,
    Wave,
    principal,
)

Powers = dict[sp.Expr, sp.Expr]
"""A sum of powers: the coefficient of each exponent."""


class _Omitted(Unknown):
    """The first coefficient that an asymptotic form leaves out. It may cancel, or be 0."""


def in_exponentials(expr: sp.Expr, waves: bool = True) -> sp.Expr:
    """`expr` with exp for hyperbolic functions, for powers in x, and with `waves` for sines."""

    def rewritten(node: sp.Expr) -> sp.Expr:
        if node.is_Pow and node.exp.has(x):
            return sp.exp(node.exp * sp.log(node.base))
        if isinstance(node, HYPERBOLIC + WAVES * waves) and node.has(x):
            plain = sp.sin(node.args[0]) / node.args[0] if isinstance(node, sp.sinc) else node
            return plain.rewrite(type(node), sp.sin, sp.exp)
        return node

    return expr.replace(lambda node: bool(node.args), rewritten)


def at_infinity(expr: sp.Expr, c: sp.Expr, on: Branch) -> list[Wave]:
    """The terms that the function `expr` owes to its behaviour as x → oo.

    A factor exp(-λx**ρ) decays in the sector |arg x| < π/2ρ, and its saddle lies on that edge.
    """
    barriers: list[Wave] = []
    near = _elementary(in_exponentials(expr, waves=False).xreplace({x: 1 / x}), on, barriers)
    groups, terms = defaultdict(list), barriers
    for part in _additive(near):
        exponent, rest = _exponent_and_rest(part)
        main = local(exponent, on) if exponent.has(x) else Local(sp.S.Zero, sp.S.Zero)
        if main.growth != 0 and _outgrows_logarithms(main, on):
            terms.append(_tower(main, on))
            continue
        own = -main.power if main.growth == 0 else sp.S.Zero
        nested = (_order(node.exp, on) for node in sp.Tuple(rest, exponent).atoms(sp.exp))
        edges = [order for order in nested if order != 0 and on.sign(order - own) >= 0]
        # Inside another function an exponential has all its powers, which tie on that edge.
        terms += [Wave.blurred({LINEAR: -(sp.pi**2) / order}, BELOW_LINEAR) for order in edges]
        if part.has(sp.exp):
            groups[local(part, on).growth].append(part)
    for growth, parts in groups.items():
        if growth != 0 and on.sign(local(growth, on).power) < 0:
            amplitude = sp.Add(*(sp.powsimp(part * sp.exp(-growth)) for part in parts))
            terms.append(_saddle_at_infinity(local(amplitude, on), growth, c, on))
    return terms


def at_flat_end(expr: sp.Expr, side: int, on: Branch) -> list[Wave]:
    """The terms of ∫ expr·exp(±2πitx) dx, where `expr` vanishes beyond all powers as x → 0+."""
    terms, plain = [], _elementary(in_exponentials(expr, waves=False), on, [])
    if not all(_exponent_and_rest(part)[0].has(x) for part in _additive(plain)):
        above, below = sp.fraction(sp.together(plain))  # so that what is not flat cancels
        plain = sp.expand_mul(above) / below
    groups = defaultdict(list)  # terms that are equally flat may cancel each other
    for part in _additive(plain):
        with suppress(NoExpansion):
            groups[local(part, on).growth].append(part)
            continue
        groups[part].append(part)
    for part, *others in groups.values():
        main = local(_exponent_and_rest(part)[0], on)
        try:
            found = local(sp.Add(part, *others), on)
            main = local(found.growth, on)
        except NoExpansion:  # as for exp(-(exp(x) - 1)**-a), whose terms depend in number on a
            found = Local(Unsettled(), sp.S.Zero)
        rate, order = -main.coefficient, -main.power
        if main.growth != 0 or rate.has(Unsettled, sp.I) or on.sign(rate) <= 0:
            raise NoExpansion
        if on.sign(order) > 0 and main.logs == 0:
            terms.append(_saddle_at_flat_end(found, rate, order, on).stretched(sp.S(side), on))
        elif order == 0 and on.sign(main.logs - 1) > 0:
            blur = Monomial(sp.S.Zero, main.logs - 1, sp.S.One)
            terms.append(Wave.blurred({Monomial(sp.S.Zero, main.logs): -rate}, blur))
        else:
            raise NoExpansion
    return terms


def _elementary(expr: sp.Expr, on: Branch, barriers: list[Wave]) -> sp.Expr:
    """Exponentials in place of the functions whose argument grows like a power as x → 0+."""

    def rewritten(node: sp.Expr) -> sp.Expr:
        if isinstance(node, sp.atan | sp.asinh) or not node.has(x):
            return node
        if not _outgrows_logarithms(size := local(u := node.args[-1], on), on):
            return node
        if isinstance(node, WAVES):
            return in_exponentials(node)
        if (far := far_form(node, on.sign(size.coefficient))) is None:
            raise NoExpansion
        if isinstance(node, sp.besseli):
            far += Unknown() * sp.exp(-u) / sp.sqrt(u)
        far = _elementary(far.replace(Remainder, lambda small: _Omitted() * small), on, barriers)
        # These forms fail three times as far from the axis as their exponentials stop decaying.
        reaches = (-local(inner.exp, on).power for inner in far.atoms(sp.exp) - u.atoms(sp.exp))
        barriers.extend(
            Wave(sp.S.Zero, Growth({LINEAR: -3 * sp.pi**2 / reach, BELOW_LINEAR: 1}))
            for reach in reaches
            if reach != 0
        )
        return far

    return expr.replace(lambda node: isinstance(node, WAVES) or (node.func, 1) in FAR, rewritten)


def _additive(expr: sp.Expr) -> list[sp.Expr]:
    """The terms of `expr`, multiplied out as far as they hold exponentials."""
    return multiplied_out(expr, lambda part: part.has(sp.exp))


def _exponent_and_rest(term: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    exponentials, others = sp.sift(sp.Mul.make_args(term), lambda f: f.func == sp.exp, binary=True)
    return sp.Add(*(factor.exp for factor in exponentials)), sp.Mul(*others)


def _outgrows_logarithms(size: Local, on: Branch) -> bool:
    if size.growth == 0:
        return size.coefficient != 0 and on.sign(size.power) < 0
    if size.growth.has(sp.I):
        raise NoExpansion
    return on.sign(local(size.growth, on).coefficient) > 0


def _order(exponent: sp.Expr, on: Branch) -> sp.Expr:
    """The ρ of an exponent like a real multiple of x**-ρ; 0 if it grows more slowly."""
    if not _outgrows_logarithms(size := local(exponent, on), on):
        return sp.S.Zero
    if size.growth != 0 or exponent.has(sp.I):
        raise AssumptionError(
            "A wave or a tower of exponentials inside another function brings singularities "
            "ever closer to the real axis."
        )
    return -size.power


def _tower(exponent: Local, on: Branch) -> Wave:
    """exp(-exp(x**ρ)) decays only while Im x**ρ < π/2, and its saddle has |x|**ρ near log t."""
    inner = local(exponent.growth, on)
    steady = inner.growth == inner.logs == 0 and not exponent.coefficient.has(Unsettled, sp.I)
    if not steady or on.sign(exponent.coefficient) > 0:
        raise NoExpansion
    blur = Monomial(sp.S.One, -sp.S.One, -sp.S.One)
    return Wave.blurred({BELOW_LINEAR: sp.pi**2 / inner.power}, blur)


def _powers(growth: sp.Expr, on: Branch) -> Powers | None:
    """A sum of powers of x, from its lowest; None if it holds anything else."""
    powers: Powers = {}
    for term in sp.Add.make_args(growth):
        if term.has(sp.log) and any(node.has(x) for node in term.atoms(sp.log)):
            return None
        part = local(term, on)
        powers[part.power] = powers.get(part.power, 0) + part.coefficient
    return powers


def _saddle_at_infinity(amplitude: Local, growth: sp.Expr, c: sp.Expr, on: Branch) -> Wave:
    """In s = log x the exponent is iωs - λ·exp(ρs) + ..., with the saddle exp(ρs) = iω/λρ."""
    main = local(growth, on)
    if main.logs != 0 or main.growth != 0 or amplitude.coefficient == 0:
        raise NoExpansion
    order, (modulus, angle) = -main.power, principal(-main.coefficient, on)
    if (
        on.sign(abs(angle) - sp.pi / 2) > 0
    ):  # this part grows, so that it must cancel against another
        raise NoExpansion
    # log x = (log t + shift)/ρ at the saddle.
    shift = sp.log(2 * sp.pi / (modulus * order)) + sp.I * (sp.pi / 2 - angle)
    speed = 2 * sp.pi * sp.I / order
    term = Wave.of(sp.S.One, [(LINEAR_LOG, speed), (LINEAR, speed * (shift - 1))])
    slow = sp.Add(*(part for part in sp.Add.make_args(growth) if local(part, on).power == 0))
    if (powers := _powers(growth - slow, on)) is None or amplitude.growth != 0:
        return Wave.blurred(term.size, BELOW_LINEAR)
    if slow != 0:
        value, _, logs, _ = local(slow, on)
        size = {Monomial(sp.S.Zero, logs): value / order**logs}
        term *= Wave.blurred(size, Monomial(sp.S.Zero, logs - 1, sp.S.One))
    if amplitude.coefficient.has(Unsettled, _Omitted):
        term, amplitude = term * Wave.blurred({}, LOG), amplitude._replace(coefficient=sp.S.One)

    def saddle(power: sp.Expr) -> sp.Expr:
        """The coefficient of t**power in x**(ρ·power) at the saddle."""
        return safely(lambda p: sp.exp(p * shift), power)

    rest = {-p / order: b * saddle(-p / order) for p, b in powers.items() if p != -order}
    slopes = {p: p * order * b for p, b in rest.items()}
    term *= _perturbation(rest, slopes, (-sp.S.One, 1 / (speed * order**2)), on)
    power = (c - amplitude.power) / order
    scale = amplitude.coefficient * saddle(power) * sp.exp(-sp.I * sp.pi / 4)
    scale *= order ** (-amplitude.logs - sp.S.Half)
    return term * Wave.of(scale) * Wave.power(power - sp.S.Half, logs=amplitude.logs)


def _saddle_at_flat_end(found: Local, rate: sp.Expr, order: sp.Expr, on: Branch) -> Wave:
    """The exponent is iωx - λx**-ρ + ..., with the saddle x**(ρ + 1) = iλρ/ω."""
    share = 1 / (order + 1)
    radius = raised(rate * order / (2 * sp.pi), share)

    def saddle(power: sp.Expr) -> sp.Expr:
        """The coefficient of t**(-share·power) in that power of the saddle."""
        return raised(radius, power) * sp.exp(sp.I * sp.pi * share * power / 2)

    lead = Monomial(sp.cancel(1 - share))
    value, angle = 2 * sp.pi * radius * (1 + 1 / order), sp.pi * share / 2
    size, phase = Growth({lead: -value * sp.sin(angle)}), Growth({lead: value * sp.cos(angle)})
    if found.coefficient.has(Unsettled, _Omitted) or (powers := _powers(found.growth, on)) is None:
        return Wave.blurred(size, lead._replace(logs=-sp.S.One))
    others = {p: b for p, b in powers.items() if p != -order}
    rest = {-share * p: b * saddle(p) for p, b in others.items()}
    slopes = {-share * (p - 1): p * b * saddle(p - 1) for p, b in others.items()}
    drift = (-share - 1, -share * saddle(sp.S.One) / (2 * sp.pi * sp.I))
    power = found.power + order / 2 + 1
    scale = found.coefficient * saddle(power) * sp.sqrt(2 * sp.pi * share / (rate * order))
    prefactor = Wave.of(scale) * Wave.power(-share * power, share**found.logs, found.logs)
    return Wave(sp.S.One, size, phase) * prefactor * _perturbation(rest, slopes, drift, on)


def _perturbation(rest: Powers, slopes: Powers, drift: tuple[sp.Expr, sp.Expr], on: Branch) -> Wave:
    """What a smaller part P of the exponent adds at the saddle v(z), by Lagrange's inversion.

    That is P + Σ (d/dz)**(m - 2) [P'**m·dv/dz]/m! over m ≥ 2, with z = 2πit. The arguments are P,
    P' and dv/dz there, in powers of t.
    """

    def corrections() -> Iterator[tuple[sp.Expr, sp.Expr]]:
        yield from rest.items()
        products = [(p + drift[0], b * drift[1]) for p, b in slopes.items()]
        for m in count(2):
            products = [(p + q, b * slope) for p, b in products for q, slope in slopes.items()]
            if not (products := [(p, b) for p, b in products if on.sign(p - m + 2) >= 0]):
                return
            for p, b in products:
                yield (
                    p - m + 2,
                    b * sp.ff(p, m - 2) / (sp.factorial(m) * (2 * sp.pi * sp.I) ** (m - 2)),
                )

    return Wave.of(sp.S.One, [(Monomial(sp.cancel(p)), b) for p, b in corrections()])
