"""Truncated SVDs and eigenpairs, by SciPy's `svds`, `eigsh` and `lobpcg`.

We add a seed, a choice of precision, and a search for copies of a value that ARPACK
missed. Our block solver takes over where ARPACK is slow or does not converge.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import (
    ArpackError,
    ArpackNoConvergence,
    LinearOperator,
    eigsh,
    lobpcg,
    svds,
)

from .._utils.memory import require_memory
from .._utils.parameters import NONE, number, one_of
from .._utils.threads import progress
from .dense import gram, times
from .operators import as_operator, operator, product
from .randomized import principal_axes
from .subspace import ConvergenceError, Spectrum, block_width, iterate_block

#: Matrices up to this size are solved exactly.
DENSE_LIMIT = 500
#: Beyond this many nodes "auto" takes the coarse `tol`, which classifiers do not
#: notice, and the block solver for a Laplacian. See the benchmark "solvers".
LARGE_GRAPH = 10_000
SOLVER_RULES = {
    "solver": one_of("auto", "arpack", "block"),
    "tol": number(1e-12, 0.1) | NONE,
}
_FINE_TOL, _COARSE_TOL = 1e-4, 0.02
_MAX_RESTARTS = 100
_STEPS_PER_ROUND, _MAX_ROUNDS = 12, 40
# Against the largest: an eigenvalue that float32 no longer resolves, and a singular
# value that is lost in float64 rounding once it is squared.
_FLOAT32_RANGE, _NOISE = 1e-4, 1e-6

Eigenpairs = tuple[np.ndarray, np.ndarray]
Merit = Callable[[np.ndarray], np.ndarray]
#: ``search(k, tol, found)`` runs ARPACK for k pairs, in the space that `found` leaves.
Search = Callable[[int, float, np.ndarray], Eigenpairs]


class _NeedsFloat64(Exception):
    """The eigenvalues lie too far apart for float32."""


class Solver:
    """A method's `solver`, `tol` and seed, on a graph of `n_nodes`."""

    def __init__(self, name: str, tol: float | None, n_nodes: int, seed: int) -> None:
        self.name, self.rng = name, np.random.default_rng(seed)
        self.large = name == "auto" and n_nodes > LARGE_GRAPH
        self.tol = tol or (_COARSE_TOL if self.large else _FINE_TOL)
        self.block_tol = tol or _COARSE_TOL

    def svd(
        self, matrix: LinearOperator, rank: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return U, s and V of at most `rank` columns, with M ≈ U diag(s) V.T."""
        size = matrix.shape[0]
        if not (matrix @ self.rng.random(size)).any():  # ARPACK refuses a zero matrix
            return np.zeros((size, 0)), np.zeros(0), np.zeros((size, 0))

        def directly() -> Eigenpairs:
            _, values, right = linalg.svd(matrix @ np.eye(size))
            return values[:rank] ** 2, right[:rank].T

        def search(k: int, tol: float, found: np.ndarray) -> Eigenpairs:
            rest = _deflated(matrix, found, self.rng)
            options = self._arpack_options(rest, k, tol**0.5)  # svds squares its tol
            _, values, right = svds(rest, k, return_singular_vectors="vh", **options)
            _require_precision(values**2, found)
            return values**2, right.T

        squares, right = self._choose(
            (size, rank),
            directly,
            lambda: self._by_arpack(search, (size, rank)),
            lambda: self._by_blocks(matrix.H @ matrix, rank),
        )
        return _singular_triplets(matrix, squares, right)

    def eigenpairs(
        self, matrix: sparse.csr_array, rank: int, merit: Merit = np.positive
    ) -> Eigenpairs:
        """Return a symmetric matrix's best eigenpairs, up to `rank` of positive merit.

        By default the merit is the eigenvalue. Another must grow away from zero, and
        no slower upwards than downwards.
        """
        size, whole = matrix.shape[0], as_operator(matrix)
        which = "LA" if merit is np.positive else "LM"
        # With few edges ARPACK's own work outweighs the products. The cube has the
        # same eigenvectors in the same order, and takes a third fewer steps on dblp.
        few_edges = self.large and matrix.nnz < size * rank / 8

        def search(k: int, tol: float, found: np.ndarray) -> Eigenpairs:
            cubed = few_edges and found.dtype == np.float32
            rest = _deflated(whole**3 if cubed else whole, found, self.rng)
            options = self._arpack_options(rest, k, tol)
            values, vectors = eigsh(rest, k, which=which, **options)
            _require_precision(values, found)
            return np.cbrt(values) if cubed else values, vectors

        values, vectors = self._choose(
            (size, rank),
            lambda: linalg.eigh(matrix.toarray(), driver="evd"),
            lambda: self._by_arpack(search, (size, rank), merit),
            lambda: self._both_ends_by_blocks(whole, rank, merit),
        )
        best = np.argsort(-merit(values), kind="stable")[:rank]
        real = abs(values[best]) > _NOISE * abs(values).max(initial=0)
        best = best[real & (merit(values[best]) > 0)]
        return values[best], vectors.take(best, axis=1)

    def largest(
        self, matrix: LinearOperator, rank: int, dtype: type = np.float32
    ) -> Eigenpairs:
        """Return the largest eigenpairs of a semi-definite matrix, descending.

        This is for eigenvalues that crowd together, as a Laplacian's do.
        """
        size = matrix.shape[0]

        def directly() -> Eigenpairs:
            values, vectors = linalg.eigh(matrix @ np.eye(size), driver="evd")
            return values[::-1][:rank], vectors[:, ::-1][:, :rank].copy()

        def by_arpack() -> Eigenpairs:
            return self._filtered_arpack(Spectrum(matrix, self.rng, dtype), rank)

        def by_blocks() -> Eigenpairs:
            return self._by_blocks(matrix, rank, dtype)

        first = by_blocks if self.large else by_arpack
        return self._choose((size, rank), directly, first, by_blocks)

    def smallest(self, matrix: sparse.csr_array, rank: int) -> Eigenpairs:
        """Return the lowest eigenpairs of a Laplacian with very uneven degrees."""
        size, tol = matrix.shape[0], self.block_tol
        _require_tables(16, size, width := min(size, block_width(rank)))
        multiply, goal = product(matrix), 1e-14
        jacobi = sparse.diags_array(1 / np.maximum(matrix.diagonal(), goal))
        block = self.rng.standard_normal((size, width))
        options = {"M": jacobi, "maxiter": _STEPS_PER_ROUND, "largest": False}
        for _ in range(_MAX_ROUNDS):
            # LOBPCG only warns when it stops short, so the residuals are checked here.
            with warnings.catch_warnings(action="ignore"):
                values, block = lobpcg(multiply, block, tol=goal / 2, **options)
            values, vectors = values[:rank], block[:, :rank]
            goal = max(tol * values[-1], 1e-14)
            if linalg.norm(multiply(vectors) - vectors * values, axis=0).max() <= goal:
                return values, vectors
        raise ConvergenceError(
            "The eigensolver did not converge: the degrees are too uneven. Use the "
            "normalized Laplacian, or narrow the range of the weights."
        )

    def _choose(
        self,
        shape: tuple[int, int],
        directly: Callable[[], Eigenpairs],
        by_arpack: Callable[[], Eigenpairs],
        by_blocks: Callable[[], Eigenpairs],
    ) -> Eigenpairs:
        """Find vectors of this shape in the way that suits their size and `solver`."""
        size, rank = shape
        if size <= max(DENSE_LIMIT, 3 * block_width(rank)):
            _require_tables(6, size, size)
            return directly()
        if self.name != "block":
            try:
                return by_arpack()
            except ArpackError as error:
                if self.name == "arpack":
                    message = "ARPACK did not converge. Use solver='auto'."
                    raise ConvergenceError(message) from error
        return by_blocks()

    def _by_arpack(
        self, search: Search, shape: tuple[int, int], merit: Merit = np.positive
    ) -> Eigenpairs:
        """Search in float32, which is twice as fast, and in float64 if that fails."""
        if self.tol >= 1e-5:
            with suppress(_NeedsFloat64, ArpackError):
                return self._find_all(search, shape, np.float32, merit)
        _require_tables(4, *shape)
        return self._find_all(search, shape, np.float64, merit)

    def _find_all(
        self,
        search: Search,
        shape: tuple[int, int],
        dtype: Any,
        merit: Merit = np.positive,
    ) -> Eigenpairs:
        """Return the eigenpairs of highest merit, with every copy of a repeated value.

        ARPACK can miss copies, so the space that it leaves is searched from a new
        start, until that holds nothing better.
        """
        (size, rank), tol, both_ends = shape, self.tol, merit is not np.positive
        # Some of the values of largest size are negative, and of less merit.
        k = rank + 2 + both_ends * rank // 8
        with progress("ARPACK", unit="search") as bar:
            values, found = search(k, tol, np.zeros((size, 0), dtype))
            # A hub's long sum rounds far worse than one number does.
            precision = max(10 * np.finfo(dtype).eps, size * np.finfo(float).eps)
            rounding = precision * abs(values).max()
            while True:
                bar.update()
                # Past the matrix's rank, ARPACK's vectors are not even orthogonal.
                if not (real := abs(values) > rounding).all():
                    values, found = values[real], found[:, real]
                best = np.argsort(-merit(values), kind="stable")[:rank]
                last = merit(values[best[-1]]) if len(best) == rank else 0
                threshold = (1 + tol) * max(last, merit(rounding))
                (missed,), _ = search(1, 10 * tol, found)
                if merit(abs(missed) if both_ends else missed) <= threshold:
                    return values[best].astype(float), found.take(best, axis=1)
                more, vectors = search(rank // 4 + 1, tol, found)
                values, found = np.append(values, more), np.hstack([found, vectors])

    def _arpack_options(self, matrix: LinearOperator, k: int, tol: float) -> dict:
        size = matrix.shape[0]
        return {
            "tol": tol,
            "v0": self.rng.standard_normal(size).astype(matrix.dtype),
            "ncv": min(k + max(20, k // 2), size - 1),
            "maxiter": _MAX_RESTARTS,
        }

    def _filtered_arpack(self, spectrum: Spectrum, rank: int) -> Eigenpairs:
        """Run `eigsh` on a polynomial that damps the unwanted eigenvalues."""
        size, cut = spectrum.matrix.shape[0], spectrum.below(1.5 * rank + 20)
        fine = self.tol < 1e-5 or abs(cut) < 1e-5 * spectrum.norm
        dtype = np.dtype(float if fine else spectrum.dtype)
        # It amplifies the top about e³ times, and at most e¹⁰ times. Tuned for speed
        # on the Laplacians of the labelled graphs in the benchmarks.
        growth = spectrum.growth(spectrum.highest, cut)
        degree = int(min(10 / growth, np.clip(3 / growth, 5, 50))) | 1

        def polynomial(x: np.ndarray) -> np.ndarray:  # positive everywhere
            return spectrum.filtered(x, spectrum.matrix @ x, cut, degree) + 2 * x

        def search(k: int, tol: float, found: np.ndarray) -> Eigenpairs:
            rest = _deflated(operator(size, polynomial), found, self.rng)
            return eigsh(rest, k, which="LA", **self._arpack_options(rest, k, tol))

        _, found = self._find_all(search, (size, rank), dtype)
        values, found, _, residual = spectrum.rayleigh_ritz(found, rank)
        last = values[rank - 1]
        allowed = max(_COARSE_TOL, self.tol) * abs(last) + spectrum.rounding(dtype)
        if residual > allowed or (degree > 1 and last < cut - allowed):
            raise ArpackNoConvergence("The polynomial damped too much.", values, found)
        return values.astype(float), found

    def _by_blocks(
        self, matrix: LinearOperator, rank: int, dtype: type = np.float32
    ) -> Eigenpairs:
        size = matrix.shape[0]
        _require_tables(3, size, block_width(rank))
        spectrum = Spectrum(matrix, self.rng, dtype)
        if not spectrum.norm:
            return np.zeros(rank), np.eye(size, rank)
        return iterate_block(spectrum, rank, self.block_tol, self.rng)

    def _both_ends_by_blocks(
        self, matrix: LinearOperator, rank: int, merit: Merit
    ) -> Eigenpairs:
        """Return eigenpairs from the top of M², until `rank` are surely the best."""
        n_searched = rank + rank // 4 + 2
        while 3 * block_width(n_searched) < matrix.shape[0]:
            squares, right = self._by_blocks(matrix @ matrix, n_searched)
            left, sizes, right = _singular_triplets(matrix, squares, right)
            # Singular vectors can mix the eigenvectors of λ and −λ; u ± v parts them.
            ends = [_eigenpairs_within(matrix, left + s * right) for s in (1, -1)]
            values, vectors = (np.hstack(part) for part in zip(*ends, strict=True))
            n_certain = int((merit(values) >= 0.995 * merit(sizes[-1:])).sum())
            if n_certain >= rank or len(sizes) < n_searched:
                return values, vectors
            n_searched = int(n_searched * min(2, 1.2 * rank / max(n_certain, 1)))
        _require_tables(6, *matrix.shape)
        return linalg.eigh(matrix @ np.eye(matrix.shape[0]), driver="evd")


def balanced(
    left: np.ndarray, values: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return U √s and V √s in float32."""
    roots = np.sqrt(values).astype(np.float32)
    return np.multiply(left, roots, dtype="f"), np.multiply(right, roots, dtype="f")


def _deflated(
    matrix: LinearOperator, found: np.ndarray, rng: np.random.Generator
) -> LinearOperator:
    """Return the matrix times the projection away from the orthonormal `found`.

    It has the precision of `found`, which is what ARPACK then works in. Its products
    get seeded noise of the size of rounding: where they are exact, as on a star,
    ARPACK runs out of directions and draws new ones that `svds` does not let us seed.
    """
    size, transposed = len(found), matrix.H
    noise = rng.standard_normal(2 * size, found.dtype)
    noise *= 4 * np.finfo(found.dtype).eps / size**0.5

    def project(x: np.ndarray) -> np.ndarray:
        return x - found @ (found.T @ x) if found.size else x

    def noisy(x: np.ndarray) -> np.ndarray:
        return (
            x + linalg.norm(x, check_finite=False) * noise[rng.integers(size) :][:size]
        )

    return LinearOperator(
        matrix.shape,
        matvec=lambda x: noisy(matrix @ project(x.ravel())),
        rmatvec=lambda x: noisy(project(transposed @ x.ravel())),
        matmat=lambda table: matrix @ project(table),
        dtype=found.dtype,
    )


def _require_precision(values: np.ndarray, found: np.ndarray) -> None:
    sizes = abs(values)
    if found.dtype == np.float32 and sizes.min() < _FLOAT32_RANGE * sizes.max():
        raise _NeedsFloat64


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


def _require_tables(n_tables: int, size: int, width: int) -> None:
    """Refuse work on so many float64 tables, if they do not fit."""
    require_memory(
        8.0 * n_tables * size * width,
        f"Finding eigenvectors for {size:,} nodes",
        "Lower n_components, or use ProNE.",
    )
