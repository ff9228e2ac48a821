"""Truncated SVDs and eigenpairs, by the solver that suits the matrix.

A small matrix is solved exactly, and a larger one by ARPACK. Our block solver takes
over where that is slow or does not converge.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackError, LinearOperator

from .._utils.parameters import NONE, number, one_of
from .arpack import Arpack, Merit
from .dense import gram, times
from .operators import as_operator
from .randomized import DENSE_LIMIT, principal_axes
from .subspace import (
    COARSE_TOL,
    ConvergenceError,
    Eigenpairs,
    block_eigenpairs,
    block_width,
    require_tables,
)

#: Beyond this many nodes "auto" takes the coarse `tol`, which classifiers do not
#: notice, and the block solver for a Laplacian.
LARGE_GRAPH = 10_000
SOLVER_RULES = {
    "solver": one_of("auto", "arpack", "block"),
    "tol": number(1e-12, 0.1) | NONE,
}
_FINE_TOL = 1e-4
# A singular value this much below the largest is lost in rounding once it is squared.
_NOISE = 1e-6


class Solver:
    """A method's `solver`, `tol` and seed, on a graph of `n_nodes`."""

    def __init__(self, name: str, tol: float | None, n_nodes: int, seed: int) -> None:
        self.name, self.rng = name, np.random.default_rng(seed)
        self.block_tol = tol or COARSE_TOL
        self._is_large = name == "auto" and n_nodes > LARGE_GRAPH
        usual_tol = COARSE_TOL if self._is_large else _FINE_TOL
        self._arpack = Arpack(tol or usual_tol, self.rng)

    def svd(
        self, matrix: LinearOperator, rank: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return U, s and V of at most `rank` columns, with M ≈ U diag(s) V.T."""
        size = matrix.shape[0]
        if not (matrix @ self.rng.random(size)).any():  # ARPACK refuses a zero matrix.
            return np.zeros((size, 0)), np.zeros(0), np.zeros((size, 0))
        if _is_small(size, rank):
            _, values, rows = linalg.svd(_as_dense(matrix))
            squares, right = values[:rank] ** 2, rows[:rank].T
        else:
            squares, right = self._by_arpack_or_blocks(
                lambda: self._arpack.right_singular(matrix, rank),
                lambda: self._by_blocks(matrix.H @ matrix, rank),
            )
        return _singular_triplets(matrix, squares, right)

    def eigenpairs(
        self, adjacency: sparse.csr_array, rank: int, merit: Merit = np.positive
    ) -> Eigenpairs:
        """Return a symmetric matrix's best eigenpairs, up to `rank` of positive merit.

        By default the merit is the eigenvalue. Another must grow away from zero, and
        no slower upwards than downwards.
        """
        size, matrix = adjacency.shape[0], as_operator(adjacency)
        if _is_small(size, rank):
            values, vectors = linalg.eigh(_as_dense(matrix), driver="evd")
        else:
            # With few edges ARPACK's own work outweighs the products.
            cube = self._is_large and adjacency.nnz < size * rank / 8
            values, vectors = self._by_arpack_or_blocks(
                lambda: self._arpack.eigenpairs(matrix, rank, merit, cube),
                lambda: self._both_ends_by_blocks(matrix, rank, merit),
            )
        best = np.argsort(-merit(values), kind="stable")[:rank]
        is_real = abs(values[best]) > _NOISE * abs(values).max(initial=0)
        best = best[is_real & (merit(values[best]) > 0)]
        return values[best], vectors.take(best, axis=1)

    def largest(
        self, matrix: LinearOperator, rank: int, dtype: type = np.float32
    ) -> Eigenpairs:
        """Return the largest eigenpairs of a semi-definite matrix, descending.

        This is for eigenvalues that crowd together, as a Laplacian's do.
        """
        if _is_small(matrix.shape[0], rank):
            values, vectors = linalg.eigh(_as_dense(matrix), driver="evd")
            return values[::-1][:rank], vectors[:, ::-1][:, :rank].copy()
        if self._is_large:
            return self._by_blocks(matrix, rank, dtype)
        return self._by_arpack_or_blocks(
            lambda: self._arpack.crowded_eigenpairs(matrix, rank, dtype),
            lambda: self._by_blocks(matrix, rank, dtype),
        )

    def _by_arpack_or_blocks(
        self, by_arpack: Callable[[], Eigenpairs], by_blocks: Callable[[], Eigenpairs]
    ) -> Eigenpairs:
        if self.name != "block":
            try:
                return by_arpack()
            except ArpackError as error:
                if self.name == "arpack":
                    message = "ARPACK did not converge. Use solver='auto'."
                    raise ConvergenceError(message) from error
        return by_blocks()

    def _by_blocks(
        self, matrix: LinearOperator, rank: int, dtype: type = np.float32
    ) -> Eigenpairs:
        return block_eigenpairs(matrix, rank, self.block_tol, self.rng, dtype)

    def _both_ends_by_blocks(
        self, matrix: LinearOperator, rank: int, merit: Merit
    ) -> Eigenpairs:
        """Return eigenpairs from the top of M², until `rank` are surely the best."""
        n_searched = rank + rank // 4 + 2
        while 3 * block_width(n_searched) < matrix.shape[0]:
            squares, right = self._by_blocks(matrix @ matrix, n_searched)
            left, sizes, right = _singular_triplets(matrix, squares, right)
            # Singular vectors can mix the eigenvectors of λ and −λ; u ± v parts them.
            ends = [_eigenpairs_within(matrix, left + sign * right) for sign in (1, -1)]
            values, vectors = (np.hstack(part) for part in zip(*ends, strict=True))
            # No value that is yet to be found can have more merit than the last size.
            n_certain = int((merit(values) >= 0.995 * merit(sizes[-1:])).sum())
            if n_certain >= rank or len(sizes) < n_searched:
                return values, vectors
            n_searched = int(n_searched * min(2, 1.2 * rank / max(n_certain, 1)))
        return linalg.eigh(_as_dense(matrix), driver="evd")


def balanced(
    left: np.ndarray, values: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return U √s and V √s in float32."""
    roots = np.sqrt(values).astype(np.float32)
    return np.multiply(left, roots, dtype="f"), np.multiply(right, roots, dtype="f")


def _is_small(size: int, rank: int) -> bool:
    return size <= max(DENSE_LIMIT, 3 * block_width(rank))


def _as_dense(matrix: LinearOperator) -> np.ndarray:
    require_tables(6, *matrix.shape)  # LAPACK needs several copies.
    return matrix @ np.eye(matrix.shape[0])


def _singular_triplets(
    matrix: LinearOperator, squares: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, s and V from the eigenpairs of MᵀM, without those that are noise."""
    values = np.sqrt(squares[squares > _NOISE**2 * abs(squares[0])])
    right = np.ascontiguousarray(right[:, : len(values)])
    if not len(values):
        return right, values, right
    return matrix @ right / values.astype(right.dtype), values, right


def _eigenpairs_within(matrix: LinearOperator, table: np.ndarray) -> Eigenpairs:
    """Return the eigenpairs that a table spans, without its weak directions."""
    lengths, axes = principal_axes(table, table.shape[1])
    basis = times(table, (axes / lengths)[:, lengths > 0.5])
    if not basis.shape[1]:
        return np.zeros(0), basis
    values, axes = linalg.eigh(gram(basis, matrix @ basis), driver="evd")
    return values, times(basis, axes)
