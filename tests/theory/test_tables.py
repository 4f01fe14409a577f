import csv
import io
import itertools
import os
import pickle
import shutil
import subprocess
import sys

import mpmath
import numpy as np
import pytest
import sympy as sp

from mellinsym.abc import n
from mellinsym.errors import AssumptionError
from mellinsym.theory.rates import rate
from mellinsym.theory.tables import Math, Table, rate_table
from mellinsym.transforms.smoothness import OrdinarySmooth as Ordinary
from mellinsym.transforms.smoothness import SuperSmooth as Super

MARKUP = "<b>a|b</b> $x_1$ & 5% \\relax\n[θ̂² ≤ ‖f‖] 漢"


def read(table):
    return list(csv.reader(io.StringIO(table.to_csv(), newline="")))


def test_text_stays_text():
    table = Table(MARKUP, [MARKUP], [[MARKUP], [sp.Symbol(r"\relax<b>")]], [MARKUP])
    assert "<b>" not in table._repr_html_()
    assert r"\relax" not in table.to_latex() and r"5\% " in table.to_latex()
    assert r"| \<b\>a\|b\</b\> \$x\_1\$ \& 5% \\relax \[θ̂" in table.to_markdown()
    assert read(table)[1] == [MARKUP]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_csv_starts_no_formula(text):
    assert read(Table("", [text], [[text]])) == [["'" + text]] * 2


def test_numbers():
    row = [-1, np.int64(7), -0.25, sp.Rational(-1, 2), mpmath.mpf("1.23456e-4000"), np.inf, None]
    table = Table("", "abcdefg", [row], digits=3)
    assert read(table)[1] == ["-1", "7", "-0.250", "-1/2", "1.23e-4000", "inf", ""]
    assert r"$1.23 \times 10^{-4000}$ & $\infty$" in table.to_latex()
    assert pickle.loads(pickle.dumps(table)) == table


def test_mathematics():
    table = Table("", ["x"], [[("so ", Math("|x| < 1", "|x| < 1"))], [sp.log(n) ** 3 / n**2]])
    assert r"| so $\vert x\vert  \lt  1$ |" in table.to_markdown()
    assert r"$n^{-2} (\log n)^{3}$" in table.to_latex()
    assert repr(table).endswith("so |x| < 1\nlog(n)**3/n**2")
    assert "| $n$ $n$ |" in Table("", ["x"], [[(n, n)]]).to_markdown()


def test_ragged_rows_are_refused():
    with pytest.raises(ValueError, match="Row 2 has 1 cells, but the header has 2"):
        Table("", ["a", "b"], [[1, 2], [3]])


def test_printed_cells_appear_where_they_differ():
    rows = read(rate_table(signals=Ordinary(2), errors=[Ordinary(2), Super(1)], a=0))
    assert [row[1:] for row in rows[1:]] == [
        ["always", "n**(2/17)", "n**(-16/17)", "1/n †", "n**(-16/17)"],
        ["† preprint", "", "", "n**(-16/17)", ""],
        ["always", "log(n)/2", *["log(n)**(-8)"] * 3],
    ]


@pytest.mark.parametrize(
    ("adaptive", "differing"),
    [
        (False, {"1 tradeoff", "1 elbow", "3 tradeoff"}),
        (True, {"1 tradeoff", "1 elbow", "1 total", "3 tradeoff", "3 total"}),
    ],
)
def test_default_tables(adaptive, differing):
    table = rate_table(adaptive)
    header, *rows = read(table)
    cells = [(row, name, cell) for row in rows for name, cell in zip(header, row, strict=True)]
    assert {f"{row[0][4]} {name}" for row, name, cell in cells if cell.endswith("†")} == differing
    assert {row[0][:5] for row in rows} == {"Row 1", "Row 2", "Row 3", "Row 4"}
    assert "arXiv preprint 2408.06862" in table.to_markdown()


def test_output_does_not_depend_on_the_hash_seed():
    script = "from mellinsym.theory.tables import *; print(ascii(rate_table(True).to_latex()))"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == ascii(rate_table(True).to_latex())


def test_numeric_grid():
    grid = {"signals": Ordinary(0.5), "errors": Ordinary(1), "a": np.array([0, -1, 1])}
    header, *rows = read(rate_table(True, **grid, n=[500, "1e100"], dps=15))
    assert header[2:] == ["a", "n", "cutoff", "tradeoff", "elbow", "total", "remark"]
    assert [row[2:4] for row in rows] == [
        [a, n] for a in ("0", "-1", "1") for n in ("500", "1e100")
    ]
    assert rows[1][4:6] == ["5.70180205658428e+25", "3.07592489741692e-52"]
    survival = rate(Ordinary(0.5), Ordinary(1), -1, adaptive=True).at(500)
    assert float(rows[2][7]) == pytest.approx(float(survival.total), rel=1e-14)
    assert rows[5][4:] == ["", "", "", "", "s ≤ a"]


def test_refused_grids():
    classes = {"signals": Ordinary(1), "errors": Ordinary(1)}
    with pytest.raises(ValueError, match="at most 500"):
        rate_table(**classes, n=itertools.count(2))
    with pytest.raises(ValueError, match="n is empty"):
        rate_table(**classes, n=[])
    with pytest.raises(ValueError, match="needs numbers for p, r, s, sigma"):
        rate_table(n=500)
    with pytest.raises(AssumptionError, match="s > a"):
        rate_table(**classes, a=[1, 2], n=500)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_and_fits_the_page(tmp_path):
    tables = [
        rate_table(False),
        rate_table(True),
        rate_table(signals=Super(2, 0.1), errors=Super(1, sp.pi**2), a=[-1, 2], n=[2, "1e4000"]),
        Table(MARKUP, ["", MARKUP, "b"], [[i, MARKUP * 5, MARKUP * 3] for i in range(40)], MARKUP),
    ]
    first, *rest = tables
    body = "".join(table.to_latex() for table in rest) + r"\end{document}"
    source = first.to_latex(standalone=True).replace(r"\end{document}", body)
    (tmp_path / "tables.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace").stdout
    assert "Output written" in log and "Overfull" not in log and "too large" not in log, log
