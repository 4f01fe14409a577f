"""Laws on (0, oo): the named families, their algebra and adapters from SymPy and SciPy."""
