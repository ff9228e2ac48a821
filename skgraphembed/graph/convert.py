"""Turn whatever the user calls a graph into a `Graph`."""

import sys
from typing import Any

import numpy as np
from scipy import sparse

from .graph import Graph
from .ids import id_columns


def is_frame(value: Any) -> bool:
    """Whether `value` is a DataFrame."""
    return hasattr(value, "columns")


def has_named_ends(value: Any) -> bool:
    """Whether `value` is a frame with the columns source and target."""
    return is_frame(value) and {"source", "target"} <= set(value.columns)


def pair_columns(pairs: Any) -> list[np.ndarray]:
    """Return the source ids and the target ids of a table of pairs."""
    return id_columns(
        pairs[["source", "target"]] if has_named_ends(pairs) else pairs, 2
    )


def is_graph_object(value: Any) -> bool:
    """Whether `value` is a `Graph` or a NetworkX graph."""
    # Whoever holds a NetworkX graph has imported it already.
    networkx = sys.modules.get("networkx")
    return isinstance(value, (Graph, networkx.Graph) if networkx else Graph)


def as_graph(value: Any) -> Graph:
    """Convert any accepted kind of graph, leaving it unchanged."""
    if isinstance(value, Graph):
        return value
    if is_graph_object(value):
        return Graph.from_networkx(value)
    if is_frame(value):
        return Graph.from_dataframe(value)
    if sparse.issparse(value) or isinstance(value, np.ndarray):
        return Graph(value)
    raise TypeError(
        "Expected a Graph, a NetworkX graph, a square matrix or a DataFrame of edges, "
        f"got {type(value).__name__}. For a list of edges use Graph.from_edges, and "
        "for a file read_edgelist. In a Pipeline, pass the graph as graph= and node "
        "ids as X."
    )
