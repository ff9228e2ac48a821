"""Graph factorization (Ahmed et al., 2013)."""

from typing import Any

import numpy as np

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, number, one_of
from ..base import Encoding, NodeEmbedder
from ..embedding.decoders import InnerProduct
from ..graph import Graph
from ..linalg.edge_descent import descend_on_edges
from ..linalg.eigen import SOLVER_RULES, Solver
from ..linalg.operators import as_operator
from ..linalg.svd import best_eigenpairs
from .features import features_by_component, without_unit


@with_parameters
class GraphFactorization(NodeEmbedder):
    """Vectors whose inner products are the edge weights.

    Minimizes ``Σ (A[u, v] − z_u · z_v)² + alpha Σ ‖z_u‖²``. The decoder is
    ``z_u · z_v``. A directed graph is symmetrized.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    pairs : {"all", "edges"}, default="all"
        Sum the error over all pairs of nodes, which eigenvectors solve, or over the
        edges alone, as the paper does. That suits a missing edge that means an
        unknown weight, not a zero.
    alpha : float, optional
        The L2 penalty, in the unit of the weights. By default a hundredth of their
        median.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK up to 10,000 nodes, then the quicker "block".
    tol : float, optional
        The solver's relative residual: by default 1e-4, or 0.02 for "block".
    normalize : bool, default=True
        Scale each row to a Euclidean norm of 2, which suits a classifier. If False,
        return z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Ahmed, Shervashidze, Narayanamurthy, Josifovski and Smola, "Distributed
    Large-scale Natural Graph Factorization", 2013.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import GraphFactorization
    >>> model = GraphFactorization(n_components=2).fit(nx.barbell_graph(5, 0))
    >>> abs(model.decode([(0, 1), (0, 9)])).round().tolist()
    [1.0, 0.0]
    """

    graph: Any = None
    n_components: int = 128
    pairs: str = "all"
    alpha: float | None = None
    solver: str = "auto"
    tol: float | None = None
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = SOLVER_RULES | {
        "pairs": one_of("all", "edges"),
        "alpha": number(0, 1e300) | NONE,
    }

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        adjacency, unit = without_unit(graph.to_undirected().adjacency)
        typical = float(np.median(adjacency.data))
        penalty = typical / 100 if self.alpha is None else self.alpha / unit
        values, vectors = best_eigenpairs(
            as_operator(adjacency), self.n_components, lambda x: x, solver
        )
        if values[0] <= penalty / 2:
            raise ValueError(
                f"alpha={self.alpha} shrinks every vector to zero. On this graph it "
                f"must be below {2 * values[0] * unit:.4g}."
            )
        table = (vectors * np.sqrt(np.maximum(values - penalty / 2, 0))).astype("f4")
        if self.pairs == "edges":
            # Descent cannot move the rows of a component that starts at zero.
            jitter = 0.1 * np.sqrt(typical / table.shape[1])
            table += jitter * solver.rng.random(table.shape, np.float32)
            table = descend_on_edges(adjacency, table, penalty)
        scaled = table * np.float32(np.sqrt(unit))
        features = (
            features_by_component(table, adjacency, solver)
            if self.normalize
            else scaled
        )
        return Encoding(features, InnerProduct(scaled, scaled))
