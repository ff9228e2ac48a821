"""Give rows to nodes that have none, from their neighbours' rows."""

from collections.abc import Hashable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..graph import Graph
from ..linalg.csr import transitions, with_entries, without_loops
from ..linalg.dense import RowBlocks, row_lengths, with_row_length

_SWEEPS = 10


class Placement:
    """Fills all rows of a table from those in the mask `anchors`.

    Each other node starts as its nearest anchor, however far, and is then averaged
    with its neighbours in either direction. One that reaches no anchor gets zeros.
    """

    def __init__(self, adjacency: sparse.csr_array, anchors: np.ndarray) -> None:
        links = without_loops(adjacency)
        links = sparse.csr_array(links + links.T)
        self._nearest = np.full(len(anchors), -1)
        if anchors.any():
            *_, self._nearest = csgraph.dijkstra(
                links,
                indices=np.flatnonzero(anchors),
                unweighted=True,
                min_only=True,
                return_predecessors=True,
            )
        #: The anchor that each row copies at first, or -1 for a row of zeros.
        self.origins = np.maximum(self._nearest, -1)
        self._rows = np.flatnonzero(~anchors & (self._nearest >= 0))
        self._mean = transitions(links[self._rows]).astype(np.float32)

    def fill(self, table: np.ndarray) -> np.ndarray:
        """Return the table with a row for every node; the anchors' do not move."""
        filled = table[np.maximum(self._nearest, 0)]
        for _ in range(_SWEEPS):
            filled[self._rows] = self._mean @ filled
        filled[self.origins < 0] = 0
        return filled

    def fill_keeping_length(self, table: np.ndarray) -> np.ndarray:
        """Like `fill`, but undo the shrinking that averaging causes."""
        filled, lengths = self.fill(table), self.fill(row_lengths(table))
        filled[self._rows] = with_row_length(filled[self._rows], lengths[self._rows])
        return filled


def features_for_type(
    graph: Graph, features: np.ndarray, learned: np.ndarray, node_type: Hashable
) -> np.ndarray:
    """Return the learned vectors, with each item's replaced by the mean of its users.

    Many methods give the two sides of a graph unlike vectors, so to a classifier a
    mean of items would not pass for a new user. `node_type` is that of the new node.
    """
    same_side, features = learned[: len(graph)], features[: len(graph)]
    if graph.type_codes is None:
        sides, possible = graph.pairing
        across = ~possible.diagonal()[sides]
    else:
        across = np.array([name != node_type for name in graph.type_names])
        across = across[graph.type_codes]
        same_side = same_side & ~across
    if not across.any():
        return features
    links = graph.to_undirected().adjacency
    links = with_entries(links, links.data * same_side[links.indices])
    rows = np.flatnonzero(across & (links.sum(axis=1) > 0))
    mean, table = transitions(links[rows]), features.copy()
    if len(rows):
        lengths = mean @ row_lengths(features)
        table[rows] = with_row_length(RowBlocks(mean) @ features, lengths)
    return table
