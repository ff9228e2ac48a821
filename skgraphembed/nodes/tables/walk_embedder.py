"""What the skip-gram methods share: their start, and training on a stream of walks."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..._utils.cache import reuse
from ..._utils.threads import progress
from ...decoders import Sigmoid
from ...graph import Graph
from ...linalg import with_row_length
from ...serving.placement import Placement
from ...solvers.calibration import (
    SAMPLE_SIZE,
    Sample,
    calibrated_tables,
    direction_count,
    window_pairs,
)
from ...solvers.pooling import pooled_training
from ...solvers.skipgram import (
    SkipGram,
    edge_prior,
    noise_weights,
    random_start,
    require_feasible,
)
from ...solvers.spectral_start import spectral_start
from ...walks.corpus import Corpus, Walker
from ...walks.flows import edge_flows, triangle_shares
from ..base import FEATURE_LENGTH, Encoding, NodeEmbedder

_RATES = {"spectral": 0.05, "random": 0.025}
_LENGTHS = {"spectral": 12, "random": 80}
_PAPER_WALKS = 10
# After the spectral start one walk from each node is enough, unless they are few.
_MIN_TOKENS, _MAX_SHORT_WALKS = 40_000, 20
_MAX_SHARED_VALUES = 2**23  # a larger result would weigh on the fit's peak memory


def shared_start(
    graph: Graph, width: int, seed: int, p: float = 1, q: float = 1
) -> np.ndarray:
    """Return the spectral start, made once for all the fits that have the same."""
    adjacency = graph.to_undirected().adjacency
    if q == 1 and not np.ptp(adjacency.data):
        p = 1  # whatever p is, such walks cross all edges equally often

    def shared(name: str, size: int, compute: partial) -> np.ndarray:
        if size > _MAX_SHARED_VALUES:
            return compute()
        return reuse(f"{name} {graph.digest} {seed}", compute)

    def start() -> np.ndarray:
        if p == q == 1:
            return spectral_start(adjacency, width, seed)
        triangles = partial(triangle_shares, adjacency, seed)
        level = 0 if q == 1 else shared("triangles", adjacency.nnz, triangles)
        return spectral_start(edge_flows(adjacency, level, p, q), width, seed)

    name = f"start {width} {float(p)} {float(q)}"
    return shared(name, graph.n_nodes * width, partial(start))


class WalkEmbedder(NodeEmbedder):
    """Base of DeepWalk and node2vec, which differ in their walks."""

    n_walks: int | None
    walk_length: int | None
    window: int
    negative: int
    ns_exponent: float
    learning_rate: float | None
    init: str

    @property
    def _length(self) -> int:
        return int(self.walk_length or _LENGTHS[self.init])

    def _check_work(self, graph: Graph) -> None:
        n_walks = self.n_walks or (_PAPER_WALKS if self.init == "random" else 1)
        pairs = int(n_walks) * self._length * min(int(self.window) + 1, self._length)
        require_feasible(
            graph.n_nodes * pairs * (1 + int(self.negative or 10)),
            graph.n_nodes,
            "Lower n_walks, walk_length, window or negative.",
        )

    def _embed_walks(
        self, graph: Graph, seed: int, p: float = 1, q: float = 1
    ) -> Encoding:
        self._check_work(graph)
        rng, width = np.random.default_rng(seed), self.n_components
        if (
            self.init == "spectral"
        ):  # first, so that its memory and the walks' are apart
            directions = shared_start(graph, direction_count(width), seed, p, q)
        corpus = self._corpus(Walker(graph.adjacency, p, q), seed, rng)
        visits, paired, pairs = self._survey(corpus, rng)
        rate = self.learning_rate or _RATES[self.init]
        trainer = SkipGram(self.window, self.negative, self.ns_exponent, rate, seed)
        train = partial(trainer.train, corpus, (len(corpus), corpus.length), visits)
        if self.init == "random":
            decoder = train(*random_start(graph.n_nodes, width, rng))
            if not paired.all():
                # No walk reached these dead ends, so their rows are the first noise.
                placement = Placement(graph.adjacency, paired)
                decoder = decoder.with_rows(placement.fill, np.arange(graph.n_nodes))
        else:
            noise = noise_weights(visits, self.ns_exponent)
            sample = Sample(pairs[0], pairs[1], noise, max(self.negative, 1))
            source, context = calibrated_tables(directions, width, sample, rng)
            del directions
            if self.negative:
                effort = visits.mean() / _LENGTHS["spectral"]
                adjacency = graph.to_undirected().adjacency
                decoder = pooled_training(train, source, context, adjacency, effort)
            else:  # the context's rows will be the forks of a tree, not nodes
                context[:] = 0
                decoder = train(source, context)
            del source, context
        if isinstance(decoder, Sigmoid):
            prior = edge_prior(graph.adjacency, self.ns_exponent)
            decoder = replace(decoder, prior=prior)
        if not self.normalize:
            return Encoding(decoder.source, decoder)
        table = decoder.source + (decoder.target if self.negative else 0)
        return Encoding(with_row_length(table, FEATURE_LENGTH, out=table), decoder)

    def _corpus(self, walker: Walker, seed: int, rng: np.random.Generator) -> Corpus:
        length = self._length
        enough = min(-(-_MIN_TOKENS // (walker.n_nodes * length)), _MAX_SHORT_WALKS)
        whole = _PAPER_WALKS if self.init == "random" else enough
        # Walks that dead ends cut short are made up for by more of them.
        n_walks = self.n_walks or round(
            whole * length / walker.mean_length(length, rng)
        )
        return Corpus(walker, int(n_walks), length, seed)

    def _survey(
        self, corpus: Corpus, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each node's visits, whether it is in any pair, and sample pairs."""
        n_nodes = corpus.walker.n_nodes
        visits, paired, pairs = np.zeros(n_nodes, int), np.zeros(n_nodes, bool), []
        with progress("Walks", len(corpus), "walk") as bar:
            for walks in corpus:
                np.add.at(visits, walks[walks >= 0], 1)
                paired[walks[walks[:, 1] >= 0, 0]] = True
                size = -(-SAMPLE_SIZE * len(walks) // len(corpus))
                pairs.append(window_pairs(walks, self.window, size, rng))
                bar.update(len(walks))
        return visits, paired | (visits > corpus.n_walks), np.hstack(pairs)
