"""A quick factorization that puts nodes near where skip-gram would leave them.

It holds three tables at most.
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
    mean_row,
    row_dots,
    widened,
    with_row_length,
)
from ..linalg.randomized import randomized_svd, reduced
from ..similarity.prone import lift

_MIN_RANK = 32  # fewer columns are better cut from a wider result
_PASSES = 3
_ROUNDS, _MIN_STEPS, _MAX_STEPS = 5, 2, 6
_LAZINESS = 0.3  # keeps walks on bipartite graphs from oscillating
_SAME_EDGE = 0.25
_ROWS_PER_BLOCK = 2048
# Beyond, products wait for memory in any order, and a second matrix would be costly.
_MAX_ORDERED_NODES = 2**16


def spectral_start(
    flows: sparse.csr_array, width: int, seed: int, near_weight: float
) -> np.ndarray:
    """Return rows of length 1, close for nodes that walks on a symmetric graph join.

    It blends a near view, of who shares neighbours, with a far view, of communities.
    """
    if flows.shape[0] > _MAX_ORDERED_NODES:
        return _directions(flows, width, seed, near_weight)
    # With neighbours close together, the rows that a product reads stay in the cache.
    order = reverse_cuthill_mckee(flows, symmetric_mode=True)
    ordered = _directions(flows[order][:, order], width, seed, near_weight)
    return ordered[np.argsort(order)]


def _directions(
    flows: sparse.csr_array, width: int, seed: int, near_weight: float
) -> np.ndarray:
    # SciPy multiplies four columns at a time, and slows down if some are left over.
    rank, flows = max(width + -width % 4, _MIN_RANK), _untrapped(flows)
    with progress("Spectral start", _ROUNDS + 2) as bar:
        near = _factorized(flows, rank, seed)
        step = RowBlocks(transitions(flows))
        lazy_step = lazy_steps(flows, _LAZINESS, 1 - _LAZINESS)
        spare = step @ near  # reused, since fresh memory is slow on a large graph
        near = step.dot(spare, out=near)
        near = _unit(reduced(near, rank, power=0.5, overwrite=True))
        # A round lasts about as long as differences between rows take to fade.
        fading = 1 - _spread(step.dot(near, out=spare)) / max(_spread(near), 1e-6)
        n_steps = max(round(1 / max(fading, 1 / _MAX_STEPS)), _MIN_STEPS)
        bar.update()
        # Subspace iteration, but on rows of length 1. Plain eigenvectors would spend
        # their columns on small, loosely attached clusters.
        far = near.copy()
        for _ in range(_ROUNDS):
            for _ in range(n_steps):
                far, spare = lazy_step.dot(far, out=spare), far
            far = _unit(reduced(_unit(far), rank, power=0, overwrite=True))
            bar.update()
        far = lazy_step.dot(step.dot(far, out=spare), out=far)
        del step, lazy_step, spare
        # Where two steps erase little, walks mix slowly and communities say it all.
        erased = 1 - _spread(far)
        centred_directions(near, out=near)
        centred_directions(far, out=far)
        near *= near_weight * erased**2
        directions = _unit(_blended(near, far, width))
        bar.update()
    return directions


def lazy_steps(adjacency: sparse.csr_array, stay: float, move: float) -> RowBlocks:
    """Return the matrix that adds `stay` × a row to `move` × its neighbours' mean."""
    steps = with_entries(adjacency, move * transitions(adjacency).data.astype("f"))
    return RowBlocks(steps + stay * sparse.eye_array(steps.shape[0], dtype="f"))


def _untrapped(flows: sparse.csr_array) -> sparse.csr_array:
    """Take roots of weights so uneven that walks would stay on a few heavy edges."""
    # The chance that two walkers leave a node by the same edge.
    allowed = max(_SAME_EDGE, 2 * np.mean(1 / np.diff(flows.indptr)))
    while np.square(transitions(flows).data).sum() > allowed * flows.shape[0]:
        flows = with_entries(flows, np.sqrt(flows.data))
    return flows


def _factorized(adjacency: sparse.csr_array, rank: int, seed: int) -> np.ndarray:
    entries = np.log1p(lift(adjacency).data).astype(np.float32)
    rng = np.random.default_rng(seed)
    left, values, _ = randomized_svd(
        with_entries(adjacency, entries), rank, _PASSES, rng
    )
    left *= np.sqrt(values)
    return _unit(left)


def _blended(near: np.ndarray, far: np.ndarray, width: int) -> np.ndarray:
    """Return the `width` main axes of two tables side by side, without joining them."""
    across = gram(near, far)
    products = np.block([[gram(near, near), across], [across.T, gram(far, far)]])
    axes = linalg.eigh(products, driver="evd")[1][:, ::-1]
    axes = widened(axes, width).astype(np.float32)
    blend = np.empty((len(near), width), np.float32)

    def fill(rows: slice) -> None:
        blend[rows] = np.hstack([near[rows], far[rows]]) @ axes

    in_threads(fill, blocks(len(near), _ROWS_PER_BLOCK))
    return blend


def _unit(table: np.ndarray) -> np.ndarray:
    return with_row_length(table, 1, out=table)


def _spread(table: np.ndarray) -> float:
    """Return the mean squared distance of the rows from their mean."""
    mean = mean_row(table)
    return float(row_dots(table, table).mean() - mean @ mean)
