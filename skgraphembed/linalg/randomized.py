"""The randomized SVD: a fixed number of passes, for when a good subspace is enough."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from .._utils.threads import progress
from .csr import with_entries
from .dense import RowBlocks, gram, times
from .partition import on_graph

#: Matrices up to this size are solved exactly.
DENSE_LIMIT = 500
_OVERSAMPLES = 8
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

    Each pass multiplies by M and by its transpose. A small matrix is solved exactly.
    Two tables are held, and a third at the very end.
    """
    if sparse.issparse(matrix) and max(matrix.shape) <= DENSE_LIMIT:
        return _exact_svd(matrix, rank)
    left, right = _subspace_iteration(matrix, rank, passes, rng)
    values, axes = principal_axes(right, rank)
    left = times(left, axes)
    return left, values.astype(np.float32), times(right, axes / values)


def left_factor(
    matrix: sparse.csr_array, rank: int, passes: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return U √s and s of `randomized_svd`."""
    left, values = randomized_svd(matrix, rank, passes, rng)[:2]
    return times(left, np.diag(np.sqrt(values)), overwrite=True), values


def _exact_svd(
    matrix: sparse.csr_array, rank: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Rounding comes first, so that noise in the last bits cannot turn the axes.
    dense = matrix.astype(np.float32).toarray().astype(np.float64)
    left, values, right = linalg.svd(dense, full_matrices=False)
    rank = int(np.count_nonzero(values[:rank] > _NOISE * values[0]))
    return (
        np.ascontiguousarray(left[:, :rank], np.float32),
        values[:rank].astype(np.float32),
        np.ascontiguousarray(right[:rank].T, np.float32),
    )


def _subspace_iteration(
    matrix: sparse.csr_array, rank: int, passes: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return an orthonormal Q that nearly spans M's top left vectors, and M.T @ Q."""
    forward, backward = _row_blocks(matrix), _row_blocks(matrix, transposed=True)
    width = min(rank + _OVERSAMPLES, *matrix.shape)
    left = forward @ _random_table(matrix, width, rng)
    with progress("Randomized SVD", passes, "pass") as bar:
        for n_passes in range(1, passes + 1):
            left = reduced(left, width, power=0, overwrite=True)
            if n_passes < passes:
                left = forward.dot(backward @ left, out=left)
            bar.update()
    return left, backward @ left


@on_graph
def _row_blocks(matrix: sparse.csr_array, transposed: bool = False) -> RowBlocks:
    matrix = with_entries(matrix, matrix.data.astype(np.float32, copy=False))
    return RowBlocks(matrix.T if transposed else matrix)


def _random_table(matrix: Any, width: int, rng: np.random.Generator) -> np.ndarray:
    """Return a row of uniform noise for each of the matrix's columns."""
    if sparse.issparse(matrix):
        return _random_rows(slice(0, matrix.shape[1]), width, rng)
    return matrix.generated(_random_rows, width, rng)  # Each worker makes its rows.


def _random_rows(rows: slice, width: int, rng: np.random.Generator) -> np.ndarray:
    """Return these rows of the one table that `rng` would fill from its start."""
    pairs, odd = divmod(rows.start * width, 2)  # One draw gives two float32 numbers.
    rng.bit_generator.advance(pairs)  # type: ignore[attr-defined]
    numbers = rng.random(odd + (rows.stop - rows.start) * width, np.float32)[odd:]
    numbers -= 0.5
    return numbers.reshape(-1, width)
