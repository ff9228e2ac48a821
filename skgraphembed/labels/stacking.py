"""Train several models on the same nodes, and weigh them by their held-out scores.

All constants here were tuned on the graphs of benchmarks/suites/labels.py.
"""

import warnings
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from .._utils.storage import stored_as
from .._utils.threads import in_threads, thread_count
from .sources import Features

#: With fewer labels a second level overfits, and self-training helps instead.
FEW_LABELS = 200
# With more, the second level's trees and inputs grow too large.
_MAX_CLASSES = 100
_N_FOLDS, _N_LANDMARKS = 4, 300
_PENALTIES = {"kernel": 0.5, "linear": 2, "self-training": 5}
#: The mean and the precision of each member's weight before any label is seen.
_PRIORS = {
    ("attributes", "kernel"): (6, 0.2),
    ("communities", "kernel"): (2, 0.2),
    ("roles", "kernel"): (2, 0.2),
    ("frequency", "log"): (0.5, 1),
}
_OTHER_PRIOR = (0, 1)

#: What a member learns from, and how.
Name = tuple[str, str]
#: The extra trees and the network of one fold.
Pair = tuple[Any, Pipeline]


@stored_as("label_stack")
@dataclass(frozen=True)
class Stack:
    """Ridge regressions on each embedding, and above them trees and small networks.

    The second level sees the ridges' held-out scores and few axes of the embeddings.
    From a node's exact place and the labels around it, it would learn to tell which
    label is missing there: the node's own.
    """

    #: Whether each node has exactly one class.
    exclusive: bool
    frequency: np.ndarray
    ridges: dict[Name, Pipeline]
    pairs: list[Pair]
    weights: np.ndarray

    @classmethod
    def fit(
        cls, features: Features, Y: np.ndarray, exclusive: bool, seed: int
    ) -> tuple[Self, np.ndarray, dict[str, float]]:
        """Return the stack, its held-out probabilities, and each source's share."""
        tables, (n_nodes, n_classes) = features.embeddings, Y.shape
        names = list(product(tables, ["kernel", "linear"]))
        fits = in_threads(lambda n: _ridge(tables[n[0]], Y, n[1], seed), names)
        ridges = {name: fit[0] for name, fit in zip(names, fits, strict=True)}
        scores = {name: fit[1] for name, fit in zip(names, fits, strict=True)}
        frequency = (Y.sum(axis=0) + 1) / (n_nodes + (n_classes if exclusive else 2))
        stack = cls(exclusive, frequency, ridges, [], np.empty(0))

        members = stack._members(features, scores)
        weights = _weigh(members, Y, exclusive)
        shares = _shares(members, weights)
        if n_nodes >= FEW_LABELS and n_classes <= _MAX_CLASSES:
            pairs, held_out = _second_level(features, scores, Y, seed)
            stack = replace(stack, pairs=pairs)
            members = stack._members(features, scores, *held_out)
            weights = _weigh(members, Y, exclusive)
        stack = replace(stack, weights=weights)
        return stack, stack._blend(members), shares

    def self_train(self, nodes: Features, Y: np.ndarray) -> None:
        """Average each ridge with one that learns the classes predicted for `nodes`.

        The first of them have the labels Y. The others show where the classes lie.
        """
        # Against their frequency, or hardly any node would get a rare class.
        likeliest = (self.predict_proba(nodes) / self.frequency).argmax(axis=1)
        Y = np.vstack([Y, likeliest[len(Y) :, None] == np.arange(Y.shape[1])])
        for (source, _), model in self.ridges.items():
            X = model[:-1].transform(nodes.embeddings[source].astype(float))
            old = model[-1]
            new = Ridge(_PENALTIES["self-training"]).fit(X, Y - Y.mean(axis=0))
            # At the same scale, so that the weights still give honest probabilities.
            scale = old.predict(X).std() / max(new.predict(X).std(), 1e-6)
            old.coef_ = (old.coef_ + scale * new.coef_) / 2
            old.intercept_ = (old.intercept_ + scale * new.intercept_) / 2

    def predict_proba(self, features: Features) -> np.ndarray:
        """Return a probability for each node and class."""
        scores = {
            name: ridge.predict(features.embeddings[name[0]].astype(float))
            for name, ridge in self.ridges.items()
        }
        upper = []
        if self.pairs:
            inputs = _inputs(features, scores)
            upper = np.mean([_votes(pair, *inputs) for pair in self.pairs], axis=0)
        return self._blend(self._members(features, scores, *upper))

    def _members(
        self, features: Features, scores: dict[Name, np.ndarray], *upper: np.ndarray
    ) -> dict[Name, np.ndarray]:
        """Return each member's score for each node and class."""
        link, members = np.log if self.exclusive else logit, dict(scores)
        for place, shares in enumerate(features.labels[..., :-1].swapaxes(0, 1)):
            members["labels", str(place)] = shares
        prior = link(self.frequency)
        for place, chances in enumerate(upper):
            smoothed = link(0.98 * chances + 0.02 * self.frequency)
            members["all", str(place)] = (smoothed - prior) / 4  # the others' scale
        members["frequency", "log"] = np.broadcast_to(prior, shares.shape)
        return members

    def _blend(self, members: dict[Name, np.ndarray]) -> np.ndarray:
        logits = sum(map(np.multiply, self.weights, [*members.values(), 1]))
        return softmax(logits, axis=1) if self.exclusive else expit(logits)


def _inputs(
    features: Features, scores: dict[Name, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns for the trees, and the fewer ones for the networks."""
    labels, tables = features.labels, features.embeddings
    columns = [labels.reshape(len(labels), -1), features.means, tables["roles"][:, :8]]
    columns += [scores[source, "kernel"] for source in tables]
    narrow = np.hstack(columns, dtype=np.float32)
    return np.hstack([narrow, tables["communities"][:, :16]]), narrow


def _ridge(
    X: np.ndarray, Y: np.ndarray, kind: str, seed: int
) -> tuple[Pipeline, np.ndarray]:
    """Return a linear or a kernel ridge regression, and its out-of-fold scores.

    Scores leave out the classes' frequencies, which count against a held-out node.
    """
    X, ridge = X.astype(float), Ridge(_PENALTIES[kind])
    kernel = Nystroem(
        gamma=0.5 / max(X.var(axis=0).sum(), 1e-6),
        n_components=min(len(X), _N_LANDMARKS),
        random_state=seed,
    )
    model = make_pipeline(kernel if kind == "kernel" else "passthrough", ridge)
    X = model.set_output(transform="default")[:-1].fit_transform(X)
    # Few labels need small folds. But given leave-one-out scores, the second level
    # could read the labels of equal rows from their differences.
    n_folds = min(len(X), 20) if len(X) < FEW_LABELS else _N_FOLDS
    folds = KFold(n_folds, shuffle=True, random_state=seed)
    held_out = cross_val_predict(ridge, X, Y, cv=folds)
    held_out -= cross_val_predict(DummyRegressor(), Y, Y, cv=folds)
    ridge.fit(X, Y - Y.mean(axis=0))
    return model, held_out


def _second_level(
    features: Features, scores: dict[Name, np.ndarray], Y: np.ndarray, seed: int
) -> tuple[list[Pair], np.ndarray]:
    """Return trees and a network for each fold, and their out-of-fold probabilities."""
    from sklearn.cluster import KMeans  # these are slow to import
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.neural_network import MLPClassifier

    wide, narrow = _inputs(features, scores)
    trees = ExtraTreesRegressor(
        int(np.clip(2_500_000 // Y.size, 10, 30)),
        max_features=min(wide.shape[1] // 3, 20),
        min_samples_leaf=max(3, Y.size // 100_000),  # a leaf stores every class
        n_jobs=thread_count(),
    )
    network = MLPClassifier(
        [64],
        activation="tanh",
        alpha=min(8_000 / len(Y), 2),
        learning_rate_init=0.01,
        max_iter=int(np.clip(170_000 // len(Y), 8, 40)),
    )
    pairs, held_out = [], np.empty((2, *Y.shape))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # scikit-learn turns Ctrl-C into this warning, and we would train on.
        warnings.filterwarnings("error", "Training interrupted")
        # Close nodes share a fold. The labels around them differ only by their own, so
        # a model that had trained on the others could work that out.
        places = features.embeddings["communities"]
        places = places + np.random.default_rng(seed).normal(0, 1e-4, places.shape)
        cells = KMeans(
            min(len(Y) // 20, 300),
            init="random",
            n_init=1,
            max_iter=5,
            random_state=seed,
        )
        folds = GroupKFold(_N_FOLDS).split(Y, groups=cells.fit(places).labels_)
        for fold_seed, (train, test) in enumerate(folds, seed):
            network.set_params(batch_size=min(len(train), 400), random_state=fold_seed)
            scaled = make_pipeline(StandardScaler(), clone(network))
            pair = (
                clone(trees)
                .set_params(random_state=fold_seed)
                .fit(wide[train], Y[train])
                .set_params(n_jobs=None),
                scaled.set_output(transform="default").fit(narrow[train], Y[train]),
            )
            held_out[:, test] = _votes(pair, wide[test], narrow[test])
            pairs.append(pair)
    return pairs, held_out


def _votes(pair: Pair, wide: np.ndarray, narrow: np.ndarray) -> list[np.ndarray]:
    trees, network = pair
    return [trees.predict(wide), network.predict_proba(narrow)]


def _weigh(
    members: dict[Name, np.ndarray], Y: np.ndarray, exclusive: bool
) -> np.ndarray:
    """Return the members' non-negative weights of least log loss, then an intercept.

    This is a logistic regression whose classes share their coefficients, so it needs
    few labels however many classes there are.
    """
    Y = Y[: max(1_000, 200_000 // Y.shape[1])]  # plenty for so few weights
    flat = np.array([scores[: len(Y)].ravel() for scores in members.values()], float)
    means, precisions = np.transpose([_PRIORS.get(n, _OTHER_PRIOR) for n in members])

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

    bounds = [(0, None)] * len(members) + [(None, None)]
    start = np.append(means, 0)
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x


def _shares(members: dict[Name, np.ndarray], weights: np.ndarray) -> dict[str, float]:
    """Return how much of the blend's variation comes from each source."""
    spreads = [scores.std(axis=0).mean() for scores in members.values()]
    parts = pd.Series(weights[:-1] * spreads, [source for source, _ in members])
    parts = parts.drop("frequency").groupby(level=0).sum()
    return (parts / (parts.sum() or 1)).to_dict()
