"""From walks to vectors: the fit that DeepWalk, Node2Vec and Metapath2Vec share.

The papers train skip-gram from random tables, on many long walks. By default we start
from a quick factorization instead, train on a few short walks, and average out the
noise that so short a run leaves. Read `WalkEmbedder._embed_walks` first.

Skip-gram learns two tables: the `source` has each node's vector as the centre of a
window, and the `context` its vector as another node in that window.
"""

from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from ..embedding.decoders import Decoder, Sigmoid
from ..embedding.encoding import Encoding, feature_length
from ..embedding.placement import Placement
from ..graph import Graph
from ..linalg.csr import symmetrized
from ..linalg.dense import RowBlocks, with_row_length
from ..linalg.propagate import propagate, step_matrix
from ..walks.corpus import Corpus
from ..walks.skipgram import HUFFMAN_DEPTH, PAPER_RATE, SkipGram, require_feasible
from ..walks.spectral_start import spectral_start
from ..walks.start import MIN_WIDTH_FOR_BIAS, random_tables, spectral_tables
from ..walks.walker import Walker
from .table_embedder import TableEmbedder

# The node2vec paper's walks, for a random start.
_PAPER_WALKS, _PAPER_LENGTH = 10, 80
# The short run after a spectral start, tuned on the benchmarks of labels and of links.
_SHORT_LENGTH, _SHORT_RATE, _SHORT_RATE_IF_DIRECTED = 12, 0.05, 0.035
# Its rate need only fall to this share, since smoothing removes the noise.
_FINAL_RATE_SHARE = 0.3
# It makes one walk from each node, or on a small graph enough for this many steps.
_MIN_TOTAL_LENGTH, _MAX_SHORT_WALKS = 40_000, 20
# Negatives are most of the cost of training, so it draws only a share of them. Where
# nodes have many neighbours, smoothing makes up for still fewer.
_DRAWN, _DRAWN_IF_DENSE, _DENSE_DEGREE = 0.6, 0.4, 30
# Beyond this many nodes the tables outgrow the CPU's cache, and it trains in stages.
_MAX_NODES_IN_CACHE = 2**15
# Each stage writes a number for every node, so a huge graph has fewer, longer stages.
_NODES_PER_STAGE, _MAX_STAGES = 2**9, 2**12
_TRIAL_WALKS = 500


@with_parameters
class WalkEmbedder(TableEmbedder):
    """Base of the methods that train skip-gram on walks. `Node2Vec` has the details."""

    n_walks: int | None = None
    walk_length: int | None = None
    window: int = 10
    negative: int = 5
    ns_exponent: float = 0.75
    learning_rate: float | None = None
    init: str = "spectral"

    _tables, _bytes_per_arc = 4.5, 30

    def _flows(self, adjacency: sparse.csr_array, seed: int) -> sparse.csr_array:
        """Reweigh a symmetric graph by how often the walks cross each edge."""
        return adjacency

    def _embed_walks(self, walker: Walker, width: int, seed: int) -> Encoding:
        """Train skip-gram on a walker's walks. Every node must have an edge."""
        graph, rng = walker.graph, np.random.default_rng(seed)
        corpus = self._plan_walks(walker, seed, rng)
        visits = corpus.visits  # This makes the walks once, only to count them.
        # `negative=0` asks for a Huffman tree, which the plain frequencies shape.
        noise = noise_weights(visits, self.ns_exponent if self.negative else 1)

        if self.init == "random":
            source, context = random_tables(graph.n_nodes, width, rng)
            decoder = self._train_as_in_the_paper(corpus, noise, source, context)
            if not visits.all():
                # Dead ends that no walk reached get the mean of their neighbours.
                placement = Placement(graph.adjacency, anchors=visits > 0)
                decoder = decoder.with_rows(placement.fill, np.arange(graph.n_nodes))
        else:
            flows = self._flows(graph.to_undirected().adjacency, seed)
            negative = self.negative or 1
            source, context = spectral_tables(flows, width, noise, negative, seed)
            if self.negative:
                decoder = self._train_briefly(corpus, noise, source, context, flows)
            else:
                context[:] = 0  # Its rows stand for the tree's forks, not for nodes.
                decoder = self._train_as_in_the_paper(corpus, noise, source, context)

        features = decoder.source
        if self.normalize:
            features = decoder.source + (decoder.target if self.negative else 0)
            with_row_length(features, feature_length(graph.n_nodes), out=features)
        if isinstance(decoder, Sigmoid):
            decoder = replace(decoder, prior=edge_prior(graph, self.ns_exponent))
        return Encoding(features, decoder)

    def _plan_walks(
        self, walker: Walker, seed: int, rng: np.random.Generator
    ) -> Corpus:
        """Return the walks that the parameters ask for, from nodes in random order."""
        n_nodes = walker.graph.n_nodes
        if self.init == "random":
            length = int(self.walk_length or _PAPER_LENGTH)
            usual_walks = _PAPER_WALKS
        else:
            length = int(self.walk_length or _SHORT_LENGTH)
            enough_walks = ceil(_MIN_TOTAL_LENGTH / n_nodes / length)
            usual_walks = min(enough_walks, _MAX_SHORT_WALKS)
        n_walks = int(self.n_walks or usual_walks)

        pairs_per_node = n_walks * length * min(int(self.window) + 1, length)
        updates = pairs_per_node * (1 + int(self.negative or HUFFMAN_DEPTH))
        require_feasible(updates, n_nodes, "n_walks, walk_length, window or negative")
        if walker.has_dead_ends and not self.n_walks:
            # More walks make up for the steps that are lost where a walk stops early.
            trial = walker.walk(rng.integers(n_nodes, size=_TRIAL_WALKS), length, rng)
            n_walks = round(n_walks / np.mean(trial >= 0))
        return Corpus(walker, rng.permutation(n_nodes), n_walks, length, seed)

    def _train_as_in_the_paper(
        self, corpus: Corpus, noise: np.ndarray, source: np.ndarray, context: np.ndarray
    ) -> Decoder:
        rate = self.learning_rate or PAPER_RATE
        skipgram = SkipGram(int(self.window), int(self.negative), rate, corpus.seed)
        return skipgram.train(corpus, corpus.shape, noise, source, context)

    def _train_briefly(
        self,
        corpus: Corpus,
        noise: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
        flows: sparse.csr_array,
    ) -> Decoder:
        """Train the spectral tables in place, and smooth what training changed."""
        n_nodes, width = source.shape
        # Two shortcuts save time, unless the user has said how much to train.
        n_drawn, n_stages = int(self.negative), 1
        if not self.n_walks and width >= MIN_WIDTH_FOR_BIAS:
            is_dense = corpus.walker.graph.adjacency.nnz > _DENSE_DEGREE * n_nodes
            n_drawn = ceil(self.negative * (_DRAWN_IF_DENSE if is_dense else _DRAWN))
        if not self.n_walks and n_nodes > _MAX_NODES_IN_CACHE:
            n_stages = min(n_nodes // _NODES_PER_STAGE, _MAX_STAGES)
        # The more often walks visit each node, the less noise there is to remove.
        smoothing = min(1, _SHORT_LENGTH / corpus.visits.mean())
        directed = corpus.walker.graph.directed
        usual_rate = _SHORT_RATE_IF_DIRECTED if directed else _SHORT_RATE
        rate = self.learning_rate or usual_rate
        final_rate = rate * _FINAL_RATE_SHARE * smoothing
        window = int(self.window)
        skipgram = SkipGram(window, n_drawn, rate, corpus.seed, final_rate, n_stages)

        # In wide tables the source's last column starts at 1, so this one is a bias.
        bias = context[:, -1]
        start, start_bias = source.copy(), bias.copy()
        # With k negatives the best product of a pair is its PMI − log k. So drawing
        # fewer only shifts the bias, and shifting it back gives the tables for all k.
        shift = np.log(self.negative / n_drawn)
        bias += shift
        decoder = skipgram.train(corpus, corpus.shape, noise, source, context)
        bias -= shift
        _smooth_updates(source, context, start, start_bias, flows, smoothing)
        return decoder

    def embed_on_cluster(self, adjacency: Any, directed: bool, seed: int) -> Any:
        """Return the spectral start alone, from a matrix that Dask's workers hold."""
        if self.init != "spectral":
            raise ValueError(
                'On a cluster only the spectral start is computed, so init="random" '
                'has nothing to give. Pass init="spectral", or fit on one machine.'
            )
        flows = self._flows(symmetrized(adjacency) if directed else adjacency, seed)
        table = spectral_start(flows, self.n_components, seed)
        return with_row_length(table, feature_length(len(table)), out=table)


def noise_weights(visits: np.ndarray, exponent: float) -> np.ndarray:
    """Return each node's chance of being drawn as a negative."""
    weights = np.zeros(len(visits))
    weights[visits > 0] = visits[visits > 0] ** float(exponent)
    return weights / weights.sum()


def _smooth_updates(
    source: np.ndarray,
    context: np.ndarray,
    start: np.ndarray,
    start_bias: np.ndarray,
    flows: sparse.csr_array,
    strength: float,
) -> None:
    """Average out, in place, the noise that a short training left in both tables.

    A node's two rows, and those of its neighbours, are pulled the same way but each by
    a few random pairs, so their mean update has less noise. `strength` runs from 0 to
    1. Both tables began as `start`, but for the context's last column, `start_bias`.
    """
    # The weights add up to more than 1, because averaging shortens the updates.
    own, neighbours = 1 - strength / 2, strength
    # The step is `own` times the node plus `neighbours` times the mean around it.
    step = (own + neighbours) * step_matrix(flows, stay=own / (own + neighbours))

    # The last column means something else in each table, so it is smoothed apart.
    last_start = np.column_stack([start[:, -1], start_bias])
    last = np.column_stack([source[:, -1], context[:, -1]])
    last = last_start + propagate(step, last - last_start)

    # The source is `mean - half_gap` and the context `mean + half_gap`. The mean's
    # update is smoothed, and the gap, which began at 0, is shrunk. To save memory, each
    # result overwrites a table that is no longer needed.
    half_gap = np.subtract(context, source, out=context)
    half_gap /= 2
    mean = np.add(source, half_gap, out=source)
    mean_update = np.subtract(mean, start, out=mean)

    def add_to_start(rows: slice, smoothed_update: np.ndarray) -> None:
        start[rows] += smoothed_update

    # Streaming the product saves a fourth table. `start` becomes the smoothed mean.
    RowBlocks(step).stream(mean_update, add_to_start)
    half_gap *= 1 - strength
    np.subtract(start, half_gap, out=source)
    np.add(start, half_gap, out=context)
    source[:, -1], context[:, -1] = last.T


def edge_prior(graph: Graph, exponent: float) -> np.ndarray:
    """Return what to add to each target's product, to rank by the chance of an edge.

    A trained product is the log of a pair's chance over the target's chance as a
    negative, which grows as its degree to this power. The prior undoes that division.
    Windows ignore direction, so it also counts the target's share of incoming arcs.
    """
    incoming = np.bincount(graph.adjacency.indices, minlength=graph.n_nodes)
    degrees = incoming + np.diff(graph.adjacency.indptr)
    incoming_share = (incoming + 0.1) / (degrees + 0.2)  # It is smoothed, never 0.
    prior = exponent * np.log(degrees) + np.log(incoming_share)
    return (prior - prior.min()).astype(np.float32)
