"""Quadratic functionals of a density under multiplicative measurement error."""
