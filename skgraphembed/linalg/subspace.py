"""The block solver: randomized subspace iteration, with Chebyshev acceleration.

It multiplies many vectors at once. For the crowded eigenvalues of a large graph's
Laplacian that is several times quicker than ARPACK.
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator

from .._utils.memory import require_memory
from .._utils.threads import blocks, in_threads, progress
from .dense import gram, reciprocal, row_dots, times

#: At this relative residual the last few vectors are several degrees off.
COARSE_TOL = 0.02
_LANCZOS_STEPS = 40
_MAX_ROUNDS = 200
_MAX_DEGREE = 100
_ENTRIES_IN_CACHE = 2**16

Eigenpairs = tuple[np.ndarray, np.ndarray]


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance, so there is no result."""


def block_width(rank: int) -> int:
    """Return how many vectors to iterate: spare ones open a gap below the last."""
    return rank + max(12, rank // 4)


def require_tables(n_tables: int, size: int, width: int) -> None:
    """Refuse work on so many float64 tables, if they do not fit in memory."""
    require_memory(
        8.0 * n_tables * size * width,
        f"Finding eigenvectors for {size:,} nodes",
        "Lower n_components, or use ProNE.",
    )


class Spectrum:
    """A semi-definite matrix, and an estimate of its spectrum by Lanczos steps."""

    def __init__(
        self, matrix: LinearOperator, rng: np.random.Generator, dtype: type
    ) -> None:
        vector: np.ndarray = rng.standard_normal(matrix.shape[0]).astype(dtype)
        vector /= linalg.norm(vector)
        before, diagonal, off_diagonal = vector, [], [0.0]
        for _ in range(_LANCZOS_STEPS):
            image = matrix @ vector - off_diagonal[-1] * before
            diagonal.append(float(image @ vector))
            image -= diagonal[-1] * vector
            off_diagonal.append(float(linalg.norm(image)))
            before, vector = vector, image / (off_diagonal[-1] or 1)
        self._ritz_values, axes = linalg.eigh_tridiagonal(diagonal, off_diagonal[1:-1])
        # The start's share in each Ritz vector tells how many eigenvalues lie near it.
        self._counts = len(vector) * axes[0] ** 2
        self.matrix = matrix
        # One end of the spectrum is 0. Ritz values fall a little short of the other.
        end = 1.01 * max(self._ritz_values.tolist(), key=abs)
        self.lowest, self.highest, self.norm = min(0, end), max(0, end), abs(end)

    def below(self, count: float) -> float:
        """Return a value that has about `count` eigenvalues above it, or more."""
        enough = np.cumsum(self._counts[:0:-1])[::-1] >= count
        height = float(self._ritz_values[max(0, enough.sum() - 1)]) - self.lowest
        # It is lowered a little, in case it is itself an eigenvalue with many copies.
        return self.lowest + max(0.995 * height, 1e-9 * self.norm)

    def rounding(self, dtype: np.dtype) -> float:
        """Return the residual that rounding alone may leave."""
        return 50 * float(np.finfo(dtype).eps) * self.norm

    def growth(self, value: float, cut: float) -> float:
        """Return the log of what each degree of `filtered` multiplies a vector by."""
        return np.arccosh(1 + 2 * (value - cut) / (cut - self.lowest))

    def filtered(
        self, block: np.ndarray, image: np.ndarray, cut: float, degree: int
    ) -> np.ndarray:
        """Multiply the block by a Chebyshev polynomial that damps all below `cut`.

        `image` is the block's product with the matrix, and is overwritten.
        """
        centre, radius = (cut + self.lowest) / 2, (cut - self.lowest) / 2
        parts = blocks(len(block), _ENTRIES_IN_CACHE // block[0].size)

        def recur(rows: slice) -> None:
            # The recurrence is T(k + 1) = 2 x T(k) − T(k − 1), in cache-sized parts.
            image[rows] -= centre * block[rows]
            image[rows] *= 2 / radius
            image[rows] -= before[rows]

        image -= centre * block
        image /= radius
        for _ in range(degree - 1):
            before, block = block, image
            image = self.matrix @ block
            in_threads(recur, parts)
        return image

    def rayleigh_ritz(
        self, block: np.ndarray, rank: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Return the Ritz values, vectors and products, and the worst residual."""
        block = _orthonormal(block)
        image = self.matrix @ block
        values, axes = linalg.eigh(gram(block, image), gram(block, block))
        values, axes = values[::-1].astype(block.dtype), axes[:, ::-1]
        block = times(block, axes)
        image = times(image, axes)
        errors = (image - block * values)[:, :rank].T
        return values, block, image, float(row_dots(errors, errors).max()) ** 0.5


def block_eigenpairs(
    matrix: LinearOperator, rank: int, tol: float, rng: np.random.Generator, dtype: type
) -> Eigenpairs:
    """Return the largest eigenpairs of a semi-definite matrix.

    Each round takes the best vectors that the block spans, and filters them to damp
    the lower eigenvalues, until their residuals are below `tol` of the last value.
    """
    size, width = matrix.shape[0], block_width(rank)
    require_tables(3, size, width)
    spectrum = Spectrum(matrix, rng, dtype)
    if not spectrum.norm:
        return np.zeros(rank), np.eye(size, rank)
    lowest, previous = spectrum.lowest, np.inf
    block: np.ndarray = rng.random((size, width), np.float32) - 0.5
    block = block.astype(dtype, copy=False)
    with progress("Eigenvectors", unit="product") as bar:
        for n_rounds in range(_MAX_ROUNDS):
            values, block, image, residual = spectrum.rayleigh_ritz(block, rank)
            last, rounding = float(values[rank - 1]), spectrum.rounding(block.dtype)
            goal = max(tol * abs(last), rounding)
            # A hub's long sum rounds far worse, so the residual may stall above that.
            stalled = previous <= residual <= size * rounding / 50
            previous = residual
            # A random block can look converged while it hides a rare large value.
            if n_rounds:
                if block.dtype == np.float32 and (stalled or goal == rounding):
                    block, previous = block.astype(np.float64), np.inf
                    continue
                if residual <= goal or stalled:
                    return values[:rank].astype(float), block[:, :rank].copy()
            # Keep a gap to amplify across even if `last` is repeated past the block.
            cut = min(float(values[-1]), last - goal / 2)
            spectrum.lowest = min(lowest, cut - goal)
            # The degree should reach the goal, unless the top would swamp the rest.
            needed = np.log(4 + 4 * residual / goal) / spectrum.growth(last, cut)
            if needed > (_MAX_ROUNDS - n_rounds) * _MAX_DEGREE:
                break
            digits = -0.8 * np.log(np.finfo(block.dtype).eps)
            safe = digits / spectrum.growth(spectrum.highest, cut)
            degree = int(np.clip(min(needed + 1, safe), 1, _MAX_DEGREE))
            block = spectrum.filtered(block, image, cut, degree)
            bar.update(degree)
    raise ConvergenceError(
        "The eigensolver did not converge: the eigenvalues are too close for their "
        "range. Narrow the range of the weights, for instance by a logarithm, or use "
        "ProNE."
    )


def _orthonormal(block: np.ndarray) -> np.ndarray:
    """Return a nearly orthonormal basis of the block, of the same width."""
    overlaps = gram(block, block)
    scale = reciprocal(np.sqrt(overlaps.diagonal()))
    squares, axes = linalg.eigh(overlaps * scale * scale[:, None], driver="evd")
    if squares[0] > 10 * np.finfo(block.dtype).eps * squares[-1]:
        return times(block, scale[:, None] * axes / np.sqrt(squares))
    # QR is slower, but right even for columns that depend on each other.
    return np.ascontiguousarray(linalg.qr(block, mode="economic")[0])
