"""Time `estimate_path` beside a tuned FINUFFT, on one thread: python benchmarks/estimator_speed.py

The data are those of Section 5's first example. Both sides run in turn, with warm caches, and
each is given its best CPU time.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import tempfile
import time
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from finufft_path import theta_path

from mellinsym import ErrorSample, Pareto, Replicates
from mellinsym.estimation import estimate, estimate_path
from mellinsym.functionals import DensityNorm

MODEL = {"error": Pareto(1, 1), "functional": DensityNorm()}


def inverse_gain(t):
    return 2.25 + (2 * np.pi * t) ** 2


def draw(shape, rng):
    return np.sqrt(1 - rng.random(shape)) / (1 - rng.random(shape))


def best_times(*jobs, calls=1, rounds=9):
    timers = [timeit.Timer(job, timer=time.process_time) for job in jobs]
    return (
        np.min([[timer.timeit(calls) for timer in timers] for _ in range(rounds)], axis=0) / calls
    )


def baseline(y, cutoffs):
    if y.ndim == 1:
        return theta_path(y, cutoffs, 0.5, inverse_gain)
    return np.array([theta_path(row, cutoffs, 0.5, inverse_gain) for row in y])


def against_baseline(rng):
    print("| Work | `estimate_path` | FINUFFT | Speed-up | Target |\n|---|---|---|---|---|")
    for name, shape, largest, calls, target in [
        ("n = 1e7, k ≤ 2", 10**7, 2, 1, 5),
        ("n = 1e6, k ≤ 2", 10**6, 2, 3, 4),
        ("n = 1e7, k ≤ 50", 10**7, 50, 1, 2.5),
        ("1,000 replicates of n = 500", (1000, 500), 2, 1, 3),
        ("one sample of 500", 500, 2, 300, 1),
    ]:
        y, cutoffs = draw(shape, rng), np.arange(1, 21) * largest / 20
        jobs = partial(estimate_path, y, **MODEL, cutoffs=cutoffs), partial(baseline, y, cutoffs)
        np.testing.assert_allclose(jobs[0](), jobs[1](), rtol=1e-7, atol=1e-7)
        ours, theirs = 1e3 * best_times(*jobs, calls=calls)
        print(f"| {name} | {ours:.3g} ms | {theirs:.3g} ms | {theirs / ours:.2f}× | {target}× |")


def full_estimate(rng):
    print("\n| n | `estimate` | Over `estimate_path`, k ≤ 2 | Over it on the range searched |")
    print("|---|---|---|---|")
    for n in (500, 10**7):
        y = draw(n, rng)
        paths = (
            partial(estimate_path, y, **MODEL, cutoffs=np.arange(1, 21) * largest / 20)
            for largest in (2, estimate(y, **MODEL).cutoffs[-1])
        )
        full, short, long = 1e3 * best_times(partial(estimate, y, **MODEL), *paths)
        print(f"| {n:,} | {full:.3g} ms | {full / short:.2f}× | {full / long:.2f}× |")


def other_forms(rng):
    """Each over the plain `estimate` on as many measurements, starting from a user's arrays."""
    error, sizes, rows = Pareto(1, 3), (500, 5000, 10**5, 10**6, 10**7), {}
    for n in sizes:
        x, u, place = rng.gamma(4, size=n), error.sample(n, rng), np.arange(n)
        table = x[: n // 2, None] * rng.lognormal(0, 0.3, (n // 2, 2))
        norm = partial(estimate, functional=DensityNorm())
        plain = partial(norm, x * error.sample(n, rng), error=error)
        forms = {
            "no error": partial(plain, error=1),
            "weights": partial(plain, weights=rng.lognormal(0, 0.5, n)),
            "a new law": lambda plain=plain: plain(
                error=Pareto(1, 3 + rng.integers(10**4) / 10**5)
            ),
            "a new error sample": lambda plain=plain, u=u: plain(error=ErrorSample(u)),
            "the same error sample again": partial(plain, error=ErrorSample(u)),
            "new replicates": lambda norm=norm, table=table: norm(Replicates(table)),
            "the same replicates again": partial(norm, Replicates(table)),
            "groups of 2": partial(plain, groups=place // 2),
            "groups of 10": partial(plain, groups=place // 10),
            "groups of 10, shuffled": partial(plain, groups=rng.permutation(place // 10)),
            "groups of 200": partial(plain, groups=place // 200),
            "50 groups": partial(plain, groups=place * 50 // n),
        }
        base, *times = best_times(plain, *forms.values(), rounds=9 if n < 10**6 else 3)
        rows.setdefault("plain", []).append(f"{1e3 * base:.3g} ms")
        for name, seconds in zip(forms, times, strict=True):
            rows.setdefault(name, []).append(f"{seconds / base:.1f}×")
    print(f"\n| Form | {' | '.join(f'n = {n:,}' for n in sizes)} |\n{'|---' * (len(sizes) + 1)}|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def memory(rng):
    print("\n| n = 1e8, memory-mapped | Peak extra memory |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        y = np.memmap(Path(folder) / "y", dtype=float, mode="w+", shape=10**8)
        for chunk in np.split(y, 100):
            chunk[:] = draw(len(chunk), rng)
        for name, job in [
            ("`estimate_path`, k ≤ 2", partial(estimate_path, cutoffs=2)),
            ("`estimate_path`, k ≤ 50", partial(estimate_path, cutoffs=50)),
            ("`estimate`", estimate),
        ]:
            tracemalloc.start()
            job(y, **MODEL)
            print(f"| {name} | {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB |")
            tracemalloc.stop()
        del y, chunk  # Windows cannot remove a file that is still mapped


def main():
    rng = np.random.default_rng(0)
    against_baseline(rng)
    full_estimate(rng)
    other_forms(rng)
    memory(rng)


if __name__ == "__main__":
    main()
