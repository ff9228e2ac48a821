"""From a walker to vectors: the fit that all the walk methods share."""

from dataclasses import dataclass, fields, replace
from math import ceil
from typing import Any, Self

import numpy as np
from scipy import sparse

from ..embedding.decoders import Decoder, Sigmoid
from ..embedding.encoding import Encoding, feature_length
from ..embedding.placement import Placement
from ..graph import Graph
from ..linalg.dense import with_row_length
from .corpus import Corpus
from .spectral_start import lazy_steps, spectral_start
from .start import (
    MAX_REUSED_VALUES,
    MIN_WIDTH_FOR_BIAS,
    SAMPLE_SIZE,
    Sample,
    calibrated_tables,
    random_tables,
    spectral_directions,
)
from .training import HUFFMAN_DEPTH, SkipGram, noise_weights, require_feasible
from .walker import Walker

# The node2vec paper's recipe, for a random start.
_PAPER_WALKS, _PAPER_LENGTH, _PAPER_RATE = 10, 80, 0.025
# After the spectral start: one short walk from each node, or more on a small graph.
# All are tuned on the benchmarks of node labels, of link ranking and of p and q.
_SHORT_LENGTH, _MIN_TOTAL_LENGTH, _MAX_SHORT_WALKS = 12, 40_000, 20
_SHORT_RATE, _SHORT_RATE_IF_DIRECTED = 0.05, 0.035
_FINAL_RATE_SHARE = 0.3  # it need not fall to zero, as smoothing removes the noise
_LOCAL_WEIGHT = 0.8
# Negatives are most of the cost, so the short run draws only a share of them. Where
# nodes have many neighbours, smoothing makes up for still fewer.
_DRAWN, _DRAWN_IF_DENSE, _DENSE_DEGREE = 0.6, 0.4, 30
# Beyond so many nodes the tables outgrow the cache, and training runs in stages. Each
# writes a number for every node, so their count is limited.
_CACHED_NODES, _NODES_PER_STAGE, _MAX_STAGES = 2**15, 2**9, 2**12

_TRIAL_WALKS = 500
_BYTES_PER_ARC, _BYTES_PER_ARC_FOR_FLOWS, _BYTES_PER_NODE = 16, 42, 50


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
    rng = np.random.default_rng(seed)
    corpus = _corpus(walker, options, seed, rng)
    if options.init == "spectral":
        decoder = _train_from_spectral_start(corpus, options, rng)
    else:
        decoder = _train_from_random_start(corpus, options, rng)
    features = decoder.source
    if options.normalize:
        features = decoder.source + (decoder.target if options.negative else 0)
        with_row_length(features, feature_length(len(features)), out=features)
    if isinstance(decoder, Sigmoid):
        decoder = replace(decoder, prior=edge_prior(walker.graph, options.ns_exponent))
    return Encoding(features, decoder)


def _corpus(
    walker: Walker, options: WalkOptions, seed: int, rng: np.random.Generator
) -> Corpus:
    """Return the walks that the options ask for, with the nodes in random order."""
    n_nodes, paper = walker.graph.n_nodes, options.init == "random"
    length = int(options.walk_length or (_PAPER_LENGTH if paper else _SHORT_LENGTH))
    enough = min(-(-_MIN_TOTAL_LENGTH // (n_nodes * length)), _MAX_SHORT_WALKS)
    n_walks = int(options.n_walks or (_PAPER_WALKS if paper else enough))
    n_pairs = n_walks * length * min(int(options.window) + 1, length)
    require_feasible(
        n_pairs * (1 + int(options.negative or HUFFMAN_DEPTH)),
        n_nodes,
        "Lower n_walks, walk_length, window or negative.",
    )
    if walker.has_dead_ends and not options.n_walks:  # make up for walks cut short
        trial = walker.walk(rng.integers(n_nodes, size=_TRIAL_WALKS), length, rng)
        n_walks = round(n_walks / np.mean(trial >= 0))
    return Corpus(walker, rng.permutation(n_nodes), n_walks, length, seed)


def _train_from_random_start(
    corpus: Corpus, options: WalkOptions, rng: np.random.Generator
) -> Decoder:
    graph = corpus.walker.graph
    visits, in_a_pair, _ = corpus.count(options.window, 0, rng)
    tables = random_tables(graph.n_nodes, options.n_components, rng)
    decoder = _train_as_the_paper(corpus, options, visits, *tables)
    if in_a_pair.all():
        return decoder
    # No walk reached these dead ends, so their rows are still random.
    placement = Placement(graph.adjacency, in_a_pair)
    return decoder.with_rows(placement.fill, np.arange(graph.n_nodes))


def _train_as_the_paper(
    corpus: Corpus,
    options: WalkOptions,
    visits: np.ndarray,
    source: np.ndarray,
    context: np.ndarray,
) -> Decoder:
    rate = options.learning_rate or _PAPER_RATE
    skipgram = SkipGram(int(options.window), int(options.negative), rate, corpus.seed)
    noise = noise_weights(visits, options.ns_exponent if options.negative else 1)
    return skipgram.train(corpus, corpus.shape, noise, source, context)


def _train_from_spectral_start(
    corpus: Corpus, options: WalkOptions, rng: np.random.Generator
) -> Decoder:
    walker, width, negative = corpus.walker, options.n_components, int(options.negative)
    flows = walker.flows(corpus.seed)
    directions = spectral_directions(flows, width, corpus.seed, _LOCAL_WEIGHT)
    visits, _, pairs = corpus.count(options.window, SAMPLE_SIZE, rng)
    noise = noise_weights(visits, options.ns_exponent)
    sample = Sample(pairs[0], pairs[1], noise, max(negative, 1))
    source, context = calibrated_tables(directions, width, sample, rng)
    del directions
    if not negative:
        context[:] = 0  # its rows will be the forks of a Huffman tree, not nodes
        return _train_as_the_paper(corpus, options, visits, source, context)

    # The more short walks there are for each node, the less noise training leaves.
    smoothing = min(1, _SHORT_LENGTH / visits.mean())
    skipgram = _short_run(flows, walker.graph.directed, options, smoothing, corpus.seed)
    start, start_bias = source.copy(), context[:, -1].copy()
    # With k negatives the best product is PMI − log k, so fewer only shift the bias.
    context[:, -1] += np.log(negative / skipgram.negative)
    decoder = skipgram.train(corpus, corpus.shape, noise, source, context)
    context[:, -1] -= np.log(negative / skipgram.negative)
    _smooth_updates(source, context, start, start_bias, flows, smoothing)
    return decoder


def _short_run(
    flows: sparse.csr_array,
    directed: bool,
    options: WalkOptions,
    smoothing: float,
    seed: int,
) -> SkipGram:
    """Return the training that follows a spectral start. With `n_walks` it is plain."""
    n_nodes, negative = flows.shape[0], int(options.negative)
    drawn, n_stages = negative, 1
    if not options.n_walks and options.n_components >= MIN_WIDTH_FOR_BIAS:
        is_dense = flows.nnz > _DENSE_DEGREE * n_nodes
        drawn = ceil(negative * (_DRAWN_IF_DENSE if is_dense else _DRAWN))
    if not options.n_walks and n_nodes > _CACHED_NODES:
        n_stages = min(n_nodes // _NODES_PER_STAGE, _MAX_STAGES)
    usual_rate = _SHORT_RATE_IF_DIRECTED if directed else _SHORT_RATE
    rate = options.learning_rate or usual_rate
    final_rate = rate * _FINAL_RATE_SHARE * smoothing
    return SkipGram(int(options.window), drawn, rate, seed, final_rate, n_stages)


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
    smooth = lazy_steps(flows, 1 - strength / 2, strength)
    # The last column means something else in each table, so it is smoothed apart.
    last_start = np.column_stack([start[:, -1], start_bias])
    last = np.column_stack([source[:, -1], context[:, -1]])
    last = last_start + smooth @ (last - last_start)

    half_gap = np.subtract(context, source, out=context)
    half_gap /= 2
    mean_update = np.add(source, half_gap, out=source)
    mean_update -= start

    def add_to_start(rows: slice, update: np.ndarray) -> None:
        start[rows] += update

    smooth.stream(mean_update, add_to_start)
    half_gap *= 1 - strength
    np.subtract(start, half_gap, out=source)
    np.add(start, half_gap, out=context)
    source[:, -1], context[:, -1] = last.T


def embed_start_alone(flows: sparse.csr_array, options: WalkOptions, seed: int) -> Any:
    """Return the features of the spectral start, which can run on a cluster."""
    if options.init != "spectral":
        raise ValueError(
            'On a cluster only the spectral start is computed, so init="random" has '
            'nothing to give. Pass init="spectral", or fit on one machine.'
        )
    table = spectral_start(flows, options.n_components, seed, _LOCAL_WEIGHT)
    return with_row_length(table, feature_length(len(table)), out=table)


def edge_prior(graph: Graph, exponent: float) -> np.ndarray:
    """Return what to add to each target's product, to rank by the chance of an edge.

    Training divides by the target's chance as a negative, which grows as its degree to
    this power. Its windows are symmetric, so the share of incoming arcs is added too.
    """
    incoming = np.bincount(graph.adjacency.indices, minlength=graph.n_nodes)
    degrees = incoming + np.diff(graph.adjacency.indptr)
    prior = exponent * np.log(degrees) + np.log((incoming + 0.1) / (degrees + 0.2))
    return (prior - prior.min()).astype(np.float32)


def peak_bytes(graph: Graph, width: int, n_tables: int = 4) -> float:
    """Estimate the memory of a fit that holds this many tables at once."""
    arcs = graph.adjacency.nnz * (1 + graph.directed)  # flows go both ways
    values = graph.n_nodes * width
    kept = min(values, MAX_REUSED_VALUES)  # a reused start, and buffers
    tables = 4.0 * (n_tables * values + 1.5 * kept)
    # The flows need the most room while they are made, and no table exists yet.
    peak = max(_BYTES_PER_ARC_FOR_FLOWS * arcs, tables + _BYTES_PER_ARC * arcs)
    return peak + _BYTES_PER_NODE * graph.n_nodes
