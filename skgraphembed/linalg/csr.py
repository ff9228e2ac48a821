"""Reweigh and prune the entries of CSR matrices. A result may share their arrays."""

import numpy as np
from scipy import sparse

from .partition import on_graph


def entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    """Return the row of each stored entry."""
    rows = np.arange(matrix.shape[0], dtype=matrix.indices.dtype)
    return np.repeat(rows, np.diff(matrix.indptr))


def with_entries(matrix: sparse.csr_array, entries: np.ndarray) -> sparse.csr_array:
    """Return a matrix that shares this one's pattern but holds other entries."""
    return sparse.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape)


def select_entries(matrix: sparse.csr_array, mask: np.ndarray) -> sparse.csr_array:
    """Return the matrix with only the stored entries that `mask` marks."""
    places = np.flatnonzero(mask)
    indptr = np.searchsorted(places, matrix.indptr).astype(matrix.indptr.dtype)
    entries = matrix.data.take(places), matrix.indices.take(places), indptr
    return sparse.csr_array(entries, matrix.shape)


def without_loops(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix without its diagonal, or itself if that is empty."""
    loops = matrix.diagonal()
    return matrix - sparse.diags_array(loops) if loops.any() else matrix


@on_graph
def symmetrized(matrix: sparse.csr_array) -> sparse.csr_array:
    """Add each arc's mirror image; a self-loop is its own."""
    return matrix + without_loops(matrix).T


def padded(matrix: sparse.csr_array, n_nodes: int) -> sparse.csr_array:
    """Add empty rows and columns at the end, sharing the entries."""
    indptr = np.pad(matrix.indptr, (0, n_nodes - matrix.shape[0]), mode="edge")
    return sparse.csr_array((matrix.data, matrix.indices, indptr), (n_nodes, n_nodes))


def scaled(
    matrix: sparse.csr_array,
    rows: np.ndarray | None = None,
    columns: np.ndarray | None = None,
) -> sparse.csr_array:
    """Return the matrix with each row and column times its factor."""
    entries = matrix.data.copy()
    if rows is not None:
        entries *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        entries *= columns.take(matrix.indices)
    return with_entries(matrix, entries)


def transitions(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix with each non-empty row scaled to sum to one."""
    totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    spare = totals if totals.dtype.kind == "f" else None  # Reusing it saves memory.
    return with_entries(matrix, np.divide(matrix.data, totals, out=spare))


def count_pairs(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a matrix that counts these pairs."""
    ends = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), ends), shape)


def row_maxima(matrix: sparse.csr_array) -> np.ndarray:
    """Return each row's largest entry, or 0. Unlike `max`, it sorts no indices."""
    maxima = np.zeros(matrix.shape[0], matrix.dtype)
    filled = np.flatnonzero(np.diff(matrix.indptr))
    maxima[filled] = np.maximum.reduceat(matrix.data, matrix.indptr[filled])
    return maxima


def leading(matrix: sparse.csr_array, k: int) -> sparse.csr_array:
    """Return the matrix with at most the first `k` stored entries of each row."""
    lengths = np.minimum(np.diff(matrix.indptr), k)
    indptr = np.zeros_like(matrix.indptr)
    np.cumsum(lengths, out=indptr[1:])
    places = np.arange(indptr[-1]) + np.repeat((matrix.indptr - indptr)[:-1], lengths)
    entries = matrix.data.take(places), matrix.indices.take(places), indptr
    return sparse.csr_array(entries, matrix.shape)
