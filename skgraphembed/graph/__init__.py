"""The one internal form of a graph, conversion to it, and id lookup."""

from .convert import as_graph, has_named_ends, is_frame, is_graph_object, pair_columns
from .graph import Graph
from .ids import NodeIndex, as_ids, id_columns

__all__ = [
    "Graph",
    "NodeIndex",
    "as_graph",
    "as_ids",
    "has_named_ends",
    "id_columns",
    "is_frame",
    "is_graph_object",
    "pair_columns",
]
