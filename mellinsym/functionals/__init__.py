"""Quadratic functionals, and the Plancherel identities that define them."""

from mellinsym.functionals import norms
from mellinsym.functionals.functional import Functional
from mellinsym.functionals.functional import as_functional as as_functional
from mellinsym.functionals.norms import *
from mellinsym.functionals.plancherel import PlancherelCheck, check_plancherel

__all__ = ["Functional", "PlancherelCheck", "check_plancherel"]
__all__ += norms.__all__
