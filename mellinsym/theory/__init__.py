"""The theory of the estimator: assumptions, risk, oracles and rates."""

from mellinsym.theory.assumptions import Assumption, Assumptions
from mellinsym.theory.model import Model
from mellinsym.theory.oracles import Oracle
from mellinsym.theory.rates import Rate, RateValues, rate
from mellinsym.theory.risk import Risk
from mellinsym.theory.tables import Table, rate_table

__all__ = [
    "Assumption",
    "Assumptions",
    "Model",
    "Oracle",
    "Rate",
    "RateValues",
    "Risk",
    "Table",
    "rate",
    "rate_table",
]
