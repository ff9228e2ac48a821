"""Settle which node each row of a table of attributes describes."""

from collections.abc import Hashable, Set
from typing import Any

import numpy as np
import pandas as pd

from .attributes import Attributes, checked_frame, checked_matrix
from .ids import NodeIndex
from .names import is_id_name, is_named_as
from .rows import by_position, counts_rows, is_unnamed_integers, only_counts_rows
from .spelling import near_match
from .tables import is_frame
from .values import as_ids, is_collection, is_whole, with_type

#: How many of a column's values are looked at to tell whether it could hold the ids.
_SAMPLE_ROWS = 1000
#: In fewer rows than this, a column such as an age may name distinct nodes by chance.
_FEW_ROWS = 20


def read_attributes(
    table: Any, index: NodeIndex, node_type: Hashable, ids: Any, has_edges: bool
) -> tuple[Attributes, NodeIndex]:
    """Check and copy the user's table. Return it, and the index with any new nodes."""
    by_index = ids is None
    table, ids = _table_and_ids(table, ids)
    node_type = _node_type(index, node_type, getattr(ids, "name", None))
    keys = index.keys[index.rows_of(node_type)]
    values, names = _checked_values(table)
    if ids is None:
        # Edges list their nodes as they come, whereas most matrices are sorted.
        if has_edges and _are_numbers_out_of_order(keys):
            raise ValueError(
                f"The nodes are in the order {keys[:5].tolist()}... Say whose each row "
                "is, with ids=range(n) if row i is node i, or with ids=graph.nodes."
            )
        rows = index.rows_of(node_type)
    else:
        if by_index and is_unnamed_integers(ids):
            _check_index_holds_ids(table, index, keys)
        rows, index = _rows_of_ids(as_ids(ids), index, node_type)
    if len(rows) != values.shape[0]:
        raise ValueError(
            f"Got {values.shape[0]} rows of attributes for {len(rows)} nodes. Pass "
            "ids= with the id of each row, or node_type= if the rows are of one type."
        )
    return Attributes(node_type, rows, values, names), index


def _table_and_ids(table: Any, ids: Any) -> tuple[Any, Any]:
    """Return a matrix or a frame of pandas, and the id of each row if there are any."""
    if isinstance(ids, Set):
        raise ValueError("ids= is a set, which has no order. Pass a list.")
    by_position(ids, table, name="ids")
    if isinstance(table, pd.Series):
        table = table.to_frame()
    elif is_frame(table) and not isinstance(table, pd.DataFrame):
        if ids is None:
            raise ValueError("Polars and Arrow have no index of ids, so pass ids=.")
        table = table.to_pandas()

    if is_collection(ids) or not is_frame(table):
        return table, ids
    if ids in (None, table.index.name) and ids not in table:
        return table, table.index
    return table.drop(columns=ids), table[ids]


def _node_type(index: NodeIndex, node_type: Hashable, ids_name: Any) -> Hashable:
    """Return the type given, or that the ids are named as, or the only one, or None."""
    if node_type is None:
        node_type = type_named(ids_name, index)
    if node_type is None and len(index.type_names) == 1:
        [node_type] = index.type_names
    if node_type is not None and node_type not in index.type_names:
        raise ValueError(f"node_type={node_type!r} is not among {index.type_names}.")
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
                f"Say where the ids are, with ids={name!r} or ids=table.index."
            )
    if only_counts_rows(labels, keys):
        raise ValueError(
            "The index of the attributes only counts rows. Pass their ids as ids=, "
            "which is graph.nodes if the rows are in the order of the nodes."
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
            raise ValueError("Say whose attributes these are, with node_type=.")
        ids = with_type(node_type, ids)
    rows = index.find(ids)
    is_new = rows < 0
    if is_new.any():
        undescribed = np.setdiff1d(index.rows_of(node_type), rows, assume_unique=True)
        _check_are_new(ids[is_new], index.take(undescribed), bool(is_new.all()))
        rows[is_new] = len(index) + np.arange(is_new.sum())
        index = NodeIndex.concatenate([index, _index_of(ids[is_new], index, node_type)])
    of_other_type = ids[~np.isin(rows, index.rows_of(node_type))].tolist()
    if of_other_type:
        raise ValueError(f"Node {of_other_type[0]!r} is no {node_type!r}.")
    return rows, index


def _check_are_new(ids: np.ndarray, nodes: np.ndarray, none_match: bool) -> None:
    """Raise if unknown ids seem meant for these nodes, which have no row."""
    match = (ids[0], nodes[0]) if none_match and len(nodes) else None
    if not match and object in (ids.dtype, nodes.dtype):
        match = near_match(ids, nodes, by_look=True)
    if match:
        given, known = as_ids(match).tolist()
        raise ValueError(
            f"The attributes have ids such as {given!a} where the graph has {known!a}. "
            "Spell them alike, or say where they are with ids=. For new nodes, first "
            "call Graph.join([graph, Graph.from_edges([], nodes=new_ids)])."
        )


def _index_of(ids: np.ndarray, known: NodeIndex, node_type: Hashable) -> NodeIndex:
    """Return new ids in the form of the `known` ones."""
    if known.paired:
        return NodeIndex.of_pairs(ids, ())
    if known.type_names:
        return NodeIndex.typed(ids, [node_type] * len(ids), paired=False)
    return NodeIndex(ids)
