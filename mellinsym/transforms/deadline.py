"""A bound on the time of a SymPy call that works in notebooks, in threads and on Windows."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

import mpmath

Result = TypeVar("Result")

_RETRY_SECONDS = 0.05


def attempt(seconds: float, function: Callable[[], Result]) -> Result | None:
    """`function()`, or None if it takes longer than `seconds`.

    A watchdog thread raises an exception inside the calling thread, so nothing keeps running
    afterwards and the call itself is not slowed down.
    """

    class Expired(BaseException):
        """Not an Exception, which SymPy would catch; local, so that attempts can nest."""

    caller = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    finished, firing = threading.Event(), threading.Lock()
    running = True
    precision = mpmath.mp.prec

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            with firing:
                if running:
                    interrupt(caller, ctypes.py_object(Expired))
            wait = _RETRY_SECONDS

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            return function()
        finally:
            running = False
            with firing:  # a watchdog that saw `running` delivers before this is passed
                pass
    except Expired:
        mpmath.mp.prec = precision  # SymPy may have been stopped before it could restore this
        return None
    finally:
        running = False
        finished.set()
