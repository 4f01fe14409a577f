"""Mellin pairs: strips, the rule table, derivation, decay and compilation."""

from mellinsym.transforms.forward.derive import in_x
from mellinsym.transforms.forward.integrals import cumulative, cumulative_table, exact_integral
from mellinsym.transforms.forward.rules.table import beta
from mellinsym.transforms.inverse.integrals.routes import line_integral
from mellinsym.transforms.inverse.result import Inverse, evaluate, invert
from mellinsym.transforms.inverse.typed import inverse_mellin
from mellinsym.transforms.line.decay.branches import ONLY_THE_ORDER, Branch, Unknown, over_branches
from mellinsym.transforms.line.decay.envelope import Derived, Source, derived_terms
from mellinsym.transforms.line.decay.local import term_at_infinity
from mellinsym.transforms.line.decay.terms import (
    CONSTANT,
    LINEAR,
    LINEAR_LOG,
    LOG,
    LOG_LOG,
    Growth,
    Monomial,
    Wave,
)
from mellinsym.transforms.line.decay.torus import beat, least_modulus, on_torus
from mellinsym.transforms.line.modulus import modulus_squared, powers_of_lines, terms_of
from mellinsym.transforms.line.smoothness import (
    IntermediateSmooth,
    OrdinarySmooth,
    Smoothness,
    SuperSmooth,
)
from mellinsym.transforms.line.zeros.search import half_width
from mellinsym.transforms.operators import DERIVATIVE, HEAD, IDENTITY, TAIL, Operator
from mellinsym.transforms.pair import MellinPair, derive, mixture_pair, product_pair
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral, tolerant
from mellinsym.transforms.quadrature.substitution import Chart, float_panels, survey, w
from mellinsym.transforms.strip import PLANE, Strip
from mellinsym.transforms.summands import Summand, tidied
from mellinsym.transforms.values import value_at

__all__ = [
    "CONSTANT",
    "DERIVATIVE",
    "HEAD",
    "IDENTITY",
    "LINEAR",
    "LINEAR_LOG",
    "LOG",
    "LOG_LOG",
    "ONLY_THE_ORDER",
    "PLANE",
    "TAIL",
    "Branch",
    "Chart",
    "Derived",
    "Growth",
    "IntermediateSmooth",
    "Inverse",
    "MellinIntegral",
    "MellinPair",
    "Monomial",
    "Operator",
    "OrdinarySmooth",
    "Smoothness",
    "Source",
    "Strip",
    "Summand",
    "SuperSmooth",
    "Unknown",
    "Wave",
    "beat",
    "beta",
    "cumulative",
    "cumulative_table",
    "derive",
    "derived_terms",
    "evaluate",
    "exact_integral",
    "float_panels",
    "half_width",
    "in_x",
    "inverse_mellin",
    "invert",
    "least_modulus",
    "line_integral",
    "mixture_pair",
    "modulus_squared",
    "on_torus",
    "over_branches",
    "powers_of_lines",
    "product_pair",
    "survey",
    "term_at_infinity",
    "terms_of",
    "tidied",
    "tolerant",
    "value_at",
    "w",
]
