"""HOPE (Ou et al., 2016)."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, between, instance, one_of
from ..embedding.decoders import InnerProduct
from ..embedding.encoding import Encoding
from ..embedding.fitting import without_lone_nodes
from ..graph import Graph
from ..linalg.csr import entry_rows, transitions, with_entries
from ..linalg.dense import widened
from ..linalg.operators import Product, as_operator, operator, product
from ..linalg.solvers import SOLVER_RULES, Solver, balanced
from .features import Factorization, as_features, features_by_component, without_unit

_NAMES = one_of("katz", "rooted_pagerank", "common_neighbors", "adamic_adar")
_MATRICES = np.ndarray, sparse.sparray, sparse.spmatrix, LinearOperator
# A sum over paths is refused if it takes more terms, or grows more, than this.
_MAX_TERMS, _MAX_GROWTH = 20_000, 1e8
_MAX_RADIUS_STEPS = 300


@with_parameters
class HOPE(Factorization):
    """Source and target vectors that preserve a proximity, direction included.

    A truncated SVD of the proximity S, which is never built. The decoder is
    ``s_u · t_v ≈ S[u, v]``. The two tables take half the columns each. If S is
    symmetric, t would only repeat s, so s takes all the columns.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    proximity : str, matrix or LinearOperator, default="katz"
        S, from the adjacency matrix A and the transition matrix P:

        - "katz": βA + β²A² + …
        - "rooted_pagerank": (1 − β)(I + βP + β²P² + …)
        - "common_neighbors": A²
        - "adamic_adar": AWA, where W divides by a node's weight in and out
        - your own, with a row and a column for each node, in the graph's order.
    beta : float, optional
        The decay β along a path. Katz needs it below one over the spectral radius
        of A, and by default takes half of that, or less if the norm of A is much
        larger. Rooted PageRank needs it below 1, and by default takes 0.5. With
        any other proximity it has no effect, so that one search can cover them all.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK, and "block" if that does not converge.
    tol : float, optional
        The solver's relative residual: by default 1e-4, but 0.02 for "block",
        and for "auto" above 10,000 nodes.
    normalize : bool, default=True
        Return s + t and then s − t, with each row scaled to a Euclidean norm of 2. If
        False, return the paper's tables: s and then t.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Ou, Cui, Pei, Zhang and Zhu, "Asymmetric Transitivity Preserving Graph
    Embedding", 2016.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import HOPE
    >>> model = HOPE(n_components=4, beta=0.1).fit(nx.DiGraph(["ab", "bc"]))
    >>> abs(model.decode([("a", "b"), ("a", "c"), ("c", "a")])).round(3).tolist()
    [0.1, 0.01, 0.0]
    """

    proximity: Any = "katz"
    beta: float | None = None

    _rules = SOLVER_RULES | {
        "proximity": _NAMES | instance("a matrix or LinearOperator", *_MATRICES),
        "beta": between(0) | NONE,
    }
    _tables, _bytes_per_arc = 6, 40

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        if isinstance(self.proximity, str):
            return super()._embed_all(graph, seed)
        if self.proximity.shape != graph.adjacency.shape:
            raise ValueError(
                f"proximity must have a row and a column for each of the graph's "
                f"{graph.n_nodes:,} nodes, got shape {self.proximity.shape}."
            )
        embed = partial(self._embed, linked=graph.linked())
        return without_lone_nodes(embed, graph, seed)

    def _embed(self, graph: Graph, seed: int, linked: Any = None) -> Encoding:
        """`linked` marks the rows of the user's proximity that `graph` holds."""
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        width, half = self.n_components, (self.n_components + 1) // 2
        adjacency, unit = without_unit(graph.adjacency)
        is_named = isinstance(self.proximity, str)

        # S is `scale` times a matrix whose entries are within the range of float32.
        if is_named and self.proximity == "katz":
            scale = self._katz_beta(adjacency, unit, graph.directed, solver)
            symmetric = not graph.directed
            rank = width if symmetric else half
            factors = _factorize_katz(adjacency, scale, symmetric, rank, solver)
        else:
            matrix, scale, symmetric = (
                self._named_proximity(adjacency, unit, graph.directed)
                if is_named
                else _own_proximity(self.proximity, linked)
            )
            factors = solver.svd(matrix, width if symmetric else half)
        source, target = balanced(*factors)
        del factors

        table = source
        if not symmetric:
            first, second = widened(source, half), widened(target, half)
            if self.normalize:
                # After this rotation, a product of two rows holds s_u · t_v.
                first, second = first + second, first - second
            table = np.hstack([first, second])[:, :width]
        root = np.float32(np.sqrt(scale))
        if not self.normalize:
            features = table * root
        elif is_named:
            features = features_by_component(table, adjacency, solver)
        else:
            features = as_features(table)  # The user's proximity may join components.
        source *= root
        target *= root
        return Encoding(features, InnerProduct(source, target))

    def _katz_beta(
        self, adjacency: sparse.csr_array, unit: float, directed: bool, solver: Solver
    ) -> float:
        """Return β for the weights without their unit."""
        radius = _spectral_radius(adjacency)
        if self.beta is None:
            if not directed:
                return 0.5 / radius
            # With few cycles, paths can multiply far faster than the radius says.
            (norm,) = solver.svd(as_operator(adjacency), 1)[1]
            return 0.5 / max(radius, 0.6 * norm)
        if self.beta * unit * radius >= 1 - 1e-6:
            raise ValueError(
                f"The Katz sum diverges at beta={self.beta}. On this graph beta must "
                f"be below {1 / (radius * unit):.4g}, one over the spectral radius. "
                "Leave it unset to have it chosen."
            )
        return self.beta * unit

    def _named_proximity(
        self, adjacency: sparse.csr_array, unit: float, directed: bool
    ) -> tuple[LinearOperator, float, bool]:
        """Return S up to a factor, that factor, and whether S is symmetric."""
        if self.proximity == "rooted_pagerank":
            beta = self.beta or 0.5
            if beta >= 1:
                raise ValueError(f"Rooted PageRank needs beta below 1, got {beta}.")
            return _damped_paths(transitions(adjacency), beta), 1 - beta, False
        degrees = adjacency.sum(axis=0) + adjacency.sum(axis=1)
        if self.proximity == "adamic_adar":
            return _two_steps(adjacency, 1 / degrees), unit, not directed
        middles = np.ones(len(degrees))
        return _two_steps(adjacency, middles), unit * unit, not directed


def _factorize_katz(
    adjacency: sparse.csr_array,
    beta: float,
    symmetric: bool,
    rank: int,
    solver: Solver,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the truncated SVD of A + βA² + …, which is the Katz matrix over β."""
    if not symmetric:
        paths = _damped_paths(adjacency, beta)
        return solver.svd(as_operator(adjacency) @ paths, rank)

    def singular_value(values: np.ndarray) -> np.ndarray:
        return abs(values / (1 - beta * values))

    # The sum has the eigenvectors of A, so it need not be added up.
    values, vectors = solver.eigenpairs(adjacency, rank, singular_value)
    signs = np.sign(values).astype(vectors.dtype)
    return vectors, singular_value(values), vectors * signs


def _spectral_radius(matrix: sparse.csr_array) -> float:
    """Return a tight upper bound on the spectral radius of a non-negative matrix.

    For a positive x, the ratios (Mx)ᵢ / xᵢ bracket the radius of each strong
    component (Collatz and Wielandt). Unlike Arnoldi's estimate, this holds on cycles
    and gives exactly zero without one.
    """
    n_parts, parts = csgraph.connected_components(matrix, connection="strong")
    inside = parts[entry_rows(matrix)] == parts[matrix.indices]
    cyclic = with_entries(matrix, matrix.data * inside)
    vector = np.ones(len(parts))
    for _ in range(_MAX_RADIUS_STEPS):
        image = cyclic @ vector
        ratios, least = image / vector, np.full(n_parts, np.inf)
        np.minimum.at(least, parts, ratios)
        bound = ratios.max()
        if bound <= 1.00001 * least.max():
            break
        vector = vector / 4 + image / bound  # A lazy step cannot oscillate.
    return float(bound)


def _damped_paths(step: sparse.csr_array, damping: float) -> LinearOperator:
    """Return I + dM + d²M² + …, for a damping d at which that converges."""
    return operator(step.shape[0], _series(damping * step), _series(damping * step.T))


def _series(step: sparse.sparray) -> Product:
    """Return the product with I + M + M² + …, added up until its terms vanish."""
    multiply = product(step)

    def add_up(term: np.ndarray) -> np.ndarray:
        total = term.copy()
        first = abs(term).max()
        for _ in range(_MAX_TERMS):
            term = multiply(term)
            total += term
            size = abs(term).max()
            if size <= 1000 * np.finfo(term.dtype).eps * first:
                return total
            # Without cycles any damping converges, but the sum can still overflow.
            if size > _MAX_GROWTH * first:
                break
        raise ValueError("The sum over paths is too long or too large. Lower beta.")

    return add_up


def _two_steps(adjacency: sparse.csr_array, middles: np.ndarray) -> LinearOperator:
    """Return A diag(middles) A: paths of two edges, weighed by their middle node."""
    weighed = with_entries(adjacency, adjacency.data * middles[adjacency.indices])
    return as_operator(weighed) @ as_operator(adjacency)


def _own_proximity(
    matrix: Any, linked: np.ndarray
) -> tuple[LinearOperator, float, bool]:
    """Return a user's matrix on the rows and columns in the mask `linked`.

    It comes divided by a unit that keeps float32 in range, with that unit and with
    whether it is symmetric.
    """
    selection = aslinearoperator(sparse.eye_array(len(linked), format="csr")[linked])
    part = selection @ aslinearoperator(matrix) @ selection.H
    # The products with a random vector show the matrix's size and its symmetry.
    probe = np.random.default_rng(0).uniform(1, 2, part.shape[0])
    image, mirror = part @ probe, part.H @ probe
    if np.iscomplexobj(image) or not np.isfinite(image).all():
        raise ValueError("proximity must hold real, finite numbers.")
    unit = float(abs(image).max()) or 1.0
    symmetric = np.allclose(image, mirror, rtol=1e-6, atol=1e-12 * unit)
    in_unit = operator(
        len(probe),
        lambda table: (part @ table / unit).astype(table.dtype),
        lambda table: (part.H @ table / unit).astype(table.dtype),
    )
    return in_unit, unit, symmetric
