"""Estimators that run on data."""

from mellinsym.estimation.curves import Curve, estimate_density, estimate_survival
from mellinsym.estimation.cutoffs import GoldenshlugerLepski, NoiseFloor
from mellinsym.estimation.estimate import estimate
from mellinsym.estimation.goodness_of_fit import GoodnessOfFit, goodness_of_fit
from mellinsym.estimation.path import estimate_path
from mellinsym.estimation.result import Estimate
from mellinsym.estimation.summary import SampleSummary

__all__ = [
    "Curve",
    "Estimate",
    "GoldenshlugerLepski",
    "GoodnessOfFit",
    "NoiseFloor",
    "SampleSummary",
    "estimate",
    "estimate_density",
    "estimate_path",
    "estimate_survival",
    "goodness_of_fit",
]
