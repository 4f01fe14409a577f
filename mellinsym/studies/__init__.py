"""Monte Carlo studies, and the paper reproduced and checked."""

from mellinsym.studies.errata import errata
from mellinsym.studies.section5 import section5_models, section5_study
from mellinsym.studies.simulation import simulate
from mellinsym.studies.study import Study

__all__ = ["Study", "errata", "section5_models", "section5_study", "simulate"]
