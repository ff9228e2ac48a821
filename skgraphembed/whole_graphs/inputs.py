"""Read X as a list of graphs or of node sets; an error names the item's position."""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from ..graph import Graph, as_ids, is_frame
from ..graph.foreign import as_network, is_foreign
from ..graph.network import Network, flat
from ..inputs import as_graph, is_graph_object
from ..io.graphs import read_with_attributes

#: Weights, igraph's ids, and what NetworkX's generators note of how they made a graph.
_NOT_DESCRIPTIVE = {"weight", "edge_weight", "name"}
_NOT_DESCRIPTIVE |= {"bipartite", "block", "club", "pos", "subset"}


def read_each(read: Callable, items: Iterable) -> list:
    """Return `read` of each item."""
    done = []
    for position, item in enumerate(items):
        try:
            done.append(read(item))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"The item at position {position} of X: {error}") from None
    return done


def read_graphs(
    X: Any, ask: bool = False, weighted: bool = True, **options: Any
) -> list[Graph]:
    """Return the graphs in X.

    `options` are the estimator's node_label, edge_label or node_attributes. If none is
    set, `ask` refuses graphs whose attributes would be ignored.
    """
    weight = "weight" if weighted else False

    def read(item: Any) -> Graph | Network:
        if is_foreign(item):
            return as_network(item)
        if isinstance(item, str | PathLike):
            network = read_with_attributes(item)
            if network is not None:
                return network
        return as_graph(item, weight=weight)

    graphs = read_each(read, _items(X, "graphs"))
    if ask and all(value is None for value in options.values()):
        _refuse_ignored_attributes(graphs, options)
    names = options.pop("node_attributes", None)

    def convert(graph: Graph | Network) -> Graph:
        if isinstance(graph, Graph):
            return graph
        if names and len(graph.nodes):
            graph = replace(graph, features={None: _numbers_of_nodes(graph, names)})
        return Graph.from_foreign(graph, weight=weight, **options)

    return read_each(convert, graphs)


def read_node_sets(X: Any) -> list[np.ndarray]:
    """Return the distinct ids in each item of X. A graph stands for its nodes."""

    def read(item: Any) -> np.ndarray:
        ids = as_ids(item.nodes if isinstance(item, Graph) else item)
        return as_ids(dict.fromkeys(ids.tolist()))

    return read_each(read, _items(X, "node sets"))


def _items(X: Any, what: str) -> Iterable:
    table: Any = np.asarray(X, dtype=object) if is_frame(X) else X
    is_table = getattr(table, "ndim", 1) == 2
    # ColumnTransformer hands over its items as a table of one column.
    if is_table and table.shape[1] == 1 and not all(map(np.isscalar, table.flat)):
        return table[:, 0]
    # A table may hold a set of nodes in each row, but no graph.
    is_one_graph = is_graph_object(X) or (is_table and what == "graphs")
    if is_one_graph or sparse.issparse(X) or isinstance(X, str | Mapping | Set):
        raise TypeError(
            f"X must be a list of {what}, got {type(X).__name__}. For one, pass [X]."
        )
    return table


def _refuse_ignored_attributes(graphs: list, options: Collection[str]) -> None:
    """Raise if all graphs have an attribute, which one of these options could name."""
    networks = [g for g in graphs if isinstance(g, Network) and len(g.nodes)]
    # The features of PyTorch Geometric are used without being named.
    if "node_attributes" in options and any(each.features for each in networks):
        return
    names = _shared_names([each.node_data for each in networks])
    if "edge_label" in options:
        names += _shared_names([n.edge_data for n in networks if len(n.sources)])
    if names:
        raise ValueError(
            f"The graphs have the attributes {names}, which would be ignored. Name "
            f"those to use in {'= or '.join(options)}=, or pass node_label=False."
        )


def _shared_names(tables: list[Mapping]) -> list:
    names = [name for table in tables[:1] for name in table]
    shared = [name for name in names if all(name in table for table in tables)]
    return [name for name in shared if name not in _NOT_DESCRIPTIVE]


def _numbers_of_nodes(network: Network, names: Any) -> np.ndarray:
    """Return the named attributes side by side, NaN if missing."""
    columns = []
    for name in [names] if isinstance(names, str) else names:
        values = flat(network.node_data.get(name, [])).tolist()
        try:
            known = next(value for value in values if value is not None)
            gap = np.full(np.shape(known), np.nan)
            column = np.array([gap if v is None else v for v in values], dtype=float)
        except (StopIteration, TypeError, ValueError):
            raise ValueError(
                "Its nodes must have numbers, or arrays that are equally long, in the "
                f"attribute {name!r}. A category belongs in node_label=."
            ) from None
        columns.append(column.reshape(len(values), -1))
    return np.hstack(columns)
