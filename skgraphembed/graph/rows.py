"""Which row of the user's values belongs to which node, or to which row of X."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .ids import NodeIndex
from .names import is_id_name
from .tables import typed_ids
from .values import as_ids, as_objects, split_types


def ids_and_rows(values: Any) -> tuple[Any, Any]:
    """Split a dict, Series or frame into its ids and its rows. A matrix has no ids."""
    if isinstance(values, Mapping):
        return list(values), list(values.values())
    if isinstance(values, pd.DataFrame):
        _check_ids_are_in_index(values)
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.index, values
    return None, values


def _check_ids_are_in_index(frame: pd.DataFrame) -> None:
    """Raise if a frame of numbers seems to have its ids in a column."""
    may_count_rows = is_unnamed_integers(frame.index)
    has_floats = any(dtype.kind == "f" for dtype in frame.dtypes)
    for name, column in frame.items():
        stands_out = may_count_rows and has_floats and column.dtype.kind != "f"
        if is_id_name(str(name)) or (stands_out and column.is_unique):
            raise ValueError(
                f"If the column {name!r} holds the ids, make it the index with "
                "set_index. If not, rename it and name the index with rename_axis."
            )


def align(values: Any, nodes: Any, name: str = "values", required: bool = False) -> Any:
    """Return a row of `values` for each of the nodes, which are ids or a `NodeIndex`.

    A dict or Series is read by id and becomes an array of objects, and a frame is read
    by its index. A node that they lack gets a missing value, unless it is `required`.
    A list or a matrix must be in the order of the nodes, and is returned as it is.
    """
    index = nodes if isinstance(nodes, NodeIndex) else NodeIndex(as_ids(nodes))
    if not isinstance(values, Mapping | pd.Series | pd.DataFrame):
        n_rows = values.shape[0] if hasattr(values, "shape") else len(values)
        if n_rows != len(index):
            raise ValueError(f"Got {n_rows} {name} for {len(index)} nodes.")
        return values

    keys = list(values) if isinstance(values, Mapping) else values.index
    ids = typed_ids(keys, index.type_columns)
    NodeIndex(ids).check_distinct()
    rows = index.find(ids)
    is_node = rows >= 0
    if len(ids) and (not is_node.any() or only_counts_rows(keys, index.keys)):
        raise ValueError(
            f"The {name} are read by id, but have {ids[~is_node][:3].tolist()} where "
            f"node ids look like {index.take(slice(3)).tolist()}. Index them by id, or "
            "pass a list in the order of the nodes."
        )
    places = np.full(len(index), -1)
    places[rows[is_node]] = np.flatnonzero(is_node)
    if required and (places < 0).any():
        absent = index.take(np.flatnonzero(places < 0)[:3]).tolist()
        raise ValueError(f"The {name} lack nodes such as {absent}. Label them by id.")

    if isinstance(values, pd.DataFrame):
        return values.reset_index(drop=True).reindex(places).reset_index(drop=True)
    cells = as_objects(values.values() if isinstance(values, Mapping) else values)
    return np.append(cells, as_objects([None]))[places]


def only_counts_rows(labels: Any, ids: np.ndarray) -> bool:
    """Whether an index is pandas' default one, in any order, and is not these ids.

    Counted rows are ids if they name every node, or nothing but nodes.
    """
    return counts_rows(labels) and labels.isin(ids).sum() < min(len(labels), len(ids))


def counts_rows(labels: Any) -> bool:
    """Whether an index has no name and holds 0, 1, 2..., in any order."""
    if not is_unnamed_integers(labels):
        return False
    return bool(labels.min() == 0 and labels.max() == len(labels) - 1)


def is_unnamed_integers(labels: Any) -> bool:
    """Whether this is an index of pandas that may hold mere row numbers."""
    is_unnamed = isinstance(labels, pd.Index) and labels.name is None
    return is_unnamed and labels.dtype.kind in "iu"


def by_position(y: Any, X: Any, ids: np.ndarray | None = None, name: str = "y") -> Any:
    """Return `y` with a row for each row of X, whose `ids` are given if it has any.

    As in all of scikit-learn, `y` is read by position, since cross-validation and
    Pipelines slice it so. A dict is looked up by id. An index of pandas is never
    followed, but it is an error if it shows that position is wrong.
    """
    if isinstance(y, Mapping):
        return _looked_up(y, ids, name)
    if not isinstance(y, pd.Series | pd.DataFrame):
        return y
    labels = y.index.to_flat_index()
    rows = X.index.to_flat_index() if isinstance(X, pd.Series | pd.DataFrame) else None
    if rows is not None and rows.equals(labels):  # They are columns of one table.
        return y
    if ids is not None and len(ids) and len(labels):
        if type(ids[0]) is tuple and type(labels[0]) is not tuple:
            ids = as_ids(split_types(ids)[1])
        nodes = pd.Index(ids, tupleize_cols=False)
        if nodes.equals(labels):
            return y
        # Row numbers meet some ids by chance, so they must hold them all to count.
        is_label = nodes.isin(labels)
        if is_label.all() if is_unnamed_integers(labels) else is_label.any():
            raise _other_order(name, "ids")
    if rows is not None and len(rows) == len(labels) and rows.isin(labels).all():
        raise _other_order(name, "X.index")
    return y


def _other_order(name: str, keys: str) -> ValueError:
    return ValueError(
        f"{name} is read by position, but its index has {keys} in another order. Pass "
        f"{name}.loc[{keys}], or if the order is right as it is, {name}.to_numpy()."
    )


def _looked_up(values: Mapping, ids: np.ndarray | None, name: str) -> list:
    if ids is None:
        raise TypeError(f"{name} must have a value for each row, and not be a dict.")
    absent = [each for each in ids.tolist() if each not in values]
    if absent:
        raise ValueError(f"{name} is a dict, read by id, but it lacks {absent[0]!r}.")
    return [values[each] for each in ids.tolist()]
