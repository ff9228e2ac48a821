"""A classifier of nodes that decides for itself what to rely on."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from .._utils.atomic import all_or_nothing
from .predictor import NodePredictor
from .targets import Targets, read_targets, required_graph

#: Among so few nodes, many classes may have only one by chance.
_FEW_NODES = 20


class NodeClassifier(NodePredictor, ClassifierMixin, BaseEstimator):
    """Predict the labels of nodes from those that are known, with no tuning.

    Models learn from each node's community (`Node2Vec`, `ProNE`), its role
    (`RoleEmbedding`), the labels around it (`NeighborLabels`), any attributes
    (`AttributeEmbedding`) and any relations (`Metapath2Vec`). Cross-validation on the
    given labels decides how far each is trusted. From 200 labelled nodes, trees and
    small networks also learn how they interact.

    Parameters
    ----------
    graph : graph
        The graph whose nodes X names, with its attributes if it has any.
    n_jobs : int, optional
        Threads; -1 for all cores.
    random_state : int, NumPy generator or None, default=0
        With an integer, the embeddings are computed once for all folds of a search.
    memory : path or joblib.Memory, optional
        A folder in which processes share the embeddings.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    classes_ : ndarray
        The classes, or the names of the columns of y.
    weights_ : dict
        The share of each of those transformers, by name, in their weighted vote.
    cv_score_ : float
        The accuracy of the held-out predictions for the labelled nodes, or with
        several labels their Micro-F1.
    graph_ : Graph
        The graph, with all that `extend` has added.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NodeClassifier
    >>> model = NodeClassifier(graph=nx.karate_club_graph())
    >>> model = model.fit([0, 1, 32, 33], ["trainer", "trainer", "owner", "owner"])
    >>> model.predict([7, 29]).tolist()
    ['trainer', 'owner']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the labelled nodes and the whole graph.

        Parameters
        ----------
        X : array-like of shape (n_samples,)
            The ids of the labelled nodes. The labels of a repeated id are averaged.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a matrix of 0 and 1 for several labels, in the order of X. A
            dict is looked up by id.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._check_parameters()
        graph = required_graph(self)
        targets = read_targets(X, y, graph, "classes")
        if min(targets.table.shape) < 2:
            raise ValueError("y has only one class or one node. Label some more.")
        _refuse_amounts(targets)

        with all_or_nothing(self):
            Y = self._learn(graph, X, y, targets)
            # If every node has a label, `predict` gives each at least its likeliest.
            self._never_empty = bool(Y.any(axis=1).all())
            self.classes_ = targets.names
            self.cv_score_ = _micro_f1(Y, self._indicators(self._held_out))
            self._keep_columns(X, 1)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate how likely each class is.

        A labelled node gets its held-out prediction, which was made at `fit` from the
        other labels. Where that differs from its label, the label may be wrong.

        Parameters
        ----------
        X : array-like of shape (n_samples,), or a graph
            Node ids, or a graph for all its nodes.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`. Rows sum to one, unless y was a matrix.
        """
        return self._expected(X)

    def predict(self, X: Any) -> np.ndarray:
        """Predict each node's class, or its labels.

        Parameters
        ----------
        X : array-like of shape (n_samples,), or a graph
            Node ids, or a graph for all its nodes.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_labels)
            The likeliest class. If y was a matrix, a 1 for each label that is more
            likely than not, and for the likeliest if no row of y was empty.
        """
        probabilities = self.predict_proba(X)
        if self._vote.exclusive:
            return self.classes_[probabilities.argmax(axis=1)]
        return self._indicators(probabilities)

    def _indicators(self, probabilities: np.ndarray) -> np.ndarray:
        """Mark the likely labels with 1, and the likeliest if every node had one."""
        chosen = (probabilities > 0.5).astype(int)
        if self._never_empty:
            chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = 1
        return chosen

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _refuse_amounts(targets: Targets) -> None:
    """Refuse whole numbers of which most occur once, as prices or counts do."""
    if targets.kind != "classes" or targets.names.dtype.kind not in "iuf":
        return
    n_alone = np.count_nonzero(targets.table.count_nonzero(axis=0) == 1)
    if n_alone > max(len(targets.rows) / 2, _FEW_NODES):
        raise ValueError(
            f"{n_alone:,} of the numbers in y belong to one node each. If they are "
            "amounts, use NodeRegressor. If they are classes, pass them as text."
        )


def _micro_f1(Y: np.ndarray, chosen: np.ndarray) -> float:
    """Return the Micro-F1, which is the accuracy if each node has one class.

    Unlike scikit-learn's, it takes the averaged labels of repeated ids.
    """
    return float(2 * (Y * chosen).sum() / max(Y.sum() + chosen.sum(), 1))
