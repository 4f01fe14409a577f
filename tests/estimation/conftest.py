import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(20240813)


@pytest.fixture(scope="session")
def pair_sum():
    """(2.5) as printed, and the integral of its integrand's modulus, on plain Gauss panels.

    `kernel` is w²/|M φ|² as a function of t. Tied values may be given once, with their `counts`.
    """

    def evaluate(y, c, kernel, cutoff, counts=None):
        counts = np.ones(len(y)) if counts is None else counts
        logs = np.log(np.asarray(y, dtype=np.longdouble))
        first, second = np.triu_indices(len(y))
        pairs = np.where(first == second, counts[first] - 1, 2 * counts[second]) * counts[first]
        first, second, pairs = first[pairs > 0], second[pairs > 0], pairs[pairs > 0]
        exponents = (c - 1) * (logs[first] + logs[second])
        products = pairs * np.exp(exponents - exponents.max()).astype(float)
        gaps = (logs[first] - logs[second]).astype(float)
        even = np.linspace(0, cutoff, int(cutoff * np.ptp(logs) / 2) + 40)
        edges = np.union1d(even, cutoff * 0.5 ** np.arange(45))
        nodes, weights = np.polynomial.legendre.leggauss(24)
        ts = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
        weights = (np.diff(edges)[:, None] * weights).ravel()
        integrand = kernel(ts) * (np.cos(2 * np.pi * np.outer(ts, gaps)) @ products)
        unit = float(np.exp(exponents.max())) / (counts.sum() * (counts.sum() - 1.0))
        return weights @ integrand * unit, weights @ np.abs(integrand) * unit

    return evaluate
