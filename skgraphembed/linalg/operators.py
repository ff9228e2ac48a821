"""Matrices known only by their product with a vector or table, in its precision."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from .dense import RowBlocks

Product = Callable[[np.ndarray], np.ndarray]


def operator(
    size: int, forward: Product, back: Product | None = None
) -> LinearOperator:
    """Return a square matrix from its product, and its transpose's if that differs."""
    back = back or forward
    return LinearOperator((size, size), forward, back, forward, float, back)


def product(matrix: sparse.sparray) -> Product:
    """Return the product with a sparse matrix, threaded if it is with a table."""
    whole = cache(lambda dtype: matrix.astype(dtype, copy=False))
    in_blocks = cache(lambda dtype: RowBlocks(matrix, dtype))
    return lambda x: (whole if x.ndim == 1 else in_blocks)(x.dtype) @ x


def as_operator(matrix: sparse.sparray) -> LinearOperator:
    """Return a sparse matrix as an operator."""
    return operator(matrix.shape[0], product(matrix), product(matrix.T))
