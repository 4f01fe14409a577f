"""Estimators that run on data."""

from mellinsym.estimation.curves.estimators import estimate_density, estimate_survival
from mellinsym.estimation.curves.result import Curve, SurvivalCurve
from mellinsym.estimation.cutoffs.goldenshluger_lepski import GoldenshlugerLepski
from mellinsym.estimation.cutoffs.noise_floor import NoiseFloor
from mellinsym.estimation.cutoffs.rule import CutoffRule, Selection
from mellinsym.estimation.data.observations import whole_number
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.error_spectrum import ErrorSpectrum
from mellinsym.estimation.kernel.estimated import ErrorSample
from mellinsym.estimation.kernel.kernel import Kernel, kernel_for, require_finite_variance
from mellinsym.estimation.kernel.replicates import Replicates
from mellinsym.estimation.path import estimate_path
from mellinsym.estimation.quadratic.estimate import estimate
from mellinsym.estimation.quadratic.result import Estimate
from mellinsym.estimation.sample import Sample
from mellinsym.estimation.testing.goodness_of_fit import goodness_of_fit
from mellinsym.estimation.testing.result import GoodnessOfFit, TwoSampleTest
from mellinsym.estimation.testing.two_sample import two_sample_test
from mellinsym.estimation.variance import Variance

__all__ = [
    "Curve",
    "CutoffRule",
    "ErrorSample",
    "ErrorSpectrum",
    "Estimate",
    "GoldenshlugerLepski",
    "GoodnessOfFit",
    "Kernel",
    "NoiseFloor",
    "Replicates",
    "Sample",
    "SampleSummary",
    "Selection",
    "SurvivalCurve",
    "TwoSampleTest",
    "Variance",
    "estimate",
    "estimate_density",
    "estimate_path",
    "estimate_survival",
    "goodness_of_fit",
    "kernel_for",
    "require_finite_variance",
    "two_sample_test",
    "whole_number",
]
