"""LINE (Tang et al., 2015)."""

from typing import Any

import numpy as np

from .._utils.estimator import with_parameters
from .._utils.parameters import NONE, integer, one_of
from .._utils.threads import blocks
from ..base import FEATURE_LENGTH, Encoding, NodeEmbedder
from ..embedding.decoders import Sigmoid
from ..graph import Graph
from ..linalg.dense import with_row_length
from ..walks.calibration import (
    SAMPLE_SIZE,
    Sample,
    calibrated_tables,
    direction_count,
)
from ..walks.sampling import WeightedEdges
from ..walks.training import (
    SkipGram,
    edge_prior,
    noise_weights,
    random_start,
    require_feasible,
)
from .walk_embedder import peak_bytes, shared_start

_SAMPLES_PER_NODE = {"spectral": 15, "random": 500}
_MIN_SAMPLES = 10_000
# LINE's products understate how unlike two nodes are, so popularity counts for less.
_PRIOR_SHARE = 0.75
_RATES = {"spectral": 0.02, "random": 0.025}


@with_parameters
class LINE(NodeEmbedder):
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
        Edges drawn for each order, per node. By default 15, and more on a small graph;
        500 with ``init="random"``.
    negative : int, default=5
        How many random (noise) nodes each true pair is compared with.
    ns_exponent : float, default=0.75
        Noise nodes are drawn by their weighted in-degree to this power.
    learning_rate : float, optional
        The rate at which training begins. By default 0.02, or 0.025 with
        ``init="random"``.
    init : {"spectral", "random"}, default="spectral"
        Start from a quick factorization and train briefly, or follow the paper.
    normalize : bool, default=True
        Use z + c for order 2, weigh both orders alike, and scale each row to a
        Euclidean norm of 2. If False, return the paper's tables z.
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

    graph: Any = None
    n_components: int = 128
    order: int | str = "both"
    n_samples: int | None = None
    negative: int = 5
    ns_exponent: float = 0.75
    learning_rate: float | None = None
    init: str = "spectral"
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = {"order": one_of(1, 2, "both"), "n_samples": integer(1) | NONE}

    def _peak_bytes(self, graph: Graph) -> float:
        one_way = graph.directed and self.order == 2  # its training copies the tables
        return peak_bytes(graph, self.n_components, 5 if one_way else 4)

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        samples = int(self.n_samples or _SAMPLES_PER_NODE[self.init])
        require_feasible(
            2 * samples * (1 + int(self.negative)),
            graph.n_nodes,
            "Lower n_samples, which counts edges for each node, or negative.",
        )
        width = self.n_components
        columns = {self.order: slice(0, width)}
        if self.order == "both":
            columns = dict(zip((1, 2), blocks(width, (width + 1) // 2), strict=False))
        tables = [
            self._train(graph, order, part.stop - part.start, seed)
            for order, part in columns.items()
        ]
        source, target = map(np.hstack, zip(*tables, strict=True))
        del tables
        features = source
        if self.normalize:
            features = source + target
            for part in columns.values():
                with_row_length(features[:, part], 1, out=features[:, part])
            with_row_length(features, FEATURE_LENGTH, out=features)
        target /= len(columns)
        prior = edge_prior(graph.adjacency, _PRIOR_SHARE * self.ns_exponent)
        return Encoding(features, Sigmoid(source, target, prior))

    def _train(
        self, graph: Graph, order: int | str, width: int, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return one order's source table and target table."""
        graph = graph.to_undirected() if order == 1 else graph
        rng, edges = np.random.default_rng(seed), WeightedEdges(graph.adjacency)
        arrivals = graph.adjacency.sum(axis=0)
        arrivals /= arrivals.mean()
        if self.init == "random":
            source, context = random_start(graph.n_nodes, width, rng)
        else:
            pairs = edges.draw(SAMPLE_SIZE, rng)
            noise = noise_weights(arrivals, self.ns_exponent)
            sample = Sample(pairs[:, 0], pairs[:, 1], noise, self.negative)
            # One shared table cannot hold a negative bias.
            columns = width if order == 1 else direction_count(width)
            # With one seed, the two orders would start alike and repeat each other.
            directions = shared_start(graph, columns, seed + (order == 2), near=1)
            source, context = calibrated_tables(directions, width, sample, rng)
            del directions
        if order == 1:
            context = source
        n_edges = max(_SAMPLES_PER_NODE[self.init] * graph.n_nodes, _MIN_SAMPLES)
        if self.n_samples:
            n_edges = self.n_samples * graph.n_nodes
        rate = self.learning_rate or _RATES[self.init]
        trainer = SkipGram(1, self.negative, self.ns_exponent, rate, seed)
        train = trainer.train_one_way if graph.directed else trainer.train
        decoder = train(
            edges.stream(n_edges, rng), (n_edges, 2), arrivals, source, context
        )
        source, context = decoder.source, decoder.target
        if self.init == "random":  # nothing trained the noise in a dead end's row
            source[np.diff(graph.adjacency.indptr) == 0] = 0
        return source, context
