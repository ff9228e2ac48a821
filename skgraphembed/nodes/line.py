"""LINE (Tang et al., 2015)."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, integer, one_of
from .._utils.threads import blocks
from ..embedding.decoders import Sigmoid
from ..embedding.encoding import Encoding, feature_length
from ..graph import Graph
from ..linalg.dense import with_row_length
from ..walks.skipgram import PAPER_RATE, SkipGram, require_feasible
from ..walks.start import random_tables, spectral_tables
from ..walks.walker import Walker
from .table_embedder import TableEmbedder
from .walk_embedder import edge_prior, noise_weights

# These count the edges drawn for each node, after a random and a spectral start.
_PAPER_SAMPLES, _SHORT_SAMPLES = 500, 12
_MIN_TOTAL_SAMPLES = 10_000
_EDGES_PER_WALK, _WALKS_PER_CHUNK = 5, 2**14


@with_parameters
class LINE(TableEmbedder):
    """Negative sampling on edges drawn in proportion to their weight.

    Order 1 decodes ``σ(z_u · z_v)`` from one shared table, and ignores direction.
    Order 2 decodes ``σ(z_u · c_v)`` with a context table, so that nodes with the same
    out-neighbours are close. With both, the decoder is σ of the two products' mean.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    order : {1, 2, "both"}, default="both"
        The proximity to learn. With both, order 1 fills the first half of the columns.
    n_samples : int, optional
        Edges drawn for each order, per node. By default 12, or more on a small graph;
        500 with ``init="random"``.
    negative : int, default=5
        How many random (noise) nodes each true pair is compared with.
    ns_exponent : float, default=0.75
        Noise nodes are drawn by their weighted in-degree to this power.
    learning_rate : float, optional
        The rate at which training begins, by default 0.025.
    init : {"spectral", "random"}, default="spectral"
        Start from a quick factorization and train briefly, or follow the paper.
    normalize : bool, default=True
        Use z + c for order 2, weigh both orders alike, and give rows equal length: 2,
        growing to 4 on large graphs. If False, return the paper's tables z.
    n_jobs : int, optional
        Threads; -1 for all cores. Only one thread gives repeatable vectors.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Tang, Qu, Wang, Zhang, Yan and Mei, "LINE: Large-scale Information Network
    Embedding", 2015.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import LINE
    >>> model = LINE(n_components=8, order=1).fit(nx.barbell_graph(5, 0))
    >>> within, across = model.decode([(0, 1), (0, 9)])
    >>> bool(within > across)
    True
    """

    order: int | str = "both"
    n_samples: int | None = None
    negative: int = 5
    ns_exponent: float = 0.75
    learning_rate: float | None = None
    init: str = "spectral"

    _rules = {"order": one_of(1, 2, "both"), "n_samples": integer(1) | NONE}
    _tables, _bytes_per_arc = 5, 30

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        updates = 2 * self._samples_per_node(graph.n_nodes) * (1 + int(self.negative))
        require_feasible(updates, graph.n_nodes, "n_samples or negative")
        # With a single column, there is room for the first order only.
        orders = [1, 2][: self.n_components] if self.order == "both" else [self.order]
        shares = blocks(self.n_components, ceil(self.n_components / len(orders)))
        tables = [
            self._train(graph, order, columns.stop - columns.start, seed)
            for order, columns in zip(orders, shares, strict=True)
        ]
        source = np.hstack([source for source, _ in tables])
        context = np.hstack([context for _, context in tables])
        del tables

        features = source
        if self.normalize:
            features = source + context
            for columns in shares:
                with_row_length(features[:, columns], 1, out=features[:, columns])
            with_row_length(features, feature_length(graph.n_nodes), out=features)
        context /= len(orders)  # The decoder takes the mean of the orders' products.
        prior = edge_prior(graph, self.ns_exponent)
        return Encoding(features, Sigmoid(source, context, prior))

    def _samples_per_node(self, n_nodes: int) -> int:
        if self.n_samples or self.init == "random":
            return int(self.n_samples or _PAPER_SAMPLES)
        return max(_SHORT_SAMPLES, ceil(_MIN_TOTAL_SAMPLES / n_nodes))

    def _train(
        self, graph: Graph, order: int | str, width: int, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return one order's source table and context table."""
        graph = graph.to_undirected() if order == 1 else graph
        n_nodes, rng = graph.n_nodes, np.random.default_rng(seed)
        in_degrees = graph.adjacency.sum(axis=0)
        noise = noise_weights(in_degrees / in_degrees.mean(), self.ns_exponent)

        if self.init == "random":
            source, context = random_tables(n_nodes, width, rng)
        else:
            source, context = spectral_tables(
                graph.to_undirected().adjacency,
                width,
                noise,
                self.negative,
                seed + (order == 2),  # With one seed the two orders would start alike.
                bias=order == 2,  # One shared table cannot hold a negative bias.
            )
        if order == 1:
            context = source

        n_edges = self._samples_per_node(n_nodes) * n_nodes
        shape = ceil(n_edges / _EDGES_PER_WALK), _EDGES_PER_WALK + 1
        rate = self.learning_rate or PAPER_RATE
        skipgram = SkipGram(1, int(self.negative), rate, seed)
        if graph.directed:
            # gensim's windows are symmetric. So v as a target becomes the word n + v,
            # whose own vector is locked at zero, where it teaches nothing.
            walks = _stationary_walks(Walker(_bipartite_double(graph)), *shape, rng)
            is_target = np.arange(2 * n_nodes) >= n_nodes
            # The two padded tables overlap in their zeros, which training leaves alone.
            stacked = np.vstack([source, np.zeros_like(source), context])
            padded = stacked[: 2 * n_nodes], stacked[n_nodes:]
            noise = np.append(np.zeros(n_nodes), noise)
            skipgram.train(walks, shape, noise, *padded, locked=is_target)
            source[:], context[:] = stacked[:n_nodes], stacked[2 * n_nodes :]
        else:
            walks = _stationary_walks(Walker(graph), *shape, rng)
            skipgram.train(walks, shape, noise, source, context)
        if self.init == "random":
            # A dead end is never a source, so its row is still random.
            source[np.diff(graph.adjacency.indptr) == 0] = 0
        return source, context


def _stationary_walks(
    walker: Walker, n_walks: int, length: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield chunks of walks whose every step is an edge drawn by its weight.

    That holds on a symmetric graph if walks start in proportion to degree. With a
    window of 1, gensim then gets LINE's pairs in far fewer sentences.
    """
    total_degrees = np.cumsum(walker.graph.adjacency.sum(axis=1))
    for chunk in blocks(n_walks, _WALKS_PER_CHUNK):
        points = rng.random(chunk.stop - chunk.start) * total_degrees[-1]
        yield walker.walk(total_degrees.searchsorted(points, "right"), length, rng)


def _bipartite_double(graph: Graph) -> Graph:
    """Return the graph with an edge between u and n + v for each arc from u to v."""
    arcs = graph.adjacency
    return Graph(sparse.block_array([[None, arcs], [arcs.T, None]]), directed=True)
