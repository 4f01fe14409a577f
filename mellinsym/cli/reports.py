"""What the commands print, in each format."""

import json
from argparse import Namespace
from collections.abc import Iterable
from typing import Any


def as_json(report: object) -> str:
    """Strict JSON has no infinity, so that becomes null."""
    return json.dumps(json.loads(json.dumps(report), parse_constant=lambda _: None), indent=2)


def about_data(result: Any, column: Any) -> dict[str, Any]:
    """The keys of a report that describe one file and its error."""
    return {
        "error": str(result.error),
        "assumption": result.assumption or None,
        "column": column.name,
        "n": result.n,
        "dropped": column.dropped,
    }


def print_report(report: dict[str, Any], arguments: Namespace) -> None:
    """As JSON, or with one line for each key that has a value."""
    if arguments.json:
        print(as_json(report))
        return
    for name, value in report.items():
        if value not in (None, {}):
            print(f"{name.replace('_', ' ').replace('95', '(95%)'):<19}{_plain(value)}")


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_plain(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def steps_field(result: Any, arguments: Namespace) -> dict[str, Any]:
    """The derivation as a key of the JSON, if it was asked for."""
    if not arguments.steps:
        return {}
    rows = [
        {
            "subject": None
            if step.subject is None
            else getattr(step.subject, "text", str(step.subject)),
            "relation": step.relation,
            "expr": str(step.expr),
            "reason": step.reason,
        }
        for step in result.steps()
    ]
    return {"steps": rows}


def as_text(result: Any, lines: Iterable[str], arguments: Namespace) -> str:
    """The `lines` about a result, or its LaTeX; with the derivation if that was asked for."""
    if arguments.latex:
        return str(result.steps().to_latex().rstrip() if arguments.steps else result._repr_latex_())
    return "\n".join([*lines, *([f"\n{result.steps()}"] if arguments.steps else [])])
