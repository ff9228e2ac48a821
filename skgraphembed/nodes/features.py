"""What the factorizations share: parameters, weights without a unit, and features."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._utils.estimator import with_parameters
from ..embedding.encoding import FEATURE_LENGTH
from ..linalg.csr import with_entries
from ..linalg.dense import reciprocal, row_lengths, widened, with_row_length
from ..linalg.laplacian import laplacian_eigenpairs
from ..linalg.propagate import propagate, step_matrix
from ..linalg.solvers import Solver
from .table_embedder import TableEmbedder

_LIGHTEST_WEIGHT = 1e-30  # It is a share of the heaviest, and fits in float32.
_ROUNDING = 1e-9  # A row this much shorter than the longest holds no information.
# The rest are tuned on the F1 of the labelled graphs in the benchmarks.
#: A component with less leverage than this, in all, gets one vector.
_MIN_COMPONENT_LEVERAGE = 0.1
#: A component, or a node, is left out below this share of the mean leverage.
_COMPONENT_LEFT_OUT, _NODE_LEFT_OUT = 0.25, 1e-4
#: A row is noisy below this share of the mean leverage, or if its node has at most so
#: many paths of two steps.
_FAINT, _FEW_PATHS = 0.02, 10
#: How often a row is averaged with its neighbours' to remove its noise.
N_SMOOTHINGS = 3
#: Eigenvectors fade as heat would in this many steps of a walk.
_DIFFUSION_TIME = 2
#: How far at least the vectors of small components lie from their common direction.
_MIN_SPREAD = 0.3


@with_parameters
class Factorization(TableEmbedder):
    """Base of the methods that take a `solver`."""

    solver: str = "auto"
    tol: float | None = None


def without_unit(adjacency: sparse.csr_array) -> tuple[sparse.csr_array, float]:
    """Return the matrix divided by its heaviest weight, and that weight.

    Rounding makes the matrix the same in any unit. Otherwise its last bits would
    pick the signs of eigenvectors, and the axes of a repeated eigenvalue.
    """
    unit = float(adjacency.data.max())
    weights = np.maximum(adjacency.data / unit, _LIGHTEST_WEIGHT).astype(np.float32)
    return with_entries(adjacency, weights.astype(float)), unit


def as_features(table: np.ndarray) -> np.ndarray:
    """Scale each row to `FEATURE_LENGTH`, or to zero if it holds only rounding."""
    lengths = row_lengths(table)
    is_real = lengths > _ROUNDING * lengths.max()
    return with_row_length(table, FEATURE_LENGTH * is_real)


def features_by_component(
    table: np.ndarray, adjacency: sparse.csr_array, solver: Solver
) -> np.ndarray:
    """Like `as_features`, but with better rows for nodes that the table leaves out.

    A factorization spends its columns on the densest parts of a graph, and leaves the
    other nodes near zero.
    """
    # A node's leverage is its share of each column's squares, summed over the columns.
    squares = np.square(table, dtype=np.float32)
    leverage = squares @ reciprocal(squares.sum(axis=0))
    del squares
    _, components = csgraph.connected_components(adjacency, directed=False)
    totals = np.bincount(components, leverage)[components]
    sizes = np.bincount(components)[components]
    features = as_features(table)

    # A component with hardly any leverage gets one vector for all its nodes.
    minor = totals < _MIN_COMPONENT_LEVERAGE
    directions = _component_directions(components, table.shape[1], solver.rng)
    features[minor] = FEATURE_LENGTH * directions[components[minor]]

    # But a large connected part that is left out gets eigenmaps of its own.
    left_out = totals / sizes < _COMPONENT_LEFT_OUT * leverage.mean()
    left_out |= leverage < _NODE_LEFT_OUT * leverage.mean()
    _embed_large_parts(features, np.flatnonzero(left_out), adjacency, solver)

    # Any other noisy row is averaged with its neighbours'.
    links = (adjacency + adjacency.T).sign()
    degrees = np.diff(links.indptr)
    noisy = (leverage < _FAINT * leverage.mean()) | (links @ degrees <= _FEW_PATHS)
    # The mean over much of the graph, as in a matrix of similarities, says nothing.
    noisy &= degrees < len(degrees) / 4
    return with_neighbours(features, links, N_SMOOTHINGS, fixed=minor | ~noisy)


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
        # Reversed, its strongest columns are those that the other nodes need least.
        features[rows] = own[:, ::-1]


def eigenmaps(
    adjacency: sparse.csr_array, masses: np.ndarray, width: int, solver: Solver
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return features, the Laplacian's eigenvectors that they weigh, and components."""
    _, components = csgraph.connected_components(adjacency, directed=False)
    values, vectors = laplacian_eigenpairs(adjacency, masses, components, width, solver)
    heat = np.exp(-_DIFFUSION_TIME * np.minimum(values, 2), dtype=np.float32)
    table = widened(vectors * heat, width)
    if components.any():
        constant = np.sqrt(masses / np.bincount(components, masses)[components])
        directions = _component_directions(components, width, solver.rng)
        table += with_row_length(directions[components], constant)
    return with_row_length(table, FEATURE_LENGTH, out=table), vectors, components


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
    # The last row is the direction that the minor components share. They keep to the
    # last columns, which the major ones need least.
    directions = rng.standard_normal((len(sizes) + 1, width))
    directions[np.append(~major, True), : -max(8, width // 4)] = 0
    directions = with_row_length(directions, 1)
    directions, shared = directions[:-1], directions[-1]
    directions[major] -= directions[major].mean(axis=0)
    spread = max(_MIN_SPREAD, width / len(sizes))
    directions[~major] = shared + spread * directions[~major]
    return with_row_length(directions, 1)


def with_neighbours(
    features: np.ndarray,
    adjacency: sparse.csr_array,
    n_steps: int = 1,
    fixed: np.ndarray | None = None,
) -> np.ndarray:
    """Blend each row, but the `fixed`, half and half with its neighbours' mean."""
    step = step_matrix(adjacency, stay=0.5)
    return as_features(propagate(step, features, n_steps, fixed=fixed, overwrite=True))


def ranking_terms(adjacency: sparse.csr_array, n_steps: int) -> dict[str, Any]:
    """Return what `RankedWithCosine` adds to log ratios of walks of up to `n_steps`.

    The ratios are highest among rare nodes, whose cliques take most columns. So the
    cosine says who is near, and the log of the degree who is likely to gain a link.
    Longer walks give larger ratios. The weights are tuned on the benchmarks of links.
    """
    cosine_weight, degree_weight = (3.0, 0.15) if n_steps == 1 else (8.0, 1.0)
    in_degrees = np.bincount(adjacency.indices, minlength=adjacency.shape[0])
    degrees = np.maximum(in_degrees, 0.5)
    prior = degree_weight * np.log(degrees / degrees.min(), dtype=np.float32)
    return {"prior": prior, "cosine_weight": cosine_weight}
