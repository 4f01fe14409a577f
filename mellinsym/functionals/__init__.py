"""Quadratic functionals, and the Plancherel identities that define them."""
