import dataclasses
import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.stats
import sympy as sp
from scipy.special import gamma

import mellinsym as ms
from mellinsym.estimation import SampleSummary
from mellinsym.estimation.testing.goodness_of_fit import goodness_of_fit

NULL, UNIFORM = ms.Gamma(3, 1), ms.Uniform(0, 1)


def run(y, **options):
    return goodness_of_fit(y, **{"null": NULL, "error": UNIFORM, "rng": 1, **options})


def draw(rng, size):
    return rng.gamma(3, size=size) * rng.random(size)


@pytest.mark.parametrize("unit", [1, 1e-6])
@pytest.mark.parametrize(
    ("functional", "c", "weight"),
    [
        (None, 1, lambda z: 1),
        (ms.DensityNorm(0.5), 0.75, lambda z: 1),
        (ms.SurvivalNorm(), 1.5, lambda z: 1 / abs(z - 1) ** 2),
    ],
)
def test_distances_are_the_literal_double_sum(rng, functional, c, weight, unit):
    y, cutoffs, expected = unit * draw(rng, 25), [0.1, 0.6, 2.0], []
    nodes, weights = np.polynomial.legendre.leggauss(600)
    for cutoff in cutoffs:
        z = c + 2j * np.pi * cutoff * nodes
        centred = y[:, None] ** (z - 1) * z - gamma(z + 2) / 2
        pairs = ((centred * (cutoff * weights * weight(z))) @ centred.conj().T).real
        expected.append(pairs[~np.eye(len(y), dtype=bool)].mean())
    result = run(y, functional=functional, cutoffs=cutoffs, replicates=1)
    np.testing.assert_allclose(result.distances, expected, rtol=1e-8)
    scores = expected / result.standard_errors
    assert result.statistic == pytest.approx(scores.max())
    assert result.cutoff == cutoffs[scores.argmax()]


@pytest.mark.parametrize("functional", [None, ms.SurvivalNorm(-0.5)])
def test_standard_errors_are_those_under_the_null(rng, functional):
    result = run(draw(rng, 40), functional=functional, cutoffs=0.4, replicates=30_000)
    assert result.null_distribution.mean() == pytest.approx(0, abs=0.02)
    assert result.null_distribution.std() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("null", "error", "n"),
    [
        (scipy.stats.gamma(3), scipy.stats.uniform(), 100),
        (scipy.stats.expon(), scipy.stats.halfnorm(), 5),
        (scipy.stats.pareto(0.3), scipy.stats.pareto(0.5), 50),
        (scipy.stats.invgauss(0.2), scipy.stats.loguniform(0.5, 2), 50),
    ],
)
def test_pvalues_are_uniform_under_the_null(rng, null, error, n):
    options = {"null": ms.as_distribution(null), "error": ms.as_distribution(error), "rng": rng}
    samples = null.rvs((600, n), rng) * error.rvs((600, n), rng)
    ranks = [round(20 * run(y, replicates=19, **options).pvalue) for y in samples]
    counts = np.bincount(ranks, minlength=21)
    assert counts[0] == 0
    assert scipy.stats.binomtest(counts[1], 600, 0.05).pvalue > 0.002
    assert scipy.stats.chisquare(counts[1:]).pvalue > 0.002


@pytest.mark.parametrize(
    "error",
    [UNIFORM, ms.Exponential(1), ms.HalfNormal(1), ms.Pareto(1, 1), ms.LogNormal(0, 0.5)],
    ids=repr,
)
@pytest.mark.parametrize("truth", [1.5 * NULL, ms.Gamma(1, 3), 1e200 * NULL], ids=range(3))
def test_a_clear_departure_gets_the_smallest_pvalue_but_not_zero(rng, truth, error):
    assert run((truth * error).sample(500, rng), error=error, replicates=199).pvalue == 1 / 200


def test_higher_cutoffs_see_what_two_moments_do_not(rng):
    logs = rng.choice([-0.48, 0.48], 300) + rng.normal(0, 0.14, 300)
    y = np.exp(logs + rng.normal(0, 0.1, 300))
    options = {"null": ms.LogNormal(0, 0.5), "error": ms.LogNormal(0, 0.1)}
    result = run(y, **options)
    assert result.pvalue == 0.001
    assert run(y, cutoffs=result.cutoffs[0], **options).pvalue > 0.01


@pytest.mark.parametrize("unit", [1e-100, 3.7, 1e100])
@pytest.mark.parametrize("functional", [None, ms.SurvivalNorm()])
def test_a_change_of_unit_changes_nothing(rng, functional, unit):
    y = draw(rng, 100)
    plain = run(y, functional=functional)
    for scaled in ({"null": unit * NULL}, {"error": unit * UNIFORM}):
        result = run(unit * y, functional=functional, **scaled)
        assert tuple(result) == pytest.approx(tuple(plain), rel=1e-6)


def test_cutoffs_and_calibration_do_not_depend_on_the_values(rng):
    first, second = run(draw(rng, 80)), run(rng.pareto(0.2, 80))
    np.testing.assert_array_equal(first.cutoffs, second.cutoffs)
    np.testing.assert_array_equal(first.null_distribution, second.null_distribution)
    assert (run(draw(rng, 80), rng=2).null_distribution != first.null_distribution).all()


def test_default_cutoffs_stay_short_of_a_zero(rng):
    options = {"error": ms.Reciprocal(0.5, 2), "functional": ms.DensityNorm(1), "replicates": 1}
    assert run(draw(rng, 100_000), **options).cutoffs[-1] < 1 / np.log(4)


def test_a_summary_gives_the_result_of_its_sample(rng):
    y = draw(rng, 10_000)
    whole, summed = (run(data, replicates=19) for data in (y, SampleSummary.of(y)))
    assert tuple(summed) == pytest.approx(tuple(whole), rel=1e-6)


def test_large_samples_are_simulated_like_small_ones(rng):
    small, large = (
        run(draw(rng, n), cutoffs=[0.2, 0.8], replicates=replicates).null_distribution
        for n, replicates in [(500, 2000), (20_000, 300)]
    )
    assert scipy.stats.ks_2samp(small, large).pvalue > 0.002


def test_memory_does_not_grow_with_the_sample(rng):
    y = draw(rng, 5_000_000)
    tracemalloc.start()
    try:
        result = run(y, replicates=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < y.nbytes
    assert np.abs([result.statistic, *result.null_distribution]).max() < 8


def test_result_is_frozen_and_picklable(rng):
    result = run(draw(rng, 30))
    statistic, pvalue = pickle.loads(pickle.dumps(result))
    assert (statistic, pvalue) == (result.statistic, result.pvalue)
    assert f"pvalue={pvalue:.4g}" in repr(result)
    assert "Gamma(3, 1)" in result._repr_html_()
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.pvalue = 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"functional": ms.DensityNorm()}, r"E\[U\^-1\]"),
        ({"functional": ms.SurvivalNorm(), "null": ms.Pareto(1, 1)}, r"E\[X\^1\]"),
        ({"functional": "density"}, "not a functional"),
        ({"error": ms.Gamma(sp.Symbol("a", positive=True), 1)}, "Numbers are needed for a"),
        ({"replicates": 0}, "replicates"),
        ({"replicates": 99.5}, "replicates"),
        ({"replicates": 10**12}, "limits"),
        ({"cutoffs": -1}, "positive"),
        ({"cutoffs": 1e-9}, "lost to rounding"),
        ({"cutoffs": 1e9}, "past the limit"),
        ({"cutoffs": np.linspace(0.1, 1, 65)}, "at most 64"),
        ({"cutoffs": 6, "error": ms.LogNormal(0, 1)}, "float64"),
        ({"y": [1.0]}, "at least 2"),
        ({"y": [1.0, -1.0]}, "positive"),
    ],
)
def test_bad_input_is_refused(rng, options, message):
    with pytest.raises(ValueError, match=message):
        run(**{"y": draw(rng, 20), **options})
