"""Columns of ids, from lists, arrays, and pandas, Polars or Arrow tables."""

from collections.abc import Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .values import as_ids, as_objects, is_collection, with_type


def is_frame(value: Any) -> bool:
    """Whether `value` is a table with named columns."""
    return hasattr(value, "columns")


def column_names(frame: Any) -> list:
    """Return the names of a table's columns."""
    # Arrow's `columns` are the data; pandas would take the other name for a column.
    arrow = hasattr(type(frame), "column_names")
    return list(frame.column_names if arrow else frame.columns)


def _in_pandas(frame: Any) -> pd.DataFrame:
    """Convert a table of Arrow or Polars. NumPy alone would lose nulls and zones."""
    return frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()


def as_table(rows: Any) -> pd.DataFrame:
    """Return any frame, array or list of rows in pandas. Unnamed columns are 0, 1..."""
    if not is_frame(rows):
        columns = _columns_of(rows, tuples_are_rows=True)
        return pd.DataFrame(dict(enumerate(map(_as_series, columns))), copy=False)
    table = _in_pandas(rows)
    if table.columns.has_duplicates:
        raise ValueError(f"The columns {list(table)[:20]} need distinct names.")
    levels = [name for name in table.index.names if isinstance(name, str)]
    levels = [name for name in levels if name not in table.columns]
    # The index stays too, to show that the positions of the columns have moved.
    return table.reset_index(levels).set_axis(table.index) if levels else table


def _as_series(column: Any) -> pd.Series:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iufM":
        return pd.Series(column, copy=False)
    cells = as_objects(column)
    series = pd.Series(cells, dtype=object)
    is_mixed = len(set(map(type, cells))) > 1
    if is_mixed and any(type(cell) is int and abs(cell) > 2**53 for cell in cells):
        return series  # As floats, these integers would be rounded.
    return series.infer_objects()


def split_columns(table: Any, width: int | None = None) -> list:
    """Return a table's columns as they are.

    A list of tuples is one column of ids, unless `width` asks for rows that wide.
    """
    if is_frame(table):
        columns = [column for _, column in _in_pandas(table).items()]
    else:
        columns = _columns_of(table, tuples_are_rows=bool(width))
    if width and len(columns) != width:
        raise ValueError(
            f"Expected {width} ids in each row, got {len(columns)}. For weighted edges "
            "use Graph.from_dataframe, and for a file read_graph."
        )
    return columns


def _columns_of(rows: Any, tuples_are_rows: bool) -> list:
    """Return the columns of an array or a list. A flat one is its only column."""
    if sparse.issparse(rows):
        raise TypeError("Expected node ids, got a sparse matrix: it cannot hold ids.")
    if hasattr(rows, "__array__") and not hasattr(rows, "shape"):
        rows = np.asarray(rows)
    if getattr(rows, "ndim", 1) == 2:
        return list(np.asarray(rows).T)
    if not is_collection(rows) or (hasattr(rows, "shape") and not tuples_are_rows):
        return [rows]
    rows = list(rows)
    if not rows:
        return [[], []] if tuples_are_rows else [[]]
    row_types = (list, np.ndarray, tuple) if tuples_are_rows else (list, np.ndarray)
    if not all(map(isinstance, rows, repeat(row_types))):
        return [rows]
    if len(set(map(len, rows))) > 1:
        raise ValueError("Rows of ids must be equally long.")
    return list(zip(*rows, strict=True))


def id_columns(
    table: Any, width: int | None = None, types: Mapping | None = None
) -> list[np.ndarray]:
    """Split a table of ids into its columns, each keeping its own dtype.

    A column or Series whose name is in `types` gives ids ``(type, id)``. Pass a graph's
    ``index.type_columns``, which also knows the columns that it was built from.
    """
    return [typed_ids(column, types or {}) for column in split_columns(table, width)]


def typed_ids(column: Any, types: Mapping) -> np.ndarray:
    """Return a column as ids, which are ``(type, id)`` if its name is in `types`."""
    ids, name = as_ids(column), getattr(column, "name", None)
    if not (isinstance(name, str) and name in types and len(ids)):
        return ids
    have_types = type(ids[0]) is tuple and ids[0][0] in types.values()
    return ids if have_types else with_type(types[name], ids)
