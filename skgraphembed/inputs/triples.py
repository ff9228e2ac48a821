"""Read rows of head, relation and tail, whose relation stands in the middle."""

from typing import Any

import pandas as pd

from ..graph import Graph, as_table
from ..graph.names import named_as, named_triple
from .first import read_edges
from .kinds import is_graph_object, is_path, without_defaults
from .schema import EdgeSchema

_NAMES = ["source", "relation", "target"]
_NO_RELATIONS = (
    "Found no rows with relations. Pass three unnamed columns, or ones named head, "
    "relation and tail, or name yours with source=, relation= and target=. For plain "
    "links, use LinkRecommender."
)


def read_triples(X: Any, **columns: Any) -> tuple[Graph, EdgeSchema]:
    """Read the triples of a fit. Each runs from head to tail, in a `Graph` too."""
    if not (is_graph_object(X) or is_path(X)):
        X = _with_names(X, columns)
        if columns["relation"] not in X.columns and "relation" in X.columns:
            columns = columns | {"relation": "relation"}
        if columns["relation"] is None:
            raise ValueError(_NO_RELATIONS)
    graph, schema = read_edges(X, directed=True, weight=None, **columns)
    if not graph.has_relations or not graph.n_edges:
        raise ValueError(_NO_RELATIONS)
    if is_graph_object(X) and not isinstance(X, Graph) and not graph.directed:
        raise ValueError(
            "An undirected graph has lost which end is the head. Use arcs."
        )
    return Graph.from_events(graph.events, graph.index, directed=True), schema


def later_triples(X: Any, schema: EdgeSchema, **columns: Any) -> pd.DataFrame:
    """Return later triples as ids in the columns source, relation and target."""
    if is_graph_object(X) or is_path(X):
        return read_triples(X, **columns)[0].edges[_NAMES]
    table = _with_names(X, columns)
    names = [schema.roles.relation if schema.roles else None, "relation"]
    names += [roles.relation for roles in schema.recorded]
    present = [name for name in names if name in table.columns]
    if not present:
        raise ValueError(_NO_RELATIONS)
    heads, tails = schema.pairs(table)
    relations = table[present[0]].to_numpy()
    return pd.DataFrame(dict(zip(_NAMES, (heads, relations, tails), strict=True)))


def _with_names(rows: Any, columns: dict[str, Any]) -> pd.DataFrame:
    """Give a triple's columns our names, unless the user has said which are which."""
    table = as_table(rows)
    given = without_defaults(columns)
    if given.get("source") in table.columns or given.get("target") in table.columns:
        return table
    if list(table.columns) == [0, 1, 2] and columns["relation"] not in (0, 2):
        return table.set_axis(_NAMES, axis=1)
    names = dict(zip(named_triple(list(table)), _NAMES, strict=False))
    ends = named_as(list(table), ("head", "tail"), ("subject", "object"))
    return table.rename(columns=names or dict(zip(ends, _NAMES[::2], strict=False)))
