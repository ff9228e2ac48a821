"""What the factorizations share: weights without a unit, and tables as features."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..embedding.encoding import FEATURE_LENGTH
from ..graph import Graph
from ..linalg.csr import with_entries
from ..linalg.dense import (
    reciprocal,
    row_lengths,
    walk_matrix,
    widened,
    with_row_length,
)
from ..linalg.laplacian import laplacian_eigenpairs
from ..linalg.solvers import Solver

# Against the heaviest weight, and against the longest row.
_LIGHTEST, _ROUNDING = 1e-30, 1e-9
# The rest are tuned on the F1 of the labelled graphs in the benchmarks.
#: Eigenvectors fade as heat would in this many steps of a walk.
_DIFFUSION_TIME = 2
#: A node's leverage is its share of each column's squares, summed over the columns.
#: A component with less than this in all gets one vector.
_LEAST_LEVERAGE = 0.1
#: Against the mean leverage: below these, a component or a node counts as left out,
#: and a node's row as noisy.
_COMPONENT_LEFT_OUT, _NODE_LEFT_OUT, _NOISY = 0.25, 1e-4, 0.02
#: A node with at most so many paths of two steps has a noisy row too.
_FEW_PATHS = 10
#: How often such a row is averaged with its neighbours'.
N_SMOOTHINGS = 3
#: How far at least the vectors of small components lie from their common direction.
_LEAST_SPREAD = 0.3


def peak_bytes(graph: Graph, n_columns: float, bytes_per_arc: float) -> float:
    """Return the size of so many float32 columns, and of working copies of the graph.

    Each method's figures are measured on power-law graphs with 5 and 60 arcs a node.
    """
    return 4.0 * graph.n_nodes * n_columns + bytes_per_arc * graph.adjacency.nnz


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
    leverage = squares @ reciprocal(strengths)
    del squares
    totals, sizes = (np.bincount(components, w)[components] for w in (leverage, None))
    minor = totals < _LEAST_LEVERAGE
    directions = _component_directions(components, table.shape[1], solver.rng)
    directions[:, np.argsort(-strengths)] = directions.copy()  # weakest columns last
    features[minor] = FEATURE_LENGTH * directions[components[minor]]
    mean = leverage.mean()
    left_out = (leverage < _NODE_LEFT_OUT * mean) | (
        totals < _COMPONENT_LEFT_OUT * mean * sizes
    )
    _embed_large_parts(features, np.flatnonzero(left_out), adjacency, solver)
    # A faint row, or one with few paths of two steps, is noisy: neighbours steady it.
    links = (adjacency + adjacency.T).sign()
    degrees = np.diff(links.indptr)
    noisy = (leverage < _NOISY * mean) | (links @ degrees <= _FEW_PATHS)
    # Not if they are much of the graph, as in a matrix of similarities.
    rows = np.flatnonzero(noisy & ~minor & (degrees < len(degrees) / 4))
    around = walk_matrix(links[rows])
    for _ in range(N_SMOOTHINGS if len(rows) else 0):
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
        directions = _component_directions(parts, width, solver.rng)
        table += with_row_length(directions[parts], constant)
    return with_row_length(table, FEATURE_LENGTH, out=table), vectors, parts


def _component_directions(
    components: np.ndarray, width: int, rng: np.random.Generator
) -> np.ndarray:
    """Return a direction for each component, to stand in for its constant vector.

    Major components point away from each other, so a lone giant gets zeros. Minor
    ones gather around one direction if they outnumber the columns: thousands of
    unrelated ones would be noise to a classifier.
    """
    sizes = np.bincount(components)
    major = sizes >= sizes.max() / 10
    directions = rng.standard_normal((len(sizes) + 1, width))
    # Minor ones keep to the last columns, which the major ones need least.
    directions[np.append(~major, True), : -max(8, width // 4)] = 0
    directions, shared = np.split(with_row_length(directions, 1), [-1])
    directions[major] -= directions[major].mean(axis=0)
    spread = max(_LEAST_SPREAD, width / len(sizes))
    directions[~major] = shared + spread * directions[~major]
    return with_row_length(directions, 1)


def with_neighbours(features: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """Add to each row the mean of its neighbours', and restore its length."""
    return as_features(features + walk_matrix(adjacency) @ features)


def ranking_terms(adjacency: sparse.csr_array, n_steps: int) -> dict[str, Any]:
    """Return what `RankedWithCosine` adds to log ratios of walks of up to `n_steps`.

    The ratios are highest among rare nodes, whose cliques take most columns. So the
    cosine says who is near, and the log of the degree who is likely to gain a link.
    Longer walks give larger ratios. The weights are tuned on the recall of
    ego_facebook, astroph and wiki_vote.
    """
    cosine_weight, degree_weight = (3.0, 0.15) if n_steps == 1 else (8.0, 1.0)
    degrees = np.maximum(np.bincount(adjacency.indices, None, adjacency.shape[0]), 0.5)
    prior = degree_weight * np.log(degrees / degrees.min(), dtype=np.float32)
    return {"prior": prior, "cosine_weight": cosine_weight}
