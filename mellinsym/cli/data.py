"""From the options of a command to the arguments that every estimator and test takes."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, NamedTuple

from mellinsym.cli import formulas
from mellinsym.cli.files.reading import Column, read_column
from mellinsym.estimation import ErrorSample, Replicates
from mellinsym.laws import as_error
from mellinsym.numerics import progress

_OPTIONS = ("error", "error_sample", "error_column", "replicates", "column", "weights", "groups")


class Data(NamedTuple):
    """One file: the keywords `y`, `error`, `weights` and `groups`, and how they were read."""

    given: dict[str, Any]
    column: Column


def read_data(arguments: Namespace) -> list[Data]:
    """Each file of the command. What was left out is said on standard error."""
    count, each = len(arguments.files), {}
    for name in _OPTIONS:
        values = getattr(arguments, name) or [None]
        if len(values) not in (1, count):
            raise ValueError(
                f"--{name.replace('_', '-')} is given more often than there are files."
            )
        each[name] = [None if count > 1 and v in ("none", ["none"]) else v for v in values] * count
    if [*arguments.files, *each["error_sample"][:count]].count("-") > 1:
        raise ValueError("Standard input can be read only once. Give the other data as a file.")
    return [
        _read(file, Namespace(**{name: values[place] for name, values in each.items()}), arguments)
        for place, file in enumerate(arguments.files)
    ]


def _read(file: str, own: Namespace, arguments: Namespace) -> Data:
    def read(source: str, column: Any, **more: Any) -> Column:
        shared = ("drop_invalid", "delimiter", "decimal", "encoding")
        with progress("reading the file"):
            found = read_column(source, column, **more, **{n: vars(arguments)[n] for n in shared})
        is_alone = len(arguments.files) == 1 and not own.error_sample
        for note in found.notes:
            print(note if is_alone else f"{source}: {note}", file=sys.stderr)
        return found

    if sum(each is not None for each in (own.error, own.error_sample, own.replicates)) != 1:
        raise ValueError(
            f"For {file}, give one of --error LAW, --error-sample FILE and --replicates COLUMNS. "
            "Without noise it is --error 1."
        )
    if own.error_column and not own.error_sample:
        raise ValueError("--error-column goes with --error-sample.")
    error: Any = None
    if own.error is not None:
        if Path(own.error).suffix.lower() in (".csv", ".tsv", ".txt", ".npy", ".gz"):
            raise ValueError("--error takes a law. For a file of draws, use --error-sample.")
        error = formulas.in_time(lambda: as_error(formulas.law_or_function(own.error)))
    elif own.error_sample:
        try:
            error = ErrorSample(read(own.error_sample, _key(own.error_column)).values)
        except ValueError as refusal:
            text = str(refusal).replace("--column-number", "--error-column '#N'")
            raise ValueError(text.replace("--column", "--error-column")) from None
    elif own.column is not None or len(own.replicates) < 2:
        raise ValueError("--replicates takes two columns or more, in place of --column.")
    columns = [_key(name) for name in own.replicates] if own.replicates else own.column
    found = read(file, columns, weights=_key(own.weights), groups=_key(own.groups))
    y = Replicates(found.values) if own.replicates else found.values
    return Data({"y": y, "error": error, "weights": found.weights, "groups": found.groups}, found)


def _key(text: str | None) -> str | int | None:
    """A column's name, or its position if that is written as #2."""
    return int(text[1:]) if text and text[0] == "#" and text[1:].isdecimal() else text
