"""Truncated SVD of a dense symmetric matrix from some of its columns (Nyström)."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import get_blas_funcs

from .._utils.memory import require_memory
from .._utils.threads import blocks, in_threads
from .dense import times
from .eigen import Solver
from .operators import operator
from .svd import truncated_svd

_LANDMARKS = 4096
_LANDMARKS_PER_COLUMN = 8
_ROWS_PER_BLOCK = 256

Rows = Callable[[np.ndarray], np.ndarray]


def landmark_factors(
    on_columns: Callable[[np.ndarray], Rows],
    size: int,
    rank: int,
    solver: Solver,
) -> tuple[np.ndarray, np.ndarray]:
    """Return two tables whose product is the matrix at this rank, as U √s and V √s.

    ``on_columns(columns)(rows)`` computes a float32 block. The block among the
    landmarks is factorized and the other nodes are projected onto it, so the work is
    linear in `size`. A small matrix is all landmarks, and the result is exact.
    """
    n_landmarks = min(size, max(_LANDMARKS, _LANDMARKS_PER_COLUMN * rank))
    require_memory(
        16.0 * n_landmarks**2,
        f"Factorizing among {n_landmarks:,} landmarks",
        "Lower n_components.",
    )
    landmarks = np.sort(solver.rng.choice(size, n_landmarks, replace=False))
    rows_of = on_columns(landmarks)

    def by_blocks(work: Rows, rows: np.ndarray) -> np.ndarray:
        parts = blocks(len(rows), _ROWS_PER_BLOCK)
        return np.vstack(in_threads(lambda part: work(rows[part]), parts))

    core = by_blocks(rows_of, landmarks)
    core = np.maximum(core, core.T)  # rounding leaves it not quite symmetric
    in_precision = cache(lambda dtype: core.astype(dtype, copy=False))

    def multiply(x: np.ndarray) -> np.ndarray:
        matrix = in_precision(x.dtype)
        if x.ndim == 1:  # reads only half of the matrix
            return get_blas_funcs("symv", [x])(1, matrix.T, x)
        return times(matrix, x)

    left, values, right = truncated_svd(operator(n_landmarks, multiply), rank, solver)
    axes = (np.hstack([right, left]) / np.tile(np.sqrt(values), 2)).astype(np.float32)
    both = by_blocks(lambda rows: rows_of(rows) @ axes, np.arange(size))
    return both[:, : len(values)].copy(), both[:, len(values) :].copy()
