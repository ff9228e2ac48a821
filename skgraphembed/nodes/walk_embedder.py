"""What the skip-gram methods share: their start, and training on a stream of walks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .._utils.cache import reuse
from .._utils.threads import progress
from ..base import FEATURE_LENGTH, Encoding, NodeEmbedder
from ..embedding.decoders import Decoder, Sigmoid
from ..embedding.placement import Placement
from ..graph import Graph
from ..linalg.dense import with_row_length
from ..walks.calibration import (
    SAMPLE_SIZE,
    Sample,
    calibrated_tables,
    direction_count,
    window_pairs,
)
from ..walks.corpus import Corpus, Walker
from ..walks.flows import edge_flows, triangle_shares
from ..walks.pooling import pooled_training
from ..walks.spectral_start import spectral_start
from ..walks.training import (
    SkipGram,
    edge_prior,
    noise_weights,
    random_start,
    require_feasible,
)

_RATE, _POOLED_RATE = 0.025, 0.05  # pooling cancels the noise of a higher rate
_LENGTHS = {"spectral": 12, "random": 80}
_PAPER_WALKS = 10
# After the spectral start one walk from each node is enough, unless they are few.
_MIN_TOKENS, _MAX_SHORT_WALKS = 40_000, 20
_BYTES_PER_ARC = 30
_MAX_SHARED_VALUES = 2**23  # a larger result would weigh on the fit's peak memory


def shared_start(
    graph: Graph, width: int, seed: int, p: float = 1, q: float = 1, near: float = 0.8
) -> np.ndarray:
    """Return the spectral start, made once for all the fits that have the same.

    `near` weighs shared neighbours against communities. Walks reach beyond the former.
    """
    adjacency = graph.to_undirected().adjacency
    if q == 1 and not np.ptp(adjacency.data):
        p = 1  # whatever p is, such walks cross all edges equally often

    def shared(name: str, size: int, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if size > _MAX_SHARED_VALUES:
            return compute()
        return reuse(f"{name} {graph.digest} {seed}", compute)

    def start() -> np.ndarray:
        if p == q == 1:
            return spectral_start(adjacency, width, seed, near)
        triangles = partial(triangle_shares, adjacency, seed)
        level = 0 if q == 1 else shared("triangles", adjacency.nnz, triangles)
        return spectral_start(edge_flows(adjacency, level, p, q), width, seed, near)

    name = f"start {width} {float(p)} {float(q)} {near}"
    return shared(name, graph.n_nodes * width, start)


def peak_bytes(graph: Graph, width: int, n_tables: int = 4) -> float:
    """Estimate the memory of a fit that holds this many tables at once."""
    arcs = graph.adjacency.nnz * (1 + graph.directed)  # the start's go both ways
    values = graph.n_nodes * width
    kept = min(values, _MAX_SHARED_VALUES)  # a shared start, and buffers
    return 4.0 * (n_tables * values + 2 * kept) + _BYTES_PER_ARC * arcs


class _Survey(NamedTuple):
    """Each node's visits, whether it is in any pair, and a sample of the pairs."""

    visits: np.ndarray
    paired: np.ndarray
    pairs: np.ndarray


class WalkEmbedder(NodeEmbedder):
    """Base of DeepWalk and node2vec, which differ in their walks."""

    n_walks: int | None
    walk_length: int | None
    window: int
    negative: int
    ns_exponent: float
    learning_rate: float | None
    init: str

    def _peak_bytes(self, graph: Graph) -> float:
        return peak_bytes(graph, self.n_components)

    def _embed_walks(
        self, graph: Graph, seed: int, p: float = 1, q: float = 1
    ) -> Encoding:
        length, n_walks = self._schedule(graph.n_nodes)
        pairs = n_walks * length * min(int(self.window) + 1, length)
        require_feasible(
            pairs * (1 + int(self.negative or 10)),
            graph.n_nodes,
            "Lower n_walks, walk_length, window or negative.",
        )
        learn = self._from_noise if self.init == "random" else self._from_start
        decoder = learn(graph, seed, p, q)
        if isinstance(decoder, Sigmoid):
            prior = edge_prior(graph.adjacency, self.ns_exponent)
            decoder = replace(decoder, prior=prior)
        if not self.normalize:
            return Encoding(decoder.source, decoder)
        table = decoder.source + (decoder.target if self.negative else 0)
        return Encoding(with_row_length(table, FEATURE_LENGTH, out=table), decoder)

    def _from_noise(self, graph: Graph, seed: int, p: float, q: float) -> Decoder:
        rng = np.random.default_rng(seed)
        train, survey = self._training(Walker(graph.adjacency, p, q), seed, rng)
        decoder = train(*random_start(graph.n_nodes, self.n_components, rng))
        if survey.paired.all():
            return decoder
        # No walk reached these dead ends, so their rows are still the first noise.
        placement = Placement(graph.adjacency, survey.paired)
        return decoder.with_rows(placement.fill, np.arange(graph.n_nodes))

    def _from_start(self, graph: Graph, seed: int, p: float, q: float) -> Decoder:
        rng, width = np.random.default_rng(seed), self.n_components
        directions = shared_start(graph, direction_count(width), seed, p, q)
        train, survey = self._training(Walker(graph.adjacency, p, q), seed, rng)
        noise = noise_weights(survey.visits, self.ns_exponent)
        sample = Sample(survey.pairs[0], survey.pairs[1], noise, max(self.negative, 1))
        source, context = calibrated_tables(directions, width, sample, rng)
        del directions
        if not self.negative:
            context[:] = 0  # its rows will be the forks of a tree, not nodes
            return train(source, context)
        effort = survey.visits.mean() / _LENGTHS["spectral"]
        adjacency = graph.to_undirected().adjacency
        return pooled_training(train, source, context, adjacency, effort)

    def _schedule(self, n_nodes: int) -> tuple[int, int]:
        """Return the walks' length, and how many whole ones start from each node."""
        length = int(self.walk_length or _LENGTHS[self.init])
        enough = min(-(-_MIN_TOKENS // (n_nodes * length)), _MAX_SHORT_WALKS)
        n_walks = self.n_walks or (_PAPER_WALKS if self.init == "random" else enough)
        return length, int(n_walks)

    def _training(
        self, walker: Walker, seed: int, rng: np.random.Generator
    ) -> tuple[Callable[[np.ndarray, np.ndarray], Decoder], _Survey]:
        """Return a function that trains two tables on the walks, and their survey."""
        length, n_walks = self._schedule(walker.n_nodes)
        if not self.n_walks:  # more of them make up for those that dead ends cut short
            n_walks = round(n_walks * length / walker.mean_length(length, rng))
        corpus = Corpus(walker, n_walks, length, seed)
        survey = _survey(corpus, self.window, rng)
        pooled = self.init == "spectral" and self.negative
        rate = self.learning_rate or (_POOLED_RATE if pooled else _RATE)
        trainer = SkipGram(self.window, self.negative, self.ns_exponent, rate, seed)
        shape = len(corpus), length
        return partial(trainer.train, corpus, shape, survey.visits), survey


def _survey(corpus: Corpus, window: int, rng: np.random.Generator) -> _Survey:
    n_nodes = corpus.walker.n_nodes
    visits, paired, pairs = np.zeros(n_nodes, int), np.zeros(n_nodes, bool), []
    with progress("Walks", len(corpus), "walk") as bar:
        for walks in corpus:
            np.add.at(visits, walks[walks >= 0], 1)
            paired[walks[walks[:, 1] >= 0, 0]] = True
            size = -(-SAMPLE_SIZE * len(walks) // len(corpus))
            pairs.append(window_pairs(walks, window, size, rng))
            bar.update(len(walks))
    return _Survey(visits, paired | (visits > corpus.n_walks), np.hstack(pairs))
