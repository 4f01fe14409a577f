"""Computed witnesses against ten statements as the arXiv preprint prints them."""

from typing import Any

import sympy as sp

from mellinsym.abc import n, x
from mellinsym.functionals import (
    DensityNorm,
    DerivativeNorm,
    SpectralNorm,
    SurvivalNorm,
    check_plancherel,
)
from mellinsym.laws import Beta, LogGamma, LogLaplace, LogNormal
from mellinsym.studies.paper.cells import (
    adaptive_branches,
    elbow,
    logarithmic_loss,
    missing_condition,
)
from mellinsym.studies.paper.difference import Difference
from mellinsym.studies.paper.section5 import section5_models
from mellinsym.theory import Model, formulas

SECTION5_KAPPA = sp.Rational(1, 10**5)

PRINTED_DEGENERATE_BOUND = 2 * formulas.c_phi * formulas.v**2 * formulas.delta / n**2
PRINTED_RISK_BOUND = formulas.bias**2 + 2 * formulas.c_phi * formulas.v**2 * (
    formulas.delta / n**2 + formulas.lambda_ / n
)


def survival_identity() -> Difference:
    law, norm = Beta(2, 1), SurvivalNorm()
    # The printed weight 1/((c-1)² + 4π²t²) is the same function at c = 1/2 and at c = 3/2.
    check = check_plancherel(law, norm, claim=SpectralNorm(norm.weight_squared, c=sp.S.Half))
    return Difference(
        "Illustration 2.1(ii)",
        "θ = ∫S² x^(2c−1), so ‖S‖² at c = 1/2",
        "θ = ∫S² x^(2c−3) for c > 1, so ‖S‖² at c = 3/2",
        "‖S‖² for f = 2x on (0, 1)",
        check.frequency_side,
        check.space_side,
        check.verdict == "refuted" and check_plancherel(law, norm).verdict == "proved",
    )


def derivative_with_a_jump() -> Difference:
    model = Model(Beta(2, 1), Beta(2, 1), DerivativeNorm(1, power=2))
    between_jumps = sp.integrate((2 * x).diff(x) ** 2 * x**2, (x, 0, 1))
    ten, hundred = (float(model.truncated(k)) for k in (10, 100))
    return Difference(
        "Illustration 2.1(iii)",
        "stated for smooth f of compact support",
        "it does not extend to a jump in f, which makes θ infinite although the x-integral "
        "between the jumps is finite",
        f"f = 2x, β = 1, c = 1/2: θ_k is {ten:.4g} at k = 10 and {hundred:.4g} at k = 100",
        between_jumps,
        model.theta,
        model.theta == sp.oo and hundred > ten > float(between_jumps),
    )


def _bound(model: Model, size: int, cutoff: int, *sides: sp.Expr) -> tuple[Any, Any, bool]:
    """A printed bound and a risk; and whether that fails here, where a third bound holds."""
    claimed, exact, corrected = (model.evaluate(side, size, cutoff) for side in sides)
    return claimed, exact, claimed < exact <= corrected


def degenerate_variance() -> Difference:
    model = Model(LogNormal(0, 0.1), LogGamma(2, 3), DensityNorm(power=1))
    sides = PRINTED_DEGENERATE_BOUND, formulas.DEGENERATE_VARIANCE, formulas.DEGENERATE_BOUND
    return Difference(
        "Lemmas A.3 and 3.1",
        "E U_k² ≤ 2 C_φ v² Δ/n²",
        "E U_k² ≤ 2 C_φ v² Δ/(n(n−1))",
        "the printed bound and the exact E U_k², for log X ~ N(0, 0.1²), log U ~ Gamma(2, rate 3), "
        "c = 1, k = 10, n = 2",
        *_bound(model, 2, 10, *sides),
    )


def risk_bound() -> Difference:
    model = Model(LogNormal(0, 0.2), LogLaplace(0, 0.5), DensityNorm(power=1))
    return Difference(
        "Proposition 3.2",
        "MSE ≤ bias² + 2 C_φ v² (Δ/n² + Λ/n)",
        "MSE ≤ bias² + 2 C_φ v² Δ/(n(n−1)) + 4 C_φ v Λ/n",
        "the printed bound and the exact MSE, for log X ~ N(0, 0.2²), log U ~ Laplace(0, 1/2), "
        "c = 1, k = 2, n = 1e6",
        *_bound(model, 10**6, 2, PRINTED_RISK_BOUND, formulas.mse, formulas.RISK_BOUND),
    )


def negative_penalty() -> Difference:
    first, _, third = section5_models().values()
    formula = formulas.penalty(formulas.v**2, sp.log(formulas.OMEGA))
    printed = first.evaluate(formula.xreplace({formulas.kappa: SECTION5_KAPPA}), n=100, k=0.5)
    corrected = first.penalty(100, 0.5, kappa=SECTION5_KAPPA)
    largest = sp.Float(third.penalty(100, 2, kappa=SECTION5_KAPPA), 3)
    return Difference(
        "(4.3) on the grid of Section 5",
        "V(k) with log Ω_k, for k = 0.1, …, 2",
        "the theory has integer k; where Ω_k < 1 the penalty is negative, so use max(1, log Ω_k)",
        f"V(0.5) in example 1 at n = 100. In example 3, V(2) = {largest} is beyond float64",
        printed,
        corrected,
        printed < 0 < corrected,
    )


def uncovered_examples() -> Difference:
    first, _, third = section5_models().values()
    statuses = [
        {item.name: item.status for item in model.assumptions()} for model in (first, third)
    ]
    failing = [{name for name, status in s.items() if status != "holds"} for s in statuses]
    return Difference(
        "Section 5, examples 1 and 3",
        "they illustrate Theorem 4.7",
        "A1 holds, but the moment conditions of Theorems 4.1 and 4.7 do not",
        "E Y^(4(c−1)) for f = 2x at c = 1/2",
        "finite",
        first.observed.moment(4 * (first.functional.c - 1)),
        all(names == {"Theorem 4.1", "Theorem 4.7"} for names in failing),
    )


WITNESSES = (
    survival_identity,
    derivative_with_a_jump,
    degenerate_variance,
    risk_bound,
    missing_condition,
    elbow,
    adaptive_branches,
    logarithmic_loss,
    negative_penalty,
    uncovered_examples,
)
