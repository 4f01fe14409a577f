import io
import itertools
import os
import subprocess
import sys
from functools import cache

import matplotlib as mpl
import numpy as np
import pytest
import sympy as sp
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

import mellinsym as ms
from mellinsym.abc import k, n, t, x
from mellinsym.display import Math
from mellinsym.plotting.colours import rule_colour
from mellinsym.plotting.labels import count, typeset

FIRST, _, THIRD = ms.section5_models().values()


def drawn(result, **options):
    ax = Figure().subplots()
    assert result.plot(ax, **options) is ax
    ax.figure.savefig(io.BytesIO(), dpi=30)  # mathtext is only parsed when it is rendered
    assert ax.get_ylabel()
    return ax


def line(ax, label):
    (found,) = [line for line in ax.lines if line.get_label().startswith(label)]
    return map(np.asarray, found.get_data())


def test_decay():
    t, heights = line(drawn(ms.mellin(ms.Beta(2, 1)), c=0.5), "transform")
    assert heights == pytest.approx(2 / abs(1.5 + 2j * np.pi * t))
    assert len(drawn(ms.mellin(ms.Gompertz(1, 1))).lines) >= 1


def test_an_exploding_path_does_not_flatten_the_picture():
    rule = ms.GoldenshlugerLepski(kappa=1e-5, grid=np.arange(1, 16) / 10)
    result = ms.estimate(
        THIRD.sample(500, rng=0), error=THIRD.error, functional=THIRD.functional, cutoff=rule
    )
    assert abs(result.path).max() > 1e20
    low, high = drawn(result, truth=4 / 3).get_ylim()
    assert -3 < low < result.value < high < 6


def test_risk_with_its_bound_and_oracles():
    ax = drawn(THIRD.risk(100, np.linspace(0.05, 3, 60)))
    k, mse = line(ax, "exact MSE")
    assert mse[5] == pytest.approx(float(THIRD.mse(100, k[5])))
    risk = THIRD.risk(100, k[5])
    for label in ("squared bias", "linear", "degenerate"):
        _, heights = line(ax, label)
        assert heights[5] == pytest.approx(float(getattr(risk, label.replace(" ", "_"))))
    assert next(line(ax, "oracle, MSE"))[0] == pytest.approx(float(THIRD.oracle(100).cutoff))
    assert ax.get_ylim()[1] < 1e3


@pytest.mark.parametrize(("a", "boundary"), [(0, 0.25), (1, 2.25)])
def test_the_phase_boundary(a, boundary):
    ax = drawn(ms.rate(ms.OrdinarySmooth(2), ms.OrdinarySmooth(1), a=a))
    s, p = ax.collections[-1].get_paths()[0].vertices.T
    assert s - p == pytest.approx(boundary, abs=0.02)


def test_studies():
    study = ms.simulate(
        FIRST,
        [50, 200],
        replicates=10,
        cutoffs=[0.3, 0.6],
        rules={r"$\frac{": ms.NoiseFloor()},
        rng=0,
    )
    sizes, slope = line(drawn(study), "theoretical")
    assert slope[1] / slope[0] == pytest.approx((sizes[1] / sizes[0]) ** (-4 / 7))
    assert len(drawn(study, kind="box", n=50).patches) == 3
    assert len(drawn(study, kind="cutoffs").patches) == 2
    with pytest.raises(ValueError, match="kind must be"):
        drawn(study, kind="violin")


@pytest.mark.parametrize("estimator", [ms.estimate_density, ms.estimate_survival])
def test_curves(estimator):
    curve = estimator(FIRST.sample(300, rng=0), error=FIRST.error)
    points, values = line(drawn(curve, truth=FIRST.signal.pdf, raw=True), "estimate")
    assert values == pytest.approx(curve(points))


def test_new_axes_by_default():
    import matplotlib.pyplot as plt

    ax = FIRST.plot(n=100)
    assert plt.fignum_exists(ax.figure.number)
    plt.close(ax.figure)


def test_the_guide_runs_parallel_to_the_transform():
    t, guide = line(drawn(ms.mellin(ms.Beta(2, 1)), c=0.5), "order")
    assert guide * t == pytest.approx(guide[0] * t[0])


def test_the_band_around_the_path_is_a_95_percent_one():
    result = ms.estimate(
        FIRST.sample(300, rng=0), error=FIRST.error, functional=FIRST.functional, cutoff=0.5
    )
    k, heights = drawn(result).collections[0].get_paths()[0].vertices.T
    edges = np.unique(heights[k == result.cutoff])
    expected = result.raw_value + np.array([-1.96, 1.96]) * result.standard_error
    assert edges == pytest.approx(expected, rel=1e-4)


def test_a_study_is_drawn_from_the_right_cells():
    study = ms.simulate(FIRST, [50, 200], replicates=10, cutoffs=[0.1, 0.6], rules={}, rng=0)
    errors = np.reshape([cell.estimates - 4 / 3 for cell in study.cells], (2, 2, 10))
    (best,) = drawn(study).containers
    assert list(best.lines[0].get_ydata()) == pytest.approx((errors**2).mean(axis=2).min(axis=1))
    for size, cell in ((50, study.cells[0]), (200, study.cells[2])):
        box = drawn(study, kind="box", n=size).patches[0].get_path().vertices[:, 1]
        assert np.unique(box) == pytest.approx(np.quantile(cell.estimates.clip(0), [0.25, 0.75]))


def test_a_phase_diagram_in_any_two_parameters():
    s, p, g = sp.symbols("s p g", positive=True)
    own = ms.balance(k ** (-2 * s) + k ** (2 * p + 1) / n + n**-g)
    ax = drawn(own, x=s, y="g", at={p: 2}, ylim=(0, 1))
    across, up = ax.collections[-1].get_paths()[0].vertices.T
    assert up == pytest.approx(2 * across / (2 * across + 5), abs=0.005)
    assert ax.get_title().endswith("$p$ = $2$") and len(ax.get_legend().texts) == 2
    with pytest.raises(ValueError, match="two of the parameters"):
        drawn(own, x=s, y="q")


def test_a_boundary_with_its_own_order_is_drawn():
    s, p = sp.symbols("s p", positive=True)
    own = ms.balance(k ** (-2 * s) + sp.Integral(t ** (2 * p - 2), (t, 1, k)) / n)
    assert drawn(own).collections[-1].get_paths()[0].vertices[:, 1] == pytest.approx(0.5)
    ax = drawn(own.subs(s, 1))
    assert next(line(ax, r"$n^{-1} \log n$"))[0] == 0.5
    sizes, minima = line(drawn(ms.balance(1 / k + k / n)), "minimum")
    assert minima == pytest.approx(2 / np.sqrt(sizes), rel=1e-4)


AWKWARD = r"_a $5 rule_with a long name, \frac{ and $6 more"
NOISE = ms.Pareto(1, 1)


@cache
def crowded_study():
    rules = {AWKWARD: ms.NoiseFloor(), "default": ms.NoiseFloor()}
    sizes, cutoffs = [50, 55, 60, 2000], np.arange(1, 25) / 16
    return ms.simulate(FIRST, sizes, replicates=3, cutoffs=cutoffs, rules=rules, rng=0)


def curve_of(law, estimator=ms.estimate_survival, scale=1):
    return estimator(scale * (law * NOISE).sample(500, rng=0), error=NOISE)


def trade_off(*, parameters):
    s, p = [*sp.symbols("s p", positive=True)[:parameters], 1, 1][:2]
    return ms.balance(k ** (-4 * s) + k ** (4 * p + 1) / n**2 + 1 / n)


WITH_A_LINE = {
    "decay": lambda: ms.mellin(ms.Gamma(3, 1)),
    "risk": lambda: FIRST.risk(10**7),
    "path": lambda: ms.estimate(
        1e6 * FIRST.sample(300, rng=0), error=NOISE, functional=ms.DensityNorm(power=1)
    ),
    "density": lambda: curve_of(ms.Gamma(4, 1), ms.estimate_density, 1e5),
    "wide density": lambda: curve_of(ms.LogNormal(8, 2.5), ms.estimate_density),
    "survival": lambda: curve_of(ms.Gamma(4, 1), scale=1e5),
    "wide survival": lambda: curve_of(ms.LogNormal(8, 2.5)),
    "rate": lambda: ms.rate(ms.OrdinarySmooth(2), ms.OrdinarySmooth(1)),
    "regimes": lambda: trade_off(parameters=2),
    "exponent": lambda: trade_off(parameters=1),
    "minima": lambda: ms.balance(k**-2 + sp.exp(k) / n),
    "study": crowded_study,
}
WITH_A_LINE = {name: cache(make) for name, make in WITH_A_LINE.items()}


def column():
    return Figure(figsize=(3.4, 2.6), layout="constrained").subplots()


def tick_boxes(axis):
    low, high = axis.get_view_interval()
    ticks = [*axis.get_major_ticks(), *axis.get_minor_ticks()]
    shown = [tick.label1 for tick in ticks if low <= tick.get_loc() <= high]
    return [label.get_window_extent() for label in shown if label.get_text()]


@pytest.mark.parametrize("name", [*WITH_A_LINE, "box", "cutoffs"])
def test_a_figure_fits_one_column(name):
    ax = column()
    if name in WITH_A_LINE:
        WITH_A_LINE[name]().plot(ax)
    else:
        crowded_study().plot(ax, kind=name)
    ax.figure.draw_without_rendering()
    assert ax.get_position().width * ax.get_position().height > 0.45
    for axis in (ax.xaxis, ax.yaxis):
        boxes = tick_boxes(axis)
        assert len(boxes) >= 2
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    for part in (ax.get_legend(), ax.title):
        extent = part.get_window_extent()
        assert extent.x0 >= 0 and extent.x1 <= ax.figure.bbox.x1 and extent.y0 >= 0
    covered = ax.get_legend().get_window_extent()
    assert not any(text.get_window_extent().overlaps(covered) for text in ax.texts)
    for text in ax.figure.findobj(Text):
        assert not any(code in text.get_text() for code in ("**", "Norm(", "Smooth("))


@pytest.mark.parametrize("name", WITH_A_LINE)
def test_a_line_takes_a_label_and_options(name):
    ax = WITH_A_LINE[name]().plot(column(), label="mine", color="#123456", lw=3.5)
    assert any(text.get_text().startswith("mine") for text in ax.get_legend().texts)
    assert any((x.get_color(), x.get_linewidth()) == ("#123456", 3.5) for x in ax.lines)


@pytest.mark.parametrize("name", ["decay", "risk", "path", "density", "exponent", "minima"])
def test_two_results_on_one_axes_differ_in_colour(name):
    ax, result = column(), WITH_A_LINE[name]()
    for label in "ab":
        result.plot(ax, label=label)
    assert len({x.get_color() for x in ax.lines if x.get_label() in ("a", "b")}) == 2


def test_a_second_curve_leaves_the_first_in_view_and_the_users_title_alone():
    ax = column()
    ax.set_title("mine")
    tall, flat = (curve_of(ms.Gamma(4, 1), ms.estimate_density, scale) for scale in (1, 10))
    flat.plot(tall.plot(ax))
    assert ax.get_ylim()[1] > tall(tall.grid).max() and ax.get_xlim()[1] >= flat.grid[-1]
    assert ax.get_title() == "mine"
    assert FIRST.plot(FIRST.plot(column(), n=100), n=200).get_title() == ""


@pytest.mark.parametrize(("name", "scale"), [("survival", "linear"), ("wide survival", "log")])
def test_a_survival_axis_ends_at_one(name, scale):
    ax = WITH_A_LINE[name]().plot(column())
    assert (ax.get_ylim(), ax.get_xscale()) == ((0, 1), scale)


def test_a_rule_keeps_its_colour_between_plots_and_processes():
    alone = ms.simulate(FIRST, [50, 60], replicates=2, rules={AWKWARD: ms.NoiseFloor()}, rng=0)
    colour = drawn(alone).containers[0].lines[0].get_color()
    for kind in ("box", "cutoffs"):
        boxes = [x for x in drawn(crowded_study(), kind=kind).patches if "rule" in x.get_label()]
        assert {mpl.colors.to_hex(box.get_edgecolor()) for box in boxes} == {colour}
    code = f"from mellinsym.plotting.colours import rule_colour; print(rule_colour({AWKWARD!r}))"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == (
        f"{colour}\n"
    )
    assert drawn(alone, colors={AWKWARD: "red"}).containers[0].lines[0].get_color() == "red"


def test_numbered_rules_differ_in_colour():
    colours = [mpl.colors.to_rgb(rule_colour(f"NoiseFloor {i}")) for i in range(1, 6)]
    assert min(np.linalg.norm(np.subtract(*x)) for x in itertools.combinations(colours, 2)) > 0.2


def glyphs(label):
    found = MathTextParser("path").parse(label).glyphs
    return "".join(chr(glyph[2]) for glyph in found)


@pytest.mark.parametrize("text", ["$5 to $6", "_a_b", r"$\frac{", "50% of x^2", r"a \$ b"])
def test_a_users_text_stays_text(text):
    assert glyphs(typeset(text, k)) == f"{text}k"


def test_labels_are_escaped_for_latex_where_matplotlib_runs_it():
    with mpl.rc_context({"text.usetex": True}):
        assert typeset("50% of a_b, ", k) == r"50\% of a\_b, $k$"


@pytest.mark.parametrize(
    "expr",
    [
        sp.Integral(t**2, (t, 1, k)),
        sp.Piecewise((1 / n, k <= 1), (sp.log(n), True)),
        sp.hyper([1, 2], [3], x),
        sp.meijerg([[1], []], [[2], []], x),
        sp.Mod(k, 2) + sp.floor(x) + sp.besselk(1, x) + sp.Max(k, n),
        sp.Symbol("σ") ** 2 + sp.Symbol("my rate") + sp.Symbol("cost$"),
        sp.Symbol(r"\mathcal A") + sp.Symbol("omicron") + sp.Symbol("a~b[1]"),
    ],
    ids=str,
)
def test_what_the_printer_writes_is_set_as_mathematics(expr):
    label = typeset(expr)
    assert label[0] == label[-1] == "$" and "\\" not in glyphs(label)


def test_what_mathtext_cannot_set_is_shown_as_text():
    assert typeset(Math(r"\unknown", "a**2")) == "a^2"


def test_a_fraction_in_an_exponent_is_set_on_one_line():
    assert glyphs(typeset(n ** ((x + 1) / (2 * k + 1)))) == "n(x+1)/(2k+1)"
    assert glyphs(typeset(n ** (4 * x / (k + 1)))) == "n4x/(k+1)"


def test_a_sample_size_of_any_kind_is_typeset():
    shown = [count(size).latex for size in (sp.Integer(5000), "1e6", 2.5e7, 10**400)]
    assert shown == ["5{,}000", "10^{6}", r"2.50 \times 10^{7}", "10^{400}"]


def test_two_results_without_labels_are_both_in_the_legend():
    ax = ms.mellin(ms.Beta(2, 1)).plot(ms.mellin(ms.Beta(2, 2)).plot(column()))
    assert [text.get_text() for text in ax.get_legend().texts].count("transform") == 2


def test_a_legend_that_would_hide_the_regimes_goes_below_them():
    ax = WITH_A_LINE["regimes"]().plot(column(), label="a long name " * 9)
    ax.figure.draw_without_rendering()
    extent = ax.get_legend().get_window_extent()
    assert 0 <= extent.y0 < extent.y1 < ax.xaxis.label.get_window_extent().y0
