"""A classifier of nodes that decides for itself what to rely on."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import f1_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.parameters import as_seed
from .._utils.threads import blocks, in_threads, running
from ..graph import Graph
from .neighbor_labels import NeighborLabels, extending
from .sources import Sources
from .stacking import MAX_CLASSES, Stack
from .targets import in_order_of, node_ids, read_targets, required_graph
from .vote import FEW_LABELS, Vote

# The models train on at most this many nodes, and on fewer if those would have more
# label columns in all. The columns themselves always hold every label.
_MAX_NODES, _MAX_CELLS = 20_000, 10_000_000
_MIN_PER_CLASS, _N_UNLABELLED, _NODES_PER_BLOCK = 20, 2_000, 2_048


@with_parameters
class NodeClassifier(ConventionsMixin, ClassifierMixin, BaseEstimator):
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
        several labels their Micro-F1. It is a little high if labels are few.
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

    graph: Any = None
    n_jobs: int | None = None
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the labelled nodes and the whole graph.

        Parameters
        ----------
        X : array-like of shape (n_samples,)
            The ids of the labelled nodes.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a matrix of 0 and 1 for several labels. A Series or DataFrame
            that is indexed by id is matched to X by its index.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._check_parameters()
        graph, seed = required_graph(self), as_seed(self.random_state) % 2**31
        way_out = "Every labelled node must be in the graph, if only as a lone node."
        rows = graph.index.require(node_ids(X, graph), way_out)
        kind, classes, Y = read_targets(in_order_of(X, y, graph), len(rows), "classes")
        if len(classes) < 2 or len(np.unique(rows)) < 2:
            raise ValueError("y has only one class or one node. Label some more.")
        labels = NeighborLabels(graph=graph, n_jobs=self.n_jobs, random_state=seed)
        labels.set_output(transform="default").fit(X, y)
        rng, width = np.random.default_rng(seed), len(labels.get_feature_names_out())
        sample = _sample(rows, Y, np.clip(_MAX_CELLS // width, 500, _MAX_NODES), rng)
        train, Y = rows[sample], Y[sample].toarray()

        with running(self.n_jobs):
            sources = Sources.fit(labels, memory=self.memory, verbose=self.verbose)
            features = sources.features(train)
            vote, held_out, shares = Vote.fit(features, Y, kind == "classes", seed)
            stack = None
            if len(Y) >= FEW_LABELS and len(classes) <= MAX_CLASSES:
                stack, held_out = Stack.fit(features, vote, held_out, Y, seed)
            elif len(Y) < FEW_LABELS and vote.exclusive:
                unlabelled = rng.permutation(_peers(graph, rows))[:_N_UNLABELLED]
                vote.self_train(sources.features(np.append(train, unlabelled)), Y)

        self._sources, self._vote, self._stack = sources, vote, stack
        self._never_empty = Y.any(axis=1).all()
        self.classes_, self.weights_ = classes, shares
        chosen = self._indicators(vote.chances(held_out))
        self.cv_score_ = f1_score(Y, chosen, average="micro", zero_division=0)
        self._keep_columns(X, 1)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate how likely each class is.

        A labelled node is predicted from the other labels, as any node is.

        Parameters
        ----------
        X : array-like of shape (n_samples,), or a graph
            Node ids, or a graph for all its nodes.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`. Rows sum to one, unless y was a matrix.
        """
        check_is_fitted(self)
        sources = self._sources
        ids = node_ids(X, sources.graph)
        rows = sources.graph.index.require(ids, "Add new nodes with extend().")
        chances = np.empty((len(rows), len(self.classes_)))

        def fill(part: slice) -> None:
            features = sources.features(rows[part])
            logits = self._vote.logits(features)
            if self._stack is not None:
                logits = self._stack.logits(features, self._vote, logits)
            chances[part] = self._vote.chances(logits)

        with running(self.n_jobs):
            in_threads(fill, blocks(len(rows), _NODES_PER_BLOCK))
        return chances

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
        chances = self.predict_proba(X)
        if self._vote.exclusive:
            return self.classes_[chances.argmax(axis=1)]
        return self._indicators(chances)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of nodes whose prediction is right.

        Parameters
        ----------
        X, y : array-like
            As for `fit`.
        sample_weight : array-like of shape (n_samples,), optional
            In the order of X.

        Returns
        -------
        float
            The accuracy. With several labels, all of a node's must be right.
        """
        return super().score(X, in_order_of(X, y, self.graph_), sample_weight)

    def extend(self, graph: Any) -> Self:
        """Add nodes and edges to predict for, without training again.

        This takes a few passes over the whole graph, so add many nodes in one call.

        Parameters
        ----------
        graph : graph, or array-like of shape (n_edges, 2)
            The new edges, or the whole grown graph. If the graph has attributes, also a
            DataFrame of those of new nodes, indexed by id.

        Returns
        -------
        self
            This classifier.
        """
        check_is_fitted(self)
        with extending, running(self.n_jobs):
            self._sources = self._sources.extended(graph)
        return self

    @property
    def graph_(self) -> Graph:
        """The graph, with all that `extend` has added."""
        check_is_fitted(self)
        return self._sources.graph

    def _indicators(self, chances: np.ndarray) -> np.ndarray:
        chosen = (chances > 0.5).astype(int)
        if self._never_empty:
            chosen[np.arange(len(chosen)), chances.argmax(axis=1)] = 1
        return chosen

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.one_d_array = True
        return tags


def _sample(
    rows: np.ndarray, Y: sparse.csr_array, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the places of up to `size` distinct nodes, sparing the rare classes."""
    # A node that is in the sample twice would never be held out.
    places = np.unique(rows, return_index=True)[1]
    expected = Y.sum(axis=0).clip(1) * size / len(places)
    odds = np.maximum(Y[places] @ (_MIN_PER_CLASS / expected), 1)
    drawn = np.argsort(rng.random(len(places)) / odds)[:size]
    return rng.permutation(places[drawn])


def _peers(graph: Graph, rows: np.ndarray) -> np.ndarray:
    """Return the other nodes that have the types of those in `rows`."""
    types = np.zeros(len(graph)) if graph.type_codes is None else graph.type_codes
    return np.setdiff1d(np.flatnonzero(np.isin(types, types[rows])), rows)
