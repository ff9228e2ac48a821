"""Merge a graph with a later version of it."""

import warnings

import numpy as np
from scipy import sparse

from .graph import Graph


def union(old: Graph, new: Graph) -> Graph:
    """Return the nodes and edges of both, the old nodes first and in their order.

    An edge that is in both keeps its larger weight, so merging twice changes nothing.
    The result is directed only if the old graph is.
    """
    rows = old.index.find(new.nodes)
    fresh = rows < 0
    if fresh.any() and fresh.all():
        warnings.warn(
            "The new graph shares no node with the fitted one, so its nodes get "
            f"zeros. Their ids look like {new.nodes[:3].tolist()} and "
            f"{old.nodes[:3].tolist()}.",
            stacklevel=3,
        )
    nodes = np.concatenate([old.nodes, new.nodes[fresh]])
    rows[fresh] = np.arange(old.n_nodes, len(nodes))
    shape, added = (len(nodes), len(nodes)), new.adjacency.tocoo()
    matrix = sparse.csr_array((added.data, (rows[added.row], rows[added.col])), shape)
    if not old.directed:
        matrix = matrix.maximum(matrix.T)
    kept = old.adjacency.copy()
    kept.resize(shape)
    return Graph(matrix.maximum(kept), nodes, directed=old.directed)
