"""Ridge regressions from an embedding to the labels, linear or with a kernel."""

from dataclasses import replace

import numpy as np
from sklearn import linear_model

from .._utils.plain_models import Ridge, kernel

#: The row numbers to train on and to hold out, for each fold.
Folds = list[tuple[np.ndarray, np.ndarray]]

_N_LANDMARKS = 500
# Tuned on the labelled graphs of the benchmarks. "joint" is the kernel of all
# embeddings side by side, for amounts.
_PENALTIES = {"kernel": 0.5, "linear": 2.0, "joint": 0.1}
_SELF_TRAINING_PENALTY = 5.0


def fit_ridge(
    X: np.ndarray, Y: np.ndarray, kind: str, folds: Folds
) -> tuple[Ridge, np.ndarray]:
    """Return a "linear" regression or one with a kernel, and its held-out predictions.

    Both predict how Y differs from its mean. The mean of the other folds is low
    wherever a fold's own labels are high, so it would count against the truth. The
    first rows of X become the landmarks, so the rows must be in random order.
    """
    landmarks, gamma = None, 0.0
    if kind != "linear":
        landmarks = X[:_N_LANDMARKS].astype(float)
        gamma = 0.5 / max(float(X.var(axis=0, dtype=float).sum()), 1e-6)
    basis = _basis(X, landmarks, gamma)
    inputs = kernel(X, landmarks, gamma) @ basis

    model = linear_model.Ridge(_PENALTIES[kind])
    held_out = np.empty(Y.shape)
    for train, test in folds:
        model.fit(inputs[train], Y[train] - Y[train].mean(axis=0))
        # scikit-learn flattens the results for a single column.
        held_out[test] = model.predict(inputs[test]).reshape(len(test), -1)
    model.fit(inputs, Y - Y.mean(axis=0))
    weights = basis @ np.atleast_2d(model.coef_).T
    return Ridge(landmarks, gamma, weights, model.intercept_), held_out


def self_trained(ridge: Ridge, X: np.ndarray, Y: np.ndarray) -> Ridge:
    """Average a ridge with one that is fitted on these rows and guessed labels."""
    basis = _basis(X, ridge.landmarks, ridge.gamma)
    inputs = kernel(X, ridge.landmarks, ridge.gamma) @ basis
    model = linear_model.Ridge(_SELF_TRAINING_PENALTY).fit(inputs, Y)
    # At the old scale, so that the weights of the vote still give honest probabilities.
    spread = model.predict(inputs).std(axis=0).mean()
    scale = ridge.predict(X).std() / max(spread, 1e-6)
    return replace(
        ridge,
        weights=(ridge.weights + scale * basis @ model.coef_.T) / 2,
        intercept=(ridge.intercept + scale * model.intercept_) / 2,
    )


def _basis(X: np.ndarray, landmarks: np.ndarray | None, gamma: float) -> np.ndarray:
    """Return the map from `kernel` to the inputs of a linear regression.

    This is Nyström's method. After the inverse square root of the landmarks' own
    kernel, inner products of the inputs approximate the kernel between any two nodes.
    """
    if landmarks is None:
        return np.eye(X.shape[1])
    values, vectors = np.linalg.eigh(kernel(landmarks, landmarks, gamma))
    # Equal landmarks give eigenvalues that are zero but for rounding.
    return vectors / np.sqrt(np.maximum(values, 1e-8))
