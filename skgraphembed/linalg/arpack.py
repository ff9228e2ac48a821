"""SciPy's `svds` and `eigsh`, made repeatable, quick and complete.

We add a seed, a choice of precision, and a search for the copies of a repeated value
that ARPACK misses. Where it does not converge, `ArpackError` is raised.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import (
    ArpackError,
    ArpackNoConvergence,
    LinearOperator,
    eigsh,
    svds,
)

from .._utils.threads import progress
from .operators import operator
from .subspace import COARSE_TOL, Eigenpairs, Spectrum, require_tables

_MAX_RESTARTS = 100
_FLOAT32_TOL = 1e-5  # A finer tolerance needs float64.
_FLOAT32_RANGE = 1e-4  # So does an eigenvalue this much smaller than the largest.

#: From eigenvalues to how much each is wanted. `np.positive` wants the largest.
Merit = Callable[[np.ndarray], np.ndarray]
#: ``search(k, tol, found)`` runs ARPACK for k pairs, in the space that `found` leaves.
#: It works in the precision of `found`.
_Search = Callable[[int, float, np.ndarray], Eigenpairs]


class _NeedsFloat64(Exception):
    """The eigenvalues lie too far apart for float32."""


@dataclass(frozen=True)
class Arpack:
    """ARPACK at a relative residual of `tol`, with starts drawn from `rng`."""

    tol: float
    rng: np.random.Generator

    def right_singular(self, matrix: LinearOperator, rank: int) -> Eigenpairs:
        """Return the largest singular values, squared, and their right vectors."""

        def search(k: int, tol: float, found: np.ndarray) -> Eigenpairs:
            rest = self._deflated(matrix, found)
            options = self._options(rest, k, tol**0.5)  # `svds` squares its tolerance.
            _, values, right = svds(rest, k, return_singular_vectors="vh", **options)
            _require_precision(values**2, found.dtype)
            return values**2, right.T

        return self._in_either_precision(search, matrix.shape[0], rank, np.positive)

    def eigenpairs(
        self, matrix: LinearOperator, rank: int, merit: Merit, cube: bool
    ) -> Eigenpairs:
        """Return a symmetric matrix's eigenpairs of highest merit.

        Its `cube` has the same eigenvectors in the same order. That takes fewer steps
        of ARPACK, but three products in each.
        """
        which = "LA" if merit is np.positive else "LM"

        def search(k: int, tol: float, found: np.ndarray) -> Eigenpairs:
            cubed = cube and found.dtype == np.float32
            rest = self._deflated(matrix**3 if cubed else matrix, found)
            values, vectors = eigsh(rest, k, which=which, **self._options(rest, k, tol))
            _require_precision(values, found.dtype)
            return np.cbrt(values) if cubed else values, vectors

        return self._in_either_precision(search, matrix.shape[0], rank, merit)

    def crowded_eigenpairs(
        self, matrix: LinearOperator, rank: int, dtype: Any
    ) -> Eigenpairs:
        """Return the largest eigenpairs, by a polynomial that damps the others."""
        size, spectrum = matrix.shape[0], Spectrum(matrix, self.rng, dtype)
        cut = spectrum.below(1.5 * rank + 20)
        if self.tol < _FLOAT32_TOL or abs(cut) < _FLOAT32_TOL * spectrum.norm:
            dtype = np.float64
        # The odd degree amplifies the top about e³ times, and at most e¹⁰ times. These
        # numbers are tuned for speed on the Laplacians of the benchmark graphs.
        growth = spectrum.growth(spectrum.highest, cut)
        degree = int(min(10 / growth, np.clip(3 / growth, 5, 50))) | 1

        def polynomial(x: np.ndarray) -> np.ndarray:
            # Below the cut the filter swings from -1 to 1, so 2 makes it positive.
            return spectrum.filtered(x, matrix @ x, cut, degree) + 2 * x

        def search(k: int, tol: float, found: np.ndarray) -> Eigenpairs:
            rest = self._deflated(operator(size, polynomial), found)
            return eigsh(rest, k, which="LA", **self._options(rest, k, tol))

        _, vectors = self._find_all(search, size, rank, np.positive, dtype)
        # The cut was only an estimate, so the result is checked on the matrix itself.
        values, vectors, _, residual = spectrum.rayleigh_ritz(vectors, rank)
        last = values[rank - 1]
        allowed = max(COARSE_TOL, self.tol) * abs(last) + spectrum.rounding(dtype)
        if residual > allowed or (degree > 1 and last < cut - allowed):
            raise ArpackNoConvergence("The filter damped too much.", values, vectors)
        return values.astype(float), vectors

    def _in_either_precision(
        self, search: _Search, size: int, rank: int, merit: Merit
    ) -> Eigenpairs:
        """Search in float32, which is far quicker, and in float64 if that fails."""
        if self.tol >= _FLOAT32_TOL:
            with suppress(_NeedsFloat64, ArpackError):
                return self._find_all(search, size, rank, merit, np.float32)
        require_tables(4, size, rank)
        return self._find_all(search, size, rank, merit, np.float64)

    def _find_all(
        self, search: _Search, size: int, rank: int, merit: Merit, dtype: Any
    ) -> Eigenpairs:
        """Return the eigenpairs of highest merit, with every copy of a repeated value.

        ARPACK can miss copies, so the space that it leaves is searched from a new
        start, until that holds nothing better.
        """
        # At both ends, some values of largest size are negative, and of less merit.
        both_ends = merit is not np.positive
        n_spare = 2 + rank // 8 if both_ends else 2
        with progress("ARPACK", unit="search") as bar:
            values, found = search(rank + n_spare, self.tol, np.zeros((size, 0), dtype))
            # A hub's long sum rounds far worse than one number does.
            precision = max(10 * np.finfo(dtype).eps, size * np.finfo(float).eps)
            rounding = precision * abs(values).max()
            while True:
                bar.update()
                # Past the matrix's rank, ARPACK's vectors are not even orthogonal.
                is_real = abs(values) > rounding
                if not is_real.all():
                    values, found = values[is_real], found[:, is_real]
                best = np.argsort(-merit(values), kind="stable")[:rank]
                last = merit(values[best[-1]]) if len(best) == rank else 0
                to_beat = (1 + self.tol) * max(last, merit(rounding))
                (missed,), _ = search(1, 10 * self.tol, found)
                if merit(abs(missed) if both_ends else missed) <= to_beat:
                    return values[best].astype(float), found.take(best, axis=1)
                more, vectors = search(rank // 4 + 1, self.tol, found)
                values, found = np.append(values, more), np.hstack([found, vectors])

    def _options(self, matrix: LinearOperator, k: int, tol: float) -> dict:
        size = matrix.shape[0]
        return {
            "tol": tol,
            "v0": self.rng.standard_normal(size).astype(matrix.dtype),
            "ncv": min(k + max(20, k // 2), size - 1),
            "maxiter": _MAX_RESTARTS,
        }

    def _deflated(self, matrix: LinearOperator, found: np.ndarray) -> LinearOperator:
        """Return the matrix times the projection away from the orthonormal `found`.

        Its products get seeded noise of the size of rounding. Where they are exact, as
        on a star, ARPACK runs out of directions and draws new ones without a seed.
        """
        size, transposed = len(found), matrix.H
        noise = self.rng.standard_normal(2 * size, found.dtype)
        noise *= 4 * np.finfo(found.dtype).eps / size**0.5

        def project(x: np.ndarray) -> np.ndarray:
            return x - found @ (found.T @ x) if found.size else x

        def noisy(x: np.ndarray) -> np.ndarray:
            # A random slice of the same noise is cheaper than new noise.
            piece = noise[self.rng.integers(size) :][:size]
            return x + linalg.norm(x, check_finite=False) * piece

        return LinearOperator(
            matrix.shape,
            matvec=lambda x: noisy(matrix @ project(x.ravel())),
            rmatvec=lambda x: noisy(project(transposed @ x.ravel())),
            matmat=lambda table: matrix @ project(table),
            dtype=found.dtype,
        )


def _require_precision(values: np.ndarray, dtype: np.dtype) -> None:
    sizes = abs(values)
    if dtype == np.float32 and sizes.min() < _FLOAT32_RANGE * sizes.max():
        raise _NeedsFloat64
