"""The exact risks of a model, their bound, and the cut-offs that minimise them."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mellinsym.display import Plottable, html_table
from mellinsym.errors import AssumptionError
from mellinsym.numerics import checked_digits, progress
from mellinsym.theory.arguments import as_cutoffs, as_smoothness
from mellinsym.theory.assumptions import require
from mellinsym.theory.hypotheses import BOUNDED_ERROR, FINITE_THETA, FINITE_VARIANCE, signal_class
from mellinsym.theory.model.quantities import DIGITS, ModelQuantities
from mellinsym.theory.quantities.running_integrals import from_logs
from mellinsym.theory.risk.exact_risk import RISKS, log_parts
from mellinsym.theory.risk.oracles import Oracle, oracle, worst_case
from mellinsym.transforms import OrdinarySmooth, Smoothness

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_ROWS = 20


@dataclass(frozen=True, eq=False)
class Risk(Plottable):
    """The exact risk at sample size `n`. Each value is a number, or an array like `cutoffs`.

    Numbers are mpmath values. Arrays are float64, unless a value is beyond its range.

    Attributes
    ----------
    squared_bias, linear, degenerate
        The three parts (θ - θ_k)², 4ζ₁/n and 2ζ₂/(n(n-1)).
    mse
        Their sum.
    """

    model: "ModelRisks" = field(repr=False)
    n: Any
    cutoffs: Any
    squared_bias: Any
    linear: Any
    degenerate: Any
    mse: Any

    def _repr_html_(self) -> str:
        columns = (self.cutoffs, self.squared_bias, self.linear, self.degenerate, self.mse)
        rows = list(zip(*map(np.ravel, columns), strict=True))
        shown = rows[:: -(-len(rows) // _SHOWN_ROWS)]
        caption = f"Exact risk at n = {self.n}" + ("" if shown == rows else ", at some cut-offs")
        header = ("k", "squared bias", "linear part", "degenerate part", "MSE")
        return html_table(caption, shown, header)


class ModelRisks(ModelQuantities):
    """The methods of `Model` that give a risk or minimise one."""

    @progress("computing the exact risk")
    def risk(self, n: object, k: object = None) -> Risk:
        """The exact mean squared error of the estimator of θ, with its three parts.

        Parameters
        ----------
        n : number
            The sample size.
        k : number or array_like, optional
            The cut-offs; an array is far faster than a loop. By default there are 200, up to 2.5
            times the oracle.

        Returns
        -------
        Risk
            Good to about nine digits of the sum. An infinite variance is ``inf``.

        Examples
        --------
        >>> import mellinsym as ms
        >>> risk = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).risk(500, [0.5, 1, 2])
        >>> risk.squared_bias.round(4), risk.mse.round(4)
        (array([0.143 , 0.0396, 0.0102]), array([0.1493, 0.0634, 0.1184]))
        """
        if k is None:
            k = float(self.oracle(n).cutoff or 1) * np.linspace(0, 2.5, 201)[1:]
        cutoffs, parts = self._along("mse", n, k)
        values = map(from_logs, (*parts, np.logaddexp.reduce(parts)))
        return Risk(self, n, cutoffs[()], *values)

    def mse(self, n: object, k: object, *, dps: int | None = None) -> Any:
        """The exact mean squared error of the estimator of θ. `risk` has its parts.

        Parameters
        ----------
        n : number
            The sample size.
        k : number or array_like
            The cut-offs.
        dps : int, optional
            The significant digits wanted, if the usual nine are too few. This takes a slower
            route, which reaches cut-offs of some hundred times the scale of the transforms.

        Returns
        -------
        mpmath.mpf or numpy.ndarray
            An array is float64, unless `dps` is given or a value is beyond that range.

        Examples
        --------
        >>> import mellinsym as ms, mpmath
        >>> model = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))
        >>> mpmath.nstr(model.mse(500, 1.1), 9), mpmath.nstr(model.mse(500, 1.1, dps=20), 20)
        ('0.0612750629', '0.06127506288194507739')
        """
        self._numeric_size(n), as_cutoffs(k)
        return self._total("mse", n, k, dps, exact=False)

    def mise(self, n: object, k: object, *, dps: int | None = None, exact: bool = False) -> Any:
        """The exact mean integrated squared error of the raw density estimator.

        That estimator divides the sample's transform by the error's, and inverts it over [-k, k].
        Its error is measured in the model's functional: under ``DensityNorm(power)`` this is
        E ∫ (f̂ - f)²·x^power dx, and under ``SurvivalNorm`` the same for the survival function.

        Parameters
        ----------
        n : number or symbol
            The sample size.
        k : number, array_like or symbol
            The cut-offs.
        dps : int, optional
            The significant digits wanted, if the usual nine are too few.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf, numpy.ndarray or sympy.Expr
            As for `mse`, or an expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).mise(500, [1, 2, 4]).round(4)
        array([0.2583, 0.5375, 3.4529])
        """
        return self._total("mise", n, k, dps, exact)

    def risk_bound(
        self, n: object, k: object, *, dps: int | None = None, exact: bool = False
    ) -> Any:
        """The bound (θ - θ_k)² + 4·C_φ·v·Λ/n + 2·C_φ·v²·Δ/(n(n-1)) on `mse`.

        It is the preprint's Proposition 3.2, corrected.

        Parameters
        ----------
        n : number or symbol
            The sample size.
        k : number, array_like or symbol
            The cut-offs.
        dps : int, optional
            The significant digits wanted, if the usual nine are too few.
        exact : bool
            Give an expression even where there are only numbers.

        Returns
        -------
        mpmath.mpf, numpy.ndarray or sympy.Expr
            As for `mse`, or an expression if `exact` or if there are symbols.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).risk_bound(500, [0.5, 1, 2]).round(4)
        array([0.2076, 0.1796, 0.6015])
        """
        return self._total("bound", n, k, dps, exact)

    @progress("searching for the oracle")
    def oracle(
        self,
        n: object,
        criterion: str = "mse",
        *,
        smoothness: Smoothness | None = None,
        dps: int = DIGITS,
    ) -> Oracle:
        """The cut-off that minimises a risk over all k > 0.

        Parameters
        ----------
        n : number
            The sample size.
        criterion : {"mse", "bound", "mise", "worst_case"}
            The first three minimise `mse`, `risk_bound` and `mise`, and give the cut-off to about
            five digits and the risk to nine. "worst_case" minimises the larger of
            max(Δ, Δ^∞)/n² and sup w⁴/s⁴ beyond k, for a class s of signals; (3.13).
        smoothness : OrdinarySmooth or SuperSmooth, optional
            For "worst_case": that class. By default it is the signal's own.
        dps : int
            For "worst_case": the significant digits wanted.

        Returns
        -------
        Oracle
            With `cutoff` and `risk`. The cut-off is 0 if none beats the estimate 0.

        Raises
        ------
        AssumptionError
            If the risk is infinite, or cannot be shown to be finite.

        Examples
        --------
        >>> import mellinsym as ms
        >>> model = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))
        >>> model.oracle(500)
        Oracle('mse', n=500, cutoff=1.15736, risk=0.0609734)
        >>> model.oracle(500, "mise")
        Oracle('mise', n=500, cutoff=1.03776, risk=0.257816)
        """
        size, setting = self._numeric_size(n), self._setting
        if criterion == "worst_case":
            require(setting, "R_n bounds no risk here", FINITE_VARIANCE[1])
            chosen = as_smoothness(smoothness) or signal_class(setting)
            order = self.functional.weight_order
            if isinstance(chosen, OrdinarySmooth) and chosen.exponent <= order:
                raise AssumptionError(
                    f"The worst case needs s > a, but s = {chosen.exponent} and a = {order}: no "
                    "cut-off makes the bias small over that class."
                )
            found = worst_case(setting, size, chosen.growth, checked_digits(dps))
            return Oracle(criterion, n, *found)
        if not isinstance(criterion, str) or criterion not in RISKS:
            raise ValueError(
                f"criterion must be 'mse', 'bound', 'mise' or 'worst_case', not {criterion!r}."
            )
        if smoothness is not None:
            raise ValueError(f"smoothness= belongs to criterion='worst_case', not {criterion!r}.")
        needed = [FINITE_THETA, *FINITE_VARIANCE] + [BOUNDED_ERROR] * (criterion == "bound")
        subject = "bound" if criterion == "bound" else "risk"
        require(setting, f"The {subject} is infinite at every cut-off", *needed)
        return replace(oracle(setting, size, criterion), n=n)

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the exact risk against the cut-off, with its parts, its bound and the oracles.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on new axes.
        **options
            ``n``, the sample size, which is 500 by default; ``parts=False`` to draw the risk alone;
            ``label``, and matplotlib's options for that line.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import mellinsym as ms
        >>> from matplotlib.figure import Figure
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).plot(Figure().subplots(), n=100).get_title()
        'Risk at $n$ = $100$'
        """
        return super().plot(ax, **options)

    @progress("computing a risk")
    def _total(self, criterion: str, n: object, k: Any, dps: int | None, exact: bool) -> Any:
        symbolic = any(getattr(value, "free_symbols", None) for value in (n, k, self._setting))
        if dps is None and not exact and not symbolic:
            return from_logs(np.logaddexp.reduce(self._along(criterion, n, k)[1]))
        each = partial(self.evaluate, RISKS[criterion][0], n, dps=dps, exact=exact)
        return np.frompyfunc(each, 1, 1)(np.array(k, object))

    def _along(self, criterion: str, n: object, k: object) -> tuple[Any, Any]:
        size, cutoffs = self._numeric_size(n), as_cutoffs(k)
        return cutoffs, log_parts(self._setting, criterion, size, cutoffs)
