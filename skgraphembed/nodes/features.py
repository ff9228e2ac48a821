"""What the factorizations share: weights without a unit, and tables as features."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..base import FEATURE_LENGTH
from ..linalg.csr import transitions, with_entries
from ..linalg.dense import RowBlocks, reciprocal, row_lengths, widened, with_row_length
from ..linalg.eigen import Solver
from ..linalg.laplacian import laplacian_eigenpairs
from .components import component_directions

_LIGHTEST = 1e-30
_ROUNDING = 1e-9
#: Eigenvectors fade as heat would in this many steps of a walk.
_DIFFUSION_TIME = 2
#: A component that holds less of the table than this gets one vector.
_SHARE_OF_A_COLUMN = 0.1
#: Shares of the table, against the mean node's: below these a component or a node is
#: left out, and a node's row is noisy.
_COMPONENT_LEFT_OUT, _NODE_LEFT_OUT, _NOISY = 0.25, 1e-4, 0.02
_FEW_PATHS = 10
BLENDS = 3


def without_unit(adjacency: sparse.csr_array) -> tuple[sparse.csr_array, float]:
    """Return the matrix divided by its heaviest weight, and that weight.

    Rounding makes the matrix the same in any unit. Otherwise its last bits would
    pick the signs of eigenvectors, and the axes of a repeated eigenvalue.
    """
    unit = float(adjacency.data.max())
    weights = np.maximum(adjacency.data / unit, _LIGHTEST).astype(np.float32)
    return with_entries(adjacency, weights.astype(float)), unit


def as_features(table: np.ndarray) -> np.ndarray:
    """Scale each row to `FEATURE_LENGTH`, or to zero if it holds only rounding."""
    lengths = row_lengths(table)
    return with_row_length(
        table, FEATURE_LENGTH * (lengths > _ROUNDING * lengths.max())
    )


def features_by_component(
    table: np.ndarray, adjacency: sparse.csr_array, solver: Solver
) -> np.ndarray:
    """Like `as_features`, but with other rows for nodes that the table leaves out.

    A dense part of a graph can take every column. A large part that is left out then
    gets eigenmaps of its own, and a small component one vector for all its nodes.
    """
    features = as_features(table)
    _, components = csgraph.connected_components(adjacency, directed=False)
    squares = np.square(table, dtype=np.float32)
    strengths = squares.sum(axis=0)
    won = squares @ reciprocal(strengths)  # each node's share of the columns
    totals, sizes = (np.bincount(components, w)[components] for w in (won, None))
    lost = totals < _SHARE_OF_A_COLUMN
    directions = component_directions(components, table.shape[1], solver.rng)
    directions[:, np.argsort(-strengths)] = directions.copy()  # weakest columns last
    features[lost] = FEATURE_LENGTH * directions[components[lost]]
    mean = won.mean()
    out = (won < _NODE_LEFT_OUT * mean) | (totals < _COMPONENT_LEFT_OUT * mean * sizes)
    _embed_large_parts(features, np.flatnonzero(out), adjacency, solver)
    # A faint row, or one with few paths of two steps, is noisy: neighbours steady it.
    links = (adjacency + adjacency.T).sign()
    degrees = np.diff(links.indptr)
    noisy = (won < _NOISY * mean) | (links @ degrees <= _FEW_PATHS)
    # Not if they are much of the graph, as in a matrix of similarities.
    rows = np.flatnonzero(noisy & ~lost & (degrees < len(degrees) / 4))
    around = RowBlocks(transitions(links[rows]))
    for _ in range(BLENDS if len(rows) else 0):
        features[rows] = as_features(features[rows] + around @ features)
    return features


def _embed_large_parts(
    features: np.ndarray, rows: np.ndarray, adjacency: sparse.csr_array, solver: Solver
) -> None:
    """Overwrite the `rows` that form a large connected part with its eigenmaps."""
    _, parts = csgraph.connected_components(adjacency[rows][:, rows], directed=False)
    rows = rows[np.bincount(parts)[parts] >= max(50, len(features) / 100)]
    if len(rows):
        links = adjacency[rows][:, rows]
        # The range of the weights may be why these nodes were left out.
        links.data = np.log1p(links.data / np.quantile(links.data, 0.1))
        links = links + links.T
        own, _, _ = eigenmaps(links, links.sum(axis=1), features.shape[1], solver)
        features[rows] = own[:, ::-1]  # away from the other nodes' strongest columns


def eigenmaps(
    adjacency: sparse.csr_array, masses: np.ndarray, width: int, solver: Solver
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return features, the Laplacian's eigenvectors that they weigh, and components."""
    n_parts, parts = csgraph.connected_components(adjacency, directed=False)
    values, vectors = laplacian_eigenpairs(adjacency, masses, parts, width, solver)
    heat = np.exp(-_DIFFUSION_TIME * np.minimum(values, 2), dtype=np.float32)
    table = widened(vectors * heat, width)
    if n_parts > 1:
        constant = np.sqrt(masses / np.bincount(parts, masses)[parts])
        directions = component_directions(parts, width, solver.rng)
        table += with_row_length(directions[parts], constant)
    return with_row_length(table, FEATURE_LENGTH, out=table), vectors, parts


def with_neighbours(features: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """Add to each row the mean of its neighbours', and restore its length."""
    return as_features(features + RowBlocks(transitions(adjacency)) @ features)


def popularity(adjacency: sparse.csr_array, n_steps: int) -> np.ndarray | None:
    """Return what turns log ratios against chance into a ranking of likely links.

    That is the log of the target's degree, but halved: a factorization shrinks the
    ratios. One step needs none, as only edges have ratios and hubs have most of those.
    """
    degrees = np.maximum(np.bincount(adjacency.indices, None, adjacency.shape[0]), 0.5)
    return np.log(degrees / degrees.min(), dtype="f4") / 2 if n_steps > 1 else None


def shares(width: int, n_parts: int) -> list[int]:
    """Divide columns among parts, earlier ones taking what is left over."""
    return [len(part) for part in np.array_split(range(width), min(width, n_parts))]
