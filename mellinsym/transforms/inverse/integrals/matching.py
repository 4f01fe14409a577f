"""Finding a ratio of gammas in the table, up to whole steps of each gamma.

An entry's parameters are first solved for modulo 1. Then they are moved by whole numbers until the
ratio is the entry's kernel times as simple a rational function as can be.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import ceil, inf
from operator import add, sub
from typing import NamedTuple

from sympy import Expr

from mellinsym.transforms.inverse.integrals.contour import Line
from mellinsym.transforms.inverse.integrals.ratio import Gamma, Ratio, lattice, runs
from mellinsym.transforms.inverse.integrals.table import UNKNOWNS, Entry

_MAX_MOVES = 64  # changes of direction in the search
_MAX_SEARCHES = 2  # from the best starts, since an entry's symmetries give it many
_KINDS = tuple(product((1, -1), (1, -1)))  # of gamma: its side, and the sign of its power


class Cost(NamedTuple):
    """What stands between a ratio and an entry, the gravest first."""

    pinched: int
    """Poles of two gammas that meet from opposite sides, so that no contour separates them."""
    poles: int
    effort: int
    """The degree of the polynomial, plus the poles on the wrong side of the line."""
    degree: int


class Match(NamedTuple):
    """An entry with values for its parameters, the shift of s first."""

    cost: Cost
    entry: Entry
    values: tuple[Expr, ...]
    mirrored: bool
    """Whether the entry fits the ratio at -z."""

    @property
    def gammas(self) -> Counter[Gamma]:
        found: Counter[Gamma] = Counter()
        for slot in _slots(self.entry):
            found[Gamma(slot.side, slot.at(self.values))] += slot.power
        return found


class _Slot(NamedTuple):
    """A gamma of an entry, with the offset constant + weights·values."""

    side: int
    power: int
    constant: Expr
    weights: tuple[int, ...]
    last: int
    """The index of the last value that it depends on."""

    def at(self, values: Sequence[Expr]) -> Expr:
        terms = zip(self.weights, values, strict=False)
        return sum((value if n == 1 else value * n for n, value in terms if n), self.constant)


@cache
def _slots(entry: Entry) -> tuple[_Slot, ...]:
    used = [u for u in UNKNOWNS[1:] if any(offset.has(u) for *_, offset in entry.gammas)]
    slots = []
    for side, power, offset in entry.gammas:
        weights = (side, *(int(offset.coeff(unknown)) for unknown in used))
        last = max(index for index, weight in enumerate(weights) if weight)
        slots.append(_Slot(side, power, offset.as_coeff_Add()[0], weights, last))
    return tuple(slots)


@cache
def _shape(entry: Entry) -> tuple[int, ...]:
    return tuple(sum(gamma[:2] == kind for gamma in entry.gammas) for kind in _KINDS)


def matches(ratio: Ratio, entries: Sequence[Entry], line: Line) -> list[Match]:
    """The best match of each of `entries` that fits, the cheapest first; or one that is ideal."""
    targets = [_Target(ratio, line, False), _Target(ratio.mirrored, line, True)]
    found = []
    for entry, target in product(entries, targets):
        if (match := target.best(entry)) is not None and not match.cost.pinched:
            # With a parameter for each gamma, an entry takes up all that any other could.
            if not any(match.cost) or (
                not match.cost.poles and len(match.values) == len(entry.gammas)
            ):
                return [match]
            found.append(match)
    return sorted(found, key=lambda match: match.cost)


class _Target:
    """A ratio, as the search sees it."""

    def __init__(self, ratio: Ratio, line: Line, mirrored: bool) -> None:
        self.mirrored, self.region = mirrored, line.region
        self.c, self.divisor = -line.c if mirrored else line.c, ratio.divisor
        # A pair for each pole, and one that special values of the parameters cancel.
        self.most_spare = (-ratio.factors).total() + 1
        self._reach: dict[Expr, float] = {}
        self.classes: Counter[tuple[int, int, Expr]] = Counter()
        self.shape = [0] * len(_KINDS)
        self.offsets: dict[tuple[int, int], list[Expr]] = {kind: [] for kind in _KINDS}
        for (side, offset), count in ratio.gammas.items():
            kind = side, 1 if count > 0 else -1
            self.classes[*kind, lattice(offset)[0]] += abs(count)
            self.shape[_KINDS.index(kind)] += abs(count)
            self.offsets[kind].append(offset)
        for pole, (side, power) in product(-ratio.factors, self.offsets):
            self.offsets[side, power].append(side * pole + int(power < 0))

    def best(self, entry: Entry) -> Match | None:
        # The gammas that an entry has to spare must cancel in pairs.
        left, under_left, right, under_right = counts = tuple(map(sub, _shape(entry), self.shape))
        if left != under_left or right != under_right or min(counts) < 0:
            return None
        if left + right > self.most_spare:
            return None
        slots, starts, spare = _slots(entry), [], dict(zip(_KINDS, counts, strict=True))
        for values in self._solutions(slots, spare):
            search = _Search(self, slots, values)
            starts.append((search.cost(search.places), search))
            if not any(starts[-1][0]):
                break
        starts.sort(key=lambda start: start[0])
        # Starts on the same lattices, as an entry's symmetries give them, lead to the same end.
        distinct = {search.starts: (cost, search) for cost, search in reversed(starts)}
        chosen = sorted(distinct.values(), key=lambda start: start[0])[:_MAX_SEARCHES]
        found = [search.improved(cost) for cost, search in chosen]
        cost, values = min(found, key=lambda pair: pair[0], default=(None, ()))
        return None if cost is None else Match(cost, entry, values, self.mirrored)

    def reach(self, start: Expr) -> float:
        """z + start on the line. Only costs rest on this trial value, not results."""
        if start not in self._reach:
            self._reach[start] = self.region.size(self.c + start)
        return self._reach[start]

    def _solutions(
        self,
        slots: tuple[_Slot, ...],
        spare: dict[tuple[int, int], int],
        values: tuple[Expr, ...] = (),
        missing: dict[tuple[int, int, Expr], int] | None = None,
    ) -> Iterator[tuple[Expr, ...]]:
        """Extend `values` in each way that gives the entry the ratio's gammas, modulo 1.

        `missing` counts the ratio's gammas that are not yet there, and those too many as negative.
        """
        index, missing, spare = len(values), dict(missing or self.classes), dict(spare)
        for slot in (slot for slot in slots if slot.last == index - 1):
            key = slot.side, slot.power, lattice(slot.at(values))[0]
            missing[key] = missing.get(key, 0) - 1
            spare[key[:2]] -= missing[key] < 0
            if spare[key[:2]] < 0:
                return
        if index == len(slots[0].weights):
            if all(n == missing.get((side, -k, e), 0) for (side, k, e), n in missing.items()):
                yield values
            return
        options = (
            (offset - slot.at(values)) * slot.weights[index]
            for slot in slots
            if slot.last == index and abs(slot.weights[index]) == 1
            for offset in self.offsets[slot.side, slot.power]
        )
        for option in dict.fromkeys(options):
            yield from self._solutions(slots, spare, (*values, option), missing)


class _Search:
    """An entry whose values are right modulo 1, to be moved by whole numbers."""

    def __init__(self, target: _Target, slots: tuple[_Slot, ...], values: tuple[Expr, ...]) -> None:
        self.slots, self.values = slots, values
        # The factor z + start + place at which each gamma's poles or zeros begin or end.
        offsets = (slot.at(values) if slot.side > 0 else 1 - slot.at(values) for slot in slots)
        self.starts, self.places = zip(*map(lattice, offsets), strict=True)
        changes: dict[Expr, list[tuple[int, int]]] = {start: [] for start in self.starts}
        for (start, place), change in target.divisor.items():
            changes.setdefault(start, []).append((place, change))
        self.lattices = [
            (steps, members, target.reach(start) if members else 0.0)
            for start, steps in changes.items()
            for members in [[i for i, other in enumerate(self.starts) if other == start]]
        ]

    def improved(self, cost: Cost) -> tuple[Cost, tuple[Expr, ...]]:
        """Move the values for as long as that lowers the cost."""
        places, values = list(self.places), self.values
        for _ in range(_MAX_MOVES):
            for move, steps in _moves(self.slots) if any(cost) else ():
                times = 0
                while (lower := self.cost(moved := list(map(add, places, steps)))) < cost:
                    cost, places, times = lower, moved, times + 1
                if times:
                    values = tuple(v + times * step for v, step in zip(values, move, strict=True))
                    break
            else:
                break
        return cost, values

    def cost(self, places: Sequence[int]) -> Cost:
        pinched = poles = degree = astray = 0
        for steps, members, reach in self.lattices:
            changes, wrong, ends = list(steps), {1: 0, -1: 0}, {1: inf, -1: inf}
            for index in members:
                (side, power, *_), place = self.slots[index], places[index]
                changes.append((place, side * power))
                wrong[side] += power * max(0, ceil(-(reach + place) * side - (side < 0)))
                ends[side] = min(ends[side], side * place if power > 0 else inf)
            pinched += int(max(0, -ends[1] - ends[-1]))
            astray += max(0, wrong[1]) + max(0, wrong[-1])
            for stretch, power in runs(changes):
                degree += len(stretch) * max(0, power)
                poles += len(stretch) * max(0, -power)
        return Cost(pinched, poles, degree + astray, degree)


@cache
def _moves(slots: tuple[_Slot, ...]) -> list[tuple[tuple[int, ...], list[int]]]:
    """Each change of the values by at most 1, and how it moves the places of the gammas."""
    moves = product((0, 1, -1), repeat=len(slots[0].weights))
    return [
        (move, [s.side * sum(w * m for w, m in zip(s.weights, move, strict=True)) for s in slots])
        for move in sorted(moves, key=lambda move: sum(map(abs, move)))[1:]
    ]
