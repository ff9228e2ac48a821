"""The entries of a graph's matrix as its strongest singular vectors give them back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ...linalg.csr import entry_rows, scaled, select_entries, with_entries
from ...linalg.randomized import randomized_svd
from .tables import DenseRows, product

#: Near full rank the SVD would only repeat the edges, so a small graph gets less.
_MAX_RANK, _ROWS_PER_RANK = 256, 8
#: The matrix is reconstructed from each of these shares of the axes.
_SHARES_OF_RANK = (1 / 16, 1 / 4, 1 / 2, 1)
_SVD_PASSES = 3
_LEFT, _RIGHT = 0, 1


@stored_as("link_low_rank")
@dataclass(frozen=True, eq=False)
class LowRank:
    """A truncated SVD of the adjacency matrix, normalized by degree.

    Each node has a *level*, and arcs to a lower level are left out. With users at one
    level and items at the next, only the block of users by items is factorized.
    """

    #: The left and the right singular vectors.
    fitted: tuple[DenseRows, ...]
    #: The rows that replace those of nodes whose edges have changed since.
    later: tuple[DenseRows, ...]
    #: A column of weights for each reconstruction. All but the last keep a share of
    #: the axes, and the last weighs each axis by its singular value⁴.
    filters: np.ndarray
    #: Added to each degree, or every thinly linked corner would claim an axis.
    damping: float

    @classmethod
    def of(
        cls, arcs: sparse.csr_array, levels: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Factorize a graph's matrix."""
        leaving, arriving = arcs.sum(axis=1), arcs.sum(axis=0)
        damping = float(max(leaving.mean(), 1))
        matrix = scaled(arcs, (leaving + damping) ** -0.5, (arriving + damping) ** -0.5)
        upwards = levels[entry_rows(matrix)] <= levels[matrix.indices]
        matrix = select_entries(matrix, upwards)
        rows = np.flatnonzero(matrix.sum(axis=1))
        columns = np.flatnonzero(matrix.sum(axis=0))
        matrix = matrix[rows][:, columns] if matrix.nnz else sparse.csr_array([[1.0]])
        rank = min(_MAX_RANK, 1 + min(matrix.shape) // _ROWS_PER_RANK)
        left, values, right = randomized_svd(matrix, rank, _SVD_PASSES, rng)

        within_rank = np.arange(len(values))[:, None] < rank * np.array(_SHARES_OF_RANK)
        filters = np.column_stack([within_rank, values**4]).astype(np.float32)
        empty = DenseRows.empty(len(values), np.int8)
        fitted = (
            empty.with_rows(rows, left[: len(rows)], len(levels)),
            empty.with_rows(columns, right[: len(columns)], len(levels)),
        )
        return cls(fitted, (empty, empty), filters, damping)

    def folded_in(
        self,
        nodes: np.ndarray,
        edges: tuple[sparse.csr_array, sparse.csr_array],
        degrees: np.ndarray,
        levels: np.ndarray,
    ) -> Self:
        """Project these nodes' leaving and arriving arcs on the fitted axes."""
        values = self.filters[:, -1] ** 0.25
        # Dividing by a singular value near 0 would blow up rounding errors.
        values = np.maximum(values, 0.01 * values[0])
        later = []
        for end, other_end in (_LEFT, _RIGHT), (_RIGHT, _LEFT):
            arcs = edges[end]
            own, others = nodes[entry_rows(arcs)], arcs.indices
            sources, targets = (own, others) if end == _LEFT else (others, own)
            leaving = degrees[_LEFT, sources] + self.damping
            arriving = degrees[_RIGHT, targets] + self.damping
            arcs = with_entries(arcs, arcs.data / np.sqrt(leaving * arriving))
            arcs = select_entries(arcs, levels[sources] <= levels[targets])
            rows = product(arcs, self.fitted[other_end]) / values
            later.append(self.later[end].with_rows(nodes, rows, len(levels)))
        return replace(self, later=tuple(later))

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return these entries of the matrix, with a column for each reconstruction."""
        left, left_scales = self._vectors(_LEFT, rows)
        right, right_scales = self._vectors(_RIGHT, columns)
        terms = np.multiply(left, right, dtype=np.promote_types(left.dtype, np.int16))
        scales = left_scales * right_scales
        return terms.astype(np.float32) @ self.filters * scales[:, None]

    def leverage(self, nodes: np.ndarray) -> np.ndarray:
        """Return the squared length of each node's two singular vectors together."""
        total = np.zeros(len(nodes), np.float32)
        for end in _LEFT, _RIGHT:
            values, scales = self._vectors(end, nodes)
            total += np.einsum("ij,ij->i", values, values, dtype=np.float32) * scales**2
        return total

    def was_fitted(self, nodes: np.ndarray) -> np.ndarray:
        """Mark the nodes that the SVD gave a vector, as they had edges at the fit."""
        return np.any(np.hstack([table[nodes] for table in self.fitted]), axis=1)

    def _vectors(self, end: int, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the nodes' present left or right vectors, unscaled, and the scales."""
        values, scales = self.fitted[end].unscaled(nodes)
        if len(self.later[end]):
            changed = np.flatnonzero(self.later[end].slots_of(nodes))
            values[changed], scales[changed] = self.later[end].unscaled(nodes[changed])
        return values, scales
