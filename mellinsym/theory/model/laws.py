"""What a model is made of: two laws and a functional."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mellinsym.display import Plottable, html_table
from mellinsym.functionals import DensityNorm, Functional, as_functional
from mellinsym.laws import Distribution, Seed, Size, as_distribution, as_error
from mellinsym.symbolic import derived_property, require_free_names
from mellinsym.theory import formulas
from mellinsym.theory.quantities.integrands import Setting


@dataclass(frozen=True, init=False)
class ModelLaws(Plottable):
    """The fields of `Model`, and the methods that need nothing else."""

    signal: Distribution
    error: Distribution
    functional: Functional

    def __init__(self, signal: object, error: object, functional: Functional | None = None):
        object.__setattr__(self, "signal", as_distribution(signal))
        object.__setattr__(self, "error", as_error(error))
        chosen = DensityNorm() if functional is None else as_functional(functional)
        object.__setattr__(self, "functional", chosen)
        require_free_names(parameters := self._setting.free_symbols, "xzt")
        if taken := sorted(s.name for s in parameters if isinstance(s, formulas.QuantitySymbol)):
            raise ValueError(
                f"formulas.{taken[0]} stands for a quantity of the model, so it cannot be one of "
                f"its parameters. Use sympy.Symbol({taken[0]!r}) for that."
            )

    @derived_property
    def _setting(self) -> Setting:
        return Setting(self.signal, self.error, self.functional)

    @property
    def observed(self) -> Distribution:
        """The law of the observation Y = X·U."""
        return self.signal * self.error

    def sample(self, size: Size, rng: Seed = None) -> NDArray[np.float64]:
        """Draw observations of Y.

        Parameters
        ----------
        size : int or tuple of int
            A size (replicates, n) gives one sample a row.
        rng : numpy.random.Generator or int, optional
            The source of randomness, or a seed for one.

        Returns
        -------
        numpy.ndarray

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).sample((3, 500), rng=0).shape
        (3, 500)
        """
        return self.observed.sample(size, rng)

    def subs(self, *args: Any) -> Self:
        """The model with values for its parameters.

        Parameters
        ----------
        *args
            A symbol and its value, or a dict of them, as for SymPy's ``subs``.

        Returns
        -------
        Model

        Examples
        --------
        >>> import mellinsym as ms, sympy as sp
        >>> a = sp.Symbol("a", positive=True)
        >>> ms.Model(ms.Beta(a, 1), ms.Pareto(1, 1)).subs(a, 2).theta
        4/3
        """
        return type(self)(
            self.signal.subs(*args), self.error.subs(*args), self.functional.subs(*args)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {"signal": self.signal, "error": self.error, "functional": self.functional}

    def _repr_html_(self) -> str:
        return html_table("Model", self.__getstate__().items())
