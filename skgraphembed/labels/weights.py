"""Weigh several tables of scores against each other, into one of logits or amounts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import expit, log_softmax

#: The mean and the precision of a weight before any label is seen.
Prior = tuple[float, float]


def weighted_sum(scores: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Add up tables of scores. The last weight is an intercept.

    A weight is one number, or a row with a number for each column of the tables.
    """
    if weights.ndim == 2:
        return np.einsum("tc,trc->rc", weights[:-1], scores) + weights[-1]
    return np.tensordot(weights[:-1], scores, axes=1) + weights[-1]


def best_weights(
    scores: Sequence[np.ndarray], priors: list[Prior], Y: np.ndarray, exclusive: bool
) -> np.ndarray:
    """Return the non-negative weights of least log loss, then an intercept.

    This is a logistic regression whose classes share their coefficients, so it needs
    few labels however many classes there are. With `exclusive`, a node has one class.
    """
    n_rows = max(1_000, 200_000 // Y.shape[1])  # plenty for so few weights
    Y = Y[:n_rows]
    flat = np.array([table[:n_rows].ravel() for table in scores], float)
    means, precisions = np.transpose(priors)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (weights[:-1] @ flat + weights[-1]).reshape(Y.shape)
        if exclusive:
            log_probabilities = log_softmax(logits, axis=1)
            loss = -np.vdot(Y, log_probabilities)
            errors = np.exp(log_probabilities) - Y
        else:
            loss = np.logaddexp(0, logits).sum() - np.vdot(Y, logits)
            errors = expit(logits) - Y
        offsets = weights[:-1] - means
        gradient = np.append(flat @ errors.ravel() + precisions * offsets, errors.sum())
        return loss + precisions @ offsets**2 / 2, gradient

    bounds = [(0, None)] * len(scores) + [(None, None)]
    start = np.append(means, 0)
    return minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-6).x


def least_squares_weights(
    scores: Sequence[np.ndarray], priors: list[Prior], Y: np.ndarray
) -> np.ndarray:
    """Return the non-negative weights of least squared error, then an intercept.

    Each column of Y gets a column of weights, since amounts may have unrelated causes.
    """
    means, precisions = np.transpose(priors)
    roots = np.sqrt(precisions)
    weights = []
    for inputs, y in zip(np.transpose(scores), Y.T, strict=True):
        centre = inputs.mean(axis=0)
        # A prior acts as one more row, which asks for the weight to be its mean.
        rows = np.vstack([inputs - centre, np.diag(roots)])
        slopes, _ = nnls(rows, np.append(y - y.mean(), roots * means))
        weights.append(np.append(slopes, y.mean() - centre @ slopes))
    return np.transpose(weights)
