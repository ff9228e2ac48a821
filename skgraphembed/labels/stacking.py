"""The second level: trees and small networks, which learn how the sources interact.

Their settings were tuned on the labelled graphs of the benchmarks.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, KFold

from .._utils.plain_models import Forest, Network, Ridge
from .._utils.storage import stored_as
from .._utils.threads import thread_count
from .ridges import Folds, fit_ridge
from .sources import Features
from .vote import NumberVote, Vote
from .weights import best_weights, least_squares_weights, weighted_sum

#: With more classes, the trees and the inputs grow too large.
MAX_CLASSES = 100
#: An amount says more than a class, so fewer of them can train this level.
MIN_NUMBERS = 100
_N_FOLDS, _NODES_PER_CLUSTER, _MAX_CLUSTERS = 4, 20, 300
_N_ROLE_COLUMNS, _N_COMMUNITY_COLUMNS = 8, 16
# For the vote, the trees and the networks: at first only the vote is trusted.
_PRIORS = [(1.0, 16.0), (0.0, 16.0), (0.0, 16.0)]
# For amounts, there is also the joint ridge.
_NUMBER_PRIORS = [(1.0, 1.0), (0.0, 1.0), (0.0, 1.0), (0.0, 1.0)]


@stored_as("label_stack")
@dataclass(frozen=True)
class Stack:
    """The mean of each fold's trees and of its network, weighed against the vote."""

    forest: Forest
    networks: list[Network]
    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        features: Features,
        vote: Vote,
        vote_logits: np.ndarray,
        Y: np.ndarray,
        seed: int,
    ) -> tuple["Stack", np.ndarray]:
        """Return the stack and its held-out logits, given those of the vote."""
        tree_inputs, network_inputs = _inputs(features, vote, vote_logits)
        forests, networks = [], []
        by_trees, by_networks = np.empty(Y.shape), np.empty(Y.shape)
        for fold, (train, test) in enumerate(_folds(features, seed)):
            # scikit-learn takes a single column flat, and predicts it so.
            y = Y[train, 0] if Y.shape[1] == 1 else Y[train]
            forest = _fit_forest(tree_inputs[train], y, seed + fold)
            network = _fit_network(network_inputs[train], y, vote, seed + fold)
            by_trees[test] = forest.predict(tree_inputs[test]).reshape(len(test), -1)
            by_networks[test] = _mean_of([network], network_inputs[test], vote)
            forests.append(forest)
            networks.append(network)

        scores = [vote_logits, _logits(by_trees, vote), _logits(by_networks, vote)]
        if isinstance(vote, NumberVote):
            # The embeddings hold no label, so close nodes need not share a fold.
            folds = list(KFold(_N_FOLDS).split(Y))
            ridge, by_ridge = fit_ridge(_joined(features), Y, "joint", folds)
            scores.append(by_ridge)
            weights = least_squares_weights(scores, _NUMBER_PRIORS, Y)
            stack: Stack = NumberStack(
                Forest.mean_of(forests), networks, weights, ridge
            )
        else:
            weights = best_weights(scores, _PRIORS, Y, vote.exclusive)
            stack = cls(Forest.mean_of(forests), networks, weights)
        return stack, weighted_sum(scores, weights)

    def logits(
        self, features: Features, vote: Vote, vote_logits: np.ndarray
    ) -> np.ndarray:
        """Return improved logits for each node and class, given those of the vote."""
        return weighted_sum(self._scores(features, vote, vote_logits), self.weights)

    def _scores(
        self, features: Features, vote: Vote, vote_logits: np.ndarray
    ) -> list[np.ndarray]:
        tree_inputs, network_inputs = _inputs(features, vote, vote_logits)
        by_trees = self.forest.predict(tree_inputs)
        by_networks = _mean_of(self.networks, network_inputs, vote)
        return [vote_logits, _logits(by_trees, vote), _logits(by_networks, vote)]


@stored_as("number_stack")
@dataclass(frozen=True)
class NumberStack(Stack):
    """A stack for amounts, which also has a kernel ridge on all embeddings at once."""

    joint: Ridge

    def _scores(
        self, features: Features, vote: Vote, vote_logits: np.ndarray
    ) -> list[np.ndarray]:
        by_ridge = self.joint.predict(_joined(features))
        return [*super()._scores(features, vote, vote_logits), by_ridge]


def _joined(features: Features) -> np.ndarray:
    return np.hstack(list(features.embeddings.values()))


def _mean_of(networks: list[Network], X: np.ndarray, vote: Vote) -> np.ndarray:
    """Return the mean of the networks' probabilities, or of their amounts."""
    predict = Network.outputs if isinstance(vote, NumberVote) else Network.predict
    return np.mean([predict(network, X) for network in networks], axis=0)


def _inputs(
    features: Features, vote: Vote, vote_logits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns for the trees, and those for the networks.

    The trees do not see the vote, as they would mostly repeat it. The networks do not
    see the communities, on which they would overfit.
    """
    labels = features.labels.reshape(len(vote_logits), -1)
    roles = features.embeddings["RoleEmbedding"][:, :_N_ROLE_COLUMNS]
    communities = features.embeddings["Node2Vec"][:, :_N_COMMUNITY_COLUMNS]
    shared = [labels, features.attribute_means, roles]
    return (
        np.hstack([*shared, communities]),
        np.hstack([*shared, vote.to_probabilities(vote_logits)], dtype=np.float32),
    )


def _logits(probabilities: np.ndarray, vote: Vote) -> np.ndarray:
    """Return logits that are finite even where a model says 0 or 1."""
    return vote.to_logits(0.98 * probabilities + 0.02 * vote.frequency)


def _folds(features: Features, seed: int) -> Folds:
    """Split the nodes so that those which lie close together share a fold.

    The labels around close nodes differ only by their own. A model that has trained on
    some of them can thus work out the labels of the others, but of no new node.
    """
    from sklearn.cluster import KMeans  # slow to import, as are the two models below

    vectors = features.embeddings["Node2Vec"]
    # Without noise, equal vectors could form fewer clusters than there are folds.
    noise = np.random.default_rng(seed).normal(0, 1e-4, vectors.shape)
    n_clusters = min(len(vectors) // _NODES_PER_CLUSTER, _MAX_CLUSTERS)
    kmeans = KMeans(n_clusters, init="random", n_init=1, max_iter=5, random_state=seed)
    clusters = kmeans.fit_predict(vectors + noise)
    return list(GroupKFold(_N_FOLDS).split(vectors, groups=clusters))


def _fit_forest(X: np.ndarray, Y: np.ndarray, seed: int) -> Any:
    from sklearn.ensemble import ExtraTreesRegressor

    # A leaf holds every class, so a large Y gets fewer trees, with fewer leaves.
    forest = ExtraTreesRegressor(
        n_estimators=int(np.clip(2_000_000 // Y.size, 10, 30)),
        min_samples_leaf=max(4, Y.size // 75_000),
        max_features=min(X.shape[1] // 3, 20),
        n_jobs=thread_count(),
        random_state=seed,
    )
    # Threads would add up the trees' predictions in an order that varies.
    return forest.fit(X, Y).set_params(n_jobs=None)


def _fit_network(X: np.ndarray, Y: np.ndarray, vote: Vote, seed: int) -> Network:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    model = MLPRegressor
    if not isinstance(vote, NumberVote):
        # Y has fractions for a node that was given several times, with other labels.
        model, Y = MLPClassifier, Y >= 0.5

    mean, scale = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float)
    scale[scale < 1e-6] = 1  # these columns vary only by rounding
    # More nodes need a lower penalty and fewer passes.
    network = model(
        hidden_layer_sizes=[64],
        activation="tanh",
        alpha=min(6_000 / len(X), 2),
        batch_size=min(len(X), 400),
        learning_rate_init=0.01,
        max_iter=int(np.clip(130_000 // len(X), 8, 40)),
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # scikit-learn turns Ctrl-C into this warning, and we would train on.
        warnings.filterwarnings("error", "Training interrupted")
        network.fit(((X - mean) / scale).astype(np.float32), Y)
    return Network(mean, scale, network.coefs_, network.intercepts_)
