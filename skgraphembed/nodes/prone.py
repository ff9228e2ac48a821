"""ProNE (Zhang et al., 2019)."""

from typing import Any

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import BOOLEAN
from ..base import Encoding, NodeEmbedder, without_lone_nodes
from ..embedding.decoders import InnerProduct, RankedWithCosine
from ..graph import Graph
from ..linalg.csr import transitions
from ..linalg.dense import (
    RowBlocks,
    centred_directions,
    gram,
    mean_row,
    with_row_length,
)
from ..linalg.randomized import randomized_svd, reduced
from ..similarity.prone import log_lift, propagate, with_lighter_loops

# Singular values crowd together on a graph of many small clusters; fewer blur them.
_PASSES = 8
# Shorter than the other methods' rows: these are nearly white, and overfit sooner.
_FEATURE_LENGTH = 2**0.5
# In a ranking, beside the decoder's value: the log of the noise.
_PRIOR_WEIGHT = 0.55
_RAREST = 0.01  # of the mean chance as noise; nodes that no arc reaches have none
# The model's three tables and the rows that are returned; working copies of the graph.
_TABLES_AT_PEAK, _BYTES_PER_ARC = 4, 20


@with_parameters
class ProNE(NodeEmbedder):
    """A sparse factorization, sharpened by a spectral filter.

    The decoder is ``z_u · c_v`` from the truncated SVD, before the filter. It
    approximates ``ln P(v | u) − ln(λ noise(v))`` on edges that are at least as likely
    as noise, and 0 elsewhere. With `propagate`, `top_k` also counts the cosine of the
    two nodes' vectors and the target's frequency.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    negative : int, default=1
        λ, the number of random (noise) nodes that each edge is compared with.
    ns_exponent : float, default=0.75
        Noise nodes count by the chance that a random step ends there, to this power.
    propagate : bool, default=True
        Whether to filter the factors over the graph, which ignores direction.
    normalize : bool, default=True
        Blend each row with those two steps away if `propagate`, and scale it to a
        Euclidean norm of √2. If False, return the authors' table, whose rows have
        norm 1, or without `propagate` the decoder's unscaled z.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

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
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = {"propagate": BOOLEAN}

    def _peak_bytes(self, graph: Graph) -> float:
        table = 4.0 * graph.n_nodes * self.n_components
        return _TABLES_AT_PEAK * table + _BYTES_PER_ARC * graph.adjacency.nnz

    def _embed_all(self, graph: Graph, seed: int) -> Encoding:
        # Joined only now, so that making room for lone nodes copies the features once.
        features, decoder, _ = without_lone_nodes(self._embed, graph, seed)
        if self.propagate:
            decoder = RankedWithCosine(**vars(decoder), features=features)
        return Encoding(features, decoder)

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        if (lighter := with_lighter_loops(matrix := graph.adjacency)) is not matrix:
            graph = graph.with_adjacency(lighter, graph.directed)
        similarity, noise = log_lift(graph.adjacency, self.ns_exponent, self.negative)
        rng = np.random.default_rng(seed)
        source, values = randomized_svd(similarity, self.n_components, _PASSES, rng)[:2]
        source *= np.sqrt(values)
        features = self._features(graph, source)
        # Made again from the left factor, so as not to be held through the filter.
        target = RowBlocks(similarity.T) @ source
        target /= values
        if not self.propagate:
            return Encoding(features, InnerProduct(source, target))
        logs = np.log(np.maximum(noise, _RAREST / len(noise)))
        prior = (_PRIOR_WEIGHT * (logs - logs.min())).astype(np.float32)
        return Encoding(features, InnerProduct(source, target, prior))

    def _features(self, graph: Graph, source: np.ndarray) -> np.ndarray:
        if not self.propagate:
            if not self.normalize:
                return source
            return with_row_length(source, _FEATURE_LENGTH)
        adjacency = graph.to_undirected().adjacency
        table = propagate(adjacency, source)
        table = reduced(table, self.n_components, power=0.5, overwrite=True)
        with_row_length(table, 1, out=table)
        if self.normalize:
            _add_neighbourhood(adjacency, table)
        return table


def _add_neighbourhood(adjacency: sparse.csr_array, table: np.ndarray) -> None:
    """Add to each row's direction that of the nodes two steps away, in place."""
    steps = transitions(adjacency)
    arrivals = steps.sum(axis=0).astype(np.float32)
    step = RowBlocks(steps)
    del steps
    near = step @ table
    own_mean = mean_row(table)
    far_mean = gram(arrivals[:, None], near)[0] / len(table)

    def blend(rows: slice, far: np.ndarray) -> None:
        centred_directions(far, out=far, mean=far_mean)
        far += centred_directions(table[rows], mean=own_mean)
        with_row_length(far, _FEATURE_LENGTH, out=table[rows])

    step.stream(near, blend)
