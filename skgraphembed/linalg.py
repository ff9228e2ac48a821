"""Threaded products and row scaling, for sparse matrices and tall tables.

Blocks depend on the data alone, so results do not depend on the thread count.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from ._utils.threads import blocks, in_threads

_ROWS_PER_BLOCK = 2048
_ENTRIES_PER_BLOCK = 50_000


class RowBlocks:
    """A sparse matrix whose product with a dense table runs on the fit's threads."""

    def __init__(self, matrix: sparse.sparray, dtype: type = np.float32) -> None:
        matrix = sparse.csr_array(matrix, dtype=dtype)
        self.shape, self.dtype = matrix.shape, matrix.dtype
        # A row costs about as much to allocate and copy as four entries to multiply.
        cost = matrix.indptr + 4 * np.arange(matrix.shape[0] + 1)
        cuts = np.searchsorted(cost, np.arange(0, cost[-1], _ENTRIES_PER_BLOCK))
        cuts = np.unique(np.append(cuts, matrix.shape[0]))
        self._blocks = [(slice(a, b), matrix[a:b]) for a, b in pairwise(cuts)]

    def __matmul__(self, table: np.ndarray) -> np.ndarray:
        table = np.ascontiguousarray(table, dtype=self.dtype)
        product = np.empty((self.shape[0], *table.shape[1:]), self.dtype)

        def fill(block: tuple[slice, sparse.csr_array]) -> None:
            product[block[0]] = block[1] @ table

        in_threads(fill, self._blocks)
        return product


def gram(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return ``left.T @ right`` for tall tables, summed in float64."""
    parts = blocks(len(left), max(_ROWS_PER_BLOCK, len(left) // 32))
    products = in_threads(lambda rows: left[rows].T @ right[rows], parts)
    return sum(products, np.zeros((left.shape[1], right.shape[1])))


def times(table: np.ndarray, small: np.ndarray) -> np.ndarray:
    """Return ``table @ small`` for a tall table, in the table's precision."""
    small = np.ascontiguousarray(small, dtype=table.dtype)
    product = np.empty((len(table), small.shape[1]), table.dtype)
    in_threads(
        lambda rows: np.matmul(table[rows], small, out=product[rows]),
        blocks(len(table), _ROWS_PER_BLOCK),
    )
    return product


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the inner product of each pair of rows."""
    return np.einsum("ij,ij->i", left, right)


def row_lengths(table: np.ndarray) -> np.ndarray:
    """Return each row's Euclidean length, safe from float32 underflow."""
    return np.sqrt(np.einsum("ij,ij->i", table, table, dtype=np.float64))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """Return 1 / values, with 0 where a value is 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def with_row_length(
    table: np.ndarray, length: float | np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    """Return the table in float32 with rows of this length; zero rows stay zero."""
    scaled = np.empty(table.shape, np.float32) if out is None else out
    lengths = np.broadcast_to(length, len(table))

    def fill(rows: slice) -> None:
        scale = lengths[rows] * reciprocal(row_lengths(table[rows]))
        if scale.max() < 1e30:  # float32 is faster, where it can hold the scale
            scale = scale.astype(np.result_type(table, np.float32))
        np.multiply(table[rows], scale[:, None], out=scaled[rows], casting="same_kind")

    in_threads(fill, blocks(len(table), _ROWS_PER_BLOCK))
    return scaled


def centred_directions(table: np.ndarray) -> np.ndarray:
    """Return, as rows of length 1, the direction of each row from the mean row."""
    # Not quite all of the mean: equal rows would leave only their rounding errors.
    centred = table - (0.999 * table.mean(axis=0, dtype=np.float64)).astype(np.float32)
    return with_row_length(centred, 1, out=centred)


def entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    """Return the row of each stored entry."""
    rows = np.arange(matrix.shape[0], dtype=matrix.indices.dtype)
    return np.repeat(rows, np.diff(matrix.indptr))


def with_entries(matrix: sparse.csr_array, entries: np.ndarray) -> sparse.csr_array:
    """Return a matrix that shares this one's pattern but holds other entries."""
    return sparse.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape)


def transitions(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix with each non-empty row scaled to sum to one."""
    totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return with_entries(matrix, matrix.data / totals)
