"""A node's surroundings in a few columns, seen or guessed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._utils.storage import stored_as
from ...linalg.dense import gram, reciprocal, row_dots, widened
from ...linalg.randomized import principal_axes
from .edges import sample
from .surroundings import Surroundings

# Weights, against 1 for the wider blend.
_NEIGHBOURS, _DEGREE = 0.3, 0.2
# The stronger an axis, the less of it is chance.
_AXIS_POWER = 0.3
# With fewer attributes than this, each view and its length say something of their own.
_FEW = 8
_LANDMARKS, _EXAMPLES, _RIDGE = 512, 2**13, 0.3


@stored_as("attribute_summary")
@dataclass(frozen=True)
class Summary:
    """The main axes of the views that `Surroundings` gives, and of the degree."""

    centres: np.ndarray
    view_squares: np.ndarray
    usual_degree: float
    axes: np.ndarray
    square: float

    @classmethod
    def learn(cls, nodes: Surroundings, rows: np.ndarray, width: int) -> Self:
        """Learn `width` columns from these linked nodes."""
        views, n_rows = nodes.views(rows), max(len(rows), 1)
        counts = np.maximum(views.any(axis=2).sum(axis=0), 1)[:, None]
        centres = (views.sum(axis=0, dtype=float) / counts).astype(np.float32)
        squares = np.square(_centred(views, centres)).sum(axis=(0, 2))[:, None] / counts
        degree = float(np.log1p(nodes.degrees[rows]).sum() / n_rows)
        draft = cls(centres, squares, degree, np.empty(0), 0)

        table = draft._side_by_side(nodes, rows)
        few = _FEW / (_FEW + nodes.rank)
        weights = np.full(table.shape[1], max(_NEIGHBOURS, few), np.float32)
        weights[: nodes.rank], weights[-1] = 1, _DEGREE
        values, axes = principal_axes(table * weights, width)
        axes = (
            weights[:, None] * axes * (values / values[:1]) ** (_AXIS_POWER * (1 - few))
        )
        axes = widened(axes, width).astype(np.float32)
        square = float(np.square(table @ axes).sum()) / n_rows
        return replace(draft, axes=axes, square=square)

    def __call__(self, nodes: Surroundings, rows: np.ndarray | slice) -> np.ndarray:
        """Return rows of a length near 1."""
        table = self._side_by_side(nodes, rows) @ self.axes
        return _evened(table, self.square, nodes.rank)

    def _side_by_side(
        self, nodes: Surroundings, rows: np.ndarray | slice
    ) -> np.ndarray:
        views = _centred(nodes.views(rows), self.centres)
        views = _evened(views, self.view_squares, nodes.rank)
        degrees = np.log1p(nodes.degrees[rows, None]) - self.usual_degree
        flat = views.reshape(len(views), self.centres.size)
        return np.hstack([flat, degrees], dtype=np.float32)


@stored_as("attribute_guess")
@dataclass(frozen=True)
class Guess:
    """The summary that is usual for a node's attributes, by kernel ridge regression.

    Without it, a node that has no edges yet would look like none that a classifier has
    seen, and be judged worse than by its attributes alone.
    """

    landmarks: np.ndarray
    weights: np.ndarray

    @classmethod
    def learn(
        cls,
        nodes: Surroundings,
        rows: np.ndarray,
        summary: Summary,
        rng: np.random.Generator,
    ) -> Self:
        """Learn from these linked nodes."""
        rows = sample(rows[nodes.own[rows].any(axis=1)], rng, _EXAMPLES)
        landmarks = nodes.own[sample(rows, rng, _LANDMARKS)]
        table = _with_nearness(nodes.own[rows], landmarks).astype(float)
        squares = gram(table, table) + _RIDGE * np.eye(table.shape[1])
        return cls(
            landmarks, np.linalg.solve(squares, gram(table, summary(nodes, rows)))
        )

    def __call__(self, own: np.ndarray) -> np.ndarray:
        """Return rows of a length near 1, or zeros where there are no attributes."""
        guessed = _with_nearness(own, self.landmarks) @ self.weights
        return _evened(guessed, 1, own.shape[1]) * own.any(axis=1, keepdims=True)


def _with_nearness(own: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    squares = row_dots(own, own)[:, None] + row_dots(landmarks, landmarks)
    return np.hstack([own, np.exp(2 * own @ landmarks.T - squares)])


def _centred(views: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Subtract the mean, but not where no attribute has arrived."""
    return views - centres * views.any(axis=2, keepdims=True)


def _evened(vectors: np.ndarray, usual: float | np.ndarray, rank: int) -> np.ndarray:
    """Bring vectors, whose squared length is about `usual`, towards length 1 in place.

    A mean of many neighbours is shorter than one of few, but says no less. With few
    attributes the length is itself information, so more of it is kept.
    """
    squares = np.einsum("...i,...i->...", vectors, vectors)[..., None]
    squares = (rank * squares + _FEW * usual) / (rank + _FEW)
    vectors *= reciprocal(np.sqrt(squares)).astype(np.float32)
    return vectors
