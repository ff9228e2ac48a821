"""Read X as a list of graphs or of node sets; an error names the item's position."""

from collections.abc import (
    Callable,
    Collection,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Set,
)
from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from .._utils.errors import OptionError
from .._utils.parameters import NONE, Rule, instance
from ..graph import Graph, as_graph, as_ids, is_frame, is_graph_object
from ..graph.foreign import Network, as_network, flat, is_foreign
from ..io.graphs import read_with_attributes

Item = TypeVar("Item")

NODE_LABEL = instance("the name of a node attribute", Hashable)
NODE_ATTRIBUTES = NONE | Rule(
    "False or the name of a node attribute or a list of such names",
    lambda v: v is False or (isinstance(v, str | list | tuple) and len(v) > 0),
)
#: Weights, igraph's ids, and what NetworkX's generators note of how they made a graph.
_NOT_DESCRIPTIVE = {"weight", "edge_weight", "name"}
_NOT_DESCRIPTIVE |= {"bipartite", "block", "club", "pos", "subset"}
# Numbers with no more distinct values than these may well be categories, such as the
# masses or the atomic numbers of the elements in a collection of molecules.
_MAX_FRACTIONS, _MAX_INTEGERS = 50, 100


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
    X: Any, ask: bool = False, weighted: bool = True, **options: Any
) -> list[Graph]:
    """Return the graphs in X.

    `options` are the estimator's node_label, edge_label or node_attributes. If none is
    set, `ask` refuses graphs whose attributes would be ignored.
    """
    items = _items(X, "graphs")
    if getattr(items, "ndim", 1) == 2:
        raise TypeError(
            f"X must be a list of graphs, got one table of shape {X.shape}. If that "
            "is a graph, pass [X]; if one of its columns holds graphs, pass the column."
        )
    weight = "weight" if weighted else False

    def read(item: Any) -> Graph | Network:
        if is_foreign(item):
            return as_network(item)
        if isinstance(item, str | PathLike):
            if not Path(item).expanduser().is_file():
                raise TypeError(f"Expected a graph, got {item!r}, which names no file.")
            if network := read_with_attributes(item):
                return network
        return as_graph(item, weight=weight)

    graphs = read_each(read, items)
    if ask and all(value is None for value in options.values()):
        _ask_about_attributes(graphs, options)
    names = options.pop("node_attributes", None)

    def convert(graph: Graph | Network) -> Graph:
        if isinstance(graph, Graph):
            return graph
        if names and len(graph.nodes):
            graph = replace(graph, features={None: _numbers_of_nodes(graph, names)})
        return graph.to_graph(weight=weight, **options)

    return read_each(convert, graphs)


def _ask_about_attributes(graphs: list, options: Collection[str]) -> None:
    """Raise if the graphs have attributes that could be used, but would be ignored."""
    graphs = [graph for graph in graphs if len(graph.nodes)]
    takes_numbers = "node_attributes" in options
    if not all(isinstance(graph, Network) for graph in graphs):
        unlabelled = (g for g in graphs if isinstance(g, Graph) and g.labels is None)
        if not takes_numbers and any(graph.attributes for graph in unlabelled):
            raise OptionError(
                "The graphs have node attributes, but only labels are counted.",
                "Build them with labels=, or pass {} to count bare shapes.",
                ("node_label", False),
            )
        return
    if takes_numbers and any(network.features for network in graphs):
        return
    tables = {"node": [network.node_data for network in graphs]}
    if "edge_label" in options:
        tables["edge"] = [each.edge_data for each in graphs if len(each.sources)]
    usable = {
        name: f"{of}_label" if is_label else "node_attributes"
        for of in tables
        for name, values in _varying_columns(tables[of])
        if (is_label := _are_categories(values)) or takes_numbers
    }
    if usable:
        name, option = next(iter(usable.items()))
        raise OptionError(
            f"The graphs have the attributes {list(usable)}, which would be ignored.",
            "Name those to use, as in {}, or pass {} to do without.",
            (option, name),
            (option, False),
        )


def _varying_columns(tables: list[Mapping]) -> Iterator[tuple[Hashable, list]]:
    """Yield the attributes that are never missing and not always the same."""
    for name in tables[0] if tables else ():
        if name not in _NOT_DESCRIPTIVE and all(name in table for table in tables):
            values = [x for table in tables for x in flat(table[name]).tolist()]
            same = (np.array_equal(value, values[0]) for value in values)
            if not (any(value is None for value in values) or all(same)):
                yield name, values


def _are_categories(values: list) -> bool:
    hashable = all(isinstance(value, Hashable) for value in values)
    return hashable and not are_measurements(list(set(values)), len(values))


def are_measurements(distinct: list, n_labels: int) -> bool:
    """Whether the labels are numbers, or tuples of them, that repeat too seldom."""
    values = [x for each in distinct for x in (each if type(each) is tuple else [each])]
    if not all(isinstance(value, Real) for value in values):
        return False
    if any(value % 1 for value in values):
        return len(distinct) > min(_MAX_FRACTIONS, n_labels / 2)
    return len(distinct) > max(_MAX_INTEGERS, n_labels / 2)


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


def _numbers_of_nodes(network: Network, names: Any) -> np.ndarray:
    """Return the named attributes side by side, NaN if missing."""
    columns = []
    for name in [names] if isinstance(names, str) else names:
        values = flat(network.node_data.get(name, [])).tolist()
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
