import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import special, stats

import mellinsym as ms

NODES, GAUSS = np.polynomial.legendre.leggauss(100)
EXPONENTIAL = ms.Exponential(1)


def influences(y, x, c, cutoff, tail):
    """What each observation adds to the raw inversion under the error 3u² on (0, 1)."""
    z = c + 1j * np.pi * cutoff * (NODES + 1)
    factors = x[:, None] ** (1 - z) / (z - 1) if tail else x[:, None] ** -z
    return (y[:, None] ** (z - 1) @ (factors * (z + 2) / 3 * GAUSS * cutoff).T).real


@pytest.mark.parametrize("tail", [False, True])
@pytest.mark.parametrize(("n", "c", "size"), [(500, 1, 1), (500, 1.25, 10), (25_000, 0.75, 1)])
def test_the_width_is_the_spread_of_the_summed_influences(rng, tail, n, c, size):
    groups, weights = np.arange(n) // size, rng.lognormal(0, 0.4, n)
    x = rng.gamma(6, size=n) * rng.lognormal(0, 0.2, n)[groups]
    y, points = x * rng.random(n) ** (1 / 3), np.array([7.0, 9.0])
    estimator = ms.estimate_survival if tail else ms.estimate_density
    curve = estimator(y, error=ms.Beta(3, 1), cutoff=0.9, c=c, weights=weights, groups=groups)
    each, shares = influences(y, points, c, 0.9, tail), weights / weights.sum()
    sums = (shares[:, None] * (each - shares @ each)).reshape(-1, size, 2).sum(axis=1)
    low, high = pickle.loads(pickle.dumps(curve)).band(points, 0.9)
    expected = stats.t(curve.degrees_of_freedom).ppf(0.95) * np.linalg.norm(sums, axis=0)
    np.testing.assert_allclose((high - low) / 2, expected, rtol=0.02)
    np.testing.assert_allclose((high + low) / 2, curve.raw(points), rtol=1e-9)


def test_a_simultaneous_band_holds_a_normal_path_of_the_same_covariance(rng):
    y, points = rng.gamma(6, size=2000) * rng.random(2000) ** (1 / 3), np.linspace(4, 9, 300)
    curve = ms.estimate_survival(y, error=ms.Beta(3, 1), cutoff=1.5)
    each = stats.zscore(influences(y, points, 1, 1.5, tail=True)) / np.sqrt(len(y))
    largest = np.abs(rng.normal(size=(4000, len(y))) @ each).max(axis=1)
    together, alone = (np.ptp(curve.band(points, simultaneous=s), axis=0) for s in (True, False))
    assert 0.945 < np.mean(largest < 1.96 * np.median(together / alone)) < 0.97
    assert np.mean(largest < 1.96) < 0.85


def test_coverage_and_the_mode_that_is_not_there(rng):
    xs, seen = np.linspace(0.03, 3.5, 40), []
    for y in rng.exponential(size=(150, 500)) * rng.exponential(size=(150, 500)):
        curve = ms.estimate_density(y, error=EXPONENTIAL)
        z = 1 + 1j * np.pi * curve.cutoff * (NODES + 1)
        smoothed = (xs[:, None] ** -z * special.gamma(z)).real @ GAUSS * curve.cutoff
        (low, high), (lower, higher) = curve.band(xs), curve.band(xs, simultaneous=True)
        inside = (low <= smoothed) & (smoothed <= high)
        seen.append(
            [
                inside[10:].mean(),
                np.all((lower <= smoothed.clip(0)) & (smoothed <= higher)),
                curve(xs).max() > 1.05 * curve(xs[0]),
                np.any(low > np.minimum.accumulate(high)),
            ]
        )
    pointwise, simultaneous, with_mode, confirmed = np.mean(seen, axis=0)
    assert 0.91 < pointwise < 0.98
    assert simultaneous > 0.92
    assert with_mode > 0.5 and confirmed < 0.02


def test_an_error_sample_widens_the_band(rng):
    error = ms.Beta(3, 1)
    y, u = (ms.Gamma(6, 1) * error).sample(10_000, rng), error.sample(100, rng)
    known, estimated = (
        np.ptp(ms.estimate_survival(y, error=each, cutoff=0.6).band(6))
        for each in (error, ms.ErrorSample(u))
    )
    ratios = [
        ms.estimate_survival(y, error=ms.ErrorSample(draws), cutoff=0.6).raw(6)
        for draws in error.sample((60, 100), rng)
    ]
    assert estimated == pytest.approx(np.hypot(known, 3.92 * np.std(ratios)), rel=0.25)
    assert estimated > 3 * known


def test_any_points_in_any_shape(rng):
    y, points = rng.exponential(size=200), np.array([[-1, 0, 1e-9], [1, 1e9, np.inf]])
    for estimator, at_zero in [(ms.estimate_density, (0, np.inf)), (ms.estimate_survival, (1, 1))]:
        curve = estimator(y, error=1)
        low, high = curve.band(points)
        assert np.all((low >= 0) & (low <= curve(points)) & (curve(points) <= high))
        assert (low[0, 1], high[0, 1]) == at_zero and high[1, 2] == 0
        assert curve.band(1.0) == pytest.approx((low[1, 0], high[1, 0]))
        assert curve.band([], simultaneous=True)[0].shape == (0,)
        with pytest.raises(ValueError, match="level"):
            curve.band(0, level=95)


def test_the_picture_shows_the_band_and_veils_the_false_mode():
    curve = ms.estimate_density((EXPONENTIAL * EXPONENTIAL).sample(500, 0), error=EXPONENTIAL)
    ax = curve.plot(Figure().subplots())
    mode = curve.grid[curve(curve.grid).argmax()]
    assert len(ax.collections) == 1
    assert ax.patches[0].get_x() < mode < ax.patches[0].get_x() + ax.patches[0].get_width()
    assert not curve.plot(Figure().subplots(), band=False).collections
    with pytest.raises(ValueError, match="band must be"):
        curve.plot(Figure().subplots(), band="wide")
