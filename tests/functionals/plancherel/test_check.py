import dataclasses
import json
import random
from functools import cache
from itertools import product
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from flint import arb

import mellinsym as ms
from mellinsym.abc import t, x
from mellinsym.functionals.plancherel.slow_tail import slow_tail
from mellinsym.parsing import parse

CASES = json.loads((Path(__file__).parents[2] / "reference/densities.json").read_text())["cases"]
NORMS = {
    "int_f2": ms.DensityNorm(),
    "int_S2": ms.SurvivalNorm(),
    "int_df2_x2": ms.DerivativeNorm(1, power=2),
}
a, b, p = sp.symbols("a b p", positive=True)
r = sp.Symbol("r", real=True)


@cache
def reference_check(density, key):
    return ms.check_plancherel(parse(density), NORMS[key])


def test_the_reference_densities():
    symbolic = 0
    for case in CASES:
        for key in NORMS:
            check = reference_check(case["density"], key)
            symbolic += check.verdict != "confirmed"
            if case[key] == "inf":
                assert (check.verdict, check.value) == ("divergent", sp.oo), (case["name"], key)
                continue
            assert check.verdict in ("proved", "confirmed"), (case["name"], key)
            for side in (check.space_side, check.frequency_side):
                assert abs(side.evalf(32) / sp.Float(case[key], 32) - 1) < 1e-28, (
                    case["name"],
                    key,
                )
    assert symbolic >= 0.8 * 3 * len(CASES)


@pytest.mark.parametrize(
    ("law", "norm", "value"),
    [
        (ms.Beta(2, 1), ms.DensityNorm(), sp.Rational(4, 3)),
        (ms.Beta(2, 1), ms.SurvivalNorm(), sp.Rational(8, 15)),
        (ms.Beta(2, 1), ms.CdfNorm(), sp.Rational(4, 3)),
        (ms.LogNormal(0, 1), ms.DensityNorm(), sp.exp(sp.S(1) / 4) / (2 * sp.sqrt(sp.pi))),
        (ms.Beta(a, 1), ms.SurvivalNorm(), 1 - 2 / (a + 1) + 1 / (2 * a + 1)),
        (ms.Exponential(a), ms.DerivativeNorm(2, power=4), 3 * a / 4),
        (ms.Gamma(a, b), ms.DensityNorm(power=1), sp.gamma(2 * a) / (4**a * sp.gamma(a) ** 2)),
        (ms.LogNormal(a, b), ms.DensityNorm(), sp.exp(b**2 / 4 - a) / (2 * b * sp.sqrt(sp.pi))),
        (ms.Weibull(a, b), ms.SurvivalNorm(), a * 2 ** (-1 / b) * sp.gamma(1 + 1 / b)),
        (ms.Uniform(a, b), ms.SurvivalNorm(), a + (b - a) / 3),
        (ms.Pareto(a, b), ms.DensityNorm(), b**2 / (a * (2 * b + 1))),
        (
            ms.Gamma(a, 1),
            ms.DerivativeNorm(1, power=3),
            (a / 2 + 1) * sp.gamma(2 * a) / (4**a * sp.gamma(a) ** 2),
        ),
        (ms.Exponential(2) + a, ms.DensityNorm(), sp.S.One),
        (ms.Uniform(0, 1) * ms.Uniform(0, 1), ms.DensityNorm(), sp.S(2)),
        (ms.Exponential(1), ms.SpectralNorm(1 + t**2, c=1), (1 + 1 / (8 * sp.pi**2)) / 4),
    ],
    ids=lambda value: type(value).__name__,
)
def test_proofs(law, norm, value):
    check = ms.check_plancherel(law, norm)
    assert check.verdict == "proved"
    for point in ({a: sp.Rational(7, 5), b: 3}, {a: sp.Rational(1, 3), b: sp.Rational(2, 3)}):
        assert abs((check.value - value).subs(point).evalf(30)) < 1e-25


def test_a_symbolic_value_holds_only_under_its_conditions():
    shape = sp.Symbol("shape")
    check = ms.check_plancherel(ms.Beta(shape, 1), ms.DensityNorm())
    assert check.verdict == "proved" and check.conditions
    assert check.value.subs(shape, 2) == sp.Rational(4, 3)
    assert check.value.subs(shape, sp.Rational(1, 4)) is sp.nan


@pytest.mark.parametrize(
    ("law", "norm", "cause"),
    [
        (ms.Beta(2, 1), ms.DerivativeNorm(1), "a jump at x = 1"),
        (ms.Triangular(0, 2, 1), ms.DerivativeNorm(2, power=4), "a kink at x = 1"),
        (ms.Beta(3, 1.5), ms.DerivativeNorm(1), "order 1/2 at x = 1"),
        (ms.Beta(3, 0.5), ms.DensityNorm(), "blows up at x = 1"),
        (ms.Gamma(0.5, 1), ms.DensityNorm(), "at 0"),
        (ms.Pareto(1, 1), ms.DensityNorm(power=3), "at oo"),
        (ms.Pareto(1, 0.5), ms.SurvivalNorm(), "decays too slowly"),
        (ms.Beta(0.5, 1), ms.CdfNorm(), "vanishes too slowly"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_divergence(law, norm, cause):
    check = ms.check_plancherel(law, norm)
    assert (check.verdict, check.value) == ("divergent", sp.oo)
    assert cause in check.reason


def test_a_failing_hypothesis_is_named():
    check = ms.check_plancherel(ms.Exponential(1), ms.DerivativeNorm(1))
    assert (check.verdict, check.space_side, check.value) == ("inapplicable", sp.S.Half, None)
    assert "c = -1/2 lies outside the strip (0, oo)" in check.reason


@pytest.mark.parametrize(
    ("law", "claim", "verdict"),
    [
        (
            ms.Beta(2, 1),
            ms.SpectralNorm(1 / ((ms.abc.c - 1) ** 2 + 4 * sp.pi**2 * t**2), c=0.5),
            "refuted",
        ),
        (
            ms.Beta(2, 1),
            ms.SpectralNorm(1 / ((ms.abc.c - 1) ** 2 + 4 * sp.pi**2 * t**2), c=1.5),
            "proved",
        ),
        (ms.Beta(2, 1), ms.SpectralNorm(1 / (0.25 + 4 * sp.pi * t**2), c=1.5), "refuted"),
        (ms.Beta(2, 1), ms.DerivativeNorm(1), "refuted"),
        (ms.Beta(2, 1), sp.Rational(8, 15), "proved"),
        (ms.Beta(2, 1), sp.Rational(8, 15) + sp.Rational(1, 10**18), "refuted"),
        (ms.Beta(a, 1), 2 * a**2 / ((a + 1) * (2 * a + 1)), "proved"),
        (ms.Beta(a, 1), a**2 / (2 * a + 1), "refuted"),
        (ms.HalfCauchy(), 4 * sp.log(2) / sp.pi, "confirmed"),
        (ms.HalfCauchy(), ms.DensityNorm(), "refuted"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_claims_about_the_survival_norm(law, claim, verdict):
    assert ms.check_plancherel(law, ms.SurvivalNorm(), claim=claim).verdict == verdict


def test_the_two_sides_are_independent():
    """A law whose transform belongs to another density must fail."""

    @dataclasses.dataclass(frozen=True)
    class Mismatched(ms.Distribution):
        transform = dataclasses.replace(ms.mellin(ms.Gamma(3, 1)), pieces=ms.Gamma(2, 1).pieces)
        _replaced = None

    for norm in NORMS.values():
        check = ms.check_plancherel(Mismatched(), norm)
        assert check.verdict == "undecided" and "the transform at z" in check.reason
        assert check.space_side == ms.check_plancherel(ms.Gamma(2, 1), norm).value
        assert check.frequency_side == ms.check_plancherel(ms.Gamma(3, 1), norm).value


@pytest.mark.parametrize(
    ("formula", "support"),
    [
        ("pi*cos(pi*x/6)/3", [0, 1]),  # a jump, so a slow tail in t
        ("1/((1 + x)*log(2))", [1, 3]),  # two jumps, so it also oscillates
        ("exp(1 + x - exp(x))", [0, sp.oo]),  # no closed-form transform
    ],
)
def test_confirmation_by_quadrature(formula, support):
    lower, upper = support
    density = sp.Piecewise((parse(formula), (x > lower) & (x < upper)), (0, True))
    check = ms.check_plancherel(density, ms.DensityNorm())
    assert check.verdict == "confirmed"
    with mpmath.workdps(35):
        edges = mpmath.linspace(lower, min(upper, 5), 6)
        expected = mpmath.quad(sp.lambdify(x, parse(formula) ** 2, "mpmath"), edges)
    for side in (check.space_side, check.frequency_side):
        assert abs(side.evalf(32) / sp.Float(expected, 35) - 1) < 1e-28


def test_a_narrow_component_is_not_missed():
    broad, narrow = ms.Gamma(2, 1), ms.LogNormal(0, 0.001)
    value = ms.Model(ms.Mixture([broad, narrow], [0.9, 0.1]), ms.Pareto(1, 3)).theta
    expected = 0.81 / 4 + 0.18 / mpmath.e + 0.01 / (0.002 * mpmath.sqrt(mpmath.pi))
    assert float(value) == pytest.approx(expected, rel=1e-6)


def test_what_cannot_be_settled_says_so():
    check = ms.check_plancherel(ms.Gamma(2, 1), ms.SpectralNorm(sp.exp(-(t**2)), c=1))
    assert check.verdict == "undecided" and "polynomial weight" in check.reason
    assert check.value is None and check.frequency_side > 0


def test_a_spectral_weight_of_degree_four():
    check = ms.check_plancherel(ms.Gamma(3, 1), ms.SpectralNorm(t**4, c=1))
    expected = 2 * mpmath.quad(
        lambda u: u**4 * abs(mpmath.gamma(3 + 2j * mpmath.pi * u) / 2) ** 2, [0, 1, 2, 6]
    )
    assert check.verdict == "proved"
    assert float(check.space_side) == pytest.approx(float(expected), rel=1e-10)


def test_a_slow_tail_is_refused_when_it_decays_otherwise_than_announced():
    def tail(announced):
        return slow_tail(lambda ts: ts**-1.5, arb(4), 1.0, {(announced, 0)}, [], 8)

    assert float(tail(sp.Rational(3, 2))) == pytest.approx(1, rel=1e-8)
    with pytest.raises(ms.AccuracyError, match="did not converge"):
        tail(sp.S(2))


@pytest.mark.parametrize(
    "law",
    [
        ms.Mixture([ms.Gamma(a, p), ms.Gamma(b, 2)]),
        ms.Mixture([ms.LogNormal(0, a), ms.LogNormal(r, b)], [p, 1 - p]),
        ms.Mixture([ms.Weibull(1, a), ms.Weibull(b, a)]),
        ms.Mixture([ms.Exponential(a), ms.Lindley(b)]),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("key", NORMS)
def test_symbolic_mixtures_are_proved(law, key):
    check = ms.check_plancherel(law, NORMS[key])
    assert check.verdict == "proved"
    assert all(len(condition.free_symbols) == 1 for condition in check.conditions)


@pytest.mark.parametrize(
    ("law", "norm"),
    [
        (ms.Triangular(a, a + 2, b), ms.DensityNorm(r)),
        (ms.Uniform(a, b), ms.DensityNorm(r - 2)),
        (ms.Pareto(a, b), ms.SurvivalNorm(r - 2)),
        (ms.Gamma(a, b), ms.SurvivalNorm()),
        (ms.Beta(a, b), ms.DerivativeNorm(1, r)),
        (ms.Beta(a, 1) * ms.Beta(b, 1), ms.DensityNorm()),
        (ms.Mixture([ms.Uniform(0, a), ms.Uniform(0, b)]), ms.DensityNorm()),
        (ms.Mixture([ms.Pareto(1, a), ms.Lomax(b, 1)]), ms.DerivativeNorm(1, 2)),
        (ms.Mixture([ms.Exponential(a), ms.Beta(b, 1)]), ms.SurvivalNorm()),
    ],
    ids=range(9),
)
def test_substituting_afterwards_equals_substituting_first(law, norm):
    check, generator = ms.check_plancherel(law, norm), random.Random(str(law))
    theta = ms.Model(law, ms.LogNormal(0, 1), norm).theta
    values = [sp.Rational(value) for value in ("1/2", "1", "2", "3")]  # where poles tend to meet
    points = [dict(zip((a, b, r), row, strict=True)) for row in product(values, repeat=3)]
    compared = 0
    for point in generator.sample(points, len(points)):
        admitted = [value.subs(point) for value in (check.value, theta)]
        admitted = [value for value in admitted if value is not sp.nan]
        holds = all(condition.subs(point) for condition in check.conditions)
        try:
            numeric = law.subs(point)
        except ValueError:
            continue
        assert not holds or check.value.subs(point).is_extended_positive
        if admitted and (compared := compared + 1) <= 3:
            first = ms.check_plancherel(numeric, norm.subs(point)).value
            assert list(map(float, admitted)) == pytest.approx([float(first)] * len(admitted))
    assert compared >= 3


def test_conditions_that_always_hold_are_not_reported():
    shape = sp.Symbol("shape")
    for law in (ms.Gamma(shape, b), ms.GeneralizedInverseGaussian(r, a, b), ms.Uniform(a, b)):
        check = ms.check_plancherel(law, ms.DensityNorm(1))
        assert (check.verdict, check.conditions) == ("proved", ())


def test_the_theta_of_a_shifted_law_is_that_of_the_law():
    assert (
        ms.Model(ms.LogNormal(0, 1) + 2, ms.Pareto(1, 1)).theta
        == ms.Model(ms.LogNormal(0, 1), ms.Pareto(1, 1)).theta
    )


def test_a_start_with_a_logarithm_and_several_powers_is_confirmed():
    start = x**2 * sp.log(x) ** 2 * sp.exp(-x) + sp.sqrt(x) * sp.exp(-x)
    density = start / ms.mellin(start).at(1)
    shifted = sp.Piecewise((density.subs(x, x - 1), x > 1), (0, True))
    check = ms.check_plancherel(shifted, ms.DensityNorm())
    with mpmath.workdps(35):
        expected = mpmath.quad(sp.lambdify(x, density**2, "mpmath"), [0, 1, 10, mpmath.inf])
        assert abs(check.frequency_side / expected - 1) < 1e-28
    assert check.verdict == "confirmed"


def test_a_kink_that_cannot_be_solved_for_is_confirmed():
    def curves(at):
        return (1 + at) ** -3, mpmath.exp(-at)

    with mpmath.workdps(35):
        ends = [0, mpmath.findroot(lambda at: mpmath.fsub(*curves(at)), 6), mpmath.inf]
        mass, square = (mpmath.quad(lambda at, n=n: min(curves(at)) ** n, ends) for n in (1, 2))
        density = sp.Min((1 + x) ** -3, sp.exp(-x)) / sp.Float(mass, 35)
        check = ms.check_plancherel(density, ms.DensityNorm())
        assert abs(check.frequency_side * mass**2 / square - 1) < 1e-28
    assert check.verdict == "confirmed"


def test_a_density_with_a_series_at_the_edge_of_its_disc_is_confirmed():
    check = ms.check_plancherel(ms.Lomax(2.3, 1) * ms.Uniform(0, 1), ms.DensityNorm())
    # Under a uniform factor the norm is E 1/max(X₁, X₂).
    expected = mpmath.quad(
        lambda at: 4.6 * (1 + at) ** -3.3 * (1 - (1 + at) ** -2.3) / at, [0, 1, mpmath.inf]
    )
    assert check.verdict == "confirmed"
    assert float(check.value) == pytest.approx(float(expected), rel=1e-12)
