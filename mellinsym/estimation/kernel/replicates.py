"""Repeated measurements of each subject, and the error spectrum that their ratios give.

If log U is symmetric about 0, the ratio of two replicates has the transform Ψ(z) = M φ(z)². The
geometric mean of r replicates is X times an error with the transform Ψ(1 + (z - 1)/r)^(r/2). Over
all subjects, the error of the geometric means is the mixture of those.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mellinsym.display import html_table
from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.design import Design
from mellinsym.estimation.data.empirical import LogScale
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.influence import Knots, Term, Units
from mellinsym.estimation.data.observations import (
    Floats,
    Indices,
    read_only,
    real_array,
    refuse_values,
)
from mellinsym.estimation.kernel.estimated import LEAST_SPREAD, EstimatedSpectrum, SampleMeans
from mellinsym.estimation.sample import Sample

MAX_PAIRS = 50_000_000
"""The limit on pairs of replicates, each of which takes about 50 bytes."""

_SUNK = 2.0  # standard errors of Ψ: once it has been this low, M φ may have changed its sign
_HARMLESS = 0.5  # of the spectrum's noise, which a part of unknown sign may be
_OFFSET_ERRORS = 5.5  # by Hoeffding's inequality, a sound column passes this once in a million
_OFFSET_SHARE = 0.15  # of the error's spread; a smaller offset adds 2% to its variance at most
_CHECKED_ROWS = 20_000  # enough to see such an offset
_ROUNDING = 1e-24  # the square of what Ψ is computed to


class Replicates:
    """Repeated measurements Y = X·U of each subject's X, with an error that is not known.

    Pass it in place of ``y``, and leave ``error`` out. The estimators work on the subjects'
    geometric means, and estimate their error from the ratios of all pairs of replicates.

    **log U must be symmetric about 0**, with one law for all subjects and independent draws. The
    data cannot check the symmetry, or the scale: a factor common to all U is taken as part of X.

    Parameters
    ----------
    table : array_like or DataFrame
        One row a subject, with NaN for a missing replicate; or rows of unequal length. A subject
        that was measured once still counts, but many such subjects lower the largest cut-off.

    Attributes
    ----------
    counts, geometric_means : ndarray
        Of each subject's replicates.

    Examples
    --------
    >>> import mellinsym as ms
    >>> x = ms.Gamma(4, 1).sample(2000, rng=0)
    >>> table = x[:, None] * ms.LogNormal(0, 0.3).sample((2000, 2), rng=1)
    >>> result = ms.estimate(ms.Replicates(table), functional=ms.DensityNorm())
    >>> low, high = result.truncated_interval()
    >>> low < 5 / 32 < high, result.assumption
    (True, 'log U is symmetric about 0')
    """

    def __init__(self, table: ArrayLike) -> None:
        values = _checked_table(table)
        kept, (rows, width) = values, values.shape
        self.counts: Indices = np.broadcast_to(width, rows)
        if math.isnan(least := values.min()):
            kept, self.counts = values[present := ~np.isnan(values)], _counted(present)
            least = kept.min()
        if (pairs := (int(self.counts @ self.counts) - kept.size) // 2) > MAX_PAIRS:
            raise ValueError(
                f"The table has {pairs:,} pairs of replicates, past the limit of {MAX_PAIRS:,}. "
                "Each row must be one subject: is the table transposed?"
            )
        if not 0 < least <= kept.max() < math.inf:
            refuse_values(np.where(np.isnan(values), 1, values), "table")
        _require_alike(values[:: rows // _CHECKED_ROWS + 1])
        self._logs = np.log(kept)
        """A row for each subject if none is missing, or else one subject after the other."""
        if kept is values:
            means = self._logs @ np.full(width, 1 / width)
        else:
            means = np.add.reduceat(self._logs, self.counts.cumsum() - self.counts) / self.counts
        self.geometric_means = np.exp(means, out=means)
        self._plain: tuple[ReplicatedError, Subjects] | None = None
        read_only(self.counts, self.geometric_means)

    def _under(self, design: Design) -> tuple["ReplicatedError", "Subjects"]:
        """The error and its sources. Without weights and groups, all calls share them."""
        is_plain = all(part is None for part in design)
        if is_plain and self._plain is not None:
            return self._plain
        found = ReplicatedError(subjects := Subjects.of(self, design)), subjects
        self._plain = found if is_plain else self._plain
        return found

    def __repr__(self) -> str:
        return f"Replicates(subjects={len(self.counts)}, measurements={self._logs.size})"

    def _repr_html_(self) -> str:
        rows = [("subjects", len(self.counts)), ("measurements", self._logs.size)]
        return html_table("Replicates", [*rows, ("assumption", ReplicatedError.assumption)])


def _checked_table(table: object) -> Floats:
    if hasattr(table, "columns"):  # pandas has missing values of its own
        table = np.where(table.isna(), np.nan, table.astype(object))  # type: ignore[attr-defined]
    elif isinstance(table, np.ma.MaskedArray):
        table = np.where(np.ma.getmaskarray(table), np.nan, real_array(table.data, "table"))
    elif isinstance(table, list | tuple) and table and all(np.ndim(row) == 1 for row in table):
        width = max(map(len, table))
        table = [
            [*(math.nan if v is None else v for v in row), *[math.nan] * (width - len(row))]
            for row in table
        ]
    values = np.asarray(real_array(table, "table"), dtype=np.float64)
    if values.ndim != 2 or min(values.shape) < 2:
        raise ValueError(
            "Replicates takes a table with one row a subject and two columns or more, not the "
            f"shape {values.shape}. For one measurement each, pass y itself with error=."
        )
    return values


def _counted(present: NDArray[np.bool_]) -> Indices:
    counts: Indices = present.dot(np.ones(present.shape[1], dtype=np.intp))
    if not counts.all():
        raise ValueError(
            f"Row {counts.argmin()} of the table has no measurement "
            f"({(counts == 0).sum()} of {len(counts)} have none). Remove such rows."
        )
    return counts


def _require_alike(values: Floats) -> None:
    """Refuse a column that stands above or below the rest: its error is not theirs."""
    logs = np.log(values.T, order="C")
    present = ~np.isnan(logs)
    logs[~present] = 0
    counts = present.sum(axis=0)
    gaps = present * (counts * logs - logs.sum(axis=0)) / np.maximum(counts - 1, 1)
    sums, sizes = gaps.sum(axis=1), np.sqrt((gaps**2).sum(axis=1))
    rows = (present & (counts > 1)).sum(axis=1)
    odd = np.abs(sums) > sizes * np.maximum(_OFFSET_ERRORS, _OFFSET_SHARE * np.sqrt(rows)) + 1e-9
    if odd.any():
        column = int(np.argmax(odd * np.abs(sums)))
        raise AssumptionError(
            f"Column {column + 1} of the table is {math.exp(sums[column] / rows[column]):.3g} "
            "times the others on average, but replicates must share one law of the error. "
            "Check the columns and divide out that factor, or shuffle rows that you have sorted."
        )


class Subjects(NamedTuple):
    """What each subject says of the error.

    Attributes
    ----------
    pairs, counts : Units
        The log ratios of its replicates; and their number, unless all have the same.
    mixture : dict
        The share of the subjects that have each number.
    floor : float
        The variance of a mean over the pairs, over that of one pair.
    """

    pairs: Units
    counts: Units | None
    mixture: dict[int, float]
    floor: float

    @classmethod
    def of(cls, replicates: Replicates, design: Design) -> "Subjects":
        """In the order of the `design`, and with its weights and groups."""
        order = slice(None) if design.order is None else design.order
        counts, logs = replicates.counts[order], replicates._logs
        if logs.ndim == 2 and design.weights is None:
            count, gaps = logs.shape[1], _gaps(logs[order].T).T
            ends, each = design.bounds, gaps.shape[1]
            ends = np.arange(len(gaps) + 1) if ends is None and each > 1 else ends
            pairs = Units(gaps.ravel(), 0.0, 1 / gaps.size, None if ends is None else each * ends)
            return cls(pairs, None, {count: 1.0}, 1 / (len(gaps) * (count // 2)))
        if np.count_nonzero(counts > 1) < 2:
            raise ValueError(
                "Fewer than two subjects have two replicates, so the error cannot be estimated. "
                "Pass one column with error=."
            )
        weights = np.ones(len(counts)) if design.weights is None else design.weights
        totals, starts = np.bincount(counts, weights), replicates.counts.cumsum()[order] - counts
        mixture = {r: float(totals[r] / totals.sum()) for r in totals.nonzero()[0].tolist()}
        each = counts * (counts - 1) // 2
        bounds = np.concatenate([[0], np.cumsum(each)])
        gaps = np.empty(bounds[-1])
        for count in mixture.keys() - {1}:
            alike = np.flatnonzero(counts == count)
            own = _gaps(logs.take(starts.take(alike) + np.arange(count)[:, None]))
            gaps.put(bounds.take(alike) + np.arange(len(own))[:, None], own)
        shares = weights * (counts - 1)  # a subject's degrees of freedom
        shares /= shares.sum()
        floor = float(shares @ (shares / np.maximum(counts // 2, 1)))
        bounds = bounds if design.bounds is None else bounds[design.bounds]
        pairs = Units(gaps, 0.0, np.repeat(shares / np.maximum(each, 1), each), bounds)
        numbers = Units(counts.astype(float), 0.0, weights / totals.sum(), design.bounds)
        return cls(pairs, numbers if len(mixture) > 1 else None, mixture, floor)


def _gaps(logs: Floats) -> Floats:
    """The distance between each two rows."""
    gaps = np.empty((math.comb(len(logs), 2), logs.shape[1]), order="F")
    for lag, end in enumerate(accumulate(range(len(logs) - 1, 0, -1)), 1):
        np.subtract(logs[lag:], logs[:-lag], out=gaps[end - len(logs) + lag : end])
    return np.abs(gaps, out=gaps)


class ReplicatedError(EstimatedSpectrum):
    """The error of the geometric means. It keeps only a summary of the `subjects`."""

    assumption = "log U is symmetric about 0"

    def __init__(self, subjects: Subjects) -> None:
        pairs, _, self._mixture, self._floor = subjects
        weights = None if isinstance(pairs.shares, float) else pairs.shares
        super().__init__(
            SampleMeans(Sample(np.exp(pairs.offsets), weights=weights)), 1 / self._floor
        )

    def scale(self) -> LogScale:
        # The mean square of a gap is twice the variance of one log U.
        variance = math.hypot(*self._means.sample.log_scale(1.0)) ** 2 / 2
        variance *= sum(share / count for count, share in self._mixture.items())
        return LogScale(0.0, max(math.sqrt(variance), LEAST_SPREAD))

    def _ratio(self, count: int, c: float, ts: Floats) -> tuple[Complexes, Floats]:
        """Ψ(1 + (z - 1)/`count`), in which a ratio counts both ways up, and its standard error."""
        tilts, sides, square = {(c - 1) / count, (1 - c) / count}, {}, 0.0
        for tilt in tilts:
            means, squares, unit = self._means(1 + tilt, ts / count)
            sides[tilt] = means * math.exp(unit)
            square += squares * math.exp(2 * unit) / len(tilts)
        values = (sides[(c - 1) / count] + sides[(1 - c) / count].conj()) / 2
        variances = self._floor * np.maximum(square - np.abs(values) ** 2, _ROUNDING)
        return values, np.sqrt(variances)

    def _power(self, count: int, values: Complexes, errors: Floats) -> Complexes:
        """Ψ^(`count`/2). A root is smoothed where Ψ is lost in its noise, and may be negative."""
        if count % 2 == 0:
            return values ** (count // 2)
        lost = errors**2 * np.exp(-(np.abs(values / errors) ** 2) / 2)
        return values ** (count // 2 + 1) / (values**2 + lost) ** 0.25

    def estimate(self, c: float, ts: Floats) -> tuple[Complexes, Floats]:
        total, noise = np.zeros(len(ts), dtype=np.complex128), np.zeros(len(ts))
        for count, share in self._mixture.items():
            values, errors = self._ratio(count, c, ts)
            total += share * self._power(count, values, errors)
            noise += share * _spread(count, values, errors)
        with np.errstate(divide="ignore"):
            return np.log(total), np.log(noise)

    def _clear(self, c: float, ts: Floats) -> np.ndarray:
        """Ψ shows only the modulus of an odd power of M φ, which must not matter past its zero."""
        unknown, noise = np.zeros((2, len(ts)))
        for count, share in self._mixture.items():
            values, errors = self._ratio(count, c, ts)
            sunk = np.logical_or.accumulate(values.real < _SUNK * errors) & bool(count % 2)
            unknown += share * sunk * np.maximum(abs(values), _SUNK * errors) ** (count / 2)
            noise += share * ~sunk * _spread(count, values, errors)
        return super()._clear(c, ts) & (unknown <= _HARMLESS * noise)[1:]

    def terms(
        self, subjects: Subjects, c: float, ts: Floats, coefficients: Complexes
    ) -> list[Term]:
        """Each subject's influence on Re Σ coefficient·log M φ, through its pairs and its count."""
        coefficients = coefficients * np.exp(-self.log(c, ts))
        knots = Knots.across(subjects.pairs, float(ts.max()) / min(self._mixture))
        by_pair = np.zeros((len(knots.logs), len(coefficients)))
        by_count = np.zeros((max(self._mixture) + 1, len(coefficients)))
        for count, share in self._mixture.items():
            values, errors = self._ratio(count, c, ts)
            by_count[count] = (coefficients @ self._power(count, values, errors)).real
            # Unlike a derivative, the slope across one standard error stays finite for a root.
            above, below = (self._power(count, values + step, errors) for step in (errors, -errors))
            slopes = coefficients * (share * (above - below) / (4 * errors))
            tilt = (c - 1) / count
            by_pair += knots.waves(1 + tilt, ts / count, slopes if tilt else slopes + slopes.conj())
            if tilt:
                by_pair += knots.waves(1 - tilt, ts / count, slopes.conj())
        terms = [knots.centred(by_pair)]
        if (counts := subjects.counts) is not None:
            terms.append(Term.centred(counts, counts.offsets.astype(np.intp), by_count))
        return terms

    def __repr__(self) -> str:
        return "the error estimated from the replicates"


def _spread(count: int, values: Complexes, errors: Floats) -> Floats:
    """The standard error of Ψ^(`count`/2), from that of Ψ."""
    return (abs(values) + errors) ** (count / 2) - abs(values) ** (count / 2)
