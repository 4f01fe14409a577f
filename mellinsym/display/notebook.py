"""What results share in a notebook: an escaped HTML table and a ``plot`` method."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import mpmath

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Plottable:
    """Gives a result its ``plot``. The drawing is registered in ``mellinsym.plotting``."""

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the result. Several results can share one axes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default on new axes.
        **options
            `label` names the result in the legend: text, a SymPy expression or a tuple of these.
            Matplotlib's line options, such as `color` and `linestyle`, go to its main line. The
            manual's page on figures lists the options of each kind of result.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import mellinsym as ms
        >>> from matplotlib.figure import Figure
        >>> ax = Figure(figsize=(3.4, 2.6), layout="constrained").subplots()
        >>> ms.mellin(ms.Beta(2, 1)).plot(ax, label="signal", color="black").lines[0].get_color()
        'black'
        """
        from mellinsym.plotting import plot

        return plot(self, ax, **options)


def html_table(caption: str, rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    """A table in which every cell is plain text; floats show six significant digits."""
    lines = [_html_row(header, "th")] if header else []
    lines += [_html_row(row, "td") for row in rows]
    # The two classes stop MathJax from reading dollar signs in users' text as LaTeX.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<caption>{escape(caption)}</caption>{''.join(lines)}</table>"
    )


def _html_row(cells: Sequence[object], tag: str) -> str:
    texts = map(_text, cells)
    body = "".join(f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in texts)
    return f"<tr>{body}</tr>"


def _text(cell: object) -> str:
    if isinstance(cell, mpmath.mpf):
        return str(mpmath.nstr(cell, 6))
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)
