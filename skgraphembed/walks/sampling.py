"""Draw and look up edges of a CSR matrix, many at a time.

An edge is named by its position in the matrix's `indices` and `data`.
"""

import numpy as np
from scipy import sparse

from ..linalg.csr import entry_rows, transitions, with_entries


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return ``arange(start, start + length)`` for each pair, joined."""
    offsets = starts - (np.cumsum(lengths) - lengths)
    return np.repeat(offsets, lengths) + np.arange(lengths.sum())


class EdgeSampler:
    """Draws an edge out of each given row, in proportion to its weight."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self.starts = matrix.indptr[:-1].astype(np.intp)
        self.degrees = np.diff(matrix.indptr).astype(np.intp)
        self.weighted = bool(matrix.nnz) and bool(np.ptp(matrix.data))
        if self.weighted:
            # Edge e owns [bounds[e], bounds[e + 1]). A row's edges share a stretch as
            # long as its degree, so `_guide[floor(x)]` is at or just before x's owner.
            widths = transitions(matrix).data * np.repeat(self.degrees, self.degrees)
            self._bounds = np.append(0, np.cumsum(widths))
            self._guide = self._owner(np.arange(matrix.nnz + 1))

    def _owner(self, points: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._bounds[1:-1], points, side="right")

    def draw(self, rows: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Turn numbers in [0, 1) into an edge of each row. No row may be empty."""
        starts = self.starts.take(rows)
        return self.draw_between(starts, self.degrees.take(rows), uniform)

    def draw_between(
        self, starts: np.ndarray, counts: np.ndarray, uniform: np.ndarray
    ) -> np.ndarray:
        """Draw among `counts` consecutive edges of one row, from each start."""
        if not self.weighted:
            return starts + (uniform * counts).astype(np.intp)
        points = self._bounds.take(starts) + uniform * self.mass(starts, counts)
        edges = self._guide.take(points.astype(np.intp))
        edges += self._bounds.take(edges + 1) <= points
        further = np.flatnonzero(self._bounds.take(edges + 1, mode="clip") <= points)
        edges[further] = self._owner(points[further])
        return np.clip(edges, starts, starts + counts - 1)  # against rounding

    def mass(self, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Return the weight of consecutive edges, where a row weighs its degree."""
        if not self.weighted:
            return counts.astype(np.float64)
        return self._bounds.take(starts + counts) - self._bounds.take(starts)


class EdgeFinder:
    """Finds edges by their ends: a hashed filter, then a binary search on its hits."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._n_columns = matrix.shape[1]
        keys = self._key(entry_rows(matrix), matrix.indices)
        self._keys = np.append(keys, np.iinfo(np.int64).max)
        self._bits = (8 * matrix.nnz + 1).bit_length()
        self._filter = np.zeros(2**self._bits, dtype=bool)
        self._filter[self._slot(keys)] = True

    def _key(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return sources.astype(np.int64, copy=False) * self._n_columns + targets

    def _slot(self, keys: np.ndarray) -> np.ndarray:
        mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)  # golden ratio
        return (mixed >> np.uint64(64 - self._bits)).view(np.int64)

    def find(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the position of each edge, or -1 where there is none."""
        keys = self._key(sources, targets)
        hits = np.flatnonzero(self._filter.take(self._slot(keys)))
        wanted = keys.take(hits)
        order = np.argsort(wanted)  # searching in order keeps the keys in cache
        hits, wanted = hits.take(order), wanted.take(order)
        places = np.searchsorted(self._keys, wanted)
        edges = np.full(len(keys), -1)
        edges[hits] = np.where(self._keys.take(places) == wanted, places, -1)
        return edges


def reverse_edges(adjacency: sparse.csr_array) -> np.ndarray:
    """Return the position of v→u for each edge u→v, or -1."""
    dtype = adjacency.indices.dtype
    numbers = with_entries(adjacency, np.arange(1, adjacency.nnz + 1, dtype=dtype))
    reverse = numbers.T.tocsr()
    if np.array_equal(reverse.indices, adjacency.indices):  # the pattern is symmetric
        return reverse.data - 1
    ones = with_entries(adjacency, np.ones(adjacency.nnz, dtype))
    return (ones + ones.multiply(reverse)).data - 2
