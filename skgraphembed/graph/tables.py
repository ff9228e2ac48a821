"""Columns of ids, from lists, arrays, and pandas, Polars or Arrow tables."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .roles import Roles, settle_roles
from .values import as_ids, as_objects, is_collection, with_type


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
    return _in_pandas(frame)[names]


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


def id_column(ids: Any, types: Mapping | None = None) -> np.ndarray:
    """Return a list, Series or table of one column as ids, as `id_columns` does."""
    columns = id_columns(ids, types=types)
    if len(columns) != 1:
        raise ValueError(f"Expected a flat list of ids, got {len(columns)} columns.")
    return columns[0]


def recorded_roles(table: pd.DataFrame, index: Any) -> list[Roles]:
    """Return the roles in a later table of each earlier one whose ends it has.

    `index` has the `roles` and `type_columns` of a graph. A column may also be named
    as its type.
    """
    usable = {name for name in table.columns if isinstance(name, str)}
    found: dict[tuple, Roles] = {}
    for roles in index.roles:
        ends = [roles.source, roles.target]
        if roles.types:  # a name that stood for several types no longer says which
            known = usable & set(index.type_columns)
            ends = [
                n if n in known else t for n, t in zip(ends, roles.types, strict=True)
            ]
        if len(usable.intersection(ends)) == 2 and tuple(ends) not in found:
            renamed = replace(roles, source=ends[0], target=ends[1])
            found[tuple(ends)] = renamed.matched(table)
    return list(found.values())


def later_roles(table: pd.DataFrame, index: Any) -> Roles:
    """Return the roles in a table that has the ends of no earlier one."""
    types = index.type_columns
    typed = [name for name in table if isinstance(name, str) and name in types]
    if len(typed) == 2 and not has_named_ends(table):
        kinds = [types[name] for name in typed]
        return settle_roles(table, source=typed[0], target=typed[1], types=kinds)
    if len(index.roles) != 1 or not isinstance(index.roles[0].source, str):
        return settle_roles(table, types=False)
    # Nothing says that these columns have the types of the earlier ones.
    return replace(index.roles[0], source_type=None, target_type=None).matched(table)


def pair_columns(pairs: Any, index: Any) -> list[np.ndarray]:
    """Return the source ids and the target ids of pairs in the graph of `index`."""
    if not is_frame(pairs):
        return id_columns(pairs, 2)
    table = as_table(pairs)
    roles, *others = recorded_roles(table, index) or [later_roles(table, index)]
    if others:
        raise ValueError(
            f"The columns {list(table)[:20]} hold several kinds of pair. Pass two."
        )
    if roles.types:
        return roles.ends(table)
    return id_columns(table[[roles.source, roles.target]], 2, index.type_columns)
