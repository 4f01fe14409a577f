"""Where a weight may have a bump that is narrow enough for a quadrature to step over.

A formula is narrow near the points at which one of its inner sums or logarithms all but vanishes.
"""

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.numerics import Array, compile_log, zoom
from mellinsym.symbolic import Piece, oscillates

# Edges of panels about a centre, down to a width that the roughest rule resolves.
_CLOSING_IN = [1 + sp.Rational(side, 8**j) for side in (-1, 0, 1) for j in range(1, 5)]
_TOWARDS_ZERO = [sp.Rational(1, 8**j) for j in range(1, 9)]
_NEAR_ZERO = 0.01  # an argument that has changed by 1 up to here may make a narrow bump at 0
_FREQUENCIES = np.geomspace(1e-6, 1e6, 2000)
_LEAST_DIP = 1e-9  # in a logarithm: a shallower one is rounding


def landmarks(piece: Piece) -> set[sp.Expr]:
    """Edges of panels that close in on each possible bump of one piece of a weight."""
    nodes = (node for node in piece.expr.atoms(sp.Add, sp.log) if node.has(x))
    centres = {sp.Rational(f"{at:.6g}") for node in nodes for at in _near_zeros(node, piece)}
    edges = {at * near for at in centres for near in _CLOSING_IN}
    arguments = (f.args[-1] for f in piece.expr.atoms(sp.Function) if not isinstance(f, sp.log))
    changes = (u - u.xreplace({x: _TOWARDS_ZERO[-1]}) for u in arguments if u.has(x))
    steep = (compile_log(change, x)(_NEAR_ZERO).real > 0 for change in changes)
    return edges | set(_TOWARDS_ZERO if piece.lower == 0 and any(steep) else ())


def _near_zeros(node: sp.Expr, piece: Piece) -> list[float]:
    if node.is_polynomial(x):
        roots = np.roots(np.array(sp.Poly(node, x).all_coeffs(), float))
        return [root.real for root in roots if root.real > abs(root.imag)]
    if oscillates(node):  # it has no last one
        return []

    def depth(at: Array) -> Array:
        return -compile_log(node, x)(at).real

    grid = _FREQUENCIES[(float(piece.lower) < _FREQUENCIES) & (float(piece.upper) > _FREQUENCIES)]
    depths = depth(grid)
    dips = np.flatnonzero(depths[1:-1] > np.maximum(depths[:-2], depths[2:]) + _LEAST_DIP)
    return list(zoom(depth, grid[dips], grid[dips + 2], _LEAST_DIP)[0])
