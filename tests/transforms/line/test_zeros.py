"""Zeros on a line: what is proved, and where they lie."""

import dataclasses

import mpmath
import numpy as np
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import x
from mellinsym.symbolic import Piece
from mellinsym.transforms.line.zeros.by_parts import is_free_of_zeros

a = sp.Symbol("a")
GEOMETRIC = ms.Mixture([ms.Pareto(1.01**j, 1) for j in range(3)])
SIDES = [(-1, sp.S.Zero, sp.S.One), (1, sp.S.One, sp.oo)]
# Their zeros depend on the parameters, or their transforms are integrals.
OPEN = {"Triangular", "Trapezoidal", "PowerFunction", "Frechet", "Levy", "Gompertz", "Reciprocal"}


def test_zeros():
    log_uniform = ms.mellin(ms.Reciprocal(1, 4))
    assert log_uniform.zeros(1, 3) == pytest.approx(np.arange(1, 5) / np.log(4))
    assert log_uniform.zeros(1.01, 3).size == 0
    assert ms.mellin(ms.Reciprocal(1, 4) ** 2 * ms.Gamma(2, 1)).zeros(1, 0.5) == pytest.approx(
        [1 / np.log(16)]
    )
    first = mpmath.findroot(
        lambda t: mpmath.besselk(2j * mpmath.pi * t, 2).real, (0.68, 0.72), solver="bisect"
    )
    assert ms.mellin(ms.GaussianInverse(1, 2)).zeros(1.5, 0.8) == pytest.approx([float(first)])
    assert ms.mellin(ms.GaussianInverse(1, 2)).zeros(1.49, 0.8).size == 0
    # (z² - 2z + 5)·Γ(z) vanishes at 1 ± 2i.
    assert ms.mellin((x**2 - 3 * x + 5) * sp.exp(-x)).zeros(1) == pytest.approx([1 / np.pi])


def test_commensurable_exponentials_are_a_polynomial_on_the_unit_circle():
    pair = ms.mellin(GEOMETRIC)
    assert [pair.has_zeros(c) for c in (0.5, 1, 1.5)] == [False, True, False]
    assert pair.zeros(1, 110) == pytest.approx(np.array([1, 2]) / (3 * np.log(1.01)))


@pytest.mark.parametrize("name", sorted(set(ms.FAMILIES) - OPEN))
def test_the_families_have_no_zeros_for_any_parameters(name):
    family = ms.FAMILIES[name]
    symbols = [sp.Symbol(f"p_{field.name}") for field in dataclasses.fields(family)]
    assert ms.mellin(family(*symbols)).has_zeros(1) is False


@pytest.mark.parametrize(
    "law",
    [
        ms.Mixture([ms.Gamma(2.5, 1), ms.Gamma(30, 0.1)]),
        ms.Mixture([ms.Beta(2, 2.5), ms.Beta(3.3, 2.5), ms.Beta(1.7, 2.5)]),
        ms.Mixture([ms.LogNormal(0, 0.02), ms.LogNormal(0.1, 0.05)]),
        ms.Mixture([ms.Uniform(0.5, 1.5), ms.LogNormal(0, 0.1)]),
        ms.Triangular(1, 3, 2),
        ms.PowerFunction(2.5, 1, 2),
        ms.Gamma(2, 1) + 1,
        sp.exp(-50 * (x - 1) ** 2) * sp.Heaviside(x - 0.5) * sp.Heaviside(1.5 - x),
    ],
    ids=str,
)
def test_freedom_from_zeros_is_proved_and_a_search_agrees(law):
    pair = ms.mellin(law)
    assert pair.has_zeros(1) is False
    assert pair.zeros(1, 5).size == 0


def test_a_zero_that_only_the_bounded_part_of_the_proof_can_see_is_not_passed_over():
    # The first two have equal moduli at one t, where they are out of step: 9·exp(-6π²t²/25) = 1.
    at = sp.sqrt(25 * sp.log(9) / 6) / sp.pi
    parts = [ms.LogNormal(1 / (2 * at), 0.4), ms.LogNormal(0, 0.2)]
    pair = ms.mellin(ms.Mixture(parts, [0.9, 0.1]))
    assert pair.zeros(1, 3) == pytest.approx([float(at)])
    assert pair.has_zeros(1) is not False


def test_integration_by_parts_does_not_pass_over_a_zero():
    # The dented bell is even in log x, so that its transform is real; it ends up negative.
    bell = sp.exp(-(sp.log(x) ** 2)) / x
    assert is_free_of_zeros((Piece(bell, sp.S.One),), sp.S.One)
    dented = [Piece(bell * (1 + 2 * side * sp.log(x)), *ends) for side, *ends in SIDES]
    assert not is_free_of_zeros(tuple(dented), sp.S.One)
    assert ms.mellin(bell * (1 + 2 * abs(sp.log(x)))).zeros(1, 2).size == 1


def test_a_real_sum_that_changes_sign_has_a_zero():
    parts = [ms.LogNormal(-1, 0.2), ms.LogNormal(0, 0.5), ms.LogNormal(1, 0.2)]
    pair = ms.mellin(ms.Mixture(parts))
    assert pair.has_zeros(1) is True
    assert abs(pair(1 + 2j * np.pi * pair.zeros(1, 1)[0])) < 1e-10


@pytest.mark.parametrize(
    ("law", "c", "verdict"),
    [
        (ms.Reciprocal(1, a + 1), 1, True),
        (ms.Arcsin(1, 2), 0.5, True),
        (ms.GaussianInverse(a, 2), 1.5, True),
        (ms.Uniform(1, 2), a - 1, None),
        (ms.Mixture([ms.Uniform(0, 1), ms.Uniform(0, 2)], [a, 1 - a]), 1, None),
        (ms.Triangular(1, 3, 2), 0.5, None),
    ],
    ids=str,
)
def test_a_verdict_holds_for_all_values_or_is_withheld(law, c, verdict):
    assert ms.mellin(law).has_zeros(c) is verdict


@pytest.mark.parametrize(
    ("function", "c"),
    [
        ((49 * x - 1) * sp.exp(-x), sp.S(1) / 49),  # (49z - 1)·Γ(z)
        ((x**2 - x - 2) * sp.exp(-x), sp.sqrt(2)),  # (z² - 2)·Γ(z)
        (sp.exp(-(sp.log(x) ** 2)) * sp.sin(3 * sp.pi * sp.log(x)), sp.S(2) / 3),
    ],
    ids=str,
)
def test_a_real_zero_is_not_lost_in_the_rounding_of_the_line(function, c):
    pair = ms.mellin(function)
    assert pair.has_zeros(c) is True and list(pair.zeros(c, 1)) == [0]
    assert pair.has_zeros(c + sp.S(10) ** -30) is False
