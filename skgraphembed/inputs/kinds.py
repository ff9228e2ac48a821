"""The kinds of input that stand for a graph, and their conversion to a `Graph`."""

import os
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..graph import Graph
from ..graph.edges import is_labelled_matrix
from ..graph.foreign import is_foreign
from ..graph.graph import from_any
from ..io import read_graph


def is_graph_object(value: Any) -> bool:
    """Whether `value` can only be a graph, unlike a table or a matrix."""
    return isinstance(value, Graph) or is_foreign(value)


def is_path(value: Any) -> bool:
    """Whether `value` names a file or a folder."""
    return isinstance(value, str | os.PathLike)


def is_matrix(value: Any) -> bool:
    """Whether `value` could be a graph without ids: a sparse or a square matrix."""
    is_array = isinstance(value, np.ndarray)
    return sparse.issparse(value) or (is_array and is_unlabelled_square(value))


def is_unlabelled_square(value: Any) -> bool:
    """Whether an array, or a frame made of one, could be a matrix as well as rows."""
    if isinstance(value, pd.DataFrame):
        return len(value) == value.shape[1] and list(value) == list(range(len(value)))
    is_array = isinstance(value, np.ndarray) and value.ndim == 2
    return is_array and value.shape[0] == value.shape[1]


def has_rows(value: Any) -> bool:
    """Whether `value` has a row for each edge, unlike a graph, a matrix or a path."""
    if is_unlabelled_square(value):
        return len(value) <= 2  # These are two pairs.
    is_whole_graph = is_graph_object(value) or is_path(value)
    return not (is_whole_graph or sparse.issparse(value) or is_labelled_matrix(value))


def as_graph(value: Any, **options: Any) -> Graph:
    """Convert any accepted kind of graph, leaving it unchanged.

    `options` are those of `Graph.from_dataframe`, and apply where they can.
    """
    if not is_path(value):
        return from_any(value, **options)
    # Not every format's reader takes every option.
    given = without_defaults(options)
    if "weight" in given and given["weight"] is None:
        given["weight"] = False
    return read_graph(value, **given)


def without_defaults(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options of `Graph.from_dataframe` that the user has set."""
    roles = {role: role for role in ("source", "target", "weight")}
    defaults: dict[str, Any] = {**roles, "directed": False}
    return {key: value for key, value in options.items() if value != defaults.get(key)}
