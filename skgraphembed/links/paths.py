"""Sums over the short paths between nodes, from rows of sparse matrices."""

import numpy as np
from scipy import sparse

from ..graph import Graph
from ..linalg.csr import entry_rows, with_entries, without_loops


def unweighted(graph: Graph) -> sparse.csr_array:
    """Return 1 wherever two different nodes have an edge, either way."""
    matrix = without_loops(graph.to_undirected().adjacency)
    return with_entries(matrix, np.ones(matrix.nnz, np.float32))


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
