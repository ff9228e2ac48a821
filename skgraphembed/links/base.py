"""What the transformers of pairs share."""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted, validate_data

from .._utils.estimator import Estimator
from .._utils.parameters import instance, one_of
from ..embedding.lookup import LookupMixin
from ..graph import has_named_ends, is_frame

OPERATORS = {
    "average": lambda u, v: (u + v) / 2,
    "hadamard": lambda u, v: u * v,
    "l1": lambda u, v: abs(u - v),
    "l2": lambda u, v: (u - v) ** 2,
    "concat": lambda u, v: np.hstack([u, v]),
}


class PairTransformer(Estimator):
    """Base of the transformers whose rows are pairs of ids."""

    def _finds_by_name(self, frame: Any) -> bool:
        return has_named_ends(frame)

    def _check_columns(self, X: Any) -> None:
        check_is_fitted(self)
        if is_frame(X) and not self._finds_by_name(X):  # swapped columns swap the ends
            validate_data(self, X, skip_check_array=True, reset=False)


class PairFeatures(PairTransformer, metaclass=ABCMeta):
    """Base of those that combine an embedder's vectors."""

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
    def _ends(self, X: Any, index: Any) -> list[np.ndarray]:
        """Return the ids whose vectors come first and second."""

    def _combined(self, embedder: Any, ends: list[np.ndarray]) -> np.ndarray:
        return OPERATORS[self.operator](*map(embedder.transform, ends))

    def transform(self, X: Any) -> np.ndarray:
        """Combine the vectors of each pair.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2)
            Source and target ids.

        Returns
        -------
        ndarray of shape (n_pairs, n_components), or twice as wide for "concat"
            The features of each pair.
        """
        self._check_columns(X)
        index, _ = self.embedder_._table()
        return self._combined(self.embedder_, self._ends(X, index))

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
