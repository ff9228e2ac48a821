"""What the classifier and the regressor of nodes share: they learn in the same way."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.parameters import as_seed
from .._utils.threads import blocks, in_threads, running
from ..graph import Graph, by_position
from ..inputs import EdgeSchema
from .neighbor_labels import NeighborLabels, extend_lock
from .sources import Sources
from .stacking import MAX_CLASSES, MIN_NUMBERS, Stack
from .targets import Targets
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
class NodePredictor(ConventionsMixin):
    """Learns a table with a column for each class or amount, from all the sources.

    It comes before scikit-learn's mixin for a classifier or a regressor.
    """

    graph: Any = None
    n_jobs: int | None = None
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    def _learn(self, graph: Graph, X: Any, y: Any, targets: Targets) -> np.ndarray:
        """Fit all models to the targets, as read from X and y.

        Return the true values of the nodes whose predictions are in `_held_out`.
        """
        seed = as_seed(self.random_state) % 2**31  # scikit-learn takes no large seeds
        rng = np.random.default_rng(seed)

        with running(self.n_jobs):
            # Describe every node by the labels around it, and by several embeddings.
            options = {"memory": self.memory, "verbose": self.verbose}
            sources = Sources.fit(
                graph, X, y, targets.kind, seed, self.n_jobs, **options
            )
            rows, Y = _training_sample(targets, sources.labels, rng)
            features = sources.features(rows)

            # The sources vote. Many labels can train a second level on top of that,
            # whereas few are helped by guessing the classes of other nodes.
            vote, held_out, shares = fit_vote(features, Y, targets.kind)
            stack = None
            enough = MIN_NUMBERS if targets.kind == "numbers" else FEW_LABELS
            if len(Y) >= enough and Y.shape[1] <= MAX_CLASSES:
                stack, held_out = Stack.fit(features, vote, held_out, Y, seed)
            elif len(Y) < FEW_LABELS and vote.exclusive:
                unlabelled = _unlabelled_sample(graph, rows, rng)
                features = sources.features(np.append(rows, unlabelled))
                vote = vote.self_trained(features, Y)

        self._sources, self._vote, self._stack = sources, vote, stack
        # The models have seen the labels of these rows, so `_expected` gives them their
        # held-out predictions instead.
        self._trained_rows, self._held_out = rows, vote.to_probabilities(held_out)
        self.weights_ = shares
        return Y

    def _expected(self, X: Any) -> np.ndarray:
        """Return each node's expected row of the table: probabilities, or amounts."""
        check_is_fitted(self)
        sources = self._sources
        ids = EdgeSchema.of(sources.graph).ids(X)
        rows = sources.graph.index.require(ids, "Add new nodes with extend().")
        expected = np.empty((len(rows), len(sources.labels.classes_)))

        def fill(part: slice) -> None:
            features = sources.features(rows[part])
            logits = self._vote.logits(features)
            if self._stack is not None:
                logits = self._stack.logits(features, self._vote, logits)
            expected[part] = self._vote.to_probabilities(logits)

        with running(self.n_jobs):
            in_threads(fill, blocks(len(rows), _NODES_PER_BLOCK))
        places = pd.Index(self._trained_rows).get_indexer(rows)
        trained = places >= 0
        expected[trained] = self._held_out[places[trained]]
        return expected

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compare the predictions for X with y.

        Parameters
        ----------
        X, y : array-like
            As for `fit`.
        sample_weight : array-like of shape (n_samples,), optional
            In the order of X.

        Returns
        -------
        float
            For classes the accuracy; with several labels, all of a node's must be
            right. For numbers R², averaged over the targets.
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
            This model.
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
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
    draws = rng.random(n_nodes)
    if targets.kind != "numbers":
        expected = Y.sum(axis=0).clip(1) * size / n_nodes
        draws /= np.maximum(Y @ (_MIN_PER_CLASS / expected), 1)
    sample = rng.permutation(np.argsort(draws)[:size])
    return targets.rows[sample], Y[sample].toarray()


def _unlabelled_sample(
    graph: Graph, labelled: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the rows of some other nodes that have the types of the labelled ones."""
    types = np.zeros(len(graph)) if graph.type_codes is None else graph.type_codes
    peers = np.flatnonzero(np.isin(types, types[labelled]))
    return rng.permutation(np.setdiff1d(peers, labelled))[:_N_GUESSES]
