import numpy as np
import pytest
import sympy as sp

from mellinsym import Beta, LogNormal, Pareto
from mellinsym.abc import t, x
from mellinsym.errors import AssumptionError
from mellinsym.estimation import GoldenshlugerLepski, estimate, estimate_path
from mellinsym.functionals import DensityNorm, SpectralNorm

MODEL = {"error": Pareto(1, 1), "functional": DensityNorm()}


def printed_terms(k, n):
    """log Ω·(Δ ∨ log Ω·Δ^∞) and the squared inflation, for the kernel 2.25 + 4π²t²."""
    slope = 4 * np.pi**2
    delta = 2 * (2.25**2 * k + 1.5 * slope * k**3 + slope**2 * k**5 / 5)
    sup = (2.25 + slope * k**2) ** 2
    omega = 2 * k**3 * np.maximum(1, sup / n)
    log = np.maximum(1, np.log(omega))
    inflation = np.maximum(1, omega * log * np.maximum(2 * k, log) / n) ** 2
    return log * np.maximum(delta, log * sup), inflation


@pytest.mark.parametrize("v", [None, 1.5])
@pytest.mark.parametrize("kappa", [1e-5, 0.01, 1])
def test_penalty_contrast_and_choice_follow_section_4(v, kappa, rng):
    n, grid = 500, np.arange(1, 21) / 10
    y = rng.beta(2, 1, size=n) / rng.random(n)
    spread, inflation = printed_terms(grid, n)
    moment = 2 * (1 + np.mean(y**-2.0)) if v is None else v**2
    penalty = kappa * spread * (2**2 * moment + inflation) / n**2
    path = estimate_path(y, **MODEL, cutoffs=grid)
    contrast = [
        max(max((path[min(i, j)] - path[j]) ** 2 - penalty[j] - penalty[i], 0) for j in range(20))
        for i in range(20)
    ]
    result = estimate(y, **MODEL, cutoff=GoldenshlugerLepski(kappa, grid, v))
    np.testing.assert_allclose(result.penalty, penalty, rtol=1e-10)
    np.testing.assert_allclose(result.contrast, contrast, rtol=1e-8)
    assert result.cutoff == grid[np.argmin(contrast + penalty)]


def test_copies_in_a_group_do_not_lower_the_penalty(rng):
    y, rule = rng.beta(2, 1, size=300) / rng.random(300), GoldenshlugerLepski.section5()
    plain = estimate(y, **MODEL, cutoff=rule)
    copied = estimate(np.tile(y, 4), **MODEL, cutoff=rule, groups=np.tile(range(300), 4))
    np.testing.assert_allclose(copied.penalty, plain.penalty, rtol=1e-9)
    assert copied.cutoff == plain.cutoff


@pytest.mark.parametrize("n", [100, 500, 15_000, 400_000])
def test_the_default_grid_ends_at_m_phi(n, rng):
    integers = np.arange(1.0, 100)
    error_penalty = np.prod(printed_terms(integers, n), axis=0)
    result = estimate(rng.lognormal(size=n), **MODEL, cutoff=GoldenshlugerLepski())
    np.testing.assert_array_equal(
        result.cutoffs, integers[error_penalty <= n**2 * error_penalty[0]]
    )


def test_section_5_stops_before_the_first_negative_value(rng):
    model = {"error": LogNormal(0, 1), "functional": DensityNorm()}
    for y in rng.beta(2, 1, size=(5, 100)) * rng.lognormal(size=(5, 100)):
        path = estimate_path(y, **model, cutoffs=np.arange(1, 21) / 10)
        result = estimate(y, **model, cutoff=GoldenshlugerLepski.section5())
        assert len(result.path) == len(result.penalty) == np.flatnonzero(path < 0)[0]


def test_a_penalty_beyond_float64_is_never_chosen(rng):
    rule = GoldenshlugerLepski(1e-5, grid=[0.2, 2])
    result = estimate(
        rng.lognormal(size=100), error=LogNormal(0, 1), functional=DensityNorm(), cutoff=rule
    )
    assert (result.cutoff, result.penalty[1]) == (0.2, np.inf)


def test_a_supremum_inside_the_cutoff_is_exact(rng):
    """The kernel is exp(-(t² - 1)²·400), so Δ^∞ = 1, Δ < 1 and Ω_2 = 16."""
    weight = sp.exp(-400 * (t**2 - 1) ** 2) / (sp.Rational(9, 4) + 4 * sp.pi**2 * t**2)
    rule = GoldenshlugerLepski(grid=[2], v=1)
    result = estimate(
        rng.lognormal(size=1000),
        error=Pareto(1, 1),
        functional=SpectralNorm(weight, 0.5),
        cutoff=rule,
    )
    assert result.penalty[0] == pytest.approx(np.log(16) ** 2 * (2**2 + 1) / 1000**2, rel=1e-10)


def test_the_default_grid_stays_short_of_a_zero(rng):
    error = sp.Piecewise(
        (sp.Rational(5, 2) / x, (x > 1) & (x < sp.exp(sp.Rational(2, 5)))), (0, True)
    )
    result = estimate(
        rng.lognormal(size=10_000),
        error=error,
        functional=DensityNorm(power=1),
        cutoff=GoldenshlugerLepski(),
    )
    assert result.cutoffs.tolist() == [1, 2]


def test_an_unbounded_error_density_is_refused():
    with pytest.raises(AssumptionError, match="C_φ"):
        estimate([1, 2], error=Beta(2, 0.5), functional=DensityNorm(), cutoff=GoldenshlugerLepski())


@pytest.mark.parametrize("options", [{"kappa": 0}, {"kappa": "1"}, {"v": 0.5}, {"grid": [-1]}])
def test_bad_options(options):
    with pytest.raises(ValueError, match="not"):
        GoldenshlugerLepski(**options)
