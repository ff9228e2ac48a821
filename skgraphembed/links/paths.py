"""Sums over the short paths between nodes, from rows of sparse matrices."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from ..graph import Graph
from ..linalg import entry_rows, with_entries


def kept(matrix: sparse.csr_array, mask: np.ndarray) -> sparse.csr_array:
    """Return the matrix with only these of its stored entries."""
    places = np.flatnonzero(mask)
    indptr = np.searchsorted(places, matrix.indptr).astype(matrix.indptr.dtype)
    entries = matrix.data.take(places), matrix.indices.take(places), indptr
    return sparse.csr_array(entries, matrix.shape)


def without_loops(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix without its diagonal."""
    return kept(matrix, matrix.indices != entry_rows(matrix))


def unweighted(graph: Graph) -> sparse.csr_array:
    """Return 1 wherever two different nodes have an edge, either way."""
    matrix = without_loops(graph.to_undirected().adjacency)
    return with_entries(matrix, np.ones(matrix.nnz, np.float32))


def scaled(
    matrix: sparse.csr_array, rows: np.ndarray | None, columns: np.ndarray | None = None
) -> sparse.csr_array:
    """Return the matrix with each row and column times its factor."""
    entries = matrix.data.copy()
    if rows is not None:
        entries *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        entries *= columns.take(matrix.indices)
    return with_entries(matrix, entries)


def marking(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a matrix that counts these pairs."""
    ends = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), ends), shape)


def among_largest(values: np.ndarray, indptr: np.ndarray, k: int) -> np.ndarray:
    """Mark the `k` largest values in each row of a CSR layout."""
    lengths = np.diff(indptr)
    mask = np.repeat(lengths <= k, lengths)
    # Rows of like length are padded into one table, to be partitioned together.
    widths = np.where(lengths > k, 1 << np.frexp(lengths)[1], 0)
    padded = np.append(-values, np.zeros(widths.max(initial=0), values.dtype))
    for width in np.unique(widths[widths > 0]):
        rows = np.flatnonzero(widths == width)
        costs = np.lib.stride_tricks.sliding_window_view(padded, width)[indptr[rows]]
        costs[np.arange(width) >= lengths[rows, None]] = np.inf
        mask[indptr[rows, None] + np.argpartition(costs, k - 1)[:, :k]] = True
    return mask


def largest(matrix: sparse.csr_array, k: int) -> sparse.csr_array:
    """Return the matrix with at most its `k` largest entries in each row."""
    return kept(matrix, among_largest(matrix.data, matrix.indptr, k))


def thinned(
    matrix: sparse.csr_array, k: int, rng: np.random.Generator
) -> sparse.csr_array:
    """Return `largest`, with chance to decide among entries that are about equal."""
    shaken = matrix.data * (1 + 0.01 * rng.random(matrix.nnz, np.float32))
    return kept(matrix, among_largest(shaken, matrix.indptr, k))


def row_maxima(matrix: sparse.csr_array) -> np.ndarray:
    """Return each row's largest entry, or 0. Unlike `max`, it sorts no indices."""
    maxima = np.maximum.reduceat(np.append(matrix.data, 0), matrix.indptr[:-1])
    return maxima * (np.diff(matrix.indptr) > 0)


def spans(costs: np.ndarray) -> list[slice]:
    """Cut the items into runs that each cost about 1. A dearer item stands alone."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // 1) + (costs[:-1] >= 1)) + 1
    return [slice(a, b) for a, b in pairwise([0, *cuts.tolist(), len(costs)]) if b > a]


class PairFinder:
    """Finds pairs among those of a block of rows, through a small dense table."""

    def __init__(self, pairs: sparse.csr_array) -> None:
        columns, numbers = np.unique(pairs.indices, return_inverse=True)
        self._numbers = np.zeros(pairs.shape[1], np.int32)
        self._numbers[columns] = np.arange(1, len(columns) + 1)
        self._table = np.full((pairs.shape[0], len(columns) + 1), -1, np.int32)
        self._table[entry_rows(pairs), numbers + 1] = np.arange(pairs.nnz)

    def find(self, starts: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the place of each pair of a CSR layout, or -1 where it is absent."""
        offsets = np.arange(len(self._table), dtype=np.int32) * self._table.shape[1]
        cells = np.repeat(offsets, np.diff(starts))
        cells += self._numbers.take(columns)
        return self._table.take(cells)


def paths_to(
    pairs: PairFinder, first: sparse.csr_array, second: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List the terms of ``first @ second`` that fall on the pairs.

    Return each term's pair, its entry of `first` by place, and its value.
    """
    onward = second[first.indices]
    places = pairs.find(onward.indptr[first.indptr], onward.indices)
    hits = np.flatnonzero(places >= 0)
    steps = np.repeat(
        np.arange(first.nnz), np.diff(np.searchsorted(hits, onward.indptr))
    )
    return (
        places.take(hits).astype(np.intp),
        steps,
        first.data.take(steps) * onward.data.take(hits),
    )
