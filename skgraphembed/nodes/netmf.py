"""NetMF (Qiu et al., 2018)."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.linalg import get_blas_funcs
from scipy.sparse import csgraph

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, integer
from .._utils.threads import blocks, in_threads
from ..embedding.decoders import RankedWithCosine
from ..embedding.encoding import Encoding
from ..graph import Graph
from ..linalg.csr import entry_rows, with_entries
from ..linalg.dense import times
from ..linalg.laplacian import laplacian_eigenpairs
from ..linalg.operators import as_operator, operator
from ..linalg.pmi import positive_log
from ..linalg.solvers import SOLVER_RULES, Solver, balanced
from .features import (
    Factorization,
    features_by_component,
    ranking_terms,
    with_neighbours,
    without_unit,
)

#: Graphs up to this size use all their eigenpairs, and others at least this many.
_EXACT_LIMIT, _MIN_RANK = 1500, 256
#: A larger matrix is factorized among so many random nodes, or so many per column.
_LANDMARKS, _LANDMARKS_PER_COLUMN = 4096, 8
_ROWS_PER_BLOCK = 256

#: From row numbers to those rows of a matrix.
Rows = Callable[[np.ndarray], np.ndarray]


@with_parameters
class NetMF(Factorization):
    """DeepWalk without the walks: its matrix in closed form, factorized.

    The matrix is ``log max(1, vol / (negative · window) · Σ Pʳ D⁻¹)``, summed over
    r = 1 to `window`. The decoder is ``z_u · c_v``, where c is z except for the signs
    of some columns. A directed graph is symmetrized.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    window : int, optional
        How far apart on a walk two nodes may be to count as a pair. By default 10,
        or 1 on a dense graph in which a few hubs hold over a third of the weight.
    negative : int, default=1
        Ignore pairs that walks join less than this many times as often as chance.
    rank : int, optional
        How many eigenpairs stand in for the powers of P, if the window is above 1;
        otherwise it has no effect. By default all of them up to 1,500 nodes, and
        beyond that 256 or twice `n_components`, whichever is more.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK, but the quicker "block" for the eigenpairs of P
        above 10,000 nodes.
    tol : float, optional
        The solver's relative residual: by default 1e-4, but 0.02 for "block",
        and for "auto" above 10,000 nodes.
    normalize : bool, default=True
        Add to each row the mean of its neighbours' rows, and scale it to a Euclidean
        norm of 2, which suits a classifier. If False, return the paper's table z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Qiu, Dong, Ma, Li, Wang and Tang, "Network Embedding as Matrix Factorization:
    Unifying DeepWalk, LINE, PTE, and node2vec", 2018.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NetMF
    >>> Z = NetMF(n_components=2).fit_transform(nx.barbell_graph(5, 0))
    >>> bool(Z[0] @ Z[1] > Z[0] @ Z[9])
    True
    """

    window: int | None = None
    negative: int = 1
    rank: int | None = None

    _rules = SOLVER_RULES | {
        "window": integer(1, 10_000) | NONE,
        "rank": integer(1) | NONE,
    }
    _bytes_per_arc = 70

    @property
    def _tables(self) -> float:  # type: ignore[override]
        # The eigensolver holds about seven tables with a column for each eigenpair.
        n_pairs = 0 if self.window == 1 else max(_MIN_RANK, 2 * self.n_components)
        return 7 * max(n_pairs / self.n_components, 1)

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        adjacency, _ = without_unit(graph.to_undirected().adjacency)
        window = self.window or _default_window(adjacency)
        source, context = self._factorize(adjacency, window, solver)
        if self.window is None and not source.any():
            # On a star, odd and even steps cancel out to pure chance.
            source, context = self._factorize(adjacency, 1, solver)
        features = source
        if self.normalize:
            own = features_by_component(source, adjacency, solver)
            # A weakly linked node's own row is noisy; its neighbours steady it.
            features = with_neighbours(own, adjacency)
        terms = ranking_terms(adjacency, window)
        decoder = RankedWithCosine(source, context, features=features, **terms)
        return Encoding(features, decoder)

    def _factorize(
        self, adjacency: sparse.csr_array, window: int, solver: Solver
    ) -> tuple[np.ndarray, np.ndarray]:
        if window == 1:
            matrix = as_operator(_one_step_matrix(adjacency, self.negative))
            return balanced(*solver.svd(matrix, self.n_components))
        size = adjacency.shape[0]
        n_landmarks = max(_LANDMARKS, _LANDMARKS_PER_COLUMN * self.n_components)
        landmarks = np.sort(solver.rng.permutation(size)[:n_landmarks])
        rows_of = _window_matrix(
            adjacency, landmarks, window, self.negative, self._rank(size), solver
        )
        return _landmark_factors(rows_of, landmarks, size, self.n_components, solver)

    def _rank(self, size: int) -> int:
        usual = size if size <= _EXACT_LIMIT else max(_MIN_RANK, 2 * self.n_components)
        return min(size, self.rank or usual)


def _default_window(adjacency: sparse.csr_array) -> int:
    """Return 10, or 1 if nodes have many neighbours and walks soon pass a hub.

    In such a graph, as in one of words, where a walk ends says little about its start.
    """
    degrees = np.sort(adjacency.sum(axis=1))[::-1]
    share_of_hubs = degrees[: len(degrees) // 100].sum() / degrees.sum()
    is_dense = np.median(np.diff(adjacency.indptr)) >= 10
    return 1 if is_dense and share_of_hubs > 1 / 3 else 10


def _one_step_matrix(adjacency: sparse.csr_array, negative: int) -> sparse.csr_array:
    """Return the matrix for a window of one, which is as sparse as the graph."""
    degrees = adjacency.sum(axis=1)
    chance = degrees[entry_rows(adjacency)] * degrees[adjacency.indices] / degrees.sum()
    ratios = adjacency.data / (chance * negative)
    return with_entries(adjacency, positive_log(ratios))


def _window_matrix(
    adjacency: sparse.csr_array,
    columns: np.ndarray,
    window: int,
    negative: int,
    rank: int,
    solver: Solver,
) -> Rows:
    """Return a function that computes any rows of the matrix, in these columns.

    The powers of P come from `rank` eigenpairs, besides each component's constant.
    """
    degrees = adjacency.sum(axis=1)
    _, components = csgraph.connected_components(adjacency, directed=False)
    values, vectors = laplacian_eigenpairs(adjacency, degrees, components, rank, solver)
    # An eigenvalue 1 − λ of P becomes the mean of its powers from 1 to `window`.
    gains = np.polynomial.polynomial.polyval(1 - values, [0] + [1 / window] * window)
    tied = values > values[-1] * (1 - 1e-5)
    is_truncated = len(values) < len(degrees) - components.max() - 1
    if is_truncated and tied.sum() > 1:
        gains[tied] = 0  # Some copies of an eigenvalue, without the rest, are noise.
    scale = degrees.sum() / negative
    vectors *= np.sqrt(scale / degrees)[:, None]
    constants = (scale / np.bincount(components, degrees)).astype(np.float32)
    right = (vectors[columns] * gains).T.astype(np.float32)

    def rows_of(rows: np.ndarray) -> np.ndarray:
        block, own = vectors[rows] @ right, components[rows, None]
        np.add(block, constants[own], out=block, where=own == components[columns])
        return positive_log(block)

    return rows_of


def _landmark_factors(
    rows_of: Rows, landmarks: np.ndarray, size: int, rank: int, solver: Solver
) -> tuple[np.ndarray, np.ndarray]:
    """Return two tables whose product is the matrix at this rank (Nyström).

    `rows_of` computes rows in the landmarks' columns. The block among the
    landmarks is factorized and the other nodes are projected onto it, so the work is
    linear in `size`. A small matrix is all landmarks, and the result is exact.
    """
    parts = blocks(len(landmarks), _ROWS_PER_BLOCK)
    core = np.vstack(in_threads(lambda part: rows_of(landmarks[part]), parts))
    core = np.maximum(core, core.T)  # Rounding leaves it not quite symmetric.
    in_precision = cache(lambda dtype: core.astype(dtype, copy=False))

    def multiply(x: np.ndarray) -> np.ndarray:
        matrix = in_precision(x.dtype)
        if x.ndim == 1:  # This routine reads only half of a symmetric matrix.
            return get_blas_funcs("symv", [x])(1, matrix.T, x)
        return times(matrix, x)

    left, values, right = solver.svd(operator(len(landmarks), multiply), rank)
    # With M = U s Vᵀ, a row of U √s is that row of M times V / √s, and likewise for V.
    axes = (np.hstack([right, left]) / np.tile(np.sqrt(values), 2)).astype(np.float32)
    source, context = (np.empty((size, len(values)), np.float32) for _ in range(2))

    def project(part: slice) -> None:
        rows = np.arange(part.start, part.stop)
        source[part], context[part] = np.hsplit(rows_of(rows) @ axes, 2)

    in_threads(project, blocks(size, _ROWS_PER_BLOCK))
    return source, context
