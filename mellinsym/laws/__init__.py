"""Laws on (0, oo): the named families, their algebra and adapters from SymPy and SciPy."""

from mellinsym.laws.adapters import as_distribution, mellin
from mellinsym.laws.algebra import Mixture
from mellinsym.laws.distribution import Distribution
from mellinsym.laws.family import FAMILIES

__all__ = ["FAMILIES", "Distribution", "Mixture", "as_distribution", "mellin"]
