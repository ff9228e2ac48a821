"""Read X as a list of graphs or of node sets; an error names the item's position."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from .._utils.parameters import NONE, Rule, instance
from ..graph import Graph, as_graph, as_ids, is_frame, is_graph_object
from ..graph.foreign import is_from

Item = TypeVar("Item")

NODE_LABEL = instance("the name of a node attribute", Hashable)
NODE_ATTRIBUTES = NONE | Rule(
    "False or the name of a node attribute or a list of such names",
    lambda v: v is False or (isinstance(v, str | list | tuple) and len(v) > 0),
)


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


def read_graphs(
    X: Any,
    node_label: Hashable = None,
    edge_label: Hashable = None,
    node_attributes: Any = None,
) -> list[Graph]:
    """Return the graphs in X. The names say what to keep of NetworkX graphs."""

    def read(item: Any) -> Graph:
        if not is_from("networkx", item):
            return as_graph(item)
        graph = Graph.from_networkx(
            item,
            node_label=None if node_label is False else node_label,
            edge_label=None if edge_label is False else edge_label,
            node_type=False,
        )
        if node_attributes is None or node_attributes is False or not len(graph):
            return graph
        return graph.with_attributes(_numbers_of_nodes(item, node_attributes))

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


def _numbers_of_nodes(graph: Any, names: Any) -> np.ndarray:
    """Return the named attributes of a NetworkX graph side by side, NaN if missing."""
    columns = []
    for name in [names] if isinstance(names, str) else names:
        values = [value for _, value in graph.nodes(data=name)]
        if (known := next((v for v in values if v is not None), None)) is None:
            raise ValueError(f"No node has the attribute {name!r}.")
        try:
            gap = np.full(np.shape(known), np.nan)
            column = np.array([gap if v is None else v for v in values], dtype=float)
        except (TypeError, ValueError):
            raise ValueError(
                f"node_attributes names {name!r}, which must hold numbers, or arrays "
                "of numbers that are equally long. A category belongs in node_label=."
            ) from None
        columns.append(column.reshape(len(values), -1))
    return np.hstack(columns)
