"""A signal, an error and a functional, with everything that the theory says about them."""

from typing import Any

import sympy as sp

from mellinsym import abc
from mellinsym.errors import AssumptionError
from mellinsym.numerics import progress
from mellinsym.theory.arguments import as_smoothness
from mellinsym.theory.assumptions import Assumptions, assumptions, require
from mellinsym.theory.asymptotics.result import Asymptotics, asymptotics
from mellinsym.theory.claims.check import check
from mellinsym.theory.claims.result import ClaimCheck
from mellinsym.theory.hypotheses import (
    FINITE_THETA,
    FINITE_VARIANCE,
    NO_ZERO,
    SignalClass,
    signal_class,
)
from mellinsym.theory.model.risks import ModelRisks
from mellinsym.theory.quantities.integrands import LAMBDA
from mellinsym.theory.rates import Rate
from mellinsym.theory.rates.of_model import ModelRate
from mellinsym.transforms import Smoothness


class Model(ModelRisks):
    """Observations Y = X·U, and a quadratic functional θ of the density of X.

    The methods write f, φ and g for the densities of X, U and Y, and M f for a Mellin transform at
    c + 2πit. The functional sets that line c and a weight w²(t), so that θ = ∫ |M f|²·w² dt. The
    estimator puts an unbiased estimate in the place of |M f|², and integrates up to a cut-off k.
    Numbers in brackets are those of the preprint's equations.

    Parameters
    ----------
    signal, error
        The laws of X and U, in any form that `as_distribution` takes. They may hold symbols.
        ``error=1`` is the baseline without noise, and another positive constant is a known change
        of unit. There is then no φ, and f takes its place in `c_phi` and in the assumptions.
    functional : Functional, optional
        By default ``DensityNorm()``, the integral of f².

    Examples
    --------
    >>> import mellinsym as ms
    >>> model = ms.Model(ms.Beta(2, 1), error=ms.Pareto(1, 1), functional=ms.DensityNorm())
    >>> model.theta, model.truncated(ms.abc.k)
    (4/3, 8*atan(4*pi*k/3)/(3*pi))
    >>> model.oracle(500)
    Oracle('mse', n=500, cutoff=1.15736, risk=0.0609734)
    """

    @property
    def smoothness(self) -> SignalClass:
        """The signal's smoothness class, at the supremum of those that hold it."""
        return signal_class(self._setting)

    @progress("examining the assumptions")
    def assumptions(self, smoothness: Smoothness | None = None) -> Assumptions:
        """Examine each hypothesis that the risk bounds and the rates rest on.

        They ask for square-integrable densities, a finite θ, an error whose transform has no zero,
        finite moments, and a weight that the class of signals outgrows.

        Parameters
        ----------
        smoothness : OrdinarySmooth or SuperSmooth, optional
            That class. By default it is the signal's own.

        Returns
        -------
        Assumptions
            Iterate over it, or index it by the preprint's names. Each item "holds", "fails" or is
            "undecided", and says why.

        Examples
        --------
        >>> import mellinsym as ms
        >>> item = ms.Model(ms.Gamma(3, 1), ms.Uniform(0, 1)).assumptions()["A1(iv) error"]
        >>> item.statement, item.status, item.powers
        ('E U^(2c-2) < ∞', 'fails', (0, oo))
        """
        return assumptions(self._setting, as_smoothness(smoothness))

    @progress("deriving the rate")
    def rate(
        self,
        *,
        adaptive: bool = False,
        smoothness: Smoothness | None = None,
        problem: str = "quadratic",
    ) -> Rate:
        """The order in n of the risk bound at its best cut-off, from the decay of both transforms.

        Parameters
        ----------
        adaptive : bool
            For the data-driven cut-off, in place of the oracle.
        smoothness : OrdinarySmooth or SuperSmooth, optional
            A class of signals, in place of the signal itself.
        problem : {"quadratic", "density", "pointwise", "testing"}
            What is bounded: the squared error for θ, the integrated squared error of the density,
            that at a point, or the squared separation radius of a test.

        Returns
        -------
        Rate
            Its `total` is the order, and `at(n)` has values from this model's own transforms.
            What symbolic parameters must satisfy is in its `hypothesis`.

        Raises
        ------
        AssumptionError
            If θ or the variance is infinite or the error's transform has a zero, and also if one
            of these is undecided.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).rate().total
        n**(-4/7)
        """
        self._setting.laws(LAMBDA)
        self._setting.require_distinct(abc.k, abc.n)
        advice = "If you can vouch for it, rate(signal, error, a) takes the two classes."
        needed = FINITE_THETA, NO_ZERO, *FINITE_VARIANCE
        conditions = require(self._setting, "No rate applies", *needed, advice=advice)
        if self.functional.weight_order.is_infinite:
            raise AssumptionError(
                f"The rates need a weight like a power of t, unlike {self.functional}."
            )
        setting, chosen = self._setting, as_smoothness(smoothness)
        signal: Any = chosen or self.smoothness
        error: Any = self.error.transform.decay(setting.c)
        a = self.functional.weight_order
        return ModelRate(
            signal,
            error,
            a,
            adaptive,
            problem,
            setting=setting,
            conditions=conditions,
            chosen=bool(chosen),
        )

    def asymptotics(self) -> Asymptotics:
        """The leading terms of the bias, the variance and the oracle, with their constants.

        Returns
        -------
        Asymptotics
            Its `bias`, `delta`, `lambda_` and `degenerate` are in ``abc.k``, and the `cutoff` and
            `risk` of the oracle in ``abc.n``. The ratio of each to the true quantity tends to 1.
            `variance` is the limit of n times the variance. A term that cannot be derived raises
            by itself, and leaves the others available.

        Examples
        --------
        >>> import mellinsym as ms
        >>> limit = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).asymptotics()
        >>> limit.bias, limit.cutoff**7
        (2/(pi**2*k), 3*n**2/(8*pi**8))
        """
        return asymptotics(self._setting)

    @progress("checking the claim")
    def check(self, claim: sp.Basic, k: object = (0, sp.oo), n: object = (2, sp.oo)) -> ClaimCheck:
        """Prove or refute an inequality between this model's quantities.

        Parameters
        ----------
        claim : sympy.Rel
            One of <, <=, > and >= between expressions in ``abc.k``, ``abc.n`` and the symbols of
            ``mellinsym.theory.formulas``, such as ``delta``, ``bias`` and the exact risk ``mse``.
        k, n : number or (lower, upper), optional
            Where it is claimed; by default everywhere. A range holds its ends, unless they are 0
            or infinite. A range of n holds whole numbers only, and so does one of k if the claim
            has your own ``Symbol("k", integer=True)``.

        Returns
        -------
        ClaimCheck
            Its `verdict` is "proved" only by exact reasoning on closed forms, and "refuted" only
            with a confirmed `counterexample`. Otherwise it is "unrefuted", with the range
            `searched` and the tightest `ratio`.

        Examples
        --------
        >>> import mellinsym as ms, sympy as sp
        >>> from mellinsym.abc import k
        >>> from mellinsym.theory.formulas import delta
        >>> model = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))
        >>> model.check(delta <= 1000 * k**5, k=(1, sp.oo)).verdict
        'proved'
        >>> found = model.check(delta <= 20_000 * k**4.9, k=(1, sp.oo))
        >>> found.verdict, float(found.counterexample[k])
        ('refuted', 1e+16)
        """
        return check(self._setting, claim, k, n)
