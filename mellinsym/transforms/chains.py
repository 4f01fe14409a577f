"""Derivations that run side by side, as those of the terms of a sum do, joined into one."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import sympy as sp

from mellinsym.abc import z
from mellinsym.display import Cell, Math, Step, Steps

DEFINITION = "the definition"
_SUBJECT = Math(r"\mathcal{M}[f](z)", "M[f](z)")


class Stage(IntEnum):
    """The kinds of step, in the order in which a derivation takes them."""

    DEFINITION = 0
    PIECES = 1
    TERMS = 2
    LOGARITHMS = 3
    SUBSTITUTION = 4
    RULE = 5


class Link(NamedTuple):
    """A form of the transform, and the reasons for it, each as `Step` takes them."""

    expr: sp.Expr
    reasons: tuple[Any, ...] = ()


Chain = dict[Stage, Link]


def merged_chains(chains: Sequence[Chain], combine: Callable[..., sp.Expr]) -> Chain:
    """The chain of `combine`(values), from those of the values. They start at the same stage."""
    joint: Chain = {}
    latest: dict[int, sp.Expr] = {}
    for stage in sorted(set().union(*chains)):
        links = {index: chain[stage] for index, chain in enumerate(chains) if stage in chain}
        latest |= {index: link.expr for index, link in links.items()}
        reasons = dict.fromkeys(reason for link in links.values() for reason in link.reasons)
        joint[stage] = Link(combine(*latest.values()), tuple(reasons))
    return joint


def at_argument(expr: sp.Expr, argument: sp.Expr) -> sp.Expr:
    """A form of a transform, with an `argument` that is linear in z in place of z."""
    if not isinstance(expr, sp.Derivative):
        inner = {node: at_argument(node, argument) for node in expr.atoms(sp.Derivative)}
        return expr.xreplace({**inner, z: argument})
    order = expr.derivative_count
    return sp.Derivative(at_argument(expr.expr, argument), (z, order)) / argument.diff(z) ** order


def listed(cells: Iterable[Cell], separator: str = ", ") -> tuple[Cell, ...]:
    """Texts and formulas, one after another, as a reason or a part of one."""
    return tuple(part for cell in cells for part in (separator, cell))[1:]


def as_steps(chain: Chain, result: sp.Expr) -> Steps:
    """The links that change something, ending in `result`."""
    links = [link for _, link in sorted(chain.items())]
    work = "differentiating and simplifying" if links[-1].expr.has(sp.Derivative) else "simplifying"
    steps: list[Step] = []
    for expr, reasons in (*links, Link(result, (work,))):
        if not steps or expr != steps[-1].expr:
            steps.append(Step(expr, listed(reasons, "; "), None if steps else _SUBJECT))
    return Steps(tuple(steps))
