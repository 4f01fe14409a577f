import numpy as np
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import t

q = sp.Symbol("q", real=True)
TURN = 4 * sp.pi**2 * t**2


@pytest.mark.parametrize("order", range(5))
def test_the_derived_weight_of_a_derivative(order):
    norm = ms.DerivativeNorm(order, power=q)
    assert sp.expand(norm.c - (q + 1) / 2 + order) == 0
    expected = sp.prod((norm.c + order - j) ** 2 + TURN for j in range(1, order + 1))
    assert sp.expand(norm.weight_squared - expected) == 0
    assert ms.DerivativeNorm(order).weight_order == order


@pytest.mark.parametrize("kind", [ms.SurvivalNorm, ms.CdfNorm])
def test_the_derived_weight_of_an_integral(kind):
    norm = kind(power=q)
    assert sp.expand(norm.c - (q + 3) / 2) == 0
    assert sp.cancel(norm.weight_squared * ((norm.c - 1) ** 2 + TURN)) == 1
    assert kind().weight_order == -1


def test_compiled_weights():
    assert ms.DensityNorm().log_weight_squared([0, 1]).tolist() == [0, 0]
    assert np.exp(ms.SurvivalNorm().log_weight_squared([0, 1])) == pytest.approx(
        [4, 1 / (0.25 + 4 * np.pi**2)]
    )
    assert ms.DerivativeNorm(100).log_weight_squared(1e6) == pytest.approx(
        200 * np.log(2e6 * np.pi)
    )


def test_the_powers_that_put_c_in_a_range():
    assert ms.DensityNorm().powers_for(sp.S.Half, 2) == (0, 3)
    assert ms.SurvivalNorm().powers_for(0, 2) == (-1, 1)
    assert ms.CdfNorm().powers_for(1, sp.oo) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ms.SurvivalNorm(power=-1), "-1 < power < oo, not -1"),
        (lambda: ms.CdfNorm(power=0), "-oo < power < -1, not 0"),
        (lambda: ms.DensityNorm(power=np.inf), "power"),
        (lambda: ms.DerivativeNorm(1.5), "order must be an integer"),
        (lambda: ms.DerivativeNorm(10**6), "from 0 to 100"),
        (lambda: ms.SpectralNorm(1 + t, c=1), "even in t"),
        (lambda: ms.SpectralNorm(1 - t**2 / 10**7, c=1), "and positive"),
        (lambda: ms.SpectralNorm((t**2 - 1) ** 2 - 1e-9, c=1), "and positive"),
        (lambda: ms.SpectralNorm(1 + t + t**2, c=1), "even in t"),
        (lambda: ms.SpectralNorm(1 - t**2, c=1), "positive"),
        (lambda: ms.SpectralNorm(ms.abc.x, c=1), "function of t"),
        (lambda: ms.check_plancherel(ms.Beta(2, 1), ms.DensityNorm), "with the parentheses"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ValueError, match=message):
        make()
