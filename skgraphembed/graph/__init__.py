"""The one internal form of a graph, conversion to it, and id lookup."""

from .attributes import Attributes
from .convert import as_edges, as_graph, holds_rows, is_graph_object
from .events import Events
from .graph import Graph
from .ids import NodeIndex, as_ids, per_node
from .pairing import Pairing
from .roles import Roles, settle_roles
from .tables import (
    as_table,
    column_names,
    has_named_ends,
    id_column,
    id_columns,
    is_frame,
    is_square,
    pair_columns,
)

__all__ = [
    "Attributes",
    "Events",
    "Graph",
    "NodeIndex",
    "Pairing",
    "Roles",
    "as_edges",
    "as_graph",
    "as_ids",
    "as_table",
    "column_names",
    "has_named_ends",
    "holds_rows",
    "id_column",
    "id_columns",
    "is_frame",
    "is_graph_object",
    "is_square",
    "pair_columns",
    "per_node",
    "settle_roles",
]
