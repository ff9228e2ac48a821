"""Skip-gram training: the only module that runs gensim."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from itertools import chain, takewhile
from operator import getitem
from typing import Any

import numpy as np

from .._utils.threads import blocks, progress, thread_count
from ..decoders import Decoder, Sigmoid, TreeSoftmax

_MAX_BATCH = 10_000  # gensim drops the tokens beyond
_MIN_BATCHES = 50  # the rate falls only between batches
_WORK_PER_BATCH = 2**25
_FINAL_RATE = 1e-4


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
        _Feed(chunks, shape).run(model)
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
        n_nodes, zeros = len(source), np.zeros_like(source)
        model = self._model(
            np.append(np.zeros(n_nodes), visits),
            np.vstack([source, zeros]),
            np.vstack([zeros, context]),
        )
        model.wv.vectors_lockf = np.repeat(np.array([1, 0], np.float32), n_nodes)
        _Feed((chunk + np.array([0, n_nodes]) for chunk in chunks), shape).run(model)
        return Sigmoid(
            model.wv.vectors[:n_nodes].copy(), model.syn1neg[n_nodes:].copy()
        )

    def _model(
        self, visits: np.ndarray, source: np.ndarray, context: np.ndarray
    ) -> Any:
        from gensim.models import Word2Vec

        model = Word2Vec(
            vector_size=source.shape[1],
            sg=1,
            hs=int(not self.negative),
            negative=self.negative,
            window=self.window,
            shrink_windows=True,
            sample=0,
            alpha=self.rate,
            min_alpha=min(_FINAL_RATE, self.rate),
            seed=self.seed % 2**32,
            workers=thread_count(),
        )
        # Filled as arrays: build_vocab loops over the nodes in Python, five times.
        words = model.wv
        words.index_to_key = list(range(len(source)))
        words.key_to_index = dict(enumerate(words.index_to_key))
        words.vectors = np.require(source, np.float32, ["C", "W"])
        context = np.require(context, np.float32, ["C", "W"])
        if self.negative:
            model.syn1neg = context
            noise = np.cumsum(noise_weights(visits, self.ns_exponent))
            model.cum_table = (noise / noise[-1] * (2**31 - 1)).astype(np.uint32)
        else:
            model.syn1 = context
            words.expandos["count"] = visits
            model.create_binary_tree()
        return model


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
    source = rng.random((n_nodes, width), np.float32) - 0.5
    source /= width / 2
    return source, np.zeros_like(source)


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


class _Feed:
    """Streams sentences into gensim, which hangs if they raise and has no stop."""

    def __init__(self, chunks: Iterable[np.ndarray], shape: tuple[int, int]) -> None:
        self._chunks, self._shape = iter(chunks), shape
        self._context = copy_context()  # the fit's threads, for gensim's reader
        self._stop = threading.Event()
        self._errors: list[BaseException] = []
        self._n_tokens = 0

    def _batches(self, report: Callable) -> Iterator[list[list[int]]]:
        try:
            while (chunk := self._context.run(next, self._chunks, None)) is not None:
                for rows in blocks(len(chunk), _MAX_BATCH // chunk.shape[1]):
                    yield self._as_lists(chunk[rows])
                    report(rows.stop - rows.start)
        except BaseException as error:
            self._errors.append(error)

    def _as_lists(self, rows: np.ndarray) -> list[list[int]]:
        lengths = np.count_nonzero(rows >= 0, axis=1)
        self._n_tokens += int(lengths.sum())
        if rows[:, -1].min() >= 0:
            return rows.tolist()
        return list(map(getitem, rows.tolist(), map(slice, lengths.tolist())))

    def run(self, model: Any) -> None:
        """Train in a side thread, so that Ctrl-C lands here and can end the stream."""
        n_sentences, length = self._shape
        # gensim finishes the batches in its queue, so costly tokens need small ones.
        cost = min(model.window, length) * (model.negative or 10) * model.vector_size
        batch = min(n_sentences * length // _MIN_BATCHES, _WORK_PER_BATCH // cost)
        model.batch_words = min(max(batch, length), _MAX_BATCH)
        with (
            progress("Training", n_sentences, "sample") as bar,
            ThreadPoolExecutor(1) as side,
        ):
            lists = chain.from_iterable(self._batches(bar.update))
            sentences = takewhile(lambda _: not self._stop.is_set(), lists)
            try:
                job = side.submit(
                    model.train, sentences, total_examples=n_sentences, epochs=1
                )
                trained, _ = job.result()
            finally:
                self._stop.set()
        if self._errors:
            raise self._errors[0]
        if trained != self._n_tokens:
            raise RuntimeError(f"gensim trained {trained} of {self._n_tokens} tokens.")
