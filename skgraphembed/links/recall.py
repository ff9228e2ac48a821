"""How many hidden edges a model's suggestions find."""

import warnings
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from .._utils.parameters import check_parameters, integer
from ..graph import Events, Graph, as_ids, as_table, by_position, is_frame
from ..graph.values import as_objects, split_types
from ..inputs import EdgeSchema, as_graph, has_rows, read_edges
from ..linalg.csr import count_pairs, padded

#: The hidden pairs and the suggested ones, as boolean matrices with a row per source.
Matrices = tuple[sparse.csr_array, sparse.csr_array]


def recall_at_k(model: Any, X: Any, y: Any = None, *, k: int = 20) -> float:
    """The share of a node's hidden edges among its `k` suggestions, on average.

    The mean is over the nodes that have a hidden edge: both ends of an undirected edge,
    but only the first of an arc or of a pair such as user and item. An edge at a node
    that the model lacks is a miss. One that it was fitted on counts only if the model
    has ``repeats=True``.

    If both the model's graph and X have times, a hidden edge from before the graph's
    last row is an error: the model would have seen its future.

    Parameters
    ----------
    model : fitted LinkRecommender or node embedder, or DataFrame
        Its `top_k` is measured. Or suggestions with the columns source, target and
        rank, as from ``top_k(..., as_frame=True)``; every row of X then counts, for
        its source alone.
    X : array-like of shape (n_edges, 2), DataFrame, or graph
        Edges that the model did not see. Rows of weight 0 are no edges.
    y : array-like of shape (n_edges,), optional
        If given, only the rows where it is positive are edges, as in the result of
        `make_link_dataset`.
    k : int, default=20
        How many suggestions each node gets.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import LinkRecommender, make_link_dataset, recall_at_k
    >>> train, X, y = make_link_dataset(nx.ring_of_cliques(20, 8), test_size=0.1)
    >>> recall_at_k(LinkRecommender().fit(train), X, y, k=5) > 0.9
    True
    """
    check_parameters({"k": k}, {"k": integer(1)})
    if y is not None:
        y, X = by_position(y, X), as_table(X)
        check_consistent_length(X, y)
        X = X[np.ravel(y) > 0]
    compare = _compare_table if is_frame(model) else _compare_model
    hidden, suggested = compare(model, X, k)
    if not hidden.nnz:
        warnings.warn(
            "Recall is undefined, as X holds no edge that the model was not fitted on. "
            "Hide some edges first, with make_link_dataset, KFold or TimeSeriesSplit.",
            stacklevel=2,
        )
        return np.nan
    n_hidden, n_found = hidden.sum(axis=1), hidden.multiply(suggested).sum(axis=1)
    return float(np.mean(n_found[n_hidden > 0] / n_hidden[n_hidden > 0]))


def _compare_model(model: Any, X: Any, k: int) -> Matrices:
    check_is_fitted(model)
    graph = model.graph_
    schema = getattr(model, "schema_", None) or EdgeSchema.of(graph)
    given = schema.edges(X, graph, directed=True).graph
    hidden = _hidden_pairs(given, graph, getattr(model, "repeats", False))
    sources = np.flatnonzero(hidden.sum(axis=1)[: len(graph)])
    lists = model.top_k(graph.index.take(sources), k=k) if len(sources) else []
    sources = sources.repeat(np.fromiter(map(len, lists), int))
    targets = graph.index.find(as_ids(list(chain.from_iterable(lists))))
    return hidden, count_pairs(sources, targets, hidden.shape) > 0


def _hidden_pairs(given: Graph, fitted: Graph, repeats: bool) -> sparse.csr_array:
    """Mark the pairs to find, in the rows of `fitted` and then those of new nodes."""
    rows = fitted.index.find(given.nodes)
    is_new = rows < 0
    if len(rows) and is_new.all():
        fitted.index.require(given.nodes, "No id in X is known.")
    n_nodes = len(fitted) + int(is_new.sum())
    rows[is_new] = np.arange(len(fitted), n_nodes)
    events = given.events.moved(rows)
    known = padded(fitted.adjacency, n_nodes).astype(bool)
    if fitted.has_times and given.has_times and len(events):
        events = _later_rows(events, fitted, known)
    hidden = _as_matrix(events.without_loops(), fitted, n_nodes)
    return hidden if repeats else hidden > known


def _later_rows(events: Events, fitted: Graph, known: sparse.csr_array) -> Events:
    """Drop the rows that the graph was built from, and refuse others as old as them."""
    times, last = events.numeric_times(), fitted.events.numeric_times().max()
    seen = known[events.sources, events.targets]
    n_early = np.count_nonzero((times < last) & ~seen)
    if n_early:
        raise ValueError(
            f"{n_early:,} hidden edges are older than the model's last row, so it has "
            "seen their future. Sort the rows by time and use TimeSeriesSplit, or use "
            "Graph.until. To score these edges anyway, leave their times out of X."
        )
    return events.take((times > last) | ~seen)


def _as_matrix(events: Events, graph: Graph, n_nodes: int) -> sparse.csr_array:
    """Mark each edge for its source, and between friends for its target too."""
    u, v = events.sources, events.targets
    if not graph.directed:
        mutual = graph.pairing.same_side(u, v)
        u, v = np.append(u, v[mutual]), np.append(v, u[mutual])
    return count_pairs(u, v, (n_nodes, n_nodes)) > 0


def _compare_table(suggestions: Any, X: Any, k: int) -> Matrices:
    table = as_table(suggestions)
    if has_rows(X):
        # Rows become arcs, so that each counts for its source alone.
        given, _ = read_edges(X, directed=True, types=False)
    else:
        given = as_graph(X)
    hidden = _as_matrix(given.events, given, len(given))
    table = table[table["rank"] <= k]
    ends = np.array([_rows_in(given, table, end) for end in ("source", "target")])
    sources, targets = ends[:, (ends >= 0).all(axis=0)]
    return hidden, count_pairs(sources, targets, hidden.shape) > 0


def _rows_in(given: Graph, table: Any, end: str) -> np.ndarray:
    """Return the rows of one end of the suggestions, whose ids may lack their type."""
    ids = as_ids(table[end])
    own_rows = given.events.sources if end == "source" else given.events.targets
    own_types, _ = split_types(given.index.take(own_rows[:1]))
    if any(own_types) and len(ids) and type(ids[0]) is not tuple:
        types = table.get(f"{end}_type", [own_types[0]] * len(ids))
        ids = as_objects(zip(types, ids.tolist(), strict=True))
    return given.index.find(ids)
