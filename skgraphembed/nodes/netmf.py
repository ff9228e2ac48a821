"""NetMF (Qiu et al., 2018)."""

from typing import Any

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, integer
from ..base import Encoding, NodeEmbedder
from ..embedding.decoders import InnerProduct
from ..graph import Graph
from ..linalg.eigen import SOLVER_RULES, Solver
from ..linalg.landmarks import landmark_factors
from ..linalg.operators import as_operator
from ..linalg.svd import balanced, truncated_svd
from ..similarity.deepwalk import one_step_matrix, window_matrix
from .features import features_by_component, popularity, with_neighbours, without_unit

#: Graphs up to this size use all their eigenpairs.
_EXACT_LIMIT = 1500
#: Shorter than usual: these columns are so even that a classifier overfits sooner.
_SHORTER = 0.75


@with_parameters
class NetMF(NodeEmbedder):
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
        "auto" takes SciPy's ARPACK up to 10,000 nodes, then the quicker "block".
    tol : float, optional
        The solver's relative residual: by default 1e-4, or 0.02 for "block".
    normalize : bool, default=True
        Add to each row the mean of its neighbours' rows, and scale it to a Euclidean
        norm of 1.5, which suits a classifier. If False, return the paper's table z.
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

    graph: Any = None
    n_components: int = 128
    window: int | None = None
    negative: int = 1
    rank: int | None = None
    solver: str = "auto"
    tol: float | None = None
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = SOLVER_RULES | {
        "window": integer(1, 10_000) | NONE,
        "rank": integer(1) | NONE,
    }

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        adjacency, _ = without_unit(graph.to_undirected().adjacency)
        window = self.window or (1 if _one_step_is_best(adjacency) else 10)
        source, context = self._factorize(adjacency, window, solver)
        if self.window is None and not source.any():
            # On a star, odd and even steps cancel out to pure chance.
            source, context = self._factorize(adjacency, 1, solver)
        features = source
        if self.normalize:
            own = features_by_component(source, adjacency, solver)
            # A weakly linked node's own row is noisy; its neighbours steady it.
            features = _SHORTER * with_neighbours(own, adjacency)
        prior = popularity(adjacency, window)
        return Encoding(features, InnerProduct(source, context, prior))

    def _factorize(
        self, adjacency: sparse.csr_array, window: int, solver: Solver
    ) -> tuple[np.ndarray, np.ndarray]:
        if window == 1:
            matrix = as_operator(one_step_matrix(adjacency, self.negative))
            return balanced(*truncated_svd(matrix, self.n_components, solver))
        size = adjacency.shape[0]
        enough = size if size <= _EXACT_LIMIT else max(256, 2 * self.n_components)
        rank = min(size, self.rank or enough)
        entries = window_matrix(adjacency, window, self.negative, rank, solver)
        return landmark_factors(entries, size, self.n_components, solver)


def _one_step_is_best(adjacency: sparse.csr_array) -> bool:
    """Whether neighbours describe a node, and hubs make a walk forget its start."""
    degrees = np.sort(adjacency.sum(axis=1))[::-1]
    share_of_hubs = degrees[: len(degrees) // 100].sum() / degrees.sum()
    return share_of_hubs > 1 / 3 and np.median(np.diff(adjacency.indptr)) >= 10
