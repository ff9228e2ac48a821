"""Merge a graph with a later version of it."""

import numpy as np
from scipy import sparse

from .graph import Graph


def union(old: Graph, new: Graph) -> Graph:
    """Return the nodes and edges of both, the old nodes first and in their order.

    An edge that is in both keeps its larger weight, so merging twice changes nothing.
    """
    rows = old.index.find(new.nodes)
    fresh = rows < 0
    if fresh.any() and fresh.all():
        raise ValueError(
            "The new graph shares no node with the fitted one, so nothing can be "
            f"placed. Their ids look like {new.nodes[:3].tolist()} and "
            f"{old.nodes[:3].tolist()}."
        )
    nodes = np.concatenate([old.nodes, new.nodes[fresh]])
    rows[fresh] = np.arange(old.n_nodes, len(nodes))
    shape, added = (len(nodes), len(nodes)), new.adjacency.tocoo()
    matrix = sparse.csr_array((added.data, (rows[added.row], rows[added.col])), shape)
    kept = old.adjacency.copy()
    kept.resize(shape)
    return Graph(matrix.maximum(kept), nodes, directed=old.directed or new.directed)
