"""Train several models on the same nodes, and weigh them by their held-out scores."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from .._utils.storage import stored_as
from .._utils.threads import in_threads, thread_count

# All constants here were tuned on the graphs of benchmarks/suites/labels.py.
_N_LANDMARKS, _GAMMA, _RIDGE_PENALTY = 400, 0.5, 0.5
# The second level overfits fewer labels, and is too large for more classes.
_MIN_LABELS, _MAX_CLASSES = 200, 100
#: The mean and the precision of each member's weight before any label is seen.
_PRIORS = {
    "attributes": (6, 0.2),
    "communities": (2, 0.2),
    "roles": (2, 0.2),
    "labels": (0, 1),
    "combined": (0, 1),
    "frequency": (0.5, 1),
}


class Features(NamedTuple):
    """What is known about some nodes."""

    embeddings: dict[str, np.ndarray]
    #: The columns of `NeighborLabels`, as nodes by distances by classes plus one.
    labels: np.ndarray
    #: Further columns for the second level.
    others: np.ndarray


@stored_as("label_stack")
@dataclass(frozen=True)
class Stack:
    """A kernel ridge for each embedding, and above them trees and small networks.

    These see the ridges' held-out scores, not whole embeddings. From a node's exact
    place and its neighbours' labels they would learn to subtract out its own label.
    """

    exclusive: bool
    frequency: np.ndarray
    ridges: dict[str, Pipeline]
    trees: ExtraTreesRegressor | None = None
    networks: list[Pipeline] | None = None
    weights: np.ndarray | None = None

    @classmethod
    def fit(
        cls, features: Features, Y: np.ndarray, exclusive: bool, seed: int
    ) -> tuple[Self, np.ndarray, dict[str, float]]:
        """Return the stack, its held-out probabilities, and each member's share."""
        tables, (n_nodes, n_classes) = features.embeddings, Y.shape
        fits = in_threads(lambda name: (name, *_ridge(tables[name], Y, seed)), tables)
        ridges = {name: ridge for name, ridge, _ in fits}
        scores = {name: held_out for name, _, held_out in fits}
        total = n_nodes + (n_classes if exclusive else 2)
        stack = cls(exclusive, (Y.sum(axis=0) + 1) / total, ridges)
        names, members = stack._members(features, scores)
        weights = _weigh(names, members, Y, exclusive)
        influence = pd.Series(weights[:-1] * members.std(axis=1).mean(axis=1), names)
        influence = influence.drop("frequency").groupby(level=0).sum()
        shares = (influence / (influence.sum() or 1)).to_dict()
        if n_nodes >= _MIN_LABELS and n_classes <= _MAX_CLASSES:
            narrow, wide = _second_level(features, scores)
            trees, by_trees = _trees(wide, Y, seed)
            networks, by_networks = _networks(narrow, Y, seed)
            stack = replace(stack, trees=trees, networks=networks)
            names, members = stack._members(features, scores, by_trees, by_networks)
            weights = _weigh(names, members, Y, exclusive)
        stack = replace(stack, weights=weights)
        return stack, stack._blend(members), shares

    def predict_proba(self, features: Features) -> np.ndarray:
        """Return a probability for each node and class."""
        tables = features.embeddings
        scores = {n: r.predict(tables[n].astype(float)) for n, r in self.ridges.items()}
        upper = []
        if self.trees is not None and self.networks is not None:
            narrow, wide = _second_level(features, scores)
            votes = [network.predict_proba(narrow) for network in self.networks]
            upper = [self.trees.predict(wide), np.mean(votes, axis=0)]
        return self._blend(self._members(features, scores, *upper)[1])

    def _members(
        self, features: Features, scores: dict[str, np.ndarray], *upper: np.ndarray
    ) -> tuple[list[str], np.ndarray]:
        """Return the members' names, and their scores for each node and class."""
        link = np.log if self.exclusive else logit
        prior = np.broadcast_to(link(self.frequency), features.labels[:, 0, 1:].shape)
        members = [
            *scores.items(),
            *(
                ("labels", shares)
                for shares in features.labels[..., :-1].swapaxes(0, 1)
            ),
            *(
                ("combined", (link(0.98 * p + 0.02 * self.frequency) - prior) / 4)
                for p in upper
            ),
            ("frequency", prior),
        ]
        names, tables = zip(*members, strict=True)
        return list(names), np.array(tables, np.float32)

    def _blend(self, members: np.ndarray) -> np.ndarray:
        logits = np.einsum("m,mnk->nk", self.weights[:-1], members) + self.weights[-1]
        return softmax(logits, axis=1) if self.exclusive else expit(logits)


def _second_level(
    features: Features, scores: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns for the networks, and those for the trees."""
    labels, tables = features.labels, features.embeddings
    columns = [labels.reshape(len(labels), -1), features.others, *scores.values()]
    narrow = np.hstack([*columns, tables["roles"][:, :8]], dtype=np.float32)
    return narrow, np.hstack([narrow, tables["communities"][:, :16]])


def _ridge(X: np.ndarray, Y: np.ndarray, seed: int) -> tuple[Pipeline, np.ndarray]:
    """Return a kernel ridge regression, and its out-of-fold scores.

    Scores leave out the classes' frequencies, which count against a held-out node.
    """
    kernel = Nystroem(
        gamma=_GAMMA / max(X.var(axis=0, dtype=float).sum(), 1e-6),
        n_components=min(len(X), _N_LANDMARKS),
        random_state=seed,
    ).set_output(transform="default")
    columns, ridge = kernel.fit_transform(X.astype(float)), Ridge(_RIDGE_PENALTY)
    # Few labels need small folds. But given leave-one-out scores, the second level
    # could read the labels of equal rows from their differences.
    n_folds = 4 if len(X) >= _MIN_LABELS else min(len(X), 20)
    folds = KFold(n_folds, shuffle=True, random_state=seed)
    held_out = cross_val_predict(ridge, columns.astype(np.float32), Y, cv=folds)
    held_out -= cross_val_predict(DummyRegressor(), X, Y, cv=folds)
    return make_pipeline(kernel, ridge.fit(columns, Y - Y.mean(axis=0))), held_out


def _trees(X: np.ndarray, Y: np.ndarray, seed: int) -> tuple[Any, np.ndarray]:
    """Return extra trees, and their out-of-bag probabilities."""
    trees = ExtraTreesRegressor(
        max_features=min(X.shape[1] // 3, 20),
        min_samples_leaf=max(3, Y.size // 100_000),  # a leaf stores every class
        bootstrap=True,
        oob_score=True,
        n_jobs=thread_count(),
        random_state=seed,
    ).fit(X, Y)
    return trees.set_params(n_jobs=None), vars(trees).pop("oob_prediction_")


def _networks(X: np.ndarray, Y: np.ndarray, seed: int) -> tuple[list, np.ndarray]:
    """Return a network for each fold, and their out-of-fold probabilities."""
    networks, held_out = [], np.empty_like(Y)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # scikit-learn turns Ctrl-C into this warning, and we would train on.
        warnings.filterwarnings("error", "Training interrupted")
        for train, test in KFold(4, shuffle=True, random_state=seed).split(X):
            network = MLPClassifier(
                [64],
                alpha=0.3,
                batch_size=min(len(train), 200),
                learning_rate_init=0.005,
                max_iter=int(np.clip(200_000 // len(train), 10, 40)),
                random_state=seed + len(networks),
            )
            model = make_pipeline(StandardScaler(), network)
            model.set_output(transform="default").fit(X[train], Y[train])
            held_out[test] = model.predict_proba(X[test])
            networks.append(model)
    return networks, held_out


def _weigh(
    names: list[str], members: np.ndarray, Y: np.ndarray, exclusive: bool
) -> np.ndarray:
    """Return the members' non-negative weights of least log loss, then an intercept.

    This is a logistic regression whose classes share their coefficients, so it needs
    few labels however many classes there are.
    """
    flat = members.reshape(len(members), -1)
    means, precisions = np.array([_PRIORS[name] for name in names]).T

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (weights[:-1].astype(np.float32) @ flat + weights[-1]).reshape(Y.shape)
        if exclusive:
            logits = log_softmax(logits, axis=1)
            loss, errors = -np.vdot(Y, logits), np.exp(logits) - Y
        else:
            loss = np.logaddexp(0, logits).sum() - np.vdot(Y, logits)
            errors = expit(logits) - Y
        away = weights[:-1] - means
        gradient = flat @ errors.ravel().astype(np.float32) + precisions * away
        return loss + precisions @ away**2 / 2, np.append(gradient, errors.sum())

    bounds = [(0, None)] * len(members) + [(None, None)]
    start = np.append(means, 0)
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x
