"""Proofs of a claim, from what its symbols mean and from their closed forms."""

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.errors import AssumptionError
from mellinsym.theory import formulas
from mellinsym.theory.assumptions import require
from mellinsym.theory.claims.claim import Claim
from mellinsym.theory.claims.enclosures import closed_form
from mellinsym.theory.hypotheses import BOUNDED_ERROR, FINITE_THETA, FINITE_VARIANCE, NO_ZERO
from mellinsym.theory.quantities.integrands import Setting
from mellinsym.theory.ranges import Range
from mellinsym.theory.risk.evaluation import QUANTITIES
from mellinsym.theory.signs import Finding, is_positive

_VALUES = dict.fromkeys(QUANTITIES, Range()) | dict.fromkeys(
    (formulas.v, formulas.c_phi), Range(sp.S.One)
)
_WHOLE = {formulas.theta: formulas.truncated + formulas.bias}


def prove(setting: Setting, claim: Claim) -> tuple[Finding, str]:
    """A proof, an exact point at which the claim fails, or neither; with a sentence on that."""
    gap, ranges = claim.larger - claim.smaller, {k: claim.cutoffs, n: claim.sizes}
    closed = {s: form for s in claim.quantities if (form := closed_form(setting, s)) is not None}
    lacking = [str(symbol) for symbol in claim.quantities if symbol not in closed]
    attempts: list[tuple[dict[sp.Symbol, sp.Expr], str]] = [
        ({}, "It holds for all values that its quantities can take.")
    ]
    if lacking and closed:
        attempts.append(
            (closed, f"By the closed forms, it holds whatever {', '.join(lacking)} may be.")
        )
    if claim.quantities and is_regular(setting, formulas.c_phi in claim.quantities):
        for known, reason in attempts:
            abstract = gap.xreplace(known).xreplace(_WHOLE)
            if is_positive(abstract, ranges | _VALUES, strict=claim.strict).proved:
                return Finding(True), reason
    if lacking:
        needs = f"A proof would need {', '.join(lacking)} in closed form."
        return Finding(False), f"No counterexample was found. {needs}"
    finding = is_positive(gap.xreplace(closed), ranges, strict=claim.strict)
    if finding.proved:
        return finding, "The difference of the closed forms keeps its sign throughout."
    return finding, "No counterexample was found, and no proof from the closed forms."


def is_regular(setting: Setting, with_constant: bool = True) -> bool:
    """Whether all quantities, C_φ only `with_constant`, are positive and finite at every k."""
    needed = [FINITE_THETA, NO_ZERO, *FINITE_VARIANCE] + [BOUNDED_ERROR] * with_constant
    try:
        require(setting, "A quantity is infinite", *needed)
    except AssumptionError:
        return False
    return not (setting.functional.weight_breaks or setting.functional.weight_poles)
