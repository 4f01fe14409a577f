"""Observations or their summary, compressed as far as each cut-off allows."""

import math

import numpy as np

from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.binning import encode, log_ratios
from mellinsym.estimation.data.design import Design, checked_design
from mellinsym.estimation.data.empirical import (
    MAX_OSCILLATIONS,
    EmpiricalTransform,
    LogScale,
    check_oscillations,
    heaviest_of,
    log_offsets,
    padded_span,
    powers_of,
)
from mellinsym.estimation.data.fourier import SampledSums
from mellinsym.estimation.data.groups import WithinGroups
from mellinsym.estimation.data.heaps import NO_TIES, Heaps, Tally
from mellinsym.estimation.data.influence import Units
from mellinsym.estimation.data.observations import Floats, Observations, checked_observations
from mellinsym.estimation.data.summary import SampleSummary, ample_reach, needed_reach, summarise
from mellinsym.symbolic import derived_property

COMPRESS_FROM = 20_000
"""Smaller samples are quicker to evaluate as they are."""

_AHEAD, _FAR = 4, 100  # a later pass serves two more octaves, unless it is that far beyond ample
_LEAST_SIZE = 1.25  # as for two weights in the ratio 8 : 1
_THINNING = 8  # a search starts from this fraction of the reach of its first pass


class Sample:
    """One sample, as a cut-off rule is handed it. Large arrays are read as seldom as possible.

    Parameters
    ----------
    y : array_like or SampleSummary
        Positive observations.
    weights, groups : array_like, optional
        As for `estimate`.
    searching : bool
        Whether the sample will be read more than once. The first pass over a large array then
        resolves more than it is asked for, to spare a second one, and ties are counted.

    Attributes
    ----------
    n, span
        The number of observations, and the range of their logarithms.
    size
        As many equal weights would be as informative: (Σw)²/Σw², or else `n`.

    Examples
    --------
    >>> sample = Sample([1.0, 2.0, 4.0])
    >>> sample.n, round(sample.span, 3)
    (3, 1.386)
    """

    def __init__(
        self, y: object, *, weights: object = None, groups: object = None, searching: bool = False
    ) -> None:
        self._data: Observations | None = None
        self._summary: SampleSummary | None = None
        self._transforms: dict[float, tuple[float, EmpiricalTransform]] = {}
        self._within: dict[float, tuple[WithinGroups, SampledSums]] = {}
        self._searching, self.design = searching, Design()
        if isinstance(y, SampleSummary):
            _require_usable(y, weights, groups)
            self._summary, self.n, tally = y, y.n, y._tally
            self.extremes = y.extremes
        else:
            data = y if isinstance(y, Observations) else checked_observations(y)
            self.design = checked_design(len(data.values), weights, groups)
            self._data = data = self.design.arranged(data)
            self.n, self.extremes = len(data.values), (data.smallest, data.largest)
            tally = Tally.of(data.values, self.design.weights) if searching else NO_TIES
        self.span = log_range(*self.extremes)
        total, squares = self._weight_sums()
        self.size = total * (total / squares)
        if self.size < _LEAST_SIZE:
            raise AssumptionError(
                "One observation has nearly all of the weight, and the estimator needs pairs. "
                "Check the weights, or cap the largest."
            )
        self.tally = tally if searching else NO_TIES
        self.heaps = Heaps(tally, self.n, total) if searching and tally.is_heaped(self.n) else None

    def _weight_sums(self) -> tuple[float, float]:
        if (weights := self.design.weights) is not None:
            return float(weights.sum()), float(weights @ weights)
        if self._summary is not None and self._summary.masses.ndim == 2:
            ends = powers_of(np.array(self._summary._extreme_weights))
            return tuple(np.hstack([ends, self._summary.masses])[:2].sum(axis=1).tolist())
        return self.n, self.n

    @derived_property
    def logs(self) -> Floats:
        """log Y less its largest value, for each observation of an array, group by group."""
        assert self._data is not None
        values, largest = np.asarray(self._data.values, dtype=np.float64), self._data.largest
        return log_offsets(values, np.float64(largest), self.span)

    def units(self, c: float, cutoff: float, *, one_by_one: bool = False) -> Units:
        """The independent units. Compressed points may stand for them, unless `one_by_one`."""
        weights, bounds = self.design.weights, self.design.bounds
        is_small = self._data is not None and self.n < COMPRESS_FROM
        if bounds is None and not (one_by_one or is_small):
            return self.transform(c, cutoff).units()
        shares = 1 / self.n if weights is None else weights / weights.sum()
        return Units(self.logs, math.log(self.extremes[-1]), shares, bounds)

    @property
    def degrees_of_freedom(self) -> float:
        """Satterthwaite's, for a variance from unequal weights or from groups; otherwise inf."""
        if self.design.bounds is not None:
            squares = self.design.totals**2  # type: ignore[operator]
            return max(float(squares.sum() ** 2 / (squares @ squares)) - 1, 1)
        if self.size == self.n:
            return math.inf
        transform = self.transform(1.0, 0.0)
        return max(transform.total(2) ** 2 / transform.total(4) - 1, 1)

    def log_scale(self, c: float) -> LogScale:
        """Of log Y, with each observation weighted by Y^(c-1) as well."""
        transform = self.transform(c, self.ready_cutoff if c == 1 and self._searching else 0.0)
        terms = math.exp(transform.log_ratio) * transform.weights()
        shares, offsets = np.append(terms, 1) / (1 + terms.sum()), np.append(transform.offsets, 0)
        mean = float(shares @ offsets)
        variance = max(float(shares @ (offsets - mean) ** 2), 0.0)
        return LogScale(float(transform.origin) + mean, math.sqrt(variance))

    def compact(self) -> "Sample":
        """The same independent observations in little memory, and none of it the user's."""
        if self._data is not None and self.n < COMPRESS_FROM:
            values = np.array(self._data.values, dtype=np.float64)
            return Sample(self._data._replace(values=values), weights=self.design.weights)
        return Sample(
            self._resolving(0 if self._data is None else ample_reach(self.span)).thinned()
        )

    @property
    def ready_cutoff(self) -> float:
        """The largest cut-off on the line c = 1 that is served at no extra cost."""
        if self._data is not None and self.n < COMPRESS_FROM:
            return MAX_OSCILLATIONS / 2 / max(self.span, 1e-6)
        return ample_reach(self.span) / _THINNING / (2 * math.pi)

    def resolves(self, c: float, cutoff: float) -> bool:
        """Whether the data serve a cut-off, as all but too coarse a summary do.

        Parameters
        ----------
        c, cutoff : float
            The line, and the largest frequency on it.

        Returns
        -------
        bool

        Examples
        --------
        >>> Sample([1.0, 2.0, 4.0]).resolves(0.5, 100.0)
        True
        """
        if self._data is not None or self._summary is None:
            return True
        return needed_reach(c, cutoff) <= self._summary.reach

    def transform(self, c: float, cutoff: float) -> EmpiricalTransform:
        """The mean of Y^(c-1+2πit), as a function of t.

        Parameters
        ----------
        c, cutoff : float
            The line, and the largest |t| at which the result must be accurate.

        Returns
        -------
        EmpiricalTransform
            Its ``at(ts)`` gives the values, in units of ``exp(log_heaviest)``.

        Examples
        --------
        >>> Sample([1.0, 4.0]).transform(1.0, 2.0).at(np.array([0.0])).real.round(6)
        array([1.])
        """
        check_oscillations(self.span, cutoff)
        reach = needed_reach(c, cutoff)
        if c not in self._transforms or self._transforms[c][0] < reach:
            reach, transform = self._new_transform(c, reach)
            transform = transform._replace(latest=[()]) if self._searching else transform
            self._transforms[c] = reach, self._in_groups(transform, c)
        return self._transforms[c][1]

    def _new_transform(self, c: float, reach: float) -> tuple[float, EmpiricalTransform]:
        if self._data is not None and self.n < COMPRESS_FROM:
            values = np.asarray(self._data.values, dtype=np.float64)
            return math.inf, EmpiricalTransform.of(values, c, self.span, self.design.weights)
        summary = self._resolving(reach)
        if self._searching:  # thinning again for each low octave would cost more than it saves
            reach = max(reach, summary.reach / _THINNING)
        codes, masses = summary.points(reach)
        ends = summary.weighted_extremes
        (heaviest, unit), (lightest, weight) = ends if c < 1 else ends[::-1]
        offsets = log_ratios(np.append(codes, encode(np.array([lightest]), lightest)), heaviest)
        if masses.ndim == 1:
            n, masses = self.n, np.append(masses, 1.0)
        else:
            masses = np.hstack([masses, powers_of(np.array([weight]))]) / powers_of(
                np.array([unit])
            )
            n = 1 + masses[0].sum()
        return reach, EmpiricalTransform.of_points(n, math.log(heaviest), offsets, masses, c)

    def _in_groups(self, transform: EmpiricalTransform, c: float) -> EmpiricalTransform:
        """`transform`, with the sums within groups. They outlast a finer compression."""
        if self._data is None or self.design.bounds is None:
            return transform
        if c not in self._within:
            heaviest, span = (
                heaviest_of(self._data.values, c),
                padded_span(transform.span, math.inf),
            )
            units = transform.log_heaviest, transform.log_ratio
            groups = WithinGroups(self.logs, span, self.design, c, heaviest, *units)
            self._within[c] = groups, groups.sampled()
        return transform._replace(within=self._within[c])

    def _resolving(self, reach: float) -> SampleSummary:
        if self._data is not None and (self._summary is None or self._summary.reach < reach):
            # A point costs about as much to finish as a dozen observations do to bin.
            affordable = min(self.n / 12, 1 << 20)
            if self._searching:
                ample = ample_reach(self.span)
                reach = max(reach, min(_AHEAD * reach, _FAR * ample), ample)
            self._summary = summarise(self._data, reach, affordable, self.design.weights)
            if self._searching:  # it will be read several times
                self._summary = self._summary.thinned()
        assert self._summary is not None
        return self._summary


def _require_usable(summary: SampleSummary, weights: object, groups: object) -> None:
    if summary.n < 2:
        raise ValueError(f"The estimator needs at least 2 observations, but y has {summary.n}.")
    if weights is not None:
        raise ValueError("Give the weights when you summarise: SampleSummary.of(y, weights=w).")
    if groups is not None:
        raise ValueError("A SampleSummary cannot carry groups. Pass the observations themselves.")


def log_range(smallest: float, largest: float) -> float:
    """The range of log Y, in a form that does not depend on the unit of Y."""
    ratio = largest / smallest
    return math.log(ratio) if ratio < math.inf else math.log(largest) - math.log(smallest)
