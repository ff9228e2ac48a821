"""How estimators read their input: first as a graph, and later by its schema."""

from .first import read_edges, read_rows
from .kinds import as_graph, has_rows, is_graph_object, is_matrix
from .schema import EdgeSchema, NewEdges

__all__ = [
    "EdgeSchema",
    "NewEdges",
    "as_graph",
    "has_rows",
    "is_graph_object",
    "is_matrix",
    "read_edges",
    "read_rows",
]
