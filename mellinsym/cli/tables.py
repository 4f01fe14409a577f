"""``mellinsym tables``."""

import sys
from argparse import Namespace
from pathlib import Path

from mellinsym.cli.files.writing import write_whole
from mellinsym.cli.formulas import bound, in_time, number
from mellinsym.display import Table
from mellinsym.functionals import DensityNorm, DerivativeNorm, SurvivalNorm
from mellinsym.theory import balance, rate_table
from mellinsym.transforms import OrdinarySmooth, Smoothness, SuperSmooth

FORMATS = {"md": Table.to_markdown, "tex": Table.to_latex, "csv": Table.to_csv}
_NORMS = {"density": DensityNorm, "survival": SurvivalNorm, "derivative": DerivativeNorm}
_CLASS_OPTIONS = ("s", "r", "p", "sigma", "a", "adaptive", "problem")


def run(arguments: Namespace) -> int:
    table = in_time(
        lambda: _of_classes(arguments) if arguments.bound is None else _of_bound(arguments)
    )
    table = table.styled(arguments.caption, arguments.label, _symbols(arguments.symbols))
    kind = arguments.format or Path(arguments.out or "").suffix.lstrip(".").lower()
    text = FORMATS[kind](table) if kind in FORMATS else f"{table!r}\n"
    if arguments.out:
        write_whole(arguments.out, text)
    else:
        sys.stdout.write(text)
    return 0


def _of_bound(arguments: Namespace) -> Table:
    given = [name for name in _CLASS_OPTIONS if getattr(arguments, name)]
    given += [
        f"{side}-scale"
        for side in ("signal", "error")
        if getattr(arguments, f"{side}_scale") != "1"
    ]
    if given:
        raise ValueError(f"--{given[0]} describes our bounds; write it into your own --bound.")
    return balance(bound(arguments.bound)).table(n=arguments.n, dps=arguments.dps)


def _of_classes(arguments: Namespace) -> Table:
    signals = _classes(arguments.s, arguments.r, arguments.signal_scale)
    errors = _classes(arguments.p, arguments.sigma, arguments.error_scale)
    if arguments.n and not (signals and errors):
        raise ValueError("--n needs a signal (--s or --r) and an error (--p or --sigma).")
    weights = arguments.a and [
        _NORMS[a]().weight_order if a in _NORMS else number(a) for a in arguments.a
    ]
    return rate_table(
        arguments.adaptive,
        signals=signals,
        errors=errors,
        a=weights,
        n=arguments.n,
        dps=arguments.dps,
        problem=arguments.problem or "quadratic",
    )


def _symbols(pairs: list[str]) -> dict[str, str] | None:
    if malformed := [pair for pair in pairs if pair.count("=") != 1]:
        raise ValueError(f"--symbols takes pairs such as s=beta, not {malformed[0]!r}.")
    return dict(pair.split("=") for pair in pairs) or None


def _classes(ordinary: list[str], super_smooth: list[str], scale: str) -> list[Smoothness] | None:
    if number(scale) != 1 and not super_smooth:
        raise ValueError("A scale needs a super-smooth class: give --r or --sigma with it.")
    classes: list[Smoothness] = [OrdinarySmooth(number(text)) for text in ordinary]
    classes += [SuperSmooth(number(text), number(scale)) for text in super_smooth]
    return classes or None
