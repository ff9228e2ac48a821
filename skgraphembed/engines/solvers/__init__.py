"""Eigensolvers and truncated SVDs: the only code that factorizes a matrix."""
