import io
import threading

import pytest

from mellinsym.numerics import progress, waiting
from mellinsym.symbolic import attempt


class Screen(io.StringIO):
    """A stderr on which a test can wait for some text."""

    def __init__(self, terminal=True):
        super().__init__()
        self.terminal, self.changed = terminal, threading.Condition()

    def isatty(self):
        return self.terminal

    def write(self, text):
        with self.changed:
            self.changed.notify_all()
            return super().write(text)

    def shows(self, text):
        with self.changed:
            return self.changed.wait_for(lambda: text in self.getvalue(), timeout=60)


def watch(monkeypatch, delay, terminal=True):
    monkeypatch.setattr(waiting, "DELAY_SECONDS", delay)
    monkeypatch.setattr("sys.stderr", screen := Screen(terminal))
    return screen


def test_a_long_call_names_its_step_and_then_clears_the_line(monkeypatch):
    screen = watch(monkeypatch, delay=0)
    with progress("a study", total=4) as task:
        task.advance()
        assert attempt(60, lambda: screen.shows("a study: an integral:  25%"), "an integral")
    assert screen.getvalue().split("\r")[-2].isspace()


@pytest.mark.parametrize(
    ("delay", "terminal", "shown", "threads"),
    [(600, True, None, 1), (0, False, None, 0), (0, True, False, 0)],
    ids=["quick", "piped", "turned off"],
)
def test_nothing_is_printed(monkeypatch, delay, terminal, shown, threads):
    screen, before = watch(monkeypatch, delay, terminal), set(threading.enumerate())
    with progress("outer", shown=shown), progress("inner"):
        assert len(set(threading.enumerate()) - before) == threads
    assert screen.getvalue() == ""
    assert set(threading.enumerate()) <= before


def test_an_error_ends_the_task(monkeypatch):
    screen = watch(monkeypatch, delay=0)
    with pytest.raises(ZeroDivisionError), progress("first"):
        _ = 1 / 0
    with progress("second"):
        assert screen.shows("\rsecond [")
