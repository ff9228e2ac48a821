"""Node ids: any hashable values, kept as given and never taken for positions."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse


def as_ids(values: Any) -> np.ndarray:
    """Return a flat array of ids: int64 if all are integers, else objects."""
    if not _is_collection(values):
        raise TypeError(f"Expected a list of ids, got {values!r}. Put it in a list.")
    if getattr(values, "ndim", 1) != 1:
        raise ValueError(f"Expected a flat list of ids, got shape {values.shape}.")
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind == "i":
        array = np.asarray(values)
        if array.dtype.kind == "i":  # pandas turns integers with gaps into floats
            return array.astype(np.int64, copy=False)
    # tolist gives Python scalars, but would turn NumPy's dates into integers.
    plain = hasattr(values, "tolist") and kind not in "mM"
    items = values.tolist() if plain else list(values)
    types = set(map(type, items))
    if all(each is int or issubclass(each, np.signedinteger) for each in types):
        try:
            return np.array(items, dtype=np.int64)
        except OverflowError:
            pass  # too large for 64 bits: objects keep them exact
    elif types != {str}:
        _check_ids(items)
    return np.fromiter(items, dtype=object, count=len(items))


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _check_ids(items: list) -> None:
    try:
        distinct = set(items)
    except TypeError as error:
        raise TypeError(
            "Each id in the argument must be hashable, such as a string, a number "
            f"or a tuple: {error}."
        ) from None
    for item in distinct:
        if isinstance(item, complex):
            raise ValueError(f"Complex data not supported: {item!r} is not an id.")
        # NaN and NaT differ from themselves; pandas' NA answers with itself.
        same = item == item
        infinite = isinstance(item, float) and np.isinf(item)
        if item is None or infinite or not (same is True or same is np.True_):
            raise ValueError(
                f"{item!r} is not an id: missing values (None, NaN) and inf cannot "
                "name a node. Drop or fill those entries."
            )


def id_columns(table: Any, width: int | None = None) -> list[np.ndarray]:
    """Split a table of ids into its columns, each keeping its own type.

    A list of tuples is one column of ids, unless `width` asks for rows that wide.
    """
    if sparse.issparse(table):
        raise TypeError("Expected node ids, got a sparse matrix: it cannot hold ids.")
    if hasattr(table, "__array__") and not hasattr(table, "shape"):
        table = np.asarray(table)
    if hasattr(table, "columns"):
        by_position = table.iloc if hasattr(table, "iloc") else table
        columns = [by_position[:, i] for i in range(table.shape[1])]
    elif getattr(table, "ndim", 1) == 2:
        columns = list(np.asarray(table).T)
    elif not _is_collection(table):
        columns = [table]
    else:
        rows = table if hasattr(table, "shape") and not width else list(table)
        columns = _transpose(rows, width)
    if width and len(columns) != width:
        raise ValueError(f"Expected {width} ids in each row, got {len(columns)}.")
    return [as_ids(column) for column in columns]


def _transpose(rows: Any, width: int | None) -> list:
    if not len(rows):
        return [[]] * (width or 1)
    row_types = (list, np.ndarray, tuple) if width else (list, np.ndarray)
    if not isinstance(rows, list) or not all(map(isinstance, rows, repeat(row_types))):
        return [rows]
    if len(lengths := set(map(len, rows))) > 1:
        raise ValueError(f"Rows of ids must be equally long, got {sorted(lengths)}.")
    return list(zip(*rows, strict=True))


def number_ids(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct ids in order of first appearance, and each id's number."""
    if ids.dtype == object or not len(ids):
        distinct = as_ids(dict.fromkeys(ids.tolist()))
        return distinct, NodeIndex(distinct).find(ids)
    low = int(ids.min())
    if int(ids.max()) - low < 4 * len(ids):  # close together: no need to sort
        slots = ids - low
    else:
        slots = np.unique(ids, return_inverse=True)[1]
    first = np.full(slots.max() + 1, len(ids))
    np.minimum.at(first, slots, np.arange(len(ids)))
    appearances = np.sort(first[first < len(ids)])
    first[slots[appearances]] = np.arange(len(appearances))
    return ids[appearances], first[slots]


class NodeIndex:
    """Finds the row of each id among `nodes`, an array from `as_ids`."""

    def __init__(self, nodes: np.ndarray) -> None:
        self.nodes = nodes

    def __reduce__(self) -> tuple:
        return type(self), (self.nodes,)

    @cached_property
    def _rows(self) -> dict:
        return dict(zip(self.nodes.tolist(), range(len(self.nodes)), strict=True))

    def check_distinct(self) -> None:
        """Raise if an id names two rows."""
        if len(self._rows) < len(self.nodes):
            [(repeated, _)] = Counter(self.nodes.tolist()).most_common(1)
            raise ValueError(f"Node ids must be distinct, but {repeated!r} repeats.")

    def find(self, ids: np.ndarray) -> np.ndarray:
        """Return each id's row, or -1 for an unknown id."""
        # True == 1 in Python, so a mask would silently select nodes 0 and 1.
        if len(ids) and isinstance(ids[0], bool) and self.nodes.dtype != object:
            raise TypeError("Expected node ids, got booleans. Use nodes[mask].")
        rows = map(self._rows.get, ids.tolist(), repeat(-1))
        return np.fromiter(rows, dtype=np.intp, count=len(ids))

    def require(self, ids: np.ndarray, way_out: str = "") -> np.ndarray:
        """Return each id's row, or raise an error that names the unknown ids."""
        rows = self.find(ids)
        if unknown := list(dict.fromkeys(ids[rows < 0].tolist())):
            named = ", ".join(map(repr, unknown[:5]))
            more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
            raise ValueError(
                f"Unknown node id {named}{more}. Known ids look like "
                f"{self.nodes[:3].tolist()}. {way_out}".strip()
            )
        return rows
