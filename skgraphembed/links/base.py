"""What the transformers of pairs share: reading pairs, refusing leaks, operators."""

import warnings
from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin
from .._utils.parameters import instance, one_of
from ..embedding.lookup import LookupMixin
from ..graph import Graph, as_table, column_names, is_frame, pair_columns
from ..graph.tables import select

OPERATORS = {
    "average": lambda u, v: (u + v) / 2,
    "hadamard": lambda u, v: u * v,
    "l1": lambda u, v: abs(u - v),
    "l2": lambda u, v: (u - v) ** 2,
    "concat": lambda u, v: np.hstack([u, v]),
}


def later_pairs(model: BaseEstimator, X: Any, index: Any) -> list[np.ndarray]:
    """Return the source ids and the target ids, from the columns that `fit` saw."""
    names = list(getattr(model, "feature_names_in_", []))
    if len(names) == 2 and is_frame(X) and set(names) <= set(column_names(X)):
        X = select(X, names)
    return pair_columns(X, index)


def later_table(model: Any, X: Any) -> pd.DataFrame:
    """Return rows as a table. Unnamed columns are those of `fit`, or just the ends."""
    table, names = as_table(X), getattr(model, "feature_names_in_", None)
    width = table.shape[1]
    if is_frame(X) or not len(table) or (width == 2 and names is not None):
        return table
    if width != model.n_features_in_:
        raise ValueError(
            f"X has {width} features, but {type(model).__name__} is expecting "
            f"{model.n_features_in_} features as input: the columns that fit saw."
        )
    return table if names is None else table.set_axis(names, axis=1)


def refuse_leaks(graph: Graph, ends: list[np.ndarray], y: Any) -> None:
    """Raise if a positive pair is an edge. Without `y`, warn if any pair is."""
    rows, columns = map(graph.index.find, ends)
    seen = (rows >= 0) & (columns >= 0)
    if seen.any():
        seen[seen] = graph.adjacency[rows[seen], columns[seen]] > 0
    if y is not None:
        labels = np.asarray(y).ravel()
        if len(labels) != len(seen):
            raise ValueError(f"Got {len(labels)} labels for {len(seen)} pairs.")
        if labels.dtype.kind in "biuf":  # of "yes" and "no", either may be positive
            seen &= labels > 0
    if not seen.any():
        return
    example = tuple(ids[seen][:1].tolist()[0] for ids in ends)
    message = (
        f"{seen.sum()} positive pairs, such as {example!r}, are edges of the graph "
        "that the features come from. That leaks the answer: a classifier trained on "
        "them misses new edges. Use the graph that make_link_dataset returns."
    )
    if y is not None:
        raise ValueError(message)
    # Without y, the features may be for something other than link prediction.
    warnings.warn(f"If these features are to predict links: {message}", stacklevel=3)


class PairFeatures(
    ConventionsMixin, TransformerMixin, BaseEstimator, metaclass=ABCMeta
):
    """Base of the transformers that combine the vectors of a pair's two nodes."""

    _rules = {
        "embedder": instance("a node embedder such as Node2Vec()", LookupMixin),
        "operator": one_of(*OPERATORS),
    }

    embedder: Any
    operator: str
    embedder_: Any

    def _unfitted_embedder(self) -> Any:
        return clone(self.embedder).set_output(transform="default")

    @abstractmethod
    def _ends(self, X: Any) -> list[np.ndarray]:
        """Return the ids whose vectors come first and second."""

    def _combined(self, embedder: Any, ends: list[np.ndarray]) -> np.ndarray:
        return OPERATORS[self.operator](*map(embedder.transform, ends))

    def transform(self, X: Any) -> np.ndarray:
        """Combine the vectors of each pair.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2)
            Source and target ids. A frame's columns are matched by name.

        Returns
        -------
        ndarray of shape (n_pairs, n_components), or twice as wide for "concat"
            The features of each pair.
        """
        check_is_fitted(self)
        return self._combined(self.embedder_, self._ends(X))

    def extend(self, graph: Any) -> Self:
        """Place the nodes that are new in `graph`, as the embedder's `extend` does.

        Parameters
        ----------
        graph : graph
            The grown graph, or only its new edges.

        Returns
        -------
        self
            This transformer, which now knows the new nodes.
        """
        check_is_fitted(self)
        self.embedder_.extend(graph)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : ignored
            The names do not depend on those of the input.

        Returns
        -------
        ndarray of str
            Such as ``hadamard_node2vec0``, or ``source_node2vec0`` for "concat".
        """
        check_is_fitted(self)
        parts = ["source", "target"] if self.operator == "concat" else [self.operator]
        names = self.embedder_.get_feature_names_out()
        return np.array([f"{part}_{name}" for part in parts for name in names], object)
