"""Vectors for a node's attributes, whose sum over a graph keeps their distribution.

A sum of the attributes themselves cannot tell values near 5 from a mix of 0 and 10. So
each one is first spread over five ranges, from its lowest values to its highest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._utils.storage import stored_as
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.randomized import principal_axes
from ..nodes.attribute_embedding import (
    AttributeEmbedding,
    UniformAttributesError,
)
from .joining import Joining, sample

_QUANTILES = np.linspace(0, 1, 5)
_ROWS_PER_BLOCK = 4096
_SAMPLE_ROWS = 2**15


@stored_as("attribute_ranges")
@dataclass(frozen=True)
class Ranges:
    """From attributes to centred vectors, whose mean squared length is 1."""

    joining: Joining
    #: Brings numbers, categories and words to one scale, and fills their gaps.
    scaler: AttributeEmbedding
    #: For each column of the scaler that varies, its distinct quantiles.
    knots: dict[int, np.ndarray]
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def learn(
        cls, graphs: Sequence[Graph], node_attributes: Any, most_columns: int, seed: int
    ) -> Self | None:
        """Return None if the graphs have no attributes that vary and are wanted."""
        joining = Joining.learn(graphs, False, node_attributes)
        if not joining.columns:
            return None
        graph = joining(sample(graphs, seed))
        try:
            scaler = AttributeEmbedding(reach=0, random_state=seed).fit(graph)
        except UniformAttributesError:
            return None
        scaled = scaler.embedding_[:: 1 + len(graph) // _SAMPLE_ROWS]
        each = map(np.unique, np.quantile(scaled, _QUANTILES, axis=0).T)
        knots = {column: at for column, at in enumerate(each) if len(at) > 1}
        shares = _shares(scaled, knots)
        centre = shares.mean(axis=0)
        values, axes = principal_axes(shares - centre, most_columns)
        axes *= len(shares) ** 0.5 / (np.linalg.norm(values) or 1)
        return cls(joining, scaler, knots, centre, axes)

    def __call__(self, graphs: Sequence[Graph]) -> np.ndarray:
        scaled = self.scaler._result.encode(self.joining(graphs))
        vectors = np.empty((len(scaled), self.axes.shape[1]), np.float32)
        for rows in blocks(len(scaled), _ROWS_PER_BLOCK):
            shares = _shares(scaled[rows], self.knots)
            vectors[rows] = (shares - self.centre) @ self.axes
        return vectors


def _shares(scaled: np.ndarray, knots: dict[int, np.ndarray]) -> np.ndarray:
    """Share each value between the two knots around it, by how near it is to them."""
    columns = [
        np.interp(scaled[:, column], at, peak)
        for column, at in knots.items()
        for peak in np.eye(len(at))
    ]
    return np.column_stack(columns or [np.zeros(len(scaled))])
