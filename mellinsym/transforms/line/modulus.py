"""|M(c + 2πit)|² as a real expression in t, by the reflection and recurrence formulas."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import sympy as sp

from mellinsym.abc import t, z
from mellinsym.symbolic import cached, opened, safely
from mellinsym.transforms.summands import (
    Summand,
    at_lowest_gammas,
    collected,
    linear,
    summands,
    whole_steps,
)

_HEIGHT = 2 * sp.pi * t
# Each as a power of the sine times a power of the cosine.
_CIRCULAR = {sp.sin: (1, 0), sp.cos: (0, 1), sp.tan: (1, -1), sp.cot: (-1, 1)}
_Gamma = tuple[sp.Expr, sp.Expr]
"""The real and imaginary parts of a gamma function's argument."""


class Abs(sp.Abs):
    """SymPy's ``Abs``, which would turn itself into the root of a product of conjugates.

    It keeps the name, because SymPy's printers go by that.
    """

    @classmethod
    def eval(cls, argument: sp.Expr) -> sp.Expr | None:
        return None if argument.has(sp.I) else sp.Abs(argument)


@cached
def modulus_squared(expr: sp.Expr, c: sp.Expr) -> sp.Expr:
    """|expr|² on z = c + 2πit, for a transform that is real on the real axis.

    ``Abs(...)**2`` remains only around a factor that has no elementary modulus.

    >>> modulus_squared(sp.gamma(z), sp.S.Half), modulus_squared(2 / (z + 1), sp.S.One)
    (pi/cosh(2*pi**2*t), 1/(pi**2*t**2 + 1))
    """
    plain, result = sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and not base.is_polynomial(z):
            result *= _of_sum(terms_of(base), c) ** exponent
        else:
            plain *= factor
    return sp.powsimp(result * _of_sum(terms_of(plain), c), combine="exp")


def terms_of(transform: sp.Expr) -> list[Summand]:
    """The summands, with those added up that differ only by a rational function."""
    return collected(summands(transform))


def _of_sum(terms: list[Summand], c: sp.Expr) -> sp.Expr:
    if len(terms) < 2:
        return _of_product(terms[0], c) if terms else sp.S.Zero
    common, parts = _common_factor(terms)
    if any(part.gammas or not powers_of_lines(part.other) for part in parts):
        whole = sp.Add(*(part.expr for part in parts))
        return _of_product(common, c) * Abs(_on_line(whole, c)) ** 2
    waves = [_Wave(part, c) for part in parts]
    total = sp.Add(
        *(wave.times_conjugate(wave) for wave in waves),
        *(2 * first.times_conjugate(second) for first, second in combinations(waves, 2)),
    )
    return _of_product(common, c) * sp.factor_terms(total)


def _common_factor(terms: list[Summand]) -> tuple[Summand, list[Summand]]:
    """What the terms share, with their common denominator; and what is left of each."""
    terms = list(at_lowest_gammas(terms))
    denominators = Counter[sp.Expr]()
    for term in terms:
        powers = sp.denom(sp.factor(term.rational)).as_powers_dict()
        denominators |= Counter({base: count for base, count in powers.items() if base.has(z)})
    denominator = sp.Mul(*(base**count for base, count in denominators.items()))
    shared = {
        name: getattr(terms[0], name)
        for name in ("gaussian", "gammas", "other")
        if all(getattr(term, name) == getattr(terms[0], name) for term in terms)
    }
    neutral = {name: getattr(Summand(), name) for name in shared}
    parts = [
        replace(part, rational=sp.cancel(part.rational * denominator), **neutral) for part in terms
    ]
    return Summand(rational=1 / denominator, **shared), parts


def powers_of_lines(other: sp.Expr) -> bool:
    """Whether it is a product of factors (slope·z + offset)**power."""
    factors = (factor.as_base_exp() for factor in sp.Mul.make_args(other))
    return all(linear(base) and not exponent.has(z) for base, exponent in factors)


class _Wave:
    """A summand without special functions, as size·(real + i·imaginary)·exp(i·phase)."""

    def __init__(self, term: Summand, c: sp.Expr) -> None:
        self.real, self.imaginary = _parts(term.rational, c)
        self.size = term.coefficient * term.base**c * sp.exp(term.gaussian * (c**2 - _HEIGHT**2))
        self.base, self.phase = term.base, 2 * term.gaussian * c * _HEIGHT
        for base, exponent in term.other.as_powers_dict().items():
            real, imaginary = _parts(base, c)  # real > 0, or the line would cross the branch cut
            self.size *= (real**2 + imaginary**2) ** (exponent / 2)
            self.phase += exponent * sp.atan(imaginary / real)

    def times_conjugate(self, other: "_Wave") -> sp.Expr:
        """The real part of this term times the other's conjugate."""
        angle = sp.factor_terms(_HEIGHT * sp.log(self.base / other.base) + self.phase - other.phase)
        even = sp.expand_mul(self.real * other.real + self.imaginary * other.imaginary)
        odd = sp.expand_mul(self.imaginary * other.real - self.real * other.imaginary)
        return sp.powsimp(self.size * other.size) * (even * sp.cos(angle) - odd * sp.sin(angle))


def _of_product(term: Summand, c: sp.Expr) -> sp.Expr:
    size = term.coefficient**2 * term.base ** (2 * c)
    size *= sp.exp(2 * term.gaussian * c**2) * sp.exp(-2 * term.gaussian * _HEIGHT**2)
    gammas = Counter[_Gamma]()
    for argument, count in term.gammas.items():
        real, imaginary = _parts(argument, c)
        gammas[real, -imaginary if imaginary.could_extract_minus_sign() else imaginary] += count
    factors = (*sp.Mul.make_args(sp.factor(term.rational)), *sp.Mul.make_args(term.other))
    return size * _of_gammas(gammas) * sp.Mul(*(_of_factor(factor, c) for factor in factors))


def _of_factor(factor: sp.Expr, c: sp.Expr) -> sp.Expr:
    base, exponent = factor.as_base_exp()
    if not factor.has(z):
        return factor**2
    if exponent.has(z):
        return Abs(_on_line(factor, c)) ** 2
    if base.is_polynomial(z):
        content, rest = _squares(*_parts(base, c)).as_coeff_Mul()
        return sp.sqrt(content) ** (2 * exponent) * rest**exponent
    if base.func in _CIRCULAR and linear(base.args[0]):
        real, imaginary = _parts(base.args[0], c)
        above, below = _CIRCULAR[base.func]
        sine, cosine = _of_sine(real, imaginary), _of_sine(real + sp.pi / 2, imaginary)
        return (sine**above * cosine**below) ** exponent
    return Abs(_on_line(base, c)) ** (2 * exponent)


def _of_sine(real: sp.Expr, imaginary: sp.Expr) -> sp.Expr:
    if sp.cos(real) == 0:
        return sp.cosh(imaginary) ** 2
    return sp.sin(real) ** 2 + sp.sinh(imaginary) ** 2


def _of_gammas(gammas: Counter[_Gamma]) -> sp.Expr:
    """Π |Γ(a + iy)|**(2·count)."""
    for (a, y), count in gammas.items():
        if count and (found := _elementary(a, y, count, gammas)):
            value, used = found
            rest = gammas.copy()
            rest.subtract(used)
            return value * _of_gammas(rest)
    return sp.Mul(*(Abs(sp.gamma(a + sp.I * y)) ** (2 * n) for (a, y), n in gammas.items()))


def _elementary(
    a: sp.Expr, y: sp.Expr, count: int, gammas: Counter[_Gamma]
) -> tuple[sp.Expr, dict[_Gamma, int]] | None:
    """An elementary factor that takes in Γ(a + iy), and the gamma functions that it stands for."""
    sign = 1 if count > 0 else -1
    for (b, height), other in gammas.items():
        if height != y or b == a or not other:
            continue
        if other * count < 0 and (ratio := _recurrence(a, b, y)):
            return ratio**sign, {(a, y): sign, (b, y): -sign}
        if other * count > 0 and not (2 * a).is_Integer and (ratio := _recurrence(b, 1 - a, y)):
            reflected = sp.pi**2 / _of_sine(sp.pi * a, sp.pi * y)
            return (reflected * ratio) ** sign, {(a, y): sign, (b, y): sign}
    for start, value in (
        (sp.S.One, sp.pi * y / sp.sinh(sp.pi * y)),
        (sp.S.Half, sp.pi / sp.cosh(sp.pi * y)),
    ):
        if ratio := _recurrence(a, start, y):
            return (value * ratio) ** count, {(a, y): count}
    return None


def _recurrence(a: sp.Expr, b: sp.Expr, y: sp.Expr) -> sp.Expr | None:
    """|Γ(a + iy)/Γ(b + iy)|², if a - b is a small integer."""
    if (steps := whole_steps(opened(b), opened(a))) is None:
        return None
    between = sp.Mul(*(_squares(b + j, y) for j in range(min(0, steps), max(0, steps))))
    return between if steps > 0 else 1 / between


def _squares(real: sp.Expr, imaginary: sp.Expr) -> sp.Expr:
    """real² + imaginary², with its numerical content in front so that equal factors cancel."""
    real = -real if real.could_extract_minus_sign() else real
    return sp.factor_terms(real**2 + imaginary**2, clear=True)


def _parts(polynomial: sp.Expr, c: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The real and imaginary parts of a real polynomial in z, on the line."""
    real = imaginary = sp.S.Zero
    for coefficient in sp.Poly(polynomial, z).all_coeffs():
        real, imaginary = (
            real * c - imaginary * _HEIGHT + coefficient,
            real * _HEIGHT + imaginary * c,
        )
    return safely(sp.Tuple, *(sp.expand_mul(opened(part)) for part in (real, imaginary))).args


def _on_line(expr: sp.Expr, c: sp.Expr) -> sp.Expr:
    return expr.xreplace({z: c + sp.I * _HEIGHT})
