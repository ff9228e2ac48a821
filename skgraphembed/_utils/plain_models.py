"""Fitted models as plain arrays.

scikit-learn trains them, but its objects open only under the version that stored them,
and take far longer to check one row than to predict for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from .storage import stored_as


@stored_as("plain_ridge")
@dataclass(frozen=True)
class Ridge:
    """A linear function of the rows, or of their Gaussian kernel with `landmarks`."""

    landmarks: np.ndarray | None
    gamma: float
    weights: np.ndarray
    intercept: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return a column for each target."""
        return kernel(X, self.landmarks, self.gamma) @ self.weights + self.intercept


def kernel(X: np.ndarray, landmarks: np.ndarray | None, gamma: float) -> np.ndarray:
    """Return exp(-gamma |x - landmark|²), or without landmarks the rows themselves."""
    X = X.astype(float)
    if landmarks is None:
        return X
    distances = np.vecdot(X, X)[:, None] - 2 * (X @ landmarks.T)
    distances += np.vecdot(landmarks, landmarks)
    return np.exp(-gamma * distances)


@stored_as("plain_forest")
@dataclass(frozen=True)
class Forest:
    """Regression trees, whose values add up.

    The splits of all trees are numbered from 0 upwards, and the leaves from -1
    downwards, so that leaf `node` has the values ``leaves[~node]``.
    """

    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    #: For each split, the node for rows up to its threshold and that for rows above.
    children: np.ndarray
    leaves: np.ndarray

    @classmethod
    def mean_of(cls, forests: Sequence[Any]) -> Self:
        """Copy fitted forests of scikit-learn into one that predicts their mean."""
        roots, columns, thresholds, children, leaves = [], [], [], [], []
        n_splits = n_leaves = 0
        for forest in forests:
            share = 1 / (len(forests) * len(forest.estimators_))
            for tree in (each.tree_ for each in forest.estimators_):
                is_leaf = tree.children_left < 0
                numbers = np.where(
                    is_leaf,
                    ~(n_leaves + np.cumsum(is_leaf) - 1),
                    n_splits + np.cumsum(~is_leaf) - 1,
                )
                pairs = np.column_stack([tree.children_left, tree.children_right])
                roots.append(numbers[0])
                columns.append(tree.feature[~is_leaf])
                thresholds.append(tree.threshold[~is_leaf])
                children.append(numbers[pairs[~is_leaf]])
                leaves.append(share * tree.value[is_leaf, :, 0])
                n_splits += len(columns[-1])
                n_leaves += len(leaves[-1])
        return cls(
            np.array(roots),
            np.concatenate(columns),
            np.concatenate(thresholds),
            np.concatenate(children),
            np.concatenate(leaves, dtype=np.float32),
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Send all rows down all trees at once, and add up the leaves they reach."""
        (n_rows, width), n_trees = X.shape, len(self.roots)
        cells, children = X.astype(np.float32).ravel(), self.children.ravel()
        # There is a walker for each row and tree.
        nodes = np.tile(self.roots, n_rows)
        row_starts = np.repeat(width * np.arange(n_rows), n_trees)
        walking = np.flatnonzero(nodes >= 0)
        while len(walking):
            splits = nodes[walking]
            values = cells[row_starts[walking] + self.columns[splits]]
            reached = children[2 * splits + (values > self.thresholds[splits])]
            nodes[walking] = reached
            walking = walking[reached >= 0]
        ones, indptr = np.ones(len(nodes), np.float32), n_trees * np.arange(n_rows + 1)
        in_leaf = sparse.csr_array((ones, ~nodes, indptr), (n_rows, len(self.leaves)))
        return in_leaf @ self.leaves


@stored_as("plain_network")
@dataclass(frozen=True)
class Network:
    """Standardised inputs, one hidden layer of tanh, and an output for each target."""

    mean: np.ndarray
    scale: np.ndarray
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the probability of each label."""
        return expit(self.outputs(X))

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Return the logit of each label, or each amount."""
        standard = ((X - self.mean) / self.scale).astype(np.float32)
        hidden = np.tanh(standard @ self.weights[0] + self.biases[0])
        return hidden @ self.weights[1] + self.biases[1]
