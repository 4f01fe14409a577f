"""Every feature at its usual size and at ten times that, then the command line and the import.

Each Python call is the first on its model, so it includes the symbolic work and compilation.
"""

import compileall
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mpmath
import numpy as np
from sympy import exp, log, oo, symbols

import mellinsym as ms
from mellinsym.abc import k, n, x
from mellinsym.theory.formulas import RISK_BOUND, delta, mse

SHAPES = itertools.count(31)
LINE = 1.5 + 2j * np.pi * np.linspace(0.02, 2, 100)
s, p, g = symbols("s p g", positive=True)
BOUND = k ** (-2 * s) + k ** (2 * p + 1) * log(k + 2) / n + k / n**g


def fresh_model():
    shape = next(SHAPES)
    return ms.Model(ms.Weibull(2, shape / 10), ms.Beta(2 + shape / 10, 1.5))


def on_data(estimator, **options):
    def job(model, size):
        y = model.sample(size, rng=0)
        start = time.perf_counter()
        estimator(
            y, error=model.error, **{key: getattr(model, name) for key, name in options.items()}
        )
        return time.perf_counter() - start

    return job


def on_two(call):
    """`call` takes the model and two samples, which are drawn outside the timing."""
    return lambda model, size: seconds(call, model, *model.sample((2, size), rng=0))


def estimated(model, y):
    return ms.estimate(y, error=model.error, functional=model.functional)


def curve(model, y):
    return ms.estimate_density(y, error=model.error)


def rate_at(model, digits):
    return ms.rate(model.smoothness, ms.OrdinarySmooth(1.5), adaptive=True).at("1e100", digits)


def numeric_table(model, count):
    return ms.rate_table(
        signals=model.smoothness, errors=ms.OrdinarySmooth(1), n=range(100, 100 + count)
    )


# A job is timed whole, unless it returns its own time.
FEATURES = [
    ("transform at points", 10**5, lambda m, size: m.observed.transform(1 + 1j * np.arange(size))),
    ("density at points", 10**5, lambda m, size: m.signal.pdf(np.linspace(0, 5, size))),
    (
        "survival of a product at points",
        100,
        lambda m, size: m.observed.sf(np.linspace(0.1, 3, size)),
    ),
    ("draws", 10**6, lambda m, size: m.sample(size, rng=0)),
    ("Δ(1), digits", 15, lambda m, size: m.delta(1, dps=size)),
    ("exact risk, cut-offs", 200, lambda m, size: m.mse(500, np.linspace(0.01, 3, size))),
    ("risk bound, cut-offs", 200, lambda m, size: m.risk_bound(500, np.linspace(0.01, 3, size))),
    ("oracle for the MSE, n", 10**4, lambda m, size: m.oracle(size)),
    ("oracle for the bound, n", 10**4, lambda m, size: m.oracle(size, "bound")),
    ("worst-case oracle, n", 10**4, lambda m, size: m.oracle(size, "worst_case")),
    ("`Rate.at`, digits", 15, rate_at),
    ("numeric rate table, rows", 10, numeric_table),
    ("`estimate`, n", 10**5, on_data(ms.estimate, functional="functional")),
    ("`estimate_density`, n", 10**5, on_data(ms.estimate_density)),
    ("`estimate_survival`, n", 10**5, on_data(ms.estimate_survival)),
    ("`goodness_of_fit`, n", 300, on_data(ms.goodness_of_fit, null="signal")),
    (
        "`goodness_of_fit` with two symbols, n",
        300,
        on_two(lambda m, y, _: ms.goodness_of_fit(y, null=ms.Weibull(s, p), error=m.error)),
    ),
    (
        "`goodness_of_fit` with groups, n",
        10**4,
        on_two(
            lambda m, y, _: ms.goodness_of_fit(
                y, null=m.signal, error=m.error, groups=np.arange(len(y)) // 10
            )
        ),
    ),
    (
        "`two_sample_test`, n",
        500,
        on_two(lambda m, *samples: ms.two_sample_test(*samples, errors=[m.error] * 2)),
    ),
    (
        "`estimate` and `extrapolated_interval`, n",
        10**5,
        on_two(lambda m, y, _: estimated(m, y).extrapolated_interval()),
    ),
    (
        "a density and its simultaneous band at 400 points, n",
        10**4,
        on_two(lambda m, y, _: (found := curve(m, y)).band(found.grid, simultaneous=True)),
    ),
    (
        "`simulate` with an error sample, replicates",
        100,
        lambda m, size: ms.simulate(m, 500, replicates=size, error_sample=True, progress=False),
    ),
    (
        "`simulate` at n = 500, replicates",
        200,
        lambda m, size: ms.simulate(m, 500, replicates=size, progress=False),
    ),
]


def seconds(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return result if isinstance(result, float) else time.perf_counter() - start


def process(*arguments, rounds=3):
    def run():
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    return min(seconds(run) for _ in range(rounds))


def python_calls():
    print("| Feature | Size | Seconds | At ten times the size |\n|---|---|---|---|")
    for name, size, job in FEATURES:
        job(fresh_model(), size)  # loads the libraries
        usual, large = (seconds(job, fresh_model(), scale * size) for scale in (1, 10))
        print(f"| {name} | {size:,} | {usual:.2g} | {large:.2g} |")
    print("\n| Call | Seconds |\n|---|---|")
    for name, job in [
        (
            "`assumptions` and `rate`",
            lambda: (model := fresh_model()).assumptions() and model.rate().total,
        ),
        (
            "both symbolic rate tables",
            lambda: [ms.rate_table(kind).to_latex() for kind in (False, True)],
        ),
        ("`asymptotics`, every term", lambda: repr(fresh_model().asymptotics())),
        ("`balance`, three parameters", lambda: ms.balance(BOUND).regimes),
        (
            "`check`, Δ against a power of k",
            lambda: fresh_model().check(delta <= 10**4 * k**7, k=(1, oo)),
        ),
        (
            "`check`, the exact risk against its bound",
            lambda: fresh_model().check(mse <= RISK_BOUND),
        ),
        (
            "`model_table`, three models",
            lambda: ms.model_table({name: fresh_model() for name in "abc"}, n=500),
        ),
        (
            "oracle of example 1 at n = 1e14",
            lambda: ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).oracle(10**14),
        ),
        ("`mellin(1/(exp(x) + 2))` at 100 points", lambda: ms.mellin(1 / (exp(x) + 2))(LINE)),
        (
            "the same in plain mpmath",
            lambda: [mpmath.gamma(z) * mpmath.polylog(z, -2) / -2 for z in LINE],
        ),
        ("`section5_study`", lambda: ms.section5_study(rng=0)),
        ("`errata`", ms.errata),
    ]:
        print(f"| {name} | {seconds(job):.2g} |")


def commands(folder):
    law = ms.Weibull(2, 3) * ms.Beta(2, 1)
    for size in (10**4, 10**6):
        np.savetxt(folder / f"{size}.csv", law.sample(size, rng=0), header="y", comments="")
    for name, arguments in [
        ("`--help`", ["--help"]),
        ("`transform`", ["transform", "x*exp(-x^3)"]),
        ("`verify`", ["verify", "Weibull(2, 3)"]),
        ("`tables --bound`", ["tables", "--bound", "k^(-2*s) + k^(2*p+1)/n"]),
        ("`tables --adaptive`", ["tables", "--adaptive"]),
        ("`estimate`, 10,000 rows", ["estimate", folder / "10000.csv", "--error", "Beta(2, 1)"]),
        (
            "`estimate`, 1,000,000 rows",
            ["estimate", folder / "1000000.csv", "--error", "Beta(2, 1)"],
        ),
        ("`reproduce`", ["reproduce", "--out", folder]),
    ]:
        print(f"| mellinsym {name} | {process('-m', 'mellinsym', *arguments):.2g} |")


def commands_on_data(folder):
    known, rng = ["--column", "a", "--error", "LogNormal(0, 0.2)"], np.random.default_rng(0)
    files = [folder / f"table{size}.csv" for size in (1000, 10_000)]
    for file, size in zip(files, (1000, 10_000), strict=True):
        a, b = rng.gamma(4, size=size) * rng.lognormal(0, 0.2, (2, size))
        columns = [a, b, rng.random(size), np.arange(size) // 10, rng.lognormal(0, 0.2, size)]
        np.savetxt(file, np.transpose(columns), delimiter=",", header="a,b,w,g,u", comments="")
    print("\n| Command | 1,000 rows | 10,000 rows |\n|---|---|---|")
    for name, command, options in [
        ("with weights and groups", "estimate", [*known, "--weights", "w", "--groups", "g"]),
        ("with replicates", "estimate", ["--replicates", "a", "b"]),
        (
            "with an error sample",
            "density",
            [*known[:2], "--error-sample", ..., "--error-column", "u"],
        ),
        ("with a figure", "survival", [*known, "--plot", folder / "curve.pdf"]),
        ("with two symbols", "goodness-of-fit", [*known, "--null", "Gamma(a, b)"]),
        ("", "two-sample", [..., *known]),
    ]:
        calls = ([file, *(file if each is ... else each for each in options)] for file in files)
        times = " | ".join(f"{process('-m', 'mellinsym', command, *call):.2g}" for call in calls)
        print(f"| `{command}` {name} | {times} |")


def imports():
    compileall.compile_dir(Path(ms.__file__).parent, quiet=1)  # as an installation does
    codes = "import sympy, numpy, scipy.special", "from mellinsym import *", "import mellinsym"
    base, whole, lazy = np.min(
        [[process("-c", code, rounds=1) for code in codes] for _ in range(9)], 0
    )
    print(
        f"\nLoading every layer takes {whole / base:.2f}× the {base:.2f} s of importing sympy, "
        f"numpy and scipy.special. `import mellinsym` alone takes {lazy / base:.2f}×."
    )


def main():
    python_calls()
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
        commands_on_data(Path(folder))
    imports()


if __name__ == "__main__":
    main()
