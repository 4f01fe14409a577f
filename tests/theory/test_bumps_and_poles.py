"""Weights whose bumps, poles and logarithms do not show in their order for large t."""

import numpy as np
import pytest
import sympy as sp
from scipy import integrate

import mellinsym as ms
from mellinsym.abc import k, n, t, x
from mellinsym.theory.formulas import kernel_mass

HALF = sp.S.Half


def model(weight, error=None):
    """With the usual error, |M f|² is 1/(1 + π²t²), and the kernel w²·(1 + 4π²t²)."""
    return ms.Model(ms.Beta(2, 1), error or ms.Pareto(1, 1), ms.SpectralNorm(weight, c=1))


def gain(at):
    return 1 + (2 * np.pi * at) ** 2


def band(lower, upper, outside=0):
    return sp.Piecewise((1, (abs(t) > lower) & (abs(t) < upper)), (outside, True))


@pytest.mark.parametrize(
    ("bump", "area"),
    [
        (sp.exp(-(10**6) * (abs(t) - 1.713) ** 2), 2e-3 * np.sqrt(np.pi)),
        (sp.exp(-(10**6) * sp.log(abs(t) / 1.713) ** 2), 3.426e-3 * np.sqrt(np.pi * np.exp(5e-7))),
        (sp.exp(-(10**10) * t**2), 1e-5 * np.sqrt(np.pi)),
    ],
)
def test_a_narrow_bump_is_seen(bump, area):
    bumped, plain = model(1 + bump, error=1), model(1, error=1)
    assert bumped.evaluate(kernel_mass, k=2) == pytest.approx(4 + area, rel=1e-12)
    assert bumped.delta_sup(2) == pytest.approx(4, rel=1e-12)
    more = area - float(bumped.truncated(2) - plain.truncated(2))
    assert bumped.mise(100, 2) - plain.mise(100, 2) == pytest.approx(more / 100, abs=1e-10)


def test_the_supremum_follows_a_fast_wave():
    grid = np.linspace(0.99, 1.01, 10**6)
    highest = (2 + np.cos(4000 * grid) * grid**2 / (1 + grid**4)).max() ** 2
    wavy = model(2 + sp.cos(4000 * t) * t**2 / (1 + t**4), error=1)
    assert wavy.delta_sup(2) == pytest.approx(highest, rel=1e-8)


def test_limits_take_in_a_late_bump():
    late = model(sp.exp(-(t**2)) + sp.exp(-((abs(t) - 40) ** 2)))
    limit, risk = late.asymptotics(), late.risk(2, 60)
    assert limit.kernel_mass == pytest.approx(
        np.sqrt(np.pi) * (3 * gain(0.5**0.5) + 2 * gain(40) - 2)
    )
    assert limit.variance == pytest.approx(2 * risk.linear)
    assert limit.degenerate == pytest.approx(risk.degenerate)


def test_limits_take_in_a_late_band():
    limit = model(band(30, 30.01, outside=sp.exp(-(t**2)))).asymptotics()
    mass = np.sqrt(np.pi) * gain(0.5**0.5) + 2 * integrate.quad(gain, 30, 30.01)[0]
    assert limit.kernel_mass == pytest.approx(mass)
    assert limit.delta_sup == pytest.approx(gain(30.01) ** 2)


def test_the_oracle_finds_a_dip_inside_a_band():
    narrow = model(band(1.5, 1.51))
    least = narrow.mse(100, np.linspace(1.5, 1.5001, 1001)).min()
    assert narrow.oracle(100).risk == pytest.approx(least, rel=1e-7)


def test_the_worst_case_at_the_edges_of_a_band():
    def worst(size, weight):
        found = model(weight).oracle(size, "worst_case", smoothness=ms.OrdinarySmooth(1))
        return found.cutoff, found.risk

    assert worst(1000, band(1.5, 1.51)) == pytest.approx((1.51, gain(1.51) ** 2 / 1e6))
    assert worst(1000, band(20, 20.01)) == pytest.approx((20, 401.0**-2))


def test_the_worst_case_sees_a_bump_and_a_late_rise():
    bumped = model(1 + 100 * sp.exp(-(10**6) * (abs(t) - 1.7) ** 2))
    found = bumped.oracle(10, "worst_case", smoothness=ms.OrdinarySmooth(2))
    assert found.risk == pytest.approx(101**2 / (1 + 1.7**2) ** 4, rel=1e-4)
    slope = ms.Model(ms.Gamma(3, 1), ms.Pareto(1, 3), ms.DerivativeNorm(1, power=2))
    found = slope.oracle(1000, "worst_case", smoothness=ms.SuperSmooth(0.1))
    assert found.risk == pytest.approx((2e10 * np.pi / np.exp(10)) ** 4)  # at t = 1e10


@pytest.mark.parametrize("weight", [1 / sp.sqrt(abs(t**2 - 1)), sp.exp(2 * abs(t))])
def test_no_worst_case_where_it_is_infinite(weight):
    with pytest.raises(ms.AssumptionError, match=r"unbounded|has not begun to fall"):
        model(weight).oracle(1000, "worst_case", smoothness=ms.SuperSmooth(0.5))


@pytest.mark.parametrize(
    ("weight", "name"),
    [
        (t**-2, "bias"),
        ((t**2 - 1) ** -2, "kernel_mass"),
        (abs(t) ** -HALF, "delta"),
        (abs(t) ** -0.25, "delta_sup"),
    ],
)
def test_no_leading_term_where_a_pole_makes_it_infinite(weight, name):
    with pytest.raises(ms.AssumptionError, match="has a pole"):
        getattr(model(weight).asymptotics(), name)


def test_a_mild_pole_leaves_the_leading_terms():
    mild = model(abs(t) ** -HALF)
    ratio = mild.asymptotics().bias.subs(k, 1000) / mild.bias(1000)
    assert float(ratio) == pytest.approx(1, rel=1e-6)


@pytest.mark.parametrize("factor", [sp.log(sp.log(3 + abs(t))), sp.exp(sp.log(2 + abs(t)) ** HALF)])
def test_a_slow_factor_is_not_dropped(factor):
    with pytest.raises(ms.AssumptionError, match="power of log t"):
        _ = model(factor).asymptotics().delta


def test_a_logarithm_by_another_name_enters_the_rate():
    # The bias is log(k)⁴/k, and Δ is log(k)⁸·k⁵.
    assert model(sp.asinh(t) ** 4).rate().total == sp.log(n) ** 8 / n ** sp.Rational(4, 7)


@pytest.mark.parametrize(
    ("weight", "status"),
    [
        (abs(t) / sp.log(2 + abs(t)) ** 2, "holds"),
        (abs(t) / sp.log(2 + abs(t)), "fails"),
        (1 / (abs(t) * sp.log(2 + 1 / abs(t)) ** 2), "holds"),
        (1 / (abs(t) * sp.log(2 + 1 / abs(t))), "fails"),
        (1 / (2 + sp.cos(t)), "holds"),
        (1 / (2 + t**2 + sp.cos(t)), "holds"),
        (sp.cos(t) ** -2, "undecided"),
        (sp.tan(t) ** 2, "undecided"),
        (abs(t) ** 2.5 / (1 + t**2 * sp.sin(t) ** 2), "undecided"),
    ],
)
def test_whether_theta_is_finite(weight, status):
    assert model(weight).assumptions()["A1(ii)"].status == status


def test_a_pole_that_a_logarithm_tames_is_not_infinite():
    assert model(1 / (abs(t) * sp.log(2 + 1 / abs(t)) ** 2)).truncated(k).has(sp.Integral)


def test_a_moment_that_a_logarithm_keeps_finite_is_not_infinite():
    density = sp.Heaviside(x - sp.E) / (x**2 * sp.log(x) ** 2 * sp.expint(2, 1))
    with pytest.raises(ms.AssumptionError, match="edge of a strip"):
        _ = ms.Model(density, ms.Pareto(1, 3), ms.DensityNorm(2)).asymptotics().variance


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        (sp.sqrt(t**2 - 1), lambda at: np.sqrt(at**2 - 1)),
        (sp.cbrt(t**2 - 1), lambda at: np.cbrt(at**2 - 1)),
        (sp.sqrt(t**2 + 1) / abs(t), lambda at: np.sqrt(at**2 + 1) / at),
    ],
)
def test_the_closed_form_of_a_root_away_from_zero(formula, function):
    closed = model(sp.Piecewise((formula, abs(t) > 1), (0, True)), error=1).evaluate(kernel_mass)
    expected = 2 * integrate.quad(function, 1, 2)[0]
    assert complex(closed.subs(k, 2).evalf()) == pytest.approx(expected)


def test_a_closed_form_says_in_which_order_it_takes_the_breaks():
    a, b = sp.symbols("a b", positive=True)
    closed = model(band(a, b), error=1).evaluate(kernel_mass, k=5)
    assert closed.subs({a: 1, b: 3}) == 4
    assert closed.subs({a: 3, b: 1}) is sp.nan


def test_a_rate_excludes_the_parameters_that_change_the_weight():
    b = sp.Symbol("b", nonnegative=True)
    for weight in (1 + b * t**2, 1 / (b + t**2)):
        rate = ms.Model(ms.Beta(2, 3), ms.Pareto(1, 3), ms.SpectralNorm(weight, c=1)).rate()
        assert [rate.hypothesis.subs(b, value) for value in (0, 1)] == [False, True]


def test_a_rate_keeps_the_sign_that_it_needs_of_a_real_parameter():
    q = sp.Symbol("q", real=True)  # E X^(q - 1) is finite just for q > 0
    rate = ms.Model(ms.Exponential(1), ms.Pareto(1, 3), ms.DensityNorm(q)).rate()
    assert [rate.hypothesis.subs(q, value) for value in (-HALF, 0, HALF)] == [False, False, True]


def test_an_assumption_fails_only_if_it_does_for_all_parameters():
    a, q = sp.Symbol("a", positive=True), sp.Symbol("q", real=True)
    steep = ms.Model(ms.LogNormal(0, a), 1, ms.SpectralNorm(sp.exp(4 * sp.pi**2 * t**2), c=1))
    for general, values in (
        (steep, {a: 2}),
        (model(sp.exp(q * t**2)), {q: -1}),
        (model(1 + q * t**2), {q: 0}),
    ):
        assert general.subs(values).assumptions()["A1(ii)"].status == "holds"
        assert general.assumptions()["A1(ii)"].status == "undecided"


def test_a_closed_form_with_several_waves_is_real():
    signal = ms.Mixture([ms.Beta(2, 1), ms.Uniform(2, 3)], [0.9, 0.1])
    wavy = ms.Model(signal, ms.Beta(2, 1) * ms.Pareto(1, 3), ms.DerivativeNorm(1, power=3))
    assert float(wavy.lambda_(0.7, exact=True)) == pytest.approx(wavy.lambda_(0.7))
