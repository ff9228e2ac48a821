"""The first level: a weighted vote of ridge regressions and of the known labels."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax
from sklearn.model_selection import KFold

from .._utils.plain_models import Ridge
from .._utils.storage import stored_as
from .._utils.threads import in_threads
from .ridges import Folds, fit_ridge, self_trained
from .sources import Features
from .weights import best_weights, least_squares_weights, weighted_sum

#: With fewer labels a second level overfits, and self-training helps instead.
FEW_LABELS = 200
# Few labels get small folds, to train on most of them. Many get large ones: left out
# one at a time, nodes with equal features would differ in score only by their own
# labels, which the second level could learn.
_N_FOLDS, _N_FOLDS_IF_FEW = 4, 10
# Until the labels show otherwise, the kernel ridges and the classes' frequencies have
# a say. Each prior is a weight's mean and precision, tuned on the benchmarks.
_RIDGE_PRIORS = {"kernel": (2.0, 0.2), "linear": (0.0, 1.0)}
_DISTANCE_PRIOR, _FREQUENCY_PRIOR = (0.0, 1.0), (0.5, 1.0)
# For amounts, all voters start with the same small say.
_NUMBER_PRIOR = (0.1, 4.0)

#: A ridge's embedding and its kind, such as ("Node2Vec", "kernel").
RidgeName = tuple[str, str]
#: For each ridge, a row for each node and a column for each class.
Predictions = dict[RidgeName, np.ndarray]


@stored_as("label_vote")
@dataclass(frozen=True)
class Vote:
    """Each voter scores every class, and the weighted scores add up to logits.

    The voters are two ridge regressions for each embedding, the known labels at each
    distance, and the frequencies of the classes.
    """

    #: Whether each node has exactly one class.
    exclusive: bool
    frequency: np.ndarray
    ridges: dict[RidgeName, Ridge]
    weights: np.ndarray

    def logits(self, features: Features) -> np.ndarray:
        """Return the vote for each node and class."""
        predictions = {
            (source, kind): ridge.predict(features.embeddings[source])
            for (source, kind), ridge in self.ridges.items()
        }
        return weighted_sum(self.scores(predictions, features.labels), self.weights)

    def scores(self, predictions: Predictions, labels: np.ndarray) -> list[np.ndarray]:
        """Return each voter's scores: the ridges, each distance, the frequencies."""
        # A rare class's predictions vary less, so the same change in them means more.
        scale = np.cbrt(self.frequency.mean() / self.frequency)
        by_ridges = [scale * table for table in predictions.values()]
        by_distances = list(labels[:, :, :-1].swapaxes(0, 1))
        by_frequency = np.tile(self.to_logits(self.frequency), (len(labels), 1))
        return [*by_ridges, *by_distances, by_frequency]

    def self_trained(self, nodes: Features, Y: np.ndarray) -> Self:
        """Return a vote whose ridges also learn from the classes guessed for `nodes`.

        The first of them have the labels Y. The others show where the classes lie.
        """
        # The frequencies are taken out, or hardly any node would get a rare class.
        guesses = (self.logits(nodes) - self.to_logits(self.frequency)).argmax(axis=1)
        Y = np.vstack([Y, guesses[len(Y) :, None] == np.arange(Y.shape[1])])
        # Half of the mean stays, since the guesses hint at how common a class is.
        Y = Y - Y.mean(axis=0) / 2
        ridges = {
            (source, kind): self_trained(ridge, nodes.embeddings[source], Y)
            for (source, kind), ridge in self.ridges.items()
        }
        return replace(self, ridges=ridges)

    def to_logits(self, probabilities: np.ndarray) -> np.ndarray:
        """Turn probabilities into logits."""
        return np.log(probabilities) if self.exclusive else logit(probabilities)

    def to_probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Turn logits into probabilities."""
        return softmax(logits, axis=1) if self.exclusive else expit(logits)


@stored_as("number_vote")
class NumberVote(Vote):
    """A vote on amounts, in which logits and probabilities are the amounts themselves.

    The `frequency` holds their means, and each has its own column of `weights`.
    """

    def scores(self, predictions: Predictions, labels: np.ndarray) -> list[np.ndarray]:
        """Return each voter's scores: the ridges, each distance, the means."""
        by_distances = labels[:, :, :-1].swapaxes(0, 1)
        by_mean = np.tile(self.frequency, (len(labels), 1))
        return [*predictions.values(), *by_distances, by_mean]

    def to_logits(self, probabilities: np.ndarray) -> np.ndarray:
        """Leave the amounts as they are."""
        return probabilities

    def to_probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Leave the amounts as they are."""
        return logits


def fit_vote(
    features: Features, Y: np.ndarray, target_kind: str
) -> tuple[Vote, np.ndarray, dict[str, float]]:
    """Fit the ridges, and weigh all voters by their scores for held-out nodes.

    The nodes must be in random order. Y has a column for each class or amount, and
    `target_kind` is that of its `Targets`. Return the vote, each node's logits from
    models that did not see its label, and each source's share.
    """
    few_labels = len(Y) < FEW_LABELS
    n_folds = min(len(Y), _N_FOLDS_IF_FEW) if few_labels else _N_FOLDS
    folds = list(KFold(n_folds).split(Y))
    ridges, predictions = _fit_ridges(features, Y, target_kind, folds)
    vote = _weigh(ridges, predictions, features.labels, Y, target_kind)
    scores = vote.scores(predictions, features.labels)
    if few_labels:
        held_out = _nested_logits(features, Y, target_kind, folds)
    else:
        held_out = weighted_sum(scores, vote.weights)
    return vote, held_out, _shares(vote, scores)


def _fit_ridges(
    features: Features, Y: np.ndarray, target_kind: str, folds: Folds
) -> tuple[dict[RidgeName, Ridge], Predictions]:
    """Return the ridges of each embedding, and their held-out predictions."""

    def fit(name: RidgeName) -> tuple[Ridge, np.ndarray]:
        source, kind = name
        return fit_ridge(features.embeddings[source], Y, kind, folds)

    # For amounts, one kernel of all embeddings does better, at the second level.
    kinds = ["linear"] if target_kind == "numbers" else ["kernel", "linear"]
    names = list(product(features.embeddings, kinds))
    ridges, predictions = {}, {}
    for name, result in zip(names, in_threads(fit, names), strict=True):
        ridges[name], predictions[name] = result
    return ridges, predictions


def _weigh(
    ridges: dict[RidgeName, Ridge],
    predictions: Predictions,
    labels: np.ndarray,
    Y: np.ndarray,
    target_kind: str,
) -> Vote:
    """Return the vote whose weights best turn these nodes' scores into Y."""
    if target_kind == "numbers":
        vote = NumberVote(False, Y.mean(axis=0), ridges, weights=np.empty(0))
        scores = vote.scores(predictions, labels)
        weights = least_squares_weights(scores, [_NUMBER_PRIOR] * len(scores), Y)
        return replace(vote, weights=weights)

    exclusive = target_kind == "classes"  # or else a node may have several labels
    # Each outcome is counted once more, so that no frequency is 0 or 1.
    n_outcomes = Y.shape[1] if exclusive else 2
    frequency = (Y.sum(axis=0) + 1) / (len(Y) + n_outcomes)
    unweighted = Vote(exclusive, frequency, ridges, weights=np.empty(0))
    priors = [_RIDGE_PRIORS[kind] for _, kind in ridges]
    priors += [_DISTANCE_PRIOR] * labels.shape[1] + [_FREQUENCY_PRIOR]
    scores = unweighted.scores(predictions, labels)
    return replace(unweighted, weights=best_weights(scores, priors, Y, exclusive))


def _nested_logits(
    features: Features, Y: np.ndarray, target_kind: str, folds: Folds
) -> np.ndarray:
    """Return each fold's logits from a vote that was weighed without its labels.

    Among few labels, each one sways the frequencies and the weights, also through the
    other nodes' scores. So each fold gets a copy of Y in which its own labels are
    blanked by the mean. A ridge treats columns apart, so one fit serves all copies.
    """
    copies = np.repeat(Y[:, None], len(folds), axis=1)  # nodes by folds by classes
    for fold, (train, test) in enumerate(folds):
        copies[test, fold] = Y[train].mean(axis=0)
    side_by_side = copies.reshape(len(Y), -1)
    ridges, predictions = _fit_ridges(features, side_by_side, target_kind, folds)

    def of_copy(fold: int, rows: np.ndarray) -> Predictions:
        return {
            name: table.reshape(copies.shape)[rows, fold]
            for name, table in predictions.items()
        }

    logits, labels = np.empty(Y.shape), features.labels
    for fold, (train, test) in enumerate(folds):
        vote = _weigh(
            ridges, of_copy(fold, train), labels[train], Y[train], target_kind
        )
        scores = vote.scores(of_copy(fold, test), labels[test])
        logits[test] = weighted_sum(scores, vote.weights)
    return logits


def _shares(vote: Vote, scores: list[np.ndarray]) -> dict[str, float]:
    """Return how much of the vote's variation comes from each source."""
    # The scores end with the frequencies, and the weights with those and the intercept.
    # Neither varies from node to node.
    voters = zip(vote.weights[:-2], scores[:-1], strict=True)
    spreads = [np.mean(weight * table.std(axis=0)) for weight, table in voters]
    sources = [source for source, _ in vote.ridges]
    sources += ["NeighborLabels"] * (len(spreads) - len(sources))
    parts = pd.Series(spreads).groupby(sources).sum()
    return (parts / (parts.sum() or 1)).to_dict()
