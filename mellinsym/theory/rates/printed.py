"""Tables 1 and 2 as the arXiv preprint prints them, to be compared with the derived orders."""

from functools import cache

import sympy as sp

from mellinsym.abc import n
from mellinsym.symbolic import exact
from mellinsym.transforms import OrdinarySmooth, Smoothness

PREPRINT = "arXiv preprint 2408.06862"

s, r, sigma = sp.symbols("s r sigma", positive=True)
p = sp.Symbol("p", nonnegative=True)
a = sp.Symbol("a", real=True)


def row_of(signal: Smoothness, error: Smoothness) -> int:
    """1: both ordinary smooth; 2: the error super smooth; 3: the signal; 4: both."""
    return 4 - isinstance(error, OrdinarySmooth) - 2 * isinstance(signal, OrdinarySmooth)


@cache
def _tables() -> dict[tuple[bool, int], tuple[sp.Expr, sp.Expr, sp.Expr]]:
    power = 4 * ((s - a) / (4 * s + 4 * p + 1))
    oracle, driven = n ** (-2 * power), (n**2 / sp.log(n)) ** -power
    elbow = n ** -sp.Min(2 * power, 1, evaluate=False)
    parametric, rough = (1 / n, s >= p + 2 * a + sp.S.One / 4), s < p + 2 * a + sp.S.One / 4
    logarithmic = sp.log(n) ** (-4 * ((s - a) / sigma))
    log_loss = sp.log(n) ** ((4 * (a - p) + 1) / r) / n
    return {
        (False, 1): (oracle, elbow, sp.Piecewise(parametric, (oracle, rough))),
        (False, 2): (logarithmic, logarithmic, logarithmic),
        (False, 3): (sp.log(n) ** ((4 * (p + a) + 1) / r) / n**2, 1 / n, 1 / n),
        (True, 1): (driven, elbow, sp.Piecewise(parametric, (driven, rough))),
        (True, 2): (logarithmic, logarithmic, logarithmic),
        (True, 3): (log_loss, 1 / n, log_loss),
    }


def printed_orders(
    signal: Smoothness, error: Smoothness, weight_order: object = 0, adaptive: bool = False
) -> dict[str, sp.Expr]:
    """The cells "tradeoff", "elbow" and "total" of Table 1, or of Table 2 if `adaptive`.

    Parameters
    ----------
    signal, error, weight_order, adaptive
        As `rate` takes them; `weight_order` is its `a`.

    Returns
    -------
    dict
        Empty for two super-smooth classes, for which the preprint has no row.

    Examples
    --------
    >>> from mellinsym import OrdinarySmooth
    >>> printed_orders(OrdinarySmooth(2), OrdinarySmooth(2))["elbow"]
    n**(-16/17)
    """
    values = dict.fromkeys((s, r), signal.exponent) | dict.fromkeys((p, sigma), error.exponent)
    values[a] = exact(weight_order, "a")
    cells = _tables().get((adaptive, row_of(signal, error)), ())
    columns = ("tradeoff", "elbow", "total")
    log = sp.Dummy(positive=True)  # SymPy does not know that log n is
    orders = (x.xreplace(values | {sp.log(n): log}).xreplace({log: sp.log(n)}) for x in cells)
    return dict(zip(columns, orders, strict=False))
