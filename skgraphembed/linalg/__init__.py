"""Sparse helpers, operators, and the solvers that SciPy lacks."""
