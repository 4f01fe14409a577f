"""Pictures of results. Presentation only; matplotlib is imported with this package."""

from mellinsym.plotting import estimates, studies, theory
from mellinsym.plotting.axes import plot
from mellinsym.plotting.studies import section5_figures

__all__ = ["estimates", "plot", "section5_figures", "studies", "theory"]
