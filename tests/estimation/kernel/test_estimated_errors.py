"""Errors that are estimated from an error sample or from replicates, and no error at all."""

import pickle

import numpy as np
import pandas as pd
import pytest

import mellinsym as ms

NORM, ERROR = ms.DensityNorm(1), ms.Beta(3, 1)
NODES, GAUSS = np.polynomial.legendre.leggauss(60)


def pair_mean(values, c, ts):
    terms = values[:, None] ** (c - 1 + 2j * np.pi * ts)
    return (abs(terms.sum(0)) ** 2 - (abs(terms) ** 2).sum(0)) / (len(values) * (len(values) - 1))


def integral(function, cutoff):
    return cutoff * GAUSS @ function(cutoff * (NODES + 1) / 2)


def jackknife(statistic, count):
    values = [statistic(np.arange(count) != left) for left in range(count)]
    return np.sqrt((count - 1) * np.var(values))


@pytest.mark.parametrize("power", [0, 1, 2])
@pytest.mark.parametrize("m", [300, 25_000])
def test_an_error_sample_enters_through_its_pairs(rng, power, m):
    y, u, c = rng.gamma(4, size=200) * ERROR.sample(200, rng), ERROR.sample(m, rng), (power + 1) / 2
    expected = integral(lambda ts: pair_mean(y, c, ts) / pair_mean(u, c, ts), 0.6)
    for draws in (u, ms.SampleSummary.of(u)):
        given = {"error": ms.ErrorSample(draws), "functional": ms.DensityNorm(power)}
        assert ms.estimate(y, **given, cutoff=0.6).value == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("power", [0, 1, 2])
def test_the_standard_error_has_the_error_samples_noise(rng, power):
    """With so many data, nearly all of the variance is the error sample's."""
    y, u = rng.gamma(4, size=15_000) * ERROR.sample(15_000, rng), ERROR.sample(250, rng)
    c, given = (power + 1) / 2, {"functional": ms.DensityNorm(power), "cutoff": 0.5}
    spectrum = pair_mean(y, c, 0.5 * (NODES + 1) / 2)
    own = jackknife(
        lambda kept: integral(lambda ts: spectrum / pair_mean(u[kept], c, ts), 0.5), 250
    )
    known = ms.estimate(y, error=ERROR, **given).standard_error
    found = ms.estimate(y, error=ms.ErrorSample(u), **given).standard_error
    assert found > 2 * known
    assert found == pytest.approx(np.hypot(known, own), rel=0.04)


@pytest.mark.parametrize("m", [40, 400])
def test_the_cutoff_stops_where_the_error_sample_does(rng, m):
    y, u = rng.lognormal(0, 0.05, 19_000) * ERROR.sample(19_000, rng), ERROR.sample(m, rng)
    ts, error = np.linspace(0, 8, 2000), ms.ErrorSample(u)
    end = ts[(pair_mean(u, 1, ts) < 4 / m).argmax()]
    assert 0.85 * end < ms.estimate(y, error=error, functional=NORM).cutoffs[-1] <= 1.01 * end
    assert ms.estimate_density(y, error=error).cutoff <= 1.01 * end
    with pytest.raises(ms.AccuracyError, match="trusted only up to"):
        ms.estimate(y, error=error, functional=NORM, cutoff=1.1 * end)


def test_a_zero_between_two_steps_ends_the_trust(rng):
    error = ms.ErrorSample(1e30 * ms.Reciprocal(0.5, 2).sample(300_000, rng))
    assert error.trusted(1.0, 5.0) == pytest.approx(1 / np.log(4), rel=0.13)
    assert error.trusted(1.0, 5.0) < 1 / np.log(4)


def test_an_error_sample_is_a_copy_and_pickles(rng):
    y, u = rng.gamma(4, size=200) * ERROR.sample(200, rng), ERROR.sample(200, rng)
    error, expected = ms.ErrorSample(u), ms.estimate(y, error=ms.ErrorSample(u), functional=NORM)
    u[:] = 1
    assert ms.estimate(y, error=error, functional=NORM).value == expected.value
    again = pickle.loads(pickle.dumps(expected))
    assert again.extrapolated_interval() == expected.extrapolated_interval()


def from_replicates(table, c, cutoff):
    """Each count's error from the ratios of all pairs, in which a subject counts r - 1 times."""
    counts, logs = (~np.isnan(table)).sum(axis=1), np.log(table)
    first, second = np.triu_indices(table.shape[1], 1)
    gaps = logs[:, first] - logs[:, second]
    shares = (2 / counts)[:, None] * ~np.isnan(gaps)

    def integrand(ts):
        s, error = c - 1 + 2j * np.pi * ts, 0
        for r in np.unique(counts):
            ratio = np.cosh(np.outer(s / r, np.nan_to_num(gaps))) @ shares.ravel() / shares.sum()
            error += np.mean(counts == r) * ratio ** (r / 2)
        return pair_mean(np.exp(np.nanmean(logs, axis=1)), c, ts) / abs(error) ** 2

    return integral(integrand, cutoff)


def replicated(rng, n, counts):
    table = rng.lognormal(0, 0.5, (n, 1)) * np.exp(rng.laplace(0, 0.25, (n, max(counts))))
    table[np.arange(max(counts)) >= rng.choice(counts, (n, 1))] = np.nan
    return rng.permuted(table, axis=1)


@pytest.mark.parametrize("power", [0, 1])
@pytest.mark.parametrize("counts", [(2,), (3,), (1, 2, 4)])
def test_replicates_use_every_pair_and_each_subjects_whole_influence(rng, power, counts):
    table, c = replicated(rng, 200, counts), (power + 1) / 2
    found = ms.estimate(ms.Replicates(table), functional=ms.DensityNorm(power), cutoff=0.3)
    assert found.value == pytest.approx(from_replicates(table, c, 0.3), rel=1e-8)
    expected = jackknife(lambda kept: from_replicates(table[kept], c, 0.3), 200)
    assert found.standard_error == pytest.approx(expected, rel=0.06)


def test_replicates_find_the_truth_and_state_their_assumption(rng):
    replicates = ms.Replicates(replicated(rng, 40_000, (1, 2, 3)))
    result, curve = ms.estimate(replicates, functional=NORM), ms.estimate_density(replicates)
    assert abs(result.value - 1 / np.sqrt(np.pi)) < 3 * result.standard_error < 0.01
    np.testing.assert_allclose(curve([1, 2]), ms.LogNormal(0, 0.5).pdf([1, 2]), atol=0.02)
    test = ms.goodness_of_fit(replicates, null=ms.LogNormal(0, 0.5), replicates=19, rng=0)
    for each in (result, curve, test):
        assert "symmetric" in repr(each) and "symmetric" in each._repr_html_()


def test_replicates_take_weights_and_groups_by_subject(rng):
    table = replicated(rng, 300, (2, 3))
    plain = ms.estimate(ms.Replicates(table), functional=NORM, cutoff=0.5)
    order = rng.permutation(650)
    padded = np.vstack([table, table, 9 * table[:50] ** 3])[order]
    design = {"weights": (order < 600) * 3.0, "groups": order % 300}
    copied = ms.estimate(ms.Replicates(padded), functional=NORM, cutoff=0.5, **design)
    assert copied.value == pytest.approx(plain.value, rel=1e-9)
    assert copied.standard_error == pytest.approx(plain.standard_error, rel=0.03)


def test_single_measurements_do_not_bias_an_error_whose_transform_changes_sign(rng):
    table = rng.lognormal(0, 0.2, (15_000, 1)) * np.exp(rng.uniform(-1, 1, (15_000, 3)))
    table[np.arange(3) >= rng.integers(1, 4, (15_000, 1))] = np.nan
    result = ms.estimate(ms.Replicates(table), functional=NORM)
    truncated = integral(lambda ts: np.exp(-((0.4 * np.pi * ts) ** 2)), result.cutoff)
    assert abs(result.value - truncated) < 3 * result.standard_error < 0.05


def test_every_form_of_a_table(rng):
    table = replicated(rng, 30, (2, 3))
    ragged = [row[~np.isnan(row)].tolist() for row in table]
    forms = (pd.DataFrame(table).astype("Float64"), np.ma.masked_invalid(table), ragged)
    for form in forms:
        expected = np.exp(np.nanmean(np.log(table), axis=1))
        np.testing.assert_allclose(ms.Replicates(form).geometric_means, expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.Replicates([1.0, 2.0]), "two columns or more"),
        (lambda: ms.Replicates([[1, 2], [np.nan, np.nan]]), "Row 1 .* no measurement"),
        (lambda: ms.Replicates([[1, 2], [3, 0]]), r"table\[1, 1\] is 0"),
        (lambda: ms.Replicates(np.ones((2, 8000))), "transposed"),
        (lambda: ms.estimate_density(ms.Replicates([[1, 2], [3]])), "Fewer than two subjects"),
        (lambda: ms.estimate_density(ms.Replicates([[1, 2], [3, 4]]), error=1), "leave error out"),
        (lambda: ms.Replicates(np.outer(np.arange(1, 99), [1, 1, 1.3])), "Column 3 .* 1.3 times"),
        (lambda: ms.estimate_density([1, 2, 3], error=ms.ErrorSample), "needs its arguments"),
        (lambda: ms.ErrorSample([1, -2]), r"u\[1\] is -2"),
        (lambda: ms.estimate_density([1, 2, 3], error=ms.ErrorSample([1, 2, 3])), "too little"),
        (lambda: ms.estimate_density([1, 2, 3], error=0), "must be positive"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_without_noise(rng):
    x = rng.gamma(4, size=300)
    expected = integral(lambda ts: pair_mean(x, 0.5, ts), 0.7)
    for y, error in [(x, 1), (2.5 * x, 2.5), (x, ms.ErrorSample(np.ones(10_000)))]:
        found = ms.estimate(y, error=error, functional=ms.DensityNorm(), cutoff=0.7)
        assert found.value == pytest.approx(expected, rel=1e-9)
    assert ms.estimate(x, error=1, functional=ms.DensityNorm()).value == pytest.approx(5 / 32, 0.1)
    assert ms.goodness_of_fit(x, null=ms.Gamma(3, 1), error=1, rng=0).pvalue == 0.001
    with pytest.raises(TypeError, match="error is missing"):
        ms.estimate(x, functional=NORM)


@pytest.mark.parametrize("draws", [50, 30_000])
def test_constant_draws_are_a_change_of_unit(rng, draws):
    y, given = rng.gamma(4, size=500), {"functional": ms.DensityNorm(), "cutoff": 0.8}
    found = ms.estimate(y, error=ms.ErrorSample(np.full(draws, 2.0)), **given)
    assert found.value == pytest.approx(ms.estimate(y / 2, error=1, **given).value, rel=1e-9)
