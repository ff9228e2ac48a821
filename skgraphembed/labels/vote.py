"""The first level: a weighted vote of ridge regressions and of the known labels."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax
from sklearn.model_selection import KFold

from .._utils.plain_models import Ridge
from .._utils.storage import stored_as
from .._utils.threads import in_threads
from .ridges import Folds, fit_ridge, self_trained
from .sources import Features
from .weights import best_weights, weighted_sum

#: With fewer labels a second level overfits, and self-training helps instead.
FEW_LABELS = 200
# Few labels need small folds. Many get large ones, since a second level could work out
# a node's label from the difference between its leave-one-out score and its twin's.
_N_FOLDS, _N_FOLDS_IF_FEW = 4, 10
# Until the labels show otherwise, the kernel ridges and the classes' frequencies have
# a say. Tuned on the labelled graphs of the benchmarks.
_PRIORS = {"kernel": (2.0, 0.2), "frequency": (0.5, 1.0)}
_OTHER_PRIOR = (0.0, 1.0)

#: A voter's source and its kind, such as ("Node2Vec", "kernel").
Voter = tuple[str, str]
#: For each voter, a row for each node and a column for each class.
Scores = dict[Voter, np.ndarray]


class FittedVote(NamedTuple):
    """A vote, and how it did on the labelled nodes."""

    vote: "Vote"
    #: The logits of each labelled node, from models that did not see its label.
    held_out: np.ndarray
    #: How much of the vote's variation comes from each source.
    shares: dict[str, float]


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
    ridges: dict[Voter, Ridge]
    weights: np.ndarray

    def logits(self, features: Features) -> np.ndarray:
        """Return the vote for each node and class."""
        predictions = {
            (source, kind): ridge.predict(features.embeddings[source])
            for (source, kind), ridge in self.ridges.items()
        }
        return self.count(self.scores(predictions, features.labels))

    def scores(self, predictions: Scores, labels: np.ndarray) -> Scores:
        """Return every voter's scores, given the ridges' and the labels around."""
        # A rare class's predictions vary less, so the same change in them means more.
        scale = np.cbrt(self.frequency.mean() / self.frequency)
        scores = {voter: scale * table for voter, table in predictions.items()}
        for distance in range(labels.shape[1]):
            scores["NeighborLabels", f"distance {distance}"] = labels[:, distance, :-1]
        base_rates = self.to_logits(self.frequency)
        scores["classes", "frequency"] = np.tile(base_rates, (len(labels), 1))
        return scores

    def count(self, scores: Scores) -> np.ndarray:
        """Return the logits that the voters' scores add up to."""
        return weighted_sum(list(scores.values()), self.weights)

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


def fit_vote(features: Features, Y: np.ndarray, exclusive: bool) -> FittedVote:
    """Fit the ridges, and weigh all voters by their scores for held-out nodes.

    The nodes must be in random order. Y has a column for each class.
    """
    few_labels = len(Y) < FEW_LABELS
    n_folds = min(len(Y), _N_FOLDS_IF_FEW) if few_labels else _N_FOLDS
    folds = list(KFold(n_folds).split(Y))
    ridges, predictions = _fit_ridges(features, Y, folds)
    vote, scores = _weigh(predictions, features, Y, exclusive, np.arange(len(Y)))
    if few_labels:
        held_out = _nested_logits(features, Y, exclusive, folds)
    else:
        held_out = vote.count(scores)
    shares = _shares(scores, vote.weights)
    return FittedVote(replace(vote, ridges=ridges), held_out, shares)


def _fit_ridges(
    features: Features, Y: np.ndarray, folds: Folds
) -> tuple[dict[Voter, Ridge], Scores]:
    """Return two ridges for each embedding, and their held-out predictions."""

    def fit(voter: Voter) -> tuple[Ridge, np.ndarray]:
        source, kind = voter
        return fit_ridge(features.embeddings[source], Y, kind, folds)

    voters = list(product(features.embeddings, ["kernel", "linear"]))
    ridges, predictions = {}, {}
    for voter, result in zip(voters, in_threads(fit, voters), strict=True):
        ridges[voter], predictions[voter] = result
    return ridges, predictions


def _weigh(
    predictions: Scores,
    features: Features,
    Y: np.ndarray,
    exclusive: bool,
    rows: np.ndarray,
) -> tuple[Vote, Scores]:
    """Return a vote without ridges that suits `rows` of Y, and every row's scores."""
    # Each outcome is counted once more, so that no frequency is 0 or 1.
    n_outcomes = Y.shape[1] if exclusive else 2
    frequency = (Y[rows].sum(axis=0) + 1) / (len(rows) + n_outcomes)
    vote = Vote(exclusive, frequency, ridges={}, weights=np.empty(0))
    scores = vote.scores(predictions, features.labels)
    priors = [_PRIORS.get(kind, _OTHER_PRIOR) for _, kind in scores]
    tables = [table[rows] for table in scores.values()]
    weights = best_weights(tables, priors, Y[rows], exclusive)
    return replace(vote, weights=weights), scores


def _nested_logits(
    features: Features, Y: np.ndarray, exclusive: bool, folds: Folds
) -> np.ndarray:
    """Return each fold's logits from a vote that was weighed without its labels.

    Among few labels, each sways the frequencies and the weights. It does so through the
    other nodes' scores too, so the ridges learn from copies of Y that each lack a fold.
    """
    copies = np.repeat(Y[:, None], len(folds), axis=1)
    for fold, (train, test) in enumerate(folds):
        copies[test, fold] = Y[train].mean(axis=0)
    _, side_by_side = _fit_ridges(features, copies.reshape(len(Y), -1), folds)
    logits = np.empty(Y.shape)
    for fold, (train, test) in enumerate(folds):
        predictions = {
            voter: table.reshape(copies.shape)[:, fold]
            for voter, table in side_by_side.items()
        }
        vote, scores = _weigh(predictions, features, Y, exclusive, train)
        logits[test] = vote.count(scores)[test]
    return logits


def _shares(scores: Scores, weights: np.ndarray) -> dict[str, float]:
    """Return how much of the vote's variation comes from each source."""
    spreads = [table.std(axis=0).mean() for table in scores.values()]
    parts = pd.Series(weights[:-1] * spreads, [source for source, _ in scores])
    parts = parts.drop("classes").groupby(level=0).sum()
    return (parts / (parts.sum() or 1)).to_dict()
