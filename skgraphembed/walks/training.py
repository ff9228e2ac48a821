"""Skip-gram training: the only module that runs gensim."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from operator import getitem
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.threads import blocks, importing, in_threads, progress
from ..embedding.decoders import Decoder, Sigmoid, TreeSoftmax
from .local_batches import local_batch, noise_table

_MAX_BATCH = 10_000  # gensim drops the tokens beyond
_MIN_BATCHES = 50  # the rate falls only between batches
_WORK_PER_BATCH = 2**25  # Ctrl-C waits for the batch
_MAX_CACHED_ROWS = 2**15
_FINAL_RATE = 1e-4
# The node2vec paper makes 50,000 updates for each node. The second limit takes weeks.
_MAX_UPDATES_PER_NODE, _MAX_UPDATES = 10**8, 10**13


@dataclass(frozen=True)
class SkipGram:
    """One pass of skip-gram at a rate that falls linearly.

    `negative=0` trains a hierarchical softmax in place of negative sampling.
    """

    window: int
    negative: int
    ns_exponent: float
    rate: float
    seed: int

    def train(
        self,
        chunks: Iterable[np.ndarray],
        shape: tuple[int, int],
        visits: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
    ) -> Decoder:
        """Train the two starting tables, in place, and return their decoder.

        `chunks` stack up to `shape`: a sentence of row numbers per row, padded with -1.
        `visits` says how often each row occurs, up to a factor.
        """
        model = self._model(visits, source, context)
        self._run(model, chunks, shape)
        if self.negative:
            return Sigmoid(model.wv.vectors, model.syn1neg)
        return TreeSoftmax(model.wv.vectors, _paths(model.wv), model.syn1)

    def train_one_way(
        self,
        chunks: Iterable[np.ndarray],
        shape: tuple[int, int],
        visits: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
    ) -> Decoder:
        """Like `train` on (u, v) rows, but u predicts v and v does not predict u.

        gensim's windows are symmetric, so each node gets a second token for when it is
        the target. That token's own vector is locked at zero, and so teaches nothing.
        """
        n_nodes = len(source)
        # The two padded tables overlap in their zeros, which training leaves alone.
        stacked = np.vstack([source, np.zeros_like(source), context])
        model = self._model(
            np.append(np.zeros(n_nodes), visits),
            stacked[: 2 * n_nodes],
            stacked[n_nodes:],
        )
        model.wv.vectors_lockf = np.repeat(np.array([1, 0], np.float32), n_nodes)
        self._run(model, (chunk + np.array([0, n_nodes]) for chunk in chunks), shape)
        source[:], context[:] = stacked[:n_nodes], stacked[2 * n_nodes :]
        return Sigmoid(source, context)

    def _model(
        self, visits: np.ndarray, source: np.ndarray, context: np.ndarray
    ) -> Any:
        with importing:
            from gensim.models import Word2Vec

        model = Word2Vec(
            vector_size=source.shape[1],
            sg=1,
            hs=int(not self.negative),
            negative=self.negative,
            window=self.window,
            shrink_windows=True,
            sample=0,
            seed=self.seed % 2**32,
        )
        # Token i is row i. build_vocab would make Python objects for every node.
        words = model.wv
        words.index_to_key = words.key_to_index = range(len(source))
        words.vectors = np.require(source, np.float32, ["C", "W"])
        context = np.require(context, np.float32, ["C", "W"])
        if self.negative:
            model.syn1neg = context
            model.cum_table = noise_table(noise_weights(visits, self.ns_exponent))
        else:
            model.syn1 = context
            words.key_to_index = dict(enumerate(words.index_to_key))
            words.expandos["count"] = visits
            model.create_binary_tree()
        return model

    def _run(
        self, model: Any, chunks: Iterable[np.ndarray], shape: tuple[int, int]
    ) -> None:
        """Hand the batches to gensim on the fit's own threads.

        `Word2Vec.train` would hang if one of its threads raised, and has no stop.
        """
        from gensim.models.word2vec import train_batch_sg

        n_sentences, length = shape
        cost = min(self.window, length) * (self.negative or 10) * model.vector_size
        tokens = min(_MAX_BATCH, _WORK_PER_BATCH // cost)
        size = min(tokens // length, n_sentences // _MIN_BATCHES)
        fall = max(self.rate - _FINAL_RATE, 0) / n_sentences
        large = self.negative and len(model.wv.vectors) > _MAX_CACHED_ROWS
        numbers = count()

        def learn(batch: tuple[int, np.ndarray]) -> None:
            done, rows = batch
            scratch = np.empty(model.vector_size, np.float32)
            rate = self.rate - fall * done
            with (
                local_batch(model, rows, next(numbers))
                if large
                else nullcontext((model, rows))
            ) as (learner, sentences):
                train_batch_sg(learner, _as_lists(sentences), rate, scratch, False)
            bar.update(len(rows))

        done = 0
        with progress("Training", n_sentences, "sample") as bar:
            for chunk in chunks:
                parts = blocks(len(chunk), size)
                in_threads(learn, [(done + rows.start, chunk[rows]) for rows in parts])
                done += len(chunk)


def require_feasible(updates_per_node: int, n_nodes: int, way_out: str) -> None:
    """Raise a ValueError that names `way_out` if training is absurdly long."""
    if updates_per_node > (most := min(_MAX_UPDATES_PER_NODE, _MAX_UPDATES // n_nodes)):
        raise ValueError(
            f"Training would make more than {most:,} updates for each node, the limit "
            f"for {n_nodes:,} nodes. {way_out}"
        )


def edge_prior(adjacency: sparse.csr_array, exponent: float) -> np.ndarray:
    """Return what to add to each target's product, to rank by the chance of an edge.

    Training divides by the target's chance as noise, which grows as its degree to
    this power. Nor can it tell how many of a node's arcs come in.
    """
    incoming = np.bincount(adjacency.indices, minlength=adjacency.shape[0])
    degrees = incoming + np.diff(adjacency.indptr)
    prior = exponent * np.log(degrees) + np.log((incoming + 0.1) / (degrees + 0.2))
    return (prior - prior.min()).astype(np.float32)


def noise_weights(visits: np.ndarray, exponent: float) -> np.ndarray:
    """Return each row's chance of being drawn as a negative."""
    weights = np.power(
        visits, exponent, np.zeros(len(visits)), where=visits > 0, dtype=float
    )
    return weights / weights.sum()


def random_start(
    n_nodes: int, width: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return word2vec's own starting tables: small noise, and zeros."""
    source = rng.random((n_nodes, width), np.float32)
    source -= 0.5
    source /= width / 2
    return source, np.zeros_like(source)


def _as_lists(rows: np.ndarray) -> list[list[int]]:
    """Return the sentences without their padding."""
    if rows[:, -1].min() >= 0:
        return rows.tolist()
    lengths = np.count_nonzero(rows >= 0, axis=1)
    lists = rows[:, : lengths.max()].tolist()
    return list(map(getitem, lists, map(slice, lengths.tolist())))


def _paths(words: Any) -> np.ndarray:
    """Return gensim's Huffman tree in the form that `TreeSoftmax` reads."""
    forks, codes = words.expandos["point"], words.expandos["code"]
    depths = np.fromiter(map(len, codes), int)
    paths = np.zeros((len(depths), depths.max()), np.int32)
    signs = 1 - 2 * np.concatenate(codes).astype(np.int32)
    paths[np.arange(depths.max()) < depths[:, None]] = (
        np.concatenate(forks) + 1
    ) * signs
    return paths
