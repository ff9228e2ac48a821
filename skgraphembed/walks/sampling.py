"""Draw and look up edges of a CSR matrix, many at a time.

An edge is named by its position in the matrix's `indices` and `data`.
"""

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from ..linalg.csr import entry_rows, transitions, with_entries

#: Multiplying by 2**64 over the golden ratio mixes a key into the highest bits.
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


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
            # The edges lie end to end on a line, where edge e owns the points from
            # bounds[e] to bounds[e + 1]. In each row their mean width is 1, so a
            # point's owner is near that of the integer below it, which `_guide` lists.
            widths = transitions(matrix).data * np.repeat(self.degrees, self.degrees)
            self._bounds = np.append(0, np.cumsum(widths))
            self._guide = self._owner(np.arange(matrix.nnz + 1))

    def _owner(self, points: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._bounds[1:-1], points, side="right")

    def draw(self, rows: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Turn numbers in [0, 1) into an edge of each row. No row may be empty."""
        starts, counts = self.starts.take(rows), self.degrees.take(rows)
        if not self.weighted:
            return starts + (uniform * counts).astype(np.intp)
        points = self._bounds.take(starts) + uniform * counts
        edges = self._guide.take(points.astype(np.intp))
        # Most points belong to the guide's edge or to the next. The rest are searched.
        edges += self._bounds.take(edges + 1) <= points
        further = np.flatnonzero(self._bounds.take(edges + 1, mode="clip") <= points)
        edges[further] = self._owner(points[further])
        # Rounding may have put a point just outside its edges.
        return np.clip(edges, starts, starts + counts - 1)


class EdgeFinder:
    """Finds edges by their ends, with a binary search among their sorted keys.

    Most pairs that walks ask about are no edges. A table that marks the hash of every
    edge rules out nearly all of those, which saves their search.
    """

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._n_columns = matrix.shape[1]
        keys = pair_keys(entry_rows(matrix), matrix.indices, self._n_columns)
        # With a last key above all others, no search ends beyond the array.
        self._keys = np.append(keys, np.iinfo(np.int64).max)
        self._hash_bits = (8 * matrix.nnz + 1).bit_length()
        self._may_exist = np.zeros(2**self._hash_bits, dtype=bool)
        self._may_exist[self._hash(keys)] = True

    def _hash(self, keys: np.ndarray) -> np.ndarray:
        mixed = keys.view(np.uint64) * _HASH_FACTOR
        return (mixed >> np.uint64(64 - self._hash_bits)).view(np.int64)

    def find(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the position of each edge, or -1 where there is none."""
        keys = pair_keys(sources, targets, self._n_columns)
        candidates = np.flatnonzero(self._may_exist.take(self._hash(keys)))
        # Searching in ascending order keeps the edges' keys in the cache.
        candidates = candidates.take(np.argsort(keys.take(candidates)))
        wanted = keys.take(candidates)
        places = np.searchsorted(self._keys, wanted)
        edges = np.full(len(keys), -1)
        edges[candidates] = np.where(self._keys.take(places) == wanted, places, -1)
        return edges


def reverse_edges(adjacency: sparse.csr_array) -> np.ndarray:
    """Return the position of v→u for each edge u→v, or -1."""
    dtype = adjacency.indices.dtype
    numbers = with_entries(adjacency, np.arange(1, adjacency.nnz + 1, dtype=dtype))
    ones = with_entries(adjacency, np.ones(adjacency.nnz, dtype))
    # The product holds the reverse's number, from 1. Adding `ones` stores an entry for
    # the edges without a reverse too, so the entries line up with the edges.
    return (ones + ones.multiply(numbers.T.tocsr())).data - 2
