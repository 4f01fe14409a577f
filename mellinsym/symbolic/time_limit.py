"""A bound on the time of a SymPy call that works in notebooks, in threads and on Windows.

The limit is on processor time, so that a busy machine gives the answers of an idle one. Running
out of it is an outcome of its own: it is recorded, for results to report and for caches to avoid.
"""

import ctypes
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

_RETRY_SECONDS = 0.02  # between interruptions, since library code may swallow one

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


def attempt(seconds: float, function: Callable[[], Result], task: str = "SymPy") -> Result | None:
    """`function()`, or None if it takes more than `seconds`; `timeouts` then names the `task`.

    A watchdog thread raises an exception inside the calling thread, so nothing keeps running
    afterwards and the call itself is not slowed down.
    """

    class Expired(BaseException):
        """Not an Exception, which SymPy would catch; local, so that attempts can nest."""

    caller = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    finished, firing = threading.Event(), threading.Lock()
    running, clock = True, _processor_clock()
    precisions, end = (mpmath.mp.prec, flint.ctx.prec), clock() + seconds

    def watch() -> None:
        left = seconds
        while not finished.wait(max(left, _RETRY_SECONDS)):
            with firing:
                if running and (left := end - clock()) <= 0:
                    interrupt(caller, ctypes.py_object(Expired))

    with progress(task):
        threading.Thread(target=watch, daemon=True).start()
        try:
            try:
                return function()
            finally:
                running = False
                with firing:  # a watchdog that saw `running` delivers before this is passed
                    pass
        except Expired:
            mpmath.mp.prec, flint.ctx.prec = precisions  # the call had no chance to restore them
            report_timeouts([f"{task} ran out of its {seconds:g} s"])
            return None
        finally:
            running = False
            finished.set()
