"""Read what `fit` is given: the graph, the ids, and a label for each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.multiclass import type_of_target

from ..graph import Graph, as_graph, column_names, id_column, is_frame, is_graph_object
from ..linalg.csr import marking


class Targets(NamedTuple):
    """The labels as a sparse table, with a column for each of `names`."""

    kind: str  # "classes", "indicators" or "numbers"
    names: np.ndarray
    table: sparse.csr_array


def required_graph(model: Any) -> Graph:
    """Return the model's graph, without which its ids mean nothing."""
    if model.graph is None:
        raise ValueError(
            f"Pass the graph as {type(model).__name__}(graph=...), and call fit(ids, "
            "y) with the ids of the labelled nodes."
        )
    return as_graph(model.graph)


def node_ids(X: Any, graph: Graph) -> np.ndarray:
    """Return one column of ids, or all the ids of a graph."""
    if isinstance(X, Iterator):  # its first use would leave nothing for the next
        raise TypeError("X is an iterator. Make it a list of ids.")
    if is_graph_object(X):
        return as_graph(X).nodes
    return id_column(X, graph.index.type_columns)


def in_order_of(X: Any, y: Any, graph: Graph) -> Any:
    """Return y with a row for each id in X. A dict or an index of ids is followed."""
    if isinstance(y, dict):
        return list(map(y.get, node_ids(X, graph).tolist()))
    in_pandas = (pd.Series, pd.DataFrame)
    if not isinstance(y, in_pandas) or (
        isinstance(X, in_pandas) and X.index.equals(y.index)  # columns of one table
    ):
        return y
    ids = pd.Index(node_ids(X, graph), tupleize_cols=False)
    own = pd.Index(node_ids(y.index.to_flat_index(), graph), tupleize_cols=False)
    if own.equals(ids):
        return y
    # An unnamed index of integers may only count the rows.
    may_count = y.index.name is None and y.index.dtype.kind in "iu"
    if own.is_unique and (places := own.get_indexer(ids)).min(initial=0) >= 0:
        if may_count and own.equals(pd.RangeIndex(len(ids))):
            raise ValueError(
                "The index of y counts from 0, so it may hold ids or row numbers. For "
                "ids, pass y.loc[ids]. If y is in the order of X, pass y.to_numpy()."
            )
        return y.iloc[places]
    if not may_count and own.isin(ids).any():
        raise ValueError(
            "y is indexed by id, but lacks ids of X or has some twice. Pass y.index as "
            "X, or y.to_numpy() if y is in the order of X."
        )
    return y


def read_targets(y: Any, n_ids: int, target_type: str) -> Targets:
    """Encode classes, an indicator matrix or numbers, as scikit-learn tells them."""
    columns = np.asarray(column_names(y)) if is_frame(y) else None
    y = _checked(y, n_ids)
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    if target_type == "auto" and kind.startswith("continuous"):
        target_type = "numbers"
    if target_type != "numbers" and kind in ("binary", "multiclass"):
        classes, codes = np.unique(y, return_inverse=True)
        table = marking(np.arange(n_ids), codes, (n_ids, len(classes)))
        return Targets("classes", classes, table)
    if y.dtype.kind in "biuf":
        values = check_array(
            y.reshape(n_ids, -1), "csr", dtype=np.float32, input_name="y"
        )
        table = sparse.csr_array(values)
        names = np.arange(table.shape[1]) if columns is None else columns
        if target_type == "numbers":
            return Targets("numbers", names, table)
        if np.isin(table.data, [0, 1]).all():
            return Targets("indicators", names, table)
    raise ValueError(
        f"Unknown label type: {kind} of {y.dtype}. Classes are one column of integers "
        "or text, and several labels are a matrix of 0 and 1. NeighborLabels also "
        'takes amounts, with target_type="numbers".'
    )


def _checked(y: Any, n_ids: int) -> Any:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    if not sparse.issparse(y):
        # NumPy would turn a list of text and NaN, or of text and numbers, into text.
        y = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if not n_ids or y.shape[:1] != (n_ids,):
        raise ValueError(
            f"Expected one or more ids and a label for each, got {n_ids:,} ids and y "
            f"of shape {y.shape}."
        )
    if sparse.issparse(y):
        return y
    if pd.isna(y).any():
        raise ValueError(
            "y has missing values (None, NaN). Pass only the labelled nodes to fit, "
            "as after y.dropna(). The others need only be in the graph."
        )
    if y.dtype == object:
        if len({isinstance(label, str) for label in y.flat}) > 1:
            raise ValueError("y mixes text and numbers. Convert it to one of them.")
        y = np.array(y.tolist()) if np.isscalar(y.flat[0]) else y
    return y[:, 0] if y.shape[1:] == (1,) else y
