"""Quadratic functionals, and the Plancherel identities that define them."""

from mellinsym.functionals.conditions import assume_defined, assume_integrable, conditions_to_report
from mellinsym.functionals.functional import Functional, Norm, as_functional
from mellinsym.functionals.norms import (
    CdfNorm,
    DensityNorm,
    DerivativeNorm,
    SpectralNorm,
    SurvivalNorm,
)
from mellinsym.functionals.plancherel.check import PlancherelCheck, check_plancherel
from mellinsym.functionals.plancherel.frequency import weight_in_z
from mellinsym.functionals.plancherel.identity import closed_value, computed_value
from mellinsym.functionals.plancherel.proof.equality import neat
from mellinsym.functionals.plancherel.proof.normal_form import normal_form
from mellinsym.functionals.plancherel.spectrum import integrand_decay, spectral_tail
from mellinsym.functionals.plancherel.turned_tail import turned_tail

__all__ = [
    "CdfNorm",
    "DensityNorm",
    "DerivativeNorm",
    "Functional",
    "Norm",
    "PlancherelCheck",
    "SpectralNorm",
    "SurvivalNorm",
    "as_functional",
    "assume_defined",
    "assume_integrable",
    "check_plancherel",
    "closed_value",
    "computed_value",
    "conditions_to_report",
    "integrand_decay",
    "neat",
    "normal_form",
    "spectral_tail",
    "turned_tail",
    "weight_in_z",
]
