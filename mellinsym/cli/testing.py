"""``mellinsym goodness-of-fit`` and ``mellinsym two-sample``."""

import secrets
from argparse import Namespace
from typing import Any

import sympy as sp

from mellinsym.cli import formulas
from mellinsym.cli.data import read_data
from mellinsym.cli.reports import about_data, print_report
from mellinsym.estimation import goodness_of_fit, two_sample_test
from mellinsym.laws import as_distribution


def run(arguments: Namespace) -> int:
    seed = secrets.randbelow(10**9) if arguments.seed is None else arguments.seed
    if seed < 0:
        raise ValueError(f"--seed must not be negative, but is {seed}.")
    is_given = any(vars(arguments)[name] is not None for name in ("functional", "power", "order"))
    functional = formulas.functional(arguments) if is_given else None
    options: dict[str, Any] = {"functional": functional, "replicates": arguments.simulations}
    result: Any
    if arguments.command == "two-sample":
        files = read_data(arguments)
        y, errors, weights, groups = zip(*(file.given.values() for file in files), strict=True)
        result = two_sample_test(
            *y, errors=errors, weights=weights, groups=groups, **options, rng=seed
        )
        about = {
            "errors": [str(error) for error in result.errors],
            "assumption": result.assumption or None,
            "columns": [file.column.name for file in files],
            "n": list(result.n),
            "dropped": [file.column.dropped for file in files],
        }
    else:
        null = formulas.in_time(lambda: as_distribution(formulas.law_or_function(arguments.null)))
        # The parser's symbols are positive, which a fitted one need not be.
        null = null.subs({symbol: sp.Symbol(symbol.name) for symbol in null.free_symbols})
        (file,) = read_data(arguments)
        result = goodness_of_fit(**file.given, null=null, **options, rng=seed)
        fitted = {str(symbol): value for symbol, value in result.fitted.items()}
        about = {"null": str(null), "fitted": fitted, **about_data(result, file.column)}
    report = {
        "statistic": result.statistic,
        "pvalue": result.pvalue,
        "cutoff": result.cutoff,
        "functional": str(result.functional),
        "simulations": len(result.null_distribution),
        "seed": seed,
    }
    print_report(report | about, arguments)
    return 0
