"""One line on stderr that says what a long call is doing. A quick call prints nothing.

A thread draws the line, so that its clock also runs while SymPy or Arb is at work.
"""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

DELAY_SECONDS = 1.0  # a shorter wait needs no explanation
_REDRAW_SECONDS = 0.2


@dataclass
class Task:
    """A piece of work under way, and how many of its `total` steps are done."""

    name: str
    total: float | None
    done: float = 0

    def advance(self, steps: float = 1) -> None:
        self.done += steps


_open: ContextVar[list[Task] | None] = ContextVar("open_tasks", default=None)


@contextmanager
def progress(name: str, total: float | None = None, shown: bool | None = None) -> Iterator[Task]:
    """Name the work of a block or, as a decorator, of a function. Tasks may nest.

    The outermost task decides whether the line is `shown`: by default, in a terminal or a notebook.

    >>> with progress("counting", total=3) as task:
    ...     task.advance(2)
    >>> task.done
    2
    """
    outer, task = _open.get(), Task(name, total)
    tasks, drawing = outer or [], None
    depth, token = len(tasks), _open.set(tasks)
    try:
        tasks.append(task)
        if not outer and (_is_watched() if shown is None else shown):
            finished = threading.Event()
            drawing = threading.Thread(target=_draw, args=(tasks, finished), daemon=True)
            drawing.start()
        yield task
    finally:
        del tasks[depth:]  # with any that a time limit cut short
        _open.reset(token)
        if drawing:
            finished.set()
            drawing.join()  # the line is gone before the result is printed


def _is_watched() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def _draw(tasks: list[Task], finished: threading.Event) -> None:
    """The outermost and the innermost task, with a bar for the first that counts its steps."""
    start = time.monotonic()
    if finished.wait(DELAY_SECONDS):
        return
    from tqdm import tqdm

    with tqdm(leave=False, dynamic_ncols=True, bar_format="{desc}") as line:
        while not line.disable and (now := tasks[:]):  # TQDM_DISABLE=1 turns it off
            counted = next((task for task in now if task.total), now[0])
            meter = (
                "{l_bar}{bar}| [{elapsed}<{remaining}]" if counted.total else "{desc} [{elapsed}]"
            )
            names = ": ".join(dict.fromkeys(task.name for task in (now[0], counted, now[-1])))
            elapsed, width = time.monotonic() - start, line.format_dict["ncols"]
            text = tqdm.format_meter(
                counted.done, counted.total, elapsed, width, names, ascii=True, bar_format=meter
            )
            line.set_description_str(text)
            finished.wait(_REDRAW_SECONDS)
