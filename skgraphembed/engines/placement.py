"""Give rows to nodes that have none, from their neighbours' rows."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .linear import row_lengths, transitions, with_row_length

_SWEEPS = 10


class Placement:
    """Fills the `wanted` rows of a table from its `anchors`, both given as masks.

    Each wanted node starts as its nearest anchor, however far, and is then averaged
    with its neighbours in either direction. One that reaches no anchor gets zeros.
    """

    def __init__(
        self, adjacency: sparse.csr_array, anchors: np.ndarray, wanted: np.ndarray
    ) -> None:
        links = adjacency - sparse.diags_array(adjacency.diagonal())
        # Only edges into wanted nodes, so that no path runs through any other node.
        links = sparse.csr_array(
            _only(wanted) @ (links + links.T) @ _only(anchors | wanted)
        )
        links.eliminate_zeros()
        #: The row that each row copies at first, or -1.
        self.origins = np.where(wanted, -1, np.arange(len(wanted)))
        if anchors.any():
            *_, nearest = csgraph.dijkstra(
                links.T.tocsr(),
                indices=np.flatnonzero(anchors),
                unweighted=True,
                min_only=True,
                return_predecessors=True,
            )
            self.origins[wanted] = np.maximum(nearest[wanted], -1)
        self._rows = np.flatnonzero(wanted & (self.origins >= 0))
        self._mean = transitions(links[self._rows]).astype(np.float32)

    def fill(self, table: np.ndarray) -> np.ndarray:
        """Return the table with a row for every node; other rows do not move."""
        filled = table[self.origins]
        filled[self.origins < 0] = 0
        for _ in range(_SWEEPS):
            filled[self._rows] = self._mean @ filled
        return filled

    def fill_keeping_length(self, table: np.ndarray) -> np.ndarray:
        """Like `fill`, but undo the shrinking that averaging causes."""
        filled, lengths = self.fill(table), self.fill(row_lengths(table))
        filled[self._rows] = with_row_length(filled[self._rows], lengths[self._rows])
        return filled


def _only(mask: np.ndarray) -> sparse.dia_array:
    return sparse.diags_array(mask.astype(np.float64))
