"""Hide some edges of a graph, to learn and test link prediction on."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from .._utils.parameters import as_seed, between, check_parameters
from ..graph import Graph, as_graph
from ..linalg import entry_rows


def make_link_dataset(
    graph: Any, *, test_size: float = 0.5, random_state: Any = 0
) -> tuple[Graph, np.ndarray, np.ndarray]:
    """Hide edges from a graph, and pair them with as many non-edges.

    The training graph keeps every node, its self-loops and a spanning forest, so no
    component falls apart. If that leaves too few edges, all the others are hidden.

    Parameters
    ----------
    graph : graph
        Any kind of graph that the embedders accept.
    test_size : float, default=0.5
        The share of the edges to hide.
    random_state : int, NumPy generator or None, default=0
        Decides the hidden edges, the non-edges and their order.

    Returns
    -------
    train : Graph
        The graph to embed.
    X : ndarray of shape (n_pairs, 2)
        Distinct pairs of ids, shuffled.
    y : ndarray of shape (n_pairs,)
        1 for a hidden edge, 0 for a pair that has no edge in `graph`.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import make_link_dataset
    >>> train, X, y = make_link_dataset(nx.karate_club_graph())
    >>> train, X.shape, int(y.sum())
    (Graph(34 nodes, 39 edges, undirected), (78, 2), 39)
    """
    options = {"test_size": test_size, "random_state": random_state}
    check_parameters(options, {"test_size": between(0, 1)})
    graph, rng = as_graph(graph), np.random.default_rng(as_seed(random_state))
    adjacency, n = graph.adjacency, graph.n_nodes
    # A pair is the number u * n + v; without direction, u < v.
    sources, targets = entry_rows(adjacency).astype(np.int64), adjacency.indices
    keys = _keys(sources, targets, graph)
    edges = keys[sources != targets if graph.directed else sources < targets]
    spare = _outside_a_forest(edges, n, rng)
    if not len(spare):
        raise ValueError(
            "No edge can be hidden: the graph is a forest, and every edge is needed "
            "to keep its nodes connected."
        )
    hidden = rng.permutation(spare)[: max(1, round(test_size * len(edges)))]
    absent = _non_edges(edges, len(hidden), graph, rng)
    kept = adjacency.copy()
    kept.data[np.isin(keys, hidden)] = 0
    train = Graph(kept, graph.nodes, directed=graph.directed, labels=graph.labels)
    order = rng.permutation(2 * len(hidden))
    pairs = np.column_stack(np.divmod(np.append(hidden, absent)[order], n))
    return train, graph.nodes[pairs], (order < len(hidden)).astype(int)


def _keys(sources: np.ndarray, targets: np.ndarray, graph: Graph) -> np.ndarray:
    if not graph.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    return sources * graph.n_nodes + targets


def _outside_a_forest(
    edges: np.ndarray, n: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the edges that a random spanning forest does not use."""
    shuffled = rng.permutation(edges)
    ends = tuple(np.array(np.divmod(shuffled, n), np.int32))
    ranks = sparse.csr_array((np.arange(1.0, len(edges) + 1), ends), shape=(n, n))
    return np.delete(shuffled, minimum_spanning_tree(ranks).data.astype(int) - 1)


def _non_edges(
    edges: np.ndarray, size: int, graph: Graph, rng: np.random.Generator
) -> np.ndarray:
    """Draw distinct pairs uniformly from those that are not among the sorted edges."""
    n, nodes = graph.n_nodes, np.arange(graph.n_nodes)
    # Number all possible pairs row by row, draw free numbers, and skip the taken ones.
    per_row = np.full(n, n - 1) if graph.directed else n - 1 - nodes
    row_starts = np.cumsum(per_row) - per_row
    u, v = np.divmod(edges, n)
    taken = row_starts[u] + (v - (v > u) if graph.directed else v - u - 1)
    n_free = int(per_row.sum()) - len(taken)
    if n_free < size:
        raise ValueError(
            f"The graph has only {n_free} non-edges to set against {size} hidden "
            "edges. Lower test_size, or drop the weakest edges."
        )
    numbers = rng.choice(n_free, size, replace=False)
    numbers += np.searchsorted(taken - np.arange(len(taken)), numbers, side="right")
    u = np.searchsorted(row_starts, numbers, side="right") - 1
    v = numbers - row_starts[u]
    return u * n + (v + (v >= u) if graph.directed else v + u + 1)
