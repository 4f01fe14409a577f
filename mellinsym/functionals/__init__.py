"""Quadratic functionals, and the Plancherel identities that define them."""

from mellinsym.functionals.functional import Functional, as_functional
from mellinsym.functionals.norms import (
    CdfNorm,
    DensityNorm,
    DerivativeNorm,
    SpectralNorm,
    SurvivalNorm,
)
from mellinsym.functionals.plancherel import PlancherelCheck, check_plancherel

__all__ = [
    "CdfNorm",
    "DensityNorm",
    "DerivativeNorm",
    "Functional",
    "PlancherelCheck",
    "SpectralNorm",
    "SurvivalNorm",
    "as_functional",
    "check_plancherel",
]
