"""Monte Carlo studies of the estimator."""

import math
from collections import ChainMap, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.estimation import (
    CutoffRule,
    ErrorSample,
    NoiseFloor,
    estimate,
    estimate_path,
    kernel_for,
    require_finite_variance,
    whole_number,
)
from mellinsym.laws import Seed
from mellinsym.numerics import progress as showing
from mellinsym.studies.study import FIXED, Study, Trials
from mellinsym.symbolic import number
from mellinsym.theory import Model, as_cutoffs

MAX_SAMPLE_SIZE = 20_000_000
MAX_ESTIMATES = 20_000_000
"""Every estimate is kept, so their number bounds the memory."""

_OBSERVATIONS_PER_BLOCK = 2**18  # two megabytes
_REPLICATES_PER_BLOCK = 100  # a tenth of a second, so that the workers share the load evenly
_BLOCKS_IN_FLIGHT = 256  # enough to keep a large cluster busy
_ESTIMATED = "The error was estimated. The exact and oracle MSE are those under its known law."
_LAZY_IMPORTS = ("finufft", "scipy.fft", "scipy.optimize", "scipy.sparse")  # of the estimator


class _Block(NamedTuple):
    """Some replicates of one sample size. Blocks and their seeds do not depend on the executor."""

    model: Model
    n: int
    replicates: int
    seed: np.random.SeedSequence
    cutoffs: tuple[float, ...]
    rules: tuple[CutoffRule, ...]
    draws: int | None
    """The size of each replicate's error sample, if the error is estimated."""


class _Outcome(NamedTuple):
    """The estimates and their cut-offs, each with one row for a cut-off or rule.

    They are nan where refused, and `refusals` has the first refusal of each such row.
    """

    table: NDArray[np.float64]
    refusals: dict[int, ValueError]


def simulate(
    model: Model,
    n: int | Iterable[int],
    *,
    replicates: int = 1000,
    cutoffs: float | Iterable[float] | None = None,
    rules: CutoffRule | Iterable[CutoffRule] | Mapping[str, CutoffRule] | None = None,
    error_sample: bool | int = False,
    rng: Seed = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Study:
    """Run the estimator on samples from `model`, with fixed cut-offs and with rules.

    All cut-offs and rules see the same samples. At a fixed cut-off the estimate is that of
    `estimate_path`, whose risk is known exactly. Under a rule it is that of `estimate`.

    Parameters
    ----------
    model
        The laws of X and U, and the functional.
    n
        One sample size or several.
    replicates
        The number of samples of each size.
    cutoffs, rules
        Fixed cut-offs, and rules, which a dictionary can name. With neither, the study compares
        the default rule with the oracle cut-off of each n.
    error_sample
        Estimate the error from a new `ErrorSample` in each replicate: True for one as large as
        the data, or its size. One seed gives the same data with and without it. The exact risks
        and the oracle stay those under the known law, to compare with.
    rng
        A seed or generator. One seed gives the same numbers with any executor.
    executor
        Any ``concurrent.futures.Executor``, such as a process pool or Dask's
        ``client.get_executor()``. By default the study runs in this process.
    progress
        Show a progress bar once the study has taken a second.

    Returns
    -------
    Study
        Bias, variance and MSE beside the exact risks. Refused samples are counted and left out,
        and its `notes` say why they were refused, and why any figure is missing.

    Examples
    --------
    >>> import mellinsym as ms
    >>> model = ms.Model(ms.Beta(2, 1), error=ms.Pareto(1, 1))
    >>> (row,) = simulate(model, n=500, replicates=400, cutoffs=1.1, rng=0).rows
    >>> abs(row.mse - row.exact_mse) < 3 * row.mse_se
    True
    """
    if not isinstance(model, Model):
        raise ValueError(f"simulate takes a Model, not {model!r}.")
    sizes = list(
        dict.fromkeys(whole_number(size, "n", 2, MAX_SAMPLE_SIZE) for size in np.ravel(_listed(n)))
    )
    replicates = whole_number(replicates, "replicates", 2, MAX_ESTIMATES)
    draws = dict(zip(sizes, sizes, strict=True)) if error_sample is True else {}
    if not isinstance(error_sample, bool):
        draws = dict.fromkeys(sizes, whole_number(error_sample, "error_sample", 2, MAX_SAMPLE_SIZE))
    theta = _finite_theta(model)
    default = cutoffs is None and rules is None
    if named := _named(NoiseFloor() if default else rules):
        require_finite_variance(kernel_for(model.error, model.functional))
    given = () if cutoffs is None else tuple(np.unique(as_cutoffs(_listed(cutoffs))).tolist())
    if not sizes or not (named or given):
        raise ValueError("A study needs a sample size, and a cut-off or a rule.")
    if (total := len(sizes) * replicates * (len(given) + len(named) + default)) > MAX_ESTIMATES:
        raise ValueError(f"A study holds at most {MAX_ESTIMATES:,} estimates, not {total:,}.")
    rate, rate_notes = _optional("rate", model.rate, None)
    oracles, oracle_notes = {}, {}
    for size in sizes:
        oracles[size], oracle_notes[size] = _optional(
            f"oracle at n = {size}", partial(_oracle, model, size), (math.nan, math.nan)
        )
    fixed = {
        size: oracles[size][:1] if default and oracles[size][0] > 0 else given for size in sizes
    }
    entropy = np.random.default_rng(rng).integers(2**63, size=2).tolist()

    def blocks(size: int) -> Iterator[_Block]:
        step = max(1, min(_REPLICATES_PER_BLOCK, _OBSERVATIONS_PER_BLOCK // size))
        for start in range(0, replicates, step):
            seed = np.random.SeedSequence(entropy, spawn_key=(size, start))
            count = min(step, replicates - start)
            yield _Block(
                model, size, count, seed, fixed[size], tuple(named.values()), draws.get(size)
            )

    results: dict[int, list[_Outcome]] = {size: [] for size in sizes}
    with showing("simulating", len(sizes) * replicates, None if progress else False) as bar:
        for block, result in _in_order((b for size in sizes for b in blocks(size)), executor):
            results[block.n].append(result)
            bar.advance(block.replicates)
    cells = []
    for size in sizes:
        outcomes, names = results.pop(size), [FIXED] * len(fixed[size]) + list(named)
        values, chosen = np.concatenate([outcome.table for outcome in outcomes], axis=-1)
        refusals = dict(ChainMap(*(outcome.refusals for outcome in outcomes)))
        exact = _exact_risks(model, size, fixed[size]) + [(math.nan, ())] * len(named)
        for row, (name, (risk, notes)) in enumerate(zip(names, exact, strict=True)):
            if row in refusals:
                label = f"the cut-off {fixed[size][row]:g}" if name == FIXED else name
                notes += (_refusal_note(f"At n = {size}, {label}", values[row], refusals[row]),)
            notes += oracle_notes[size] + rate_notes + (_ESTIMATED,) * bool(draws)
            cutoff, best = oracles[size]
            cells.append(Trials(size, name, values[row], chosen[row], risk, cutoff, best, notes))
    if all(np.isnan(cell.estimates).all() for cell in cells):
        raise refusals[0]
    return Study(model, theta, rate, tuple(cells))


def _refusal_note(subject: str, estimates: NDArray[np.float64], refusal: ValueError) -> str:
    return (
        f"{subject} refused {np.isnan(estimates).sum()} of {len(estimates)} samples. Its figures "
        f"are those of the others, which need not be typical. The first refusal: {refusal}"
    )


def _run(block: _Block) -> _Outcome:
    model, fixed = block.model, len(block.cutoffs)
    samples = model.sample((block.replicates, block.n), block.seed)
    target: dict[str, Any] = {"error": model.error, "functional": model.functional}
    outcome = _Outcome(np.full((2, fixed + len(block.rules), block.replicates), np.nan), {})
    singly: list[tuple[int, Any]] = list(enumerate((*block.cutoffs, *block.rules)))
    if fixed and not block.draws:
        with suppress(AccuracyError):  # one sample's overflow must not cost the others
            outcome.table[0, :fixed] = estimate_path(samples, cutoffs=block.cutoffs, **target).T
            outcome.table[1, :fixed] = np.array(block.cutoffs)[:, None]
            del singly[:fixed]
    apart = np.random.default_rng(block.seed).spawn(1)[0] if block.draws else None
    for column, sample in enumerate(samples if singly else ()):
        if block.draws:
            target["error"] = ErrorSample(model.error.sample(block.draws, apart))
        for row, rule in singly:
            try:
                outcome.table[:, row, column] = _one(sample, rule, target)
            except (AssumptionError, AccuracyError) as refusal:
                outcome.refusals.setdefault(row, refusal)
    return outcome


def _one(sample: Any, rule: float | CutoffRule, target: dict[str, Any]) -> tuple[Any, float]:
    """An estimate and its cut-off."""
    if isinstance(rule, float):
        return estimate_path(sample, cutoffs=rule, **target), rule
    result = estimate(sample, cutoff=rule, **target)
    return result.value, result.cutoff


def _in_order(
    blocks: Iterable[_Block], executor: Executor | None
) -> Iterator[tuple[_Block, _Outcome]]:
    """Unlike ``Executor.map``, this submits only a bounded number of blocks ahead."""
    if executor is None:
        yield from ((block, _run(block)) for block in blocks)
        return
    for name in _LAZY_IMPORTS:  # a worker forked amid another thread's import would wait forever
        import_module(name)
    waiting: deque[tuple[_Block, Any]] = deque()
    try:
        for block in blocks:
            waiting.append((block, executor.submit(_run, block)))
            if len(waiting) >= _BLOCKS_IN_FLIGHT:
                yield waiting[0][0], waiting.popleft()[1].result()
        while waiting:
            yield waiting[0][0], waiting.popleft()[1].result()
    finally:
        for _, future in waiting:
            future.cancel()


def _listed(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def _named(rules: Any) -> dict[str, CutoffRule]:
    if not isinstance(rules, Mapping):
        listed = [] if rules is None else _listed(rules)
        kinds = [type(rule).__name__ for rule in listed]
        rules = {
            kind if kinds.count(kind) == 1 else f"{kind} {place}": rule
            for place, (kind, rule) in enumerate(zip(kinds, listed, strict=True), 1)
        }
    for name, rule in rules.items():
        if not isinstance(rule, CutoffRule) or isinstance(rule, type):
            raise ValueError(f"{rule!r} is not a rule such as GoldenshlugerLepski().")
        if name == FIXED:
            raise ValueError(f"The name {FIXED!r} is kept for fixed cut-offs.")
    return {str(name): rule for name, rule in rules.items()}


def _finite_theta(model: Model) -> float:
    model.sample(0)  # refuses symbolic parameters
    if not (theta := float(number(model.theta))) < math.inf:
        raise AssumptionError(
            f"{model.functional} is infinite for {model.signal}, so there is no error to study."
        )
    return theta


def _optional(name: str, compute: Callable[[], Any], blank: Any) -> tuple[Any, tuple[str, ...]]:
    """A result of the theory; or, where that gives none, `blank` and a note that says why."""
    try:
        return compute(), ()
    except (AssumptionError, AccuracyError) as refusal:
        return blank, (f"There is no {name}: {refusal}",)


def _oracle(model: Model, n: int) -> tuple[float, float]:
    oracle = model.oracle(n)
    return float(oracle.cutoff), float(oracle.risk)


def _exact_risks(
    model: Model, n: int, cutoffs: tuple[float, ...]
) -> list[tuple[float, tuple[str, ...]]]:
    """The exact MSE at each cut-off, with its notes. One that fails does not cost the others."""
    if not cutoffs:
        return []
    risks, notes = _optional(f"exact MSE at n = {n}", partial(model.mse, n, cutoffs), [math.nan])
    if notes and len(cutoffs) > 1:
        middle = len(cutoffs) // 2
        return _exact_risks(model, n, cutoffs[:middle]) + _exact_risks(model, n, cutoffs[middle:])
    return [(float(risk), notes) for risk in risks]
