"""What is known about nodes besides their edges: a block of rows for each type."""

import copy
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .ids import NodeIndex
from .tables import column_names, is_frame, select
from .values import as_ids, as_objects, with_type


class Attributes:
    """The attributes of the nodes in `rows`, which ascend. Other nodes have none.

    `node_type` is None if the block is not of one type. It owns the values given.
    """

    def __init__(self, node_type: Hashable, rows: np.ndarray, values: Any) -> None:
        if (np.diff(rows) < 0).any():
            order = np.argsort(rows)
            rows, values = rows[order], _take(values, order)
        arrays = [] if is_frame(values) else [values]
        if sparse.issparse(values):
            values.sum_duplicates()
            arrays = [values.data, values.indices, values.indptr]
        for array in [rows, *arrays]:
            array.flags.writeable = False
        self.node_type, self.rows, self._values = node_type, rows, values

    @property
    def values(self) -> Any:
        """A float ndarray or csr_array, or a DataFrame of numbers and categories."""
        if isinstance(self._values, np.ndarray):
            return self._values
        return (
            self._values.copy(deep=False)
            if is_frame(self._values)
            else copy.copy(self._values)
        )

    def moved(self, new_rows: np.ndarray) -> Self:
        """Return the block with row i at ``new_rows[i]``, or dropped if that is -1."""
        rows = new_rows[self.rows]
        kept = np.flatnonzero(rows >= 0)
        values = self._values if len(kept) == len(rows) else _take(self._values, kept)
        return type(self)(self.node_type, rows[kept], values)

    def state(self) -> tuple:
        """Return the block as plain arrays and built-in values."""
        values = self._values
        if sparse.issparse(values):
            values = values.data, values.indices, values.indptr, values.shape
        elif is_frame(values):
            values = [
                (name, column.cat.codes.to_numpy(), column.cat.categories.tolist())
                if column.dtype == "category"
                else (name, column.to_numpy(), None)
                for name, column in values.items()
            ]
        return self.node_type, self.rows, values

    @classmethod
    def from_state(cls, node_type: Hashable, rows: np.ndarray, values: Any) -> Self:
        """Undo `state`."""
        if isinstance(values, tuple):
            values = sparse.csr_array(values[:3], shape=values[3])
        elif isinstance(values, list):
            values = pd.DataFrame(
                {
                    name: data
                    if kinds is None
                    else pd.Categorical.from_codes(data, kinds)
                    for name, data, kinds in values
                }
            )
        return cls(node_type, rows, values)


def _take(values: Any, rows: np.ndarray) -> Any:
    if is_frame(values):
        return values.take(rows).reset_index(drop=True)
    return values[rows]


def stacked(blocks: Sequence[Attributes]) -> Attributes:
    """Merge the blocks of one type. Of two values for a node, the first is kept."""
    if len(blocks) == 1:
        return blocks[0]
    tables = [block.values for block in blocks]
    every = np.concatenate([block.rows for block in blocks])
    rows, first = np.unique(every, return_index=True)
    if all(map(is_frame, tables)):
        values = pd.concat(tables).groupby(every).first()
        return Attributes(blocks[0].node_type, rows, _checked_frame(values))
    if any(map(is_frame, tables)) or len({table.shape[1] for table in tables}) > 1:
        kinds = {f"{type(t).__name__} of {t.shape[1]} columns": 0 for t in tables}
        raise ValueError(
            f"The graphs' attributes do not match: {' and '.join(kinds)}. Give them "
            "all the same columns, in a matrix or in a DataFrame."
        )
    if any(map(sparse.issparse, tables)):
        values = sparse.vstack(list(map(sparse.csr_array, tables)), format="csr")
    else:
        values = np.vstack(tables)
    values = values[first].astype(tables[0].dtype, copy=False)
    return Attributes(blocks[0].node_type, rows, values)


def read_attributes(
    table: Any, index: NodeIndex, node_type: Hashable
) -> tuple[Attributes, NodeIndex]:
    """Check and copy the user's table. Return it, and the index with any new nodes."""
    if node_type is not None and node_type not in index.type_names:
        raise ValueError(
            f"node_type={node_type!r} is not among the graph's types, "
            f"{index.type_names}. Build the graph with types=."
        )
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if is_frame(table):
        table = select(table, list(dict.fromkeys(column_names(table))))
        return _by_id(table, index, node_type)
    values, rows = _checked_matrix(table), np.arange(len(index))
    if node_type is not None:
        rows = rows[index.codes == index.type_names.index(node_type)]
    if values.shape[0] != len(rows):
        whose = "" if node_type is None else f" of type {node_type!r}"
        raise ValueError(
            f"Got {values.shape[0]} rows of attributes for {len(rows)} nodes{whose}. A "
            "matrix needs a row for each node, in order; node_type= limits it to one "
            "type. A DataFrame is matched by the ids in its index."
        )
    return Attributes(node_type, rows, values), index


def _by_id(
    frame: pd.DataFrame, index: NodeIndex, node_type: Hashable
) -> tuple[Attributes, NodeIndex]:
    _check_index_is_set(frame, index)
    ids = as_ids(frame.index)
    NodeIndex(ids).check_distinct()
    if index.paired and not (len(ids) and type(ids[0]) is tuple):
        if node_type is None:
            only = index.type_names[0] if len(index.type_names) == 1 else None
            node_type = index.type_columns.get(frame.index.name, only)
        if node_type is None:
            raise ValueError(
                f"Say whose attributes these are: node_type= one of {index.type_names}."
            )
        ids = with_type(node_type, ids)
    rows = index.find(ids)
    if (new := rows < 0).all() and len(ids) and len(index):
        raise ValueError(
            f"No id in the index of the attributes, such as {ids[:3].tolist()}, is a "
            f"node: those look like {index.take(slice(3)).tolist()}. Use set_index."
        )
    if new.any():
        rows[new] = len(index) + np.arange(new.sum())
        if index.paired:
            added = NodeIndex.of_pairs(ids[new], index.type_names)
        else:
            types = [node_type] * new.sum()
            added = NodeIndex.typed(ids[new], types, False, index.type_names)
        keys = np.concatenate([index.keys, added.keys])
        index = replace(index, keys=keys)
        if index.codes is not None and added.codes is not None:
            codes = np.concatenate([index.codes, added.codes])
            index = replace(index, codes=codes, type_names=added.type_names)
    if node_type is not None:
        other = np.asarray(index.codes)[rows] != index.type_names.index(node_type)
        if other.any():
            raise ValueError(f"Node {ids[other][0]!r} is not of type {node_type!r}.")
    if frame.shape[1] and all(
        kind == pd.SparseDtype(getattr(kind, "subtype", float), 0)
        for kind in frame.dtypes
    ):
        return Attributes(
            node_type, rows, _checked_matrix(frame.sparse.to_coo())
        ), index
    return Attributes(node_type, rows, _checked_frame(frame)), index


def _check_index_is_set(frame: pd.DataFrame, index: NodeIndex) -> None:
    """Refuse row numbers for ids when a column holds the ids."""
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        return
    for name, column in frame.items():
        named = re.search(r"(?i:^(id|node)$|[\W_]id$|^nodeid$)|[a-z]I[dD]$", str(name))
        if (
            (named or name in index.type_columns)
            and column.is_unique
            and column.tolist() != frame.index.tolist()
        ):
            raise ValueError(
                f"Attributes are matched by their index, but the ids seem to be in the "
                f"column {name!r}. Use set_index({name!r}), or if the index does hold "
                "the ids, name it with rename_axis."
            )


def _checked_matrix(table: Any) -> Any:
    if not sparse.issparse(table):
        table = np.asarray(table)
        table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or table.dtype.kind not in "biuf" or not table.shape[1]:
        raise ValueError(
            f"Attributes must be a matrix of numbers, got {table.dtype} of shape "
            f"{table.shape}. For categories use a DataFrame indexed by id."
        )
    values = table.astype(np.result_type(table.dtype, np.float32))  # a copy
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    _check_finite(values.data if sparse.issparse(values) else values, "The attributes")
    return values


def _checked_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy whose columns are NumPy numbers or categories."""
    if not frame.shape[1] or not frame.columns.is_unique:
        raise ValueError(
            f"Attributes need columns with distinct names, got {list(frame)[:10]}."
        )
    columns: dict[Hashable, Any] = {}
    for name, column in frame.infer_objects().items():
        if column.dtype.kind in "biuf":
            if not isinstance(column.dtype, np.dtype):  # nullable
                wide = getattr(column.dtype, "numpy_dtype", float) != np.float32
                column = column.astype(float if wide else np.float32)
            columns[name] = column.to_numpy()
            _check_finite(columns[name], f"The attributes in column {name!r}")
            continue
        kinds = set(map(type, column.dropna().tolist()))
        if column.dtype.kind in "cmM" or not all(k.__hash__ for k in kinds):
            raise ValueError(
                f"Column {name!r} holds {kinds.pop().__name__} values, but attributes "
                "are numbers or categories. Convert it or drop it."
            )
        codes, categories = pd.factorize(column)
        # What pandas.cut makes, and other objects of pandas, are stored as their text.
        plain = (
            str(c) if type(c).__module__.startswith("pandas") else c for c in categories
        )
        columns[name] = pd.Categorical.from_codes(codes, as_objects(plain).tolist())
    return pd.DataFrame(columns, copy=True)


def _check_finite(values: np.ndarray, what: str) -> None:
    if np.isinf(values).any():
        raise ValueError(f"{what} hold an infinite value. Use NaN for a missing one.")
