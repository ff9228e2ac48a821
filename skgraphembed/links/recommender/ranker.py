"""A small network that weighs the evidence on a pair."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.neural_network import MLPClassifier

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, progress
from ...linalg.dense import gram

_MOST_NETWORKS, _ROWS_IN_CACHE = 2, 1024
#: On the benchmarks' graphs, half or twice of any of these gave about the same recall.
_UNITS, _BATCH, _EXAMPLES_SEEN, _MOST_EPOCHS = 64, 1024, 1_800_000, 20


@stored_as("link_ranker")
@dataclass(frozen=True)
class Ranker:
    """A trained network of one hidden layer, as plain arrays."""

    #: The range of each feature in training. Beyond it the network knows nothing.
    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    output: np.ndarray
    #: The weight of the fixed rule, which steadies a network that saw few examples.
    rule_weight: float

    @classmethod
    def trained(
        cls, X: np.ndarray, y: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Train scikit-learn's perceptron, or with few examples two. Overwrites X."""
        low, high = X.min(axis=0), X.max(axis=0)
        X -= (mean := X.mean(axis=0, dtype=float).astype(X.dtype))
        X /= (scale := np.sqrt(gram(X, X).diagonal() / len(X)).astype(X.dtype) + 1e-2)
        weights = (weights / weights.mean()).astype(np.float32)
        n_epochs = np.clip(_EXAMPLES_SEEN // len(y), 4, _MOST_EPOCHS)
        n_networks = np.clip(_EXAMPLES_SEEN // (n_epochs * len(y)), 1, _MOST_NETWORKS)
        networks = [_network(X, y, weights, n_epochs, rng) for _ in range(n_networks)]
        # Side by side, they are one wide network that gives the mean of their scores.
        first, biases, output = map(np.hstack, zip(*networks, strict=True))
        # The first layer takes over the standardization.
        first, biases = first / scale[:, None], biases - mean / scale @ first
        first, biases = first.astype(np.float32), biases.astype(np.float32)
        # A half without examples, falling as they grow: a tenth at 8,000 hidden edges.
        rule_weight = 1000 / (2000 + int(y.sum()))
        return cls(low, high, first, biases, output / int(n_networks), rule_weight)

    def __call__(self, features: np.ndarray, rule: np.ndarray) -> np.ndarray:
        """Return the score of each row of features, given the fixed rule's."""
        scores = self.rule_weight * rule
        for part in blocks(len(features), _ROWS_IN_CACHE):
            units = np.clip(features[part], self.low, self.high) @ self.weights
            units += self.biases
            scores[part] += np.maximum(units, 0, out=units) @ self.output
        return scores


def _network(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_epochs: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a network's weights, biases and output, averaged over its later epochs."""
    network = MLPClassifier(
        (_UNITS,),
        alpha=0.1,
        batch_size=min(_BATCH, len(y)),
        learning_rate_init=0.008,
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    epochs = []
    with progress("Ranker", n_epochs, "epoch") as bar:
        for _ in range(n_epochs):
            network.partial_fit(X, y, classes=[False, True], sample_weight=weights)
            epochs.append([a.copy() for a in network.coefs_ + network.intercepts_])
            bar.update()
    later = zip(*epochs[n_epochs // 2 :], strict=True)
    first, output, biases, _ = (np.mean(each, axis=0) for each in later)
    return first, biases, output[:, 0]
