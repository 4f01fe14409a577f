import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import k, n
from mellinsym.parsing import parse
from mellinsym.studies.paper.witnesses import PRINTED_RISK_BOUND
from mellinsym.theory import formulas

CASES = json.loads((Path(__file__).parents[1] / "reference/risk.json").read_text())["cases"]
FIRST, SECOND, THIRD = ms.section5_models().values()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case):
    model = ms.Model(parse(case["signal"]), parse(case["error"]), ms.DensityNorm(case["power"]))
    size, cutoff = case["n"], case["k"]
    computed = {
        "truncated": model.truncated(cutoff),
        "delta": model.delta(cutoff),
        "lambda": model.lambda_(cutoff),
        "v": model.v,
        "C_phi": model.c_phi,
        "mse": model.mse(size, cutoff),
        "risk_bound": model.risk_bound(size, cutoff),
        "printed_bound": model.evaluate(PRINTED_RISK_BOUND, size, cutoff),
    }
    for name, value in computed.items():
        assert isinstance(value, mpmath.mpf)
        assert value == pytest.approx(case[name], rel=1e-8), name
    assert model.risk_bound(size, cutoff, dps=20) == pytest.approx(
        computed["risk_bound"], rel=1e-11
    )


def test_closed_forms_of_example_1():
    assert FIRST.theta == sp.Rational(4, 3)
    kernel = sp.Rational(9, 4) + 4 * sp.pi**2 * k**2
    for closed, expected in [
        (FIRST.truncated(k), 8 * sp.atan(4 * sp.pi * k / 3) / (3 * sp.pi)),
        (FIRST.delta(k), 2 * sp.integrate(kernel**2, k)),
        (FIRST.delta_sup(k), kernel**2),
        (FIRST.lambda_(k), 8 * k),
        (FIRST.omega(n, k).subs({n: 2, k: 1}), (kernel**2).subs(k, 1)),
    ]:
        assert sp.simplify(closed - expected) == 0


@pytest.mark.parametrize("model", [FIRST, SECOND, THIRD], ids=["1", "2", "3"])
@pytest.mark.parametrize("quantity", ["truncated", "bias", "delta", "delta_sup"])
def test_numbers_have_the_digits_asked(model, quantity):
    exact = getattr(model, quantity)(1.5, exact=True)
    assert not exact.has(sp.Integral, sp.Float)
    assert abs(sp.Float(getattr(model, quantity)(1.5, dps=40), 50) / exact.evalf(120) - 1) < 1e-40


def test_penalties_follow_their_definitions():
    with mpmath.workdps(30):
        delta, sup = THIRD.delta(2, dps=30), mpmath.exp(32 * mpmath.pi**2 - 0.5)
        omega = 16 * sup / 100
        log = mpmath.log(omega)
        inflation = (omega * log**2 / 100) ** 2
        penalty = log * max(delta, log * sup) * (4 * mpmath.e + inflation) / 10**9
        for value, expected in [
            (THIRD.omega(100, 2), omega),
            (THIRD.rho(100, 2), log * inflation),
            (THIRD.penalty(100, 2, kappa=1e-5), penalty),
        ]:
            assert abs(value / expected - 1) < 1e-14
    assert mpmath.nstr(penalty, 3) == "1.66e+411"


def test_the_largest_cutoff_is_the_last_within_the_bound():
    size = 10**8
    largest = FIRST.largest_cutoff(size)
    first, last, beyond = (
        FIRST.evaluate(ms.theory.formulas.ERROR_PENALTY, size, at)
        for at in (1, largest, largest + 1)
    )
    assert largest > 1 and last <= size**2 * first < beyond


def test_a_supremum_inside_the_interval():
    model = ms.Model(ms.Gamma(3, 1), ms.Uniform(0.9, 1.1))
    points = 0.5 + 2j * np.pi * np.linspace(4.9, 5.1, 400_001)
    expected = (abs((1.1**points - 0.9**points) / (0.2 * points)) ** -4).max()
    assert model.delta_sup(7) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("error", "power", "constant"),
    [
        (ms.LogNormal(0, 0.1), 1, 10 / np.sqrt(2 * np.pi)),
        (ms.Uniform(0.9, 1.1), 1, 5.5),
        (
            ms.Mixture([ms.LogNormal(0, 1), ms.LogNormal(0, 1e-4)], [0.99, 0.01]),
            1,
            100.99 / np.sqrt(2 * np.pi),
        ),
        (ms.Beta(2, 0.5), 1, np.inf),
        (ms.Uniform(0, 1), 0, np.inf),
        (ms.Beta(3, 1) * ms.Beta(3, 1) ** 2, 1, 1),
    ],
)
def test_the_error_constant(error, power, constant):
    model = ms.Model(ms.Gamma(3, 1), error, ms.DensityNorm(power))
    assert model.c_phi == pytest.approx(constant, rel=1e-13)


@pytest.mark.parametrize(
    "error",
    [ms.Gompertz(1, 2), ms.Mixture([ms.LogNormal(0, 0.1), ms.LogNormal(1, 0.2)])],
    ids=["quadrature", "mixture"],
)
def test_the_supremum_for_an_error_without_a_simple_formula(error):
    sizes = abs(error.transform(1 + 2j * np.pi * np.linspace(0, 0.8, 20_001)))
    model = ms.Model(ms.Gamma(3, 1), error, ms.DensityNorm(1))
    assert model.delta_sup(0.8) == pytest.approx(sizes.min() ** -4, rel=1e-5)


def test_symbolic_parameters():
    a = sp.Symbol("a", positive=True)
    model = ms.Model(ms.Beta(a, 1), ms.Pareto(1, 1))
    assert model.theta.subs(a, 2) == sp.Rational(4, 3)
    assert float(model.truncated(1).subs(a, 2)) == pytest.approx(float(FIRST.truncated(1)))
    assert model.truncated(1).subs(a, sp.Rational(1, 4)) is sp.nan  # c has left the strip
    assert model.subs(a, 2) == FIRST
    with pytest.raises(ValueError, match="Numbers are needed for a"):
        model.mse(100, 1)


def test_a_zero_of_the_error_makes_the_integrals_infinite():
    model = ms.Model(ms.Gamma(3, 1), ms.Reciprocal(1, 4), ms.DensityNorm(1))
    assert model.delta(0.72) < np.inf == model.delta(0.73) == model.delta_sup(0.73)


@pytest.mark.parametrize(
    ("model", "row", "total"),
    [
        (FIRST, 1, n ** sp.Rational(-4, 7)),
        (SECOND, 3, 1 / n),
        (THIRD, 2, 1 / sp.log(n)),
        (
            ms.Model(ms.Weibull(1, 2), ms.Gamma(4, 0.25)),
            4,
            n ** sp.Rational(-2, 3) / sp.log(n) ** sp.Rational(10, 3),
        ),
        (
            ms.Model(ms.Beta(4, 4), ms.Beta(2, 3), ms.DerivativeNorm(1, 3)),
            1,
            n ** sp.Rational(-20, 27),
        ),
    ],
    ids=range(5),
)
def test_rates(model, row, total):
    assert (model.rate().row, model.rate().total) == (row, total)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FIRST.delta(0), "k must be positive"),
        (lambda: FIRST.mse(100, [1, -1]), "not -1"),
        (lambda: FIRST.mse(1, 1), "at least 2"),
        (lambda: FIRST.mse(100, k), "no closed form"),
        (lambda: FIRST.mse(100, 1e7), "past the limit"),
        (lambda: FIRST.delta(1, dps=0), "dps"),
        (lambda: FIRST.penalty(100, 1, kappa=-1), "kappa"),
        (
            lambda: ms.Model(ms.Gamma(3, 1), ms.Pareto(1, 1), ms.DensityNorm(3)).delta(1),
            "power < 3",
        ),
        (lambda: ms.Model(ms.Gamma(3, 1), ms.Uniform(0, 1)).rate(), "0 < power < oo"),
        (lambda: ms.Model(ms.Beta(2, 1), ms.Beta(2, 1), ms.DerivativeNorm(1, 2)).rate(), "θ < ∞"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_logarithmic_peak_makes_the_error_constant_infinite():
    error = parse("Piecewise((-log(1 - x), x < 1), (0, True))")
    model = ms.Model(ms.Gamma(3, 1), error, ms.DensityNorm(1))
    assert model.assumptions()["A1(iv) bounded"].status == "fails"
    assert model.c_phi == mpmath.inf


@pytest.mark.parametrize("cutoff", [2, 20])  # 2k lies below log Ω, then above it
def test_rho_on_both_sides_of_its_inner_maximum(cutoff):
    omega = 2 * cutoff**3 * (2.25 + 4 * np.pi**2 * cutoff**2) ** 2 / 1000
    inflation = omega * np.log(omega) * max(2 * cutoff, np.log(omega)) / 1000
    assert float(FIRST.rho(1000, cutoff)) == pytest.approx(np.log(omega) * inflation**2)


def test_a_formula_that_cancels_keeps_its_digits():
    difference = SECOND.evaluate(formulas.theta - formulas.truncated, k=1.5)
    assert abs(difference / SECOND.bias(1.5) - 1) < 1e-14 and difference < 1e-39
    assert FIRST.evaluate(formulas.lambda_ - 8 * k, k=1.1) == 0


def test_a_formula_may_use_ones_own_k_and_n():
    own_k, own_n = sp.symbols("k n")
    model = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))
    formula = ms.theory.formulas.lambda_ / own_n + own_k
    assert model.evaluate(formula, n=4, k=3) == 8 * 3 / 4 + 3
    assert model.evaluate(formula).free_symbols == {ms.abc.k, ms.abc.n}
    assert model.evaluate(formula, own_n, own_k) == 8 * own_k / own_n + own_k


def test_too_many_waves_are_refused_with_their_cause():
    with pytest.raises(ms.AccuracyError, match="oscillate too often"):
        ms.Model(ms.Uniform(1, 2), ms.Pareto(1, 1)).lambda_(10**13)
