"""A small network that weighs the evidence on a pair."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.neural_network import MLPClassifier

from ..._utils.storage import stored_as
from ..._utils.threads import progress

_UNITS, _BATCH, _STEPS, _MOST_EPOCHS = 32, 512, 4000, 20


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
        """Train scikit-learn's perceptron, and average its later epochs. X is spent."""
        low, high = X.min(axis=0), X.max(axis=0)
        mean, scale = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float) + 1e-2
        X -= mean
        X /= scale
        weights = (weights / weights.mean()).astype(np.float32)
        network = MLPClassifier(
            (_UNITS,),
            alpha=0.05,
            batch_size=min(_BATCH, len(y)),
            learning_rate_init=0.004,
            random_state=np.random.RandomState(rng.integers(2**32)),
        )
        n_epochs, history = np.clip(_STEPS * _BATCH // len(y), 4, _MOST_EPOCHS), []
        with progress("Ranker", n_epochs, "epoch") as bar:
            for _ in range(n_epochs):
                network.partial_fit(X, y, classes=[False, True], sample_weight=weights)
                history.append([a.copy() for a in network.coefs_ + network.intercepts_])
                bar.update()
        first, output, biases, _ = (
            np.mean(each, axis=0)
            for each in zip(*history[n_epochs // 2 :], strict=True)
        )
        # The first layer takes over the standardization.
        first, biases = first / scale[:, None], biases - mean / scale @ first
        first, biases = first.astype(np.float32), biases.astype(np.float32)
        return cls(low, high, first, biases, output[:, 0], 1000 / (2000 + int(y.sum())))

    def __call__(self, features: np.ndarray, rule: np.ndarray) -> np.ndarray:
        units = np.clip(features, self.low, self.high) @ self.weights + self.biases
        return np.maximum(units, 0, out=units) @ self.output + self.rule_weight * rule
