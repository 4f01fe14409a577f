"""The one place where SymPy expressions become numerical functions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.printing.pycode import MpmathPrinter

from mellinsym.precision import Context


@lru_cache(maxsize=1024)
def compile_mpmath(
    expr: sp.Expr, symbols: tuple[sp.Symbol, ...], mp: Context
) -> Callable[..., Any]:
    """`expr` as a scalar function that works at whatever precision `mp` has when it is called."""
    namespace = {name: getattr(mp, name) for name in dir(mp) if not name.startswith("_")}
    printer = MpmathPrinter({"fully_qualified_modules": False, "inline": True})
    return sp.lambdify(symbols, expr, [namespace], printer=printer, docstring_limit=0)
