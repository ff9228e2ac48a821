"""HOPE (Ou et al., 2016)."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, between, instance, one_of
from ..base import Encoding, NodeEmbedder, without_lone_nodes
from ..embedding.decoders import InnerProduct
from ..graph import Graph
from ..linalg.csr import transitions
from ..linalg.dense import widened
from ..linalg.eigen import SOLVER_RULES, Solver
from ..linalg.operators import as_operator
from ..linalg.svd import balanced, best_eigenpairs, truncated_svd
from ..similarity import proximity
from .features import as_features, features_by_component, without_unit

_NAMES = one_of("katz", "rooted_pagerank", "common_neighbors", "adamic_adar")
_MATRICES = np.ndarray, sparse.sparray, sparse.spmatrix, LinearOperator


@with_parameters
class HOPE(NodeEmbedder):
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
        "auto" takes SciPy's ARPACK up to 10,000 nodes, then the quicker "block".
    tol : float, optional
        The solver's relative residual: by default 1e-4, or 0.02 for "block".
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

    graph: Any = None
    n_components: int = 128
    proximity: Any = "katz"
    beta: float | None = None
    solver: str = "auto"
    tol: float | None = None
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = SOLVER_RULES | {
        "proximity": _NAMES | instance("a matrix or LinearOperator", *_MATRICES),
        "beta": between(0) | NONE,
    }

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        if isinstance(self.proximity, str):
            return super()._embed_all(graph, seed)
        if self.proximity.shape != graph.adjacency.shape:
            raise ValueError(
                f"proximity must have a row and a column for each of the graph's "
                f"{graph.n_nodes:,} nodes, got shape {self.proximity.shape}."
            )
        if self.proximity.dtype.kind not in "biuf":
            raise TypeError(f"proximity must be real, got {self.proximity.dtype}.")
        embed = partial(self._embed, kept=graph.linked())
        return without_lone_nodes(embed, graph, seed)

    def _embed(self, graph: Graph, seed: int, kept: Any = None) -> Encoding:
        """`kept` marks the rows of the user's proximity that `graph` holds."""
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        width = self.n_components
        half = (width + 1) // 2
        adjacency, unit = without_unit(graph.adjacency)
        if isinstance(self.proximity, str) and self.proximity == "katz":
            scale, symmetric = self._katz_decay(graph, solver), not graph.directed
            rank = width if symmetric else half
            factors = _factorize_katz(adjacency, scale, symmetric, rank, solver)
        else:
            matrix, scale, symmetric = (
                self._operator(adjacency, unit, graph.directed)
                if kept is None
                else proximity.restricted(self.proximity, kept)
            )
            factors = truncated_svd(matrix, width if symmetric else half, solver)
        source, target = balanced(*factors)
        table = source
        if not symmetric:
            table = np.hstack([widened(source, half), widened(target, width - half)])
        root = np.float32(np.sqrt(scale))
        features = table * root
        if self.normalize:
            if not symmetric:
                # A rotation, after which a product of two rows holds s_u · t_v.
                ends = widened(source, half), widened(target, half)
                table = np.hstack([np.add(*ends), np.subtract(*ends)])[:, :width]
            features = (
                features_by_component(table, adjacency, solver)
                if kept is None
                else as_features(table)  # the user's proximity may join components
            )
        return Encoding(features, InnerProduct(source * root, target * root))

    def _katz_decay(self, graph: Graph, solver: Solver) -> float:
        """Return β for the weights without their unit."""
        adjacency, unit = without_unit(graph.adjacency)
        radius = proximity.spectral_radius(adjacency)
        if self.beta is None:
            if not graph.directed:
                return 0.5 / radius
            # With few cycles, paths can multiply far faster than the radius says.
            (norm,) = truncated_svd(as_operator(adjacency), 1, solver)[1]
            return 0.5 / max(radius, 0.6 * norm)
        if self.beta * unit * radius >= 1 - 1e-6:
            raise ValueError(
                f"The Katz sum diverges at beta={self.beta}. On this graph beta must "
                f"be below {1 / (radius * unit):.4g}, one over the spectral radius. "
                "Leave it unset to have it chosen."
            )
        return self.beta * unit

    def _operator(
        self, adjacency: sparse.csr_array, unit: float, directed: bool
    ) -> tuple[LinearOperator, float, bool]:
        """Return S up to a factor, that factor, and whether S is symmetric."""
        if self.proximity == "rooted_pagerank":
            if (beta := self.beta or 0.5) >= 1:
                raise ValueError(f"Rooted PageRank needs beta below 1, got {beta}.")
            return proximity.damped_paths(transitions(adjacency), beta), 1 - beta, False
        degrees = adjacency.sum(axis=0) + adjacency.sum(axis=1)
        if self.proximity == "adamic_adar":
            return proximity.two_steps(adjacency, 1 / degrees), unit, not directed
        middles = np.ones(len(degrees))
        return proximity.two_steps(adjacency, middles), unit * unit, not directed


def _factorize_katz(
    adjacency: sparse.csr_array,
    beta: float,
    symmetric: bool,
    rank: int,
    solver: Solver,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the truncated SVD of A + βA² + …, which is the Katz matrix over β."""
    if not symmetric:
        paths = proximity.damped_paths(adjacency, beta)
        return truncated_svd(as_operator(adjacency) @ paths, rank, solver)

    def strength(values: np.ndarray) -> np.ndarray:
        return abs(values / (1 - beta * values))

    # The sum has the eigenvectors of A, so it need not be added up.
    values, vectors = best_eigenpairs(as_operator(adjacency), rank, strength, solver)
    return vectors, strength(values), vectors * np.sign(values).astype(vectors.dtype)
