"""The half of a node transformer that turns ids into rows of a fitted table."""

import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._utils.estimator import Estimator
from ..graph import Graph, NodeIndex, as_graph, id_columns, is_graph_object

_WAY_OUT = 'Add new nodes with extend(), or set handle_unknown="zeros".'


class NodeLookup(Estimator, metaclass=ABCMeta):
    """A subclass fits by calling `_check_ids` and `_keep_columns`."""

    handle_unknown: str
    _any_columns = False

    @abstractmethod
    def _table(self) -> tuple[Any, np.ndarray]:
        """Return what finds the row of an id, and the table, as of one moment."""

    def _keep_columns(self, X: Any, n_columns: int) -> None:
        super()._keep_columns(X, n_columns)
        self._any_columns = X is None

    def _check_ids(self, X: Any, index: NodeIndex) -> int:
        """Check the ids given to `fit`, and return how many columns they form."""
        if X is None:
            return 1
        if isinstance(X, Iterator):  # fit would use it up, and transform get nothing
            raise TypeError("X is an iterator. Make it a list of ids.")
        ids = as_graph(X).nodes if is_graph_object(X) else X
        columns = id_columns(ids, types=index.type_columns)
        if not columns or not len(columns[0]):
            shape = (len(X), len(columns))
            raise ValueError(
                f"Found 0 {'sample' if columns else 'feature'}(s) (shape={shape}) "
                "while a minimum of 1 is required. X must hold node ids."
            )
        if (np.concatenate([self._rows(ids, index) for ids in columns]) < 0).all():
            given, known = columns[0][:3].tolist(), index.take(slice(3)).tolist()
            warnings.warn(
                f"No id in X is known, so all vectors are zeros. X has ids such as "
                f"{given}, and the known ones look like {known}.",
                stacklevel=3,
            )
        return len(columns)

    def _rows(self, ids: np.ndarray, index: Any) -> np.ndarray:
        if self.handle_unknown == "zeros":
            return index.find(ids)
        return index.require(ids, _WAY_OUT)

    def _graph_in(self, X: Any) -> Graph | None:
        """Return X as a graph, or None if it holds ids."""
        return as_graph(X) if is_graph_object(X) else None

    def _graph_nodes(self, X: Any) -> np.ndarray | None:
        return None if (graph := self._graph_in(X)) is None else graph.nodes

    def transform(self, X: Any) -> np.ndarray:
        """Look up the vectors of nodes.

        Parameters
        ----------
        X : array-like of shape (n_samples,) or (n_samples, k), or a graph
            Node ids, or a graph for all its nodes. If `fit` was given ids, there must
            be as many columns as then. A column that is named as a node type holds ids
            of that type.

        Returns
        -------
        ndarray of shape (n_samples, k * n_components)
            The float32 vectors of each row's nodes, side by side.
        """
        index, table = self._table()
        if (nodes := self._graph_nodes(X)) is not None:
            vectors: Any = self.transform(nodes)  # wrapped as set_output asks
            if hasattr(vectors, "iloc"):
                vectors.index = nodes
            return vectors
        if getattr(X, "ndim", 1) == 2 and not self._any_columns:
            validate_data(self, X, skip_check_array=True, reset=False)
        columns = id_columns(X, types=index.type_columns)
        # A frame needs names, which exist only for the columns that fit has seen.
        if len(columns) != self.n_features_in_ and (
            not self._any_columns or hasattr(self.transform([]), "columns")
        ):
            raise ValueError(
                f"X has {len(columns)} features, but {type(self).__name__} is "
                f"expecting {self.n_features_in_} features as input: that many "
                "columns of ids. Give fit the same columns."
            )
        rows = np.column_stack([self._rows(ids, index) for ids in columns])
        vectors = np.asarray(table[rows])
        vectors[rows < 0] = 0
        return vectors.reshape(len(rows), len(columns) * table.shape[1])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            The names of the columns of ids.

        Returns
        -------
        ndarray of str
            Such as ``node2vec0``, or ``buyer_node2vec0`` with several id columns.
        """
        check_is_fitted(self)
        columns = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        prefixes = [""] if len(columns) == 1 else [f"{name}_" for name in columns]
        method, width = type(self).__name__.lower(), self._table()[1].shape[1]
        names = [f"{prefix}{method}{i}" for prefix in prefixes for i in range(width)]
        return np.array(names, dtype=object)
