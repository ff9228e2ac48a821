"""The second level: trees and small networks, which learn how the sources interact.

All constants here were tuned on the graphs of benchmarks/suites/labels.py.
"""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .._utils.storage import stored_as
from .._utils.threads import thread_count
from .sources import Features
from .vote import Vote, best_weights, weighted_sum

#: With more classes, the trees and the inputs grow too large.
MAX_CLASSES = 100
_N_FOLDS, _NODES_PER_CLUSTER, _MAX_CLUSTERS = 4, 20, 300
_N_ROLE_COLUMNS, _N_COMMUNITY_COLUMNS = 8, 16
# The mean and the precision of the weights of the vote, the trees and the networks.
_PRIORS = [(1.0, 16.0), (0.0, 16.0), (0.0, 16.0)]


@stored_as("label_stack")
@dataclass(frozen=True)
class Stack:
    """Extra trees and a network for each fold, weighed against the first level."""

    models: list[tuple[Any, Any]]
    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        features: Features,
        vote: Vote,
        logits: np.ndarray,
        Y: np.ndarray,
        seed: int,
    ) -> tuple[Self, np.ndarray]:
        """Return the stack and its out-of-fold logits, given those of the vote."""
        for_trees, for_networks = _inputs(features, vote.chances(logits))
        models, held_out = [], np.empty((2, *Y.shape))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # scikit-learn turns Ctrl-C into this warning, and we would train on.
            warnings.filterwarnings("error", "Training interrupted")
            for fold_seed, (train, test) in enumerate(_folds(features, seed), seed):
                trees = _trees(for_trees[train], Y[train], fold_seed)
                network = _network(for_networks[train], Y[train], fold_seed)
                held_out[0, test] = trees.predict(for_trees[test])
                held_out[1, test] = network.predict_proba(for_networks[test])
                models.append((trees, network))
        scores = [logits, *_as_logits(held_out, vote)]
        weights = best_weights(scores, _PRIORS, Y, vote.exclusive)
        return cls(models, weights), weighted_sum(scores, weights)

    def logits(self, features: Features, vote: Vote, logits: np.ndarray) -> np.ndarray:
        """Return improved logits for each node and class, given those of the vote."""
        for_trees, for_networks = _inputs(features, vote.chances(logits))
        folds = [
            (t.predict(for_trees), n.predict_proba(for_networks))
            for t, n in self.models
        ]
        scores = [logits, *_as_logits(np.mean(folds, axis=0), vote)]
        return weighted_sum(scores, self.weights)


def _inputs(features: Features, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns for the trees, and those for the networks.

    Given the vote, trees add less to it. Given communities, networks overfit.
    """
    labels, tables = features.labels.reshape(len(chances), -1), features.embeddings
    shared = [labels, features.means, tables["RoleEmbedding"][:, :_N_ROLE_COLUMNS]]
    places = tables["Node2Vec"][:, :_N_COMMUNITY_COLUMNS]
    return np.hstack([*shared, places]), np.hstack([*shared, chances], dtype=np.float32)


def _as_logits(chances: np.ndarray, vote: Vote) -> np.ndarray:
    return vote.link(0.98 * chances + 0.02 * vote.frequency)  # a tree may say 0 or 1


def _folds(features: Features, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Split the nodes so that those which lie close together share a fold.

    The labels around close nodes differ only by their own. A model that has trained on
    some of them can thus work out the labels of the others, but of no new node.
    """
    from sklearn.cluster import KMeans  # slow to import, as are the two below

    places = features.embeddings["Node2Vec"]
    noise = np.random.default_rng(seed).normal(
        0, 1e-4, places.shape
    )  # parts equal rows
    n_clusters = min(len(places) // _NODES_PER_CLUSTER, _MAX_CLUSTERS)
    clusters = KMeans(
        n_clusters, init="random", n_init=1, max_iter=5, random_state=seed
    )
    groups = clusters.fit_predict(places + noise)
    return list(GroupKFold(_N_FOLDS).split(places, groups=groups))


def _trees(X: np.ndarray, Y: np.ndarray, seed: int) -> Any:
    from sklearn.ensemble import ExtraTreesRegressor

    trees = ExtraTreesRegressor(
        n_estimators=int(np.clip(2_000_000 // Y.size, 10, 30)),
        max_features=min(X.shape[1] // 3, 20),
        min_samples_leaf=max(4, Y.size // 75_000),  # a leaf stores every class
        n_jobs=thread_count(),
        random_state=seed,
    )
    return trees.fit(X, Y).set_params(n_jobs=None)  # predictions have our own threads


def _network(X: np.ndarray, Y: np.ndarray, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        hidden_layer_sizes=[64],
        activation="tanh",
        alpha=min(6_000 / len(X), 2),
        batch_size=min(len(X), 400),
        learning_rate_init=0.01,
        max_iter=int(np.clip(130_000 // len(X), 8, 40)),
        random_state=seed,
    )
    model = make_pipeline(StandardScaler(), network)
    return model.set_output(transform="default").fit(X, Y)
