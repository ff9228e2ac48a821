"""The block solver: randomized subspace iteration, with Chebyshev acceleration.

It multiplies many vectors at once. For the crowded eigenvalues of a large graph's
Laplacian that is several times quicker than ARPACK: see the benchmark "solvers".
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator

from .._utils.threads import blocks, in_threads, progress
from .dense import gram, reciprocal, row_dots, times

_LANCZOS_STEPS = 40
_MAX_ROUNDS = 200
_MAX_DEGREE = 100
_ENTRIES_IN_CACHE = 2**16


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance, so there is no result."""


def block_width(rank: int) -> int:
    """Return how many vectors to iterate: spare ones open a gap below the last."""
    return rank + max(12, rank // 4)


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
        self._counts = len(vector) * axes[0] ** 2  # eigenvalues near each
        self.matrix, self.dtype = matrix, dtype
        end = 1.01 * max(self._ritz_values.tolist(), key=abs)
        self.lowest, self.highest, self.norm = min(0, end), max(0, end), abs(end)

    def below(self, count: float) -> float:
        """Return a value that has about `count` eigenvalues above it, or more."""
        enough = np.cumsum(self._counts[:0:-1])[::-1] >= count
        height = float(self._ritz_values[max(0, enough.sum() - 1)]) - self.lowest
        # A little lower, in case that is itself an eigenvalue with many copies.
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


def iterate_block(
    spectrum: Spectrum, rank: int, tol: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenpairs, with residuals below `tol` of the last value."""
    size, lowest, previous = spectrum.matrix.shape[0], spectrum.lowest, np.inf
    block: np.ndarray = rng.random((size, block_width(rank)), np.float32) - 0.5
    block = block.astype(spectrum.dtype, copy=False)
    with progress("Eigenvectors", unit="product") as bar:
        for n_rounds in range(_MAX_ROUNDS):
            values, block, image, residual = spectrum.rayleigh_ritz(block, rank)
            last, rounding = float(values[rank - 1]), spectrum.rounding(block.dtype)
            goal = max(tol * abs(last), rounding)
            # A hub's long sum rounds far worse than the rest.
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
            # As many steps as reach the goal, unless the top would swamp the rest.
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
    # Slower, but right even for columns that depend on each other.
    return np.ascontiguousarray(linalg.qr(block, mode="economic")[0])
