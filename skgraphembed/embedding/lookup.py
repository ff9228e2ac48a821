"""The side of a node transformer that turns ids into rows of its `Embedding`."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._utils.estimator import ConventionsMixin
from .._utils.threads import lock_for, running
from ..graph import Graph, NodeIndex
from ..inputs import EdgeSchema, as_graph, is_graph_object
from . import ranking
from .embedding import Embedding

_IF_UNKNOWN = 'Add new nodes with extend(), or set handle_unknown="zeros".'


class LookupMixin(ConventionsMixin, TransformerMixin):
    """Holds an `Embedding`, and answers questions about it by id.

    Each call reads one `Embedding`, which writers replace whole, one at a time.
    """

    handle_unknown: str
    n_jobs: int | None = None
    _result: Embedding
    #: Whether `fit` saw no ids, so that `transform` takes any number of columns.
    _any_columns = False

    @property
    def result_(self) -> Embedding:
        """The graph and tables by row number, for estimators that hold this one."""
        check_is_fitted(self)
        return self._result

    @property
    def schema_(self) -> EdgeSchema:
        """How later input is read, for estimators that hold this one."""
        graph = self.result_.graph
        return replace(
            EdgeSchema.of(graph.newest_index),
            n_nodes=graph.n_nodes,
            time_reading=graph.first.time_reading,
        )

    @property
    def nodes_(self) -> np.ndarray:
        """The ids, in the order of the rows of `embedding_`."""
        return self.result_.graph.nodes

    @property
    def embedding_(self) -> np.ndarray:
        """The vector of each of `nodes_`. It is read-only, as equal fits share it."""
        return self.result_.features

    @embedding_.setter
    def embedding_(self, table: np.ndarray) -> None:
        with lock_for(id(self)):
            if np.ndim(table) != 2 or len(table) != self._result.graph.n_nodes:
                raise ValueError("embedding_ needs a row for each of nodes_.")
            self._result = self._result.with_features(np.array(table, np.float32))

    def transform(self, X: Any) -> np.ndarray:
        """Look up the vectors of nodes.

        Parameters
        ----------
        X : array-like of shape (n_samples,) or (n_samples, k), or a graph
            Node ids, or a graph for all its nodes. If `fit` was given ids, there must
            be as many columns as then. A column that is named as a node type holds ids
            of that type. `AttributeEmbedding` and `RoleEmbedding` compute a graph's
            vectors from its own content, whatever its ids, and do not change.

        Returns
        -------
        ndarray of shape (n_samples, k * n_components)
            The float32 vectors of each row's nodes, side by side.
        """
        result = self.result_
        graph = self._graph_in(X)
        if graph is not None:
            return self._transform_graph(result, graph)
        if getattr(X, "ndim", 1) == 2 and not self._any_columns:
            validate_data(self, X, skip_check_array=True, reset=False)
        columns = self.schema_.id_columns(X)
        if len(columns) != self.n_features_in_ and not self._any_columns:
            raise ValueError(
                f"X has {len(columns)} features, but {type(self).__name__} is "
                f"expecting {self.n_features_in_} features as input: columns of ids."
            )
        rows = np.column_stack([self._rows(ids, result.graph) for ids in columns])
        width = len(columns) * result.width
        return result.vectors(rows.ravel()).reshape(len(rows), width)

    def _graph_in(self, X: Any) -> Graph | None:
        """Return X as a graph, or None if it holds ids."""
        return as_graph(X) if is_graph_object(X) else None

    def _transform_graph(self, result: Embedding, graph: Graph) -> Any:
        if result.encoder is None:
            vectors = result.vectors(self._rows(graph.nodes, result.graph))
        else:
            with running(self.n_jobs):
                vectors = result.encode(graph)
        # Only a call can tell whether `set_output` has asked for frames.
        if isinstance(self.transform([]), pd.DataFrame):
            return pd.DataFrame(vectors, index=graph.nodes, copy=False)
        return vectors

    def most_similar(
        self, ids: Any, k: int = 10, candidates: Any = None, *, as_frame: bool = False
    ) -> Any:
        """Find the nodes whose vectors are most alike, by their cosine.

        They may be the node's neighbours. Nodes without a vector are left out.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The nodes to find the like of.
        k : int, default=10
            The most to find for each.
        candidates : array-like of ids, optional
            The nodes to choose among. By default those of the node's own type or side,
            such as other items for an item.
        as_frame : bool, default=False
            Return a table, with the cosines.

        Returns
        -------
        list of list, or DataFrame
            For each node, up to `k` other ids, the most similar first. The table has a
            row for each, with `source`, `target`, `rank` and `score`, and plain ids.
        """
        result = self.result_
        return self._ranked(result, result.most_similar, ids, k, candidates, as_frame)

    def _ranked(
        self,
        result: Embedding,
        rank: Callable[[np.ndarray, int, Any], ranking.Ranking],
        ids: Any,
        k: int,
        candidates: Any,
        as_frame: bool,
    ) -> Any:
        ranking.check_options(k, as_frame)
        ids = self.schema_.ids(ids)
        rows = self._rows(ids, result.graph)
        if candidates is not None:
            candidates = self._rows(self.schema_.ids(candidates), result.graph)
        # Setting up threads would take longer than one request.
        with running(self.n_jobs) if len(rows) > 1 else nullcontext():
            best = rank(rows, int(k), candidates)
        if as_frame:
            return ranking.as_frame(result.graph, ids, *best)
        return ranking.as_lists(result.graph, best.rows)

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
        method, width = type(self).__name__.lower(), self.result_.width
        columns = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        prefixes = [""] if len(columns) == 1 else [f"{name}_" for name in columns]
        names = [f"{prefix}{method}{i}" for prefix in prefixes for i in range(width)]
        return np.array(names, dtype=object)

    def _rows(self, ids: np.ndarray, index: Any) -> np.ndarray:
        if self.handle_unknown == "zeros":
            return index.find(ids)
        return index.require(ids, _IF_UNKNOWN)

    def _fit_ids(self, X: Any, index: NodeIndex) -> None:
        """Check the ids that `fit` was given, if any, and record their columns."""
        self._any_columns = X is None
        if X is None:
            self._keep_columns(X, 1)
            return
        columns = EdgeSchema.of(index).id_columns(X)
        if not columns or not len(columns[0]):
            shape = (len(X), len(columns))
            raise ValueError(
                f"Found 0 {'sample' if columns else 'feature'}(s) (shape={shape}) "
                "while a minimum of 1 is required. X must hold node ids."
            )
        for ids in columns:
            self._rows(ids, index)
        self._keep_columns(X, len(columns))

    def __sklearn_is_fitted__(self) -> bool:
        return "_result" in vars(self)

    def __copy__(self) -> Self:
        # The result never changes, so a copy can share it.
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if self.__sklearn_is_fitted__():
            state["_result"] = state["_result"].state()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._result = Embedding.from_state(vars(self)["_result"])
