"""What the factorizations share: weights without a unit, and tables as features."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ...linalg import reciprocal, row_lengths, with_entries, with_row_length
from ..base import FEATURE_LENGTH
from .components import component_directions

_LIGHTEST = 1e-30
_ROUNDING = 1e-9
_SHARE_OF_A_COLUMN = 0.1


def without_unit(adjacency: sparse.csr_array) -> tuple[sparse.csr_array, float]:
    """Return the matrix divided by its heaviest weight, and that weight.

    Rounding makes the matrix the same in any unit. Otherwise its last bits would
    pick the signs of eigenvectors, and the axes of a repeated eigenvalue.
    """
    unit = float(adjacency.data.max())
    weights = np.maximum(adjacency.data / unit, _LIGHTEST).astype(np.float32)
    return with_entries(adjacency, weights.astype(float)), unit


def as_features(table: np.ndarray, length: float = FEATURE_LENGTH) -> np.ndarray:
    """Return rows of one length, or of zeros where there is only rounding to scale."""
    lengths = row_lengths(table)
    return with_row_length(table, length * (lengths > _ROUNDING * lengths.max()))


def features_by_component(
    table: np.ndarray, adjacency: sparse.csr_array, rng: np.random.Generator
) -> np.ndarray:
    """Like `as_features`, but a component that won no column gets one shared vector.

    Its own rows hold only what is left of the solver's random start.
    """
    n_parts, components = csgraph.connected_components(adjacency, directed=False)
    features = as_features(table)
    if n_parts > 1:
        squares = np.square(table, dtype=np.float32)
        columns_won = np.bincount(components, squares @ reciprocal(squares.sum(axis=0)))
        lost = np.flatnonzero(columns_won[components] < _SHARE_OF_A_COLUMN)
        directions = component_directions(components, table.shape[1], rng)
        features[lost] = FEATURE_LENGTH * directions[components[lost]]
    return features


def shares(width: int, n_parts: int) -> list[int]:
    """Divide columns among parts, earlier ones taking what is left over."""
    return [len(part) for part in np.array_split(range(width), min(width, n_parts))]


def widened(table: np.ndarray, width: int) -> np.ndarray:
    """Return the table cut, or padded with zero columns, to this width."""
    return np.pad(table[:, :width], [(0, 0), (0, max(0, width - table.shape[1]))])
