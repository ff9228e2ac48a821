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
    if is_frame(rows):
        table = _in_pandas(rows)
        if table.columns.has_duplicates:
            raise ValueError(f"The columns {list(table)[:20]} need distinct names.")
        return _with_index_as_columns(table)
    if isinstance(rows, pd.Series) and rows.index.nlevels > 1:
        raise ValueError(
            "This Series is no table of edges. If its index holds the ends and its "
            'values the weights, pass series.reset_index(name="weight").'
        )
    if not hasattr(rows, "shape") and hasattr(rows, "__array__"):
        rows = np.asarray(rows)
    elif not hasattr(rows, "shape") and is_collection(rows):
        rows = list(rows)
    columns, _ = split_columns(rows, max(_width(rows), 2))
    return pd.DataFrame(dict(enumerate(map(_as_series, columns))), copy=False)


def _width(rows: Any) -> int:
    """Return the length of the first row, or 0 if there is no such row."""
    if getattr(rows, "ndim", 1) == 2:
        return rows.shape[1]
    first = next(iter(rows), ()) if is_collection(rows) else ()
    return len(first) if isinstance(first, list | tuple | np.ndarray) else 0


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Put the named levels of the index in front of the columns."""
    levels = [name for name in table.index.names if isinstance(name, str)]
    levels = [name for name in levels if name not in table.columns]
    if not levels:
        return table
    # The index stays, to show that the positions of the columns have moved.
    return table.reset_index(levels).set_axis(table.index)


def _as_series(column: Any) -> pd.Series:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iufM":
        return pd.Series(column, copy=False)
    cells = as_objects(column)
    series = pd.Series(cells, dtype=object)
    is_mixed = len(set(map(type, cells))) > 1
    if is_mixed and any(type(cell) is int and abs(cell) > 2**53 for cell in cells):
        return series  # As floats, these integers would be rounded.
    return series.infer_objects()


def split_columns(table: Any, width: int | None = None) -> tuple[list, list]:
    """Return a table's columns as they are, and their names or Nones.

    A list of tuples is one column of ids, unless `width` asks for rows that wide.
    """
    if sparse.issparse(table):
        raise TypeError("Expected node ids, got a sparse matrix: it cannot hold ids.")
    if hasattr(table, "__array__") and not hasattr(table, "shape"):
        table = np.asarray(table)
    names = None
    if is_frame(table):
        table = _in_pandas(table)
        columns, names = [column for _, column in table.items()], list(table.columns)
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
            f"Expected {width} ids in each row, got {len(columns)}. For weighted edges "
            "use Graph.from_dataframe, for a file read_graph, and for a table of rows "
            "by columns Graph.from_biadjacency."
        )
    return columns, names or [None] * len(columns)


def _transpose(rows: Any, width: int | None) -> list:
    if not len(rows):
        return [[]] * (width or 1)
    row_types = (list, np.ndarray, tuple) if width else (list, np.ndarray)
    if not isinstance(rows, list) or not all(map(isinstance, rows, repeat(row_types))):
        return [rows]
    lengths = set(map(len, rows))
    if len(lengths) > 1:
        raise ValueError(f"Rows of ids must be equally long, got {sorted(lengths)}.")
    return list(zip(*rows, strict=True))


def id_columns(
    table: Any, width: int | None = None, types: Mapping | None = None
) -> list[np.ndarray]:
    """Split a table of ids into its columns, each keeping its own dtype.

    A column or Series whose name is in `types` gives ids ``(type, id)``. Pass a graph's
    ``index.type_columns``, which also knows the columns that it was built from.
    """
    columns, names = split_columns(table, width)
    return [
        typed_ids(column, name, types or {})
        for column, name in zip(columns, names, strict=True)
    ]


def typed_ids(column: Any, name: Any, types: Mapping) -> np.ndarray:
    """Return a column as ids, which are ``(type, id)`` if its name is in `types`."""
    ids = as_ids(column)
    if not (isinstance(name, str) and name in types and len(ids)):
        return ids
    have_types = type(ids[0]) is tuple and ids[0][0] in types.values()
    return ids if have_types else with_type(types[name], ids)
