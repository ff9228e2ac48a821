"""The entries of a graph's matrix as its strongest singular vectors give them back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ...linalg.csr import entry_rows, kept, scaled, with_entries
from ...linalg.randomized import randomized_svd
from .tables import DenseRows, product

#: The ranks at which the matrix is read. One pass less costs recall on the benchmarks.
_RANKS, _SVD_PASSES = (16, 64, 128, 256), 4


@stored_as("link_low_rank")
@dataclass(frozen=True, eq=False)
class LowRank:
    """A truncated SVD of the adjacency matrix, normalized by degree."""

    #: The left and the right singular vectors, as fitted and with later edges.
    fitted: tuple[DenseRows, ...]
    factors: tuple[DenseRows, ...]
    #: Weights for the axes: a column for each of `_RANKS`, and the singular values⁴.
    filters: np.ndarray
    #: Added to each degree, or every thinly linked corner would claim an axis.
    damping: float

    @classmethod
    def of(
        cls, out: sparse.csr_array, levels: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Factorize the arcs that do not lead to a lower level."""
        degrees = out.sum(axis=1), out.sum(axis=0)
        damping = float(max(degrees[0].mean(), 1))
        matrix = scaled(out, *((each + damping) ** -0.5 for each in degrees))
        matrix = kept(matrix, levels[entry_rows(matrix)] <= levels[matrix.indices])
        used = [np.flatnonzero(matrix.sum(axis=axis)) for axis in (1, 0)]
        core = matrix[used[0]][:, used[1]] if matrix.nnz else sparse.csr_array([[1.0]])
        left, values, right = randomized_svd(core, _RANKS[-1], _SVD_PASSES, rng)
        # Near full rank it would only repeat the edges, so a small graph reads fewer.
        ranks = np.array(_RANKS) * min(1, min(core.shape) / (8 * _RANKS[-1]))
        filters = np.column_stack([np.arange(len(values))[:, None] < ranks, values**4])
        empty = DenseRows.empty(len(values), np.int8)
        factors = tuple(
            empty.with_rows(nodes, table[: len(nodes)], len(levels))
            for nodes, table in zip(used, (left, right), strict=True)
        )
        return cls(factors, factors, filters.astype(np.float32), damping)

    def folded_in(
        self,
        nodes: np.ndarray,
        edges: list[sparse.csr_array],
        degrees: np.ndarray,
        levels: np.ndarray,
    ) -> Self:
        """Project these nodes' arcs, out and in, on the fitted axes."""
        factors, values = [], self.filters[:, -1] ** 0.25
        # Dividing by a singular value near 0 would blow up rounding errors.
        values = np.maximum(values, 0.01 * values[0])
        for way, in_order in enumerate([np.less_equal, np.greater_equal]):
            arcs = edges[way]
            arcs = kept(
                arcs, in_order(levels[nodes[entry_rows(arcs)]], levels[arcs.indices])
            )
            own = degrees[way, nodes[entry_rows(arcs)]] + self.damping
            other = degrees[1 - way, arcs.indices] + self.damping
            arcs = with_entries(arcs, arcs.data / np.sqrt(own * other))
            rows = product(arcs, self.fitted[1 - way]) / values
            factors.append(self.factors[way].with_rows(nodes, rows, len(levels)))
        return replace(self, factors=tuple(factors))

    def entries(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return these entries of the reconstruction, under each filter."""
        left, left_scales = self.factors[0].unscaled(rows)
        right, right_scales = self.factors[1].unscaled(columns)
        terms = np.multiply(left, right, dtype=np.promote_types(left.dtype, np.int16))
        return terms.astype(np.float32) @ self.filters * (left_scales * right_scales)
