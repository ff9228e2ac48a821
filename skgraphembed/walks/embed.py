"""From a walker to vectors: the fit that all the walk methods share.

The papers train skip-gram from random tables, on many long walks. By default we start
from a quick factorization instead, train on a few short walks, and average out the
noise that so short a run leaves.
"""

from dataclasses import dataclass, fields, replace
from math import ceil
from typing import Any, Self

import numpy as np
from scipy import sparse

from ..embedding.decoders import Decoder, Sigmoid
from ..embedding.encoding import Encoding, feature_length
from ..embedding.placement import Placement
from ..graph import Graph
from ..linalg.dense import RowBlocks, with_row_length
from ..linalg.propagate import propagate, step_matrix
from .corpus import Corpus
from .skipgram import HUFFMAN_DEPTH, PAPER_RATE, SkipGram, require_feasible
from .spectral_start import spectral_start
from .start import MIN_WIDTH_FOR_BIAS, random_tables, spectral_tables
from .walker import Walker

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
# Beyond this many nodes the tables outgrow the cache, and it trains in stages.
_MAX_NODES_IN_CACHE = 2**15
# Each stage writes a number for every node, so a huge graph has fewer, longer stages.
_NODES_PER_STAGE, _MAX_STAGES = 2**9, 2**12
_TRIAL_WALKS = 500


@dataclass(frozen=True)
class WalkOptions:
    """The parameters that the walk methods have in common, as `Node2Vec` lists them."""

    n_components: int
    n_walks: int | None
    walk_length: int | None
    window: int
    negative: int
    ns_exponent: float
    learning_rate: float | None
    init: str
    normalize: bool

    @classmethod
    def of(cls, method: Any) -> Self:
        """Return an estimator's options."""
        return cls(**{each.name: getattr(method, each.name) for each in fields(cls)})


def embed_walks(walker: Walker, options: WalkOptions, seed: int) -> Encoding:
    """Train skip-gram on a walker's walks. Every node must have an edge."""
    graph, width = walker.graph, options.n_components
    rng = np.random.default_rng(seed)
    corpus = _plan_walks(walker, options, seed, rng)
    visits = corpus.count_visits()
    # Without negatives, the plain frequencies shape the Huffman tree.
    noise = noise_weights(visits, options.ns_exponent if options.negative else 1)

    if options.init == "random":
        source, context = random_tables(graph.n_nodes, width, rng)
        decoder = _train_as_in_the_paper(corpus, options, noise, source, context)
        if not visits.all():
            # No walk reached some dead ends, so their rows are still random.
            placement = Placement(graph.adjacency, anchors=visits > 0)
            decoder = decoder.with_rows(placement.fill, np.arange(graph.n_nodes))
    elif options.negative:
        flows = walker.flows(seed)
        source, context = spectral_tables(flows, width, noise, options.negative, seed)
        start, start_bias = source.copy(), context[:, -1].copy()
        # The more often walks visit each node, the less noise there is to remove.
        smoothing = min(1, _SHORT_LENGTH / visits.mean())
        decoder = _train_briefly(corpus, options, noise, source, context, smoothing)
        _smooth_updates(source, context, start, start_bias, flows, smoothing)
        del start, flows
    else:
        source, context = spectral_tables(walker.flows(seed), width, noise, 1, seed)
        context[:] = 0  # Its rows stand for the forks of the tree, and not for nodes.
        decoder = _train_as_in_the_paper(corpus, options, noise, source, context)

    features = decoder.source
    if options.normalize:
        features = decoder.source + (decoder.target if options.negative else 0)
        with_row_length(features, feature_length(graph.n_nodes), out=features)
    if isinstance(decoder, Sigmoid):
        decoder = replace(decoder, prior=edge_prior(graph, options.ns_exponent))
    return Encoding(features, decoder)


def _plan_walks(
    walker: Walker, options: WalkOptions, seed: int, rng: np.random.Generator
) -> Corpus:
    """Return the walks that the options ask for, with the nodes in random order."""
    n_nodes = walker.graph.n_nodes
    if options.init == "random":
        length = int(options.walk_length or _PAPER_LENGTH)
        usual_walks = _PAPER_WALKS
    else:
        length = int(options.walk_length or _SHORT_LENGTH)
        usual_walks = min(ceil(_MIN_TOTAL_LENGTH / n_nodes / length), _MAX_SHORT_WALKS)
    n_walks = int(options.n_walks or usual_walks)

    pairs_per_node = n_walks * length * min(int(options.window) + 1, length)
    require_feasible(
        pairs_per_node * (1 + int(options.negative or HUFFMAN_DEPTH)),
        n_nodes,
        "Lower n_walks, walk_length, window or negative.",
    )
    if walker.has_dead_ends and not options.n_walks:
        # More walks make up for the steps that are lost where a walk stops early.
        trial = walker.walk(rng.integers(n_nodes, size=_TRIAL_WALKS), length, rng)
        n_walks = round(n_walks / np.mean(trial >= 0))
    return Corpus(walker, rng.permutation(n_nodes), n_walks, length, seed)


def noise_weights(visits: np.ndarray, exponent: float) -> np.ndarray:
    """Return each node's chance of being drawn as a negative."""
    weights = np.zeros(len(visits))
    weights[visits > 0] = visits[visits > 0] ** float(exponent)
    return weights / weights.sum()


def _train_as_in_the_paper(
    corpus: Corpus,
    options: WalkOptions,
    noise: np.ndarray,
    source: np.ndarray,
    context: np.ndarray,
) -> Decoder:
    rate = options.learning_rate or PAPER_RATE
    skipgram = SkipGram(int(options.window), int(options.negative), rate, corpus.seed)
    return skipgram.train(corpus, corpus.shape, noise, source, context)


def _train_briefly(
    corpus: Corpus,
    options: WalkOptions,
    noise: np.ndarray,
    source: np.ndarray,
    context: np.ndarray,
    smoothing: float,
) -> Decoder:
    """Train with two shortcuts, neither of which is taken if `n_walks` is set."""
    graph = corpus.walker.graph
    n_drawn, n_stages = int(options.negative), 1
    if not options.n_walks and options.n_components >= MIN_WIDTH_FOR_BIAS:
        is_dense = graph.adjacency.nnz > _DENSE_DEGREE * graph.n_nodes
        n_drawn = ceil(options.negative * (_DRAWN_IF_DENSE if is_dense else _DRAWN))
    if not options.n_walks and graph.n_nodes > _MAX_NODES_IN_CACHE:
        n_stages = min(graph.n_nodes // _NODES_PER_STAGE, _MAX_STAGES)
    usual_rate = _SHORT_RATE_IF_DIRECTED if graph.directed else _SHORT_RATE
    rate = options.learning_rate or usual_rate
    final_rate = rate * _FINAL_RATE_SHARE * smoothing
    window = int(options.window)
    skipgram = SkipGram(window, n_drawn, rate, corpus.seed, final_rate, n_stages)

    # With k negatives the best product of a pair is its PMI − log k. So drawing fewer
    # only shifts the bias, and shifting it back gives the tables for all k.
    shift = np.log(options.negative / n_drawn)
    context[:, -1] += shift
    decoder = skipgram.train(corpus, corpus.shape, noise, source, context)
    context[:, -1] -= shift
    return decoder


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
    step = (own + neighbours) * step_matrix(flows, stay=own / (own + neighbours))

    # The last column means something else in each table, so it is smoothed apart.
    last_start = np.column_stack([start[:, -1], start_bias])
    last = np.column_stack([source[:, -1], context[:, -1]])
    last = last_start + propagate(step, last - last_start)

    # The tables are `mean` ∓ `half_gap`. These take their places, to save memory.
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

    Training divides by the target's chance as a negative, which grows as its degree to
    this power. Its windows are symmetric, so the share of incoming arcs is added too.
    """
    incoming = np.bincount(graph.adjacency.indices, minlength=graph.n_nodes)
    degrees = incoming + np.diff(graph.adjacency.indptr)
    incoming_share = (incoming + 0.1) / (degrees + 0.2)  # It is smoothed, never 0.
    prior = exponent * np.log(degrees) + np.log(incoming_share)
    return (prior - prior.min()).astype(np.float32)


def embed_start_alone(flows: sparse.csr_array, options: WalkOptions, seed: int) -> Any:
    """Return the features of the spectral start, which can run on a cluster."""
    if options.init != "spectral":
        raise ValueError(
            'On a cluster only the spectral start is computed, so init="random" has '
            'nothing to give. Pass init="spectral", or fit on one machine.'
        )
    table = spectral_start(flows, options.n_components, seed)
    return with_row_length(table, feature_length(len(table)), out=table)
