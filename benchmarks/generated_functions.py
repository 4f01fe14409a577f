"""Seeded random densities, and the truth about them by routes that mellinsym has no part in.

Each factor declares how it behaves at 0, at infinity and off the real axis. All terms are positive,
so nothing cancels, and the strip and the decay follow from those. Numbers come from SciPy.
"""

import random
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add, mul

import numpy as np
import sympy as sp
from scipy.integrate import tanhsinh
from sympy import Rational, oo, pi

x = sp.Symbol("x", positive=True)
HALF = Rational(1, 2)
SCALES = [HALF, Rational(2, 3), sp.S(1), sp.S(1), Rational(3, 2), sp.S(2), sp.S(3)]
POWERS = [-HALF, Rational(-1, 4), 0, 0, 0, Rational(1, 3), HALF, 1, 1, Rational(3, 2), 2, 3]
SHAPES = ["smooth", "smooth", "shifted", "cut above", "cut below", "cut twice", "kink", "cap"]


@dataclass(frozen=True)
class Smooth:
    """Like x**start at 0 and x**-fall at oo, up to logarithms, and so for |arg x| < angle."""

    expr: sp.Expr
    start: sp.Expr = sp.S.Zero
    fall: sp.Expr = sp.S.Zero
    angle: sp.Expr = oo

    def __mul__(self, other):
        orders = self.start + other.start, self.fall + other.fall
        return Smooth(self.expr * other.expr, *orders, min(self.angle, other.angle))

    def __add__(self, other):
        orders = min(self.start, other.start), min(self.fall, other.fall)
        return Smooth(self.expr + other.expr, *orders, min(self.angle, other.angle))


def falling(rng):
    u, q = rng.choice(SCALES) * x, rng.choice([HALF, 1, 1, Rational(3, 2), 2])
    m, order = rng.choice([3, Rational(7, 2), 4, 6]), rng.choice([0, Rational(1, 3), 1])
    return rng.choice(
        [
            Smooth(sp.exp(-u), fall=oo, angle=pi / 2),
            Smooth(sp.exp(-(u**q)), fall=oo, angle=pi / (2 * q)),
            Smooth((1 + u) ** -m, fall=m, angle=pi),
            Smooth((1 + u**2) ** (-m * HALF), fall=m, angle=pi / 2),
            Smooth(sp.erfc(u), fall=oo, angle=pi / 4),
            Smooth(x**order * sp.besselk(order, u), fall=oo, angle=pi / 2),
            Smooth(1 / (1 + sp.exp(u)), fall=oo, angle=pi / 2),
            Smooth(sp.exp(-(sp.log(u) ** 2)), start=oo, fall=oo),
        ]
    )


def gentle(rng):
    u = rng.choice(SCALES) * x
    return rng.choice(
        [
            Smooth(sp.log(1 + u), start=1, angle=pi),
            Smooth(1 + sp.log(x) ** 2),
            Smooth(sp.erf(u), start=1, angle=pi / 4),
            Smooth(1 - sp.exp(-u), start=1, angle=pi / 2),
            Smooth(sp.exp(-1 / u), start=oo, angle=pi / 2),
            Smooth(1 / (1 + u), fall=1, angle=pi),
            Smooth(sp.sqrt(1 + u), fall=-HALF, angle=pi),
            Smooth(sp.exp(-u) * sp.besseli(0, u), fall=HALF, angle=pi / 2),
        ]
    )


def term(rng):
    power = sp.S(rng.choice(POWERS))
    extras = [rng.choice([gentle, gentle, falling])(rng) for _ in range(rng.choice([0, 1, 1]))]
    made = reduce(mul, [Smooth(rng.randint(1, 3) * x**power, power, -power), falling(rng), *extras])
    return made if made.fall >= 2 else term(rng)  # so that it has mass, and its survival a norm


@dataclass(frozen=True)
class Case:
    """The function `typed`. In x - shift, it is each of `formulas` between two of `ends`."""

    typed: sp.Expr
    formulas: tuple
    ends: tuple
    shift: sp.Expr
    smooth: Smooth
    roughness: sp.Expr
    """The least order of a singularity inside (0, oo): 0 for a jump, 1 for a kink."""

    @property
    def strip(self):
        reaches_zero = self.shift == self.ends[0] == 0
        return (
            -self.smooth.start if reaches_zero else -oo,
            self.smooth.fall if self.ends[-1] == oo else oo,
        )

    def values(self, points):
        conditions = [(a < points - self.shift) & (points - self.shift < b) for a, b in self._spans]
        return np.piecewise(
            points - float(self.shift), conditions, [*map(_numeric, self.formulas), 0]
        )

    def transform(self, z):
        """The values, and the integral of the integrand's modulus."""
        return tuple(
            self._integral(self.formulas, lambda f, at, w: f * at ** (w - 1), w)
            for w in (z, z.real)
        )

    def square_norm(self, order, power):
        """∫ (D**order f)² x**power dx."""
        start = self.strip[0]
        if self.roughness <= order - HALF or -2 * (start + order) + power <= -1:
            return np.inf
        derivatives = [_without_overflow(formula).diff(x, order) for formula in self.formulas]
        return self._integral(derivatives, lambda f, at: (f * at ** (power / 2)) ** 2)

    def survival_norm(self):
        def survival(ys):
            pairs = zip(map(_numeric, self.formulas), self._spans, strict=True)
            return sum(_quadrature(f, np.clip(ys, a, b), b, atol=1e-14) for f, (a, b) in pairs)

        below = float(self.shift + self.ends[0]) * survival(np.zeros(1))[0] ** 2
        return below + sum(_quadrature(lambda y: survival(y) ** 2, *span) for span in self._spans)

    @property
    def _spans(self):
        return list(pairwise(map(float, self.ends)))

    def _integral(self, formulas, integrand, *args):
        shift = float(self.shift)
        return sum(
            _quadrature(lambda y, *w, f=f: integrand(f(y.real), y.real + shift, *w), *span, args)
            for f, span in zip(map(_numeric, formulas), self._spans, strict=True)
        )


def _without_overflow(formula):
    """1/(exp(u) + 1) in terms of exp(-u): its derivative's NaN would take a whole sum with it."""
    growing = [e for e in formula.atoms(sp.exp) if formula.has(1 / (e + 1))]
    return formula.xreplace({1 / (e + 1): 1 / e / (1 + 1 / e) for e in growing})


def _numeric(formula):
    """I(u) as exp(u) times SciPy's scaled form, since it overflows where exp(-u)·I(u) matters."""
    scaled = formula.replace(sp.besseli, lambda order, u: sp.Function(f"i{order}e")(u) * sp.exp(u))
    if formula.has(sp.besseli):
        scaled = sp.powsimp(sp.expand_mul(scaled), combine="exp")
    return sp.lambdify(x, scaled, "scipy")


def _quadrature(function, lower, upper, args=(), atol=1e-200):
    """In log x, where powers at the ends become exponentials."""

    def integrand(logs, *rest):
        points = np.exp(logs.real)
        return np.nan_to_num(function(points, *rest) * points, posinf=0, neginf=0)

    with np.errstate(all="ignore"):
        low, high = np.log(lower), np.log(upper)
        cuts = [np.clip(cut, low, high) for cut in (-300, -30, -3, 0, 3, 30, 300)]
        parts = [
            tanhsinh(integrand, a, b, args=args, rtol=1e-13, atol=atol, minlevel=4).integral
            for a, b in pairwise(cuts)
        ]
    return np.nansum(parts, axis=0)  # NaN marks an interval that is one rounding wide


def case(seed, index):
    """The `index`-th function of a seed; it does not depend on how many others are drawn."""
    rng = random.Random(f"{seed} {index}")
    smooth = reduce(add, [term(rng) for _ in range(rng.choice([1, 1, 1, 2]))])
    f, a, shape = smooth.expr, rng.choice(SCALES), SHAPES[index % len(SHAPES)]
    b = a + rng.choice(SCALES)

    def made(typed, ends, roughness, formulas=(f,), shift=sp.S.Zero):
        return Case(typed, formulas, ends, shift, smooth, sp.S(roughness))

    match shape:
        case "smooth":
            return made(f, (0, oo), oo)
        case "shifted":
            typed = sp.Piecewise((f.subs(x, x - a), x > a), (0, True))
            return made(typed, (0, oo), smooth.start, shift=a)
        case "cut above":
            return made(sp.Piecewise((f, x < b), (0, True)), (0, b), 0)
        case "cut below":
            return made(f * sp.Heaviside(x - a), (a, oo), 0)
        case "cut twice":
            return made(sp.Piecewise((f, (x > a) & (x < b)), (0, True)), (a, b), 0)
        case "kink":
            halves = f * sp.exp(x - a), f * sp.exp(a - x)
            smooth *= Smooth(1, fall=oo)
            return made(f * sp.exp(-abs(x - a)), (0, a, oo), 1, halves)
        case "cap":
            smooth *= Smooth(1, start=1)
            return made(f * sp.Min(x, a), (0, a, oo), 1, (f * x, f * a))
