"""Read the input of a fit, and keep the schema that later input is read by."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_consistent_length

from ..graph import Graph, Roles, as_table, by_position, settle_roles
from ..graph.times import read_times
from ..graph.union import union
from .kinds import as_graph, could_be_rows, has_rows, without_defaults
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
    names_columns = any(
        name is not None and name is not False for name in given.values()
    )
    if has_rows(X) or (names_columns and could_be_rows(X)):
        table = as_table(X)
        roles = settle_roles(table, **columns)
        graph = Graph.from_table(table, roles, directed)
        schema = EdgeSchema.of(graph, roles, _own_columns(X, table))
        if y is not None:
            y = by_position(y, X)
            check_consistent_length(table, y)
            edges = Graph.from_table(
                table[np.ravel(y) > 0], roles, directed, graph.time_reading
            )
            nodes = graph.take_edges(np.zeros(len(graph.events), bool))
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
    schema = EdgeSchema(
        recorded=(roles,),
        type_names=tuple(dict.fromkeys(roles.types or ())),
        roles=roles,
        columns=_own_columns(X, table),
    )
    if roles.time is not None and table[roles.time].dtype.kind != "M":
        schema = replace(schema, time_reading=read_times(table[roles.time]).reading)
    return table, schema


def _own_columns(X: Any, table: pd.DataFrame) -> tuple:
    """Return the columns that X would have as an array, which has no index."""
    return tuple(X.columns if isinstance(X, pd.DataFrame) else table.columns)
