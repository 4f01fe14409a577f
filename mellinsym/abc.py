"""The symbols that every expression of the package is written in."""

from sympy import Symbol

x = Symbol("x", positive=True)
"""The argument of a density."""

z = Symbol("z")
"""The argument of a Mellin transform. The paper reserves s for smoothness."""

t = Symbol("t", real=True)
"""The frequency along the line z = c + 2πit."""

c = Symbol("c", real=True)
"""The real part of that line."""

k = Symbol("k", positive=True)
"""The spectral cut-off."""

n = Symbol("n", positive=True)
"""The sample size."""
