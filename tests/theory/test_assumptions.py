import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import k, n, t, x
from mellinsym.theory import formulas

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
    assert (item.status, item.condition) == ("undecided", a > 2) and "a > 2" in item.reason
    model = ms.Model(ms.Gamma(9, 1), ms.Gamma(2.5, 1) + 1, ms.DensityNorm(1))
    assert not_holding(model) == {"A1(iii)": "undecided"}
    with pytest.raises(ms.AssumptionError, match="no zero, which could not be established"):
        model.rate()


def test_a2_concerns_the_class_that_is_given():
    model = ms.Model(ms.Gamma(9, 1), ms.Beta(9, 1), ms.DerivativeNorm(1, 3))
    assert not_holding(model, smoothness=ms.OrdinarySmooth(50)) == {}
    assert not_holding(model, smoothness=ms.OrdinarySmooth(1)) == {"A2(ii)": "fails"}


def test_no_rate_where_the_error_has_a_distant_zero():
    error = ms.Mixture([ms.Pareto(1.01**j, 1) for j in range(3)])
    with pytest.raises(ms.AssumptionError, match="has no zero"):
        ms.Model(ms.Gamma(3, 1), error, ms.DensityNorm(1)).rate()


@pytest.mark.parametrize("a", [sp.Symbol("a"), sp.Symbol("a", real=True)], ids=["plain", "real"])
def test_what_holds_for_every_admitted_value_is_not_undecided(a):
    report = ms.Model(ms.Gamma(a, 1), ms.Pareto(1, 1), ms.DensityNorm(1)).assumptions()
    assert {item.status for item in report} == {"holds"}


def test_a_condition_says_where_the_numbers_hold():
    a, b = sp.symbols("a b", positive=True)
    model = ms.Model(ms.Beta(a, b), ms.Pareto(1, 1), ms.DerivativeNorm(1, 1))
    for values in ({a: 1.25, b: 3}, {a: 5, b: 1.25}, {a: 0.75, b: 2}, {a: 9, b: 9}):
        for item in model.assumptions():
            if item.condition is not None:
                status = model.subs(values).assumptions()[item.name].status
                assert (status == "holds") == item.condition.subs(values), (item, values)
    assert model.assumptions()["A1(ii)"].condition.free_symbols == {a, b}


@pytest.mark.parametrize(
    "weight",
    [
        sp.Piecewise((1, abs(t) < 10**7), (1 + sp.Rational(1, 10**9), True)),
        1 / (1 + t**2) ** 3 + t**4 / (10**80 + t**4),
    ],
    ids=["a tiny step", "a distant rise"],
)
def test_a_rise_that_no_grid_sees_breaks_a2(weight):
    model = ms.Model(ms.Gamma(3, 1), ms.Pareto(1, 1), ms.SpectralNorm(weight, c=1))
    item = model.assumptions(ms.OrdinarySmooth(1))["A2(ii)"]
    assert item.status == "fails" and "rises" in item.reason


@pytest.mark.parametrize(
    ("weight", "status"),
    [(1 / t**2, "fails"), (sp.exp(19 * abs(t)), "holds"), (sp.exp(20 * abs(t)), "fails")],
    ids=str,
)
def test_theta_is_judged_with_its_weight(weight, status):
    model = ms.Model(ms.Gamma(3, 1), ms.Pareto(1, 1), ms.SpectralNorm(weight, c=1))
    assert model.assumptions()["A1(ii)"].status == status  # |M|² falls like exp(-2π²t)


@pytest.mark.parametrize("shape", [k, n, sp.Symbol("k")], ids=repr)
def test_a_parameter_does_not_merge_with_the_cutoff_or_the_size(shape):
    model = ms.Model(ms.Beta(shape, 1), ms.Pareto(1, 1), ms.DensityNorm(1))
    with pytest.raises(ValueError, match=f"name {shape} is reserved"):
        model.risk_bound(n, k)
    with pytest.raises(ValueError, match=f"name {shape} is reserved"):
        model.rate()
    assert float(model.truncated(3).subs(shape, 2)) == pytest.approx(
        model.subs(shape, 2).truncated(3)
    )


def test_a_parameter_does_not_merge_with_a_quantity():
    v = sp.Symbol("v", positive=True)
    model = ms.Model(ms.Beta(v, 1), ms.Pareto(1, 1), ms.DensityNorm(1))
    assert model.evaluate(v * formulas.v) == v
    with pytest.raises(ValueError, match="quantity of the model"):
        ms.Model(ms.Beta(formulas.v, 1), ms.Pareto(1, 1))
    with pytest.raises(ValueError, match="reserved for the frequency"):
        ms.Model(ms.Beta(sp.Symbol("t"), 1), ms.Pareto(1, 1))


def test_a_symbolic_rate_carries_its_conditions():
    a = sp.Symbol("a", positive=True)
    hypothesis = ms.Model(ms.Beta(a, 1), ms.Pareto(1, 1)).rate().hypothesis
    assert hypothesis.subs(a, 1.01) and not hypothesis.subs(a, 1)  # E X^-1 must be finite
    symbolic_error = ms.Model(ms.Gamma(3, 1), ms.Beta(1, a), ms.DensityNorm(1))
    assert symbolic_error.rate().total == 1 / n


def test_a_class_may_have_braces_in_the_name_of_its_exponent():
    step = ms.SpectralNorm(sp.Piecewise((1, abs(t) < 1), (2, True)), c=1)
    smoothness = ms.OrdinarySmooth(sp.Symbol("s_{1}", positive=True))
    item = ms.Model(ms.Gamma(3, 1), ms.Pareto(1, 1), step).assumptions(smoothness)["A2(ii)"]
    assert item.status == "fails"
    assert item.reason.endswith("rises at t = 1")


def test_a_dip_that_only_looks_like_a_zero_is_undecided():
    """At t = 1, 2, … the triangle's transform vanishes, and the log-normal's is tiny but not 0."""
    inside = (x > 1 / sp.E) & (x < sp.E)
    triangle = ms.as_distribution(sp.Piecewise(((1 - abs(sp.log(x))) / x, inside), (0, True)))
    error = ms.Mixture([triangle, ms.LogNormal(0, 1)])
    assert not_holding(ms.Model(ms.Gamma(9, 1), error, ms.DensityNorm(1)))["A1(iii)"] == "undecided"
