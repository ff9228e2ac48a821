"""Learn from hidden edges how to weigh the evidence on a pair."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from sklearn.neural_network import MLPClassifier

from .._utils.threads import in_threads, progress
from ..graph import Graph
from ..linalg import entry_rows, reciprocal
from ..storage.format import stored_as
from .evidence import Evidence
from .paths import kept
from .shortlist import Shortlist

_MOST_SOURCES, _WRONG_PER_SOURCE = 30_000, 12
_UNITS, _BATCH, _STEPS, _MOST_EPOCHS = 32, 512, 6000, 40


class Examples(NamedTuple):
    """Pairs, whether each is a hidden edge, and how many pairs it stands for."""

    features: np.ndarray
    hidden: np.ndarray
    weights: np.ndarray


def examples(
    evidence: Evidence, train: Graph, whole: Graph, rng: np.random.Generator
) -> list[Examples]:
    """Describe the edges that `train` lacks, and a sample of their competitors."""
    answers = (whole.adjacency - train.adjacency).sign()
    n_answers = np.diff(answers.indptr)
    sources = np.sort(rng.permutation(np.flatnonzero(n_answers))[:_MOST_SOURCES])
    shortlist = Shortlist(evidence, train, whole, k=1)

    def describe(job: tuple[slice, np.random.Generator]) -> Examples:
        asking, rng = sources[job[0]], job[1]
        pairs = shortlist(asking)
        rows = entry_rows(pairs)
        hidden = answers[asking[rows], pairs.indices] > 0 if pairs.nnz else rows > 0
        # The likelier a wrong target looks, the more there is to learn from it.
        wanted = _WRONG_PER_SOURCE * np.sqrt(n_answers[asking])
        chances = pairs.data * (wanted * reciprocal(pairs.sum(axis=1)))[rows]
        chances = np.where(hidden, 1, np.minimum(chances, 1))
        drawn = rng.random(pairs.nnz) < chances
        # Recall is a mean over nodes, so one with many hidden edges must not dominate.
        weights = np.where(hidden, 1, 0.25) / chances / np.sqrt(n_answers[asking[rows]])
        features = evidence.features(asking, kept(pairs, drawn))
        return Examples(features, hidden[drawn], weights[drawn])

    parts = shortlist.blocks(sources)
    return in_threads(describe, zip(parts, rng.spawn(len(parts)), strict=True))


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

    @classmethod
    def trained(cls, parts: list[Examples], rng: np.random.Generator) -> Self:
        """Train scikit-learn's perceptron, and average its later epochs."""
        X, y, weights = map(np.concatenate, zip(*parts, strict=True))
        low, high = X.min(axis=0), X.max(axis=0)
        mean, scale = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float) + 1e-2
        X -= mean
        X /= scale
        weights = (weights / weights.mean()).astype(np.float32)
        network = MLPClassifier(
            (_UNITS,),
            alpha=0.01,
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
        first, biases = first / scale[:, None], biases - mean / scale @ first
        return cls(
            low, high, *(a.astype(np.float32) for a in (first, biases, output[:, 0]))
        )

    def __call__(self, features: np.ndarray) -> np.ndarray:
        units = np.clip(features, self.low, self.high) @ self.weights + self.biases
        return np.maximum(units, 0, out=units) @ self.output
