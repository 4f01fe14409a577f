import numpy as np
import pytest
from scipy import integrate, stats

import mellinsym as ms

X, ERRORS = ms.Gamma(3, 1), (ms.Uniform(0, 1), ms.LogNormal(0, 0.3))


def known(rng):
    return [(X * error).sample(300, rng) for error in ERRORS], {"errors": ERRORS}


def estimated(rng):
    errors = [ms.ErrorSample(error.sample(100, rng)) for error in ERRORS]
    return known(rng)[0], {"errors": errors}


def shared(rng):
    draws = ERRORS[0].sample(40, rng)
    errors = ms.ErrorSample(draws), ms.ErrorSample(draws)
    return (X * ERRORS[0]).sample((2, 300), rng), {"errors": errors}


def rounded(rng):
    """Two independent error samples, with the same size and the same extremes."""
    y = rng.gamma(20, size=(2, 2000)) * rng.uniform(0.5, 1.5, (2, 2000)).round(1)
    draws = np.hstack([rng.uniform(0.5, 1.5, (2, 98)).round(1), [[0.5, 1.5]] * 2])
    return y, {"errors": [ms.ErrorSample(each) for each in draws]}


def replicated_and_grouped(rng):
    table = X.sample((200, 1), rng) * ERRORS[1].sample((200, 2), rng)
    copies = np.repeat(X.sample(60, rng), 5) * ERRORS[0].sample(300, rng)
    options = {"errors": (None, ERRORS[0]), "groups": (None, np.arange(300) // 5)}
    return (ms.Replicates(table), copies), options


@pytest.mark.parametrize("draw", [known, estimated, shared, rounded, replicated_and_grouped])
def test_pvalues_are_uniform_under_the_null(rng, draw):
    runs = (draw(rng) for _ in range(120))
    pvalues = [ms.two_sample_test(*y, **given, replicates=199, rng=rng).pvalue for y, given in runs]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.005
    assert stats.binomtest(int(np.sum(np.array(pvalues) <= 0.1)), 120, 0.1).pvalue > 0.005


def test_it_sees_what_a_test_on_y_cannot(rng):
    """Y has one law in both samples, and X has two."""
    y1, y2 = rng.lognormal(0, 0.5, (2, 1000))
    assert stats.ks_2samp(y1, y2).pvalue > 0.05
    assert ms.two_sample_test(y1, y2, errors=(1, ms.LogNormal(0, 0.35)), rng=0).pvalue < 0.01


@pytest.mark.parametrize("power", [0, 1])
def test_the_distance_is_that_between_the_densities(rng, power):
    laws, errors = (ms.Gamma(5, 1), ms.Gamma(8, 1)), (ms.Beta(4, 1), ERRORS[1])
    y = [(law * error).sample(100_000, rng) for law, error in zip(laws, errors, strict=True)]
    given = {"functional": ms.DensityNorm(power), "cutoffs": [0.3, 1.1], "replicates": 9}
    result = ms.two_sample_test(*y, errors=errors, **given, rng=0)
    expected = integrate.quad(lambda x: (laws[0].pdf(x) - laws[1].pdf(x)) ** 2 * x**power, 0, 60)[0]
    assert result.distances[-1] == pytest.approx(expected, rel=0.03)


def test_order_and_unit_do_not_matter(rng):
    (y1, y2), _ = known(rng)
    first = ms.two_sample_test(y1, y2, errors=ERRORS, rng=0)
    second = ms.two_sample_test(1e80 * y2, 1e80 * y1, errors=ERRORS[::-1], rng=0)
    assert second.statistic == pytest.approx(first.statistic, rel=1e-6)
    assert tuple(first) == tuple(ms.two_sample_test(y1, y2, errors=ERRORS, rng=0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"errors": ERRORS[0]}, "errors takes a pair"),
        ({"errors": None}, "For y1: error is missing"),
        ({"weights": (None, [1, 2])}, "For y2: weights must have one entry"),
        ({"cutoffs": 1e4}, "cut-offs up to"),
        ({"functional": ms.DensityNorm()}, "infinite variance"),
    ],
)
def test_mistakes_are_named(rng, options, message):
    y, given = known(rng)
    with pytest.raises(ValueError, match=message):
        ms.two_sample_test(*y, **given | options)
