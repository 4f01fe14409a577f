import numpy as np
import pytest

import mellinsym as ms


@pytest.mark.parametrize(
    ("signal", "error", "functional", "theta"),
    [
        (ms.Beta(2, 1), ms.Pareto(1, 1), ms.DensityNorm(), 4 / 3),
        (ms.Pareto(1, 3), ms.LogNormal(0, 0.2), ms.DensityNorm(1), 3 / 2),
        (ms.Uniform(0, 1), ms.Beta(1, 2), ms.DensityNorm(1), 1 / 2),
    ],
)
def test_theta_is_covered_where_the_truncated_interval_misses_it(
    rng, signal, error, functional, theta
):
    model = ms.Model(signal, error=error, functional=functional)
    results = [
        ms.estimate(y, error=error, functional=functional) for y in model.sample((80, 2000), rng)
    ]
    low, high = np.transpose([result.extrapolated_interval() for result in results])
    assert np.mean((low < theta) & (theta < high)) >= 0.9
    assert np.mean([result.truncated_interval()[1] > theta for result in results]) < 0.85
    assert np.mean(high - low) < 2.5 * 2 * 1.96 * float(model.oracle(2000).risk) ** 0.5


@pytest.mark.parametrize("cutoff", [None, 0.15, 1.5, ms.GoldenshlugerLepski.section5()])
def test_it_holds_the_truncated_interval_at_any_cutoff_and_unit(rng, cutoff):
    y, error = rng.lognormal(0, 0.5, 3000) * rng.random(3000) ** 0.25, ms.Beta(4, 1)
    first, second = (
        ms.estimate(unit * y, error=error, functional=ms.DensityNorm(1), cutoff=cutoff)
        for unit in (1, 1e50)
    )
    (low, high), (same, higher) = first.truncated_interval(), first.extrapolated_interval()
    assert low == same < 1 / np.sqrt(np.pi) < higher and high < higher < np.inf
    assert second.extrapolated_interval() == pytest.approx((same, higher))
    assert first.extrapolated_interval(0.5)[1] < higher
    with pytest.raises(ValueError, match="level"):
        first.extrapolated_interval(95)


def test_a_spectrum_that_is_still_flat_has_no_upper_end(rng):
    result = ms.estimate(
        rng.gamma(1000, size=999), error=1, functional=ms.DensityNorm(1), cutoff=0.5
    )
    assert result.extrapolated_interval()[1] == np.inf
