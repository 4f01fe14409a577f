"""``mellinsym density`` and ``mellinsym survival``."""

import io
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from mellinsym.cli import formulas
from mellinsym.cli.data import read_data
from mellinsym.cli.files.writing import write_whole
from mellinsym.cli.reports import about_data, as_json
from mellinsym.estimation import Curve, estimate_density, estimate_survival


def run(arguments: Namespace) -> int:
    cutoff = None if arguments.cutoff is None else formulas.real(arguments.cutoff, "--cutoff")
    points = [formulas.real(text, "--points") for text in arguments.points or ()]
    (data,) = read_data(arguments)
    estimator = estimate_density if arguments.command == "density" else estimate_survival
    curve = estimator(**data.given, cutoff=cutoff)
    xs, kind = (
        np.array(points or curve.grid),
        "simultaneous" if arguments.simultaneous else "pointwise",
    )
    low, high = curve.band(xs, arguments.level, simultaneous=arguments.simultaneous)
    columns = {"x": xs, arguments.command: curve(xs), "low": low, "high": high}
    band = f"{100 * arguments.level:g}% {kind}, for the {curve.name} as smoothed by the cut-off"
    if arguments.json:
        about = {"cutoff": curve.cutoff, "band": band, **about_data(curve, data.column)}
        text = as_json(about | {name: column.tolist() for name, column in columns.items()}) + "\n"
    else:
        rows = (map(repr, row) for row in np.transpose([*columns.values()]).tolist())
        text = "".join(",".join(row) + "\n" for row in [columns, *rows])
        assumed = f" It is assumed that {curve.assumption}." * bool(curve.assumption)
        print(f"The cut-off is {curve.cutoff:.6g}. The band is {band}.{assumed}", file=sys.stderr)
    if arguments.plot:
        write_whole(arguments.plot, _figure(curve, Path(arguments.plot), kind, arguments.level))
    if arguments.out:
        write_whole(arguments.out, text)
    else:
        print(text, end="")
    return 0


def _figure(curve: Curve, path: Path, band: str, level: float) -> bytes:
    from matplotlib.figure import Figure

    figure, content = Figure(figsize=(3.4, 2.6), layout="constrained"), io.BytesIO()
    curve.plot(figure.subplots(), band=band, level=level)
    figure.savefig(content, format=path.suffix[1:].lower() or "png", dpi=300)
    return content.getvalue()
