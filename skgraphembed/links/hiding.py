"""Choose edges to hide, without cutting any part of the graph off."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from ..graph import Graph
from ..graph.matrix import pair_keys
from ..linalg.csr import entry_rows, marking


def linked_pairs(graph: Graph, rng: np.random.Generator) -> np.ndarray:
    """Return the ends of every edge, shuffled. Of two opposite arcs it has one."""
    ends = np.array([entry_rows(graph.adjacency), graph.adjacency.indices])
    ends = ends[:, ends[0] != ends[1] if graph.directed else ends[0] < ends[1]]
    if graph.directed:
        ends = rng.permutation(ends, axis=1)
        keys = pair_keys(ends[0], ends[1], graph.n_nodes, directed=False)
        ends = ends[:, np.unique(keys, return_index=True)[1]]
    return ends[:, rng.permutation(ends.shape[1])]


def outside_a_forest(pairs: np.ndarray, n_nodes: int) -> np.ndarray:
    """Return the pairs that a spanning forest, grown in their order, does not use."""
    places = np.arange(1.0, pairs.shape[1] + 1)
    ends = tuple(pairs.astype(np.int32))
    forest = minimum_spanning_tree(sparse.csr_array((places, ends), (n_nodes,) * 2))
    return np.delete(pairs, forest.data.astype(int) - 1, axis=1)


def without_arcs(graph: Graph, arcs: np.ndarray) -> Graph:
    """Return the graph without these entries of its adjacency matrix."""
    matrix = graph.adjacency
    leaving = matrix.multiply(marking(arcs[0], arcs[1], matrix.shape) > 0)
    return graph.with_adjacency(matrix - leaving, graph.directed)
