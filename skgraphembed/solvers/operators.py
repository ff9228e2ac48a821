"""Matrices known only by their product with a tall table, in its precision."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..linalg import RowBlocks

Product = Callable[[np.ndarray], np.ndarray]


class Operator(NamedTuple):
    """A matrix M, as ``M @ table`` and ``M.T @ table``. Both return new arrays."""

    n_columns: int
    forward: Product
    backward: Product


def product(matrix: sparse.sparray) -> Product:
    """Return the threaded product with a sparse matrix."""
    in_precision = cache(lambda dtype: RowBlocks(matrix, dtype))
    return lambda table: in_precision(table.dtype) @ table


def as_operator(matrix: sparse.sparray) -> Operator:
    """Return a sparse matrix as an operator."""
    return Operator(matrix.shape[1], product(matrix), product(matrix.T))
