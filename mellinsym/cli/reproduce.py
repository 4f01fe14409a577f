"""``mellinsym reproduce``: the whole pipeline on the paper's own examples."""

import io
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from mellinsym.cli.files.writing import write_whole
from mellinsym.cli.tables import FORMATS
from mellinsym.display import Table
from mellinsym.functionals import DensityNorm, DerivativeNorm, SurvivalNorm, check_plancherel
from mellinsym.laws import Distribution
from mellinsym.studies import (
    DEFAULT_RULE,
    FIXED,
    PAPER_RULE,
    SAMPLE_SIZES,
    Study,
    errata,
    section5_models,
    section5_study,
)
from mellinsym.theory import rate_table

_SEED = 0
_INDEX = """# Tables and figures

`mellinsym reproduce` writes this folder; do not edit it by hand. The numbering follows the arXiv
preprint 2408.06862.

| File | Content |
|---|---|
| [table1.md](table1.md), `.tex`, `.csv` | Rates with the oracle cut-off, in every regime |
| [table2.md](table2.md), `.tex`, `.csv` | Rates with the data-driven cut-off |
| [errata.md](errata.md) | The preprint's statements, checked |
| [figure1.png](figure1.png) | Section 5: estimates at fixed cut-offs and under both rules |
| [figure2.png](figure2.png) | Section 5: the cut-offs that the rules choose |

The `.tex` files need the LaTeX packages amsmath, booktabs and graphicx.
"""


def text_files() -> dict[str, str]:
    """The generated files that are the same on every machine."""
    tables = {"table1": rate_table(), "table2": rate_table(adaptive=True)}
    files = {
        f"{name}.{kind}": write(table)
        for name, table in tables.items()
        for kind, write in FORMATS.items()
    }
    return files | {"errata.md": errata().to_markdown(), "README.md": _INDEX}


def run(arguments: Namespace) -> int:
    folder = Path(arguments.out)
    folder.mkdir(parents=True, exist_ok=True)
    models = section5_models().values()
    signals = list(dict.fromkeys(model.signal for model in models))

    _step(1, "Mellin transforms")
    for law in dict.fromkeys([*signals, *(model.error for model in models)]):
        expr, (lower, upper) = law.transform.expr, law.transform.strip
        print(f"  {law!s:<17}{expr!s:<19}for {lower} < Re z < {upper}")

    _step(2, "Plancherel identities")
    failures = list(_check_identities(signals))

    _step(3, "Section 5, with 50 replicates")
    studies = section5_study(rng=_SEED)
    print(_summary(studies))
    failures += _check_means(studies)

    _step(4, "The preprint's statements")
    report = errata()
    failures += [f"no witness against {d.where}" for d in report.differences if not d.established]
    failures += [f"{item.where}: {item.statement}" for item in report.agreements if not item.holds]
    established = sum(difference.established for difference in report.differences)
    holding = sum(item.holds for item in report.agreements)
    print(f"  {established} differ from the computation and {holding} hold: see errata.md")

    _step(5, f"Writing tables and figures to {folder}")
    for name, content in (text_files() | _figures(studies)).items():
        write_whole(folder / name, content)
    for failure in failures:
        print(f"mellinsym: check failed: {failure}", file=sys.stderr)
    print("All checks passed." if not failures else f"{len(failures)} checks failed.")
    return bool(failures)


def _step(number: int, title: str) -> None:
    print(f"[{number}/5] {title}", flush=True)


def _check_identities(signals: list[Distribution]) -> Iterator[str]:
    for law in signals:
        for norm in (DensityNorm(), SurvivalNorm(), DerivativeNorm(1)):
            check = check_plancherel(law, norm)
            print(f"  {law!s:<17}{norm!s:<34}{check.verdict:<11}{check.value}")
            if check.verdict not in ("proved", "divergent"):
                yield f"{norm} of {law} is {check.verdict}: {check.reason}"


def _summary(studies: dict[str, Study]) -> Table:
    rows = []
    for name, study in studies.items():
        for n in SAMPLE_SIZES:
            results = {row.rule: row for row in study.rows if row.n == n}
            oracles = [
                study.model.oracle(n, criterion).cutoff for criterion in ("worst_case", "mse")
            ]
            by_rule = [
                (study.theta + results[r].bias, results[r].cutoff)
                for r in (PAPER_RULE, DEFAULT_RULE)
            ]
            rows.append((f"  {name}", n, study.theta, *by_rule[0], *by_rule[1], *oracles))
    header = ("  example", "n", "theta", "paper's", "its k", "default", "its k", "k*", "best k")
    caption = "  Mean estimates and median cut-offs. k* is (3.13); the best k minimises the MSE."
    return Table(caption, header, rows, digits=3)


def _check_means(studies: dict[str, Study]) -> Iterator[str]:
    """The estimator is unbiased for θ_k, and its exact variance says how far a mean may stray."""
    for name, study in studies.items():
        for row in (row for row in study.rows if row.rule == FIXED):
            risk = study.model.risk(row.n, row.cutoff)
            spread = ((risk.linear + risk.degenerate) / row.replicates) ** 0.5
            if abs(row.bias + risk.squared_bias**0.5) > 5 * spread:
                yield f"example {name}: the mean at n = {row.n}, k = {row.cutoff} is far from θ_k"


def _figures(studies: dict[str, Study]) -> dict[str, str | bytes]:
    from mellinsym.plotting import section5_figures

    images: dict[str, str | bytes] = {}
    for number, figure in enumerate(section5_figures(studies), 1):
        figure.savefig(image := io.BytesIO(), format="png", dpi=100, metadata={"Software": None})
        images[f"figure{number}.png"] = image.getvalue()
    return images
