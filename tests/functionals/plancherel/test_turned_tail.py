import mpmath
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.functionals.plancherel.spectrum import spectral_tail
from mellinsym.functionals.plancherel.turned_tail import turned_tail
from mellinsym.numerics import working_precision


@pytest.mark.parametrize(
    ("law", "norm"),
    [
        (ms.Uniform(1, 30), ms.DensityNorm()),
        (ms.Triangular(1, 20, 2), ms.DerivativeNorm(1, 1)),
        (ms.Mixture([ms.Beta(2, 1.5), 20 * ms.Beta(1.5, 2.25)]), ms.SurvivalNorm()),
        (ms.Mixture([ms.Uniform(1, 30), ms.Gamma(2, 1)]), ms.DensityNorm()),
    ],
    ids=range(4),
)
def test_turning_the_rays_gives_what_following_the_waves_does(law, norm):
    with working_precision(18) as mp:
        arguments = (law.transform, norm, sp.S(8), mp, 11)
        assert turned_tail(*arguments) == pytest.approx(spectral_tail(*arguments), rel=1e-10, abs=0)


def test_the_bias_of_two_jumps_far_out():
    model, far = ms.Model(ms.Uniform(1, 3), ms.Pareto(1, 1)), 10**15
    assert model.bias(far) * far == pytest.approx((1 + 3) / 4 / (2 * mpmath.pi**2), rel=1e-13)
    assert model.truncated(1500) + model.bias(1500) == pytest.approx(0.5, rel=1e-14)


def test_a_smooth_component_that_has_not_faded_forbids_turning():
    law = ms.Mixture([ms.Uniform(1, 30), ms.LogNormal(0, 0.001)])
    with working_precision(18) as mp:
        assert turned_tail(law.transform, ms.DensityNorm(), sp.S(50), mp, 11) is None
