"""What a cut-off rule is given, and what it hands back."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from mellinsym.estimation.data.empirical import EmpiricalTransform
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.extent import Spectrum
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.path import checked_cutoffs, checked_path
from mellinsym.estimation.sample import Sample
from mellinsym.estimation.variance import Variance, estimate_variance

_EXACT_VARIANCES = 64  # each costs an FFT, and a picture needs no more
_LOG_NOTHING = -1e4  # stands for a variance of zero, so that it can be interpolated


class Selection(NamedTuple):
    """What a cut-off rule returns: the estimates that it looked at, and its choice.

    Attributes
    ----------
    chosen : int
        The index of the chosen cut-off.
    cutoffs, path : ndarray
        Increasing cut-offs, and the unclipped estimate at each.
    variance : Variance
        Its variance at each.
    contrast, penalty : ndarray, optional
        The two terms of a criterion that the rule minimised.
    kernel : Kernel, optional
        The kernel of the path, if the rule changed the one that it was given.
    spectrum : optional
        The sample's spectrum against its noise, if the rule has computed that already.
    """

    chosen: int
    cutoffs: Floats
    path: Floats
    variance: Variance
    contrast: Floats | None = None
    penalty: Floats | None = None
    kernel: Kernel | None = None
    spectrum: Spectrum | None = None

    @classmethod
    def along(cls, sample: Sample, kernel: Kernel, cutoffs: ArrayLike) -> "Selection":
        """The estimates and their variances along a grid, for a rule to choose from.

        Parameters
        ----------
        sample, kernel
            As the rule received them.
        cutoffs : array_like
            Positive cut-offs. Of more than 64, some get an interpolated variance.

        Returns
        -------
        Selection
            With the cut-offs in increasing order, and the last one chosen.

        Examples
        --------
        >>> import mellinsym as ms
        >>> from mellinsym.estimation import kernel_for
        >>> kernel = kernel_for(ms.Pareto(1, 1), ms.DensityNorm())
        >>> Selection.along(Sample([0.2, 0.9, 1.3, 8.1]), kernel, [0.5, 0.1]).cutoffs
        array([0.1, 0.5])
        """
        grid = checked_cutoffs(cutoffs)[0]
        transform, last = sample.transform(kernel.c, grid[-1]), len(grid) - 1
        path = checked_path(transform, kernel, grid)
        return cls(last, grid, path, variance_along(transform, kernel, grid, last))


@runtime_checkable
class CutoffRule(Protocol):
    """Any object with the method `select` can be passed to `estimate` as ``cutoff=``.

    Examples
    --------
    >>> import mellinsym as ms
    >>> class Highest:
    ...     def select(self, sample, kernel):
    ...         seen = ms.Selection.along(sample, kernel, [0.1, 0.2, 0.5])
    ...         return ms.Selection(int(seen.path.argmax()), seen.cutoffs, seen.path, seen.variance)
    >>> y = [0.21, 0.47, 0.93, 1.3, 2.75, 8.1]
    >>> ms.estimate(y, error=ms.Pareto(1, 1), functional=ms.DensityNorm(), cutoff=Highest()).cutoff
    0.2
    """

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """Choose a cut-off for one sample. `estimate` calls this.

        Parameters
        ----------
        sample : Sample
            The observations.
        kernel : Kernel
            The error and the functional.

        Returns
        -------
        Selection
            The estimates that were looked at, and the choice.

        Examples
        --------
        >>> import mellinsym as ms
        >>> from mellinsym.estimation import kernel_for
        >>> kernel = kernel_for(ms.Pareto(1, 1), ms.DensityNorm())
        >>> y = (ms.LogNormal(0, 1) * ms.Pareto(1, 1)).sample(500, rng=0)
        >>> seen = ms.NoiseFloor().select(ms.Sample(y), kernel)
        >>> isinstance(seen, Selection)
        True
        """


def equal_steps(top: float, count: int) -> Floats:
    """Cut-offs up to exactly `top`."""
    cutoffs = np.arange(1, count + 1, dtype=np.float64) * (top / count)
    cutoffs[-1] = top
    return cutoffs


def variance_along(
    transform: EmpiricalTransform, kernel: Kernel, cutoffs: Floats, chosen: int
) -> Variance:
    """The variance for a `Selection`. On a long grid it is interpolated, except at `chosen`."""
    if len(cutoffs) <= _EXACT_VARIANCES:
        parts = estimate_variance(transform, kernel, cutoffs, range(len(cutoffs)))
        return Variance(*np.maximum(parts, _LOG_NOTHING))
    spread = np.linspace(0, len(cutoffs) - 1, _EXACT_VARIANCES).round().astype(int)
    indices = sorted({chosen, *spread.tolist()})
    parts = estimate_variance(transform, kernel, cutoffs, indices)
    return Variance(
        *(np.interp(cutoffs, cutoffs[indices], part.clip(_LOG_NOTHING)) for part in parts)
    )
