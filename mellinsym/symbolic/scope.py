"""The one boundary between what a user typed and what SymPy can safely work on."""

import re
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import sympy as sp

from mellinsym.abc import t, x, z
from mellinsym.symbolic.exact_numbers import plainest, sealed
from mellinsym.symbolic.regions.parameters import Region

Thing = TypeVar("Thing")

_VARIABLES = frozenset({x, z, t})
_MEANINGS = {
    "x": "the argument of the density",
    "z": "the argument of the transform",
    "t": "the frequency",
    "k": "the cut-off",
    "n": "the sample size",
}


class Scope:
    """A derivation's own view of `things`, whose parameters meet the conditions `given`.

    Inside, a symbol without assumptions, or given as positive, is positive, and a constant that may
    end up in an exponent is sealed. A thing is an expression, a law or anything else with ``subs``
    and ``free_symbols``, or a tuple, list, dict or dataclass of things.

    >>> a = sp.Symbol("a")
    >>> scope = Scope(sp.sqrt(a**2), sp.Rational("0.123456789"))
    >>> root, power = scope.inside
    >>> scope.region.assume(root - 2)
    True
    >>> scope.outside(root + power), scope.assumed
    (a + 123456789/1000000000, (a > 2,))

    Attributes
    ----------
    inside
        The things, as the derivation should see them.
    region
        The region for the derivation to work in.
    """

    def __init__(self, *things: Any, given: Iterable[sp.Basic] = ()) -> None:
        given = tuple(given)
        strict = (c for c in given if isinstance(c, sp.StrictGreaterThan | sp.StrictLessThan))
        positive = {condition.gts for condition in strict if condition.lts == 0}
        self._stand_ins = {
            symbol: sp.Dummy(symbol.name, **symbol.assumptions0 | {"positive": True})
            for symbol in sorted(parameters_of(things, given), key=str)
            if symbol.is_positive is None and (symbol.is_real is None or symbol in positive)
        }
        self.region = Region.of(self.enter(given))
        self._given = self.region.copy()
        self.inside: tuple[Any, ...] = tuple(map(self.enter, things))

    def enter(self, thing: Thing) -> Thing:
        """One more thing in the same parameters, as the derivation should see it."""
        renamed = mapped(thing, lambda leaf: _renamed(leaf, self._stand_ins))
        return sealed(renamed) if _is_constant(renamed) else renamed

    def outside(self, result: Thing) -> Thing:
        """A result in the user's own symbols, with its constants unsealed where that is safe."""

        originals = {stand_in: symbol for symbol, stand_in in self._stand_ins.items()}

        def restored(leaf: Any) -> Any:
            leaf = _renamed(leaf, originals)
            return plainest(leaf) if _is_constant(leaf) else leaf

        return mapped(result, restored)

    def worded(self, message: str) -> str:
        """A message with the user's names for the parameters."""
        for symbol, stand_in in self._stand_ins.items():
            message = re.sub(rf"\b{re.escape(str(stand_in))}\b", symbol.name, message)
        return message

    @property
    def assumed(self) -> tuple[sp.Basic, ...]:
        """What the derivation has assumed beyond what was given, in the user's symbols."""
        return self.outside(self.region.beyond(self._given))

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """All that a result rests on: positive symbols, what was given and what was assumed."""
        positive = (symbol > 0 for symbol in self._stand_ins)
        return (*positive, *self.outside(self._given.conditions), *self.assumed)


def parameters_of(*things: Any) -> set[sp.Symbol]:
    """The symbols in `things`, other than the variables x, z and t."""
    found: set[sp.Symbol] = set()

    def note(leaf: Any) -> Any:
        found.update(leaf.free_symbols)
        return leaf

    mapped(things, note)
    return found - _VARIABLES


def require_free_names(symbols: Iterable[sp.Symbol], reserved: str = "xztkn") -> None:
    """Refuse a parameter that has the name of one of the `reserved` symbols of ``abc``.

    >>> require_free_names(sp.symbols("k theta"), "xz")
    >>> require_free_names(sp.symbols("k theta"))
    Traceback (most recent call last):
    ValueError: The name k is reserved for the cut-off: give that parameter another.
    """
    for name in sorted({symbol.name for symbol in symbols} & set(reserved)):
        raise ValueError(
            f"The name {name} is reserved for {_MEANINGS[name]}: give that parameter another."
        )


def _is_constant(thing: Any) -> bool:
    return isinstance(thing, sp.Expr) and not thing.free_symbols & _VARIABLES


def _renamed(leaf: Any, renaming: dict[sp.Symbol, sp.Symbol]) -> Any:
    if not renaming or not leaf.free_symbols & renaming.keys():
        return leaf
    return leaf.xreplace(renaming) if isinstance(leaf, sp.Basic) else leaf.subs(renaming)


def mapped(thing: Any, function: Callable[[Any], Any]) -> Any:
    """`thing` with `function` applied to each part that holds symbols of its own."""
    if isinstance(thing, type):
        return thing
    if hasattr(thing, "free_symbols") and hasattr(thing, "subs"):
        return function(thing)
    if isinstance(thing, dict):
        return dict(mapped(item, function) for item in thing.items())
    if isinstance(thing, tuple | list):
        parts = [mapped(part, function) for part in thing]
        return type(thing)(*parts) if hasattr(thing, "_fields") else type(thing)(parts)
    if is_dataclass(thing):
        old = {field.name: getattr(thing, field.name) for field in fields(thing) if field.init}
        new = {name: mapped(value, function) for name, value in old.items()}
        return thing if all(new[name] is old[name] for name in old) else replace(thing, **new)  # type: ignore[type-var]
    return thing
