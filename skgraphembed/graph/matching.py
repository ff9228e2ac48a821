"""Settle which node each row of a table of attributes describes."""

from collections.abc import Hashable, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .attributes import Attributes, checked_frame, checked_matrix
from .ids import NodeIndex
from .names import is_id_name, is_named_as
from .rows import by_position, counts_rows, only_counts_rows
from .spelling import near_match
from .tables import column_names, is_frame
from .values import as_ids, is_collection, is_whole, with_type

#: How many of a column's values are looked at to tell whether it could hold the ids.
_SAMPLE_ROWS = 1000
#: In fewer rows than this, a column such as an age may name distinct nodes by chance.
_FEW_ROWS = 20
_ADD_NODES = "first call Graph.join([graph, Graph.from_edges([], nodes=new_ids)])."


def read_attributes(
    table: Any,
    index: NodeIndex,
    node_type: Hashable,
    ids: Any = None,
    has_edges: bool = False,
) -> tuple[Attributes, NodeIndex]:
    """Check and copy the user's table. Return it, and the index with any new nodes."""
    by_index = ids is None
    table, ids = _table_and_ids(table, ids)
    node_type = _node_type(index, node_type, getattr(ids, "name", None))
    rows = index.rows_of(node_type)
    values, names = _checked_values(table)
    n_rows = values.shape[0]
    if ids is None:
        _check_order_is_clear(n_rows, index.keys[rows], node_type, has_edges)
        return Attributes(node_type, rows, values), index
    if by_index and ids.name is None and ids.dtype.kind == "i":
        _check_index_holds_ids(table, index, index.keys[rows])
    ids = as_ids(ids)
    if len(ids) != n_rows:
        raise ValueError(f"Got {len(ids)} ids for {n_rows} rows of attributes.")
    rows, index = _rows_of_ids(ids, index, node_type)
    return Attributes(node_type, rows, values, names), index


def _table_and_ids(table: Any, ids: Any) -> tuple[Any, Any]:
    """Return a matrix or a frame of pandas, and the id of each row if there are any."""
    if isinstance(ids, Set):
        raise ValueError("ids= is a set, which has no order. Pass a list.")
    if isinstance(ids, pd.Series):
        by_position(ids, table, name="ids")
    if isinstance(table, pd.Series):
        table = table.to_frame()
    elif is_frame(table) and not isinstance(table, pd.DataFrame):
        if ids is None:
            raise ValueError(
                "A table of Polars or Arrow has no index to say whose each row is. "
                f"Pass ids= with a list, or a column of {column_names(table)[:10]}."
            )
        table = table.to_pandas()

    if is_collection(ids) or (ids is None and not is_frame(table)):
        return table, ids
    if is_frame(table) and ids is not None and ids in table:
        return table.drop(columns=ids), table[ids]
    if is_frame(table) and ids in (None, table.index.name):
        return table, table.index
    columns = f"the columns {list(table)[:10]}" if is_frame(table) else "no names"
    raise ValueError(
        f"ids={ids!r} names no column: the attributes have {columns}. Pass the name "
        "of a frame's column, or a list with an id for each row."
    )


def _node_type(index: NodeIndex, node_type: Hashable, ids_name: Any) -> Hashable:
    """Return the type given, or that the ids are named as, or the only one, or None."""
    if node_type is None:
        node_type = type_named(ids_name, index)
    if node_type is None and len(index.type_names) == 1:
        [node_type] = index.type_names
    if node_type is not None and node_type not in index.type_names:
        raise ValueError(
            f"node_type={node_type!r} is not among the graph's types, "
            f"{index.type_names}. Build the graph with types=."
        )
    return node_type


def type_named(name: Any, index: NodeIndex) -> Hashable:
    """Return the one type whose ids a column of this name holds, or None."""
    columns = index.type_columns
    if name in columns:
        return columns[name]
    types = {kind for known, kind in columns.items() if is_named_as(name, known)}
    return types.pop() if len(types) == 1 else None


def _checked_values(table: Any) -> tuple[Any, tuple]:
    """Return a copy of the values, and the names of a sparse frame's columns."""
    if not is_frame(table):
        return checked_matrix(table), ()
    dtypes = set(table.dtypes)
    if dtypes and all(getattr(dtype, "fill_value", None) == 0 for dtype in dtypes):
        return checked_matrix(table.sparse.to_coo()), tuple(table)
    return checked_frame(table), ()


def _check_order_is_clear(
    n_rows: int, keys: np.ndarray, node_type: Hashable, has_edges: bool
) -> None:
    """Raise unless a matrix without ids can only be in the order of the nodes.

    Edges list their nodes as they come, whereas most matrices are sorted by number.
    """
    whose = "" if node_type is None else f" of type {node_type!r}"
    mask = "" if node_type is None else f"[graph.types == {node_type!r}]"
    if n_rows != len(keys):
        raise ValueError(
            f"Got {n_rows} rows of attributes for {len(keys)} nodes{whose}. Pass ids= "
            "with the id of each row, or node_type= if the rows are of one type."
        )
    if has_edges and _are_numbers_out_of_order(keys):
        raise ValueError(
            f"Which node is each row of the attributes for? The ids{whose} are numbers "
            f"in the order {keys[:5].tolist()}... Pass ids=range({n_rows}) if row i is "
            f"node i, ids=graph.nodes{mask} if the rows follow those, or other ids."
        )


def _are_numbers_out_of_order(keys: np.ndarray) -> bool:
    try:
        return bool((np.diff(keys.astype(float)) < 0).any())
    except (TypeError, ValueError):
        return False


def _check_index_holds_ids(
    frame: pd.DataFrame, index: NodeIndex, keys: np.ndarray
) -> None:
    """Raise if an unnamed index of integers may merely count the rows."""
    labels = frame.index
    is_doubtful = counts_rows(labels) or len(labels) >= _FEW_ROWS
    for name, column in frame.items():
        if not mostly_distinct(column):
            continue
        head = pd.to_numeric(column.iloc[:_SAMPLE_ROWS], errors="coerce")
        if head.tolist() == labels[:_SAMPLE_ROWS].tolist():
            continue
        is_named = is_id_name(str(name)) or type_named(name, index) is not None
        if is_named or (is_doubtful and share_of_nodes(column, keys) > 0.5):
            raise ValueError(
                f"Are the ids of the attributes in the column {name!r}, or in the "
                f"index, which begins {labels[:3].tolist()}? Pass ids={name!r} or "
                "ids=table.index."
            )
    if only_counts_rows(labels, keys):
        raise ValueError(
            f"The index of the attributes counts rows from 0, but node ids look like "
            f"{keys[:3].tolist()}. Pass ids= with the column or list that holds the "
            "ids, or ids=graph.nodes if the rows are in the order of the nodes."
        )


def mostly_distinct(column: pd.Series) -> bool:
    """Whether a column's first values could be ids, since hardly any repeat."""
    head = column.iloc[:_SAMPLE_ROWS]
    if not (head.dtype.kind == "O" or is_whole(head)):
        return False
    try:
        return len(set(head.dropna().tolist())) > 0.9 * len(head)
    except TypeError:  # The cells are vectors.
        return False


def share_of_nodes(column: pd.Series, keys: np.ndarray) -> float:
    """Return the share of the values that are among the ids, as numbers or as text."""
    if keys.dtype != object:
        return pd.to_numeric(column.astype(object), errors="coerce").isin(keys).mean()
    return (column.isin(keys) | column.astype(str).isin(keys)).mean()


def _rows_of_ids(
    ids: np.ndarray, index: NodeIndex, node_type: Hashable
) -> tuple[np.ndarray, NodeIndex]:
    """Return the graph's row for each id, and the index with the ids that are new."""
    NodeIndex(ids).check_distinct()
    if index.paired and not (len(ids) and type(ids[0]) is tuple):
        if node_type is None:
            raise ValueError(
                f"Say whose attributes these are: node_type= one of {index.type_names}."
            )
        ids = with_type(node_type, ids)
    rows = index.find(ids)
    is_new = rows < 0
    if is_new.any():
        undescribed = np.setdiff1d(index.rows_of(node_type), rows, assume_unique=True)
        if len(undescribed):
            _check_are_new(ids[is_new], index.take(undescribed), bool(is_new.all()))
        rows[is_new] = len(index) + np.arange(is_new.sum())
        index = _with_nodes(index, ids[is_new], node_type)
    of_other_type = ids[~np.isin(rows, index.rows_of(node_type))].tolist()
    if of_other_type:
        raise ValueError(f"Node {of_other_type[0]!r} is no {node_type!r}.")
    return rows, index


def _check_are_new(ids: np.ndarray, nodes: np.ndarray, none_match: bool) -> None:
    """Raise if unknown ids seem meant for these nodes, which have no row."""
    are_integers = ids.dtype != object and nodes.dtype != object
    match = None if are_integers else near_match(ids, nodes, by_look=True)
    if match:
        raise ValueError(
            f"The attributes have the id {match[0]!a}, but the graph has {match[1]!a}. "
            "Spell them alike, such as with str.lower, str.strip, astype(str) or "
            f"astype(int). If the id is a new node, {_ADD_NODES}"
        )
    if none_match:
        raise ValueError(
            f"No id of the attributes, such as {ids[:3].tolist()}, is a node: those "
            f"look like {nodes[:3].tolist()}. Say where the ids are with ids=. If all "
            f"are new nodes, {_ADD_NODES}"
        )


def _with_nodes(index: NodeIndex, ids: np.ndarray, node_type: Hashable) -> NodeIndex:
    """Return the index with these new ids at its end."""
    if index.codes is None:
        return replace(index, keys=np.concatenate([index.keys, ids]))
    if index.paired:
        added = NodeIndex.of_pairs(ids, index.type_names)
    else:
        added = NodeIndex.typed(ids, [node_type] * len(ids), False, index.type_names)
    return replace(
        index,
        keys=np.concatenate([index.keys, added.keys]),
        codes=np.r_[index.codes, added.codes],
        type_names=added.type_names,
    )
