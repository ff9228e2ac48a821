"""The first level: a weighted vote of ridge regressions and of the known labels.

All constants here were tuned on the graphs of benchmarks/suites/labels.py.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax
from sklearn.dummy import DummyRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline

from .._utils.storage import stored_as
from .._utils.threads import in_threads
from .sources import Features

#: With fewer labels a second level overfits, and self-training helps instead.
FEW_LABELS = 200
_N_LANDMARKS = 500
_LINEAR_PENALTY, _SELF_TRAINING_PENALTY = 2, 5
# The mean and the precision of each voter's weight before any label is seen.
_PRIORS = {
    ("AttributeEmbedding", "kernel"): (6, 0.2),
    ("Node2Vec", "kernel"): (2, 0.2),
    ("ProNE", "kernel"): (2, 0.2),
    ("Metapath2Vec", "kernel"): (2, 0.2),
    ("RoleEmbedding", "kernel"): (2, 0.2),
    ("frequency", "log"): (0.5, 1),
}
_OTHER_PRIOR = (0, 1)

#: What a voter learns from, and how.
Voter = tuple[str, str]


@stored_as("label_vote")
@dataclass(frozen=True)
class Vote:
    """Two ridge regressions for each embedding, and the labels at each distance."""

    #: Whether each node has exactly one class.
    exclusive: bool
    frequency: np.ndarray
    ridges: dict[Voter, Pipeline]
    weights: np.ndarray

    @classmethod
    def fit(
        cls, features: Features, Y: np.ndarray, exclusive: bool, seed: int
    ) -> tuple[Self, np.ndarray, dict[str, float]]:
        """Return the vote, its out-of-fold logits, and each source's share in it."""
        tables, (n_nodes, n_classes) = features.embeddings, Y.shape
        voters = list(product(tables, ["kernel", "linear"]))
        fits = in_threads(lambda v: _ridge(tables[v[0]], Y, v[1], seed), voters)
        ridges = {voter: fit[0] for voter, fit in zip(voters, fits, strict=True)}
        frequency = (Y.sum(axis=0) + 1) / (n_nodes + (n_classes if exclusive else 2))
        vote = cls(exclusive, frequency, ridges, np.empty(0))

        scores = vote._all_scores(features, [held_out for _, held_out in fits])
        priors = [_PRIORS.get(voter, _OTHER_PRIOR) for voter in scores]
        weights = best_weights(list(scores.values()), priors, Y, exclusive)
        logits = weighted_sum(list(scores.values()), weights)
        return replace(vote, weights=weights), logits, _shares(scores, weights)

    def self_train(self, nodes: Features, Y: np.ndarray) -> None:
        """Average each ridge with one that learns the classes predicted for `nodes`.

        The first of them have the labels Y. The others show where the classes lie.
        """
        # Against their frequency, or hardly any node would get a rare class.
        likeliest = (self.logits(nodes) - self.link(self.frequency)).argmax(axis=1)
        Y = np.vstack([Y, likeliest[len(Y) :, None] == np.arange(Y.shape[1])])
        Y = Y - Y.mean(axis=0) / 2  # these nodes also hint at how common a class is
        for (source, _), model in self.ridges.items():
            X = model[:-1].transform(nodes.embeddings[source].astype(float))
            old = model[-1]
            new = Ridge(_SELF_TRAINING_PENALTY).fit(X, Y)
            # At the same scale, so that the weights still give honest probabilities.
            scale = old.predict(X).std() / max(new.predict(X).std(axis=0).mean(), 1e-6)
            old.coef_ = (old.coef_ + scale * new.coef_) / 2
            old.intercept_ = (old.intercept_ + scale * new.intercept_) / 2

    def logits(self, features: Features) -> np.ndarray:
        """Return the vote for each node and class."""
        by_ridges = [
            ridge.predict(features.embeddings[source].astype(float))
            for (source, _), ridge in self.ridges.items()
        ]
        scores = self._all_scores(features, by_ridges)
        return weighted_sum(list(scores.values()), self.weights)

    def link(self, chances: np.ndarray) -> np.ndarray:
        """Turn probabilities into logits."""
        return np.log(chances) if self.exclusive else logit(chances)

    def chances(self, logits: np.ndarray) -> np.ndarray:
        """Turn logits into probabilities."""
        return softmax(logits, axis=1) if self.exclusive else expit(logits)

    def _all_scores(
        self, features: Features, by_ridges: list[np.ndarray]
    ) -> dict[Voter, np.ndarray]:
        # A rare class's scores vary less, so the same change in them means more.
        scale = np.cbrt(self.frequency.mean() / self.frequency)
        scores = {v: scale * s for v, s in zip(self.ridges, by_ridges, strict=True)}
        for distance, shares in enumerate(features.labels[..., :-1].swapaxes(0, 1)):
            scores["NeighborLabels", str(distance)] = shares
        prior = np.broadcast_to(self.link(self.frequency), by_ridges[0].shape)
        return scores | {("frequency", "log"): prior}


def weighted_sum(scores: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Add up tables of scores. The last weight is an intercept."""
    return sum(map(np.multiply, weights, scores), weights[-1])


def best_weights(
    scores: list[np.ndarray],
    priors: list[tuple[float, float]],
    Y: np.ndarray,
    exclusive: bool,
) -> np.ndarray:
    """Return the non-negative weights of least log loss, then an intercept.

    This is a logistic regression whose classes share their coefficients, so it needs
    few labels however many classes there are. A prior is a mean and a precision.
    """
    Y = Y[: max(1_000, 200_000 // Y.shape[1])]  # plenty for so few weights
    flat = np.array([table[: len(Y)].ravel() for table in scores], float)
    means, precisions = np.transpose(priors)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (weights[:-1] @ flat + weights[-1]).reshape(Y.shape)
        if exclusive:
            logits = log_softmax(logits, axis=1)
            loss, errors = -np.vdot(Y, logits), np.exp(logits) - Y
        else:
            loss = np.logaddexp(0, logits).sum() - np.vdot(Y, logits)
            errors = expit(logits) - Y
        away = weights[:-1] - means
        gradient = np.append(flat @ errors.ravel() + precisions * away, errors.sum())
        return loss + precisions @ away**2 / 2, gradient

    bounds = [(0, None)] * len(scores) + [(None, None)]
    start = np.append(means, 0)
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x


def _ridge(
    X: np.ndarray, Y: np.ndarray, kind: str, seed: int
) -> tuple[Pipeline, np.ndarray]:
    """Return a linear or a kernel ridge regression, and its out-of-fold scores.

    Scores leave out the classes' frequencies, which count against a held-out node.
    """
    penalty = np.clip(500 / len(X), 0.1, 0.5) if kind == "kernel" else _LINEAR_PENALTY
    X, ridge = X.astype(float), Ridge(float(penalty))
    kernel = Nystroem(
        gamma=0.5 / max(X.var(axis=0).sum(), 1e-6),
        n_components=min(len(X), _N_LANDMARKS),
        random_state=seed,
    )
    model = make_pipeline(kernel if kind == "kernel" else "passthrough", ridge)
    X = model.set_output(transform="default")[:-1].fit_transform(X)
    # Few labels need small folds. But given leave-one-out scores, a second level could
    # read the labels of equal rows from their differences.
    n_folds = min(len(X), 20) if len(X) < FEW_LABELS else 4
    folds = KFold(n_folds, shuffle=True, random_state=seed)
    held_out = cross_val_predict(ridge, X, Y, cv=folds)
    held_out -= cross_val_predict(DummyRegressor(), Y, Y, cv=folds)
    ridge.fit(X, Y - Y.mean(axis=0))
    return model, held_out


def _shares(scores: dict[Voter, np.ndarray], weights: np.ndarray) -> dict[str, float]:
    """Return how much of the vote's variation comes from each source."""
    spreads = [table.std(axis=0).mean() for table in scores.values()]
    parts = pd.Series(weights[:-1] * spreads, [source for source, _ in scores])
    parts = parts.drop("frequency").groupby(level=0).sum()
    return (parts / (parts.sum() or 1)).to_dict()
