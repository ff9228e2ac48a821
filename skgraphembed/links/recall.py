"""How many hidden edges a model's suggestions find."""

import os
import warnings
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from .._utils.parameters import check_parameters, integer
from ..graph import (
    Graph,
    NodeIndex,
    as_edges,
    as_graph,
    as_ids,
    as_table,
    holds_rows,
    is_frame,
    is_graph_object,
    settle_roles,
)
from ..graph.events import Events
from ..graph.tables import later_roles, recorded_roles
from ..graph.union import union
from ..graph.values import as_objects, number_ids, split_types
from ..linalg.csr import padded

_NAME_THE_COLUMNS = "Graph.from_dataframe(X, {}, directed=True)"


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
        check_consistent_length(X := as_table(X), y)
        X = X[np.ravel(y) > 0]
    hidden, suggested = (_of_table if is_frame(model) else _of_model)(model, X, k)
    if not hidden.nnz:
        warnings.warn(
            "Recall is undefined, as X holds no edge that the model was not fitted on. "
            "Hide some edges first, with make_link_dataset, KFold or TimeSeriesSplit.",
            stacklevel=2,
        )
        return np.nan
    n_hidden, n_found = hidden.sum(axis=1), hidden.multiply(suggested).sum(axis=1)
    return float(np.mean(n_found[n_hidden > 0] / n_hidden[n_hidden > 0]))


def _of_model(model: Any, X: Any, k: int) -> tuple[Any, Any]:
    """Return the hidden and the suggested pairs, as boolean matrices."""
    if not hasattr(model, "top_k"):
        raise TypeError(
            "Expected a model with top_k, or a frame of its suggestions, got "
            f"{type(model).__name__}."
        )
    check_is_fitted(model)
    graph = model.graph_
    given = model._as_edges(X) if hasattr(model, "_as_edges") else _read(X, graph)
    rows, size = _numbered(given.nodes, graph)
    events, known = given.events.moved(rows), padded(graph.adjacency, size).astype(bool)
    if graph.has_times and given.has_times and len(events):
        events = _after(graph, events, known)
    u, v = events.sources, events.targets
    if not graph.directed:
        mutual = _of_one_side(graph, u, v)
        u, v = np.append(u, v[mutual]), np.append(v, u[mutual])
    hidden = _marked((u[u != v], v[u != v]), (size, size))
    if not getattr(model, "repeats", False):
        hidden = hidden > known
    sources = np.flatnonzero(hidden.sum(axis=1)[: len(graph)])
    lists = model.top_k(graph.index.take(sources), k=k) if len(sources) else []
    u = sources.repeat(np.fromiter(map(len, lists), int))
    v = graph.index.find(as_ids(list(chain.from_iterable(lists))))
    return hidden, _marked((u, v), (size, size))


def _read(X: Any, graph: Graph) -> Graph:
    """Read hidden edges. Rows become arcs, so that each keeps its source."""
    if isinstance(X, str | os.PathLike) or not holds_rows(X, graph):
        return as_edges(X, like=graph)
    table = as_table(X)
    found = recorded_roles(table, graph.index) or [later_roles(table, graph.index)]
    return union([Graph._from_table(table, roles, True) for roles in found])


def _numbered(ids: np.ndarray, graph: Graph) -> tuple[np.ndarray, int]:
    """Return each id's row, new ones after the graph's, and the number of rows."""
    rows = graph.index.find(ids)
    if len(rows) and rows.max() < 0:
        graph.index.require(ids, "No id in X is known.")
    size = len(graph) + np.count_nonzero(rows < 0)
    rows[rows < 0] = np.arange(len(graph), size)
    return rows, int(size)


def _after(graph: Graph, events: Events, known: sparse.csr_array) -> Events:
    """Drop the rows that the graph was built from, and refuse others as old as them."""
    times, last = events.numeric_times(), graph.events.numeric_times().max()
    seen = known[events.sources, events.targets]
    if n_early := np.count_nonzero((times < last) & ~seen):
        raise ValueError(
            f"{n_early:,} hidden edges are older than the model's last row, so it has "
            "seen their future. Sort the rows by time and use TimeSeriesSplit, or use "
            "Graph.until. To score these edges anyway, leave their times out of X."
        )
    return events.take((times > last) | ~seen)


def _of_one_side(graph: Graph, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Mark the pairs whose ends are alike, as friends are and user and item are not."""
    (sides, possible), n_known = graph.pairing, len(graph)
    # A new node is taken to be like its partner, if that side links to itself.
    side_u, side_v = (sides[np.minimum(end, n_known - 1)] for end in (u, v))
    side_u = np.where(u < n_known, side_u, side_v)
    side_v = np.where(v < n_known, side_v, side_u)
    return (side_u == side_v) & possible.diagonal()[side_u]


def _of_table(suggestions: Any, X: Any, k: int) -> tuple[Any, Any]:
    """Return what `_of_model` does, with a row for each source of X."""
    table = as_table(suggestions)
    if not {"source", "target", "rank"} <= set(table.columns):
        raise ValueError(
            "Suggestions need the columns source, target and rank, as from "
            f"top_k(..., as_frame=True), got {list(table.columns[:10])}."
        )
    table = table[table["rank"] <= k]
    if is_graph_object(X) or sparse.issparse(X) or isinstance(X, str | os.PathLike):
        given = as_graph(X)
    else:
        roles = settle_roles(rows := as_table(X), types=False, call=_NAME_THE_COLUMNS)
        given = Graph._from_table(rows, roles, True)
    events = given.events
    if not given.directed:
        mutual = _of_one_side(given, events.sources, events.targets)
        events = events.as_arcs() if mutual.all() else events
    hidden, suggested, shape = [], [], []
    for end, own_rows in [("source", events.sources), ("target", events.targets)]:
        ours, theirs = _comparable(given.nodes[own_rows], table, end)
        distinct, numbers = number_ids(ours)
        hidden.append(numbers)
        suggested.append(NodeIndex(distinct).find(theirs))
        shape.append(len(distinct))
    found = np.array(suggested)[:, np.min(suggested, axis=0) >= 0]
    return _marked(hidden, tuple(shape)), _marked(found, tuple(shape))


def _comparable(ids: np.ndarray, table: Any, end: str) -> tuple[np.ndarray, np.ndarray]:
    """Return hidden ids and those of a column, both with types or both without."""
    listed, types = as_ids(table[end]), split_types(ids[:1])[0]
    if None in types or not len(listed) or type(listed[0]) is tuple:
        return ids, listed
    if f"{end}_type" in table:
        return ids, as_objects(zip(table[f"{end}_type"], listed.tolist(), strict=True))
    return as_ids(split_types(ids)[1]), listed


def _marked(pairs: Any, shape: tuple) -> sparse.csr_array:
    rows, columns = pairs
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)
