"""The table of base pairs. Importing a module of rules enters them in `RULES`."""

from mellinsym.transforms.rules import bessel, beta_type, gamma_type, logarithmic, zeta_type
from mellinsym.transforms.rules.table import RULES, Entry, Rule, Support

__all__ = [
    "RULES",
    "Entry",
    "Rule",
    "Support",
    "bessel",
    "beta_type",
    "gamma_type",
    "logarithmic",
    "zeta_type",
]
