"""Reading a product as a Term."""

from dataclasses import replace
from itertools import permutations

import sympy as sp

from mellinsym.abc import x
from mellinsym.symbolic import (
    Piece,
    Region,
    coefficients,
    expanded,
    factored,
    is_exponential,
    monomial,
    monomials,
)
from mellinsym.transforms.forward.terms import WITH_ORDER, Factor, Term

_V = sp.Dummy("v", real=True)  # log x
_WITH_EXPONENT = ("binomial", "quadratic", "surd", "exp_binomial", "exp_quadratic", "log")


class _Unreadable(Exception):
    """A factor is not one of the standard ones."""


def read_term(piece: Piece, region: Region) -> Term | None:
    """The piece's expression as a Term, or None if a factor is not standard."""
    reader = _Reader(piece, region)
    try:
        reader.read(piece.expr, sp.S.One)
        return reader.finished()
    except _Unreadable:
        return None


def _in_log(expr: sp.Expr) -> sp.Expr:
    """`expr` with log x, however it is written, replaced by a symbol."""

    def logarithm(node: sp.log) -> sp.Expr:
        inner = monomial(node.args[0])
        return sp.expand_log(sp.log(inner[0])) + inner[1] * _V if inner else node

    return expr.xreplace({node: logarithm(node) for node in expr.atoms(sp.log) if node.has(x)})


def _linear_in_log(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """(A, B) if `expr` is A + B·log x."""
    if not expr.has(sp.log) or (rewritten := _in_log(expr)).has(x):
        return None
    slope = rewritten.diff(_V)
    return None if slope.has(_V) else (rewritten.xreplace({_V: 0}), slope)


def without_moduli(product: sp.Expr) -> sp.Expr:
    """A product of the same modulus, with no ``Abs`` around its factors."""
    if isinstance(product, sp.Abs):
        return without_moduli(product.args[0])
    if product.is_Pow and product.exp.is_integer:
        return without_moduli(product.base) ** product.exp
    return sp.Mul(*map(without_moduli, product.args)) if product.is_Mul else product


def _special_kinds(term: sp.Expr) -> frozenset[type]:
    """Its functions of x, other than logarithms and exponentials that are free of them."""
    functions = (f for f in term.atoms(sp.Function) if f.has(x) and f.func is not sp.log)
    return frozenset(f.func for f in functions if f.func is not sp.exp or f.has(sp.log))


def _order(function: sp.Expr) -> sp.Basic:
    """The arguments before the last, which must not depend on x."""
    if isinstance(function, sp.hyper):
        order = sp.Tuple(sp.Tuple(*function.ap), sp.Tuple(*function.bq))
    elif isinstance(function, sp.meijerg):
        lists = function.an, function.aother, function.bm, function.bother
        order = sp.Tuple(*(sp.Tuple(*values) for values in lists))
    elif len(function.args) == 1 or isinstance(function, (*WITH_ORDER, sp.expint, sp.polygamma)):
        order = function.args[0] if len(function.args) == 2 else sp.S.Zero
    else:
        raise _Unreadable
    if order.has(x):
        raise _Unreadable
    return order


class _Reader:
    """Accumulates the factors of one product."""

    def __init__(self, piece: Piece, region: Region) -> None:
        self.piece, self.region = piece, region
        self.term = Term()
        self.exponential = sp.S.Zero  # the argument of all exponentials together

    def sign_inside(self, expr: sp.Expr, exponent: sp.Expr) -> int:
        """The sign of a base. Under a whole exponent either will do, so nothing is assumed."""
        if expr.is_positive:
            return 1
        value = expr.xreplace({x: self.piece.inside})
        return (self.region.known_sign if exponent.is_integer else self.region.sign)(value) or 1

    def add(self, factor: Factor) -> None:
        factors = self.term.factors
        if factor.kind in _WITH_EXPONENT:
            for index, other in enumerate(factors):
                if replace(other, exponent=factor.exponent) == factor:
                    exponent = sp.expand(factors.pop(index).exponent + factor.exponent)
                    factor = replace(factor, exponent=exponent)
                    break
            factors.extend([factor] if factor.exponent != 0 else [])
        elif factor.exponent in (1, 2):
            factors.extend([replace(factor, exponent=sp.S.One)] * int(factor.exponent))
        else:
            raise _Unreadable

    def constant(self, value: sp.Expr, exponent: sp.Expr) -> None:
        # The whole product is real, so under a fractional power the signs of its parts cancel.
        if not exponent.is_integer and self.region.sign(value) < 0:
            value = -value
        self.term.coefficient *= value**exponent

    def read(self, expr: sp.Expr, exponent: sp.Expr) -> None:
        if exponent.has(x):
            self.exponential += exponent * sp.log(expr)
        elif not expr.has(x):
            self.constant(expr, exponent)
        elif expr == x:
            self.term.power += exponent
        elif expr.is_Mul:
            for factor in expr.args:
                self.read(factor, exponent)
        elif isinstance(expr, sp.exp):
            self.exponential += exponent * expr.exp
        elif expr.is_Pow:
            modulus = expr.exp.is_even and not exponent.is_integer
            if modulus and not (expr.base.is_positive or expr.base.is_negative):
                raise _Unreadable
            self.read(expr.base, exponent * expr.exp)
        elif linear := _linear_in_log(expr):
            sign = self.sign_inside(expr, exponent)
            self.constant(sp.S(sign), exponent)
            self.add(Factor("log", sign * linear[1], sp.S.Zero, sign * linear[0], exponent))
        elif expr.is_Add:
            self.read_sum(expr, exponent)
        else:
            self.read_function(expr, exponent)

    def read_sum(self, expr: sp.Expr, exponent: sp.Expr) -> None:
        scales = monomials(expr)
        if scales and len(scales) <= 2:
            return self.read_binomial(expr, scales, exponent)
        if len(expr.args) == 2 and all(map(is_exponential, expr.args)):
            return self.read_exp_binomial(expr, exponent)
        if len(expr.args) == 2 and self.read_surd(expr, exponent):
            return None
        if len(set(map(_special_kinds, expr.args))) > 1:
            raise _Unreadable  # no standard sum holds them, and factoring is slow to find that out
        product = factored(expr)
        varying = product.as_independent(x, as_Add=False)[1]
        if not varying.is_Add and expr not in sp.Mul.make_args(product):
            return self.read(product, exponent)
        if scales and len(scales) == 3:
            low = min(scales, key=self.region.size)
            self.read_quadratic("quadratic", scales, low, exponent)
            self.term.power += low * exponent
            return self.constant(scales[low], exponent)
        if len(expr.args) > 2 and all(map(is_exponential, expr.args)):
            return self.read_exp_quadratic(expr, exponent)
        raise _Unreadable

    def read_binomial(
        self, expr: sp.Expr, scales: dict[sp.Expr, sp.Expr], exponent: sp.Expr
    ) -> None:
        (power, scale), *rest = sorted(scales.items(), key=self.doubtful)
        for other_power, other_scale in rest:
            # Take out the term that sets the sign, or else the one that dominates near zero.
            if self.region.known_sign(scale * other_scale) != -1 and self.region.assume(scale):
                swap = self.region.is_positive(other_scale) and self.region.is_positive(
                    power - other_power
                )
            else:
                swap = self.sign_inside(expr, exponent) != self.region.sign(scale)
            if swap:
                power, scale, other_power, other_scale = other_power, other_scale, power, scale
            ratio = other_scale / scale
            ratio = sp.cancel(ratio) if ratio.free_symbols else ratio
            self.add(Factor("binomial", ratio, other_power - power, exponent=exponent))
        self.constant(scale, exponent)
        self.term.power += power * exponent

    def read_surd(self, expr: sp.Expr, exponent: sp.Expr) -> bool:
        """Read ±m·(√(1 + u) ± 1) for monomials m and u, if `expr` is that."""
        root, plain = sorted(expr.args, key=lambda term: monomial(term) is not None)
        if monomial(root) or not monomial(plain) or not monomials(root**2):
            return False
        signs = [self.region.known_sign(t.xreplace({x: self.piece.inside})) for t in (root, plain)]
        u = monomial(expanded(root**2 / plain**2 - 1))
        side = (signs[0] or 0) * (signs[1] or 0)
        if not u or not side or not self.region.is_positive(u[0]):
            return False
        self.read(side * plain, exponent)
        if side < 0:  # √(1 + u) - 1 is u over its conjugate
            self.read(u[0] * x ** u[1], exponent)
        self.add(Factor("surd", *u, exponent=side * exponent))
        return True

    def doubtful(self, term: tuple[sp.Expr, sp.Expr]) -> bool:
        return not self.region.is_positive(term[1])

    def read_quadratic(
        self, kind: str, scales: dict[sp.Expr, sp.Expr], start: sp.Expr, exponent: sp.Expr
    ) -> None:
        """Read three monomials as the one of power `start` times 1 + 2·cosine·u + u²."""
        middle, end = sorted(set(scales) - {start}, key=lambda p: abs(self.region.size(p - start)))
        ratio = scales[end] / scales[start]
        if sp.expand(start + end - 2 * middle) != 0 or not self.region.assume(ratio):
            raise _Unreadable
        cosine = scales[middle] / (2 * scales[start] * sp.sqrt(ratio))
        self.add(Factor(kind, sp.sqrt(ratio), middle - start, cosine, exponent))

    def read_exp_binomial(self, expr: sp.Expr, exponent: sp.Expr) -> None:
        terms = []
        for summand in expr.args:
            scale, varying = sp.powsimp(summand).as_independent(x, as_Add=False)
            terms.append((scale, varying.exp if varying != 1 else sp.S.Zero))
        shift, difference = expanded(terms[1][1] - terms[0][1]).as_independent(x, as_Add=True)
        inner = monomial(difference)
        if inner is None:
            raise _Unreadable
        ratio, rate = terms[1][0] / terms[0][0] * sp.exp(shift), inner[0]
        either = not any(self.region.is_nonnegative(side * rate) for side in (1, -1))
        if either and ratio == 1 and shift == 0:
            # A hyperbolic cosine, whichever term dominates.
            terms[0] = terms[0][0], terms[0][1] + (rate + abs(rate)) / 2 * x ** inner[1]
            rate = -abs(rate)
        elif (
            not self.region.is_nonnegative(-rate) and self.region.sign(rate) > 0
        ):  # take out the term that dominates for large u
            terms, ratio, rate = terms[::-1], 1 / ratio, -rate
        self.add(Factor("exp_binomial", rate, inner[1], ratio, exponent))
        self.constant(terms[0][0], exponent)
        self.exponential += exponent * terms[0][1]

    def read_exp_quadratic(self, expr: sp.Expr, exponent: sp.Expr) -> None:
        """Read a multiple of cosh u + c."""
        scales = coefficients(expr)
        for low, middle, high in permutations(scales) if len(scales) == 3 else ():
            step = monomial(sp.expand_log(sp.log(sp.powsimp(middle / high)), force=True))
            even = sp.powsimp(low * high / middle**2) == 1 and scales[low] == scales[high]
            if even and step and self.region.is_nonnegative(-step[0]):
                cosine = scales[middle] / (2 * scales[high])
                self.add(Factor("exp_quadratic", *step, cosine, exponent))
                return self.read(scales[high] * high, exponent)
        raise _Unreadable

    def read_logarithm(self, argument: sp.Expr, exponent: sp.Expr) -> None:
        """log(1 + u) and its relatives. Others are split into these by `rewriting`."""
        plain = without_moduli(argument)
        for rest in (expanded(side * plain - 1) for side in (1, -1)[: 1 + (plain != argument)]):
            if inner := monomial(rest):
                return self.add(Factor("log1p", *inner, exponent=exponent))
        if plain != argument:
            scale, power = monomial(factored((plain - 1) / (plain + 1))) or (sp.S.Zero, sp.S.Zero)
            if not (side := self.region.known_sign(scale)):
                raise _Unreadable
            if power.is_negative:  # it is the same function of 1/u
                scale, power = 1 / scale, -power
            self.constant(sp.S(side), exponent)
            return self.add(Factor("log_ratio", side * scale, power, exponent=exponent))
        scales = monomials(argument) or {}
        if len(scales) == 3 and scales.get(sp.S.Zero) == 1:
            return self.read_quadratic("log_quadratic", scales, sp.S.Zero, exponent)
        return self.read_of_exponential("log1p_exp", argument - 1, exponent)

    def read_composite(self, expr: sp.Expr, exponent: sp.Expr) -> None:
        kind, (*orders, argument) = expr.func.__name__, expr.args
        if kind == "atan":
            return self.read_of_exponential("atan_exp", argument, exponent)
        if kind == "hyper" and (rest := monomial(argument - 1)):
            return self.add(Factor("hyper1p", *rest, _order(expr), exponent))
        size, inner = argument.as_independent(x, as_Add=False)
        if isinstance(inner, sp.atan | sp.acos):
            name, u = inner.func.__name__, monomial(inner.args[0])
        else:
            constant, varying = (inner**2).as_independent(x, as_Add=True)
            if not (inner.is_Pow and self.region.is_positive(constant)):
                raise _Unreadable
            name, u, size = "root", monomial(varying / constant), size * sp.sqrt(constant)
        if u is None:
            raise _Unreadable
        return self.add(Factor(f"{kind} of {name}", *u, sp.Tuple(size, *orders), exponent))

    def read_of_exponential(self, kind: str, argument: sp.Expr, exponent: sp.Expr) -> None:
        ratio, varying = sp.expand_power_exp(argument).as_independent(x, as_Add=False)
        if not isinstance(varying, sp.exp) or not (inner := monomial(varying.exp)):
            raise _Unreadable
        self.add(Factor(kind, *inner, ratio, exponent))

    def read_function(self, expr: sp.Expr, exponent: sp.Expr) -> None:
        if not expr.is_Function or isinstance(expr, sp.Piecewise):
            raise _Unreadable
        kind, argument, order = expr.func.__name__, expr.args[-1], _order(expr)
        if kind in ("erfc", "sin", "cos") and (linear := _linear_in_log(argument)):
            shift = linear[0] + (sp.pi / 2 if kind == "cos" else 0)
            kind = "log_erfc" if kind == "erfc" else "log_sin"
            return self.add(Factor(kind, linear[1], sp.S.Zero, shift, exponent))
        if kind == "log":
            return self.read_logarithm(argument, exponent)
        if (inner := monomial(argument - 1 if kind == "polygamma" else argument)) is None:
            return self.read_composite(expr, exponent)
        scale, power = inner
        # SymPy writes incomplete gammas of special orders as these three functions.
        if kind == "erfc" and self.region.assume(scale):
            kind, order, scale, power = "uppergamma", sp.S.Half, scale**2, 2 * power
            self.constant(1 / sp.sqrt(sp.pi), exponent)
        elif kind == "expint":
            self.read(argument, (order - 1) * exponent)
            kind, order = "uppergamma", 1 - order
        elif kind == "Ei" and not scale.is_positive:
            kind, scale = "uppergamma", -scale
            self.constant(sp.S.NegativeOne, exponent)
        return self.add(Factor(kind, scale, power, order, exponent))

    def finished(self) -> Term:
        """The term, once the exponentials have been sorted into factors."""
        argument = _in_log(self.exponential)
        if argument.has(_V):
            rest, logarithmic = expanded(argument).as_independent(_V, as_Add=True)
            polynomial = None if logarithmic.has(x) else logarithmic.as_poly(_V)
            if polynomial is None or polynomial.degree() > 2:
                raise _Unreadable
            square, linear = polynomial.nth(2), polynomial.nth(1)
            if square == 0:
                self.term.power += linear
            elif self.region.assume(-square):
                slope = sp.sqrt(-square)
                self.add(Factor("gauss", slope, sp.S.Zero, -linear / (2 * slope)))
                rest = expanded(rest - linear**2 / (4 * square))
            else:
                raise _Unreadable
            argument = rest
        scales = monomials(argument)
        if scales is None:
            raise _Unreadable
        self.term.coefficient *= sp.exp(scales.pop(sp.S.Zero, 0))
        for power, scale in scales.items():
            self.add(Factor("exp", scale, power))
        return self.term
