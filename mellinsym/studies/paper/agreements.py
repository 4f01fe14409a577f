"""Statements of the paper that the same computations bear out."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import k, n, t
from mellinsym.functionals import DensityNorm, DerivativeNorm, check_plancherel
from mellinsym.studies.paper.cells import DRIFT, order_ratios, printed_cell
from mellinsym.studies.paper.section5 import SAMPLE_SIZES, section5_models
from mellinsym.theory import formulas, rate
from mellinsym.transforms import OrdinarySmooth, Smoothness, SuperSmooth


class Agreement(NamedTuple):
    """A printed statement, and how it was put to the test."""

    where: str
    statement: str
    evidence: str
    holds: bool


def agreements() -> Iterator[Agreement]:
    """Check each statement."""
    models = list(section5_models().values())
    beta, log_normal, pareto = models[0].signal, models[1].signal, models[0].error
    turn, half = 2 * sp.pi * sp.I * t, sp.S.Half
    transforms = {
        beta: 2 / (3 * half + turn),
        log_normal: sp.exp((turn - half) ** 2 / 2),
        pareto: 1 / (3 * half - turn),
    }
    yield Agreement(
        "Section 5",
        "the transforms of f₁, f₂, φ₁ and φ₂ at c = 1/2",
        "equal to those derived from the densities",
        all(sp.simplify(law.transform.along(half) - m) == 0 for law, m in transforms.items()),
    )
    values = {beta: sp.Rational(4, 3), log_normal: sp.exp(half / 2) / (2 * sp.sqrt(sp.pi))}
    checks = {law: check_plancherel(law, DensityNorm()) for law in values}
    yield Agreement(
        "(2.1), Illustration 2.1(i), Section 5",
        "‖f₁‖² = 4/3 and ‖f₂‖² = e^(1/4)/(2√π)",
        "proved, with each side found in closed form",
        all(
            check.verdict == "proved" and check.value == values[law]
            for law, check in checks.items()
        ),
    )
    derivatives = [check_plancherel(log_normal, DerivativeNorm(order)) for order in (1, 2)]
    yield Agreement(
        "Illustration 2.1(iii)",
        "the weight for a derivative of a smooth f",
        "proved for f₂ with β = 1 and 2",
        all(check.verdict == "proved" for check in derivatives),
    )
    cutoffs = (0.1, 0.5, 1.0)
    grid = "in the three examples, at k = 0.1, 0.5 and 1"
    yield Agreement(
        "Lemma 3.1, second part",
        "E W_k² ≤ C_φ v Λ/n",
        f"against the exact variance {grid}",
        all(
            m.risk(100, at).linear <= m.evaluate(formulas.LINEAR_BOUND, 100, at)
            for m in models
            for at in cutoffs
        ),
    )
    slack = 2 * k * formulas.delta_sup - formulas.delta
    yield Agreement(
        "after (3.10)",
        "Δ(k) ≤ 2k Δ^∞(k)",
        grid,
        all(model.evaluate(slack, k=at) >= 0 for model in models for at in cutoffs),
    )
    rows: list[tuple[str, str, Smoothness, Smoothness, bool]] = [
        ("Table 1, row 1", "s = 2, p = 1", OrdinarySmooth(2), OrdinarySmooth(1), False),
        ("Table 1, row 2", "s = 1/2, σ = 2", OrdinarySmooth(half), SuperSmooth(2), False),
        ("Table 1, row 3", "r = 2, p = 1", SuperSmooth(2), OrdinarySmooth(1), False),
        ("Table 2, row 2", "s = 1/2, σ = 2", OrdinarySmooth(half), SuperSmooth(2), True),
    ]
    for where, case, signal, error, adaptive in rows:
        own = rate(signal, error, 0, adaptive)
        drift = float(order_ratios(own, "tradeoff", 100)[2])
        verdict = own.check(printed_cell(own, "tradeoff"), "tradeoff").verdict
        yield Agreement(
            where,
            "the order of the trade-off"
            + ", where p + a > −1/4" * isinstance(error, OrdinarySmooth),
            f"for {case}, a = 0 it is {verdict}, and its ratio to the exact value changes by a "
            f"factor of {drift:.2f} from n = 1e100 to 1e4000",
            verdict == "sharp" and drift < DRIFT,
        )
    yield Agreement(
        "Section 5",
        "the rates n^(−4/7), 1/n and 1/log n",
        "derived from the decay of the transforms, with each signal's class at its supremum",
        [model.rate().total for model in models] == [n ** sp.Rational(-4, 7), 1 / n, 1 / sp.log(n)],
    )
    largest = {model.largest_cutoff(size) for model in models for size in SAMPLE_SIZES}
    yield Agreement(
        "Corollary 4.3",
        "M_φⁿ is at least 1",
        f"it is {' or '.join(map(str, sorted(largest)))} in the three examples at n = 100 and 500, "
        "so the theory's own grid leaves no choice there",
        largest == {1},
    )
