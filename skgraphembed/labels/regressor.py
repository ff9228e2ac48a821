"""A regressor of nodes that decides for itself what to rely on."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from .._utils.atomic import all_or_nothing
from .predictor import NodePredictor
from .targets import read_targets, required_graph


class NodeRegressor(NodePredictor, MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Predict numbers on nodes from those that are known, with no tuning.

    It learns from the same sources as `NodeClassifier`: each node's community, its
    role, the known numbers around it, and any attributes and relations.
    Cross-validation decides how far each is trusted, for each target apart. From 100
    labelled nodes, trees, small networks and a kernel also learn how they interact.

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
    weights_ : dict
        The share of each source in the weighted vote, by the name of its transformer.
    cv_score_ : float
        The R² of the held-out predictions for the labelled nodes, averaged over the
        targets.
    graph_ : Graph
        The graph, with all that `extend` has added.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NodeRegressor
    >>> houses = range(0, 100, 3)
    >>> prices = [200_000 + 1_000 * house for house in houses]
    >>> model = NodeRegressor(graph=nx.path_graph(100)).fit(houses, prices)
    >>> model.predict([20, 80]).round(-4).tolist()
    [220000.0, 280000.0]
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the labelled nodes and the whole graph.

        Parameters
        ----------
        X : array-like of shape (n_samples,)
            The ids of the labelled nodes. The numbers of a repeated id are averaged.
        y : array-like of shape (n_samples,) or (n_samples, n_targets)
            Finite numbers on any scale, in the order of X. A dict is looked up by id.

        Returns
        -------
        self
            The fitted regressor.
        """
        self._check_parameters()
        graph = required_graph(self)
        targets = read_targets(X, y, graph, "numbers")
        if len(targets.rows) < 2:
            raise ValueError("y has only one node. Label some more.")

        # The models get standard scores, so that no unit or offset matters to them.
        values = targets.table.toarray()
        mean, scale = values.mean(axis=0), values.std(axis=0)
        standard = (values - mean) / np.where(scale > 0, scale, 1)
        targets = targets._replace(table=sparse.csr_array(standard))

        with all_or_nothing(self):
            Y = self._learn(graph, graph.index.take(targets.rows), standard, targets)
            self._mean, self._scale = mean, scale
            self.cv_score_ = float(r2_score(Y, self._held_out))
            self._keep_columns(X, 1)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict each node's number, or its numbers.

        A labelled node gets its held-out prediction, which was made at `fit` from the
        other nodes' numbers. Where that is far from its own, its own may be wrong.

        Parameters
        ----------
        X : array-like of shape (n_samples,), or a graph
            Node ids, or a graph for all its nodes.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_targets)
            In the units of y, and flat if y had one column.
        """
        values = self._expected(X) * self._scale + self._mean
        return values[:, 0] if values.shape[1] == 1 else values
