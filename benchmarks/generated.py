"""The slow corners: eight checks on each of many generated functions, against SciPy's quadrature.

An answer is right or wrong. A `ValueError`, or the verdict "undecided", is a refusal; any other
exception is a crash. Times are processor time, and include no work of the judge's.
"""

import argparse
import statistics
import time
from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import sympy as sp
from generated_functions import case, x

import mellinsym as ms

TOLERANCE = 1e-8  # the judge works in float64
OUTCOMES = ("right", "refused", "wrong", "crashed")


class Result(NamedTuple):
    check: str
    outcome: str
    seconds: float
    remark: str


def close(found, expected, size=None):
    scale = abs(expected) if size is None else size
    return bool(np.all(abs(np.asarray(found, complex) - expected) <= TOLERANCE * scale))


def checks(function):
    """For each check its name, the call to time, and the test of what that returns."""
    lower, upper = function.strip
    line = min(max(1, lower + 1), upper - sp.S.Half)
    points = float(line) + 1j * np.linspace(0, 20, 50)
    values, sizes = function.transform(points)
    mass = float(function.transform(np.ones(1))[0][0])
    places = np.geomspace(0.11, 7.3, 20)
    heights = function.values(places)

    def pair():
        return ms.mellin(function.typed)

    def verdict(norm):
        # Users divide by the exact mass where there is one, or else by a float.
        exact = pair().closed_form and function.smooth.start == 0
        check = ms.check_plancherel(function.typed / (pair().at(1) if exact else mass), norm)
        if check.verdict == "undecided":
            raise ValueError(check.reason)
        return check

    def is_norm(expected, check):
        if (value := expected() / mass**2) == np.inf:
            return check.verdict == "divergent"
        return check.verdict in ("proved", "confirmed") and close(sp.N(check.value, 20), value)

    yield "strip", pair, lambda found: tuple(found.strip) == function.strip
    yield "value", lambda: pair().at(line), lambda found: close(sp.N(found, 20), values[0])
    yield "values", lambda: pair()(points), lambda found: close(found, values, sizes)
    yield "inverse", lambda: pair().inverse()(places), lambda f: close(f, heights, heights.max())
    yield "decay", lambda: pair().decay(line), partial(is_decay, function)
    for name, norm, expected in (
        ("density", ms.DensityNorm(), partial(function.square_norm, 0, 0)),
        ("survival", ms.SurvivalNorm(), function.survival_norm),
        ("derivative", ms.DerivativeNorm(1, power=2), partial(function.square_norm, 1, 2)),
    ):
        yield f"{name} verdict", partial(verdict, norm), partial(is_norm, expected)


def is_decay(function, found):
    """A singularity of order p gives |t|**-(p + 1), and a sector of analyticity its angle."""
    if function.roughness < sp.oo:
        return found == ms.OrdinarySmooth(function.roughness + 1)
    if function.shift:  # flat at the start of its support, but not analytic there
        return not isinstance(found, ms.OrdinarySmooth) and found.exponent < 1
    if function.smooth.angle == sp.oo:
        return isinstance(found, ms.SuperSmooth) and found.exponent == 2
    return found == ms.SuperSmooth(1, scale=2 * sp.pi * function.smooth.angle)


def run(name, call, is_right):
    start = time.process_time()
    try:
        found = call()
    except Exception as error:
        outcome = "refused" if isinstance(error, ValueError) else "crashed"
        return Result(name, outcome, time.process_time() - start, repr(error))
    seconds = time.process_time() - start
    if is_right(found):
        return Result(name, "right", seconds, "")
    return Result(name, "wrong", seconds, repr(found))


def summary(name, results):
    counts, times = Counter(r.outcome for r in results), [r.seconds for r in results]
    cells = [name, *(counts[outcome] for outcome in OUTCOMES)]
    cells += [f"{1e3 * statistics.median(times):.0f} ms"]
    cells += [f"{(n := sum(t > limit for t in times))} ({n / len(times):.1%})" for limit in (1, 5)]
    return "| " + " | ".join(map(str, [*cells, f"{max(times):.1f} s"])) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=60, help="of functions")
    options, results = parser.parse_args(), []
    ms.check_plancherel(x * sp.exp(-x), ms.DensityNorm())  # the imports are not timed
    for index in range(options.count):
        function = case(options.seed, index)
        for check in checks(function):
            results.append(result := run(*check))
            if result.outcome != "right" or result.seconds > 1:
                what = f"{result.check} of {function.typed} {result.remark[:200]}"
                print(f"- {index}: {result.outcome} in {result.seconds:.1f} s: {what}", flush=True)
    columns = ["Check", *map(str.title, OUTCOMES), "Median", "Above 1 s", "Above 5 s", "Slowest"]
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for name in dict.fromkeys(result.check for result in results):
        print(summary(name, [result for result in results if result.check == name]))
    print(summary("all", results))


if __name__ == "__main__":
    main()
