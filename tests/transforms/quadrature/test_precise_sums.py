import mpmath
import pytest
import sympy as sp

from mellinsym.abc import x, z
from mellinsym.errors import AccuracyError
from mellinsym.numerics import precise_value, working_precision
from mellinsym.symbolic import Piece
from mellinsym.transforms import MellinIntegral

THIRD, NARROW = sp.Rational(1, 3), 1 + sp.Rational(1, 10**9)
CASES = {
    "smooth": ([Piece(sp.exp(-x))], mpmath.gamma),
    "jumps": ([Piece(sp.exp(-x), sp.S(2), sp.S(5))], lambda s: mpmath.gammainc(s, 2, 5)),
    "singular end": (
        [Piece((1 - x) ** -THIRD, sp.S.Zero, sp.S.One)],
        lambda s: mpmath.beta(s, mpmath.mpf(2) / 3),
    ),
    "slow tail": (
        [Piece(sp.log(x) ** THIRD / x, sp.S.One)],
        lambda s: mpmath.gamma(power := mpmath.mpf(4) / 3) / (1 - s) ** power,
    ),
    "narrow": (
        [Piece(sp.S.One, sp.S.One, NARROW)],
        lambda s: mpmath.expm1(s * mpmath.log1p(mpmath.mpf(10) ** -9)) / s,
    ),
    "steep at its end": (
        [Piece(x ** -sp.S(10**6), sp.S.One)],
        lambda s: 1 / (10**6 - s),
    ),
    "two scales": (
        [Piece(sp.exp(-x) + 100 * sp.exp(-(10**6) * sp.log(x) ** 2))],
        lambda s: mpmath.gamma(s) + mpmath.sqrt(mpmath.pi) / 10 * mpmath.exp(s**2 / 4e6),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_thirty_digits_at_any_height(name):
    pieces, exact = CASES[name]
    integral = MellinIntegral.of(tuple(pieces), z)
    for height in (0, 1e-40, -0.01, 3, 100, -1024, 3e6):
        with working_precision(35) as mp, mpmath.workdps(60):
            found = mpmath.mpmathify(precise_value(integral, z, mp.mpc(0.75, height), mp))
            error = found - exact(mpmath.mpc(0.75, height))
            assert abs(error) < 1e-30 * exact(mpmath.mpf(0.75)), height


def test_evalf_gives_only_true_digits():
    def value(height):
        return MellinIntegral.of((Piece(sp.exp(-x)),), 1 + sp.I * height).evalf(30)

    assert abs(value(30) / sp.gamma(1 + 30 * sp.I).evalf(40) - 1) < 1e-29  # 19 digits cancel
    for height, cause in ((100, "too small"), (10**400, "does not reach")):
        with pytest.raises(AccuracyError, match=cause):
            value(height)
