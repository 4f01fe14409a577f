"""The quantities of a model as symbols, and the risks, bounds and penalties made of them.

`Model.evaluate` and `Model.check` take any SymPy expression in ``abc.n``, ``abc.k`` and these
symbols. Below, M f, M φ and M g are the transforms of the signal, the error and the observation Y
at c + 2πit, w² is the functional's weight, a = w²/|M φ|², and integrals are over -k < t < k.

=================  ==============================================================================
``theta``          θ, the integral of |M f|²·w² over all t
``truncated``      θ_k = ∫ |M f|²·w², the mean of the estimator
``bias``           θ - θ_k
``kernel_mass``    ∫ a, which sets the variance of the density estimator
``delta``          Δ = ∫ a², which sets the degenerate part of the variance
``delta_sup``      Δ^∞, the supremum of a²
``lambda_``        Λ = ∫ |M g|²·a², which sets the linear part of the variance
``moment``, ``v``  E Y^(2c-2), and the larger of that and 1
``c_phi``          C_φ = max(1, sup φ(x)·x^(2c-1) / E U^(2c-2)); without noise, the same of f and X
``zeta1``          ζ₁, the variance of the estimator's kernel given one of its two observations
``zeta2``          ζ₂, the variance of what is left of the kernel beyond those two terms
``mse``            The exact mean squared error of the estimator of θ: `MSE`
``mise``           The exact integrated squared error of the raw density estimator: `MISE`
=================  ==============================================================================

The rates, `Model` and the Goldenshluger–Lepski rule all evaluate the expressions written here.
Numbers in brackets are those of the preprint's equations.

Examples
--------
>>> MSE
bias**2 + 4*zeta1/n + 2*zeta2/(n*(n - 1))
"""

from typing import Any

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.numerics import Context, compile_mpmath

_TYPESET = {
    "truncated": r"\theta_k",
    "bias": r"(\theta - \theta_k)",
    "kernel_mass": r"A(k)",
    "delta": r"\Delta(k)",
    "delta_sup": r"\Delta^{\infty}(k)",
    "lambda_": r"\Lambda(k)",
    "moment": r"\mathrm{E}[Y^{2c-2}]",
    "c_phi": r"C_{\varphi}",
    "zeta1": r"\zeta_1(k)",
    "zeta2": r"\zeta_2(k)",
    "mse": r"\mathrm{MSE}",
    "mise": r"\mathrm{MISE}",
    "v_hat_squared": r"{\hat{v}^2}",
}


class QuantitySymbol(sp.Symbol):
    """The symbol of a quantity. It never equals a user's own symbol of the same name."""

    def _latex(self, printer: Any) -> str:
        return _TYPESET.get(self.name) or printer.doprint(sp.Symbol(self.name))


def _symbols(names: str) -> Any:
    return sp.symbols(names, cls=QuantitySymbol, positive=True)


theta, truncated, bias = _symbols("theta truncated bias")
kernel_mass, delta, delta_sup, lambda_ = _symbols("kernel_mass delta delta_sup lambda_")
moment, v, c_phi = _symbols("moment v c_phi")
zeta1, zeta2, mse, mise = _symbols("zeta1 zeta2 mse mise")
v_hat_squared = _symbols("v_hat_squared")
"""1 + mean(Y^(4c-4)), which stands for v² when there are only data."""
kappa = _symbols("kappa")
"""The constant in front of the penalty."""

LINEAR_VARIANCE = 4 * zeta1 / n
"""The part of the estimator's variance that comes from single observations."""

DEGENERATE_VARIANCE = 2 * zeta2 / (n * (n - 1))
"""The part that comes from pairs; the preprint's E U_k²."""

MSE = bias**2 + LINEAR_VARIANCE + DEGENERATE_VARIANCE
"""What `mse` stands for."""

MISE = bias + (moment * kernel_mass - truncated) / n
"""What `mise` stands for."""

DEFINITIONS = {mse: MSE, mise: MISE}


def _max(*terms: sp.Expr) -> sp.Expr:
    # Evaluating Max compares its arguments symbolically, which is slow and gains nothing here.
    return sp.Max(*terms, evaluate=False)


OMEGA = 2 * k**3 * _max(1, delta_sup / n)
"""Ω_k, whose logarithm is the price of choosing k from the data; (4.4)."""

LOG_OMEGA = _max(1, sp.log(OMEGA))
"""log Ω_k, held at 1 or more: the printed penalty is negative where Ω_k < 1."""


def _inflation(log_omega: sp.Expr) -> sp.Expr:
    return _max(1, OMEGA * log_omega * _max(2 * k, log_omega) / n) ** 2


def _spread(log_omega: sp.Expr) -> sp.Expr:
    return _max(delta, log_omega * delta_sup)


def penalty(squared_moment: sp.Expr, log_omega: sp.Expr = LOG_OMEGA) -> sp.Expr:
    """The Goldenshluger–Lepski penalty V(k), with `squared_moment` in the place of v²; (4.3)."""
    constant = c_phi**2 * squared_moment + _inflation(log_omega)
    return kappa * log_omega * _spread(log_omega) * constant / n**2


PARTIAL_PENALTY = penalty(v**2)
"""The penalty V(k) when v is known; (4.3)."""

FULL_PENALTY = penalty(2 * v_hat_squared)
"""The penalty V̂(k) with v estimated from the data."""

RHO = LOG_OMEGA * _inflation(LOG_OMEGA)
"""ρ, the factor by which the penalty exceeds the degenerate variance; (4.5)."""

ERROR_PENALTY = RHO * _spread(LOG_OMEGA)
"""V_φ(k), the part of the penalty that the error decides. It limits the cut-offs tried; (4.6)."""

ORACLE_VARIANCE = _max(delta, delta_sup) / n**2
"""The worst-case risk R_n(k) over a class s is the larger of this and w⁴(k)/s⁴(k); (3.13)."""

DEGENERATE_BOUND = 2 * c_phi * v**2 * delta / (n * (n - 1))
"""A bound on `DEGENERATE_VARIANCE`; Lemma 3.1, corrected."""

LINEAR_BOUND = 4 * c_phi * v * lambda_ / n
"""A bound on `LINEAR_VARIANCE`."""

RISK_BOUND = bias**2 + DEGENERATE_BOUND + LINEAR_BOUND
"""A bound on `mse`; Proposition 3.2, corrected."""


def evaluate(formula: sp.Expr, mp: Context, **values: Any) -> Any:
    """`formula` in the context `mp`, with its symbols given by name. Spare names are ignored."""
    symbols = tuple(sorted(formula.free_symbols, key=lambda symbol: symbol.name))
    function = compile_mpmath(formula, symbols, mp)
    try:
        value = mp.convert(function(*(mp.convert(values[symbol.name]) for symbol in symbols)))
    except ZeroDivisionError:
        raise ValueError(f"{formula} divides by zero here.") from None
    if value.imag:
        raise ValueError(f"{formula} is not real here.")
    return value.real
