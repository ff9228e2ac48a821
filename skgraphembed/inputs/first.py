"""Read the input of a fit, and keep the schema that later input is read by."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_consistent_length

from ..graph import Graph, Roles, as_table, by_position, is_frame, settle_roles
from ..graph.times import read_times
from ..graph.union import union
from .kinds import as_graph, has_rows, is_unlabelled_square, without_defaults
from .schema import EdgeSchema


def read_edges(
    X: Any, y: Any = None, *, directed: bool = False, **columns: Any
) -> tuple[Graph, EdgeSchema]:
    """Read any graph, or a row for each edge. With `y`, the rows where it is positive.

    `columns` are the options of `Graph.from_dataframe`. With ``types``, a sparse matrix
    has a row for each node of the first type and a column for each of the second.
    """
    # A square array is a matrix, unless the user has said what its columns are.
    given = without_defaults(columns)
    names_columns = any(x is not None and x is not False for x in given.values())
    if has_rows(X) or (names_columns and (is_frame(X) or is_unlabelled_square(X))):
        table = as_table(X)
        roles = settle_roles(table, **columns)
        graph = Graph.from_table(table, roles, directed)
        schema = EdgeSchema.of(graph, roles, _own_columns(X, table))
        if y is not None:
            check_consistent_length(table, y)
            positive = table[np.ravel(by_position(y, X)) > 0]
            edges = Graph.from_table(positive, roles, directed, graph.time_reading)
            nodes = graph.take_edges(np.zeros(0, int))
            graph = union([nodes, edges], add=True)
        return graph, schema

    if y is not None:
        raise ValueError("y marks the rows that are edges, but X is a whole graph.")
    types = columns.get("types")
    if sparse.issparse(X) and types:
        graph = Graph.from_biadjacency(X, types=types, directed=directed)
    else:
        graph = as_graph(X, directed=directed, **columns)
    recorded = graph.index.roles
    own = recorded[0] if len(recorded) == 1 else None
    if types and not (own and own.types):
        own = Roles(given.get("source"), given.get("target"), None, *types)
    return graph, EdgeSchema.of(graph, own)


def read_rows(X: Any, **columns: Any) -> tuple[pd.DataFrame, EdgeSchema]:
    """Return a row for each edge as a table, and a schema with that table's roles."""
    table = as_table(X)
    roles = settle_roles(table, **columns)
    reading = None if roles.time is None else read_times(table[roles.time]).reading
    types, own = tuple(dict.fromkeys(roles.types or ())), _own_columns(X, table)
    return table, EdgeSchema((roles,), types, roles, own, time_reading=reading)


def _own_columns(X: Any, table: pd.DataFrame) -> tuple:
    """Return the columns that X would have as an array, which has no index."""
    return tuple(X.columns if isinstance(X, pd.DataFrame) else table.columns)
