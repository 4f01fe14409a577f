"""Every estimator runs on a spectrum that is nothing but numbers."""

from dataclasses import dataclass

import numpy as np
import pytest

import mellinsym as ms

LAW = ms.Beta(2, 1)


@dataclass
class Tabulated(ms.ErrorSpectrum):
    """U = √V for a uniform V, by a Gauss rule in log U. It is mutable, and so not hashable."""

    limit: float = np.inf
    strip = (-1, np.inf)

    def log(self, c, ts):
        nodes, weights = np.polynomial.legendre.leggauss(10)
        logs = (np.arange(-70, 0)[:, None] + (nodes + 1) / 2).ravel() / 5
        masses = np.tile(weights, 70) / 5 * np.exp(2 * logs)
        return np.log(np.exp(np.outer(c - 1 + 2j * np.pi * ts, logs)) @ masses)

    def trusted(self, c, up_to):
        return min(self.limit, up_to)

    def peak(self, c):
        return 2 * c

    def sample(self, size, rng):
        return LAW.sample(size, rng)


@pytest.fixture
def y(rng):
    return rng.gamma(5, size=400) * np.sqrt(rng.random(400))


@pytest.mark.parametrize("cutoff", [None, 0.6, ms.GoldenshlugerLepski(0.01, [0.3, 0.6, 0.9])])
def test_estimates_are_those_of_the_law(y, cutoff):
    plain, symbolic = (
        ms.estimate(y, error=error, functional=ms.DensityNorm(1), cutoff=cutoff)
        for error in (Tabulated(), LAW)
    )
    assert plain.cutoff == symbolic.cutoff
    np.testing.assert_allclose(plain.path, symbolic.path, rtol=1e-9)
    np.testing.assert_allclose(plain.standard_errors, symbolic.standard_errors, rtol=1e-9)
    if symbolic.penalty is not None:
        np.testing.assert_allclose(plain.penalty, symbolic.penalty, rtol=1e-9)


@pytest.mark.parametrize("estimator", [ms.estimate_density, ms.estimate_survival])
def test_curves_are_those_of_the_law(y, estimator):
    plain, symbolic = (estimator(y, error=error) for error in (Tabulated(), LAW))
    np.testing.assert_allclose(plain(symbolic.grid), symbolic(symbolic.grid), atol=1e-6)


def test_the_test_is_that_of_the_law(y):
    plain, symbolic = (
        ms.goodness_of_fit(y, null=ms.Gamma(5, 1), error=error, replicates=49, rng=0)
        for error in (Tabulated(), LAW)
    )
    assert tuple(plain) == pytest.approx(tuple(symbolic), rel=1e-6)


def test_nothing_goes_beyond_where_the_spectrum_is_trusted(y):
    error, norm = Tabulated(limit=0.4), ms.DensityNorm(1)
    assert 0.25 < ms.estimate(y, error=error, functional=norm).cutoffs[-1] <= 0.4
    assert 0.25 < ms.estimate_density(y, error=error).cutoff <= 0.4
    assert ms.goodness_of_fit(y, null=ms.Gamma(5, 1), error=error, replicates=1).cutoffs[-1] <= 0.4
    with pytest.raises(ms.AccuracyError, match=r"trusted only up to t = 0\.4"):
        ms.estimate(y, error=error, functional=norm, cutoff=0.5)


def test_a_bare_spectrum_says_what_it_lacks(y):
    class Bare(ms.ErrorSpectrum):
        strip, log = Tabulated.strip, Tabulated.log

    with pytest.raises(ms.AssumptionError, match=r"no sample\(\)"):
        ms.goodness_of_fit(y, null=ms.Gamma(5, 1), error=Bare())
    with pytest.raises(ms.AssumptionError, match=r"no peak\(\)"):
        ms.estimate(y, error=Bare(), functional=ms.DensityNorm(), cutoff=ms.GoldenshlugerLepski())


def test_the_noise_of_a_spectrum_enters_the_standard_error(y):
    """With 1% noise in M φ, 1/|M φ|² and so the estimate are uncertain by 2%."""

    class Noisy(Tabulated):
        def log_noise(self, c, ts):
            return np.log(0.01) + self.log(c, ts).real

    noisy, exact = (
        ms.estimate(y, error=error, functional=ms.DensityNorm(1), cutoff=0.4)
        for error in (Noisy(), LAW)
    )
    assert noisy.standard_error == pytest.approx(np.hypot(exact.standard_error, 0.02 * exact.value))
