"""The commands and their options. Each names the module that runs it."""

import argparse
from functools import partial
from typing import Any, NoReturn

from mellinsym import __version__

_LAW = 'a family such as "Pareto(1, 1)", a product such as "2*Gamma(3, 1)", or a density in x'
_FUNCTIONAL = 'density, survival, cdf, derivative, or a call such as "DerivativeNorm(2, power=5)"'


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See {self.prog} --help.\n")

    def _parse_optional(self, text: str) -> Any:
        # argparse takes "-log(x)" and "-1/2" for options; the only short option here is -h.
        formula = text.startswith("-") and not text.startswith("--") and text != "-h"
        return None if formula else super()._parse_optional(text)


def parser() -> argparse.ArgumentParser:
    """The parser of ``mellinsym``."""
    top = _Parser(
        prog="mellinsym",
        description="Quadratic functionals of the density of X, from observations of Y = X*U.",
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, options in (
        ("reproduce", "check the paper, and write its tables and figures", _reproduce),
        ("estimate", "estimate a functional from a file of observations", _estimate),
        ("density", "estimate the density of X, with a band", _curve),
        ("survival", "estimate the survival function of X, with a band", _curve),
        ("goodness-of-fit", "test whether X has a given law, or one of a family", _goodness_of_fit),
        ("two-sample", "test whether X has the same law in two files", _two_sample),
        ("transform", "derive a Mellin transform and its strip", _transform),
        ("verify", "test a Plancherel identity", _verify),
        ("tables", "tabulate the rates of convergence", _tables),
    ):
        sentence = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=sentence)
        command.set_defaults(module=name)
        options(command)
    return top


def _reproduce(command: argparse.ArgumentParser) -> None:
    command.add_argument("--out", default="tables", metavar="DIR", help="default: tables")


def _functional(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument("--functional", help=f"{_FUNCTIONAL} (default: {default})")
    command.add_argument("--power", help="the q of the weight x^q (default: 0, or -2 for cdf)")
    command.add_argument("--order", type=int, help="the order of the derivative (default: 1)")


def _output(command: argparse.ArgumentParser) -> None:
    command.add_argument("--steps", action="store_true", help="add the derivation, step by step")
    output = command.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--latex", action="store_true", help="print LaTeX")


def _data(command: argparse.ArgumentParser, module: str, files: int = 1) -> None:
    """The files and their error. With two files, an option serves both, or is given twice."""
    command.set_defaults(module=module)
    command.add_argument("files", nargs=files, metavar="FILE", help="CSV, TSV or .npy; - for stdin")
    twice = "Give an option once for both files, or twice; the word none skips a file."
    data = command.add_argument_group("the data and their error", twice if files > 1 else None)
    add = partial(data.add_argument, action="append")
    add("--error", metavar="LAW", help=f"the law of U: {_LAW}; or 1 for no noise")
    add("--error-sample", metavar="FILE", help="draws of U, in place of its law")
    add("--error-column", metavar="NAME", help="their column, if that file has several")
    add("--replicates", nargs="+", metavar="NAME", help="columns of repeated measurements of X*U")
    add("--column", metavar="NAME", help="needed if there are several columns")
    add("--column-number", dest="column", type=int, metavar="N", help="its position, from 1")
    add("--weights", metavar="NAME", help="a column of sampling weights")
    add("--groups", metavar="NAME", help="a column of labels; a group's rows may be dependent")
    reading = command.add_argument_group("reading the files")
    reading.add_argument(
        "--drop-invalid", action="store_true", help="leave out rows with zeros, blanks and text"
    )
    reading.add_argument("--delimiter", help="where the file leaves it open")
    reading.add_argument("--decimal", help="the decimal mark, where the file leaves it open")
    reading.add_argument("--encoding", default="utf-8", help="default: utf-8")
    command.add_argument("--json", action="store_true", help="print JSON")


def _estimate(command: argparse.ArgumentParser) -> None:
    _data(command, "estimate")
    _functional(command, "density")
    command.add_argument(
        "--cutoff",
        help="a number; gl for the Goldenshluger-Lepski rule; section5 for that rule as Section 5 "
        "runs it (default: this package's own rule)",
    )


def _curve(command: argparse.ArgumentParser) -> None:
    _data(command, "curves")
    command.add_argument("--cutoff", help="default: chosen from the data")
    command.add_argument("--points", nargs="+", metavar="X", help="default: 400 across the law")
    command.add_argument("--level", type=float, default=0.95, help="of the band (default: 0.95)")
    command.add_argument(
        "--simultaneous", action="store_true", help="a band for all points at once"
    )
    command.add_argument("--out", metavar="FILE", help="for the CSV or JSON (default: stdout)")
    command.add_argument("--plot", metavar="FILE", help="a figure, such as curve.pdf")


def _test(command: argparse.ArgumentParser, files: int) -> None:
    _data(command, "testing", files)
    _functional(command, "density with the power 1")
    command.add_argument("--simulations", type=int, default=999, metavar="N", help="default: 999")
    command.add_argument("--seed", type=int, help="default: a new one, which is printed")


def _goodness_of_fit(command: argparse.ArgumentParser) -> None:
    _test(command, 1)
    command.add_argument(
        "--null", required=True, metavar="LAW", help='as "Gamma(a, b)"; its symbols are fitted'
    )


def _two_sample(command: argparse.ArgumentParser) -> None:
    _test(command, 2)


def _transform(command: argparse.ArgumentParser) -> None:
    command.add_argument("function", help='a function of x such as "2*x*Heaviside(1-x)", or a law')
    _output(command)


def _verify(command: argparse.ArgumentParser) -> None:
    command.add_argument("law", help=_LAW)
    _functional(command, "the density, survival and derivative norms in turn")
    command.add_argument(
        "--claim", help='your own right-hand side: a value, or "SpectralNorm(WEIGHT_SQUARED, C)"'
    )
    _output(command)


def _tables(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--bound", help='your own bound in k and n, such as "k^(-2*s) + k^(2*p+1)/n"'
    )
    command.add_argument(
        "--problem",
        choices=["quadratic", "density", "pointwise", "testing"],
        help="which of our bounds (default: quadratic, the paper's)",
    )
    command.add_argument("--adaptive", action="store_true", help="Table 2, not Table 1")
    for flag, meaning in (
        ("--s", "ordinary smooth signals"),
        ("--r", "super-smooth signals"),
        ("--p", "ordinary smooth errors"),
        ("--sigma", "super-smooth errors"),
    ):
        command.add_argument(flag, nargs="+", default=[], help=f"exponents of {meaning}")
    for side in ("signal", "error"):
        command.add_argument(f"--{side}-scale", default="1", help=f"of super-smooth {side}s")
    command.add_argument(
        "--a", nargs="+", help="orders of the weight: numbers, or density, survival, derivative"
    )
    command.add_argument("--n", nargs="+", help="sample sizes, such as 500 1e50: gives numbers")
    command.add_argument("--dps", type=int, default=6, help="significant digits (default: 6)")
    command.add_argument(
        "--format", choices=["text", "md", "tex", "csv"], help="default: by --out, or else text"
    )
    command.add_argument("--caption", help="your own caption, as plain text")
    command.add_argument("--label", help="the table's key in LaTeX")
    command.add_argument(
        "--symbols", nargs="+", default=[], metavar="OLD=NEW", help="your notation, as s=beta k=m"
    )
    command.add_argument("--out", metavar="FILE", help="default: standard output")
