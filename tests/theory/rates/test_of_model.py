import pickle

import numpy as np
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import n, t, x

a, b = sp.symbols("a b", positive=True)
WEIGHTED = ms.DensityNorm(1)

MODELS = [
    ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)),
    ms.Model(ms.LogNormal(0, 1), ms.Pareto(1, 1)),
    ms.Model(ms.Beta(2, 1), ms.LogNormal(0, 1)),
    ms.Model(ms.Gamma(10, 1), ms.Exponential(1), WEIGHTED),
    ms.Model(ms.Weibull(1, 2), ms.Gamma(4, 0.25)),
    ms.Model(ms.LogNormal(0, 0.2), ms.LogLaplace(0, 0.5), WEIGHTED),
    ms.Model(ms.Gamma(3, 100), ms.Uniform(0, 1), ms.SurvivalNorm()),
    ms.Model(ms.LogNormal(0, 0.5), ms.Uniform(0, 1), ms.DerivativeNorm(1, 3)),
    ms.Model(ms.Gamma(3, 1), ms.Beta(2, 0.75), ms.SurvivalNorm()),  # C_φ is infinite
    ms.Model(ms.Mixture([ms.Gamma(2, 1), ms.Gamma(9, 2)]), ms.Beta(3, 2)),
]


def test_powers_beside_an_exponential_are_kept():
    assert MODELS[3].rate().total == sp.log(n) ** 19 / n
    general = ms.Model(ms.Gamma(a, 1), ms.Exponential(1), WEIGHTED).rate().total
    orders = [general.subs(a, sp.Rational(shape, 4)) for shape in (1, 2, 40)]
    assert orders == [1 / n, sp.log(sp.log(n)) / n, sp.log(n) ** 19 / n]


@pytest.mark.parametrize("model", MODELS[:5])
def test_the_order_is_that_of_the_models_own_bound(model):
    found = model.rate()
    sizes = ("1e2500", "1e10000") if found.row > 1 else ("1e20", "1e80")
    near, far = (found.at(x, 5).total / found.total.subs(n, sp.Float(x)) for x in sizes)
    assert 0.6 < far / near < 1.4  # another half power of log n would be a factor of 2


@pytest.mark.parametrize("model", MODELS)
def test_values_bound_the_exact_risk(model):
    for size in (20, 1000, 10**6):
        values = model.rate().at(size)
        exact = model.mse(size, float(values.cutoff)) if values.cutoff else float(model.theta) ** 2
        assert exact <= values.total * (1 + 1e-14)
        assert values.cutoff == pytest.approx(
            model.oracle(size, "mse" if values.elbow is None else "bound").cutoff, rel=1e-4
        )


@pytest.mark.parametrize("model", MODELS[:3])
def test_adaptive_and_density_values(model):
    values = model.rate(adaptive=True).at(10**4)
    assert values.cutoff >= 1 and model.mse(10**4, float(values.cutoff)) <= values.total
    values = model.rate(problem="density").at(500)
    assert 0 < values.total / model.mise(500, float(values.cutoff)) - 1 < 1e-7


@pytest.mark.parametrize(
    "model",
    [
        ms.Model(ms.Mixture([ms.Weibull(1, a), ms.Weibull(1, 2)]), ms.Gamma(3, b), WEIGHTED),
        ms.Model(ms.Mixture([ms.LogNormal(0, a), ms.LogNormal(0, 2)]), ms.LogNormal(0, b)),
        ms.Model(ms.Beta(2, a), ms.Beta(2, b), WEIGHTED),
    ],
)
def test_symbolic_rates_hold_for_every_value(model):
    general = model.rate()
    for values in ({a: 1, b: 1}, {a: 1, b: 3}, {a: 2, b: 2}, {a: 5, b: 1}, {a: 5, b: 3}):
        assert model.subs(values).rate().check(general.total.subs(values)).verdict == "sharp"


def test_a_supremum_says_so():
    found = MODELS[0].rate()
    assert (found.signal, found.error, found.a, found.row) == (
        ms.OrdinarySmooth(0.5),
        ms.OrdinarySmooth(1),
        0,
        1,
    )
    assert "supremum" in repr(found) and "supremum" in found._repr_latex_()
    assert pickle.loads(pickle.dumps(found)) == found
    chosen = MODELS[0].rate(smoothness=ms.OrdinarySmooth(0.25))
    assert chosen.remark is None and chosen.total == n ** sp.Rational(-1, 3)
    assert "no bound" in ms.rate(found.signal, found.error).at(1000)._repr_html_()


def test_a_decay_that_is_known_only_in_part():
    found = ms.Model(ms.Rice(2, 1), ms.Rayleigh(1), WEIGHTED).rate()
    assert found.total == 1 / n and "may not be attained" in repr(found)
    parametric = ms.Model(ms.LogNormal(0, 1) + 1, ms.Pareto(1, 1)).rate()
    assert (parametric.total, parametric.remark) == (1 / n, None)


def test_a_logarithm_in_the_weight_is_kept():
    # The bias is log k/k³, and k is of the order of log n.
    norm = ms.SpectralNorm(sp.log(2 + t**2) / (1 + t**2), c=1)
    found = ms.Model(ms.Beta(2, 1), ms.Gamma(3, 1), norm).rate()
    assert found.total == sp.log(sp.log(n)) ** 2 / sp.log(n) ** 6


def test_a_logarithm_in_the_decay_is_kept():
    # M is the harmonic number of z over z, so the bias is (log k)²/k.
    model = ms.Model(-sp.log(1 - x) * sp.Heaviside(1 - x), ms.Gamma(3, 1), WEIGHTED)
    assert model.rate().total == sp.log(sp.log(n)) ** 4 / sp.log(n) ** 2


def test_waves_that_are_in_step_cannot_cancel():
    error = ms.Trapezoidal(0, 1, 2, 3) + 1  # no kink outweighs the others, but 4 is 2²
    assert ms.Model(ms.Gamma(3, 1), error).rate().total == 1 / n
    z = 0.5 + 1j * np.linspace(0, 2000, 200_001)
    kinks = 1 - 2 ** (z + 1) - 3 ** (z + 1) + 4 ** (z + 1)
    assert abs(kinks).min() > 0.5
    assert error.transform(z[::1000]) == pytest.approx((kinks / (2 * z * (z + 1)))[::1000])
    # The kinks at 2, 3, 4 and 5 do come arbitrarily close to cancelling.
    with pytest.raises(ms.AssumptionError, match="could not be established"):
        ms.Model(ms.Gamma(3, 1), error + 1).rate()
