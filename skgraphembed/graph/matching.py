"""Match the rows of a table of attributes to nodes, by position or by id."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .attributes import Attributes, checked_frame, checked_matrix
from .ids import NodeIndex
from .names import is_id_name, is_named_as
from .tables import column_names, is_frame, select
from .values import as_ids, with_type


def read_attributes(
    table: Any, index: NodeIndex, node_type: Hashable
) -> tuple[Attributes, NodeIndex]:
    """Check and copy the user's table. Return it, and the index with any new nodes."""
    if isinstance(table, pd.Series):
        table = table.to_frame()
    elif is_frame(table) and not isinstance(table, pd.DataFrame):
        table = select(table, column_names(table))
    if node_type is None and is_frame(table):
        node_type = index.type_columns.get(table.index.name)
    if node_type is None and len(index.type_names) == 1:
        [node_type] = index.type_names
    if node_type is not None and node_type not in index.type_names:
        raise ValueError(
            f"node_type={node_type!r} is not among the graph's types, "
            f"{index.type_names}. Build the graph with types=."
        )
    rows = index.rows_of(node_type)
    if is_frame(table):
        rows, index = _by_id(table, index, node_type, rows)
        kinds = set(table.dtypes)
        if kinds and all(getattr(kind, "fill_value", None) == 0 for kind in kinds):
            values = checked_matrix(table.sparse.to_coo())
            return Attributes(node_type, rows, values, tuple(table)), index
        values = checked_frame(table)
    elif (values := checked_matrix(table)).shape[0] != len(rows):
        whose = "" if node_type is None else f" of type {node_type!r}"
        raise ValueError(
            f"Got {values.shape[0]} rows of attributes for {len(rows)} nodes{whose}. A "
            "matrix needs a row for each node, in order; node_type= limits it to one "
            "type. A DataFrame is matched by the ids in its index."
        )
    return Attributes(node_type, rows, values), index


def _by_id(
    frame: pd.DataFrame, index: NodeIndex, node_type: Hashable, own: np.ndarray
) -> tuple[np.ndarray, NodeIndex]:
    """Return the graph's row for each of the frame's, and the index with new ids."""
    _check_no_column_of_ids(frame, index)
    ids = as_ids(frame.index)
    NodeIndex(ids).check_distinct()
    if index.paired and not (len(ids) and type(ids[0]) is tuple):
        if node_type is None:
            raise ValueError(
                f"Say whose attributes these are: node_type= one of {index.type_names}."
            )
        ids = with_type(node_type, ids)
    rows = index.find(ids)
    if (new := rows < 0).any():
        _check_index_holds_ids(frame.index, new, index.keys[own])
        rows[new] = len(index) + np.arange(new.sum())
        index = _with_nodes(index, ids[new], node_type)
    if (other := ~np.isin(rows, index.rows_of(node_type))).any():
        raise ValueError(f"Node {ids[other].tolist()[0]!r} is no {node_type!r}.")
    return rows, index


def _with_nodes(index: NodeIndex, ids: np.ndarray, node_type: Hashable) -> NodeIndex:
    if index.codes is None:
        return replace(index, keys=np.concatenate([index.keys, ids]))
    if index.paired:
        added = NodeIndex.of_pairs(ids, index.type_names)
    else:
        added = NodeIndex.typed(ids, [node_type] * len(ids), False, index.type_names)
    keys, codes = np.append(index.keys, added.keys), np.r_[index.codes, added.codes]
    return replace(index, keys=keys, codes=codes, type_names=added.type_names)


def _check_no_column_of_ids(frame: pd.DataFrame, index: NodeIndex) -> None:
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        return
    for name, column in frame.items():
        typed = any(is_named_as(name, known) for known in index.type_columns)
        named = typed or is_id_name(str(name))
        if named and column.is_unique and column.tolist() != frame.index.tolist():
            raise ValueError(
                f"Attributes are matched by their index, but the ids seem to be in the "
                f"column {name!r}. Use set_index({name!r}) in pandas, or if the index "
                "does hold the ids, name it with rename_axis."
            )


def _check_index_holds_ids(given: pd.Index, new: np.ndarray, keys: np.ndarray) -> None:
    """Refuse to make new nodes of row numbers, or of numbers that were read as text."""
    if not len(keys) or type(given[0]) is tuple:
        return
    counted = isinstance(given, pd.RangeIndex) and not given.start and not given.name
    unlike = isinstance(given[0], str) != isinstance(keys[0], str)
    if (new.all() and (counted or unlike)) or (counted and len(given) == len(keys)):
        raise ValueError(
            f"The index of the attributes has {given[new][:3].tolist()}, but node ids "
            f"look like {keys[:3].tolist()}. Put the ids there with set_index, or pass "
            "a matrix in the order of the nodes."
        )
