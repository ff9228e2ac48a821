"""Vectors of nodes' attributes, whose sum over a graph keeps their distribution."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._utils.storage import stored_as
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.randomized import principal_axes
from ..nodes.attribute_embedding import AttributeEmbedding
from ..nodes.attributes.features import UniformAttributesError
from .encoded import EncodedVectors
from .labels import Labels

#: The quartiles and the two extremes.
_QUANTILES = np.linspace(0, 1, 5)
#: These bound the memory of the binned table, which is five times as wide.
_ROWS_PER_BLOCK, _SAMPLE_ROWS = 4096, 2**15


@stored_as("attribute_ranges")
@dataclass(frozen=True)
class QuantileBins:
    """Spreads each attribute over bins, and projects those on their principal `axes`.

    A sum of the attributes themselves could not tell values near 5 from a mix of 0 and
    10. The vectors are centred, and their mean squared length is 1.
    """

    #: Brings numbers, categories and words to one scale, and fills their gaps.
    scaler: EncodedVectors
    #: For each column of the scaler that varies, its distinct quantiles.
    knots: dict[int, np.ndarray]
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, graphs: Sequence[Graph], max_width: int, seed: int) -> Self | None:
        """Return None if no attribute varies."""
        embedder = AttributeEmbedding(reach=0, random_state=seed)
        no_labels = Labels("node", False)
        try:
            scaler = EncodedVectors.fit(embedder, graphs, no_labels, True, seed)
        except UniformAttributesError:
            return None
        scaled = embedder.embedding_[:: 1 + len(embedder.nodes_) // _SAMPLE_ROWS]
        quantiles = map(np.unique, np.quantile(scaled, _QUANTILES, axis=0).T)
        knots = {column: at for column, at in enumerate(quantiles) if len(at) > 1}
        binned = _linear_splines(scaled, knots)
        centre = binned.mean(axis=0)
        values, axes = principal_axes(binned - centre, max_width)
        axes *= len(binned) ** 0.5 / (np.linalg.norm(values) or 1)
        return cls(scaler, knots, centre, axes)

    def transform(self, graphs: Sequence[Graph]) -> np.ndarray:
        """Return a vector for each node."""
        scaled = self.scaler.transform(graphs)
        vectors = np.empty((len(scaled), self.axes.shape[1]), np.float32)
        for rows in blocks(len(scaled), _ROWS_PER_BLOCK):
            binned = _linear_splines(scaled[rows], self.knots)
            vectors[rows] = (binned - self.centre) @ self.axes
        return vectors


def _linear_splines(scaled: np.ndarray, knots: dict[int, np.ndarray]) -> np.ndarray:
    """Return a column for each knot. A value is split between the two around it."""
    columns = [
        np.interp(scaled[:, column], at, unit_vector)
        for column, at in knots.items()
        for unit_vector in np.eye(len(at))
    ]
    return np.column_stack(columns or [np.zeros(len(scaled))])
