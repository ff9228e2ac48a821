"""Join a node's own features and its neighbourhood's into one vector.

The constants were tuned on the graphs with attributes in the benchmarks.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.linear_model import ridge_regression

from ..._utils.plain_models import kernel
from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...linalg.dense import reciprocal, widened
from ...linalg.randomized import principal_axes
from ..inductive import sample
from .features import AttributeFeatures
from .propagation import Neighbourhoods

#: The length of each part of a vector, unless the features are many, as words are.
_FULL_LENGTH = 2.0
_OWN_WORDS_LENGTH, _NEIGHBOURS_WORDS_LENGTH = 0.36, 1.2
#: The weights of the neighbours' means and of the degree, against 1 for the diffusion.
_MEAN_WEIGHT, _DEGREE_WEIGHT = 0.3, 0.2
#: A component is scaled by its singular value to this power, since weak ones are noise.
_COMPONENT_POWER = 0.3
#: With fewer features than this, each view and its length say something of their own.
_FEW_FEATURES = 8
_N_LANDMARKS, _N_EXAMPLES, _PENALTY = 512, 2**13, 0.3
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

    #: Maps the features to the node's own columns.
    own_axes: np.ndarray
    pca: "NeighbourhoodPCA"
    imputer: "NeighbourhoodImputer"
    neighbourhood_length: float

    @classmethod
    def fit(
        cls,
        nodes: Neighbourhoods,
        features: AttributeFeatures,
        width: int,
        rng: np.random.Generator,
    ) -> Self:
        """Fit vectors of this width on a graph, whose `features` made `nodes`."""
        linked = sample(np.flatnonzero(nodes.degrees), rng)
        if nodes.width <= most_own_columns(width):
            # Each of a few features is as long as a standardised one.
            n_own = nodes.width
            own_length = length = max(_FULL_LENGTH, nodes.width**0.5)
        elif not len(linked):
            n_own, own_length, length = min(nodes.width, width), _FULL_LENGTH, 0
        else:
            # Each of many features, such as words, is weak evidence, so most columns
            # go to the neighbourhood. In a narrow vector, such as a plot's, all do.
            n_unmixed = max(each.n_unmixed for each in features.encoders.values())
            n_words = int(np.clip(width - 16, 0, width // 4))
            n_own = min(n_unmixed + n_words, most_own_columns(width))
            own_length, length = _OWN_WORDS_LENGTH, _NEIGHBOURS_WORDS_LENGTH
        pca = NeighbourhoodPCA.fit(nodes, linked, width - n_own)
        imputer = NeighbourhoodImputer.fit(nodes, linked, pca, rng)
        return cls(_own_axes(features, n_own, own_length), pca, imputer, length)

    def transform(self, nodes: Neighbourhoods, n_rows: int) -> np.ndarray:
        """Return the vectors of the first `n_rows` nodes."""
        n_own = self.own_axes.shape[1]
        vectors = np.empty((n_rows, n_own + self.pca.axes.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            own, around = nodes.features[rows], self.pca.transform(nodes, rows)
            lone = nodes.degrees[rows] == 0
            if lone.any():
                around[lone] = self.imputer.predict(own[lone])
            vectors[rows, :n_own] = own @ self.own_axes
            vectors[rows, n_own:] = self.neighbourhood_length * around

        in_threads(fill, blocks(n_rows, _ROWS_PER_BLOCK))
        return vectors


def _own_axes(features: AttributeFeatures, n_own: int, length: float) -> np.ndarray:
    """Map each type's first features to own columns, shared if these are too few."""
    blocks_of_axes, start = [], 0
    for encoder, width in zip(features.encoders.values(), features.widths, strict=True):
        axes = length * np.eye(width, n_own, dtype=np.float32)
        # An age or a town beside the words is no weak evidence, and is not shortened.
        axes[: encoder.n_unmixed] *= max(1, _FULL_LENGTH / length)
        blocks_of_axes.append(np.roll(axes, start, axis=1))
        start += min(width, n_own)
    return np.vstack(blocks_of_axes)


@stored_as("attribute_summary")
@dataclass(frozen=True)
class NeighbourhoodPCA:
    """The principal components of a node's normalised views and of its log degree."""

    #: The mean of each view.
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
        # A view is zero where no feature has arrived, and those rows do not count.
        views, n_rows = nodes.views(rows), max(len(rows), 1)
        counts = np.maximum(views.any(axis=2).sum(axis=0), 1)[:, None]
        centres = (views.sum(axis=0, dtype=float) / counts).astype(np.float32)
        views = _centred(views, centres)
        view_squares = np.vecdot(views, views).sum(axis=0)[:, None] / counts
        mean_log_degree = float(np.log1p(nodes.degrees[rows]).sum() / n_rows)
        pca = cls(centres, view_squares, mean_log_degree, axes=np.empty(0), square=0)
        table = pca._inputs(views, nodes.degrees[rows])

        # This goes from 1 for few features, which all count alike, to 0 for many.
        few = _FEW_FEATURES / (_FEW_FEATURES + nodes.width)
        weights = np.full(table.shape[1], max(_MEAN_WEIGHT, few), np.float32)
        weights[: nodes.width] = 1  # the diffusion
        weights[-1] = _DEGREE_WEIGHT
        table *= weights
        values, axes = principal_axes(table, width)
        scales = (values / values[:1]) ** (_COMPONENT_POWER * (1 - few))
        square = float(np.square(values * scales).sum()) / n_rows
        axes = widened(weights[:, None] * axes * scales, width).astype(np.float32)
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
        rows = sample(rows[nodes.features[rows].any(axis=1)], rng, _N_EXAMPLES)
        landmarks = nodes.features[sample(rows, rng, _N_LANDMARKS)]
        if not len(rows):
            return cls(landmarks, np.zeros((nodes.width, pca.axes.shape[1])))
        inputs = _with_kernel(nodes.features[rows], landmarks)
        targets = pca.transform(nodes, rows)
        weights = ridge_regression(inputs, targets, _PENALTY, solver="cholesky")
        return cls(landmarks, weights.T.reshape(inputs.shape[1], -1))

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Return rows of a length near 1, or zeros where there are no features."""
        predicted = _with_kernel(features, self.landmarks) @ self.weights
        known = features.any(axis=1, keepdims=True)
        return _normalised(predicted, 1, features.shape[1]) * known


def _with_kernel(features: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.hstack([features, kernel(features, landmarks, gamma=1)])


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
    squares = np.vecdot(vectors, vectors)[..., None]
    squares = n_features * squares + _FEW_FEATURES * mean_square
    squares /= n_features + _FEW_FEATURES
    vectors *= reciprocal(np.sqrt(squares)).astype(np.float32)
    return vectors
