"""Rates of convergence: their orders in n, derived, and their values at a given n."""
