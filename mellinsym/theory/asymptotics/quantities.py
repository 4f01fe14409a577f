"""The leading terms in k of the bias, of Δ, Δ^∞ and Λ, and of the degenerate variance ζ₂."""

import numpy as np
import sympy as sp

from mellinsym.abc import k, t
from mellinsym.display import Cell, Math
from mellinsym.errors import AssumptionError
from mellinsym.numerics import compile_log, supremum
from mellinsym.theory.asymptotics.constants import beside, landmarks_of, over_line
from mellinsym.theory.asymptotics.double_integrals import variance_limit
from mellinsym.theory.asymptotics.spectra import NO_MOMENT, Spectra, Trend, is_steep, neat
from mellinsym.theory.quantities.integrands import DELTA, KERNEL, THETA, Integrand
from mellinsym.transforms import LINEAR, LOG, modulus_squared

_PEAK_GRID = np.concatenate([[0], np.geomspace(1e-4, 1e5, 4000)])
_DIGITS = 12
_OBSERVED = Integrand(signal=2, error=2, weight=0)
ZETA_2 = Math(r"\zeta_2(k)", "ζ₂(k)")


def bias(spectra: Spectra) -> sp.Expr:
    """θ - θ_k."""
    subject = Math(r"\theta - \theta_k", "θ - θ_k")
    if spectra.diverges(THETA):
        return spectra.infinite("the leading term is not integrable", subject)
    return _integral(spectra, THETA, subject, (k, sp.oo))


def running(spectra: Spectra, integrand: Integrand, subject: Math) -> sp.Expr:
    """The integral over [-k, k]; its limit, if it has one."""
    if spectra.diverges(integrand):
        return _integral(spectra, integrand, subject, (0, k))
    value = neat(_whole(spectra, integrand))
    spectra.note(lambda: _definition(spectra, integrand, (0, k)), "by definition", subject, "=")
    spectra.note(lambda: value, "the integral converges")
    return value


def _integral(
    spectra: Spectra, integrand: Integrand, subject: Math, ends: tuple[sp.Expr, sp.Expr]
) -> sp.Expr:
    value = spectra.integral(integrand).at(k)
    spectra.note(lambda: _definition(spectra, integrand, ends), "by definition", subject, "=")
    size = spectra.size(integrand)
    # From 0 the leading term need not be integrable, and only large t count.
    limits = ends if ends[0] != 0 else (2 if size.without(LOG) else 1, k)
    spectra.note(
        lambda: 2 * sp.Integral(spectra.leading_integrand(integrand), (t, *limits)),
        "the leading terms of the transforms and of the weight",
    )
    steep = is_steep(size, spectra.on)
    reason = "by parts, since t near k decides" if steep else "integrating the power of t"
    waves = spectra.oscillation(integrand)
    spectra.note(
        lambda: value, reason if waves.is_constant else f"{reason}; fast waves leave their mean"
    )
    return value


def _definition(spectra: Spectra, integrand: Integrand, ends: tuple[sp.Expr, sp.Expr]) -> sp.Expr:
    return 2 * sp.Integral(spectra.exact_integrand(integrand), (t, *ends))


def _whole(spectra: Spectra, integrand: Integrand) -> sp.Expr:
    """The integral over all t, where it converges."""
    quotient = spectra.transform(spectra.signal) ** (integrand.signal // 2)
    quotient *= spectra.transform(spectra.error) ** (integrand.error // 2)
    weight = spectra.on.put(spectra.weight)
    factor = weight ** (integrand.weight // 2)
    return over_line(spectra, quotient, spectra.c, factor, squared=True, weight=weight)


def delta_sup(spectra: Spectra) -> sp.Expr:
    """The supremum of w⁴/|M φ|⁴ over [-k, k]."""
    trend, waves, on = spectra.trend(DELTA), spectra.oscillation(DELTA), spectra.on
    subject, direction = Math(r"\Delta^\infty(k)", "Δ^∞(k)"), trend.size.sign(on)
    if direction > 0:
        if not waves.is_constant and trend.size.first(on)[0].compare(LINEAR, on) >= 0:
            raise AssumptionError("The kernel oscillates as it grows, and Δ^∞ rises in steps.")
        value = Trend(trend * waves.peak).at(k)
        spectra.note(lambda: value, "the kernel's last peak is its highest", subject)
        return value
    if (integrand := spectra.exact_integrand(DELTA)).free_symbols - {t}:
        raise AssumptionError("It tends to the highest peak of the kernel, which needs numbers.")
    log = compile_log(integrand, t)
    grid = np.union1d(_PEAK_GRID, beside(landmarks_of(on.put(spectra.weight))))
    peak = sp.exp(sp.Float(supremum(lambda at: log(at).real, grid)[1], _DIGITS))
    value = sp.Max(peak, trend.amplitude * waves.peak) if direction == 0 else peak
    spectra.note(lambda: value, "the kernel is bounded, and this is its supremum", subject)
    return value


def degenerate(spectra: Spectra) -> sp.Expr:
    """ζ₂."""
    if not spectra.has_finite_moment:
        return spectra.infinite(NO_MOMENT, ZETA_2)
    if spectra.diverges(DELTA):
        return growing_degenerate(spectra).at(k)
    value = variance_limit(spectra, 2)
    spectra.note(lambda: value, "Δ converges, and so does the double integral", ZETA_2)
    return value


def growing_degenerate(spectra: Spectra) -> Trend:
    """ζ₂ ~ ∬ a(t)·a(u)·|m(t - u)|², where the kernel a has Δ → oo and m is M g on Re z = 2c - 1."""
    kernel, waves, on = spectra.trend(KERNEL), spectra.oscillation(KERNEL), spectra.on
    line, (scale, rate) = on.put(2 * spectra.c - 1), kernel.size.first(on)
    if (speed := scale.compare(LINEAR, on)) > 0:
        mass = spectra.integral(KERNEL)
        found = Trend(mass.term**2 * (spectra.moment**2 / 2), mass.wobble**2)
        reason: Cell = "the kernel is so steep that only t and u next to ±k count"
        square = lambda: (spectra.moment * _definition(spectra, KERNEL, (0, k))) ** 2  # noqa: E731
        spectra.note(lambda: square() / 2, reason, ZETA_2)
    else:
        if speed < 0 and spectra.diverges(_OBSERVED):
            raise AssumptionError("The observations' density is not square-integrable.")
        if speed == 0 and not waves.is_constant:
            raise AssumptionError("The kernel oscillates as it grows, and so does ζ₂.")
        if speed == 0:
            outer, lags = kernel**2 * (waves.at(k) ** 2 / rate), sp.exp(-rate * t)
            reason = ("next to ±k the kernel grows like ", sp.exp(rate * t))
        else:
            outer, lags = spectra.trend_of_integral(DELTA), waves.autocorrelation(t)
            reason = "the kernel's trend changes slowly, against the covariance in t - u"
        factor = Trend(outer).at(k)
        found = Trend(outer * over_line(spectra, spectra.transform(), line, lags, squared=True))
        inner = lambda: lags * modulus_squared(spectra.transform(), line)  # noqa: E731
        spectra.note(lambda: 2 * factor * sp.Integral(inner(), (t, 0, sp.oo)), reason, ZETA_2)
    spectra.note(lambda: found.at(k), "the integral, evaluated")
    return found
