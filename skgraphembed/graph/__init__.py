"""The one internal form of a graph, the roles of columns, and the lookup of ids."""

from .attributes import Attributes
from .columns import settle_roles
from .events import Events
from .graph import Graph
from .ids import NodeIndex
from .pairing import Pairing
from .roles import Roles
from .rows import align, by_position, ids_and_rows
from .spelling import near_match
from .tables import as_table, column_names, is_frame
from .values import as_ids

__all__ = [
    "Attributes",
    "Events",
    "Graph",
    "NodeIndex",
    "Pairing",
    "Roles",
    "align",
    "as_ids",
    "as_table",
    "by_position",
    "column_names",
    "ids_and_rows",
    "is_frame",
    "near_match",
    "settle_roles",
]
