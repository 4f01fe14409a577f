"""Quadratic functionals of a density under multiplicative measurement error.

Everything public is reached from here, as in ``ms.mellin`` or ``ms.estimate``. Each layer loads on
first use, so that the command line can answer ``--help`` without importing SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mellinsym import abc as abc
    from mellinsym.errors import *
    from mellinsym.estimation import *
    from mellinsym.functionals import *
    from mellinsym.laws import *
    from mellinsym.laws.families import *
    from mellinsym.studies import *
    from mellinsym.theory import *
    from mellinsym.transforms import *

__version__ = "0.1.0"

_LAYERS = (
    "errors",
    "transforms",
    "laws",
    "laws.families",
    "functionals",
    "theory",
    "estimation",
    "studies",
)


def _public_names() -> list[str]:
    return [name for layer in _LAYERS for name in import_module(f"mellinsym.{layer}").__all__]


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return _public_names()
    if name in ("abc", "cli", "display", "parsing", "plotting", "precision", *_LAYERS):
        return import_module(f"mellinsym.{name}")
    for layer in _LAYERS if not name.startswith("_") else ():
        module = import_module(f"mellinsym.{layer}")
        if name in module.__all__:
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'mellinsym' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(["abc", *_public_names()])
