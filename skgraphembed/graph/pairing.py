"""Which pairs of nodes could be edges: a user and an item, but not two users."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..linalg.csr import without_loops

#: Trees and rings lack odd cycles by accident. So many even ones are no accident.
_TELLING_CYCLES = 10


class Pairing(NamedTuple):
    """u→v is possible if ``possible[sides[u], sides[v]]``."""

    sides: np.ndarray
    possible: sparse.csr_array

    def partners(self, side: int) -> tuple[int, ...]:
        """Return the sides that a node of this side can link to."""
        start, end = self.possible.indptr[side : side + 2]
        return tuple(self.possible.indices[start:end].tolist())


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


def spread_sides(sides: np.ndarray, ends: np.ndarray, partners: np.ndarray) -> None:
    """Give each node of side -1 the partner of a neighbour's side, in place.

    `ends` has a column for each edge, and a side without a partner has -1 for it.
    """
    partners = np.append(partners, -1)
    here, there = np.hstack([ends, ends[::-1]])
    for _ in range(3):  # also a newcomer's new neighbours, and theirs
        reached = (sides[there] < 0) & (partners[sides[here]] >= 0)
        sides[there[reached]] = partners[sides[here[reached]]]


def _linked_sides(
    matrix: sparse.csr_array, sides: np.ndarray, n_sides: int
) -> sparse.csr_array:
    rows = np.arange(len(sides) + 1, dtype=matrix.indptr.dtype)
    members = sparse.csr_array(
        (np.ones(len(sides)), sides, rows), (len(sides), n_sides)
    )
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
    split = (own != twin) & (cycles[component] >= _TELLING_CYCLES)
    used = np.zeros(2 * n, bool)
    used[own[split]] = True
    return np.where(split, np.cumsum(used, dtype=np.int32)[own], 0)
