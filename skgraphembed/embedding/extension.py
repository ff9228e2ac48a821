"""Which nodes `extend` has to place, and what it tells a method about them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._utils.lazy import lazy
from ..linalg.csr import entry_rows
from .growing import GrowingGraph

#: After so many steps outward, one pass over all later nodes is likely to be quicker.
_MOST_STEPS = 8


@dataclass(frozen=True, eq=False)
class Arrivals:
    """What `extend` asks of a method: vectors for `rows` of the grown `graph`.

    `rows` ascend, and `edges` holds theirs in either direction. Any other node that
    these reach was learned at `fit`.
    """

    rows: np.ndarray
    edges: sparse.csr_array
    graph: GrowingGraph
    #: Builds `features`, which is a copy of a whole table once the model has grown.
    build_features: Callable[[], np.ndarray]

    @lazy
    def features(self) -> np.ndarray:
        """The vector of every node so far."""
        return self.build_features()


def later_nodes_reached(
    graph: GrowingGraph, touched: np.ndarray, learned: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the later nodes that new edges can move, and their edges.

    Those are the touched ones, and all that a path of later nodes joins to them. A node
    is a later one unless the mask `learned` has it.
    """

    def later(rows: np.ndarray) -> np.ndarray:
        return rows[(rows >= len(learned)) | ~learned.take(rows, mode="clip")]

    rows = np.sort(later(touched))
    for _ in range(_MOST_STEPS):
        edges = graph.around(rows)
        reached = np.union1d(rows, later(edges.indices))
        if len(reached) == len(rows):
            return rows, edges
        rows = reached

    every = np.append(np.flatnonzero(~learned), np.arange(len(learned), graph.n_nodes))
    edges = graph.around(every)
    inner = np.isin(edges.indices, every)
    ends = entry_rows(edges)[inner], np.searchsorted(every, edges.indices[inner])
    links = sparse.csr_array((edges.data[inner], ends), (len(every),) * 2)
    _, components = csgraph.connected_components(links, directed=False)
    wanted = np.isin(components, components[np.searchsorted(every, rows)])
    return every[wanted], edges[wanted]
