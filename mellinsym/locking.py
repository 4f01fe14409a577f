"""One thread at a time in SymPy.

SymPy evaluates special functions by changing mpmath's global precision and changing it back. Two
threads doing that at once lose digits, and can leave the user's ``mp.dps`` altered.
"""

import threading
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LOCK = threading.RLock()


def exclusive(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run `function` while no other thread runs one that is marked so."""

    @wraps(function)
    def locked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with _LOCK:
            return function(*args, **kwargs)

    return locked


class derived_property(cached_property[Result]):
    """An exclusive ``cached_property``. Python 3.11's own lock must be taken second."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with _LOCK:
            return super().__get__(instance, owner)
