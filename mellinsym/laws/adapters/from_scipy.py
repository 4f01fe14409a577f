"""Laws from SciPy: frozen distributions, and the newer random-variable objects.

The newer objects do not publish their structure. So every conversion ends by
comparing densities, and a mismatch is refused.
"""

import re
import weakref
from abc import ABC
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.laws.adapters import real_line
from mellinsym.laws.adapters.real_line import AnyLaw, affine, below_zero, ends, positive
from mellinsym.laws.adapters.scipy_table import STANDARD_LAWS
from mellinsym.laws.distribution import Distribution, law_of
from mellinsym.laws.families.beta_type import Uniform
from mellinsym.laws.mixture import Mixture
from mellinsym.numerics import exclusive
from mellinsym.symbolic import exact, exact_exponent, timeouts

# A support that starts this close to 0, relative to loc, was meant to start there.
_ROUNDING = 1e-14
_converted: weakref.WeakKeyDictionary[Any, tuple[str, Distribution]] = weakref.WeakKeyDictionary()


class ScipyLaw(ABC):  # noqa: B024
    """Any of SciPy's distribution classes, recognised without the slow import of scipy.stats."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        modules = (str(parent.__module__) for parent in other.__mro__)
        return hasattr(other, "support") and any(name.startswith("scipy.stats") for name in modules)


@law_of.register(ScipyLaw)
@exclusive
def from_scipy(law: Any) -> Distribution:
    """The same law, exactly."""
    name = _name(law)
    if (known := _converted.get(law)) and known[0] == name:  # the newer objects can be changed
        return known[1]
    if hasattr(law, "freeze") and law.numargs:
        raise ValueError(f"{name} needs its shape parameters: call it, as in {name}({law.shapes}).")
    frozen = law() if hasattr(law, "freeze") else law
    if np.size(start := frozen.support()[0]) > 1 or np.isnan(start):
        raise ValueError(f"{name} must be a single law with valid parameters.")
    is_frozen = hasattr(frozen, "dist")
    if is_frozen and frozen.dist.name not in STANDARD_LAWS and start < 0:
        raise below_zero(name, sp.S(start))
    with timeouts() as expired:
        result = positive(_frozen(frozen) if is_frozen else _newer(frozen), name)
        if not _agree(result, frozen):
            raise _unsupported(name)
    if not expired:
        _converted[law] = name, result
    return result


def _agree(ours: Distribution, theirs: Any) -> bool:
    """Whether the densities agree at typical points, other than next to an end of the support."""
    lower, upper = map(float, ends(ours))
    with np.errstate(all="ignore"):
        points = ours._draw(8, np.random.default_rng(0))
        points = points[(points > lower * (1 + 1e-6) + 1e-300) & (points < upper * (1 - 1e-6))]
        expected = theirs.pdf(points)
    known = np.isfinite(expected) & (expected > 0)  # SciPy's own formulas can overflow
    return bool(np.allclose(ours.pdf(points[known]), expected[known], rtol=1e-7, atol=0))


def _name(law: Any) -> str:
    if hasattr(law, "freeze"):
        return str(law.name)
    if not hasattr(law, "dist"):
        return " ".join(str(law).split())
    arguments = [*map(str, law.args), *(f"{key}={value}" for key, value in law.kwds.items())]
    return f"{law.dist.name}({', '.join(arguments)})"


def _unsupported(name: str) -> ValueError:
    return ValueError(
        f"SciPy's {name} is not a continuous law whose formula is known here. "
        "Give its density as a SymPy expression."
    )


def _number(value: Any) -> sp.Expr:
    return exact(np.asarray(value).reshape(())[()], "A parameter")


def _standard(name: str, shapes: list[Any]) -> AnyLaw:
    if name not in STANDARD_LAWS:
        raise _unsupported(name)
    return STANDARD_LAWS[name](*(exact_exponent(_number(shape)) for shape in shapes))


def _shape_names(generator: Any) -> list[str]:
    return generator.shapes.replace(",", " ").split() if generator.shapes else []


def _frozen(law: Any) -> AnyLaw:
    names = _shape_names(law.dist)
    given = dict(zip([*names, "loc", "scale"], law.args, strict=False)) | law.kwds
    standard = _standard(law.dist.name, [given[name] for name in names])
    located = _located(standard, given.get("scale", 1), given.get("loc", 0))
    if (start := ends(located)[0]).is_extended_negative and ends(standard)[0].is_nonnegative:
        raise below_zero(_name(law), start, "raise its loc; in .fit, pass floc=0")
    return located


def _located(law: AnyLaw, scale: Any, loc: Any) -> AnyLaw:
    """scale·X + loc. In truncnorm(-loc/scale, inf, loc, scale), floats miss 0 by a rounding."""
    scale, loc = _number(scale), _number(loc)
    start = scale * ends(law)[bool(scale < 0)]
    is_zero = start.is_finite and abs(float(start) + float(loc)) <= _ROUNDING * abs(float(loc))
    return affine(law, scale, -start if is_zero else loc)


def _newer(law: Any) -> AnyLaw:
    import scipy.stats

    kind = type(law).__name__
    inner = getattr(law, "_dist", None)  # what a transformed variable is made of has no public name
    match kind:
        case "Mixture":
            return Mixture(law.components, law.weights.tolist())
        case "ShiftedScaledDistribution":
            return _located(_newer(inner), law.scale, law.loc)
        case "TruncatedDistribution":
            return real_line.truncated(_newer(inner), _number(law.lb), _number(law.ub))
        case "FoldedDistribution":
            return real_line.absolute(_newer(inner))
        case "MonotonicTransformedDistribution":
            return _transformed(_newer(inner), _name(inner), _name(law))
        case "Uniform":
            return affine(Uniform(0, 1), _number(law.b) - _number(law.a), _number(law.a))
        case "Normal" | "StandardNormal":
            return _located(_standard("norm", []), law.sigma, law.mu)
        case "Logistic":
            return _standard("logistic", [])
    # make_distribution names the generator in the docstring of the class that it makes.
    made = re.search(r"represents `scipy\.stats\.(\w+)`", type(law).__doc__ or "")
    if made is None or made[1] not in STANDARD_LAWS:
        raise _unsupported(_name(law))
    shapes = _shape_names(getattr(scipy.stats, made[1]))
    return _standard(made[1], [getattr(law, shape) for shape in shapes])


def _transformed(law: AnyLaw, inner: str, whole: str) -> AnyLaw:
    """The function that SciPy applied to the variable shows only in the name of the result."""
    if whole.startswith("exp("):
        return real_line.exponential(law)
    if whole.startswith("log("):
        return real_line.logarithm(positive(law, inner))
    if found := re.fullmatch(r"\(.*\)\*\*([\d.]+)", whole):
        return real_line.power(law, _number(float(found[1])), inner)
    if found := re.match(r"([\d.e+-]+)\*\*\(", whole):
        return real_line.exponential(affine(law, sp.log(_number(float(found[1]))), sp.S.Zero))
    if re.match(r"[\d.e+-]+/\(", whole):
        return 1 / positive(law, inner)  # SciPy applies the numerator afterwards
    raise _unsupported(whole)
