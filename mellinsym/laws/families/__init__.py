"""The named families. Names and parameter order follow ``sympy.stats`` where it has the family."""

from mellinsym.laws.families.beta_type import *
from mellinsym.laws.families.gamma_type import *
from mellinsym.laws.families.logarithmic import *
from mellinsym.laws.family import FAMILIES

__all__ = sorted(FAMILIES)
