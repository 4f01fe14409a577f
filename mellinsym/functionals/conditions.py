"""The conditions on parameters under which a closed form may be used."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import pairwise

import sympy as sp

from mellinsym.abc import x
from mellinsym.laws import Distribution, Family
from mellinsym.symbolic import (
    L,
    LocalOrder,
    Region,
    Scope,
    UndecidedError,
    Unexpandable,
    Unsettled,
    in_logarithm,
    leading,
)


def conditions_to_report(scope: Scope, *laws: Distribution) -> tuple[sp.Basic, ...]:
    """What a derivation assumed, and the transforms of `laws` before it, less what goes unsaid.

    A family refuses other values anyway, and a plain symbol is positive by convention.
    """
    unsaid = [c for law in laws for family in _families(law) for c in _constraints(family)]
    divisors = {
        p.base for law in laws for p in law.transform.expr.atoms(sp.Pow) if p.exp.is_negative
    }
    special = [sp.Ne(base, 0, evaluate=False) for base in divisors if base.is_Function]
    earlier = (condition for law in laws for condition in law.transform.conditions)
    kept = [c for c in dict.fromkeys((*earlier, *scope.assumed)) if c not in (*unsaid, *special)]

    def others(condition: sp.Basic) -> Region:
        return Region.of(scope.enter([*unsaid, *(c for c in kept if c != condition)]))

    for index, condition in enumerate(kept):
        if (inside := scope.enter(condition)) != sp.true:
            kept[index] = scope.outside(_cleared(inside, others(condition)))
    for condition in (kept := list(dict.fromkeys(kept)))[:]:
        if others(condition).implies(Region.of([scope.enter(condition)])):
            kept.remove(condition)
    return tuple(map(_upright, kept))


def _upright(condition: sp.Basic) -> sp.Basic:
    """With the number on the right: r < -1 for 0 > r + 1."""
    if not condition.is_Relational or not any(side.is_number for side in condition.args):
        return condition
    condition = condition.reversed if condition.lhs.is_number else condition
    constant, rest = condition.lhs.as_coeff_Add()
    return condition.func(rest, condition.rhs - constant, evaluate=False)


def _cleared(condition: sp.Basic, region: Region) -> sp.Basic:
    """An inequality without its root or denominator, where the region fixes their signs."""
    if not isinstance(condition, sp.StrictGreaterThan | sp.GreaterThan):
        return condition
    sides = [condition.gts, condition.lts]
    if {0, 1} & set(sides):  # a root leaves these where they are
        powers = (side.as_base_exp() for side in sides)
        sides = [b if region.is_positive(b) and region.is_positive(e) else b**e for b, e in powers]
    above, below = sp.fraction(sp.together(sides[0] - sides[1]))
    plain_already = below.is_number and set(sides) == set(condition.args)
    if plain_already or not (sign := region.known_sign(below)):
        return condition
    plain = Region()
    plain.assume(sp.expand_mul(sign * above), strict=condition.rel_op == ">")
    return sp.And(*plain.conditions) if len(plain.conditions) < 2 else condition


def _constraints(family: Family) -> list[sp.Basic]:
    """The conditions of its transform, but for those that it also allows as equalities."""
    values = family.parameters
    weak = [values[name] > 0 for name in family.may_be_zero]
    if len(family.increasing) > 2:
        weak += [values[a] < values[b] for a, b in pairwise(family.increasing)]
    spellings = [*weak, *(condition.reversed for condition in weak if condition.is_Relational)]
    return [c for c in family.transform.conditions if c not in spellings]


def _families(thing: object) -> Iterator[Family]:
    if isinstance(thing, Family):
        yield thing
    elif isinstance(thing, tuple):
        for part in thing:
            yield from _families(part)
    elif isinstance(thing, Distribution) and is_dataclass(thing):
        yield from _families(tuple(getattr(thing, field.name) for field in fields(thing)))


def hazards(expr: sp.Expr, region: Region) -> list[sp.Expr]:
    """Denominators that may vanish in the region, and gamma functions that may meet a pole."""
    found: list[sp.Expr] = []
    nodes = sp.preorder_traversal(expr)
    for node in nodes:
        if not node.free_symbols:
            nodes.skip()
        elif node.is_Pow and node.exp.could_extract_minus_sign():
            if isinstance(node.base, sp.gamma):
                nodes.skip()  # a pole below the line is a zero
            elif node.base.free_symbols and not region.known_sign(node.base):
                found.append(node.base)
        elif isinstance(node, sp.gamma) and not region.is_positive(node.args[0]):
            found.append(node)
    return list(dict.fromkeys(found))


def assume_integrable(order: LocalOrder, region: Region, power: int = 1) -> bool:
    """Assume that the `power` of a function of this order is integrable; False if it cannot be."""
    margin = sp.expand(power * order.power + 1)
    return region.assume(-power * order.logs - 1 if region.known_sign(margin) == 0 else margin)


def assume_exact_order(function: sp.Expr, region: Region) -> None:
    """Exclude the parameters at which the leading term as x → 0+ vanishes.

    There the function is smaller than its order says, so an integral of it need not diverge.
    """
    for factor in sp.Mul.make_args(function):
        base = factor.as_base_exp()[0]
        signs = {region.known_sign(term) for term in sp.Add.make_args(base)}
        if not base.free_symbols - {x} or signs in ({1}, {-1}):
            continue
        try:
            coefficients = leading(base, region).terms.values()
        except Unexpandable:
            raise UndecidedError(f"The leading term of {base} is not known.") from None
        for coefficient in coefficients:
            if coefficient.has(L):
                assume_exact_order(in_logarithm(coefficient), region)
            elif not coefficient.has(Unsettled):
                region.assume_nonzero(coefficient)


def assume_defined(expr: sp.Expr, region: Region) -> None:
    """Narrow the region to where `expr` has a value, as by a ≠ b for a divisor a - b."""
    for hazard in hazards(expr, region):
        with suppress(UndecidedError):
            if isinstance(hazard, sp.gamma):
                region.assume(hazard.args[0])
            else:
                region.assume_nonzero(hazard)
