"""A classifier of nodes that decides for itself what to rely on."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import f1_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import Model, with_parameters
from .._utils.parameters import as_seed
from .._utils.threads import blocks, in_threads, running
from ..graph import Graph
from ..nodes.attribute_embedding import AttributeEmbedding, UniformAttributesError
from ..nodes.attributes.features import AttributeFeatures
from ..nodes.node2vec import Node2Vec
from ..nodes.role_embedding import RoleEmbedding
from .neighbor_labels import NeighborLabels, extending
from .propagation import Propagation
from .stacking import Features, Stack
from .targets import in_order_of, node_ids, read_targets, required_graph

# The models train on a sample of at most this many nodes, or label columns in all.
# The label columns themselves always hold every label.
_MAX_NODES, _MAX_CELLS = 20_000, 10_000_000
# Trees get each attribute if there are this few, and otherwise some main axes.
_FEW_ATTRIBUTES, _N_AXES = 64, 16


@with_parameters
class NodeClassifier(ClassifierMixin, Model):
    """Predict the labels of nodes from those that are known, with no tuning.

    Models learn from each node's community (`Node2Vec`, or `Metapath2Vec` if there are
    several relations), its role (`RoleEmbedding`), the labels around it
    (`NeighborLabels`) and any attributes (`AttributeEmbedding`). Cross-validation on
    the given labels decides how far each is trusted.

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
        The share in the predictions of "communities", "roles", "labels", "attributes",
        and, from 200 labelled nodes, of "combined": the models that see all of them.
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
        ids = node_ids(X, graph)
        way_out = "Every labelled node must be in the graph, if only as a lone node."
        rows = graph.index.require(ids, way_out)
        targets = read_targets(y := in_order_of(X, y, graph), len(ids), "classes")
        if len(targets.names) < 2:
            raise ValueError("y has only one class. Label some nodes of another.")
        shared = {"graph": graph, "n_jobs": self.n_jobs, "random_state": seed}
        self._labels = NeighborLabels(**shared).set_output(transform="default")
        self._labels.fit(X, y)  # first, as it refuses too many classes
        self._embedders = _embedders(memory=self.memory, verbose=self.verbose, **shared)
        self.classes_ = targets.names

        # A node that is in the sample twice would never be held out.
        rng = np.random.default_rng(seed)
        sample = rng.permutation(np.unique(rows, return_index=True)[1])
        sample = sample[: min(_MAX_NODES, self._nodes_per_block())]
        Y, exclusive = targets.table[sample].toarray(), targets.kind == "classes"
        self._always_labelled = bool(Y.any(axis=1).all())
        with running(self.n_jobs):
            self._own = None
            if "attributes" in self._embedders:
                self._own = AttributeFeatures.fit(graph, _N_AXES, _FEW_ATTRIBUTES, rng)
            self._keep_graph(graph)
            features = self._features(ids[sample])
            self._stack, held_out, self.weights_ = Stack.fit(
                features, Y, exclusive, seed
            )
        chosen = self._chosen(held_out)
        self.cv_score_ = float(f1_score(Y, chosen, average="micro", zero_division=0))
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
        ids = node_ids(X, self.graph_)
        self.graph_.index.require(ids, "Add new nodes with extend().")
        chances = np.empty((len(ids), len(self.classes_)))

        def fill(part: slice) -> None:
            chances[part] = self._stack.predict_proba(self._features(ids[part]))

        with running(self.n_jobs):
            in_threads(fill, blocks(len(ids), min(4096, self._nodes_per_block())))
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
        if self._stack.exclusive:
            return self.classes_[chances.argmax(axis=1)]
        return self._chosen(chances)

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
        check_is_fitted(self)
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
        first, *others = self._embedders.values()
        with extending, running(self.n_jobs):
            grown = first.extend(graph).graph_
            for transformer in [*others, self._labels]:
                transformer.extend(grown)
            self._keep_graph(grown)
        return self

    def _keep_graph(self, graph: Graph) -> None:
        self._others = _attribute_means(graph, self._own)
        self.graph_ = graph

    def _features(self, ids: np.ndarray) -> Features:
        tables = {k: m.transform(ids) for k, m in self._embedders.items()}
        labels = self._labels.transform(ids)
        labels = labels.reshape(len(ids), -1, len(self.classes_) + 1)
        return Features(tables, labels, self._others[self.graph_.index.find(ids)])

    def _nodes_per_block(self) -> int:
        return max(500, _MAX_CELLS // self._labels.transform([]).shape[1])

    def _chosen(self, chances: np.ndarray) -> np.ndarray:
        chosen = (chances > 0.5).astype(int)
        if self._always_labelled:
            chosen[np.arange(len(chosen)), chances.argmax(axis=1)] = 1
        return chosen

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.one_d_array = True
        return tags


def _embedders(graph: Graph, **shared: Any) -> dict[str, Any]:
    """Fit the embedders, those that take attributes in `extend` first."""
    embedders = {}

    def fitted(method: type, **own: Any) -> Any:
        return (
            method(graph=graph, **own, **shared).set_output(transform="default").fit()
        )

    if any(len(block.rows) for block in graph.attributes):
        with suppress(UniformAttributesError):
            embedders["attributes"] = fitted(AttributeEmbedding)
    return embedders | {"communities": fitted(Node2Vec), "roles": fitted(RoleEmbedding)}


def _attribute_means(graph: Graph, own: AttributeFeatures | None) -> np.ndarray:
    """Return each node's attributes, and their means one and two steps away."""
    if own is None:
        return np.empty((len(graph), 0), np.float32)
    # How much a node has, such as the length of its text, which those columns lose.
    counts = np.zeros((len(graph), 1), np.float32)
    for block in graph.attributes:
        counts[block.rows, 0] = (block.values != 0).sum(axis=1)
    table = np.hstack([own.transform(graph), np.log1p(counts)])
    return np.hstack([table, *Propagation(graph.adjacency, graph.directed).near(table)])
