"""θ_k, the bias, Δ, Λ, Δ^∞ and C_φ as expressions in the cut-off and the parameters.

Each is a bare expression, or a ``Piecewise`` of one branch if it needs conditions on parameters.
"""

from contextlib import suppress

import sympy as sp

from mellinsym.abc import t, x
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.functionals import (
    Functional,
    assume_defined,
    assume_integrable,
    closed_value,
    conditions_to_report,
    neat,
)
from mellinsym.laws import Distribution
from mellinsym.symbolic import (
    Piece,
    Region,
    Scope,
    UndecidedError,
    Unexpandable,
    cached,
    limit_at_zero,
    monomials,
    on_interval,
    roots_inside,
)
from mellinsym.theory.quantities.closed.antiderivative import antiderivative
from mellinsym.theory.quantities.closed.exponential import with_polylogarithms
from mellinsym.theory.quantities.closed.monotone import highest_ends
from mellinsym.theory.quantities.constants import assume_bounded, weighted_density
from mellinsym.theory.quantities.integrands import DELTA, THETA, Integrand, Setting

END = sp.Dummy("k", positive=True)
"""The cut-off, in the expressions that are derived once for all cut-offs."""


class Max(sp.Max):
    """SymPy's ``Max``, which can take minutes to compare polynomials, as in a user's ``subs``.

    It keeps the name, because SymPy's printers go by that.
    """

    def __new__(cls, *terms: sp.Expr, **options: bool) -> sp.Expr:
        if sp.Tuple(*terms).free_symbols:
            return super().__new__(cls, *terms, evaluate=False)
        return sp.Max(*terms)


class _Derivation(Scope):
    """The scope of `things`, where the line Re z = `c` lies inside the strips of `laws`."""

    def __init__(self, laws: list[Distribution], c: sp.Expr, *things: object) -> None:
        self._laws, pairs = laws, [law.transform for law in laws]
        given = [condition for pair in pairs for condition in pair.conditions]
        super().__init__(c, [pair.strip for pair in pairs], *things, given=given)
        self.c, strips, *inside = self.inside
        self.inside = tuple(inside)
        self.converges = all(
            self.region.assume(self.c - low, high - self.c) for low, high in strips
        )

    @classmethod
    def along(cls, setting: Setting, integrand: Integrand, *things: object) -> "_Derivation":
        scope = cls([law for law, _ in setting.laws(integrand)], setting.c, *things)
        scope.region.assume(*scope.enter(setting.functional.margins))
        scope.take_on(*setting.functional.weight_conditions)
        if not scope.converges:
            raise AssumptionError(
                f"{setting.functional} has c = {setting.c}, outside a strip for all parameters."
            )
        return scope

    def adopt(self, result: sp.Expr) -> sp.Expr:
        """The formula of an earlier `result`, whose conditions this derivation takes on."""
        value, holds = _branch(result)
        self.take_on(holds)
        return self.enter(value)

    def take_on(self, *conditions: sp.Basic) -> None:
        self.region.narrow_to(Region.of([*self.region.conditions, *self.enter(conditions)]))

    def result(self, value: sp.Expr) -> sp.Expr:
        """`value` in the user's symbols, with its conditions."""
        conditions = conditions_to_report(self, *self._laws)
        return sp.Piecewise((self.outside(value), sp.And(*conditions)))


def closed_integral(setting: Setting, integrand: Integrand, cutoff: sp.Expr) -> sp.Expr:
    """The integral over [-cutoff, cutoff]: in closed form, or else as a real ``Integral``."""
    return _at(integral_to_end(setting, integrand), cutoff)


@cached
def integral_to_end(setting: Setting, integrand: Integrand) -> sp.Expr:
    """`closed_integral` at `END`."""
    functional, power = setting.functional, integrand.weight // 2
    spectrum = setting.expr(integrand._replace(weight=0))
    scope = _Derivation.along(
        setting, integrand, spectrum, functional.weight_pieces, functional.weight_poles
    )
    spectrum, weights, poles = scope.inside
    if 0 in poles and not assume_integrable(poles[0], scope.region, power):
        return scope.result(sp.oo)
    parts = [
        piece._replace(
            expr=sp.factor_terms(piece.expr, clear=True) ** power * spectrum.xreplace({t: x})
        )
        for piece in weights
    ]
    value = None if set(poles) - {0} else scope.region.attempt(lambda trial: _doubled(parts, trial))
    if value is None and any(piece[1:] != (0, sp.oo) for piece in parts):
        value = 2 * sp.Add(*map(_written_out, parts))  # evalf cannot cross a break
    elif value is None:
        # From 0, since quadrature over both sides would meet the removable singularity there.
        value = 2 * sp.Integral(scope.enter(setting.expr(integrand)), (t, 0, END))
    return scope.result(value)


def _written_out(piece: Piece) -> sp.Integral:
    ends = (sp.Min(END, end) for end in (piece.lower, piece.upper))
    return sp.Integral(piece.expr.xreplace({x: t}), (t, *ends))


def _doubled(parts: list[Piece], region: Region) -> sp.Expr | None:
    """Twice the integral of a function on intervals, up to `END`."""
    total = sp.S.Zero
    for expr, lower, upper in parts:
        if (found := antiderivative(2 * expr, x, region)) is None:
            return None
        total += found.xreplace({x: END if upper == sp.oo else sp.Min(END, upper)})
        total -= found.xreplace({x: sp.Min(END, lower)}) if lower != 0 else 0
    assume_defined(total, region)
    return total


def _at(expr: sp.Expr, cutoff: sp.Expr) -> sp.Expr:
    if cutoff.has(t):
        expr = expr.xreplace({t: sp.Dummy("t", real=True)})
    return with_polylogarithms(expr.xreplace({END: cutoff}))


def closed_bias(setting: Setting, cutoff: sp.Expr) -> sp.Expr:
    """θ - θ_k, in which the constant cancels where θ_k is θ less a tail."""
    part = integral_to_end(setting, THETA)
    if (theta := closed_value(setting.signal, setting.functional)) is None:
        tail = 2 * sp.Integral(setting.expr(THETA), (t, END, sp.oo))
        return _at(sp.Piecewise((tail, _branch(part)[1])), cutoff)
    if _branch(theta)[0] == sp.oo:
        return theta
    scope = _Derivation.along(setting, THETA, theta, part)
    whole, part = scope.adopt(theta), scope.adopt(part)
    part = part.replace(
        lambda e: isinstance(e, sp.erf) and e.has(END), lambda e: 1 - sp.erfc(*e.args)
    )
    factor, terms = part.as_independent(END, as_Add=False)
    fixed, varying = terms.as_independent(END, as_Add=True)
    if varying.has(sp.erfc):
        fixed, varying = sp.expand_mul(terms).as_independent(END, as_Add=True)
    value = neat(whole - factor * fixed, scope.region) - factor * varying
    return _at(scope.result(value), cutoff)


def _branch(expr: sp.Expr) -> tuple[sp.Expr, sp.Basic]:
    return expr.args[0].args if isinstance(expr, sp.Piecewise) else (expr, sp.true)


def _in_general(value: sp.Expr) -> sp.Expr:
    """A transform's value inside its strip, away from the equalities that need a limit."""
    if not isinstance(value, sp.Piecewise):
        return value
    return _in_general(next(expr for expr, holds in value.args if not holds.has(sp.Eq)))


def closed_delta_sup(setting: Setting, cutoff: sp.Expr) -> sp.Expr:
    """Δ^∞ in closed form, where the supremum is provably at an end of the interval."""
    if (found := supremum_to_end(setting)) is None:
        raise ValueError(
            "Δ^∞ has no closed form here: w/|M φ| may peak inside [0, k]. Give numbers for k "
            "and the parameters."
        )
    return _at(found, cutoff)


@cached
def supremum_to_end(setting: Setting) -> sp.Expr | None:
    """`closed_delta_sup` at `END`, or None."""
    pair, weight = setting.error.transform, setting.functional.weight_squared
    scope = _Derivation.along(setting, DELTA, pair.expr, weight)
    transform, weight = scope.inside
    if setting.functional.weight_poles or not (
        ends := highest_ends(transform, weight, scope.c, scope.region)
    ):
        return None
    values = [scope.enter(setting.expr(DELTA)).xreplace({t: END})] if ends.cutoff else []
    if ends.origin:
        moment = scope.enter(_in_general(pair.at(setting.c)))
        values.append(neat(weight.xreplace({t: 0}) ** 2 / moment**4, scope.region))
    assume_defined(sp.Tuple(*values[ends.cutoff :]), scope.region)
    return scope.result(Max(*scope.outside(values)))


@cached
def closed_error_constant(setting: Setting) -> sp.Expr | None:
    """C_φ, from the turning points of φ·x**(2c - 1); None unless they can all be solved for.

    A condition such as m > 1 takes in its edge if the same value is derived there.
    """
    if (found := _generic_error_constant(setting.bounding, setting.functional)) is None:
        return None
    value, holds = _branch(found)
    if isinstance(holds, sp.StrictGreaterThan | sp.StrictLessThan) and holds.lhs.is_Symbol:
        edge = {holds.lhs: holds.rhs}
        with suppress(ValueError):  # the edge may be no law
            there = (setting.bounding.subs(edge), setting.functional.subs(edge))
            options = value.args if isinstance(value, sp.Max) else (value,)
            terms = (neat(term.xreplace(edge), Region()) for term in options)
            if _generic_error_constant(*there) == Region().greatest(terms):
                return sp.Piecewise((value, holds.weak))
    return found


def _generic_error_constant(error: Distribution, functional: Functional) -> sp.Expr | None:
    line = 2 * functional.line - 1
    if (moment := _in_general(error.moment(line - 1))) == sp.oo:
        return sp.oo
    if error.pieces is None or not all(_is_elementary(piece.expr) for piece in error.pieces):
        return None
    scope = _Derivation([error], line, moment, weighted_density(error, line))
    moment, pieces = scope.inside
    try:
        if not (scope.converges and assume_bounded(pieces, scope.region)):
            return sp.oo if scope.converges or not error.free_symbols else None
        heights = [_heights(piece, scope.region) for piece in pieces]
    except (AccuracyError, UndecidedError, Unexpandable):
        return None
    if None in heights:
        return None
    ratios = [neat(value / moment, scope.region) for part in heights for value in part or ()]
    assume_defined(sp.Tuple(*ratios), scope.region)
    return scope.result(scope.region.greatest([sp.S.One, *ratios]))


def _is_elementary(expr: sp.Expr) -> bool:
    return all(isinstance(f, sp.exp | sp.log) for f in expr.atoms(sp.Function) if f.has(x))


def _heights(piece: Piece, region: Region) -> list[sp.Expr] | None:
    """The function at its turning points, and its limits at both ends."""
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(piece.expr))
    slope = sp.Add(*((exponent * sp.log(base)).diff(x) for base, exponent in powers))
    numerator = sp.numer(sp.together(sp.expand_mul(x * slope)))
    rational = numerator.is_rational_function(x)
    solvable = _is_simple(numerator) or (
        rational and on_interval(piece, region).known_sign(numerator)
    )
    if piece.kinks or not solvable or (turns := roots_inside([numerator], piece, region)) is None:
        return None
    limits = [limit_at_zero(end, region) for end in (piece.near_lower, piece.near_upper)]
    return [*(piece.expr.xreplace({x: turn}) for turn in turns), *limits]


def _is_simple(equation: sp.Expr) -> bool:
    """A binomial or a quadratic, in x or in one function of it. A search for more takes seconds."""
    functions = [node for node in equation.atoms(sp.Function) if node.has(x)]
    if functions and equation.xreplace({functions[0]: sp.Dummy()}).has(x):
        return False
    powers = monomials(equation.xreplace(dict.fromkeys(functions, x)))
    if powers is None or len(powers) > 3:
        return False
    return len(powers) < 3 or any(sp.expand(3 * power - sum(powers)) == 0 for power in powers)
