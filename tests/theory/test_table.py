import csv
import io
import pickle

import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.abc import k, n, z

FIRST = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1))
UNIFORM = ms.Model(ms.Gamma(3, 1), ms.Uniform(0, 1))


def test_the_cells_are_the_models_own():
    table = ms.model_table(
        {"A": FIRST}, [500, 10**6], ["transforms", "theta", "rate", "oracle", "mise"]
    )
    name, signal, error, theta, rate, *numbers = table.rows[0]
    assert (name, theta, rate) == ("A", sp.Rational(4, 3), n ** sp.Rational(-4, 7))
    assert sp.simplify(signal - 2 / (z + 1)) == sp.simplify(error - 1 / (2 - z)) == 0
    oracles = [
        FIRST.oracle(size, criterion) for criterion in ("mse", "mise") for size in (500, 10**6)
    ]
    assert numbers == [value for oracle in oracles for value in (oracle.cutoff, oracle.risk)]
    assert "MSE (n = 1e6)" in next(csv.reader(io.StringIO(table.to_csv())))


def test_a_cell_that_cannot_be_derived_leaves_the_others():
    table = ms.model_table({"uniform": UNIFORM, "A": FIRST}, 500, ["theta", "rate", "oracle"])
    assert table.rows[0] == ("uniform", sp.Rational(3, 16), *["not derived"] * 3)
    assert "not derived" not in table.rows[1]
    assert "E U^(2c-2) < ∞: fails" in repr(table)


def test_the_users_caption_label_and_symbols():
    table = ms.model_table(
        {r"50% \input{x}": FIRST},
        [500],
        caption="Mine",
        label="tab:mine",
        symbols={"n": "N", "k": "m"},
    )
    source = table.to_latex()
    assert r"\caption{Mine}" in source and r"\label{tab:mine}" in source
    assert r"\input{x}" not in source and "m* (N = 500)" in table.to_csv()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([FIRST],), "map names to models"),
        (({"A": FIRST}, 500, ["variances"]), "no column 'variances'"),
        (({"A": FIRST}, (), ["oracle"]), "needs sample sizes"),
        (({"A": FIRST}, [1]), "at least 2"),
    ],
    ids=range(4),
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        ms.model_table(*arguments)


def test_leading_terms_and_their_conditions():
    a = sp.Symbol("a", positive=True)
    models = {"A": FIRST, "B": ms.Model(ms.Beta(a, 1), ms.Pareto(1, 1))}
    table = ms.model_table(models, columns=["leading", "bias"])
    assert table.rows[0][1] ** 7 == 3 * n**2 / (8 * sp.pi**8)
    assert table.rows[1][3] == a**2 / (2 * sp.pi**2 * k)
    assert "where 2*a > 1" in repr(table)


def test_a_table_with_decimals_pickles():
    table = ms.model_table({"A": ms.Model(ms.Gamma(3.14159265, 1), ms.Pareto(1, 1))})
    assert pickle.loads(pickle.dumps(table)).to_csv() == table.to_csv()


def test_an_arbitrary_cutoff_and_an_overlong_formula_are_left_out():
    flat = ms.Model(ms.LogNormal(0, 1), ms.Pareto(1, 1))
    assert flat.oracle(10**30).flat
    _, cutoff, risk = ms.model_table({"A": flat}, 10**30, ["oracle"]).rows[0]
    assert (cutoff, risk) == ("not derived", flat.oracle(10**30).risk)
    error = ms.Beta(1, sp.Symbol("m", positive=True))
    symbolic = ms.Model(ms.Beta(2, 1), error, ms.DensityNorm(1))
    assert ms.model_table({"A": symbolic}, columns=["leading"]).rows[0][2] == "too long"


def test_implicit_cutoffs_of_different_models_have_different_names():
    models = {s: ms.Model(ms.Gamma(3, 1), ms.LogNormal(0, s)) for s in (1, 2)}
    table = ms.model_table(models, columns=["rate"])
    assert "$T_{1}$ solves" in table.to_latex() and "$T_{2}$ solves" in table.to_latex()
    assert pickle.loads(pickle.dumps(table)).to_csv() == table.to_csv()


def test_a_sample_size_may_be_irrational():
    table = ms.model_table({"A": FIRST}, n=[100 * sp.sqrt(2)], columns=["oracle"])
    assert table.header[1].text == "k* (n = 141.42135623731)"
