"""Hide some edges of a graph, to learn and test link prediction on."""

from typing import Any

import numpy as np

from .._utils.parameters import as_seed, between, check_parameters, one_of
from ..graph import Graph
from ..inputs import as_graph
from .hiding import distinct_pairs, hide_edges
from .non_edges import draw_non_edges

_RULES = {"test_size": between(0, 1), "non_edges": one_of("uniform", "near")}


def make_link_dataset(
    graph: Any,
    *,
    test_size: float = 0.5,
    time: Any = None,
    until: Any = None,
    non_edges: str = "uniform",
    random_state: Any = 0,
) -> tuple[Graph, np.ndarray, np.ndarray]:
    """Hide edges from a graph, and pair them with as many non-edges.

    A graph with times is cut at a date. The earlier rows are the training graph, and
    the hidden edges are the new links that came later between nodes that it links.

    Without times, edges are hidden at random. The training graph keeps its self-loops
    and a spanning forest, so no component falls apart. If that leaves too few edges,
    all the others are hidden. Two opposite arcs are hidden together, and one is listed.

    Parameters
    ----------
    graph : graph
        Any kind of graph that the embedders accept.
    test_size : float, default=0.5
        The share of the edges to hide, or of the rows if they have times. Rows with
        the same time stay together.
    time : column name, optional
        The times in a frame or file of edges. A `Graph` brings its own.
    until : number, datetime or str, optional
        The first moment to hide, in place of `test_size`.
    non_edges : {"uniform", "near"}, default="uniform"
        Either way they join the same kinds of node as the hidden edges: a hidden
        purchase is matched by an item that the same user did not buy. "near" is the
        harder test: if a hidden edge's ends are two steps apart in `train`, or three
        between users and items, so are those of its non-edge.
    random_state : int, NumPy generator or None, default=0
        Decides the hidden edges, the non-edges and their order.

    Returns
    -------
    train : Graph
        The graph to embed, with all the nodes, types and attributes of `graph`.
    X : ndarray of shape (n_pairs, 2)
        Distinct pairs of ids, shuffled.
    y : ndarray of shape (n_pairs,)
        1 for a hidden edge, 0 for a pair that has no edge in `graph`, either way.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import make_link_dataset
    >>> train, X, y = make_link_dataset(nx.karate_club_graph())
    >>> train, X.shape, int(y.sum())
    (Graph(34 nodes, 39 edges, undirected), (78, 2), 39)
    """
    check_parameters(locals(), _RULES)
    graph = as_graph(graph, time=time)
    rng = np.random.default_rng(as_seed(random_state))
    if until is None:
        splits = hide_edges(graph, test_size, rng, by_time=graph.has_times)
        train = next((split.visible for split in splits), graph)
    else:
        train = graph.until(until)
    hidden = _new_links(graph, train, rng)
    if not hidden.size:
        raise ValueError(
            "No edge can be hidden. With times, no new link between known nodes comes "
            "after the cut: change test_size or until. Without, the graph is a forest."
        )
    absent = draw_non_edges(graph, train, hidden, non_edges == "near", rng)
    order = rng.permutation(2 * hidden.shape[1])
    pairs = np.hstack([hidden, absent])[:, order]
    if not graph.directed:
        pairs = graph.pairing.ordered(pairs)
    return train, graph.index.take(pairs.T), (order < hidden.shape[1]).astype(int)


def _new_links(graph: Graph, train: Graph, rng: np.random.Generator) -> np.ndarray:
    """Return a column for each link that `train` lacks between nodes that it links."""
    new = graph.adjacency.astype(bool) > train.adjacency.astype(bool)
    if graph.directed and graph.has_times:
        # Two opposite arcs came about at their own times, so both are listed.
        ends = np.array(new.nonzero())
    else:
        ends = distinct_pairs(new, graph.directed, rng)
    # A node that has no edge yet would give its later edges away.
    return ends[:, train.linked()[ends].all(axis=0) & (ends[0] != ends[1])]
