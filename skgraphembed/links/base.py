"""The base of the transformers that combine the vectors of two nodes."""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin
from .._utils.parameters import instance, one_of
from ..embedding.lookup import LookupMixin
from ..graph import as_table, column_names, is_frame

OPERATORS = {
    "average": lambda u, v: (u + v) / 2,
    "hadamard": lambda u, v: u * v,
    "l1": lambda u, v: abs(u - v),
    "l2": lambda u, v: (u - v) ** 2,
    "concat": lambda u, v: np.hstack([u, v]),
}


def fitted_columns(model: BaseEstimator, X: Any) -> Any:
    """Return the two columns that `fit` saw, if X has them among others."""
    names = list(getattr(model, "feature_names_in_", []))
    if len(names) == 2 and is_frame(X) and set(names) <= set(column_names(X)):
        return as_table(X)[names]
    return X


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

    def _combined(self, ends: list[np.ndarray]) -> np.ndarray:
        return OPERATORS[self.operator](*map(self.embedder_.transform, ends))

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
        return self._combined(self._ends(X))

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
