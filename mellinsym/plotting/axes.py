"""What all the pictures share."""

from functools import singledispatch
from typing import Any

from matplotlib.axes import Axes

# From the palette of Okabe and Ito, which most colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "0.35",
)
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, "#56B4E9")


@singledispatch
def draw(result: object, ax: Axes, **options: Any) -> None:
    """Draw `result`. Each kind of result registers its own way."""
    raise TypeError(f"There is no picture of a {type(result).__name__}.")


def plot(result: object, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw `result` on `ax`, or on a new figure, and return the axes."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
    draw(result, ax, **options)
    return ax


def text(value: object, length: int = 60) -> str:
    """Users' text, shortened, and kept from being read as mathematics."""
    shown = str(value)
    return (shown if len(shown) <= length else shown[: length - 1] + "…").replace("$", r"\$")
