"""Largest eigenpairs by randomized subspace iteration, with Chebyshev acceleration.

A whole block of vectors is iterated, because Lanczos, which follows one, silently
misses the copies of a repeated eigenvalue. Lanczos only brackets the spectrum.
"""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from .._utils.memory import require_memory
from .._utils.threads import blocks, in_threads, progress
from ..linalg import gram, reciprocal, times
from .operators import Product

#: Matrices up to this size are solved exactly.
DENSE_LIMIT = 500
#: Residuals must fall below this share of the last eigenvalue. The error of an
#: eigenvalue is about the square of that.
TOLERANCE = 0.02
_MAX_ROUNDS = 200
_MAX_DEGREE = 100
_TABLES_AT_PEAK = 6
_ENTRIES_IN_CACHE = 2**16


class ConvergenceError(RuntimeError):
    """A solver did not reach its tolerance, so there is no result."""


def block_width(rank: int) -> int:
    """Return how many vectors to iterate: spare ones open a gap below the last."""
    return rank + max(12, rank // 4)


def largest_eigenpairs(
    multiply: Product,
    size: int,
    rank: int,
    rng: np.random.Generator,
    lowest: float | None = None,
    dtype: type = np.float32,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a symmetric matrix's `rank` largest eigenvalues, descending, and vectors.

    `lowest` bounds the spectrum from below, if that is known. Work starts in `dtype`
    and moves to float64 if the eigenvalues need it.
    """
    width = block_width(rank)
    exact = size <= max(DENSE_LIMIT, 3 * width)
    require_memory(
        8.0 * _TABLES_AT_PEAK * size * (size if exact else width),
        f"Finding {rank:,} eigenvectors for {size:,} nodes",
        "Lower n_components, or use ProNE.",
    )
    if exact:
        values, vectors = linalg.eigh(multiply(np.eye(size)), driver="evd")
        return values[::-1][:rank], np.ascontiguousarray(vectors[:, ::-1][:, :rank])
    block: np.ndarray = rng.random((size, width), np.float32).astype(dtype) - 0.5
    if not multiply(block[:, :1]).any():
        return np.zeros(rank), _orthonormal(block[:, :rank])
    lowest, highest = _bracket(multiply, size, rng, lowest)
    previous = np.inf
    with progress("Eigenvectors", unit="product") as bar:
        for n_rounds in range(_MAX_ROUNDS):
            values, block, image = _rayleigh_ritz(multiply, block)
            residual = _column_lengths((image - block * values)[:, :rank]).max()
            last, precision = float(values[rank - 1]), float(np.finfo(block.dtype).eps)
            rounding = precision * max(-lowest, highest)
            goal = max(TOLERANCE * abs(last), 50 * rounding)
            # A hub's long sum rounds far worse than the rest.
            stalled = previous <= residual <= size * rounding
            previous = residual
            # A random block can look converged while it hides a rare large value.
            if n_rounds:
                if block.dtype == np.float32 and (stalled or goal == 50 * rounding):
                    block, previous = block.astype(np.float64), np.inf
                    continue
                if residual <= goal or stalled:
                    return values[:rank].astype(float), block[:, :rank].copy()
            # Keep a gap to amplify across even if `last` is repeated past the block.
            cut = min(float(values[-1]), last - goal / 2)
            damped = (min(lowest, cut - goal), cut)
            # As many steps as reach the goal, unless the top would swamp the rest.
            needed = np.log(4 + 4 * residual / goal) / _growth(last, damped)
            if needed > (_MAX_ROUNDS - n_rounds) * _MAX_DEGREE:
                break
            safe = -0.8 * np.log(precision) / _growth(highest, damped)
            degree = int(np.clip(min(needed + 1, safe), 1, _MAX_DEGREE))
            block = _chebyshev(multiply, block, image, damped, degree)
            bar.update(degree)
    raise ConvergenceError(
        "The eigensolver did not converge: the eigenvalues are too close for their "
        "range. Narrow the range of the weights, for instance by a logarithm, or use "
        "ProNE."
    )


def _bracket(
    multiply: Product, size: int, rng: np.random.Generator, lowest: float | None
) -> tuple[float, float]:
    """Return values just outside the two ends of the spectrum."""

    def farthest_from(origin: float) -> float:
        shifted = LinearOperator(
            (size, size), lambda x: multiply(x[:, None])[:, 0] - origin * x, dtype=float
        )
        (value,), _ = eigsh(shifted, 1, tol=5e-3, rng=rng)
        return origin + 1.01 * float(value)

    one_end = farthest_from(lowest or 0)
    other_end = farthest_from(one_end) if lowest is None else lowest
    return min(one_end, other_end), max(one_end, other_end)


def _column_lengths(table: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", table, table))


def _orthonormal(block: np.ndarray) -> np.ndarray:
    """Return a nearly orthonormal basis of the block, of the same width."""
    overlaps = gram(block, block)
    scale = reciprocal(np.sqrt(overlaps.diagonal()))
    squares, axes = linalg.eigh(overlaps * scale * scale[:, None], driver="evd")
    if squares[0] > 10 * np.finfo(block.dtype).eps * squares[-1]:
        return times(block, scale[:, None] * axes / np.sqrt(squares))
    # Slower, but right even for columns that depend on each other.
    return np.ascontiguousarray(linalg.qr(block, mode="economic")[0])


def _rayleigh_ritz(
    multiply: Product, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the best eigenvalues and vectors in a block's span, and their product."""
    block = _orthonormal(block)
    image = multiply(block)
    values, axes = linalg.eigh(gram(block, image), gram(block, block))
    block = times(block, axes[:, ::-1])
    return values[::-1].astype(block.dtype), block, times(image, axes[:, ::-1])


def _growth(value: float, damped: tuple[float, float]) -> float:
    """Return the log of what each Chebyshev step multiplies an eigenvector by."""
    low, high = damped
    return np.arccosh(1 + 2 * (value - high) / (high - low))


def _chebyshev(
    multiply: Product,
    block: np.ndarray,
    image: np.ndarray,
    damped: tuple[float, float],
    degree: int,
) -> np.ndarray:
    """Return the block under the polynomial that stays within ±1 on `damped`.

    `image` is the block's product with the matrix, and is overwritten.
    """
    centre, radius = (damped[1] + damped[0]) / 2, (damped[1] - damped[0]) / 2

    def recur(rows: slice) -> None:
        image[rows] -= centre * block[rows]
        image[rows] *= 2 / radius
        image[rows] -= before[rows]

    image -= centre * block
    image /= radius
    for _ in range(degree - 1):
        before, block = block, image
        image = multiply(block)
        in_threads(recur, blocks(len(block), _ENTRIES_IN_CACHE // block.shape[1]))
    return image
