"""The lowest non-trivial eigenpairs of a graph's Laplacian."""

import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import lobpcg, splu

from .csr import entry_rows, without_loops
from .dense import times
from .operators import operator, product
from .randomized import DENSE_LIMIT
from .solvers import Solver
from .subspace import ConvergenceError, Eigenpairs, block_width, require_tables

# A Laplacian is factorized only if its factor has short columns, or few of them.
_MAX_FILL = 64
_MAX_FULL_FACTOR = 5000
# Beyond this range on the diagonal, LOBPCG preconditioned by it is the quicker solver.
_MAX_DIAGONAL_RANGE = 300
_STEPS_PER_ROUND, _MAX_ROUNDS = 12, 40
_SHIFT = 1e-11  # This makes the Laplacian invertible.


def laplacian_eigenpairs(
    adjacency: sparse.csr_array,
    masses: np.ndarray,
    components: np.ndarray,
    rank: int,
    solver: Solver,
) -> Eigenpairs:
    """Solve Lv = λMv, with M = diag(masses). Return ascending λ, and √M v.

    Each component is solved alone and loses its constant vector. Minor components
    are solved only while there are too few vectors: thousands of them would
    otherwise take every column.
    """
    sizes = np.bincount(components)
    links = without_loops(adjacency)
    found: list[tuple[float, np.ndarray, np.ndarray]] = []
    for place, component in enumerate(np.argsort(-sizes, kind="stable")):
        is_small = sizes[component] < len(masses) / 100
        is_outdone = sizes[component] < sizes.max() / 10 or place >= rank
        if is_small and is_outdone and len(found) >= rank:
            break
        rows = _banded_order(links, np.argmax(components == component))
        values, vectors = _solve_connected(
            links[rows][:, rows], masses[rows], rank, solver
        )
        found += [(v, rows, x) for v, x in zip(values, vectors.T, strict=True)]
    found = sorted(found, key=lambda pair: pair[0])[:rank]
    columns = np.zeros((len(found), len(masses)), np.float32)
    for column, (_, rows, vector) in zip(columns, found, strict=True):
        column[rows] = vector
    return np.array([pair[0] for pair in found]), np.ascontiguousarray(columns.T)


def _banded_order(links: sparse.csr_array, start: np.integer) -> np.ndarray:
    """List a component in reversed breadth-first order, which keeps neighbours near."""
    far = csgraph.breadth_first_order(links, start, return_predecessors=False)[-1]
    return csgraph.breadth_first_order(links, far, return_predecessors=False)[::-1]


def _has_sparse_factor(links: sparse.csr_array) -> bool:
    """Whether a graph in `_banded_order` order is nearly a chain or a tree."""
    n_cycles = links.nnz // 2 - links.shape[0] + 1
    bandwidth = (entry_rows(links) - links.indices).max()
    return min(bandwidth, 2 * n_cycles + 1) <= _MAX_FILL


def _is_ill_conditioned(links: sparse.csr_array) -> bool:
    """Whether a graph has weights far apart, and is small enough for any fill."""
    return links.shape[0] <= _MAX_FULL_FACTOR and links.data.min() < 1e-5 * links.max()


def _solve_connected(
    links: sparse.csr_array, masses: np.ndarray, rank: int, solver: Solver
) -> Eigenpairs:
    """Solve one component, by the method that suits its shape and its degrees."""
    size, roots = len(masses), np.sqrt(masses)
    scale = sparse.diags_array(1 / roots)
    laplacian = scale @ (sparse.diags_array(links.sum(axis=1)) - links) @ scale
    unit = laplacian.diagonal().max()
    laplacian = laplacian / unit
    constant = roots / linalg.norm(roots)

    large = size > max(DENSE_LIMIT, rank)
    uneven = large and np.sort(laplacian.diagonal())[rank] < 1 / _MAX_DIAGONAL_RANGE
    if (large and _has_sparse_factor(links)) or (uneven and _is_ill_conditioned(links)):
        values, vectors = _by_inversion(laplacian, constant, rank, solver)
        return unit * values, vectors
    if uneven:
        values, vectors = _by_lobpcg(laplacian, rank + 1, solver)
    else:
        values, vectors = solver.largest(operator(size, product(-laplacian)), rank + 1)
        values = -values
    # Behind a very weak bridge, the constant vector is mixed into the next ones. So it
    # is rotated out of them all, and not just dropped as the first.
    rotation, _ = linalg.qr((constant @ vectors)[:, None])
    return unit * values[1:], times(vectors, rotation[:, 1:])


def _by_inversion(
    laplacian: sparse.csr_array, constant: np.ndarray, rank: int, solver: Solver
) -> Eigenpairs:
    """Solve for the inverse, which parts eigenvalues that are too close to iterate."""
    size = len(constant)
    shifted = sparse.csc_array(laplacian + _SHIFT * sparse.eye_array(size))
    factors = splu(shifted, "NATURAL", 0, options={"SymmetricMode": True})

    def deflated(table: np.ndarray) -> np.ndarray:
        return table - np.multiply.outer(constant, constant @ table)

    inverse = operator(size, lambda table: deflated(factors.solve(deflated(table))))
    values, vectors = solver.largest(inverse, rank, np.float64)
    return 1 / values - _SHIFT, vectors


def _by_lobpcg(laplacian: sparse.csr_array, rank: int, solver: Solver) -> Eigenpairs:
    """Solve with the diagonal as a preconditioner, which evens out the degrees."""
    size = laplacian.shape[0]
    width = min(size, block_width(rank))
    require_tables(16, size, width)
    multiply, rounding = product(laplacian), 1e-14
    jacobi = sparse.diags_array(1 / np.maximum(laplacian.diagonal(), rounding))
    options = {"M": jacobi, "maxiter": _STEPS_PER_ROUND, "largest": False}
    block, goal = solver.rng.standard_normal((size, width)), rounding
    for _ in range(_MAX_ROUNDS):
        # LOBPCG only warns when it stops short, so the residuals are checked here.
        with warnings.catch_warnings(action="ignore"):
            values, block = lobpcg(multiply, block, tol=goal / 2, **options)
        values, vectors = values[:rank], block[:, :rank]
        goal = max(solver.block_tol * values[-1], rounding)
        if linalg.norm(multiply(vectors) - vectors * values, axis=0).max() <= goal:
            return values, vectors
    raise ConvergenceError(
        "The eigensolver did not converge: the degrees are too uneven. Use the "
        "normalized Laplacian, or narrow the range of the weights."
    )
