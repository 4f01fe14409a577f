"""The level of the tests that are not exact: python benchmarks/levels.py [SEED]

Each case is run on true nulls, and on one alternative to show that the test can reject.
"""

import sys

import numpy as np
import sympy as sp
from data_forms import designs, header, row
from scipy import stats

import mellinsym as ms

RUNS, REPLICATES = 1000, 199
a, b = sp.symbols("a b")
X, OTHER = ms.Gamma(3, 1), ms.LogNormal(0.95, 0.8)
UNIFORM, SMOOTH, SPECKLE = ms.Uniform(0, 1), ms.LogNormal(0, 0.3), ms.Gamma(4, 0.25)


def report(name, pvalue):
    """`pvalue` takes whether the null is true."""
    true = np.array([pvalue(True) for _ in range(RUNS)])
    power = np.mean([pvalue(False) <= 0.05 for _ in range(RUNS // 10)])
    row(name, *(np.mean(true <= level) for level in (0.01, 0.05, 0.1)), power)


def forms(rng):
    """Each gives the arguments for one sample, from the gamma law or from another."""

    def plain(error, n, m=None):
        def draw(true):
            given = error if m is None else ms.ErrorSample(error.sample(m, rng))
            return {"y": ((X if true else OTHER) * error).sample(n, rng), "error": given}

        return draw

    def replicated(true):
        table = (X if true else OTHER).sample((300, 1), rng) * SMOOTH.sample((300, 3), rng)
        table[100:, 2] = np.nan
        return {"y": ms.Replicates(table)}

    def designed(name):
        def draw(true):
            x, design = designs(rng)[name]()
            y = (x if true else np.exp(x**0.7 - 1)) * SPECKLE.sample(len(x), rng)
            return {"y": y, "error": SPECKLE, **design}

        return draw

    names = "500, log-normal weights", "50 groups of 10", "20 groups of 25"
    return {
        "uniform error, n = 500": plain(UNIFORM, 500),
        "speckle, n = 50": plain(SPECKLE, 50),
        "error sample, n = m = 500": plain(UNIFORM, 500, 500),
        "error sample, n = 500, m = 100": plain(SPECKLE, 500, 100),
        "300 subjects, two or three replicates": replicated,
    } | {name: designed(name) for name in names}


def fitted_nulls(rng):
    header("A fitted null, n = 300", "null", "at 0.01", "at 0.05", "at 0.1", "power")
    for null, signal, other, error in [
        (ms.Gamma(a, b), X, OTHER, UNIFORM),
        (ms.Weibull(a, b), ms.Weibull(2, 1.5), OTHER, SMOOTH),
        (ms.LogNormal(a, b), ms.LogNormal(-1, 1), ms.Exponential(1), ms.HalfNormal(1)),
        (ms.Beta(a, b), ms.Beta(2, 2), ms.LogNormal(-1, 0.5), ms.Pareto(1, 4)),
        (ms.Exponential(a), ms.Exponential(3), X, ms.Exponential(1)),
    ]:

        def pvalue(true, null=null, laws=(other, signal), error=error):
            y = (laws[true] * error).sample(300, rng)
            return ms.goodness_of_fit(
                y, null=null, error=error, replicates=REPLICATES, rng=rng
            ).pvalue

        report(f"{null} under {error}", pvalue)


def other_forms(rng):
    for title, null in [("A fixed null", X), ("A fitted null", ms.Gamma(a, b))]:
        header(f"{title}, other forms", "data", "at 0.01", "at 0.05", "at 0.1", "power")
        for name, draw in list(forms(rng).items())[1 + (null is X) :]:

            def pvalue(true, draw=draw, null=null):
                return ms.goodness_of_fit(
                    **draw(true), null=null, replicates=REPLICATES, rng=rng
                ).pvalue

            report(name, pvalue)


def skewed_nulls(rng):
    """Normal scores, correlated or tilted, make the left tail of log X count for more."""
    header("A fitted exponential law", "data", "at 0.01", "at 0.05", "at 0.1", "power")
    for n, size, tilt in [(200, 10, 0), (500, 10, 0), (200, 1, 0.4), (500, 1, 0.4)]:

        def pvalue(true, n=n, size=size, tilt=tilt):
            groups = np.arange(n) // size
            scores = tilt + 0.7**0.5 * rng.normal(size=n)[groups] + 0.3**0.5 * rng.normal(size=n)
            y = stats.gamma(1 if true else 2).ppf(stats.norm.cdf(scores)) * SMOOTH.sample(n, rng)
            design = {"groups": groups, "weights": np.exp(-tilt * scores)}
            return ms.goodness_of_fit(
                y, null=ms.Exponential(a), error=SMOOTH, **design, replicates=REPLICATES, rng=rng
            ).pvalue

        report(f"n = {n}, {'tilted by weights' if tilt else f'groups of {size}'}", pvalue)


def two_samples(rng):
    header(
        "Two samples", "against n = 500, log-normal error", "at 0.01", "at 0.05", "at 0.1", "power"
    )
    for name, draw in forms(rng).items():

        def pvalue(true, draw=draw):
            first, second = draw(true), (X * SMOOTH).sample(500, rng)
            pairs = {key: (first.get(key), None) for key in ("weights", "groups")}
            pairs["errors"] = first.get("error"), SMOOTH
            return ms.two_sample_test(
                first["y"], second, **pairs, replicates=REPLICATES, rng=rng
            ).pvalue

        report(name, pvalue)


def main(seed=0):
    for part in (fitted_nulls, other_forms, skewed_nulls, two_samples):
        part(np.random.default_rng(seed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
