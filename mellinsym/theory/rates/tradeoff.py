"""The best cut-off and the rate of any bound in k and n."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.core.assumptions import check_assumptions
from sympy.logic.boolalg import Boolean

from mellinsym.abc import k, n
from mellinsym.display import Cell, Table
from mellinsym.errors import AssumptionError
from mellinsym.numerics import progress, require_numbers
from mellinsym.symbolic import derived_property, exact, mapped
from mellinsym.theory.arguments import sample_size
from mellinsym.theory.rates.balanced import Balanced, positive
from mellinsym.theory.rates.engine.formulas import by_name, domain, normalised, substituted
from mellinsym.theory.rates.engine.regimes import Problem
from mellinsym.theory.rates.numeric.curves import least
from mellinsym.theory.rates.tables import minima_table, regimes_table
from mellinsym.theory.rates.values import MAX_DECADES_OF_N, TradeoffValues, rounded, wanted_digits

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Tradeoff(Balanced):
    """The infimum over k ≥ 1 of `risk`, for large n. See `balance`.

    Orders are SymPy expressions up to constant factors. They hold under `hypothesis`, and are
    ``Piecewise`` where symbolic parameters leave the regime open.

    Attributes
    ----------
    cutoff, total
        The orders of the best k and of the infimum.
    regimes
        Disjoint conditions on the parameters, each with its `cutoff` and `total`.
    """

    risk: sp.Expr
    assuming: sp.Basic = sp.true

    def __post_init__(self) -> None:
        object.__setattr__(self, "risk", exact(self.risk, "The bound"))
        conditions = self.assuming if isinstance(self.assuming, list | tuple) else [self.assuming]
        if not all(isinstance(x, bool | Boolean) and not sp.S(x).is_Symbol for x in conditions):
            raise ValueError(
                f"assuming must be an inequality such as s > p, not {self.assuming!r}."
            )
        object.__setattr__(self, "assuming", by_name(sp.And(*conditions), self.risk.free_symbols))
        names = [symbol.name for symbol in self.free_symbols]
        if twice := sorted(name for name in names if names.count(name) > 1):
            raise ValueError(f"The bound holds two different symbols named {twice[0]}. Use one.")
        if not self._variables:
            raise ValueError(
                f"The bound {self.risk} holds neither the cut-off k nor the sample size n."
            )
        if {"k", "n"} & set(map(str, self.assuming.free_symbols)):
            raise ValueError(f"assuming is about the parameters, but {self.assuming} holds k or n.")
        _ = self._derivation  # refuses what is outside the class

    @derived_property
    def free_symbols(self) -> set[sp.Symbol]:
        """The parameters."""
        return (self.risk.free_symbols | self.assuming.free_symbols) - set(self._variables)

    @property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        """The same in order: first those of the terms without n."""
        return self._problem.symbols

    @derived_property
    def hypothesis(self) -> sp.Basic:
        """`assuming`, and that constant factors and symbols without assumptions are positive."""
        return sp.And(*self._problem.requirements, self._derivation.assumed)

    @progress("minimising the bound")
    def at(self, n: object, dps: int = 15) -> TradeoffValues:
        """The minimiser and the minimum of the bound at one sample size, with its constants.

        Parameters
        ----------
        n : number or str
            From 2 to 1e100000: a number, or decimal text such as ``"1e4000"``.
        dps : int
            The significant digits wanted, at most 200.

        Returns
        -------
        TradeoffValues

        Examples
        --------
        >>> balance(k**-2 + k / n).at(500, dps=6)
        TradeoffValues(n=500.0, cutoff=10.0, total=0.03)
        """
        require_numbers(self)
        if sums := self.risk.atoms(sp.Sum):
            raise AssumptionError(
                f"Values are minima over real k, at which {min(sums, key=str)} has only an order. "
                "Write it as an Integral, or in closed form."
            )
        size, digits = sample_size(n, MAX_DECADES_OF_N), wanted_digits(dps)
        risk = self._problem.bounds[0][1]
        found = (float("inf"), 0)
        if self.total != 0:
            found = least(lambda curves: curves(risk), size, domain(risk)[0], digits)
        size, cutoff, total = rounded(digits, size, *found)
        return TradeoffValues(size, cutoff, total, digits)

    def subs(self, *args: Any) -> "Tradeoff":
        """The trade-off with values for parameters, which are matched by name.

        Parameters
        ----------
        *args
            A symbol and its value, a mapping, or pairs, as in ``Expr.subs``.

        Returns
        -------
        Tradeoff

        Examples
        --------
        >>> s = sp.Symbol("s")
        >>> balance(k ** (-2 * s) + k / n).subs(s, 2).total
        n**(-4/5)
        """
        known = {symbol.name: symbol for symbol in self.free_symbols}
        values = {}
        if len(args) != 2 and (len(args) != 1 or not isinstance(args[0], Iterable)):
            raise ValueError(f"subs takes a symbol and its value, or a mapping, not {args}.")
        for name, value in dict([args] if len(args) == 2 else args[0]).items():
            if str(name) in ("k", "n"):
                raise ValueError(f"{name} is no parameter. For values at one n, use at(n).")
            if symbol := known.get(str(name)):
                values[symbol] = number = by_name(exact(value, str(name)), self.risk.free_symbols)
                if check_assumptions(number, symbol) is False:
                    raise AssumptionError(
                        f"{symbol} = {number} breaks the assumptions of that symbol."
                    )
        if (condition := substituted(self.hypothesis, values)) is sp.false:
            raise AssumptionError(f"The values {values} break the hypothesis {self.hypothesis}.")
        return Tradeoff(substituted(self.risk, values), condition)

    def table(
        self,
        *,
        n: object = None,
        dps: int = 6,
        caption: Cell = None,
        label: str | None = None,
        symbols: Mapping[Any, Any] | None = None,
    ) -> Table:
        """The cut-off and the rate in every regime or, given `n`, the values of `at`.

        Parameters
        ----------
        n : number, str or a list of these, optional
            Sample sizes, at most 500.
        dps : int
            The significant digits of the values.
        caption, label, symbols
            Your own caption, LaTeX label and notation, as in `Table.styled`.

        Returns
        -------
        Table

        Examples
        --------
        >>> p = sp.Symbol("p", real=True)
        >>> print(balance(k**-2 + k**p / n).table().to_csv())
        Regime,cutoff,total
        p >= 0,n**(1/(p + 2)),n**(-2/(p + 2))
        p < 0,oo,0
        """
        if n is None:
            table = regimes_table(self, self.risk)
        else:
            table = minima_table(self.risk, self.at, n, dps)
        return table.styled(caption, label, symbols)

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """A phase diagram: the regimes over two parameters, shaded by the power of n in the rate.

        With one parameter it shows that power as a curve, and with none the minimum over n.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on new axes.
        **options
            `x` and `y` are the parameters on the axes, as symbols or names; by default the first
            two. `xlim` and `ylim` are their ranges. `at` maps the other parameters to values; one
            left out is 1. Without parameters, `n` is the largest sample size. A curve takes
            `label` and matplotlib's line options.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> s, p = sp.symbols("s p", positive=True)
        >>> own = balance(k ** (-4 * s) + k ** (4 * p + 1) / n**2 + 1 / n)
        >>> own.plot(Figure().subplots(), x=p, y=s).get_xlabel()
        '$p$'
        """
        return super().plot(ax, **options)

    @derived_property
    def _variables(self) -> dict[sp.Symbol, sp.Symbol]:
        """The user's k and n, and ours for each."""
        ours = {"k": k, "n": n}
        return {x: ours[x.name] for x in sp.ordered(self.risk.free_symbols) if x.name in ours}

    @derived_property
    def _problem(self) -> Problem:
        risk = normalised(substituted(self.risk, self._variables))
        # Conditions read best when they are solved for the smoothness, which is in the bias.
        terms = risk.args if isinstance(risk, sp.Add | sp.Max) else [risk]
        in_bias = sp.Tuple(*(term for term in terms if not term.has(n))).free_symbols
        symbols = sorted(self.free_symbols, key=lambda x: (x not in in_bias, x.name))
        assumed = () if self.assuming is sp.true else sp.And.make_args(self.assuming)
        return Problem((("tradeoff", risk),), tuple(symbols), (*positive(symbols), *assumed))

    def _outside(self, content: Any) -> Any:
        theirs = {ours: own for own, ours in self._variables.items()}
        return mapped(content, lambda formula: substituted(formula, theirs))

    def __repr__(self) -> str:
        where = "" if self.hypothesis is sp.true else f", hypothesis={self.hypothesis}"
        return f"Tradeoff({self.risk}, cutoff={self.cutoff}, total={self.total}{where})"


def balance(risk: object, *, assuming: object = True) -> Tradeoff:
    """The order of the infimum of a bound over the cut-off k ≥ 1, as the sample size n grows.

    Parameters
    ----------
    risk : sympy.Expr
        Sums, products, ``Max`` and ``Min`` of powers, logarithms and exponentials of the symbols
        named k and n, and integrals or sums up to or beyond k. A second sample size is a power of
        n. Other symbols are parameters; one that was declared without any assumption is positive.
    assuming : inequality or list of inequalities, optional
        What else the parameters satisfy.

    Returns
    -------
    Tradeoff
        The best cut-off and the rate in every regime, with values, a table and a derivation.

    Raises
    ------
    AssumptionError
        If a term is outside this class. The message names it.

    Examples
    --------
    >>> s, p = sp.symbols("s p", positive=True)
    >>> balance(k ** (-2 * s) + k ** (2 * p + 1) / n).total
    n**(-2*s/(2*p + 2*s + 1))
    >>> balance(sp.exp(-2 * k**2) + k**3 / n).total
    log(n)**(3/2)/n
    """
    own = Tradeoff(risk, assuming)
    _require_named_variables(own)
    return own


def _require_named_variables(own: Tradeoff) -> None:
    """A cut-off m or a sample size N would pass for a constant, and leave the rate 1."""
    bases = (x.base for x in own.risk.atoms(sp.Pow) if x.exp.could_extract_minus_sign())
    divisors = {x for base in bases for x in (base.args if base.func is sp.Min else [base])}
    suspects = divisors & own.free_symbols
    if not suspects and k not in own._variables.values():
        suspects = own.free_symbols
    if suspects and all(regime.total == 1 for regime in own.regimes):
        raise AssumptionError(
            f"The bound {own.risk} does not tend to 0, as {min(suspects, key=str)} is read as a "
            "constant. Name the cut-off k and the sample size n, and write a second sample size "
            "as a power of n, such as n**g."
        )
