"""What the skip-gram methods share: their start, and training on a stream of walks."""

import numpy as np

from ..._utils.cache import reuse
from ..._utils.threads import progress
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
from ...solvers.skipgram import SkipGram, noise_weights, random_start
from ...solvers.spectral_start import spectral_start
from ...walks.corpus import Corpus, Walker
from ..base import FEATURE_LENGTH, Encoding, NodeEmbedder

RATES = {"spectral": 0.02, "random": 0.025}
_LENGTHS = {"spectral": 20, "random": 80}
_PAPER_WALKS = 10
# After the spectral start one walk from each node is enough, unless they are few.
_MIN_TOKENS, _MAX_SHORT_WALKS = 50_000, 20


def shared_start(graph: Graph, width: int, seed: int) -> np.ndarray:
    """Return the spectral start, which is the same for every p, q and window."""
    return reuse(
        f"spectral start {graph.digest} {width} {seed}",
        lambda: spectral_start(graph.to_undirected().adjacency, width, seed),
    )


class WalkEmbedder(NodeEmbedder):
    """Base of DeepWalk and node2vec, which differ in their walker."""

    n_walks: int | None
    walk_length: int | None
    window: int
    negative: int
    ns_exponent: float
    learning_rate: float | None
    init: str

    def _embed_walks(self, graph: Graph, walker: Walker, seed: int) -> Encoding:
        rng, width = np.random.default_rng(seed), self.n_components
        corpus = self._corpus(walker, seed)
        visits, paired, pairs = self._survey(corpus, rng)
        if self.init == "random":
            source, context = random_start(graph.n_nodes, width, rng)
        else:
            noise = noise_weights(visits, self.ns_exponent)
            sample = Sample(pairs[0], pairs[1], noise, max(self.negative, 1))
            source, context = calibrated_tables(
                shared_start(graph, direction_count(width), seed), width, sample, rng
            )
            if not self.negative:
                context[:] = 0  # its rows will be the forks of a tree, not nodes
        rate = self.learning_rate or RATES[self.init]
        trainer = SkipGram(self.window, self.negative, self.ns_exponent, rate, seed)
        shape = (len(corpus), corpus.length)
        decoder = trainer.train(corpus, shape, visits, source, context)
        if self.init == "random" and not paired.all():
            # No walk reached these dead ends, so their rows are still the first noise.
            placement = Placement(graph.adjacency, paired)
            decoder = decoder.with_rows(placement.fill, np.arange(graph.n_nodes))
        if not self.normalize:
            return Encoding(decoder.source, decoder)
        table = decoder.source + (decoder.target if self.negative else 0)
        return Encoding(with_row_length(table, FEATURE_LENGTH, out=table), decoder)

    def _corpus(self, walker: Walker, seed: int) -> Corpus:
        length = int(self.walk_length or _LENGTHS[self.init])
        enough = min(-(-_MIN_TOKENS // (walker.n_nodes * length)), _MAX_SHORT_WALKS)
        n_walks = self.n_walks or (_PAPER_WALKS if self.init == "random" else enough)
        return Corpus(walker, int(n_walks), length, seed)

    def _survey(
        self, corpus: Corpus, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each node's visits, whether it is in any pair, and sample pairs."""
        n_nodes = corpus.walker.n_nodes
        visits, paired, pairs = np.zeros(n_nodes, int), np.zeros(n_nodes, bool), []
        with progress("Walks", len(corpus), "walk") as bar:
            for walks in corpus:
                visits += np.bincount(walks[walks >= 0], minlength=n_nodes)
                paired[walks[walks[:, 1] >= 0, 0]] = True
                size = -(-SAMPLE_SIZE * len(walks) // len(corpus))
                pairs.append(window_pairs(walks, self.window, size, rng))
                bar.update(len(walks))
        return visits, paired | (visits > corpus.n_walks), np.hstack(pairs)
