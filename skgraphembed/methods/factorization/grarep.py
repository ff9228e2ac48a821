"""GraRep (Cao, Lu and Xu, 2015)."""

from typing import Any

import numpy as np

from ...base import Encoding, NodeEmbedder
from ...base.parameters import integer
from ...engines.decoders import InnerProduct
from ...engines.powers import log_transition_powers
from ...engines.solvers.operators import as_operator
from ...engines.solvers.svd import balanced, truncated_svd
from ...graph import Graph
from .tables import features_by_component, shares, widened, without_unit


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
        Only a pair this many times likelier than chance counts.
    normalize : bool, default=True
        Return rows of one length, ready for a classifier. On a directed graph they
        combine both tables. If False, return the paper's table z.
    handle_unknown : {"error", "zeros"}, default="error"
        What an id that is not in the graph gets.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        With an integer, an equal fit is computed once and then reused.
    memory : path or joblib.Memory, optional
        A folder in which processes share their fits.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    nodes_ : ndarray of shape (n_nodes,)
        The ids, in the graph's order.
    embedding_ : ndarray of shape (n_nodes, n_components)
        Their vectors.
    graph_ : Graph
        The embedded graph.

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

    _rules = {"n_steps": integer(1, 100)}

    def __init__(
        self,
        *,
        graph: Any = None,
        n_components: int = 128,
        n_steps: int = 4,
        negative: int = 1,
        normalize: bool = True,
        handle_unknown: str = "error",
        n_jobs: int | None = None,
        random_state: Any = 0,
        memory: Any = None,
        verbose: bool | int = False,
    ) -> None:
        self.graph = graph
        self.n_components = n_components
        self.n_steps = n_steps
        self.negative = negative
        self.normalize = normalize
        self.handle_unknown = handle_unknown
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.memory = memory
        self.verbose = verbose

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        rng = np.random.default_rng(seed)
        powers = log_transition_powers(without_unit(graph.adjacency)[0], self.negative)
        sources, contexts = [], []
        for width in shares(self.n_components, self.n_steps):
            factors = truncated_svd(as_operator(next(powers)), width, rng)
            source, context = balanced(*factors)
            sources.append(widened(source, width))
            contexts.append(widened(context, width))
        source, context = np.hstack(sources), np.hstack(contexts)
        features = source
        if self.normalize:
            # A node that no arc leaves has only a context.
            table = source + context if graph.directed else source
            features = features_by_component(table, graph.adjacency, rng)
        return Encoding(features, InnerProduct(source, context))
