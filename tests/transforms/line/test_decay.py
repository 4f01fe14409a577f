"""The leading terms of transforms, against their values far up the line."""

import random

import mpmath
import numpy as np
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import x, z
from mellinsym.numerics import precise_value, working_precision
from mellinsym.parsing import parse
from mellinsym.symbolic import Piece, Region, split
from mellinsym.transforms.line.decay.branches import Branch
from mellinsym.transforms.line.decay.envelope import Source, derived_terms
from mellinsym.transforms.line.smoothness import IntermediateSmooth
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral

PI = sp.pi
a, b = sp.symbols("a b", positive=True)


def unsolved(formula):
    """The pair left as an integral, so that its decay has to come from the function."""
    pieces = split([Piece(formula)], Region())
    return ms.MellinPair(MellinIntegral.of(pieces, z), ms.Strip(sp.S.Zero, sp.S(2)), pieces, ())


def leading_value(pair, c, at):
    point = sp.Float(at, 30)
    terms = derived_terms(Source.of(pair), sp.S(c), Branch()).largest
    return sum(term.modulus_at(point) * sp.exp(sp.I * term.phase.at(point)) for term in terms)


def along_a_ray(formula, c, at, angle):
    """M(c + 2πi·at) by the trapezoid rule in log x, on a ray below the first singularity."""
    function, step = sp.lambdify(x, formula, ["scipy", "numpy"]), 1 / 400
    logs = np.arange(-60, 40, step) + 1j * angle
    with np.errstate(all="ignore"):
        values = np.nan_to_num(function(np.exp(logs)), posinf=0, neginf=0)
    return step * np.sum(values * np.exp((c + 2j * np.pi * at) * logs))


@pytest.mark.parametrize(
    ("formula", "angle"),
    [
        ("exp(-x)/(1 + x)", PI / 2),
        ("(1 + x)**(-3/2)*(2 + x)**(-1/2)", PI),
        ("exp(-x**2)*erfc(x)", PI / 4),
        ("exp(-x**2)/(1 + x**3)", PI / 4),
        ("exp(-x**3 + x**2)", PI / 6),
        ("exp(-x)*cos(x)/(1 + x)", PI / 4),
        ("1/(exp(x) + 20)", sp.atan(PI / sp.log(20))),
        ("x/(exp(x**2) + 5)", sp.atan(PI / sp.log(5)) / 2),
        ("1/(x**2 + 3*x + 1)", PI),
        ("atan(x)/(1 + x)**2", PI / 2),
        ("1/(1 + x + sqrt(1 + x**2))**2", PI / 2),
        ("1/((1 + log(x)**2)*(1 + x)**2)", sp.S.One),
        ("log(1 + x)*exp(-x**(1/4))", PI),
    ],
)
def test_the_nearest_singularity_or_saddle_gives_the_leading_term(formula, angle):
    pair, at = unsolved(parse(formula)), 20
    assert pair.decay(1) == ms.SuperSmooth(1, 2 * PI * angle)
    value = along_a_ray(parse(formula), 1, at, float(angle) - 0.06)
    assert value / complex(leading_value(pair, 1, at)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "law",
    [
        ms.Levy(1, 1),
        ms.Frechet(2, 1, 1),
        ms.Gamma(2.5, 1) + 1,
        ms.Arcsin(1, 2),
        ms.Rice(1, 1),
        ms.GaussianInverse(1, 2),
        ms.Gamma(2.345, 1.2345),
        3 * ms.Arcsin(1, 2) ** -2 * ms.Gamma(2, 1),
        ms.Mixture([ms.Gamma(2, 1), ms.Gamma(2, 3)], [0.3, 0.7]),
        ms.Mixture([ms.PowerFunction(2.5, 1, 2), ms.Uniform(0, 3)]),
        parse("log(Abs(1 - x))*exp(-x)"),
    ],
    ids=str,
)
def test_leading_terms_have_the_right_constant_and_phase(law):
    pair = ms.mellin(law)
    at = 213.1 if pair.closed_form else 13.37  # quadrature does not reach further
    with working_precision(15) as mp:
        value = precise_value(pair.expr, z, 1 + 2j * mp.pi * at, mp)
    assert complex(sp.S(value) / leading_value(pair, 1, at)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("formula", ["exp(-x)*(1 - exp(-x))**(3/2)", "1/(exp(x) + 1/2)"])
def test_a_series_of_exponentials_decays_like_its_first(formula):
    assert unsolved(parse(formula)).decay(1) == ms.SuperSmooth(1, PI**2)
    near, far = (abs(along_a_ray(parse(formula), 1, at, np.pi / 2 - 0.06)) for at in (10, 20))
    assert np.log(near / far) / 10 == pytest.approx(np.pi**2, abs=0.2)


def test_an_end_is_flat_also_where_the_terms_are_so_only_together():
    pair = ms.mellin(parse("(-1 - 1/(exp(1/log(x)) - 1))*Heaviside(1 - x)"))
    assert pair.decay(1) == ms.SuperSmooth(sp.S.Half, 2 * sp.sqrt(PI))
    with working_precision(20) as mp:
        values = {at: precise_value(pair.expr, z, 1 + 2j * mp.pi * at, mp) for at in (12, 48)}
    near, far = (complex(sp.S(value) / leading_value(pair, 1, at)) for at, value in values.items())
    assert 2 * far - near == pytest.approx(1, abs=0.05)  # the next term falls like 1/√t


def test_poles_where_a_product_of_exponentials_is_minus_one():
    formula = x**-2 / (1 + sp.exp(1 / x) * sp.exp(-sp.sqrt(x)))
    pole = mpmath.findroot(lambda u: 1 / u - mpmath.sqrt(u) + 1j * mpmath.pi, 0.05 + 0.3j)
    scale = unsolved(formula).decay(1).scale
    assert float(scale) == pytest.approx(float(2 * mpmath.pi * mpmath.arg(pole)))


@pytest.mark.parametrize(
    ("formula", "angle"), [("exp(-x**(1/2) - atan(x))", PI / 2), ("sin(log(1 + x))/(1 + x)**2", PI)]
)
def test_a_complex_power_is_a_singularity(formula, angle):
    assert unsolved(parse(formula)).decay(1) == ms.SuperSmooth(1, 2 * PI * angle)
    near, far = (abs(along_a_ray(parse(formula), 1, at, float(angle) - 0.06)) for at in (10, 20))
    assert np.log(near / far) / 10 == pytest.approx(float(2 * PI * angle), rel=0.02)


def test_a_jump_counts_however_small():
    pair = ms.mellin(sp.exp(-x) + sp.exp(-(x**2) / 2) * sp.Heaviside(16 - x))
    assert pair.decay(1) == ms.OrdinarySmooth(1)
    assert float(abs(leading_value(pair, 1, 1))) == pytest.approx(8 * np.exp(-128) / np.pi)


def test_gompertz_decays_like_its_saddle():
    assert ms.mellin(ms.Gompertz(a, b)).decay() == IntermediateSmooth(1, PI**2, -1)
    # The saddle of x**z·exp(-exp(x)) solves x·exp(x) = z, and |M| is near exp(-2πt·arg x).
    at = mpmath.mpf(10) ** 3000
    angle = mpmath.arg(mpmath.lambertw(2j * mpmath.pi * at))
    assert float(2 * mpmath.pi * angle * mpmath.log(at)) == pytest.approx(np.pi**2, rel=0.01)
    assert ms.mellin(ms.Gompertz(1, 1)).envelope(1) is None


def test_a_shifted_log_normal_law_decays_like_its_density_at_the_distance_1_over_t():
    assert ms.mellin(ms.LogNormal(0, a) + b).decay() == IntermediateSmooth(0, 1 / (2 * a**2), 2)
    # On x = 1 + iy/ω the integrand is exp(-y - log²(iy/ω)/2), which does not oscillate much.
    log_omega, logs = 2000.0, np.arange(-40, 12, 0.002)
    exponent = -np.exp(logs) - (logs + 0.5j * np.pi - log_omega) ** 2 / 2
    size = exponent.real.max() + np.log(abs(np.exp(exponent - exponent.real.max()).sum() * 0.002))
    assert size / log_omega**2 == pytest.approx(-0.5, rel=0.01)


@pytest.mark.parametrize(
    "law",
    [
        ms.Mixture([ms.Weibull(1, a), ms.Weibull(1, 2)]),
        ms.Mixture([ms.LogNormal(0, a), ms.LogNormal(1, 2)]),
        ms.Mixture([ms.Beta(2, a), ms.Beta(3, 2)]),
        ms.Mixture([ms.Gamma(a, 1), ms.Gamma(2, 2)]),
        ms.PowerFunction(a, 1, 2),
        sp.Piecewise((sp.exp(-((x - 1) ** -a)) / x**3, x > 1), (0, True)),
        1 / (sp.exp(x) + a),
        sp.exp(-(x**a)) / (1 + x),
        (a - 2 * x) * sp.Heaviside(1 - x),
    ],
    ids=str,
)
def test_a_symbolic_decay_holds_for_every_value(law):
    transform = ms.mellin if isinstance(law, ms.Distribution) else unsolved
    general = transform(law).decay()
    for value in (sp.Rational(1, 3), sp.S(2), sp.S(5)):
        special = transform(law.subs(a, value)).decay()
        assert type(general) is type(special)
        for name, expected in vars(special).items():
            assert float(vars(general)[name].subs(a, value)) == pytest.approx(float(expected))


def test_the_envelope_keeps_the_power_beside_an_exponential_or_says_that_there_is_none():
    assert ms.mellin(ms.Gamma(a, 1) ** 2).envelope(1) == (0, 2 * PI**2, sp.S.Half - a)
    assert ms.mellin(ms.Rice(1, 1)).envelope(1) == (0, PI**2 / 2, sp.nan)
    assert ms.mellin(ms.HalfLogistic()).envelope(1) == (0, PI**2, sp.nan)


def test_singularities_that_crowd_towards_the_axis_are_refused():
    with pytest.raises(ms.AssumptionError, match="ever closer to the real axis"):
        unsolved(sp.exp(-(x**2)) / (2 + sp.cos(x))).decay()


def generated(seed):
    """A decaying function times one or two bounded ones, each of a random multiple of a power."""
    generator = random.Random(seed)
    number = lambda: sp.Rational(generator.choice([1, 2, 3, 5]), 2)  # noqa: E731
    u = lambda: number() * x ** generator.choice([1, 1, 2])  # noqa: E731
    decaying = [
        lambda: sp.exp(-u()),
        lambda: (1 + u()) ** (-2 - number()),
        lambda: 1 / (sp.exp(u()) + number()),
        lambda: (x**2 + number() * x + number()) ** -2,
        lambda: sp.erfc(u()),
    ]
    bounded = [
        lambda: sp.atan(u()),
        lambda: 1 / sp.sqrt(1 + u()),
        lambda: 1 - sp.exp(-u()),
        lambda: 1 / (1 + sp.log(1 + u())),
        lambda: x / (1 + x + sp.sqrt(1 + u())),
    ]
    factors = generator.choices(bounded, k=generator.choice([1, 2]))
    return generator.choice(decaying)() * sp.Mul(*(factor() for factor in factors))


def test_generated_functions_get_the_decay_that_their_values_show():
    for formula in map(generated, range(20)):
        pair = unsolved(formula)
        scale = float(pair.decay(1).scale)
        angle = scale / (2 * np.pi) - 0.05
        near, far = (
            max(
                np.log(abs(along_a_ray(formula, 1, at + shift, angle))) + scale * shift
                for shift in (0, 0.1)
            )
            for at in (12, 30)
        )
        wave = derived_terms(Source.of(pair), sp.S.One, Branch()).largest[0]
        # Beside the exponential there may be exp(√t) and a power, which are then known too.
        fall = wave.size.at(sp.S(12)) - wave.size.at(sp.S(30)) if wave.is_known else 18 * scale
        assert (near - far) / 18 == pytest.approx(float(fall) / 18, abs=0.2), formula


def test_a_scale_from_a_numerical_root_is_a_decimal():
    scale = ms.mellin(1 / (1 + x + x**5)).decay().scale
    angle = abs(np.angle(np.roots([1, 0, 0, 0, 1, 1]))).min()
    assert float(str(scale)) == pytest.approx(2 * np.pi * angle, rel=1e-13)


def test_a_flat_end_with_a_factor_that_vanishes_there():
    # In y = log(x/2) it is like exp(-λ/y), whose Fourier integral is like exp(-√(2λω)).
    flat = (x - 2) * sp.exp(-x - 3 / (2 * (x - 2)))
    pair = ms.mellin(sp.Piecewise((flat, x > 2), (0, True)))
    assert pair.decay() == ms.SuperSmooth(0.5, sp.sqrt(2 * sp.Rational(3, 4) * 2 * sp.pi))


def test_a_long_power_beside_another_in_an_exponent():
    power = sp.Rational("1.2345678")
    assert ms.mellin(sp.exp(-(x**power) - 12 * x)).decay() == ms.SuperSmooth(1, sp.pi**2 / power)


@pytest.mark.parametrize(
    "factor", [sp.log(sp.log(3 + 1 / (1 - x))), sp.exp(sp.sqrt(-sp.log(1 - x)))]
)
def test_a_factor_between_the_powers_of_the_logarithm_is_not_dropped(factor):
    with pytest.raises(ms.AssumptionError, match="no power of log t"):
        ms.mellin(sp.Piecewise((factor * (1 - x), x < 1), (0, True))).decay(1)


def test_a_power_is_not_read_from_a_remainder():
    """SymPy writes Γ(-5/2, x) with erfc, whose first terms cancel. It is like x**(-7/2)·e**-x."""
    _, exponential, power = ms.mellin(sp.uppergamma(-sp.S(5) / 2, x) / (1 + x)).envelope(3)
    assert exponential == sp.pi**2 and power in (sp.nan, 2)
