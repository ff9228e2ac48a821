"""A small network that learns to tell the right candidates from the wrong ones.

It sees only rows of features, and knows nothing of graphs.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from .._utils.storage import stored_as
from .._utils.threads import blocks, progress
from ..linalg.dense import gram

_N_UNITS, _BATCH_SIZE = 64, 512
#: Training stops after so many passes over the examples, or so many batches.
_MAX_EPOCHS, _MAX_STEPS = 12, 3000
_LEARNING_RATE, _L2_PENALTY = 0.01, 5e-5
_ROWS_IN_CACHE = 1024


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
    #: The weight of the caller's fixed rule, which steadies a network of few examples.
    rule_weight: float

    @classmethod
    def fit(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        """Learn to score highly the rows of float32 X where y is true. Overwrites X."""
        low, high = X.min(axis=0), X.max(axis=0)
        mean = X.mean(axis=0, dtype=float).astype(X.dtype)
        X -= mean
        scale = np.sqrt(gram(X, X).diagonal() / len(X)).astype(X.dtype) + 1e-2
        X /= scale
        weights, biases, output = _train_network(X, y, sample_weight, rng)

        # The first layer takes over the standardization.
        weights = weights / scale[:, None]
        biases = biases - mean @ weights
        # The more right examples the network has seen, the less it needs the rule.
        rule_weight = 1000 / (2000 + int(y.sum()))
        return cls(low, high, weights, biases, output, rule_weight)

    def scores(self, X: np.ndarray, rule: np.ndarray) -> np.ndarray:
        """Return the score of each row of features, given its score by a fixed rule."""
        scores = self.rule_weight * rule
        for block in blocks(len(X), _ROWS_IN_CACHE):
            units = np.clip(X[block], self.low, self.high) @ self.weights
            units += self.biases
            scores[block] += np.maximum(units, 0, out=units) @ self.output
        return scores


def _train_network(
    X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Lower the log loss by Adam. Return the weights, the biases and the output.

    scikit-learn's `MLPClassifier` takes four times as long to rank as well, and it
    swallows a Ctrl-C.
    """
    n_features = X.shape[1]
    weights = rng.normal(
        0, np.sqrt(2 / (n_features + _N_UNITS)), (n_features, _N_UNITS)
    )
    output = rng.normal(0, np.sqrt(2 / _N_UNITS), _N_UNITS)
    start = weights, np.zeros(_N_UNITS), output, np.zeros(1)
    parameters = [array.astype(np.float32) for array in start]
    means = [np.zeros_like(array) for array in parameters]
    squares = [np.zeros_like(array) for array in parameters]

    order = np.concatenate([rng.permutation(len(y)) for _ in range(_MAX_EPOCHS)])
    batches = blocks(len(order), _BATCH_SIZE)[:_MAX_STEPS]
    with progress("Ranker", len(batches), "batch") as bar:
        for step, batch in enumerate(batches, 1):
            rows = order[batch]
            examples = X.take(rows, axis=0), y[rows], sample_weight[rows]
            gradients = _gradients(parameters, *examples)
            # The rate falls to zero, so that the last batches add no noise.
            rate = _LEARNING_RATE * (1 - step / len(batches))
            # Adam corrects for averages that started at zero.
            rate *= (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for i, gradient in enumerate(gradients):
                means[i] = 0.9 * means[i] + 0.1 * gradient
                squares[i] = 0.999 * squares[i] + 0.001 * gradient**2
                parameters[i] -= rate * means[i] / (np.sqrt(squares[i]) + 1e-8)
            bar.update()
    return parameters[:3]  # The intercept changes no ranking.


def _gradients(
    parameters: list[np.ndarray],
    X: np.ndarray,
    y: np.ndarray,
    sample_weight: np.ndarray,
) -> list[np.ndarray]:
    """Return the gradient of a batch's mean loss by each of the parameters."""
    weights, biases, output, intercept = parameters
    units = np.maximum(X @ weights + biases, 0)
    errors = expit(units @ output + intercept) - y
    errors *= sample_weight / sample_weight.sum()
    active = (units > 0).astype(np.float32)
    return [
        (X.T * errors) @ active * output + _L2_PENALTY * weights,
        errors @ active * output,
        errors @ units + _L2_PENALTY * output,
        errors.sum(keepdims=True),
    ]
