"""The one internal form of a graph, conversion to it, and id lookup."""

from .attributes import Attributes
from .columns import choose_columns, settle_roles
from .convert import as_edges, as_graph, holds_rows, is_graph_object
from .events import Events
from .graph import Graph
from .ids import NodeIndex, as_ids, per_node
from .pairing import Pairing
from .roles import Roles
from .rows import align, by_position, ids_and_rows
from .spelling import near_match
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
    "align",
    "as_edges",
    "as_graph",
    "as_ids",
    "as_table",
    "by_position",
    "choose_columns",
    "column_names",
    "has_named_ends",
    "holds_rows",
    "id_column",
    "id_columns",
    "ids_and_rows",
    "is_frame",
    "is_graph_object",
    "is_square",
    "near_match",
    "pair_columns",
    "per_node",
    "settle_roles",
]
