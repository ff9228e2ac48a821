"""Read X as a list of graphs or of node sets; an error names the item's position."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from ..graph import Graph, as_graph, as_ids, is_frame, is_graph_object

Item = TypeVar("Item")


def read_each(read: Callable[[Any], Item], items: Iterable) -> list[Item]:
    """Return `read` of each item."""
    done: list[Item] = []
    for position, item in enumerate(items):
        try:
            done.append(read(item))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"The item at position {position} of X: {error}") from None
    return done


def read_graphs(X: Any, node_label: Hashable | None = None) -> list[Graph]:
    """Return the graphs in X, each with labels if `node_label` is set."""

    def read(item: Any) -> Graph:
        if is_graph_object(item) and not isinstance(item, Graph):
            item = Graph.from_networkx(item, node_label=node_label)
        graph = as_graph(item)
        if node_label is not None and len(graph):
            _check_labels(graph, node_label)
        return graph

    items = _items(X, "graphs")
    if getattr(items, "ndim", 1) == 2:
        raise TypeError(
            f"X must be a list of graphs, got one table of shape {X.shape}. If that "
            "is a graph, pass [X]; if one of its columns holds graphs, pass the column."
        )
    return read_each(read, items)


def read_node_sets(X: Any) -> list[np.ndarray]:
    """Return the distinct ids in each item of X. A graph stands for its nodes."""

    def read(item: Any) -> np.ndarray:
        ids = as_ids(item.nodes if isinstance(item, Graph) else item)
        return as_ids(dict.fromkeys(ids.tolist()))

    return read_each(read, _items(X, "node sets"))


def _items(X: Any, what: str) -> Iterable:
    if is_graph_object(X) or sparse.issparse(X):
        raise TypeError(f"X must be a list of {what}, got one graph. Pass [X].")
    if isinstance(X, str | bytes | Mapping | Set) or not isinstance(X, Iterable):
        raise TypeError(f"X must be a list of {what}, got {type(X).__name__}.")
    table: Any = np.asarray(X, dtype=object) if is_frame(X) else X
    # ColumnTransformer hands over its items as a table of one column.
    if getattr(table, "shape", ())[1:] == (1,) and not all(
        map(np.isscalar, table.flat)
    ):
        return table[:, 0]
    return table


def _check_labels(graph: Graph, node_label: Hashable) -> None:
    if graph.labels is None:
        raise ValueError(
            f"node_label={node_label!r}, but this graph has no node labels. Pass a "
            "NetworkX graph or a Graph with labels=, or leave node_label unset."
        )
    try:
        as_ids(graph.labels)
    except (TypeError, ValueError):
        raise ValueError(
            f"A node label ({node_label!r}) is missing or not hashable. Labels are "
            "categories, such as strings, integers or tuples."
        ) from None
