"""Which pairs of nodes could be edges: a user and an item, but not two users."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .._utils.pairs import pair_keys
from ..linalg.csr import without_loops

#: Trees and rings lack odd cycles by accident. So many even ones are no accident.
_MIN_CYCLES = 10


class Pairing(NamedTuple):
    """u→v is possible if ``possible[sides[u], sides[v]]``."""

    sides: np.ndarray
    possible: sparse.csr_array

    def targets(self, side: int) -> np.ndarray:
        """Mark the nodes that a node of this side can link to."""
        return self.possible[[side]].toarray()[0][self.sides]

    def same_side(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Mark the pairs whose ends are alike, as friends are, unlike user and item.

        A row beyond the known nodes is taken to be like the other end.
        """
        n_known = len(self.sides)
        first = np.where(sources < n_known, sources, targets)
        second = np.where(targets < n_known, targets, sources)
        first, second = self.sides.take([first, second], mode="clip")
        return (first == second) & self.possible.diagonal()[first]

    def ordered(self, pairs: np.ndarray) -> np.ndarray:
        """Put first the end whose side, or else whose row, comes first in the graph.

        `pairs` has a column for each pair.
        """
        n_nodes = len(self.sides)
        first_rows = np.full(self.possible.shape[0], n_nodes)
        np.minimum.at(first_rows, self.sides, np.arange(n_nodes))
        ranks = pair_keys(first_rows[self.sides[pairs]], pairs, n_nodes)
        return np.where(ranks[0] > ranks[1], pairs[::-1], pairs)

    def extended(
        self,
        ends: np.ndarray,
        n_nodes: int,
        usual_side: int = -1,
        types: np.ndarray | None = None,
    ) -> Self:
        """Return the pairing with a side for each later row, up to `n_nodes`.

        The sides are the later rows' `types`, if given. Otherwise a node takes the only
        side that its neighbour's side links to; `ends` has a column for each later
        edge. The source of an edge without a known end, and then any node that is left,
        takes `usual_side`.
        """
        if types is not None:
            return self._replace(sides=np.append(self.sides, types))
        unknown = np.full(n_nodes - len(self.sides), -1, self.sides.dtype)
        sides = np.append(self.sides, unknown)
        self._spread(sides, ends)
        sides[ends[0, (sides[ends] < 0).all(axis=0)]] = usual_side
        self._spread(sides, ends)
        later = sides[len(self.sides) :]
        later[later < 0] = usual_side
        return self._replace(sides=sides)

    def _spread(self, sides: np.ndarray, ends: np.ndarray) -> None:
        """Give nodes of side -1 the only partner of a neighbour's side, in place."""
        links = (self.possible + self.possible.T).tocsr()
        single = np.flatnonzero(np.diff(links.indptr) == 1)
        partner = np.full(links.shape[0] + 1, -1)  # the last is that of side -1
        partner[single] = links.indices[links.indptr[single]]
        here, there = np.hstack([ends, ends[::-1]])
        for _ in range(3):  # also a newcomer's new neighbours, and theirs
            reached = (sides[there] < 0) & (partner[sides[here]] >= 0)
            sides[there[reached]] = partner[sides[here[reached]]]


def find_pairing(
    matrix: sparse.csr_array, directed: bool, codes: np.ndarray | None, n_types: int
) -> Pairing:
    """Take the types for sides, or without any, find sides in the edges."""
    matrix = without_loops(matrix)  # a node and itself are no pair
    if codes is not None:
        return Pairing(codes, _linked_sides(matrix, codes, n_types))
    sides = _sides(matrix + matrix.T if directed else matrix)
    if not sides.any():
        return Pairing(sides, sparse.csr_array([[True]]))
    if sides.all():
        return Pairing(sides - 1, _linked_sides(matrix, sides - 1, sides.max()))
    possible = _linked_sides(matrix, sides, sides.max() + 1)
    the_rest = sparse.csr_array(([True], ([0], [0])), shape=possible.shape)
    return Pairing(sides, possible + the_rest)


def _linked_sides(
    matrix: sparse.csr_array, sides: np.ndarray, n_sides: int
) -> sparse.csr_array:
    rows = np.arange(len(sides) + 1, dtype=matrix.indptr.dtype)
    shape = len(sides), n_sides
    members = sparse.csr_array((np.ones(len(sides)), sides, rows), shape)
    return sparse.csr_array(members.T @ (matrix @ members) > 0)


def _sides(matrix: sparse.csr_array) -> np.ndarray:
    """Number the sides of two-sided components from 1; other nodes get 0."""
    # Give each node a twin, and let every edge cross between nodes and twins. A node
    # then reaches its twin only around an odd cycle.
    n, nnz = matrix.shape[0], matrix.nnz
    index: Any = np.int32 if 2 * max(n, nnz) < 2**31 else np.int64
    indices, indptr = (
        np.concatenate([matrix.indices, matrix.indices], dtype=index),
        np.concatenate([matrix.indptr, matrix.indptr[1:]], dtype=index),
    )
    indices[:nnz] += n
    indptr[n + 1 :] += nnz
    crossing = np.broadcast_to(1.0, 2 * nnz), indices, indptr
    # On a symmetric matrix "strong" gives the same, and makes no transpose.
    _, reach = connected_components(
        sparse.csr_array(crossing, shape=(2 * n, 2 * n)), connection="strong"
    )
    own, twin = reach[:n], reach[n:]
    component = np.minimum(own, twin)
    cycles = np.bincount(component, np.diff(matrix.indptr) / 2 - 1) + 1
    split = (own != twin) & (cycles[component] >= _MIN_CYCLES)
    used = np.zeros(2 * n, bool)
    used[own[split]] = True
    return np.where(split, np.cumsum(used, dtype=np.int32)[own], 0)
