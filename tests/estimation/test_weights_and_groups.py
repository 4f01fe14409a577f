"""Weights and groups, against literal sums over pairs."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import stats

import mellinsym as ms
from mellinsym.abc import t
from mellinsym.estimation import kernel_for

ERROR, NORM = ms.Beta(3, 1), ms.DensityNorm(1)
FUNCTIONALS = [ms.DensityNorm(), NORM, ms.SurvivalNorm()]
NODES, GAUSS = np.polynomial.legendre.leggauss(80)


def features(y, functional, cutoff):
    """Rows whose inner products are the estimator's kernel, for the error 3u² on (0, 1)."""
    c, ts = float(functional.c), cutoff * (NODES + 1) / 2
    z = c + 2j * np.pi * ts
    weight = 1 / np.abs(z - 1) ** 2 if c == 1.5 else 1
    terms = y[:, None] ** (z - 1) * np.sqrt(cutoff * GAUSS * weight) * np.abs(z + 2) / 3
    return np.hstack([terms.real, terms.imag])


def literal(y, functional, cutoff, weights, groups):
    """The estimate, and each group's weighted sum of features and of weights."""
    codes = np.unique(groups, return_inverse=True)[1]
    columns = (features(y, functional, cutoff) * weights[:, None]).T
    sums, totals = (
        np.transpose([np.bincount(codes, c) for c in columns]),
        np.bincount(codes, weights),
    )
    pairs = totals.sum() ** 2 - totals @ totals
    return ((sums.sum(axis=0) ** 2).sum() - (sums**2).sum()) / pairs, sums, totals


def clustered(rng, sizes):
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = np.exp(0.4 * rng.normal(size=len(sizes))[groups] + 0.3 * rng.normal(size=len(groups)))
    return x * ERROR.sample(len(x), rng), groups


@pytest.mark.parametrize("functional", FUNCTIONALS)
@pytest.mark.parametrize("count", [30, 700, 5200])  # on a grid, in part pair by pair, and binned
def test_the_estimate_is_the_weighted_mean_over_pairs_of_different_groups(rng, functional, count):
    y, groups = clustered(rng, rng.integers(1, 21, count))
    weights, ones, alone = rng.lognormal(0, 1, len(y)) * y**0.5, np.ones(len(y)), np.arange(len(y))
    for design in (
        {"weights": weights},
        {"groups": groups},
        {"weights": weights, "groups": groups},
    ):
        expected = literal(
            y, functional, 0.8, *({"weights": ones, "groups": alone} | design).values()
        )
        given = {"error": ERROR, "functional": functional, **design}
        assert ms.estimate_path(y, cutoffs=0.8, **given) == pytest.approx(expected[0], rel=1e-9)
        assert ms.estimate(y, cutoff=0.8, **given).raw_value == pytest.approx(expected[0], rel=1e-9)


@pytest.mark.parametrize("functional", FUNCTIONALS)
@pytest.mark.parametrize(
    "sizes",
    [[2] * 40_000, [7] * 9000, [1, 3, 20, 21, 300] * 150 + [15_000, 22_000]],
    ids=["pairs", "equal", "every route"],
)
def test_large_samples_in_groups_stay_exact_as_the_cutoff_grows(rng, functional, sizes):
    y, groups = clustered(rng, sizes)
    y[groups == 1] = y[groups == 1][0]  # ties make the errors of binning add up
    sample = ms.Sample(y, groups=groups * 2**45 - 5 if len(set(sizes)) > 1 else groups)
    for cutoff in (0.3, 1.2):
        expected = literal(y, functional, cutoff, np.ones(len(y)), groups)[0]
        found = ms.Selection.along(sample, kernel_for(ERROR, functional), [cutoff]).path[0]
        assert found == pytest.approx(expected, rel=1e-9)
    transform, c = sample.transform(float(functional.c), 40), float(functional.c)
    terms = y[:, None] ** (c - 1 + 2j * np.pi * 10 * np.arange(5))
    sums = pd.DataFrame(terms).groupby(groups).sum().to_numpy()
    expected = np.abs(terms.sum(axis=0)) ** 2 - (np.abs(sums) ** 2).sum(axis=0)
    found = transform.independent_pairs(10.0, 5) * np.exp(transform.log_pair_unit) * transform.pairs
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-11 * expected[0])


@pytest.mark.parametrize("functional", FUNCTIONALS)
def test_the_variance_under_weights_is_that_of_the_centred_pairs(rng, functional):
    y, weights = rng.gamma(4, size=60) * ERROR.sample(60, rng), rng.lognormal(0, 0.7, 60)
    rows, apart = features(y, functional, 0.9), 1 - np.eye(60)
    products = np.outer(weights, weights) * apart
    centred = products * (rows @ rows.T - (products * (rows @ rows.T)).sum() / products.sum())
    n = weights.sum() ** 2 / (weights @ weights)
    sums, squares, pairs = (centred.sum(axis=1) ** 2).sum(), (centred**2).sum(), n * (n - 1)
    mean_squared = (2 * squares - 4 * sums) / (pairs * (n - 2) * (n - 3))
    linear = (sums - squares) / (pairs * (n - 2)) - mean_squared
    degenerate = squares / pairs - mean_squared - 2 * linear
    expected = np.sqrt(pairs * (4 * (n - 1) * max(linear, 0) + 2 * degenerate)) / products.sum()
    found = ms.estimate(y, error=ERROR, functional=functional, cutoff=0.9, weights=weights)
    assert found.standard_error == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("functional", FUNCTIONALS)
@pytest.mark.parametrize("count", [150, 2500])
def test_the_standard_error_under_groups_is_the_jackknifes(rng, functional, count):
    y, groups = clustered(rng, rng.integers(5, 16, count))
    weights = rng.lognormal(0, 0.3, len(y))
    _, sums, totals = literal(y, functional, 0.5, weights, groups)
    squares = (sums**2).sum(axis=1)
    above = ((sums.sum(axis=0) - sums) ** 2).sum(axis=1) - (squares.sum() - squares)
    left_out = above / ((totals.sum() - totals) ** 2 - (totals @ totals - totals**2))
    given = {"functional": functional, "cutoff": 0.5, "weights": weights, "groups": groups}
    found = ms.estimate(y, error=ERROR, **given).standard_error
    assert found == pytest.approx(np.sqrt((count - 1) * left_out.var()), rel=0.04)


@pytest.mark.parametrize("n", [2000, 30_000])
@pytest.mark.parametrize("factor", [1e-5, 1e-8])
def test_an_outlier_is_not_paired_with_itself_in_the_standard_error(rng, n, factor):
    """Among independent data, groups and an error from replicates add little to the variance."""
    error, given = ms.LogNormal(0, 0.3), {"functional": ms.DensityNorm(), "cutoff": 0.6}
    for weights in (None, None, rng.lognormal(0, 0.5, n)):
        x = rng.gamma(4, size=n) * np.append(factor, np.ones(n - 1))
        table = ms.Replicates(x[:, None] * error.sample((n, 2), rng))
        known = {"y": table.geometric_means, "error": error**0.5 * error**0.5}
        plain, *others = (
            ms.estimate(**data, **given, weights=weights).standard_error
            for data in (known, known | {"groups": np.arange(n) // 4}, {"y": table})
        )
        assert others == pytest.approx([plain] * 2, rel=0.15)


def test_equal_weights_and_singleton_groups_change_nothing(rng):
    y = rng.gamma(4, size=300) * ERROR.sample(300, rng)
    plain = ms.estimate(y, error=ERROR, functional=NORM)
    same = ms.estimate(
        y, error=ERROR, functional=NORM, weights=np.full(300, 7), groups=rng.permutation(300)
    )
    assert (same.value, same.truncated_interval()) == (plain.value, plain.truncated_interval())
    # The general route must lead there too.
    weights, groups = 1 + 1e-7 * rng.random(300), np.arange(300).clip(1)
    near = ms.estimate(y, error=ERROR, functional=NORM, weights=weights)
    assert near.standard_error == pytest.approx(plain.standard_error, rel=1e-6)
    near = ms.estimate(y, error=ERROR, functional=NORM, groups=groups)
    assert near.standard_error == pytest.approx(plain.standard_error, rel=0.01)


def test_copies_of_each_row_add_nothing_once_they_are_grouped(rng):
    y = rng.gamma(4, size=2000) * ERROR.sample(2000, rng)
    plain = ms.estimate(y, error=ERROR, functional=NORM)
    copied = ms.estimate(
        np.tile(y, 3), error=ERROR, functional=NORM, groups=np.tile(range(2000), 3)
    )
    assert copied.cutoff == pytest.approx(plain.cutoff, rel=0.1)
    assert copied.value == pytest.approx(plain.value, abs=0.1 * plain.standard_error)
    assert copied.standard_error == pytest.approx(plain.standard_error, rel=0.03)


def test_order_labels_units_and_weights_of_zero_do_not_matter(rng):
    y, groups = clustered(rng, [6] * 60)
    weights, order = rng.lognormal(0, 0.5, 360), rng.permutation(362)
    first = ms.estimate(y, error=ERROR, functional=NORM, weights=weights, groups=groups)
    names = pd.Series([f"site {-group}" for group in [*groups, 3, 99]], dtype="category")
    second = ms.estimate(
        1e-40 * np.append(y, [1e9, 5])[order],
        error=ERROR,
        functional=NORM,
        weights=1e200 * np.append(weights, [0, 0])[order],
        groups=names.iloc[order],
    )
    for name in ("value", "standard_error", "cutoff", "n", "degrees_of_freedom"):
        assert getattr(second, name) == pytest.approx(getattr(first, name), rel=1e-9)
    assert pickle.loads(pickle.dumps(second)).value == second.value


def test_intervals_cover_with_few_groups_and_not_without_them(rng):
    ts = 0.4 * (NODES + 1) / 2
    truth = 0.4 * GAUSS @ np.exp(-((2 * np.pi * ts * 0.5) ** 2))
    covered = np.zeros(2)
    for _ in range(300):
        y, groups = clustered(rng, [25] * 20)
        for place, given in enumerate([groups, None]):
            result = ms.estimate(y, error=ERROR, functional=NORM, cutoff=0.4, groups=given)
            covered[place] += (
                result.truncated_interval()[0] < truth < result.truncated_interval()[1]
            )
    assert 0.91 < covered[0] / 300 < 0.985
    assert covered[1] / 300 < 0.75


def test_few_groups_take_students_quantile(rng):
    y, groups = clustered(rng, [50] * 8)
    result = ms.estimate(y, error=ERROR, functional=NORM, groups=groups)
    margin = result.raw_value - result.confidence_interval()[0]
    assert margin == pytest.approx(stats.t(7).ppf(0.975) * result.standard_error)


def test_weights_undo_length_bias_in_a_curve(rng):
    x = rng.gamma(5, size=30_000)
    curve = ms.estimate_survival(x * ERROR.sample(len(x), rng), error=ERROR, weights=1 / x)
    np.testing.assert_allclose(curve([2, 4, 6]), stats.gamma(4).sf([2, 4, 6]), atol=0.015)


@pytest.mark.parametrize("n", [400, 40_000])
@pytest.mark.parametrize("step", [0, 0.25])
def test_summaries_carry_weights(rng, n, step):
    y = rng.gamma(9, size=n) * ERROR.sample(n, rng)
    y = step * np.ceil(y / step) if step else y
    weights = rng.integers(0, 9, n) * 1e3
    chunks = zip(np.array_split(y, 3), np.array_split(weights, 3), strict=True)
    summary = sum(ms.SampleSummary.of(part, weights=own) for part, own in chunks)
    for functional in FUNCTIONALS:
        whole = ms.estimate(y, error=ERROR, functional=functional, cutoff=0.7, weights=weights)
        merged = ms.estimate(summary, error=ERROR, functional=functional, cutoff=0.7)
        assert merged.value == pytest.approx(whole.value, rel=1e-9)
        assert merged.standard_error == pytest.approx(whole.standard_error, rel=1e-4)
        assert (merged.rounding_error > 0) == (step > 0)
    with pytest.raises(ValueError, match="One summary has weights"):
        summary + ms.SampleSummary.of(y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -1, 1, 1]}, r"weights\[1\] is -1.*weight of 0"),
        ({"weights": [1, 1, np.nan, np.inf]}, r"weights\[2\] is nan \(2 of 4"),
        ({"weights": [0, 0, 0, 0]}, "all zero"),
        ({"weights": [0, 0, 0, 2]}, "Only one weight"),
        ({"weights": [1, 1e25, 1, 1]}, "nearly all of the weight"),
        ({"y": pd.Series([1, 2, 3]), "weights": pd.Series([1, 2, 3])[::-1]}, "different orders"),
        ({"weights": [1, 2, 3]}, "each of the 4 observations, but has 3"),
        ({"groups": [[1, 2], [3, 4]]}, r"the shape \(2, 2\)"),
        ({"groups": list("aaaa")}, "one group.*leave groups out"),
        ({"groups": list("aaab"), "weights": [1, 1, 1, 0]}, "one group"),
        ({"groups": ["a", "b", np.nan, "a"]}, r"groups\[2\] is missing"),
        ({"groups": [1, 2, 1, None]}, r"groups\[3\] is missing"),
        ({"error": np.ones(4)}, r"ErrorSample\(u\)"),
        ({"error": None}, "error is missing.*error=1"),
        ({"y": ms.SampleSummary.of([1, 2, 3]), "groups": [1, 2, 3]}, "cannot carry groups"),
        ({"y": ms.SampleSummary.of([1, 2, 3]), "weights": [1, 2, 3]}, "when you summarise"),
    ],
)
def test_mistakes_name_the_way_out(options, message):
    given = {"y": [0.5, 1, 2, 3], "error": ERROR} | options
    for call in (
        lambda: ms.estimate(**given, functional=NORM),
        lambda: ms.estimate_density(**given),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_the_search_ends_where_further_frequencies_cost_and_add_nothing():
    for seed in range(40):
        y = np.random.default_rng(seed).beta(2, 1, 40)
        result = ms.estimate(y, error=1, functional=ms.CdfNorm(), groups=np.arange(40) // 2)
        assert result.cutoffs[-1] < 1000


def test_a_weight_that_begins_beyond_the_cutoff(rng):
    late = ms.SpectralNorm(sp.Piecewise((0, abs(t) < 1), (1, True)), c=1)
    given = {"error": ERROR, "functional": late, "groups": np.arange(50) // 2}
    result = ms.estimate(rng.lognormal(size=50), **given, cutoff=0.5)
    assert (result.value, result.standard_error) == (0, 0)
