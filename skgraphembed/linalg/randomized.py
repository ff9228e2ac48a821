"""Quick low-rank approximations, for when a good subspace is enough."""

import numpy as np
from scipy import linalg, sparse

from .._utils.threads import progress
from .csr import with_entries
from .dense import RowBlocks, gram, times

_OVERSAMPLES = 8
_DENSE_LIMIT = 500
# Directions this much weaker than the strongest are float32 rounding, not signal.
_NOISE = 1e-6


def principal_axes(table: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `rank` singular values of a tall table, and its right vectors."""
    squares, axes = linalg.eigh(gram(table, table), driver="evd")
    squares, axes = squares[::-1][:rank], axes[:, ::-1][:, :rank]
    real = squares > _NOISE * squares[:1].sum()
    return np.sqrt(squares[real]), axes[:, real]


def reduced(
    table: np.ndarray, rank: int, power: float = 1, overwrite: bool = False
) -> np.ndarray:
    """Return U s^power from a tall table's truncated SVD. Power 0 whitens it.

    With `overwrite`, a result of the table's width takes its place.
    """
    values, axes = principal_axes(table, rank)
    return times(table, axes * values ** (power - 1), overwrite)


def randomized_svd(
    matrix: sparse.csr_array, rank: int, passes: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return float32 U, s and V of at most `rank` columns, with M ≈ U diag(s) V.T.

    Each pass of the subspace iteration multiplies by M and by its transpose. A small
    matrix is solved exactly. Two tables are held, and a third at the very end.
    """
    if max(matrix.shape) <= _DENSE_LIMIT:
        # Rounded first, so that noise in the last bits cannot turn the axes.
        dense = matrix.astype(np.float32).toarray().astype(np.float64)
        left, values, right = linalg.svd(dense, full_matrices=False)
        kept = np.flatnonzero(values[:rank] > _NOISE * values[0])
        left, values, right = (
            np.ascontiguousarray(x[..., kept], np.float32)
            for x in (left, values, right.T)
        )
        return left, values, right
    matrix = with_entries(matrix, matrix.data.astype(np.float32, copy=False))
    forward, backward = RowBlocks(matrix), RowBlocks(matrix.T)
    width = min(rank + _OVERSAMPLES, *matrix.shape)
    right = rng.random((matrix.shape[1], width), np.float32)
    right -= 0.5
    left = np.empty((matrix.shape[0], width), np.float32)
    with progress("Randomized SVD", passes, "pass") as bar:
        for _ in range(passes):
            # Each table takes its forerunner's place, unless the rank has dropped.
            left = forward.dot(right, out=left)
            left = reduced(left, width, power=0, overwrite=True)
            right = backward.dot(left, out=right)
            bar.update()
    del forward, backward
    values, axes = principal_axes(right, rank)
    left = times(left, axes)
    return left, values.astype(np.float32), times(right, axes / values)
