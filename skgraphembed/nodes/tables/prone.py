"""ProNE (Zhang et al., 2019)."""

from typing import Any

import numpy as np
from scipy import sparse

from ..._utils.parameters import BOOLEAN
from ...decoders import InnerProduct
from ...estimator import with_parameters
from ...graph import Graph
from ...linalg import (
    RowBlocks,
    centred_directions,
    transitions,
    with_entries,
    with_row_length,
)
from ...similarity.prone import lift, propagate
from ...solvers.randomized import randomized_svd, reduced
from ..base import Encoding, NodeEmbedder

# Singular values crowd together on a graph of many small clusters; fewer blur them.
_PASSES = 8
# Shorter than the other methods' rows: these are nearly white, and overfit sooner.
_FEATURE_LENGTH = 2**0.5


@with_parameters
class ProNE(NodeEmbedder):
    """A sparse factorization, sharpened by a spectral filter.

    The decoder is ``z_u · c_v`` from the truncated SVD, before the filter. It
    approximates ``ln P(v | u) − ln(λ noise(v))`` on edges and 0 elsewhere.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    negative : int, default=1
        The shift λ: how many noise nodes each edge is set against.
    ns_exponent : float, default=0.75
        A node's chance as noise is its summed arrival probability to this power.
    propagate : bool, default=True
        Whether to filter the factors over the graph, which ignores direction.
    normalize : bool, default=True
        Return rows of one length, blended with their neighbourhood's if `propagate`.
        If False, return the paper's table.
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
    Zhang, Dong, Wang, Tang and Ding, "ProNE: Fast and Scalable Network
    Representation Learning", 2019.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import ProNE
    >>> vectors = ProNE(n_components=4).fit_transform(nx.barbell_graph(5, 0))
    >>> bool(vectors[0] @ vectors[1] > vectors[0] @ vectors[9])
    True
    """

    graph: Any = None
    n_components: int = 128
    negative: int = 1
    ns_exponent: float = 0.75
    propagate: bool = True
    normalize: bool = True
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = {"propagate": BOOLEAN}

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        ratios = lift(graph.adjacency, self.ns_exponent)
        similarity = with_entries(ratios, np.log(ratios.data / self.negative))
        rng = np.random.default_rng(seed)
        source, values, target = randomized_svd(
            similarity, self.n_components, _PASSES, rng
        )
        source *= np.sqrt(values)
        target *= np.sqrt(values)
        table = source
        if self.propagate:
            adjacency = graph.to_undirected().adjacency
            table = propagate(adjacency, with_row_length(table, 1))
            table = reduced(table, self.n_components, power=0.5)
            if self.normalize:
                table = _with_neighbourhood(adjacency, table)
        if self.normalize:
            table = with_row_length(table, _FEATURE_LENGTH)
        return Encoding(table, InnerProduct(source, target))


def _with_neighbourhood(adjacency: sparse.csr_array, table: np.ndarray) -> np.ndarray:
    """Add to each row's direction that of the nodes two steps away."""
    step = RowBlocks(transitions(adjacency))
    blend = centred_directions(step @ (step @ with_row_length(table, 1, out=table)))
    blend += centred_directions(table)
    return blend
