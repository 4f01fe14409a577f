"""Users' numbers as exact SymPy objects, and the constructors that are safe for any number.

Numbers are sealed where they enter, by `exact`, `exact_exponent` and `Scope`, and `Scope` opens
them where a result leaves. In between, an algorithm reads a constant with `opened`, computes in
plain fractions, and builds expressions from them with `raised`, `safely` and `substituted`.
"""

import math
import numbers
import operator
from collections import defaultdict
from collections.abc import Callable, Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

import sympy as sp

Result = TypeVar("Result")

_SIMPLE_DENOMINATOR = 10_000
_SAFE_DENOMINATOR = 100
_SAFE_DEGREE = 40  # of a polynomial that SymPy factors at once
_SAFE_BITS = 1000  # of a coefficient: to factor, SymPy seeks a prime beyond all of them
_MAX_DIVISOR = 2**15  # SymPy's own limit of trial division: what is left stays whole there too
_SAFE_SIZE = 500  # SymPy writes out gamma(10**6) in full
_WITH_ORDER = (
    sp.besseli,
    sp.besselj,
    sp.besselk,
    sp.bessely,
    sp.uppergamma,
    sp.lowergamma,
    sp.expint,
)


class Sealed(sp.Function):
    """A positive fraction that SymPy's arithmetic treats like π, as a number it cannot open.

    Given 24**(523456789/10**9), SymPy sets out to build an integer of 10**8 digits. So a fraction
    that may end up in an exponent, such as a fitted shape parameter, is sealed first.
    """

    is_positive = True

    def _eval_is_integer(self) -> bool | None:
        return None if self.args[0].is_Integer else False

    def _eval_evalf(self, prec: int) -> sp.Float:
        return sp.Float(self.args[0], precision=prec)

    def _sympystr(self, printer: Any) -> str:
        if self.args[0].is_Integer:
            return str(self.args[0])
        fraction, text = self.args[0], repr(float(self.args[0]))
        return text if sp.Rational(text) == fraction else f"({fraction})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self._sympystr(printer)
        return text if exp is None else f"{{{text}}}^{{{exp}}}"

    def _pythoncode(self, printer: Any) -> str:
        return f"({printer._print(self.args[0])})"

    def _mpmathcode(self, printer: Any) -> str:
        # As Python integers, 1000**-999 would underflow to 0.
        return f"{printer._module_format('mpmath.mpf')}({printer._print(self.args[0])})"

    _numpycode = _lambdacode = _pythoncode


def sealed(expr: sp.Expr) -> sp.Expr:
    """`expr` with its long fractions and large numbers made safe for use in exponents."""
    if isinstance(expr, Sealed):
        return expr
    if expr.is_Rational:
        safe = expr.q <= _SAFE_DENOMINATOR and abs(expr.p) <= _SAFE_SIZE * expr.q
        return expr if safe else sp.sign(expr) * Sealed(abs(expr))
    if expr.is_Mul and expr.free_symbols and _are_short(expr.args[:1]):
        # a/1000 is harmless, and reduces when a gets a value.
        return sp.Mul(expr.args[0], *map(sealed, expr.args[1:]))
    return expr.func(*map(sealed, expr.args)) if expr.is_Add or expr.is_Mul else expr


def _are_short(values: Collection[sp.Expr]) -> bool:
    """Whether SymPy's powers with such exponents stay of a size that it can write out."""
    if not all(number.is_Rational and abs(number) <= _SAFE_SIZE for number in values):
        return False
    return math.lcm(*(number.q for number in values)) <= _SIMPLE_DENOMINATOR


def plainest(expr: sp.Expr) -> sp.Expr:
    """A final answer, with as few of its numbers sealed as is safe."""
    expr = opened(expr)
    values = {node: node.args[0] for node in expr.atoms(Sealed)}
    return expr.xreplace(values) if _are_short(values.values()) else expr


def opened(expr: sp.Expr) -> sp.Expr:
    """`expr` with its numbers unsealed, other than in exponents and inside functions."""
    if isinstance(expr, Sealed):
        return expr.args[0]
    arithmetic = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    return expr.func(*map(opened, expr.args)) if arithmetic and expr.has(Sealed) else expr


def expanded_logs(expr: sp.Expr) -> sp.Expr:
    """A combination of logarithms of positive numbers, with each split up as far as it goes."""
    plain = expr.replace(sp.log, lambda argument: sp.log(opened(argument)))
    return opened(sp.expand_log(plain, force=True))


def _safe(constant: Any) -> sp.Expr:
    """Sealed; and worked out, unless a formula in decimals reads better than its fraction."""
    constant = sp.S(constant)
    if isinstance(constant, Sealed) or not constant.has(Sealed) or not _is_fraction(constant):
        return sealed(constant)
    return min(sealed(opened(constant)), sealed(constant), key=lambda form: len(str(form)))


def raised(base: Any, exponent: Any) -> sp.Expr:
    """base**exponent, whatever the exponent.

    >>> raised(24, sp.Rational(1, 2)), raised(24, sp.Rational(523456789, 10**9))
    (2*sqrt(6), 24**0.523456789)
    """
    return base ** _safe(exponent)


def safely(function: Callable[..., Result], *constants: Any) -> Result:
    """A function or formula at `constants`, which it may use as exponents or orders.

    >>> safely(sp.gamma, 5), safely(sp.gamma, 10**7)
    (24, gamma(10000000))
    """
    return function(*map(_safe, constants))


def substituted(expr: sp.Expr, values: dict[sp.Symbol, Any]) -> sp.Expr:
    """`expr` with any constants for its symbols, `worked_out`."""
    return worked_out(expr.xreplace({key: _safe(value) for key, value in values.items()}))


def worked_out(expr: sp.Expr) -> sp.Expr:
    """`expr` with the arithmetic done that SymPy cannot do on sealed numbers.

    >>> a = exact_exponent(2.3456789)
    >>> worked_out(12 ** (a - 1) * sp.gamma(a + 1) / (12**a * a * sp.gamma(a)))
    1/12
    """
    if isinstance(expr, Sealed) or not expr.has(Sealed):
        return expr
    if expr.is_Piecewise:
        rows = ((worked_out(part), where) for part, where in expr.args)
        return sp.Piecewise(*rows, evaluate=False)
    expr = expr.func(*map(worked_out, expr.args))
    if expr.is_Mul:
        expr = min(expr, _like_factors_joined(expr), key=sp.count_ops)
    if not (expr.is_Add or expr.is_Mul):
        return expr
    constants, others = sp.sift(expr.args, _is_fraction, binary=True)
    number = expr.func(*constants)
    return expr.func(_safe(number), *others) if number.has(Sealed) else expr


def _is_fraction(expr: sp.Expr) -> bool:
    """Whether it is a rational number, and not a huge one such as a factorial."""
    return bool((value := opened(expr)).is_Rational) and not _is_huge(value)


def _is_huge(number: sp.Rational) -> bool:
    return bool((number.p * number.q).bit_length() > _SAFE_BITS)


def _like_factors_joined(product: sp.Expr) -> sp.Expr:
    """Powers of one base as one, and gamma functions a few whole steps apart at one argument."""
    exponents: defaultdict[sp.Expr, sp.Expr] = defaultdict(int)
    for base, exponent in (factor.as_base_exp() for factor in product.args):
        if isinstance(base, sp.gamma) and exponent.is_Integer:
            for other in [known for known in exponents if isinstance(known, sp.gamma)]:
                steps = opened(base.args[0] - other.args[0])
                if steps.is_Integer and abs(steps) <= _SAFE_DEGREE:
                    exponents[sp.rf(opened(other.args[0]), steps)] += exponent
                    base = other
                    break
        elif base.is_Rational and base > 0 and exponent.has(Sealed):
            exponents[sp.S(base.q)] -= exponent
            base = sp.S(base.p)
        exponents[base] += exponent
    return sp.Mul(*map(raised, exponents, exponents.values()))


def in_primes(expr: sp.Expr) -> sp.Expr:
    """`expr` with its numerical roots as powers of primes, which SymPy combines safely."""

    def split(power: sp.Expr) -> sp.Expr:
        primes = sp.factorrat(opened(power.base), limit=_MAX_DIVISOR, use_rho=False, use_pm1=False)
        return sp.Mul(*(sp.Pow(p, n * opened(power.exp)) for p, n in primes.items()))

    powers = (p for p in expr.atoms(sp.Pow) if all(map(_is_fraction, p.args)))
    small = (p for p in powers if p.base.is_positive and abs(opened(p.exp)) < _SAFE_DEGREE)
    return expr.xreplace({power: split(power) for power in small})


def as_polynomial(operation: Callable[[sp.Expr], sp.Expr], expr: sp.Expr) -> sp.Expr:
    """Apply one of SymPy's polynomial algorithms, keeping from it high powers and huge numbers.

    It reads x**(123/100) and exp(123*x/100) as 123rd powers, and would build their polynomials.
    """
    powers = [node for node in expr.atoms(sp.Pow, sp.exp) if node.exp != -1]
    terms = (term for node in powers for term in sp.Add.make_args(sp.expand(node.exp)))
    fractions = {f for term in terms if (f := term.as_coeff_Mul()[0]).is_Rational}
    common = sp.ilcm(1, 1, *(fraction.q for fraction in fractions))
    hidden = set(filter(_is_huge, expr.atoms(sp.Rational)))
    if any(abs(fraction) * common > _SAFE_DEGREE for fraction in fractions):
        low = (p for p in powers if p.is_Pow and p.exp.is_Integer and abs(p.exp) <= _SAFE_DEGREE)
        hidden |= set(powers) - set(low)
    masks = {node: sp.Dummy() for node in sorted(hidden, key=sp.default_sort_key)}
    return operation(expr.xreplace(masks)).xreplace({mask: node for node, mask in masks.items()})


def exact(value: object, name: str = "the value") -> sp.Expr:
    """`value` as a SymPy expression without floats. Text is refused, never evaluated.

    A float stands for the simple fraction it was rounded from, or else for its decimal digits.

    >>> exact(0.1), exact(2 / 3), exact(127.74), exact(1e-30)
    (1/10, 2/3, 6387/50, 1/1000000000000000000000000000000)
    """
    if type(value) is int:
        return sp.Integer(value)
    if isinstance(value, sp.Rational):
        return value
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, numbers.Rational):
        # NumPy's float32 prints the digits that were meant; its binary value has more.
        value = value if hasattr(value, "_mpf_") else float(str(value))
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr):
        raise ValueError(f"{name} must be a number or a SymPy expression, not {value!r}.")
    if expr is sp.nan:
        raise ValueError(f"{name} must be a number, not nan.")
    if not expr.args:
        return _fraction(expr) if expr.is_Float else expr
    return _without_floats(expr)


def exact_exponent(value: object, name: str = "the value") -> sp.Expr:
    """`exact`, for a constant that may come to stand in an exponent. It prints as it was typed."""
    return sealed(exact(value, name))


def _without_floats(expr: sp.Basic, safe: int | None = None) -> sp.Basic:
    """Floats as fractions, which are sealed if their denominator is above `safe`."""
    if expr.is_Number:
        number = _fraction(expr) if expr.is_Float else expr
        return sealed(number) if safe and number.is_Rational and number.q > safe else number
    if not expr.args or isinstance(expr, Sealed):
        return expr
    limits = [safe if expr.is_Add or expr.is_Mul or expr.is_Pow else None] * len(expr.args)
    if safe and expr.is_Mul and expr.free_symbols:
        limits[0] = _SIMPLE_DENOMINATOR if expr.args[0].is_Number else safe
    elif expr.is_Pow:
        limits[1] = _SAFE_DENOMINATOR
    elif isinstance(expr, sp.exp) and expr.exp.has(sp.log):
        limits[0] = _SAFE_DENOMINATOR**2  # SymPy turns these into powers; they may hold a σ²
    elif isinstance(expr, _WITH_ORDER):
        limits[0] = _SAFE_DENOMINATOR
    args = tuple(map(_without_floats, expr.args, limits))
    return expr if all(map(operator.is_, args, expr.args)) else expr.func(*args)


def _fraction(number: sp.Float) -> sp.Rational:
    rounded = float(number)
    if number._prec > 53 or not 1e-300 < abs(rounded) < 1e300:
        return sp.Rational(str(number))
    simple = Fraction(rounded).limit_denominator(_SIMPLE_DENOMINATOR)
    if abs(rounded) < 1e6 and abs(float(simple) - rounded) <= 1e-15 * abs(rounded):
        return sp.Rational(simple)
    return sp.Rational(repr(rounded))


def larger(first: sp.Expr, second: sp.Expr) -> sp.Expr:
    """``Max``, skipping its slow symbolic comparison in the common cases."""
    if first == second or second == -sp.oo or first == sp.oo:
        return first
    if first == -sp.oo or second == sp.oo:
        return second
    difference = first - second
    if difference.is_nonnegative:
        return first
    return second if difference.is_nonpositive else sp.Max(first, second)
