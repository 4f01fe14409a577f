"""A cut-off that the user gave."""

from dataclasses import dataclass

from mellinsym.estimation.cutoffs.rule import Selection, equal_steps
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.sample import Sample

_STEPS = 20  # of the path that leads up to the cut-off


@dataclass(frozen=True)
class Fixed:
    """What `estimate` makes of a number."""

    cutoff: float

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """The path up to the cut-off, which is its last point."""
        return Selection.along(sample, kernel, equal_steps(self.cutoff, _STEPS))
