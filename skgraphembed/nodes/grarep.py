"""GraRep (Cao, Lu and Xu, 2015)."""

from typing import Any

import numpy as np

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from ..base import Encoding, NodeEmbedder
from ..embedding.decoders import InnerProduct
from ..graph import Graph
from ..linalg.dense import row_dots, widened
from ..linalg.eigen import SOLVER_RULES, Solver
from ..linalg.operators import as_operator
from ..linalg.svd import balanced, truncated_svd
from ..similarity.powers import log_transition_powers
from .features import (
    BLENDS,
    features_by_component,
    popularity,
    shares,
    with_neighbours,
    without_unit,
)


@with_parameters
class GraRep(NodeEmbedder):
    """One factorization for each length of walk, side by side.

    Step k factorizes the positive part of ``log(Pᵏ[u, v] / mean(Pᵏ[:, v]) /
    negative)``, where P is the transition matrix. The decoder is ``z_u · c_v``, with
    a context table c: the sum of that over the steps.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    n_steps : int, default=4
        The longest walk. The steps share the columns, earlier ones first.
    negative : int, default=1
        Ignore pairs that walks join less than this many times as often as chance.
    solver : {"auto", "arpack", "block"}, default="auto"
        "auto" takes SciPy's ARPACK up to 10,000 nodes, then the quicker "block".
    tol : float, optional
        The solver's relative residual: by default 1e-4, or 0.02 for "block".
    normalize : bool, default=True
        Scale each row to a Euclidean norm of 2, which suits a classifier. On a directed
        graph, or one of users and items, also blend it with its neighbours' rows. If
        False, return the paper's table z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Cao, Lu and Xu, "GraRep: Learning Graph Representations with Global Structural
    Information", 2015.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import GraRep
    >>> model = GraRep(n_steps=1).fit(nx.complete_graph(3))
    >>> model.decode([(0, 1)]).round(3)  # log 1.5
    array([0.405])
    """

    graph: Any = None
    n_components: int = 128
    n_steps: int = 4
    negative: int = 1
    solver: str = "auto"
    tol: float | None = None
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = SOLVER_RULES | {"n_steps": integer(1, 100)}

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        solver = Solver(self.solver, self.tol, graph.n_nodes, seed)
        powers = log_transition_powers(without_unit(graph.adjacency)[0], self.negative)
        sources, contexts = [], []
        for width in shares(self.n_components, self.n_steps):
            factors = truncated_svd(as_operator(next(powers)), width, solver)
            source, context = balanced(*factors)
            sources.append(widened(source, width))
            contexts.append(widened(context, width))
        source, context = np.hstack(sources), np.hstack(contexts)
        features = source
        if self.normalize:
            # On two sides, a column and its context lie on one side each.
            first = sources[0].T
            overlaps = abs(row_dots(first, contexts[0].T))
            two_sided = np.mean(overlaps < 0.03 * row_dots(first, first)) > 0.25
            # A node that no arc leaves has only a context.
            table = source + context if graph.directed else source
            features = features_by_component(table, graph.adjacency, solver)
            if graph.directed or two_sided:
                # Such walks miss most neighbours, so linked nodes would share little.
                links = graph.to_undirected().adjacency
                for _ in range(BLENDS):
                    features = with_neighbours(features, links)
        prior = popularity(graph.adjacency, len(sources))
        return Encoding(features, InnerProduct(source, context, prior))
