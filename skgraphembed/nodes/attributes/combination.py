"""Join a node's own features and its neighbourhood's into one vector.

The constants were tuned on the attribute benchmarks and on planted graphs.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.linear_model import ridge_regression
from sklearn.metrics.pairwise import rbf_kernel

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...linalg.dense import reciprocal, widened
from ...linalg.randomized import principal_axes
from ..inductive import sample
from .propagation import Neighbourhoods, PermutationTest

#: The lengths of a vector's two parts. Many features, such as words, are each weak
#: evidence: the neighbourhood's part is the longer, unless the edges look like chance.
_LONGER, _SHORTER = 1.2, 0.36
#: The standard deviation that an age or a town keeps beside such words.
_LEAST_DEVIATION = 0.5
#: The weights of the neighbours' means and of the degree, against 1 for the diffusion.
_MEAN_WEIGHT, _DEGREE_WEIGHT = 0.3, 0.2
#: A component is scaled by its singular value to this power, since weak ones are noise.
_COMPONENT_POWER = 0.3
#: With fewer features than this, each view and its length say something of their own.
_FEW_FEATURES = 8
_LANDMARKS, _EXAMPLES, _RIDGE = 512, 2**13, 0.3
_ROWS_PER_BLOCK = 2048


def most_own_columns(width: int) -> int:
    """Return how many columns of a vector the node's own features may take."""
    return width * 7 // 8


@stored_as("attribute_blend")
@dataclass(frozen=True)
class Combination:
    """From `Neighbourhoods` to vectors: a node's own columns, then its neighbourhood's.

    Kept apart as in H2GCN, they let a classifier use either, or their contrast.
    """

    own_axes: np.ndarray
    pca: "NeighbourhoodPCA"
    imputer: "NeighbourhoodImputer"
    neighbourhood_length: float

    @classmethod
    def fit(
        cls,
        nodes: Neighbourhoods,
        groups: list[np.ndarray],
        unmixed_scales: list[np.ndarray],
        width: int,
        rng: np.random.Generator,
    ) -> Self:
        """Fit on a graph, given the rows and the scales of each attributed type."""
        rows, confidence = sample(np.flatnonzero(nodes.degrees), rng), None
        if len(rows):
            test = PermutationTest(nodes.features, groups, rng)
            confidence = test.confidence(rows, nodes.aggregators.overall[rows])
        n_unmixed = int(max(map(np.count_nonzero, unmixed_scales)))
        n_own, own_length, length = _split(nodes.width, n_unmixed, width, confidence)
        pca = NeighbourhoodPCA.fit(nodes, rows, width - n_own)
        imputer = NeighbourhoodImputer.fit(nodes, rows, pca, rng)
        least = _LEAST_DEVIATION * np.concatenate(unmixed_scales)
        places = _own_places(list(map(len, unmixed_scales)), n_own)
        own_axes = np.maximum(own_length, least)[:, None] * places
        return cls(own_axes.astype(np.float32), pca, imputer, length)

    def transform(self, nodes: Neighbourhoods, n_rows: int) -> np.ndarray:
        """Return the vectors of the first `n_rows` nodes."""
        n_own = self.own_axes.shape[1]
        vectors = np.empty((n_rows, n_own + self.pca.axes.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            own, around = nodes.features[rows], self.pca.transform(nodes, rows)
            if (lone := nodes.degrees[rows] == 0).any():
                around[lone] = self.imputer.predict(own[lone])
            vectors[rows, :n_own] = own @ self.own_axes
            vectors[rows, n_own:] = self.neighbourhood_length * around

        in_threads(fill, blocks(n_rows, _ROWS_PER_BLOCK))
        return vectors


def _split(
    n_features: int, n_unmixed: int, width: int, confidence: float | None
) -> tuple[int, float, float]:
    """Return the number of own columns, their length, and that of the other columns.

    `confidence` is how surely the edges bear on the features, or None without edges.
    """
    most = most_own_columns(width)
    if n_features <= most:  # few features, each as long as a standardised one
        length = max(2, n_features**0.5)
        other = 0 if confidence is None else 1 + confidence * (length - 1)
        return n_features, length, other
    if confidence is None:
        return min(n_features, width), 2, 0
    # In a narrow vector, such as a plot's, the neighbourhood is worth more.
    least = min(n_unmixed + np.clip(width - 16, 0, width // 4), most)
    shift = confidence * (_LONGER - _SHORTER)
    return round(most - confidence * (most - least)), _LONGER - shift, _SHORTER + shift


def _own_places(widths: list[int], n_own: int) -> np.ndarray:
    """Map each type's first features to own columns, shared if these are too few."""
    places, start, taken = np.zeros((sum(widths), n_own), np.float32), 0, 0
    for width in widths:
        kept = np.arange(min(width, n_own))
        places[start + kept, (taken + kept) % max(n_own, 1)] = 1
        start, taken = start + width, taken + len(kept)
    return places


@stored_as("attribute_summary")
@dataclass(frozen=True)
class NeighbourhoodPCA:
    """The principal components of a node's normalised views and of its log degree."""

    centres: np.ndarray
    #: The mean squared length of each view.
    view_squares: np.ndarray
    mean_log_degree: float
    axes: np.ndarray
    #: The mean squared length of the components.
    square: float

    @classmethod
    def fit(cls, nodes: Neighbourhoods, rows: np.ndarray, width: int) -> Self:
        """Fit `width` columns on these linked nodes."""
        views, n_rows = nodes.views(rows), max(len(rows), 1)
        counts = np.maximum(views.any(axis=2).sum(axis=0), 1)[:, None]
        centres = (views.sum(axis=0, dtype=float) / counts).astype(np.float32)
        views = _centred(views, centres)
        squares = np.einsum("ijk,ijk->ij", views, views).sum(axis=0)[:, None] / counts
        degree = float(np.log1p(nodes.degrees[rows]).sum() / n_rows)
        pca = cls(centres, squares, degree, np.empty(0), 0)

        table = pca._inputs(views, nodes.degrees[rows])
        few = _FEW_FEATURES / (_FEW_FEATURES + nodes.width)
        weights = np.full(table.shape[1], max(_MEAN_WEIGHT, few), np.float32)
        weights[: nodes.width], weights[-1] = 1, _DEGREE_WEIGHT
        table *= weights
        values, axes = principal_axes(table, width)
        axes *= (values / values[:1]) ** (_COMPONENT_POWER * (1 - few))
        square = float(np.square(values * np.linalg.norm(axes, axis=0)).sum()) / n_rows
        axes = widened(weights[:, None] * axes, width).astype(np.float32)
        return replace(pca, axes=axes, square=square)

    def transform(self, nodes: Neighbourhoods, rows: np.ndarray | slice) -> np.ndarray:
        """Return rows of a length near 1."""
        views = _centred(nodes.views(rows), self.centres)
        table = self._inputs(views, nodes.degrees[rows]) @ self.axes
        return _normalised(table, self.square, nodes.width)

    def _inputs(self, views: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        views = _normalised(views, self.view_squares, views.shape[2])
        flat = views.reshape(len(views), self.centres.size)
        log_degrees = np.log1p(degrees[:, None]) - self.mean_log_degree
        return np.hstack([flat, log_degrees], dtype=np.float32)


@stored_as("attribute_guess")
@dataclass(frozen=True)
class NeighbourhoodImputer:
    """Kernel ridge regression from a lone node's features to its neighbourhood.

    Without it, a node that has no edges yet would look like none that a classifier has
    seen, and be judged worse than by its attributes alone. The kernel is taken to a few
    `landmarks` only, since an exact one would be cubic in the number of examples.
    """

    landmarks: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        nodes: Neighbourhoods,
        rows: np.ndarray,
        pca: NeighbourhoodPCA,
        rng: np.random.Generator,
    ) -> Self:
        """Fit on these linked nodes."""
        rows = sample(rows[nodes.features[rows].any(axis=1)], rng, _EXAMPLES)
        landmarks = nodes.features[sample(rows, rng, _LANDMARKS)]
        if not len(rows):
            return cls(landmarks, np.zeros((nodes.width, pca.axes.shape[1])))
        inputs = _with_kernel(nodes.features[rows], landmarks).astype(float)
        targets = pca.transform(nodes, rows)
        weights = ridge_regression(inputs, targets, _RIDGE, solver="cholesky")
        return cls(landmarks, weights.T.reshape(inputs.shape[1], -1))

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Return rows of a length near 1, or zeros where there are no features."""
        predicted = _with_kernel(features, self.landmarks) @ self.weights
        known = features.any(axis=1, keepdims=True)
        return _normalised(predicted, 1, features.shape[1]) * known


def _with_kernel(features: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    if not len(landmarks):
        return features
    return np.hstack([features, rbf_kernel(features, landmarks, gamma=1)])


def _centred(views: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Subtract the mean in place, but not where no feature has arrived."""
    empty = ~views.any(axis=2)
    views -= centres
    views[empty] = 0
    return views


def _normalised(
    vectors: np.ndarray, mean_square: float | np.ndarray, n_features: int
) -> np.ndarray:
    """Bring vectors towards length 1, in place.

    A mean of many neighbours is shorter than one of few, but says no less. With few
    features the length is itself information, so more of it is kept.
    """
    squares = np.einsum("...i,...i->...", vectors, vectors)[..., None]
    squares = n_features * squares + _FEW_FEATURES * mean_square
    squares /= n_features + _FEW_FEATURES
    vectors *= reciprocal(np.sqrt(squares)).astype(np.float32)
    return vectors
