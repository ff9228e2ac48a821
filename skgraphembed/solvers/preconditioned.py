"""Smallest eigenpairs by LOBPCG, for a matrix whose diagonal sets its scale."""

import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import lobpcg

from .._utils.memory import require_memory
from .._utils.threads import progress
from .operators import product
from .subspace import TOLERANCE, ConvergenceError, block_width

_MAX_ROUNDS = 30
_STEPS_PER_ROUND = 12
_TABLES_AT_PEAK = 16
_ROUNDING = 1e-14


def smallest_eigenpairs(
    matrix: sparse.csr_array, rank: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest eigenpairs of a semi-definite matrix of norm about 1."""
    size, width = matrix.shape[0], block_width(rank)
    require_memory(
        8.0 * _TABLES_AT_PEAK * size * min(size, width),
        f"Finding {rank:,} eigenvectors for {size:,} nodes",
        "Lower n_components, or use the normalized Laplacian.",
    )
    if size < 5 * width:  # too few rows for LOBPCG
        values, vectors = linalg.eigh(matrix.toarray(), driver="evd")
        return values[:rank], vectors[:, :rank]
    multiply = product(matrix)
    jacobi = sparse.diags_array(1 / np.maximum(matrix.diagonal(), _ROUNDING))
    block, goal = rng.standard_normal((size, width)), _ROUNDING
    with progress("Eigenvectors") as bar, warnings.catch_warnings():
        # LOBPCG only warns when it stops short, so the residuals are checked here.
        warnings.simplefilter("ignore")
        for _ in range(_MAX_ROUNDS):
            values, block = lobpcg(
                multiply,
                block,
                M=jacobi,
                tol=goal / 2,
                maxiter=_STEPS_PER_ROUND,
                largest=False,
            )
            bar.update(_STEPS_PER_ROUND)
            values, vectors = values[:rank], block[:, :rank]
            goal = max(TOLERANCE * values[-1], _ROUNDING)
            if linalg.norm(multiply(vectors) - vectors * values, axis=0).max() <= goal:
                return values, vectors
    raise ConvergenceError(
        "The eigensolver did not converge: the degrees are too uneven. Use the "
        "normalized Laplacian, or narrow the range of the weights."
    )
