"""Pictures of results. Presentation only; matplotlib is imported with this package."""

from typing import Any

from matplotlib.axes import Axes


def plot(result: object, ax: Axes | None = None, **options: Any) -> Axes:
    raise NotImplementedError
