"""The integrals, constants and penalties of a model, as numbers or in closed form."""

from functools import partial
from typing import Any

import sympy as sp

from mellinsym import abc
from mellinsym.numerics import checked_digits, progress, require_numbers
from mellinsym.symbolic import exact as exact_number
from mellinsym.theory import formulas
from mellinsym.theory.arguments import as_cutoff, as_size, in_our_variables
from mellinsym.theory.model.laws import ModelLaws
from mellinsym.theory.quantities import integrals
from mellinsym.theory.risk.evaluation import CONSTANT_DIGITS, DIGITS, evaluate
from mellinsym.theory.risk.largest_cutoff import largest_cutoff


class ModelQuantities(ModelLaws):
    """The methods of `Model` that fill in a formula."""

    @property
    def theta(self) -> sp.Expr:
        """θ = ∫ |M f|²·w² dt: exact if it has a closed form, else to 30 digits; or ``oo``."""
        return integrals.theta(self._setting)

    @property
    def c_phi(self) -> Any:
        """C_φ = max(1, sup φ(x)·x^(2c-1) / E U^(2c-2)), a constant of the risk bound; (3.6).

        Without noise there is no φ, and the bound holds with f and X in the places of φ and U.
        """
        return self.evaluate(formulas.c_phi, dps=CONSTANT_DIGITS)

    @property
    def v(self) -> Any:
        """v = max(1, E Y^(2c-2)), the other constant of the risk bound; (3.6)."""
        return self.evaluate(formulas.v, dps=CONSTANT_DIGITS)

    @progress("evaluating a formula")
    def evaluate(
        self,
        formula: sp.Expr,
        n: object = abc.n,
        k: object = abc.k,
        *,
        dps: int | None = None,
        exact: bool = False,
    ) -> Any:
        """Fill in a formula of your own with this model's quantities.

        Parameters
        ----------
        formula : sympy.Expr
            In ``abc.n``, ``abc.k`` and the symbols of ``mellinsym.theory.formulas``.
        n, k : number or symbol, optional
            The sample size and the cut-off. One that is left out stays a symbol.
        dps : int, optional
            The significant digits wanted: by default 15, or 9 if the formula holds ``mse``,
            ``zeta1`` or ``zeta2``, for which more take a slower route.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols. It holds closed forms where there are
            any, and unevaluated integrals otherwise.

        See Also
        --------
        check : Test an inequality between formulas over ranges of k and n.

        Examples
        --------
        >>> import mellinsym as ms
        >>> from mellinsym.theory.formulas import RISK_BOUND, lambda_, mse
        >>> model = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))
        >>> print(model.evaluate(mse / RISK_BOUND, n=500, k=1.1))
        0.31829405...
        >>> model.evaluate(lambda_ / ms.abc.n)
        8*k/n
        """
        setting, size, cutoff = self._setting, as_size(n), as_cutoff(k)
        formula = in_our_variables(exact_number(formula, "formula"), setting, size, cutoff)
        digits = None if dps is None else checked_digits(dps)
        return evaluate(setting, formula, size, cutoff, digits, exact)

    def truncated(self, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """θ_k, the integral of |M f|²·w² over [-k, k], which is the mean of the estimator.

        Parameters
        ----------
        k : number or symbol
            The cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).truncated(ms.abc.k)
        8*atan(4*pi*k/3)/(3*pi)
        """
        return self.evaluate(formulas.truncated, k=k, dps=dps, exact=exact)

    def bias(self, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """θ - θ_k, the part of θ that the cut-off leaves out. It keeps its digits when tiny.

        Parameters
        ----------
        k : number or symbol
            The cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(ms.Model(ms.LogNormal(0, 1), ms.Pareto(1, 1)).bias(2))
        4.2...e-71
        """
        return self.evaluate(formulas.bias, k=k, dps=dps, exact=exact)

    def delta(self, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """Δ(k), the integral of w⁴/|M φ|⁴ over [-k, k], which sets the degenerate variance; (3.5).

        Parameters
        ----------
        k : number or symbol
            The cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).delta(1.1))
        1172.796...
        """
        return self.evaluate(formulas.delta, k=k, dps=dps, exact=exact)

    def delta_sup(self, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """Δ^∞(k), the supremum of w⁴/|M φ|⁴ over [-k, k]; (3.10).

        Parameters
        ----------
        k : number or symbol
            The cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).delta_sup(1))
        1741.26...
        """
        return self.evaluate(formulas.delta_sup, k=k, dps=dps, exact=exact)

    def lambda_(self, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """Λ(k), the integral of |M f|²·w⁴/|M φ|² over [-k, k], which sets the linear variance.

        Parameters
        ----------
        k : number or symbol
            The cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).lambda_(ms.abc.k)
        8*k
        """
        return self.evaluate(formulas.lambda_, k=k, dps=dps, exact=exact)

    def omega(self, n: object, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """Ω_k = 2k³·max(1, Δ^∞(k)/n), whose logarithm is the price of a data-driven k; (4.4).

        Parameters
        ----------
        n, k : number or symbol
            The sample size and the cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).omega(10**6, 2))
        16.0
        """
        return self.evaluate(formulas.OMEGA, n, k, dps=dps, exact=exact)

    def rho(self, n: object, k: object, *, dps: int = DIGITS, exact: bool = False) -> Any:
        """ρ, the factor by which the penalty exceeds the degenerate variance; (4.5).

        With L = max(1, log Ω_k), it is L·max(1, Ω_k·L·max(2k, L)/n)².

        Parameters
        ----------
        n, k : number or symbol
            The sample size and the cut-off.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).rho(10**6, 2))  # log 16
        2.7725887...
        """
        return self.evaluate(formulas.RHO, n, k, dps=dps, exact=exact)

    def penalty(
        self, n: object, k: object, *, kappa: object = 1, dps: int = DIGITS, exact: bool = False
    ) -> Any:
        """V(k), the penalty with which the Goldenshluger–Lepski rule chooses k; (4.3).

        With L = max(1, log Ω_k), it is κ·max(Δ, L·Δ^∞)·(L·C_φ²·v² + ρ)/n².

        Parameters
        ----------
        n, k : number or symbol
            The sample size and the cut-off.
        kappa : number or symbol
            The constant κ. The preprint's simulations take 1e-5.
        dps : int
            The significant digits wanted.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf or sympy.Expr
            An expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(ms.Model(ms.Beta(2, 1), ms.LogNormal(0, 1)).penalty(100, 2, kappa=1e-5))
        1.6...e+411
        """
        if (constant := exact_number(kappa, "kappa")).is_positive is False:
            raise ValueError(f"kappa must be positive, not {kappa}.")
        self._setting.require_distinct(constant)
        formula = formulas.PARTIAL_PENALTY.xreplace({formulas.kappa: constant})
        return self.evaluate(formula, n, k, dps=dps, exact=exact)

    @progress("searching for the largest cut-off")
    def largest_cutoff(self, n: object) -> int:
        """M_φⁿ, the largest cut-off that the Goldenshluger–Lepski rule considers; Corollary 4.3.

        Parameters
        ----------
        n : number
            The sample size.

        Returns
        -------
        int
            The largest k with V_φ(k) ≤ n²·V_φ(1), for V_φ = ``formulas.ERROR_PENALTY``.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).largest_cutoff(500)
        1
        """
        size = int(self._numeric_size(n))
        return largest_cutoff(partial(self.evaluate, formulas.ERROR_PENALTY, n), size)

    def _numeric_size(self, n: object) -> sp.Expr:
        require_numbers(self._setting, size := as_size(n))
        return size
