"""Eigenpairs of semi-definite matrices: by SciPy, or on large graphs by blocks."""

import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, lobpcg

from .._utils.memory import require_memory
from .._utils.parameters import NONE, number, one_of
from .._utils.threads import progress
from .operators import product
from .subspace import ConvergenceError, Spectrum, block_width, iterate_block

#: Matrices up to this size are solved exactly.
DENSE_LIMIT = 500
#: Up to this many nodes, "auto" takes ARPACK.
ARPACK_LIMIT = 10_000
SOLVER_RULES = {
    "solver": one_of("auto", "arpack", "block"),
    "tol": number(1e-12, 0.1) | NONE,
}
_FINE, _COARSE = 1e-4, 0.02
_MAX_RESTARTS = 100
_STEPS_PER_ROUND, _MAX_ROUNDS = 12, 40


class Solver:
    """A method's `solver`, `tol` and seed, on a graph of `n_nodes`."""

    def __init__(self, name: str, tol: float | None, n_nodes: int, seed: int) -> None:
        self.name, self.tol, self.rng = name, tol, np.random.default_rng(seed)
        self.arpack = name == "arpack" or (name == "auto" and n_nodes <= ARPACK_LIMIT)

    def largest(
        self, matrix: LinearOperator, rank: int, dtype: type = np.float32
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the `rank` largest eigenvalues, descending, and their vectors.

        Work is in `dtype`, or in float64 if the eigenvalues need it.
        """
        size, width = matrix.shape[0], block_width(rank)
        exact = size <= max(DENSE_LIMIT, 3 * width)
        _require_tables(6, size, size if exact else width)
        if exact:
            values, vectors = linalg.eigh(matrix @ np.eye(size), driver="evd")
            return values[::-1][:rank], vectors[:, ::-1][:, :rank].copy()
        spectrum = Spectrum(matrix, self.rng, dtype)
        if not spectrum.norm:
            return np.zeros(rank), np.eye(size, rank)
        if self.arpack:
            try:
                return self._by_arpack(spectrum, rank, self.tol or _FINE)
            except (ArpackError, ConvergenceError) as error:
                if self.name == "arpack":
                    message = "ARPACK did not converge. Use solver='auto'."
                    raise ConvergenceError(message) from error
        return iterate_block(spectrum, rank, self.tol or _COARSE, self.rng)

    def _by_arpack(
        self, spectrum: Spectrum, rank: int, tol: float
    ) -> tuple[np.ndarray, np.ndarray]:
        size, cut = spectrum.matrix.shape[0], spectrum.below(1.5 * rank + 20)
        fine = tol < 1e-5 or abs(cut) < 1e-5 * spectrum.norm
        dtype = np.dtype(float if fine else spectrum.dtype)
        # A polynomial that damps all below the cut saves ARPACK most of its steps.
        growth = spectrum.growth(spectrum.highest, cut)
        degree = int(min(10 / growth, np.clip(3 / growth, 5, 50))) | 1
        found = np.zeros((size, 0), dtype)

        def on_the_rest(x: np.ndarray) -> np.ndarray:
            bar.update()
            x = x - found @ (x @ found)
            x = spectrum.filtered(x, spectrum.matrix @ x, cut, degree) + 2 * x
            return x - found @ (x @ found)

        def search(k: int, tol: float) -> tuple[np.ndarray, np.ndarray]:
            rest = LinearOperator((size, size), on_the_rest, dtype=dtype)
            limits = {"ncv": k + max(20, k // 2), "maxiter": _MAX_RESTARTS}
            return eigsh(rest, k, which="LA", tol=tol, rng=self.rng, **limits)

        # ARPACK can miss copies of a repeated eigenvalue. So the rest of the space is
        # searched from a new start, until it holds nothing above the last one wanted.
        with progress("Eigenvectors") as bar:
            heights, found = search(rank + 2, tol)
            while search(1, 10 * tol)[0] > (1 + tol) * np.sort(heights)[-rank]:
                higher, more = search(rank // 2 + 1, tol)
                heights, found = np.append(heights, higher), np.hstack([found, more])
        values, found, _, residual = spectrum.best_within(found, rank)
        allowed = max(_COARSE, tol) * abs(values[rank - 1]) + spectrum.rounding(dtype)
        if residual > allowed or (degree > 1 and values[rank - 1] < cut - allowed):
            raise ConvergenceError
        return values[:rank].astype(float), found[:, :rank].copy()

    def smallest(
        self, matrix: sparse.csr_array, rank: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest eigenpairs of a matrix with an uneven diagonal, up to 1."""
        size, tol = matrix.shape[0], self.tol or _COARSE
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


def _require_tables(n_tables: int, size: int, width: int) -> None:
    require_memory(
        8.0 * n_tables * size * width,
        f"Finding eigenvectors for {size:,} nodes",
        "Lower n_components, or use ProNE.",
    )
