"""An error without noise: a constant factor, which is a known change of unit."""

import numbers
from typing import Any, NoReturn

import numpy as np
import sympy as sp

from mellinsym.errors import AssumptionError
from mellinsym.laws.adapters.dispatch import as_distribution
from mellinsym.laws.distribution import Distribution, Product
from mellinsym.laws.numerical_law import Floats, Size
from mellinsym.symbolic import exact


class PointMass(Product):
    """The law of the positive constant `scale`: a product without random factors."""

    pieces = None

    def __init__(self, scale: sp.Expr) -> None:
        super().__init__(scale, ())

    @property
    def density(self) -> NoReturn:
        raise AssumptionError(f"The constant {self} has no density.")

    def _pdf(self, points: Floats) -> Floats:
        return self.density

    def _replaced(self, put: Any) -> Distribution:
        return self

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        return np.full(size, float(self.scale))

    def __repr__(self) -> str:
        return str(self.scale)

    def _repr_latex_(self) -> str:
        return self.scale._repr_latex_()


def as_error(error: object) -> Distribution:
    """The law of the error U in Y = X·U: what `as_distribution` takes, or a positive constant."""
    if np.iterable(error) and not isinstance(error, str | sp.Basic):
        raise ValueError(
            "error must be a law, or 1 for no noise. To estimate from data with draws u of the "
            "error, give error=ErrorSample(u)."
        )
    if error is None:
        raise ValueError("error is missing. Give its law, or error=1 if there is no noise.")
    if not (error.is_number if isinstance(error, sp.Expr) else isinstance(error, numbers.Number)):
        return as_distribution(error)
    if not (scale := exact(error, "A constant error")).is_positive:
        raise ValueError(
            f"A constant error must be positive and finite, not {error}. Without noise it is 1."
        )
    return PointMass(scale)
