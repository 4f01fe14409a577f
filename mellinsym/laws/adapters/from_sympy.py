"""Laws from ``sympy.stats`` variables and expressions in them."""

from functools import reduce
from operator import mul

import sympy as sp

from mellinsym.abc import x
from mellinsym.laws.adapters import real_line
from mellinsym.laws.adapters.real_line import AnyLaw, RealLaw, affine, positive, u
from mellinsym.laws.adapters.scipy_table import STANDARD_LAWS
from mellinsym.laws.distribution import Distribution
from mellinsym.laws.family import FAMILIES
from mellinsym.numerics import exclusive
from mellinsym.symbolic import exact, exact_exponent


@exclusive
def from_sympy_stats(expr: sp.Expr) -> Distribution:
    """The law of a variable, or of a formula in which each variable stands once."""
    return positive(_law(expr), str(expr))


def _law(expr: sp.Expr) -> AnyLaw:
    from sympy.stats import random_symbols

    if random_symbols(expr) == [expr]:
        return _variable(expr)
    parts = [part for part in expr.args if random_symbols(part)]
    if sum(len(set(random_symbols(part))) for part in parts) > len(set(random_symbols(expr))):
        raise ValueError(
            f"The parts of {expr} share a variable, so are not independent. Write it with each "
            "variable once, or give its density."
        )
    fixed = [exact(part) for part in expr.args if isinstance(part, sp.Expr) and part not in parts]
    match expr, parts:
        case sp.Add(), [part]:
            return affine(_law(part), sp.S.One, sp.Add(*fixed))
        case sp.Mul(), [part]:
            return affine(_law(part), sp.Mul(*fixed), sp.S.Zero)
        case sp.Mul(), _:
            return affine(reduce(mul, map(from_sympy_stats, parts)), sp.Mul(*fixed), sp.S.Zero)
        case sp.Pow(), [part] if part == expr.base:
            return real_line.power(_law(part), fixed[0], str(part))
        case sp.Pow(), [part] if fixed[0].is_positive:
            return _law(sp.exp(sp.log(fixed[0]) * part, evaluate=False))
        case sp.exp(), [part] if len(set(random_symbols(part))) > 1 and sp.expand_mul(part).is_Add:
            return _law(sp.Mul(*map(sp.exp, sp.expand_mul(part).args), evaluate=False))
        case sp.exp(), [part]:
            return real_line.exponential(_law(part))
        case sp.log(), [part]:
            return real_line.logarithm(from_sympy_stats(part))
        case sp.Abs(), [part] if part.is_Mul:
            return _law(sp.Mul(*map(sp.Abs, part.args)))
        case sp.Abs(), [part]:
            return real_line.absolute(_law(part))
    raise ValueError(
        f"The law of {expr} cannot be derived: only products, powers, shifts, exp, log and Abs "
        "of independent variables can. Give its density instead."
    )


def _variable(variable: sp.Expr) -> AnyLaw:
    from sympy.stats.crv import SingleContinuousPSpace

    if not isinstance(variable.pspace, SingleContinuousPSpace):
        raise ValueError(f"{variable} is not a continuous variable with fixed parameters.")
    distribution = variable.pspace.distribution
    name = type(distribution).__name__.removesuffix("Distribution")
    # Some of sympy.stats' supports are wrong (Kumaraswamy, Davis), so prefer the named family.
    if name in FAMILIES and not distribution.set.inf.is_extended_negative:
        return FAMILIES[name](*distribution.args)
    if name == "UniformSum":  # its density is a sum up to floor(x)
        return STANDARD_LAWS["irwinhall"](*distribution.args)
    start = distribution.mu if name == "Davis" else distribution.set.inf
    return RealLaw(*map(exact, (_density(name, distribution), start, distribution.set.sup)))


def _density(name: str, distribution: sp.Basic) -> sp.Expr:
    if name != "BetaNoncentral":
        return distribution.pdf(u)
    a, b, shift = map(exact_exponent, distribution.args)
    central = FAMILIES["Beta"].formula(a, b).expr.xreplace({x: u})
    series = sp.hyper([a + b], [a], shift * u / 2)
    return central * sp.exp(-shift / 2) * series
