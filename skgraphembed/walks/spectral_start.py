"""A quick factorization that puts nodes near where skip-gram would leave them.

It holds three tables at most, and also runs on a cluster: see `linalg.partition`.
"""

from math import ceil

import numpy as np
from scipy import linalg, sparse

from .._utils.threads import blocks, in_threads, progress
from ..linalg.csr import transitions, with_entries
from ..linalg.dense import (
    ROWS_PER_BLOCK,
    centred_directions,
    gram,
    variance,
    widened,
    with_row_length,
)
from ..linalg.partition import by_rows, on_graph
from ..linalg.pmi import lift
from ..linalg.propagate import propagate, step_matrix
from ..linalg.randomized import left_factor, reduced

# These are tuned on the benchmarks of labels and of links.
_MIN_RANK = 32  # Fewer columns are better cut from a wider result.
_SVD_PASSES = 3
_MAX_ROUNDS, _MIN_STEPS, _MAX_STEPS = 5, 2, 6
_STAY = 0.3  # A walk that may stay in place cannot oscillate on a bipartite graph.
_MAX_COLLISION_CHANCE = 0.25


def spectral_start(flows: sparse.csr_array, width: int, seed: int) -> np.ndarray:
    """Return rows of length 1, close for nodes that walks on a symmetric graph join.

    It blends a local embedding, of who shares neighbours, with one of communities.
    """
    # The rank is a multiple of 4, as SciPy slows down on columns that are left over.
    rank = max(4 * ceil(width / 4), _MIN_RANK)
    flows = _evened(flows)
    with progress("Spectral start", 3) as bar:
        local = _local_embedding(flows, rank, seed)
        bar.update()
        communities = _community_embedding(flows, local, rank)
        bar.update()
        # The variance of rows of length 1 runs from 0 to 1. Sharp communities keep much
        # of it through the averaging, and the local embedding then counts less.
        local_weight = (1 - variance(communities)) ** 2
        local = centred_directions(local, out=local)
        local = with_row_length(local, local_weight, out=local)
        communities = centred_directions(communities, out=communities)
        directions = _unit_rows(_principal_components(local, communities, width))
        bar.update()
    return directions


@on_graph
def _evened(flows: sparse.csr_array) -> sparse.csr_array:
    """Take roots of weights so uneven that walks would stay on a few heavy edges.

    The measure is the chance that two walks leave a node by the same edge.
    """
    chance_if_even = np.mean(1 / np.diff(flows.indptr))
    allowed = max(_MAX_COLLISION_CHANCE, 2 * chance_if_even)
    while np.square(transitions(flows).data).sum() / flows.shape[0] > allowed:
        flows = with_entries(flows, np.sqrt(flows.data))
    return flows


def _local_embedding(flows: sparse.csr_array, rank: int, seed: int) -> np.ndarray:
    """Factorize how much likelier each edge is than chance, and average two steps."""
    rng = np.random.default_rng(seed)
    table, _ = left_factor(_log_lift(flows), rank, _SVD_PASSES, rng)
    table = propagate(step_matrix(flows), _unit_rows(table), 2, overwrite=True)
    return _unit_rows(reduced(table, rank, power=0.5, overwrite=True))


@on_graph
def _log_lift(flows: sparse.csr_array) -> sparse.csr_array:
    return with_entries(flows, np.log1p(lift(flows).data).astype(np.float32))


def _community_embedding(
    flows: sparse.csr_array, local: np.ndarray, rank: int
) -> np.ndarray:
    """In each round, average the rows over walks and make the columns orthogonal.

    This is subspace iteration, but on rows of length 1. True eigenvectors would spend
    their columns on small, loosely attached clusters.
    """
    step, lazy_step = step_matrix(flows), step_matrix(flows, _STAY)
    # A round lasts about as long as walks take to mix. If they mix fast, few rounds do.
    lost_per_step = 1 - variance(propagate(step, local)) / max(variance(local), 1e-6)
    steps_to_mix = 1 / max(lost_per_step, 1 / _MAX_STEPS)
    n_steps = max(round(steps_to_mix), _MIN_STEPS)
    n_rounds = min(n_steps + 1, _MAX_ROUNDS)

    table = local.copy()
    for _ in range(n_rounds):
        table = _unit_rows(propagate(lazy_step, table, n_steps, overwrite=True))
        table = _unit_rows(reduced(table, rank, power=0, overwrite=True))
    table = propagate(step, table)
    return propagate(lazy_step, table)


def _principal_components(
    left: np.ndarray, right: np.ndarray, width: int
) -> np.ndarray:
    """Return the top components of two tables side by side, without joining them."""
    across = gram(left, right)
    products = np.block([[gram(left, left), across], [across.T, gram(right, right)]])
    _, rising_axes = linalg.eigh(products, driver="evd")
    axes = widened(rising_axes[:, ::-1], width).astype(np.float32)
    return _project_side_by_side(left, right, axes)


@by_rows
def _project_side_by_side(
    left: np.ndarray, right: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    product = np.empty((len(left), axes.shape[1]), np.float32)

    def fill(rows: slice) -> None:
        product[rows] = np.hstack([left[rows], right[rows]]) @ axes

    in_threads(fill, blocks(len(left), ROWS_PER_BLOCK))
    return product


def _unit_rows(table: np.ndarray) -> np.ndarray:
    return with_row_length(table, 1, out=table)
