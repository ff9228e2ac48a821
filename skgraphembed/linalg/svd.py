"""Truncated factorizations that are iterated until they converge."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator

from .dense import gram, times
from .eigen import Solver
from .randomized import principal_axes

# Values this far below the largest are lost in rounding once they are squared.
_NOISE = 1e-6


def truncated_svd(
    matrix: LinearOperator, rank: int, solver: Solver
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, s and V of at most `rank` columns, with M ≈ U diag(s) V.T."""
    # As in SciPy's `svds`, which cannot be seeded or checked for missed values.
    squares, right = solver.largest(matrix.H @ matrix, rank)
    values = np.sqrt(squares[squares > _NOISE**2 * abs(squares[0])])
    right = right[:, : len(values)]
    if not len(values):
        return right, values, right
    return matrix @ right / values.astype(right.dtype), values, right


def balanced(
    left: np.ndarray, values: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return U √s and V √s in float32."""
    roots = np.sqrt(values).astype(np.float32)
    return left.astype(np.float32) * roots, right.astype(np.float32) * roots


def best_eigenpairs(
    matrix: LinearOperator,
    rank: int,
    merit: Callable[[np.ndarray], np.ndarray],
    solver: Solver,
) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `rank` eigenpairs of a symmetric matrix, by falling positive merit.

    Merit must grow away from zero, and no slower upwards than downwards. Both ends of
    the spectrum are searched at once, so a heavy edge's large negative eigenvalue
    does not slow the search for the positive ones.
    """
    n_searched = rank + rank // 4 + 2
    while True:
        left, strengths, right = truncated_svd(matrix, n_searched, solver)
        # Singular vectors can mix the eigenvectors of λ and −λ; u ± v parts them.
        ends = [_eigenpairs_within(matrix, left + s * right) for s in (1, -1)]
        values, vectors = (np.hstack(part) for part in zip(*ends, strict=True))
        merits = merit(values)
        n_certain = int((merits >= 0.995 * merit(strengths[-1:])).sum())
        if n_certain >= rank or len(strengths) < n_searched:
            best = np.argsort(-merits, kind="stable")[:rank]
            best = best[merits[best] > 0]
            return values[best], vectors[:, best]
        n_searched = int(n_searched * min(2, 1.2 * rank / max(n_certain, 1)))


def _eigenpairs_within(
    matrix: LinearOperator, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the eigenpairs that a table spans, without its weak directions."""
    lengths, axes = principal_axes(table, table.shape[1])
    basis = times(table, (axes / lengths)[:, lengths > 0.5])
    if not basis.shape[1]:
        return np.zeros(0), basis
    values, axes = linalg.eigh(gram(basis, matrix @ basis), driver="evd")
    return values, times(basis, axes)
