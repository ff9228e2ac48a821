"""A quick factorization that puts nodes near where skip-gram would leave them."""

import numpy as np
from scipy import sparse

from .._utils.threads import progress
from ..linalg import (
    RowBlocks,
    centred_directions,
    row_dots,
    transitions,
    with_entries,
    with_row_length,
)
from ..similarity.prone import lift
from .randomized import randomized_svd, reduced

_MIN_RANK = 32  # fewer columns are better cut from a wider result
_PASSES = 3
_ROUNDS, _MIN_STEPS, _MAX_STEPS = 5, 2, 6
_LAZINESS = 0.3  # keeps walks on bipartite graphs from oscillating


def spectral_start(adjacency: sparse.csr_array, width: int, seed: int) -> np.ndarray:
    """Return rows of length 1, close for nodes that walks on a symmetric graph join.

    It blends a near view, of who shares neighbours, with a far view, of communities.
    """
    rank = max(width, _MIN_RANK)
    steps = transitions(adjacency)
    identity = sparse.eye_array(steps.shape[0], format="csr")
    step = RowBlocks(steps)
    lazy_step = RowBlocks((1 - _LAZINESS) * steps + _LAZINESS * identity)
    with progress("Spectral start", _ROUNDS + 2) as bar:
        near = _factorized(adjacency, rank, seed)
        near = _unit(reduced(step @ (step @ near), rank, power=0.5))
        # A round lasts about as long as differences between rows take to fade.
        fading = 1 - _spread(step @ near) / max(_spread(near), 1e-6)
        n_steps = max(round(1 / max(fading, 1 / _MAX_STEPS)), _MIN_STEPS)
        bar.update()
        # Subspace iteration, but on rows of one length. Plain eigenvectors would spend
        # their columns on small, loosely attached clusters.
        far = near
        for _ in range(_ROUNDS):
            for _ in range(n_steps):
                far = lazy_step @ far
            far = _unit(reduced(_unit(far), rank, power=0))
            bar.update()
        far = step @ (step @ far)
        # Where two steps erase little, walks mix slowly and communities say it all.
        erased = 1 - _spread(far)
        both = np.hstack(
            [erased**2 * centred_directions(near), centred_directions(far)]
        )
        del near, far
        directions = _unit(reduced(both, width))
        bar.update()
    return np.pad(directions, [(0, 0), (0, width - directions.shape[1])])


def _factorized(adjacency: sparse.csr_array, rank: int, seed: int) -> np.ndarray:
    similarity = with_entries(adjacency, np.log1p(lift(adjacency).data))
    rng = np.random.default_rng(seed)
    left, values, _ = randomized_svd(similarity, rank, _PASSES, rng)
    return _unit(left * np.sqrt(values))


def _unit(table: np.ndarray) -> np.ndarray:
    return with_row_length(table, 1, out=table)


def _spread(table: np.ndarray) -> float:
    """Return the mean squared distance of the rows from their mean."""
    mean = table.mean(axis=0, dtype=np.float64)
    return float(row_dots(table, table).mean() - mean @ mean)
