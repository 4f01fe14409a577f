"""Sums of waves of one size, as functions on the torus that their phases fill."""

from collections.abc import Iterator
from math import lcm
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.errors import AssumptionError
from mellinsym.symbolic import expanded_logs
from mellinsym.transforms.line.decay.terms import CONSTANT, LINEAR, Growth, Wave

_MAX_POINTS = 2**22


def least_modulus(waves: list[Wave]) -> float:
    """A number that |Σ amplitude·exp(i·phase)| never falls below; 0 if none is found.

    No wave need outweigh the others: those that are in step, as 2**it and 4**it are, may be unable
    to cancel.
    """
    sizes = [abs(float(wave.amplitude)) for wave in waves]
    if (margin := 2 * max(sizes) - sum(sizes)) > 0 or len(waves) < 3:
        return max(margin, 0)
    for (values,), _ in on_torus([waves], filled=False):
        # Between grid points it falls by no more than the steps to the neighbours.
        steps = sum(abs(values - np.roll(values, 1, axis)).max() for axis in range(values.ndim))
        if (lowest := abs(values).min()) > steps:
            return lowest - steps
        if lowest < steps * (values.size / _MAX_POINTS) ** (1 / values.ndim):
            break  # nor would the finest grid do
    return 0


def beat(first: Wave, second: Wave) -> Growth:
    """How fast one wave turns against another."""
    return (first.phase - second.phase).without(CONSTANT)


def on_torus(
    sums: list[list[Wave]], filled: bool = True
) -> Iterator[tuple[list[Any], list[sp.Expr]]]:
    """Each sum, over its first wave's turning, on ever finer grids of a torus.

    Unless it has to be `filled` by t, as for a mean, it only holds all the values.
    """
    waves = [wave for waves in sums for wave in waves]
    if sp.Tuple(*(part for w in waves for part in (w.amplitude, *w.phase.values()))).free_symbols:
        raise AssumptionError("The mean of these waves has no closed form: give numbers.")
    beats = [beat(wave, waves[0]) for waves in sums for wave in waves]
    orders, basis = _lattice(beats, filled)
    size = 8 * abs(orders).max(axis=0)
    while size.prod() <= _MAX_POINTS:
        angles = np.meshgrid(
            *(2 * np.pi * np.arange(n) / n for n in size), indexing="ij", sparse=True
        )
        values = (
            float(wave.amplitude)
            * np.exp(1j * (float(wave.phase[CONSTANT]) + sum(map(np.multiply, order, angles))))
            for wave, order in zip(waves, orders, strict=True)
        )
        yield [sum(next(values) for _ in part) for part in sums], basis
        size = 2 * size


def _lattice(beats: list[Growth], filled: bool) -> tuple[Any, list[sp.Expr]]:
    """Whole numbers that give each beat from independent ones, and the frequencies of those."""
    parts = [
        {(m, atom): share for m, value in each.items() for atom, share in _atoms(value).items()}
        for each in beats
    ]
    keys = list(dict.fromkeys(key for part in parts for key in part))
    reduced, pivots = sp.Matrix([[part.get(key, 0) for part in parts] for key in keys]).rref()
    # The logarithms of the primes and 1 are independent over the rationals.
    plain = all(a == 1 or (a.func == sp.log and a.args[0].is_prime) for _, a in keys)
    if filled and len(pivots) > 1 and not plain:
        raise AssumptionError("Whether the waves of the transforms are in step is undecided.")
    rows = [reduced.row(index) for index in range(len(pivots))]
    units = [lcm(*(entry.q for entry in row)) for row in rows]
    orders = np.array([list(row * unit) for row, unit in zip(rows, units, strict=True)], int).T
    return orders, [beats[p][LINEAR] / unit for p, unit in zip(pivots, units, strict=True)]


def _atoms(frequency: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """The multiple of each independent constant in it, with logarithms split down to primes."""
    plain = sp.expand_log(expanded_logs(frequency / sp.pi), factor=True)
    return sp.expand_mul(plain).as_coefficients_dict()
