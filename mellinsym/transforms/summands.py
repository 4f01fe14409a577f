"""A closed-form transform as a sum of products with named parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import sympy as sp

from mellinsym.abc import z
from mellinsym.symbolic import as_polynomial, multiplied_out

_MAX_POWER = 4  # of a sum; a higher one stays whole
_MAX_SHIFT = 24  # beyond this, a ratio of gammas is neater than the polynomial it equals


@dataclass(frozen=True)
class Summand:
    """coefficient · base**z · exp(gaussian·z²) · rational · Π gamma(argument)**count · other."""

    coefficient: sp.Expr = sp.S.One
    base: sp.Expr = sp.S.One
    gaussian: sp.Expr = sp.S.Zero
    rational: sp.Expr = sp.S.One
    gammas: Counter[sp.Expr] = field(default_factory=Counter)
    other: sp.Expr = sp.S.One

    @property
    def expr(self) -> sp.Expr:
        gammas = sp.Mul(*(sp.gamma(argument) ** count for argument, count in self.gammas.items()))
        content, rational = self.rational.as_content_primitive()
        rest = sp.Mul(content, rational, gammas, self.other)
        if self.gaussian != 0:
            # Centred at z = 1, where the transform of a density is 1.
            drift = sp.expand(sp.expand_log(sp.log(self.base)) + 2 * self.gaussian)
            mass = sp.powsimp(self.coefficient * self.base * sp.exp(self.gaussian))
            return mass * rest * sp.exp(self.gaussian * (z - 1) ** 2 + drift * (z - 1))
        forms = [
            self.coefficient * self.base**shift * _power(self.base, z - shift) for shift in (1, 0)
        ]
        return (forms[0] if self.base == 1 else min(forms, key=sp.count_ops)) * rest

    def shifted(self, argument: sp.Expr, steps: int) -> "Summand":
        """The same value, with one gamma(argument) written through gamma(argument + steps)."""
        count = 1 if self.gammas[argument] > 0 else -1
        gammas = self.gammas.copy()
        gammas.update({argument: -count})
        gammas.update({argument + steps: count})
        between = sp.Mul(*(argument + j for j in range(min(0, steps), max(0, steps))))
        rational = self.rational * between ** (-count if steps > 0 else count)
        return replace(self, rational=rational, gammas=_without_zeros(gammas))


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    return sp.denom(base) ** -exponent if sp.numer(base) == 1 else base**exponent


def _without_zeros(counts: Counter[sp.Expr]) -> Counter[sp.Expr]:
    return Counter({key: count for key, count in counts.items() if count})


@lru_cache(maxsize=4096)
def linear(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """(slope, offset) if `expr` is slope·z + offset."""
    offset, varying = sp.expand_mul(expr).as_independent(z, as_Add=True)
    slope = sp.Add(*(term / z for term in sp.Add.make_args(varying)))
    return None if slope.has(z) else (slope, offset)


def summands(expr: sp.Expr) -> list[Summand]:
    """Multiply `expr` out, keeping polynomials in z whole."""
    return [_read(product) for product in multiplied_out(expr, _opens) if product != 0]


def _opens(part: sp.Expr) -> bool:
    return part.exp <= _MAX_POWER if part.is_Pow else part.has(z) and not part.is_polynomial(z)


def _read(product: sp.Expr) -> Summand:
    coefficient, base, gaussian = sp.S.One, sp.S.One, sp.S.Zero
    rational, other = sp.S.One, sp.S.One
    gammas: Counter[sp.Expr] = Counter()
    for factor in sp.Mul.make_args(product):
        root, exponent = (factor.base, factor.exp) if factor.is_Pow else (factor, sp.S.One)
        if not factor.has(z):
            coefficient *= factor
        elif isinstance(factor, sp.exp) and (parts := _quadratic(factor.exp)):
            gaussian += parts[0]
            base, coefficient = base * sp.exp(parts[1]), coefficient * sp.exp(parts[2])
        elif not root.has(z) and (line := linear(exponent)):
            base *= _split_power(root, line[0])
            coefficient *= _split_power(root, line[1])
        elif isinstance(root, sp.gamma) and exponent.is_Integer and linear(root.args[0]):
            gammas[sp.expand_mul(root.args[0])] += int(exponent)
        elif exponent.is_Integer and root.is_rational_function(z):
            rational *= factor
        else:
            other *= factor
    if coefficient.has(sp.beta):
        coefficient = coefficient.rewrite(sp.beta, sp.gamma)
    if coefficient.free_symbols:
        coefficient = _without_gamma_ratios(coefficient)
        coefficient = sp.powsimp(sp.expand_power_base(coefficient), combine="exp")
    elif coefficient.has(sp.exp):
        powers = [f for f in sp.Mul.make_args(coefficient) if isinstance(f, sp.exp)]
        rest = (f for f in sp.Mul.make_args(coefficient) if f not in powers)
        coefficient = sp.Mul(*rest, sp.exp(sp.expand_mul(sp.Add(*(f.exp for f in powers)))))
    summand = Summand(
        coefficient, base, sp.expand(gaussian), rational, _without_zeros(gammas), other
    )
    return _with_gammas_cancelled(summand)


def _without_gamma_ratios(constant: sp.Expr) -> sp.Expr:
    """Γ(a + 1)/Γ(a) as a."""
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(constant))
    gammas = Counter(
        {b.args[0]: int(e) for b, e in powers if isinstance(b, sp.gamma) and e.is_Integer}
    )
    rest = constant / Summand(gammas=gammas).expr
    return rest * _with_gammas_cancelled(Summand(gammas=gammas)).expr


def _split_power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """base**exponent for a positive base, factor by factor so that like powers combine."""
    if exponent.is_Integer:
        return base**exponent
    if base.is_Rational and not exponent.is_Rational:
        return sp.S(base.p) ** exponent * sp.S(base.q) ** -exponent
    if not base.is_Mul or not all(factor.is_positive for factor in base.args):
        return sp.Pow(base, exponent)
    return sp.Mul(*(_split_power(factor, exponent) for factor in base.args))


def _quadratic(expr: sp.Expr) -> list[sp.Expr] | None:
    polynomial = expr.as_poly(z)
    if polynomial is None or polynomial.degree() > 2:
        return None
    return [polynomial.nth(degree) for degree in (2, 1, 0)]


def whole_steps(first: sp.Expr, second: sp.Expr) -> int | None:
    """second - first, if it is a small integer."""
    gap = second - first
    return int(gap) if gap.is_Integer and abs(gap) <= _MAX_SHIFT else None


def _with_gammas_cancelled(summand: Summand) -> Summand:
    for above, count in summand.gammas.items():
        for below, other_count in summand.gammas.items():
            if count > 0 > other_count and (steps := whole_steps(above, below)):
                return _with_gammas_cancelled(summand.shifted(above, steps))
    return summand


def at_lowest_gammas(terms: list[Summand]) -> Iterator[Summand]:
    """The terms, with each gamma at the lowest of their arguments that its recurrence reaches."""
    arguments = {argument for term in terms for argument in term.gammas}
    for term in terms:
        for argument, count in list(term.gammas.items()):
            steps = min(whole_steps(argument, other) or 0 for other in arguments)
            for _ in range(abs(count) if steps else 0):
                term = term.shifted(argument, steps)
        yield term


def collected(terms: list[Summand]) -> list[Summand]:
    """Add up the summands that differ only by a rational function."""
    if len(terms) < 2:
        return terms
    groups = defaultdict(list)
    for term, lowered in zip(terms, at_lowest_gammas(terms), strict=True):
        key = (term.base, term.gaussian, frozenset(lowered.gammas.items()), term.other)
        groups[key].append((term, lowered))
    merged = []
    for members in groups.values():
        if len(members) == 1:
            merged.append(members[0][0])
            continue
        total = sp.Add(*(term.coefficient * term.rational for _, term in members))
        total = as_polynomial(sp.factor, total)
        coefficient, rational = total.as_independent(z, as_Add=False)
        if total != 0:
            merged.append(replace(members[0][1], coefficient=coefficient, rational=rational))
    return merged


def tidied(expr: sp.Expr) -> sp.Expr:
    """`expr` in the package's standard form, so that equal transforms look alike.

    >>> tidied(6 / (z + 1) - 6 / (z + 2)), tidied(sp.gamma(z + 1) / sp.gamma(z + 2))
    (6/((z + 1)*(z + 2)), 1/(z + 1))
    """
    terms = collected(summands(expr))
    if len(terms) > 1 and len({term.rational for term in terms}) == 1:
        return terms[0].rational * sp.Add(*(replace(t, rational=sp.S.One).expr for t in terms))
    return sp.Add(*(term.expr for term in terms))
