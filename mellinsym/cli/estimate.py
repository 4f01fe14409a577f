"""``mellinsym estimate``."""

from argparse import Namespace
from contextlib import suppress

from mellinsym.cli import formulas
from mellinsym.cli.data import read_data
from mellinsym.cli.reports import about_data, print_report
from mellinsym.errors import AssumptionError
from mellinsym.estimation import GoldenshlugerLepski, estimate


def run(arguments: Namespace) -> int:
    functional, cutoff = formulas.functional(arguments), _cutoff(arguments.cutoff)
    (data,) = read_data(arguments)
    result, extrapolated = estimate(**data.given, functional=functional, cutoff=cutoff), None
    with suppress(AssumptionError):  # a weight that outgrows every power has no such interval
        extrapolated = list(result.extrapolated_interval(0.95))
    report = {
        "value": result.value,
        "standard_error": result.standard_error,
        "lower_bound_95": result.confidence_interval(0.95)[0],
        "truncated_95": list(result.truncated_interval(0.95)),
        "extrapolated_95": extrapolated,
        "cutoff": result.cutoff,
        "rule": type(result.rule).__name__,
        "functional": str(functional),
    }
    print_report(report | about_data(result, data.column), arguments)
    return 0


def _cutoff(text: str | None) -> float | GoldenshlugerLepski | None:
    rules = {None: None, "gl": GoldenshlugerLepski(), "section5": GoldenshlugerLepski.section5()}
    return (
        rules[text] if text in rules else formulas.real(str(text), "--cutoff", ", gl or section5")
    )
