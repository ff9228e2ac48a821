"""Files of attributes and of labels, for the nodes of a graph."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._utils.errors import OptionError
from ..graph import Graph
from ..graph.matching import mostly_distinct, share_of_nodes, type_named
from ..graph.names import is_id_name, position
from .cells import without_missing
from .id_cells import plain_ids
from .node_tables import NodeTable, read_node_table
from .node_values import as_text, read_values
from .table import Column
from .text import PathLike


def with_attribute_file(
    graph: Graph,
    path: PathLike,
    node_type: Any = None,
    *,
    categories: Sequence[Column] = (),
    drop_columns: Sequence[Column] = (),
    decimal: str | None = None,
    dayfirst: bool | None = None,
    **layout: Any,
) -> Graph:
    """Return the graph with a file's attributes. `layout` is for `read_node_table`."""
    nodes, node_type = _read_for(graph, path, node_type, layout)
    dropped, codes = _among(drop_columns, nodes), _among(categories, nodes)
    columns = {name: x for name, x in nodes.columns.items() if name not in dropped}
    if nodes.table:
        with nodes.table.errors_by_line():
            frame = read_values(columns, codes, decimal, dayfirst, nodes.table.text.sep)
    else:
        frame = pd.DataFrame(columns)
    frame = frame.astype({name: "category" for name in codes if name in frame})
    return graph.with_attributes(frame.set_axis(nodes.ids), node_type=node_type)


def read_labels(
    graph: Graph,
    path: PathLike,
    node_type: Any = None,
    label_column: str | None = None,
    **layout: Any,
) -> pd.Series:
    """Return a file's known labels, indexed by the graph's ids, which may repeat.

    They are integers if all are written as such, and otherwise text.
    """
    nodes, node_type = _read_for(graph, path, node_type, layout)
    names = _among([label_column], nodes) if label_column else list(nodes.columns)
    if len(names) != 1:
        known = list(nodes.columns)[:20]
        problem = f"Which column of {path} holds the labels? It has {known}."
        raise OptionError(problem, "Name it with {}.", "label_column")
    ids, cells = nodes.ids, nodes.columns[names[0]]
    if graph.index.paired and type(ids[0]) is not tuple:
        pairs = [(node_type, key) for key in ids.tolist()]
        ids = pd.Index(pairs, name=ids.name, tupleize_cols=False)
    if not nodes.table:
        return cells.set_axis(ids).dropna()

    known = without_missing(cells)
    words = cells.filter(known.is_null()).drop_null().unique().to_pylist()
    if words:
        warnings.warn(f"The labels {words} in {path} count as unknown.", stacklevel=2)
    labels = as_text(known).set_axis(ids).dropna()
    return pd.Series(plain_ids(labels.tolist()), labels.index, name=names[0])


def _among(given: Sequence[Column], nodes: NodeTable) -> list:
    """Return the given columns that this table has. Other tables may have more."""
    names = list(nodes.columns)
    places = (position(str(name), list(map(str, names))) for name in given)
    return [names[at] for at in places if at is not None]


def _read_for(
    graph: Graph, path: PathLike, node_type: Any, layout: dict[str, Any]
) -> tuple[NodeTable, Any]:
    """Return a table whose ids are spelled as the graph's, and its nodes' type."""
    index = graph.index
    nodes = read_node_table(path, nodes=set(map(str, index.keys.tolist())), **layout)
    if not nodes.columns:
        raise ValueError(f"{path} has no column besides its ids.")
    if type(nodes.ids[0]) is tuple:
        return nodes, node_type
    if index.paired and node_type is None:
        only = index.type_names[0] if len(index.type_names) == 1 else None
        node_type = type_named(nodes.ids.name, index) or only
        if node_type is None:
            types = " or ".join(index.type_names)
            raise ValueError(
                f"Whose rows are in {path}: {types}? Give it as TYPE=FILE."
            )
    rows = index.rows_of(node_type if node_type in index.type_names else None)
    keys = index.keys[rows]
    if nodes.ids.dtype.kind == "i" and set(map(type, keys.tolist())) == {str}:
        nodes = replace(nodes, ids=nodes.ids.map(str))
    _check_ids(path, nodes, keys, is_given=layout.get("id_column") is not None)
    return nodes, node_type


def _check_ids(
    path: PathLike, nodes: NodeTable, keys: np.ndarray, is_given: bool
) -> None:
    """Ask if the ids name no nodes, or if another column names them as well."""
    ids, remedy = nodes.ids, ("Name the column of ids with {}.", "id_column")
    share = share_of_nodes(ids.to_series(), keys)
    if not share:
        problem = f"The ids in {path}, such as {ids[0]!r}, are no nodes of the graph."
        raise OptionError(problem, *remedy)
    if keys.dtype != object and isinstance(ids[0], str):
        odd = next((x for x in ids if plain_ids([x]).dtype == object), ids[0])
        raise ValueError(f"{path} has the id {odd!r}, but the graph's are integers.")
    # A few ages may name distinct nodes by chance, but not most of the graph's.
    if is_given or (is_id_name(ids.name) and len(ids) <= len(keys) / 2):
        return
    for name, values in nodes.head.items():
        differs = values.tolist() != ids[: len(values)].tolist()
        could_be_ids = differs and mostly_distinct(values)
        if could_be_ids and share_of_nodes(values, keys) >= max(share, 0.5):
            problem = f"Are the ids in {path} in the column {ids.name!r} or {name!r}?"
            raise OptionError(problem, *remedy)
