import numpy as np
import pytest
import sympy as sp
from scipy import stats

import mellinsym as ms
from mellinsym.abc import x
from mellinsym.estimation.testing import fitting

a, b, c = sp.symbols("a b c")
ERROR = ms.Beta(3, 1)


def assert_uniform(pvalues):
    assert stats.kstest(pvalues, "uniform").pvalue > 0.005
    assert stats.binomtest(int(np.sum(np.array(pvalues) <= 0.1)), len(pvalues), 0.1).pvalue > 0.005


@pytest.mark.parametrize(
    ("null", "truth"),
    [
        (ms.Gamma(a, b), {a: 4, b: 1e-12}),
        (ms.LogNormal(a, b), {a: -30, b: 0.6}),
        (ms.Uniform(a, b), {a: 1000, b: 4000}),
        (ms.Gamma(a, b), {a: 4, b: 1e80}),
        (ms.Triangular(a, b, c), {a: 900, b: 3000, c: 1500}),
        (ms.GaussianInverse(a, b), {a: 2, b: 5}),
        (ms.Mixture([ms.LogNormal(0, 0.3), ms.LogNormal(a, 0.3)], [b, 1 - b]), {a: 2, b: 0.3}),
        (x * sp.exp(-x / a) / a**2, {a: 70}),
    ],
)
def test_the_fit_finds_the_truth_in_any_unit(rng, null, truth):
    y = (ms.as_distribution(null).subs(truth) * ERROR).sample(10_000, rng)
    result = ms.goodness_of_fit(y, null=null, error=ERROR, replicates=19, rng=rng)
    assert result.fitted == pytest.approx(truth, rel=0.08, abs=0)
    assert "fitted" in repr(result)


def test_the_level_holds_and_the_symbolic_work_is_done_once(rng):
    fitting.free_null.cache_clear()
    given = {"null": ms.Gamma(a, b), "error": ERROR, "replicates": 49, "rng": rng}
    samples = (ms.Gamma(3, 2) * ERROR).sample((120, 150), rng)
    assert_uniform([ms.goodness_of_fit(y, **given).pvalue - rng.random() / 50 for y in samples])
    assert fitting.free_null.cache_info().misses == 1
    assert ms.goodness_of_fit((ms.Pareto(1, 2) * ERROR).sample(300, rng), **given).pvalue == 0.02


@pytest.mark.parametrize("null", [ms.LogNormal(0, 0.5), ms.LogNormal(a, b)])
def test_the_level_holds_under_groups_weights_and_an_error_sample(rng, null):
    groups, pvalues = np.arange(400) // 8, []
    for power in [1] * 120 + [3]:
        normal = 0.4 * rng.normal(size=50)[groups] + 0.3 * rng.normal(size=400)
        y = np.exp(normal if power == 1 else np.abs(normal) * 3) * ERROR.sample(400, rng)
        given = {"weights": rng.uniform(1, 3, 400), "groups": groups, "replicates": 199, "rng": rng}
        error = ms.ErrorSample(ERROR.sample(200, rng))
        pvalues.append(ms.goodness_of_fit(y, null=null, error=error, **given).pvalue)
    assert_uniform(pvalues[:-1])
    assert pvalues[-1] <= 0.02


def test_the_level_holds_where_the_weights_lean_on_a_skewed_tail(rng):
    error, pvalues = ms.Pareto(1, 4), []
    for _ in range(300):
        normal = rng.normal(0.4, 1, 200)
        y, weights = -stats.norm.logsf(normal) * error.sample(200, rng), np.exp(-0.4 * normal)
        given = {"error": error, "weights": weights, "replicates": 99, "rng": rng}
        pvalues.append(ms.goodness_of_fit(y, null=ms.Exponential(a), **given).pvalue)
    assert_uniform(pvalues)


def test_a_fit_that_runs_to_the_edge_of_its_family_still_rejects(rng):
    y = (ms.Gamma(3, 1) * ERROR).sample(300, rng)
    assert ms.goodness_of_fit(y, null=ms.Lomax(a, b), error=ERROR, rng=rng).pvalue == 0.001


@pytest.mark.parametrize(
    ("null", "message"),
    [
        (ms.Gamma(a, b * c), "tell the symbols"),
        (ms.Gamma(sp.Symbol("m", integer=True, positive=True), 1), "m is an integer"),
    ],
)
def test_what_cannot_be_fitted(rng, null, message):
    with pytest.raises(ValueError, match=message):
        ms.goodness_of_fit(rng.gamma(2, size=50), null=null, error=1)


def test_what_the_data_cannot_support(rng):
    y, null = rng.gamma(2, size=200), ms.Gamma(a, b)
    for given, message in [
        ({"y": np.ones(9), "null": null}, "all equal"),
        ({"y": y, "null": null, "groups": np.arange(200) % 7}, "7 equal groups"),
        ({"y": 1e30 * y, "null": ms.Beta(a, b)}, "No law of the family"),
    ]:
        with pytest.raises(ms.AssumptionError, match=message):
            ms.goodness_of_fit(**given, error=1)
