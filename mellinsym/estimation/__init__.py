"""Estimators that run on data."""

from mellinsym.estimation.cutoffs import GoldenshlugerLepski, NoiseFloor
from mellinsym.estimation.estimate import estimate
from mellinsym.estimation.path import estimate_path
from mellinsym.estimation.result import Estimate
from mellinsym.estimation.summary import SampleSummary

__all__ = [
    "Estimate",
    "GoldenshlugerLepski",
    "NoiseFloor",
    "SampleSummary",
    "estimate",
    "estimate_path",
]
