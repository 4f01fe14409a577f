"""Showing that two closed forms are equal, and choosing the one to show."""

from collections.abc import Iterable, Iterator

import sympy as sp

from mellinsym.functionals.conditions import assume_defined, hazards
from mellinsym.functionals.plancherel.proof.normal_form import normal_form
from mellinsym.symbolic import Region, Sealed, attempt

_SECONDS = 2.0
_WORTH_OF_NORMAL_FORM = 1.3  # it reads better than a raw result that is this much shorter
_MAX_STEPS = 10  # the sum of a series' parameters; beyond it, expanding takes seconds
_MAX_SEARCHED = 80  # operations in a difference that SymPy's general methods can settle quickly


def neat(expr: sp.Expr, region: Region) -> sp.Expr:
    """The best of a few rewritings of `expr`."""
    if expr.is_Atom:
        return expr

    def best() -> sp.Expr:
        normal = normal_form(expr, region)
        terms = sp.Add.make_args(expr)
        apart = sp.Add(*(normal_form(term, region) for term in terms)) if expr.is_Add else normal
        forms = [
            (normal, _WORTH_OF_NORMAL_FORM),
            (apart, _WORTH_OF_NORMAL_FORM),
            (sp.factor_terms(normal), 1),
            (expr, 1),
        ]
        form = min(forms, key=lambda form: _cost(form[0], form[1], region))[0]
        return form if form.has(Sealed) else sp.powsimp(form, combine="exp")

    found = attempt(_SECONDS / 2, best, "tidying a closed form")
    return expr if found is None else found


def best_form(forms: Iterable[sp.Expr], region: Region) -> sp.Expr:
    """The best of equal `forms`. The region is narrowed to where that one has a value."""
    best = min(forms, key=lambda form: _cost(form, 1, region))
    assume_defined(best, region)
    return best


def _cost(form: sp.Expr, worth: float, region: Region) -> tuple[int, float]:
    return len(hazards(form, region)), sp.count_ops(form) / worth


def shown_equal(first: sp.Expr, second: sp.Expr, region: Region) -> bool:
    """Whether exact rewriting reduces the difference to 0. No step of it is numerical."""
    zero = (form == 0 for form in _rewritings(first - second, region))
    return bool(attempt(_SECONDS, lambda: any(zero), "comparing the closed forms"))


def _rewritings(difference: sp.Expr, region: Region) -> Iterator[sp.Expr]:
    yield difference
    yield (difference := normal_form(difference, region))
    sums = (power.base for power in difference.atoms(sp.Pow) if power.base.is_Add)
    inner = {
        p
        for base in sums
        for p in base.atoms(sp.Pow)
        if p.base.is_Symbol and p.base.is_positive and p.exp.is_Symbol
    }
    if inner:  # (1 + b**a)**p is a power of a polynomial in b**a
        roots = {
            power.base: sp.Dummy(positive=True) ** (1 / power.exp)
            for power in sorted(inner, key=str)
        }
        yield (difference := normal_form(difference.xreplace(roots), Region()))
    if (series := difference.atoms(sp.hyper)) and all(map(_is_small, series)):
        expanded = {node: sp.hyperexpand(node) for node in series}
        yield (difference := normal_form(difference.xreplace(expanded), region))
    # SymPy would build huge powers from exp(r·log q), and cannot be interrupted there.
    if sp.count_ops(difference) > _MAX_SEARCHED or any(
        e.has(sp.log) for e in difference.atoms(sp.exp)
    ):
        return
    # An identity in a sealed number is an identity in a symbol, which SymPy handles better.
    difference = difference.xreplace({s: sp.Dummy(positive=True) for s in difference.atoms(Sealed)})
    if difference.has(sp.gamma):
        yield (difference := normal_form(sp.gammasimp(difference), region))
    if not difference.has(sp.hyper, sp.meijerg):  # on these it searches long, and in vain
        yield sp.simplify(difference)


def _is_small(series: sp.hyper) -> bool:
    """SymPy's table has multiples of ½, and each step away from its entries multiplies the time."""
    parameters = (*series.ap, *series.bq)
    return all((2 * p).is_Integer for p in parameters) and sum(map(abs, parameters)) <= _MAX_STEPS
