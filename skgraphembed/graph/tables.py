"""Columns of ids, from lists, arrays, and pandas, Polars or Arrow tables."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .values import as_ids, is_collection, with_type

#: Which column names stand for which type: a graph's ``index.type_columns``. Type
#: names alone stand for themselves.
TypeColumns = Mapping[Hashable, Hashable] | Iterable[Hashable]


def is_frame(value: Any) -> bool:
    """Whether `value` is a table with named columns."""
    return hasattr(value, "columns")


def is_square(value: Any) -> bool:
    """Whether `value` is a matrix or frame with as many rows as columns."""
    shape: tuple = getattr(value, "shape", ())
    return len(shape) == 2 and shape[0] == shape[1]


def column_names(frame: Any) -> list:
    """Return the names of a table's columns."""
    # Arrow's `columns` are the data; pandas would take the other name for a column.
    arrow = hasattr(type(frame), "column_names")
    return list(frame.column_names if arrow else frame.columns)


def has_named_ends(value: Any) -> bool:
    """Whether `value` is a frame with the columns source and target."""
    return is_frame(value) and {"source", "target"} <= set(column_names(value))


def select(frame: Any, names: list) -> pd.DataFrame:
    """Return these columns of any table as a pandas frame."""
    if isinstance(frame, pd.DataFrame):
        return frame[names]
    return pd.DataFrame({name: np.asarray(frame[name]) for name in names})


def split_columns(table: Any, width: int | None = None) -> tuple[list, list]:
    """Return a table's columns as they are, and their names or Nones.

    A list of tuples is one column of ids, unless `width` asks for rows that wide.
    """
    if sparse.issparse(table):
        raise TypeError("Expected node ids, got a sparse matrix: it cannot hold ids.")
    if hasattr(table, "__array__") and not hasattr(table, "shape"):
        table = np.asarray(table)
    names = None
    if isinstance(table, pd.DataFrame):
        names, columns = list(table.columns), [column for _, column in table.items()]
    elif is_frame(table):
        names = column_names(table)
        columns = [np.asarray(table[name]) for name in names]
    elif getattr(table, "ndim", 1) == 2:
        columns = list(np.asarray(table).T)
    elif not is_collection(table):
        columns = [table]
    else:
        rows = table if hasattr(table, "shape") and not width else list(table)
        columns = _transpose(rows, width)
        names = [getattr(table, "name", None)] if len(columns) == 1 else None
    if width and len(columns) != width:
        raise ValueError(
            f"Expected {width} ids in each row, got {len(columns)}. To build a graph "
            "from a file use read_graph, from rows with weights Graph.from_dataframe, "
            "and from a table of rows by columns Graph.from_biadjacency."
        )
    return columns, names or [None] * len(columns)


def _transpose(rows: Any, width: int | None) -> list:
    if not len(rows):
        return [[]] * (width or 1)
    row_types = (list, np.ndarray, tuple) if width else (list, np.ndarray)
    if not isinstance(rows, list) or not all(map(isinstance, rows, repeat(row_types))):
        return [rows]
    if len(lengths := set(map(len, rows))) > 1:
        raise ValueError(f"Rows of ids must be equally long, got {sorted(lengths)}.")
    return list(zip(*rows, strict=True))


def id_columns(
    table: Any, width: int | None = None, types: TypeColumns = ()
) -> list[np.ndarray]:
    """Split a table of ids into its columns, each keeping its own dtype.

    A column or Series whose name is in `types` gives ids ``(type, id)``. Pass a graph's
    ``index.type_columns``, which also knows the columns that it was built from.
    """
    named = _by_column(types)
    columns = []
    for column, name in zip(*split_columns(table, width), strict=True):
        ids = as_ids(column)
        if name in named and len(ids):
            paired = type(ids[0]) is tuple and ids[0][0] in named.values()
            ids = ids if paired else with_type(named[name], ids)
        columns.append(ids)
    return columns


def id_column(ids: Any, types: TypeColumns = ()) -> np.ndarray:
    """Return a list, Series or table of one column as ids, as `id_columns` does."""
    if len(columns := id_columns(ids, types=types)) != 1:
        raise ValueError(f"Expected a flat list of ids, got {len(columns)} columns.")
    return columns[0]


def pair_columns(pairs: Any, types: TypeColumns = ()) -> list[np.ndarray]:
    """Return the source ids and the target ids of a table of pairs."""
    if has_named_ends(pairs):
        pairs = select(pairs, ["source", "target"])
    elif is_frame(pairs):
        typed = [name for name in column_names(pairs) if name in _by_column(types)]
        pairs = select(pairs, typed) if len(typed) == 2 else pairs
    return id_columns(pairs, 2, types)


def _by_column(types: TypeColumns) -> dict:
    pairs = types.items() if isinstance(types, Mapping) else ((t, t) for t in types)
    # Columns called 0 and 1 are merely unnamed.
    return {name: kind for name, kind in pairs if isinstance(name, str)}
