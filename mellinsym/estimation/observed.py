"""Everything that was observed, in whichever form it was given, and where its noise comes from."""

import math
from typing import Any, NamedTuple

import numpy as np

from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.influence import Influence, Knots, Part, Term, Units
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.error_spectrum import ErrorSpectrum, KnownLaw, as_spectrum
from mellinsym.estimation.kernel.estimated import EstimatedSpectrum
from mellinsym.estimation.kernel.replicates import ReplicatedError, Replicates, Subjects
from mellinsym.estimation.sample import Sample


class MissingError(ValueError, TypeError):
    """``error=`` was left out: bad input, and a missing argument too."""


class Observed(NamedTuple):
    """A sample and its error. `subjects` is what replicates say of the error, unit by unit."""

    sample: Sample
    spectrum: ErrorSpectrum
    subjects: Subjects | None = None

    @classmethod
    def of(
        cls, y: object, error: object, weights: object, groups: object, *, searching: bool = True
    ) -> "Observed":
        """From the arguments that every estimator and test takes."""
        if weights is not None or groups is not None:
            _require_one_order(y, weights, groups)
        if not isinstance(y, Replicates):
            spectrum = given_error(error)
            return cls(Sample(y, weights=weights, groups=groups, searching=searching), spectrum)
        if error is not None:
            raise ValueError(
                "Replicates estimate their own error, so leave error out. With a known error, pass "
                "the measurements as y, and groups= to say whose they are."
            )
        sample = Sample(y.geometric_means, weights=weights, groups=groups, searching=searching)
        return cls(sample, *y._under(sample.design))

    @property
    def has_exact_error(self) -> bool:
        """Whether the error's spectrum has no noise of its own."""
        if isinstance(self.spectrum, KnownLaw | EstimatedSpectrum):
            return isinstance(self.spectrum, KnownLaw)
        return bool(self.spectrum.log_noise(1.0, np.full(1, 1e-9))[0] == -math.inf)

    @property
    def is_plain(self) -> bool:
        """Whether samples like this one can be simulated: independent, unweighted, error known."""
        sample = self.sample
        return self.has_exact_error and sample.size == sample.n and sample.design.bounds is None

    @property
    def degrees_of_freedom(self) -> float:
        """Of Student's t: those of the sample, or of an estimated error if they are fewer."""
        of_error = (
            self.spectrum.size - 1 if isinstance(self.spectrum, EstimatedSpectrum) else math.inf
        )
        return min(self.sample.degrees_of_freedom, max(of_error, 1))

    def noise(self, c: float, cutoff: float) -> "Noise":
        """The sources of noise on a line, up to a cut-off."""
        units = self.sample.units(c, cutoff, one_by_one=self.subjects is not None)
        log_unit = float(self.sample.transform(c, cutoff).log_heaviest)
        return Noise(units, c, log_unit, self.spectrum, self.subjects)


def _require_one_order(*columns: Any) -> None:
    """Columns are paired by position, which is not what Series in different orders mean."""
    indexes = [column.index for column in columns if hasattr(column, "iloc")]
    for index in indexes[1:]:
        if (
            not index.equals(indexes[0])
            and index.isin(indexes[0]).all()
            and len(index) == len(indexes[0])
        ):
            raise ValueError(
                "y, weights and groups have the same index in different orders, and are paired by "
                "position. Take them from one table, or align them with .loc[y.index]."
            )


def given_error(error: object) -> ErrorSpectrum:
    """The spectrum of ``error=``, which only replicates may leave out."""
    if error is None:
        raise MissingError(
            "error is missing. Give the law of U, ErrorSample(u) for draws of it, or error=1 if "
            "there is no noise."
        )
    return as_spectrum(error)


class Noise(NamedTuple):
    """What moves the sample's spectrum M̂, in units of exp(`log_unit`), against the error's M φ."""

    units: Units
    c: float
    log_unit: float
    spectrum: ErrorSpectrum | None = None
    subjects: Subjects | None = None

    def influence(
        self, ts: Floats, coefficients: Complexes, expected: Complexes, *, about_mean: bool = True
    ) -> Influence:
        """On Re Σ_t coefficient·(M̂ - M_c f·M φ), for each row of `coefficients`.

        `expected` stands for M_c f·M φ. A test, whose null says what that is, takes the data's
        influence about it and not `about_mean`.
        """
        knots = Knots.across(self.units, float(ts.max()))
        table = knots.waves(self.c, ts, coefficients, self.log_unit)
        if about_mean:
            return self.beside(knots.centred(table), ts, -coefficients * expected)
        own = Term(self.units, knots.places, table - (coefficients @ expected).real)
        return self.beside(own, ts, -coefficients * expected, centred=False)

    def beside(
        self, own: Term, ts: Floats, on_error: Complexes, *, centred: bool = True
    ) -> Influence:
        """The data's `own` influence, with the error's on Re Σ_t `on_error`·log M φ."""
        terms, others = [own], []
        if isinstance(self.spectrum, ReplicatedError) and self.subjects is not None:
            terms += self.spectrum.terms(self.subjects, self.c, ts, on_error)
        elif self.spectrum is not None:
            others = self.spectrum.influence(self.c, ts, on_error).parts
        return Influence([Part(terms, centred), *others])
