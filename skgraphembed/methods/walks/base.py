"""What DeepWalk and node2vec share: skip-gram on a stream of walks."""

import numpy as np

from ...base import FEATURE_LENGTH, Encoding, NodeEmbedder
from ...engines.linear import with_row_length
from ...engines.skipgram import SkipGram, random_start
from ...engines.walks import Corpus, Walker


class WalkEmbedder(NodeEmbedder):
    n_walks: int | None
    walk_length: int | None
    window: int
    negative: int
    ns_exponent: float
    learning_rate: float | None
    init: str

    def _embed_walks(self, graph, walker: Walker, seed: int) -> Encoding:
        corpus = Corpus(walker, self.n_walks or 10, self.walk_length or 80, seed)
        n = walker.n_nodes
        visits = sum(np.bincount(w[w >= 0], minlength=n) for w in corpus)
        start = random_start(n, self.n_components, np.random.default_rng(seed))
        rate = self.learning_rate or 0.025
        trainer = SkipGram(self.window, self.negative, self.ns_exponent, rate, seed)
        decoder = trainer.train(corpus, (len(corpus), corpus.length), visits, *start)
        table = decoder.source
        if self.normalize:
            table = with_row_length(table, FEATURE_LENGTH)
        return Encoding(table, decoder)
