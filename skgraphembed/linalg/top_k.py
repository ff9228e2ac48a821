"""The k largest entries in each row of a sparse matrix."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from .csr import select_entries


def sparse_top_k(
    matrix: sparse.csr_array, k: int, by: np.ndarray | None = None, sort: bool = False
) -> sparse.csr_array:
    """Return the matrix with at most its `k` best stored entries in each row.

    The best are the largest, or those with the largest `by`, which has a value for each
    stored entry. With `sort`, each row stores its entries from the largest down.
    """
    scores = matrix.data if by is None else by
    best = select_entries(matrix, _is_among_largest(scores, matrix.indptr, k))
    return _largest_first(best) if sort else best


def _is_among_largest(values: np.ndarray, indptr: np.ndarray, k: int) -> np.ndarray:
    """Mark the `k` largest values in each row of a CSR layout."""
    lengths = np.diff(indptr)
    mask = np.repeat(lengths <= k, lengths)
    # Each longer row is padded to the next power of two, so that all rows of one width
    # form a table that NumPy partitions in one call.
    widths = np.where(lengths > k, 1 << np.frexp(lengths)[1], 0)
    negated = np.append(-values, np.zeros(widths.max(initial=0), values.dtype))
    for width in np.unique(widths[widths > 0]):
        rows = np.flatnonzero(widths == width)
        table = sliding_window_view(negated, width)[indptr[rows]]
        table[np.arange(width) >= lengths[rows, None]] = np.inf
        mask[indptr[rows, None] + np.argpartition(table, k - 1)[:, :k]] = True
    return mask


def _largest_first(matrix: sparse.csr_array) -> sparse.csr_array:
    """Sort each row's entries, in a table that is as wide as the longest row."""
    lengths = np.diff(matrix.indptr)
    filled = np.arange(lengths.max(initial=0)) < lengths[:, None]
    table = np.full(filled.shape, np.inf, matrix.dtype)
    table[filled] = -matrix.data
    places = (np.argsort(table) + matrix.indptr[:-1, None])[filled]
    entries = matrix.data.take(places), matrix.indices.take(places), matrix.indptr
    return sparse.csr_array(entries, matrix.shape)
