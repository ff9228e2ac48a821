"""A classifier of nodes that decides for itself what to rely on."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.parameters import as_seed
from .._utils.threads import blocks, in_threads, running
from ..graph import Graph, by_position
from ..inputs import EdgeSchema
from .neighbor_labels import NeighborLabels, extend_lock
from .sources import Sources
from .stacking import MAX_CLASSES, Stack
from .targets import Targets, read_targets, required_graph
from .vote import FEW_LABELS, fit_vote

# The models train on a sample of the labelled nodes, which is smaller if the columns of
# NeighborLabels would have too many cells. Those columns always hold every label.
_MIN_SAMPLE, _MAX_SAMPLE, _MAX_CELLS = 500, 20_000, 10_000_000
#: The sample holds about this many nodes of a rare class, or all that there are.
_MIN_PER_CLASS = 20
#: Self-training guesses the classes of this many nodes.
_N_GUESSES = 2_000
_NODES_PER_BLOCK = 512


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
        seed = as_seed(self.random_state) % 2**31  # scikit-learn takes no large seeds
        rng = np.random.default_rng(seed)

        targets = read_targets(X, y, graph, "classes")
        if min(targets.table.shape) < 2:
            raise ValueError("y has only one class or one node. Label some more.")
        exclusive = targets.kind == "classes"  # or else a node may have several labels

        with running(self.n_jobs):
            # Describe every node by the labels around it, and by several embeddings.
            sources = Sources.fit(
                graph, X, y, seed, self.n_jobs, memory=self.memory, verbose=self.verbose
            )
            rows, Y = _training_sample(targets, sources.labels, rng)
            features = sources.features(rows)

            # The sources vote. Many labels can train a second level on top of that,
            # whereas few are helped by guessing the classes of other nodes.
            vote, held_out, shares = fit_vote(features, Y, exclusive)
            stack = None
            if len(Y) >= FEW_LABELS and Y.shape[1] <= MAX_CLASSES:
                stack, held_out = Stack.fit(features, vote, held_out, Y, seed)
            elif len(Y) < FEW_LABELS and exclusive:
                unlabelled = _unlabelled_sample(graph, rows, rng)
                features = sources.features(np.append(rows, unlabelled))
                vote = vote.self_trained(features, Y)

        with all_or_nothing(self):
            self._sources, self._vote, self._stack = sources, vote, stack
            # The models have seen the labels of these rows, so `predict_proba` gives
            # them their held-out probabilities instead.
            self._trained_rows, self._held_out = rows, vote.to_probabilities(held_out)
            # If every node has a label, `predict` gives each at least its likeliest.
            self._never_empty = bool(Y.any(axis=1).all())
            self.classes_, self.weights_ = targets.names, shares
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
        check_is_fitted(self)
        sources = self._sources
        ids = EdgeSchema.of(sources.graph).ids(X)
        rows = sources.graph.index.require(ids, "Add new nodes with extend().")
        probabilities = np.empty((len(rows), len(self.classes_)))

        def fill(part: slice) -> None:
            features = sources.features(rows[part])
            logits = self._vote.logits(features)
            if self._stack is not None:
                logits = self._stack.logits(features, self._vote, logits)
            probabilities[part] = self._vote.to_probabilities(logits)

        with running(self.n_jobs):
            in_threads(fill, blocks(len(rows), _NODES_PER_BLOCK))
        places = pd.Index(self._trained_rows).get_indexer(rows)
        trained = places >= 0
        probabilities[trained] = self._held_out[places[trained]]
        return probabilities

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
        ids = EdgeSchema.of(self.graph_).ids(X)
        sample_weight = by_position(sample_weight, X, ids, "sample_weight")
        return super().score(X, by_position(y, X, ids), sample_weight)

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
        with extend_lock, running(self.n_jobs):
            self._sources = self._sources.extended(graph)
        return self

    @property
    def graph_(self) -> Graph:
        """The graph, with all that `extend` has added."""
        check_is_fitted(self)
        return self._sources.graph

    def _indicators(self, probabilities: np.ndarray) -> np.ndarray:
        """Mark the likely labels with 1, and the likeliest if every node had one."""
        chosen = (probabilities > 0.5).astype(int)
        if self._never_empty:
            chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = 1
        return chosen

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.one_d_array = True
        return tags


def _training_sample(
    targets: Targets, labels: NeighborLabels, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of some or all labelled nodes, shuffled, and their table Y."""
    Y, n_nodes = targets.table, len(targets.rows)
    n_columns = len(labels.get_feature_names_out())
    size = np.clip(_MAX_CELLS // n_columns, _MIN_SAMPLE, _MAX_SAMPLE)
    # Each node draws a number, and the lowest are taken. If a plain sample would hold
    # too few of its class, the number is divided by how many times too few.
    expected = Y.sum(axis=0).clip(1) * size / n_nodes
    shortfall = np.maximum(Y @ (_MIN_PER_CLASS / expected), 1)
    draws = rng.random(n_nodes) / shortfall
    sample = rng.permutation(np.argsort(draws)[:size])
    return targets.rows[sample], Y[sample].toarray()


def _unlabelled_sample(
    graph: Graph, labelled: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the rows of some other nodes that have the types of the labelled ones."""
    types = np.zeros(len(graph)) if graph.type_codes is None else graph.type_codes
    peers = np.flatnonzero(np.isin(types, types[labelled]))
    return rng.permutation(np.setdiff1d(peers, labelled))[:_N_GUESSES]


def _micro_f1(Y: np.ndarray, chosen: np.ndarray) -> float:
    """Return the Micro-F1, which is the accuracy if each node has one class.

    Unlike scikit-learn's, it takes the averaged labels of repeated ids.
    """
    return float(2 * (Y * chosen).sum() / max(Y.sum() + chosen.sum(), 1))
