"""Proximities between nodes as operators, so that their matrix is never built."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from ..linalg.csr import entry_rows, with_entries
from ..linalg.eigen import DENSE_LIMIT
from ..linalg.operators import Product, as_operator, operator, product
from ..linalg.subspace import ConvergenceError

_MAX_TERMS = 2_000
_MAX_GROWTH = 1e8
_RADIUS_STEPS = 300


def spectral_radius(matrix: sparse.csr_array) -> float:
    """Return a tight upper bound on the spectral radius of a non-negative matrix.

    For a positive x, the ratios (Mx)ᵢ / xᵢ bracket the radius of each strong
    component (Collatz and Wielandt). Unlike Arnoldi's estimate, this holds on cycles
    and gives exactly zero without one.
    """
    n_parts, parts = csgraph.connected_components(matrix, connection="strong")
    inside = parts[entry_rows(matrix)] == parts[matrix.indices]
    cyclic = with_entries(matrix, matrix.data * inside)
    vector = np.ones(len(parts))
    for _ in range(_RADIUS_STEPS):
        image = cyclic @ vector
        ratios, least = image / vector, np.full(n_parts, np.inf)
        np.minimum.at(least, parts, ratios)
        if (bound := ratios.max()) <= 1.00001 * least.max():
            break
        vector = vector / 4 + image / bound  # a lazy step cannot oscillate
    return float(bound)


def damped_paths(step: sparse.csr_array, damping: float) -> LinearOperator:
    """Return I + dM + d²M² + …, for a damping d at which that converges."""
    size = step.shape[0]
    if size <= DENSE_LIMIT:
        identity = np.eye(size)
        total = np.linalg.solve(identity - damping * step.toarray(), identity)
        _require_bounded(abs(total).max())
        return aslinearoperator(total)
    return operator(size, _series(damping * step), _series(damping * step.T))


def _norm(table: np.ndarray) -> float:
    return linalg.norm(table.ravel(), check_finite=False)


def _require_bounded(growth: float) -> None:
    """Without cycles any damping converges, but the sum can still overflow."""
    if not growth < _MAX_GROWTH:
        raise ValueError("The sum over paths grows too large to factorize. Lower beta.")


def _series(step: sparse.sparray) -> Product:
    multiply = product(step)

    def add_up(term: np.ndarray) -> np.ndarray:
        total = term.copy()
        first = _norm(term)
        for _ in range(_MAX_TERMS):
            term = multiply(term)
            total += term
            if (norm := _norm(term)) <= 1000 * np.finfo(term.dtype).eps * first:
                return total
            _require_bounded(norm / first)
        raise ConvergenceError(
            f"The sum over paths did not converge in {_MAX_TERMS:,} steps. Lower beta."
        )

    return add_up


def two_steps(adjacency: sparse.csr_array, middles: np.ndarray) -> LinearOperator:
    """Return A diag(middles) A: paths of two edges, weighed by their middle node."""
    weighed = with_entries(adjacency, adjacency.data * middles[adjacency.indices])
    return as_operator(weighed) @ as_operator(adjacency)


def restricted(matrix: Any, kept: np.ndarray) -> tuple[LinearOperator, float, bool]:
    """Return a user's matrix on the rows and columns in the mask `kept`.

    It comes divided by a unit that keeps float32 in range, with that unit and with
    whether it is symmetric.
    """
    whole = aslinearoperator(matrix)

    def on_kept(multiply: Product, unit: float) -> Product:
        def multiply_kept(table: np.ndarray) -> np.ndarray:
            padded = np.zeros((len(kept), *table.shape[1:]))
            padded[kept] = table
            return (np.asarray(multiply(padded))[kept] / unit).astype(table.dtype)

        return multiply_kept

    probe = np.random.default_rng(0).uniform(1, 2, (np.count_nonzero(kept), 2))
    image = on_kept(whole.dot, 1)(probe)
    if not np.isfinite(image).all():
        raise ValueError("proximity must be finite, but it holds NaN or infinity.")
    try:
        mirror = on_kept(whole.H.dot, 1)(probe)
    except (NotImplementedError, TypeError) as error:
        raise TypeError(
            "A LinearOperator given as proximity needs rmatvec, the product with its "
            "transpose. If it is symmetric, pass the same function as for matvec."
        ) from error
    unit = float(abs(image).max()) or 1.0
    forward, backward = on_kept(whole.dot, unit), on_kept(whole.H.dot, unit)
    symmetric = np.allclose(image, mirror, rtol=1e-6, atol=1e-12 * unit)
    return operator(len(probe), forward, backward), unit, symmetric
