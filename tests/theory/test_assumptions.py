import pytest
import sympy as sp

import mellinsym as ms

FIRST, SECOND, THIRD = ms.section5_models().values()


def not_holding(model, **options):
    return {
        item.name: item.status for item in model.assumptions(**options) if item.status != "holds"
    }


@pytest.mark.parametrize(
    ("model", "failing"),
    [
        (SECOND, []),
        (FIRST, ["Theorem 4.1", "Theorem 4.7"]),
        (ms.Model(ms.Gamma(4, 1), ms.Pareto(1, 1)), ["Theorem 4.7"]),
        (
            ms.Model(ms.Gamma(9, 1), ms.Uniform(0, 1)),
            ["A1(iv) error", "Theorem 4.1", "Theorem 4.7"],
        ),
        (ms.Model(ms.Gamma(9, 1), ms.Beta(9, 0.75)), ["A1(iv) bounded"]),
        (ms.Model(ms.Gamma(9, 1), ms.Beta(9, 0.5)), ["A1(i) error", "A1(iv) bounded"]),
        (ms.Model(ms.Gamma(9, 1), ms.Reciprocal(1, 4), ms.DensityNorm(1)), ["A1(iii)"]),
        (ms.Model(ms.Beta(9, 1), ms.Beta(9, 1), ms.DerivativeNorm(1, 3)), ["A1(ii)", "A2(ii)"]),
    ],
    ids=range(8),
)
def test_what_fails(model, failing):
    assert not_holding(model) == dict.fromkeys(failing, "fails")


def test_the_reported_range_of_powers_is_sharp():
    signal, error = ms.Beta(2, 1), ms.Pareto(1, 1)
    report = ms.Model(signal, error).assumptions()
    assert report["Theorem 4.7"].powers == (sp.S.Half, sp.Rational(5, 4))
    step = sp.Rational(1, 100)
    for item in report:
        for end, inward in zip(item.powers or (), (step, -step), strict=False):
            for shift, status in ((inward, "holds"), (-inward, "fails")) if end.is_finite else ():
                moved = ms.Model(signal, error, ms.DensityNorm(end + shift))
                assert moved.assumptions()[item.name].status == status, (item.name, end + shift)


def test_what_cannot_be_decided_says_why():
    a = sp.Symbol("a", positive=True)
    item = ms.Model(ms.Beta(a, 1), ms.Pareto(1, 1)).assumptions()["Theorem 4.1"]
    assert item.status == "undecided" and "a - 2 > 0" in item.reason
    assert not_holding(ms.Model(ms.Gamma(9, 1), ms.Rice(2, 1), ms.DensityNorm(1))) == {
        "A1(iii)": "undecided"
    }


def test_a2_concerns_the_class_that_is_given():
    model = ms.Model(ms.Gamma(9, 1), ms.Beta(9, 1), ms.DerivativeNorm(1, 3))
    assert not_holding(model, smoothness=ms.OrdinarySmooth(50)) == {}
    assert not_holding(model, smoothness=ms.OrdinarySmooth(1)) == {"A2(ii)": "fails"}
