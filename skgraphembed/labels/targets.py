"""Read what `fit` is given: the graph, the ids, and a label for each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.multiclass import type_of_target

from ..graph import Graph, by_position, column_names, is_frame
from ..inputs import EdgeSchema, as_graph
from ..linalg.csr import count_pairs, transitions


class Targets(NamedTuple):
    """The labelled nodes' ascending `rows` in the graph, and their labels."""

    #: "classes", "indicators" or "numbers".
    kind: str
    #: What each column of the table stands for.
    names: np.ndarray
    rows: np.ndarray
    table: sparse.csr_array


def required_graph(model: Any) -> Graph:
    """Return the model's graph, without which its ids mean nothing."""
    if model.graph is None:
        raise ValueError(
            f"Pass the graph as {type(model).__name__}(graph=...), and call fit(ids, "
            "y) with the ids of the labelled nodes."
        )
    return as_graph(model.graph)


def read_targets(
    X: Any, y: Any, graph: Graph, target_type: str, skip_unknown: bool = False
) -> Targets:
    """Find the ids of X in the graph, and average the labels of a repeated one."""
    if isinstance(X, Iterator):  # Nothing would be left of it for `transform`.
        raise TypeError("X is an iterator. Make it a list of ids.")
    ids = EdgeSchema.of(graph).ids(X)
    kind, names, table = _encoded(by_position(y, X, ids), len(ids), target_type)
    rows = graph.index.find(ids)
    found = np.flatnonzero(rows >= 0)
    if not skip_unknown or not len(found):
        graph.index.require(ids, "Labelled nodes must be in the graph.")
    rows, places = np.unique(rows[found], return_inverse=True)
    given = count_pairs(places, found, (len(rows), len(ids))).astype(table.dtype)
    return Targets(kind, names, rows, transitions(given) @ table)


def _encoded(
    y: Any, n_ids: int, target_type: str
) -> tuple[str, np.ndarray, sparse.csr_array]:
    """Return the kind of y, its classes or columns, and a row for each id."""
    columns = np.asarray(column_names(y)) if is_frame(y) else None
    y = _as_array(y, n_ids)
    form = "values"
    if target_type != "numbers":  # or scikit-learn would warn of too many classes
        form = type_of_target(y, input_name="y", raise_unknown=True)
    if target_type == "auto":
        if form == "multiclass" and y.dtype.kind == "f":
            raise ValueError(
                "y holds whole numbers as floats, which may be classes or amounts. "
                'Pass target_type="classes" or target_type="numbers".'
            )
        target_type = "numbers" if form.startswith("continuous") else "classes"

    if target_type == "classes" and form in ("binary", "multiclass"):
        classes, codes = np.unique(y, return_inverse=True)
        table = count_pairs(np.arange(n_ids), codes, (n_ids, len(classes)))
        return "classes", classes, table
    if y.dtype.kind in "biuf":
        # Amounts may differ only in their last digits, as timestamps do.
        values = check_array(y.reshape(n_ids, -1), "csr", dtype=float, input_name="y")
        table = sparse.csr_array(values)
        names = np.arange(table.shape[1]) if columns is None else columns
        if target_type == "numbers":
            return "numbers", names, table
        if np.isin(table.data, [0, 1]).all():
            return "indicators", names, table.astype(np.float32)
    raise ValueError(
        f"Unknown label type: {form} of {y.dtype}. Classes are one column of integers "
        "or text, and several labels are a matrix of 0 and 1: NodeClassifier predicts "
        "those. Amounts are integers or floats: NodeRegressor predicts them, and "
        'NeighborLabels takes them with target_type="numbers".'
    )


def _as_array(y: Any, n_ids: int) -> Any:
    """Return a dense or sparse array with a row for each id, and no gaps."""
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
        raise ValueError("y has missing values. Pass only the labelled nodes to fit.")
    if y.dtype == object:
        if len({isinstance(label, str) for label in y.flat}) > 1:
            raise ValueError("y mixes text and numbers. Convert it to one of them.")
        if np.isscalar(y.flat[0]):
            y = np.array(y.tolist())
    return y[:, 0] if y.shape[1:] == (1,) else y
