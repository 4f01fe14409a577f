"""The paper's rule, Section 4."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.estimation.cutoffs.rule import Selection, variance_along
from mellinsym.estimation.data.observations import Floats, real_number
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.path import (
    MAX_CUTOFFS,
    checked_cutoffs,
    evaluate_path,
    require_representable,
)
from mellinsym.estimation.sample import Sample
from mellinsym.estimation.variance import Variance
from mellinsym.numerics import Context, supremum, working_precision
from mellinsym.theory import formulas, largest_cutoff

_DIGITS = 20  # mpmath serves here for its range: a penalty can be 1e411
_NEARLY_ZERO = 1e-12  # of the first node: a weight may be undefined at t = 0 itself


@dataclass(frozen=True)
class GoldenshlugerLepski:
    """The paper's rule: the cut-off that minimises contrast plus penalty; (4.10).

    The penalty V(k) bounds the variance at k. The contrast is the most by which a squared change
    of the estimate beyond k exceeds the penalties, and stands for the squared bias.
    Its choice depends on the unit of Y, as the penalty does. log Ω_k is held at 1 or more, since
    the printed penalty is negative below that. Under weights or groups, its n is (ΣV)²/ΣV² over the
    weights V of the independent units.

    Parameters
    ----------
    kappa : float
        The factor κ of the penalty. The proofs need κ ≥ 2²⁸, and Section 5 takes 1e-5.
    grid : array_like, optional
        The cut-offs to choose from; by default 1, 2, … while the error's part of the penalty
        stays within n² times its value at 1.
    v : float, optional
        The true max(1, E Y^(2c-2)). By default the penalty uses an estimate of it.
    stop_at_negative : bool
        Choose only among the cut-offs before the first negative estimate.

    Examples
    --------
    >>> GoldenshlugerLepski(kappa=0.01, grid=[1, 0.5])
    GoldenshlugerLepski(kappa=0.01, grid=(0.5, 1.0), v=None, stop_at_negative=False)
    """

    kappa: float = 1.0
    grid: ArrayLike | None = None
    v: float | None = None
    stop_at_negative: bool = False

    def __post_init__(self) -> None:
        if not 0 < real_number(self.kappa) < math.inf:
            raise ValueError(f"kappa must be a positive number, not {self.kappa!r}.")
        object.__setattr__(self, "kappa", float(self.kappa))
        if self.v is not None:
            if not 1 <= real_number(self.v) < math.inf:
                raise ValueError(f"v is max(1, E Y^(2c-2)), a number from 1 up, not {self.v!r}.")
            object.__setattr__(self, "v", float(self.v))
        if not isinstance(self.stop_at_negative, bool | np.bool_):
            raise ValueError(f"stop_at_negative is True or False, not {self.stop_at_negative!r}.")
        if self.grid is not None:
            object.__setattr__(self, "grid", tuple(checked_cutoffs(self.grid)[0].tolist()))

    @classmethod
    def section5(cls) -> "GoldenshlugerLepski":
        """The rule as the paper's numerical study runs it.

        Returns
        -------
        GoldenshlugerLepski
            With κ = 1e-5 on the grid 0.1, 0.2, …, 2, up to the first negative estimate.

        Examples
        --------
        >>> GoldenshlugerLepski.section5().kappa
        1e-05
        """
        return cls(kappa=1e-5, grid=np.arange(1, 21) / 10, stop_at_negative=True)

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """Choose the smallest cut-off that minimises the contrast A(k) plus the penalty V(k).

        Parameters
        ----------
        sample : Sample
            The observations.
        kernel : Kernel
            The error and the functional.

        Returns
        -------
        Selection
            With both terms along the grid.

        Examples
        --------
        >>> import mellinsym as ms
        >>> from mellinsym.estimation import kernel_for
        >>> kernel = kernel_for(ms.Pareto(1, 1), ms.DensityNorm())
        >>> y = (ms.LogNormal(0, 1) * ms.Pareto(1, 1)).sample(500, rng=0)
        >>> seen = GoldenshlugerLepski.section5().select(ms.Sample(y), kernel)
        >>> len(seen.contrast) == len(seen.penalty) == len(seen.cutoffs)
        True
        """
        totals = sample.design.totals
        n = max(round(sample.size if totals is None else totals.sum() ** 2 / (totals @ totals)), 2)
        cutoffs = _integer_grid(kernel, n) if self.grid is None else np.array(self.grid)
        transform = sample.transform(kernel.c, cutoffs[-1])
        path = evaluate_path(transform, kernel, cutoffs)
        log_penalty = self._log_penalty(kernel, n, cutoffs, transform.log_moment(4))
        used = len(cutoffs)
        if self.stop_at_negative and (path < 0).any():
            used = max(int((path < 0).argmax()), 1)
        require_representable(path[:used], kernel, cutoffs[:used])
        log_contrast = _log_contrast(path[:used], log_penalty[:used])
        chosen = int(np.logaddexp(log_contrast, log_penalty[:used]).argmin())
        parts = variance_along(transform, kernel, cutoffs, chosen)
        variance = Variance(*(part[:used] for part in parts))
        with np.errstate(over="ignore"):
            contrast, penalty = np.exp(log_contrast), np.exp(log_penalty[:used])
        return Selection(chosen, cutoffs[:used], path[:used], variance, contrast, penalty)

    def _log_penalty(self, kernel: Kernel, n: int, cutoffs: Floats, log_moment: float) -> Floats:
        def logs(formula: sp.Expr) -> Floats:
            return _log_values(formula, kernel, n, cutoffs.tobytes(), self.kappa, self.v)

        if self.v is not None:
            return logs(formulas.PARTIAL_PENALTY)
        intercept, slope = _full_penalty_line()
        return np.logaddexp(logs(intercept), logs(slope) + np.logaddexp(0, log_moment))


def _log_contrast(path: Floats, log_penalty: Floats) -> Floats:
    """The logarithm of the contrast at each cut-off."""
    logs = np.empty(len(path))
    with np.errstate(divide="ignore"):
        for index, (value, penalty) in enumerate(zip(path, log_penalty, strict=True)):
            gaps = 2 * np.log(np.abs(path[index:] - value))
            allowed = np.logaddexp(log_penalty[index:], penalty)
            over = gaps > allowed
            excess = gaps[over] + np.log(-np.expm1(allowed[over] - gaps[over]))
            logs[index] = excess.max(initial=-np.inf)
    return logs


@lru_cache(maxsize=1)
def _full_penalty_line() -> tuple[sp.Expr, sp.Expr]:
    """V̂(k) is linear in v̂², so its intercept and slope can be cached across samples."""
    moment = formulas.v_hat_squared
    return formulas.FULL_PENALTY.xreplace({moment: sp.S.Zero}), formulas.FULL_PENALTY.diff(moment)


@lru_cache(maxsize=256)
def _log_values(
    formula: sp.Expr, kernel: Kernel, n: int, packed_cutoffs: bytes, kappa: float, v: float | None
) -> Floats:
    known = {"n": n, "kappa": kappa, "v": v, "c_phi": _error_constant(kernel)}
    with working_precision(_DIGITS) as mp:
        sizes = _kernel_sizes(kernel, np.frombuffer(packed_cutoffs), mp)
        values = [formulas.evaluate(formula, mp, **known, **size) for size in sizes]
        return np.array([float(mp.log(value)) for value in values])


def _kernel_sizes(kernel: Kernel, cutoffs: Floats, mp: Context) -> Iterator[dict[str, Any]]:
    """k, and the integral Δ and supremum Δ^∞ of the squared kernel up to k, at each cut-off."""
    gauss, log_sup = panels(kernel, cutoffs), -math.inf
    log_deltas = np.logaddexp.accumulate(gauss.log_masses(power=2))
    ends = np.append(_NEARLY_ZERO * gauss.nodes[0, 0], cutoffs)
    for index, nodes in enumerate(np.split(gauss.nodes, gauss.starts[1:])):
        points = np.insert(ends[index : index + 2], 1, nodes.ravel())
        log_sup = max(log_sup, supremum(kernel.log, points)[1])
        delta, delta_sup = mp.exp(log_deltas[index]), mp.exp(2 * log_sup)
        yield {"k": cutoffs[index], "delta": delta, "delta_sup": delta_sup}


@lru_cache(maxsize=64)
def _integer_grid(kernel: Kernel, n: int) -> Floats:
    """1, 2, …, M_φⁿ."""
    with working_precision(_DIGITS) as mp:

        def error_penalty(cutoff: int) -> Any:
            try:
                (size,) = _kernel_sizes(kernel, np.array([float(cutoff)]), mp)
            except (AssumptionError, AccuracyError):  # M φ is zero, or too small to tell from it
                if cutoff == 1:
                    raise
                return mp.inf
            return formulas.evaluate(formulas.ERROR_PENALTY, mp, n=n, **size)

        largest = largest_cutoff(error_penalty, n)
    if largest > MAX_CUTOFFS:
        raise ValueError(
            f"M_φⁿ = {largest:,} is past the limit of {MAX_CUTOFFS:,} cut-offs. Give a grid."
        )
    return np.arange(1.0, largest + 1)


@lru_cache(maxsize=128)
def _error_constant(kernel: Kernel) -> float:
    constant = kernel.spectrum.peak(kernel.c)
    if constant == math.inf:
        raise AssumptionError(
            f"The Goldenshluger–Lepski penalty needs C_φ, which is infinite for {kernel}: "
            f"φ(x)·x^{2 * kernel.functional.c - 1} is unbounded. Use the default rule, or a number."
        )
    return constant
