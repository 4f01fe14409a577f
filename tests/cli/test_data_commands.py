"""Every form of data at the command line gives what the Python call gives."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import mellinsym as ms
from mellinsym.cli import main
from mellinsym.cli.files.reading import read_column

ERROR, LAW = ms.LogNormal(0, 0.2), "LogNormal(0, 0.2)"


@pytest.fixture
def run(capsys):
    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def data(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.lognormal(-2, 0.5, (400, 1)) * ERROR.sample((400, 3), rng)
    values[::2, 2] = np.nan
    table = pd.DataFrame(values, columns=list("abc"))
    table.insert(0, "site", [f"site {row % 40}" for row in range(400)])
    table.insert(1, "w", rng.integers(0, 5, 400))
    table.to_csv(tmp_path / "y.csv", index=False, sep=";", decimal=",")
    np.save(tmp_path / "u.npy", draws := ERROR.sample(200, rng))
    return tmp_path / "y.csv", table, draws


def test_estimate(run, data):
    path, table, draws = data
    design = ["--weights", "W", "--groups", "#1", "--power", "1", "--json"]
    for arguments, given in [
        (["--column", "a", "--error", "1"], {"y": table.a, "error": 1}),
        (["--replicates", "a", "b", "c"], {"y": ms.Replicates(table[list("abc")])}),
        (
            ["--column", "b", "--error-sample", path.with_name("u.npy")],
            {"y": table.b, "error": ms.ErrorSample(draws)},
        ),
    ]:
        report = json.loads(run("estimate", path, *arguments, *design)[1])
        result = ms.estimate(
            **given, functional=ms.DensityNorm(1), weights=table.w, groups=table.site
        )
        assert (report["value"], report["standard_error"]) == (result.value, result.standard_error)
        assert tuple(report["extrapolated_95"]) == result.extrapolated_interval()
        assert report["assumption"] == (result.assumption or None)


@pytest.mark.parametrize("name", ["density", "survival"])
def test_curves(run, data, name):
    path, table, _ = data
    given = [name, path, "--column", "a", "--error", LAW, "--level", "0.9", "--simultaneous"]
    status, out, err = run(*given, "--plot", path.with_name("curve.pdf"))
    curve = getattr(ms, f"estimate_{name}")(table.a, error=ERROR)
    expected = [curve.grid, curve(curve.grid), *curve.band(curve.grid, 0.9, simultaneous=True)]
    found = np.loadtxt(io.StringIO(out), delimiter=",", skiprows=1)
    assert (status, out.split()[0]) == (0, f"x,{name},low,high")
    np.testing.assert_array_equal(found.T, expected)
    assert "smoothed" in err and path.with_name("curve.pdf").read_bytes().startswith(b"%PDF")
    report = json.loads(run(*given, "--points", "0", "1/8", "--json")[1])
    assert report[name][1] == curve(0.125) and report["high"][0] in (None, 1)


def test_the_tests(run, data):
    path, table, _ = data
    given = ["--column", "a", "--error", LAW, "--simulations", "99", "--json"]
    report = json.loads(run("goodness-of-fit", path, *given, "--null", "LogNormal(m, s)")[1])
    null = ms.LogNormal(*sp.symbols("m s"))
    result = ms.goodness_of_fit(table.a, null=null, error=ERROR, replicates=99, rng=report["seed"])
    assert report["pvalue"] == result.pvalue and report["fitted"]["m"] == pytest.approx(-2, abs=0.1)

    second = [
        "--column",
        "none",
        "--error",
        "none",
        "--replicates",
        "none",
        "--replicates",
        "b",
        "c",
    ]
    report = json.loads(run("two-sample", path, path, *given, *second, "--seed", "3")[1])
    samples = table.a, ms.Replicates(table[["b", "c"]])
    result = ms.two_sample_test(*samples, errors=(ERROR, None), replicates=99, rng=3)
    assert (report["statistic"], report["pvalue"]) == tuple(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--column", "a"], "give one of --error LAW"),
        (["--replicates", "a", "b", "--error", "1"], "give one of"),
        (["--replicates", "a"], "two columns or more"),
        (["--column", "a", "--error", "1", "--weights", "a"], "given twice"),
        (["--column", "a", "--error", "1", "--weights", "c"], "200 blanks"),
        (["--column", "a", "--error", "1", "--groups", "town"], "no column is named 'town'"),
        (["--column", "a", "--column", "b", "--error", "1"], "more often"),
    ],
)
def test_a_mistake_ends_in_one_line(run, data, arguments, message):
    status, _, err = run("estimate", data[0], *arguments)
    assert status == 2 and message in err and err.count("\n") == 1


def test_a_flaw_in_any_column_costs_its_whole_row(tmp_path):
    rows = ["g,a,b,w", "x,1,2,0", "y,NA,3,1", "y,4,,1", "z,,,1", "z,0,1,1", ",1,1,1", "z,1,1,-1"]
    (path := tmp_path / "y.csv").write_text(
        "\n".join([*rows, "z,1,lost,1", "z,1,1,", "Total,9,9,9"])
    )
    found = read_column(path, ["a", "b"], weights="w", groups="g", drop_invalid=True)
    np.testing.assert_array_equal(found.values, [[1, 2], [np.nan, 3], [4, np.nan]])
    assert (found.weights.tolist(), found.groups.tolist()) == ([0, 1, 1], ["x", "y", "y"])
    assert [note.split(" (")[0] for note in found.notes] == [
        "Dropped 1 totals row",
        "Dropped 2 blanks",
        "Dropped 1 text value",
        "Dropped 1 missing group",
        "Dropped 1 zero",
        "Dropped 1 negative weight",
    ]


def test_labels_are_text_even_if_they_look_like_numbers(tmp_path):
    (path := tmp_path / "y.csv").write_text("g,y\n1.1,2\n1.10,3\n7,4\n")
    assert read_column(path, "y", groups="g").groups.tolist() == ["1.1", "1.10", "7"]
