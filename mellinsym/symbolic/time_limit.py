"""A bound on the time of a SymPy call that works in notebooks, in threads and on Windows.

The limit is on processor time, so that a busy machine gives the answers of an idle one. Running
out of it is an outcome of its own: it is recorded, for results to report and for caches to avoid.
"""

import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

import flint
import mpmath

from mellinsym.numerics import progress

Result = TypeVar("Result")

_POLL_SECONDS = 0.02  # also between interruptions, since library code may swallow one
_IDLE_POLLS = 5  # after which the watchdog's thread ends

_records: ContextVar[tuple[list[str], ...]] = ContextVar("timeout_records", default=())


@contextmanager
def timeouts() -> Iterator[list[str]]:
    """Collect a sentence for each task that runs out of time within the block.

    >>> with timeouts() as expired:
    ...     attempt(0.01, lambda: sum(1 for _ in iter(int, 1)), "counting")
    >>> expired
    ['counting ran out of its 0.01 s']
    """
    record: list[str] = []
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


def report_timeouts(sentences: Iterable[str]) -> None:
    """Enter time-outs in every open record, as when a result that rests on them is used again."""
    for sentence in sentences:
        for record in _records.get():
            if sentence not in record:
                record.append(sentence)


def _processor_clock() -> Callable[[], float]:
    """The calling thread's processor time, as another thread can read it."""
    if hasattr(time, "pthread_getcpuclockid"):
        return partial(time.clock_gettime, time.pthread_getcpuclockid(threading.get_ident()))
    return time.process_time


class _Watchdog:
    """One thread for all limits, since starting one costs as much as a short step."""

    def __init__(self) -> None:
        self.lock, self.awake = threading.Lock(), False
        self.limits: dict[type[BaseException], tuple[int, Callable[[], float], float]] = {}

    def add(self, expired: type[BaseException], seconds: float) -> None:
        """Raise `expired` in this thread from `seconds` on, until it is taken out of `limits`."""
        clock = _processor_clock()
        with self.lock:
            self.limits[expired] = threading.get_ident(), clock, clock() + seconds
            if not self.awake:
                threading.Thread(target=self._watch, daemon=True).start()
                self.awake = True

    def _watch(self) -> None:
        interrupt, idle = ctypes.pythonapi.PyThreadState_SetAsyncExc, 0
        while True:
            time.sleep(_POLL_SECONDS)
            with self.lock:
                for expired, (thread, clock, end) in reversed(self.limits.copy().items()):
                    if clock() > end:  # the outermost comes last, and so prevails
                        interrupt(ctypes.c_ulong(thread), ctypes.py_object(expired))
                if (idle := 0 if self.limits else idle + 1) > _IDLE_POLLS:
                    self.awake = False
                    return


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):  # a child inherits the limits, but not the thread
    os.register_at_fork(after_in_child=partial(_Watchdog.__init__, _watchdog))


def attempt(seconds: float, function: Callable[[], Result], task: str = "SymPy") -> Result | None:
    """`function()`, or None if it takes more than `seconds`; `timeouts` then names the `task`.

    A watchdog thread raises an exception inside the calling thread, so nothing keeps running
    afterwards and the call itself is not slowed down.
    """

    class Expired(BaseException):
        """Not an Exception, which SymPy would catch; local, so that attempts can nest."""

    precisions = mpmath.mp.prec, flint.ctx.prec
    with progress(task):
        try:
            try:
                _watchdog.add(Expired, seconds)
                return function()
            finally:
                _watchdog.limits.pop(Expired, None)
                with _watchdog.lock:  # a watchdog that saw the limit delivers before this is passed
                    pass
        except Expired:
            mpmath.mp.prec, flint.ctx.prec = precisions  # the call had no chance to restore them
            report_timeouts([f"{task} ran out of its {seconds:g} s"])
            return None
        finally:
            _watchdog.limits.pop(Expired, None)
