"""A quick factorization that puts nodes near where skip-gram would leave them.

It holds three tables at most, and also runs on a cluster: see `linalg.partition`.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from .._utils.threads import blocks, in_threads, progress
from ..linalg.csr import transitions, with_entries
from ..linalg.dense import (
    RowBlocks,
    centred_directions,
    gram,
    variance,
    walk_matrix,
    widened,
    with_row_length,
)
from ..linalg.partition import by_rows, on_graph
from ..linalg.pmi import lift
from ..linalg.randomized import left_factor, reduced

# Tuned on the benchmarks of node labels and of link ranking.
_MIN_RANK = 32  # fewer columns are better cut from a wider result
_PASSES = 3
_MAX_ROUNDS, _MIN_STEPS, _MAX_STEPS = 5, 2, 6
_LAZINESS = 0.3  # keeps walks on bipartite graphs from oscillating
_MAX_COLLISION_CHANCE = 0.25

_ROWS_PER_BLOCK = 2048
# Beyond, products wait for memory in any order, and a second matrix would be costly.
_MAX_REORDERED_NODES = 2**16


def spectral_start(
    flows: sparse.csr_array, width: int, seed: int, local_weight: float
) -> np.ndarray:
    """Return rows of length 1, close for nodes that walks on a symmetric graph join.

    It blends a local embedding, of who shares neighbours, with one of communities.
    """
    if not sparse.issparse(flows) or flows.shape[0] > _MAX_REORDERED_NODES:
        return _embed(flows, width, seed, local_weight)
    # With neighbours close together, the rows that a product reads stay in the cache.
    order = reverse_cuthill_mckee(flows, symmetric_mode=True)
    return _embed(flows[order][:, order], width, seed, local_weight)[np.argsort(order)]


def _embed(
    flows: sparse.csr_array, width: int, seed: int, local_weight: float
) -> np.ndarray:
    # SciPy multiplies four columns at a time, and slows down if some are left over.
    rank, flows = max(width + -width % 4, _MIN_RANK), _evened(flows)
    with progress("Spectral start", 3) as bar:
        # Local: an SVD of the edges' log lift, averaged over two steps of a walk.
        rng = np.random.default_rng(seed)
        local = _unit(left_factor(_log_lift(flows), rank, _PASSES, rng)[0])
        step, lazy_step = (
            walk_matrix(flows),
            lazy_steps(flows, _LAZINESS, 1 - _LAZINESS),
        )
        spare = step @ local  # reused, since fresh memory is slow on a large graph
        local = step.dot(spare, out=local)
        local = _unit(reduced(local, rank, power=0.5, overwrite=True))
        bar.update()

        # Communities: subspace iteration, but on rows of length 1, as eigenvectors
        # would spend their columns on small, loosely attached clusters. A round lasts
        # about as long as walks take to mix, and if they mix fast, few rounds do.
        spare = step.dot(local, out=spare)
        lost_per_step = 1 - variance(spare) / max(variance(local), 1e-6)
        n_steps = max(round(1 / max(lost_per_step, 1 / _MAX_STEPS)), _MIN_STEPS)
        communities = local.copy()
        for _ in range(min(n_steps + 1, _MAX_ROUNDS)):
            for _ in range(n_steps):
                communities, spare = lazy_step.dot(communities, out=spare), communities
            communities = reduced(_unit(communities), rank, power=0, overwrite=True)
            communities = _unit(communities)
        bar.update()
        communities = lazy_step.dot(step.dot(communities, out=spare), out=communities)
        del step, lazy_step, spare

        # If those two steps lost little variance, communities are sharp and count more.
        local_weight *= (1 - variance(communities)) ** 2
        local = centred_directions(local, out=local)
        communities = centred_directions(communities, out=communities)
        local = with_row_length(local, local_weight, out=local)
        directions = _unit(_principal_components(local, communities, width))
        bar.update()
    return directions


@on_graph
def lazy_steps(adjacency: sparse.csr_array, stay: float, move: float) -> RowBlocks:
    """Return the matrix that adds `stay` × a row to `move` × its neighbours' mean."""
    steps = with_entries(adjacency, move * transitions(adjacency).data.astype("f"))
    return RowBlocks(steps + stay * sparse.eye_array(steps.shape[0], dtype="f"))


@on_graph
def _evened(flows: sparse.csr_array) -> sparse.csr_array:
    """Take roots of weights so uneven that walks would stay on a few heavy edges.

    The measure is the chance that two walks leave a node by the same edge.
    """
    allowed = max(_MAX_COLLISION_CHANCE, 2 * np.mean(1 / np.diff(flows.indptr)))
    while np.square(transitions(flows).data).sum() > allowed * flows.shape[0]:
        flows = with_entries(flows, np.sqrt(flows.data))
    return flows


@on_graph
def _log_lift(flows: sparse.csr_array) -> sparse.csr_array:
    return with_entries(flows, np.log1p(lift(flows).data).astype(np.float32))


def _principal_components(
    left: np.ndarray, right: np.ndarray, width: int
) -> np.ndarray:
    """Return the top components of two tables side by side, without joining them."""
    across = gram(left, right)
    products = np.block([[gram(left, left), across], [across.T, gram(right, right)]])
    axes = linalg.eigh(products, driver="evd")[1][:, ::-1]
    return _joint_product(left, right, widened(axes, width).astype(np.float32))


@by_rows
def _joint_product(left: np.ndarray, right: np.ndarray, axes: np.ndarray) -> np.ndarray:
    product = np.empty((len(left), axes.shape[1]), np.float32)

    def fill(rows: slice) -> None:
        product[rows] = np.hstack([left[rows], right[rows]]) @ axes

    in_threads(fill, blocks(len(left), _ROWS_PER_BLOCK))
    return product


def _unit(table: np.ndarray) -> np.ndarray:
    return with_row_length(table, 1, out=table)
