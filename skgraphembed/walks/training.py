"""Skip-gram training: the only module that runs gensim."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import getitem
from typing import Any, Self

import numpy as np
from tqdm import tqdm

from .._utils.threads import blocks, importing, progress, thread_count
from ..embedding.decoders import Decoder, Sigmoid, TreeSoftmax

PAPER_FINAL_RATE = 1e-4
#: A hierarchical softmax costs about as much as this many negatives.
HUFFMAN_DEPTH = 10
_MAX_BATCH_WORDS = 10_000  # gensim drops the words beyond
_MIN_BATCHES = 50  # the learning rate falls only between batches
_MULTIPLY_ADDS_PER_BATCH = 2**25  # Ctrl-C waits for a few batches
_NOISE_RANGE = 2**31 - 1  # of the numbers by which gensim draws negatives
_SAMPLES_PER_NODE = 4  # the stages in which a typical node is a negative
_CACHED_SUMS = 2**17
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples fill the gaps between earlier ones
# The node2vec paper makes 50,000 updates for each node. The second limit takes weeks.
_MAX_UPDATES_PER_NODE, _MAX_UPDATES = 10**8, 10**13


@dataclass(frozen=True)
class SkipGram:
    """One epoch of gensim's skip-gram, at a learning rate that falls linearly.

    `negative=0` trains a hierarchical softmax in place of negative sampling. Each of
    `n_stages` draws its negatives from an evenly spread sample of the noise. Over the
    epoch each node keeps its chance, but the rows of one sample fit in the cache.
    """

    window: int
    negative: int
    learning_rate: float
    seed: int
    final_rate: float = PAPER_FINAL_RATE
    n_stages: int = 1

    def train(
        self,
        chunks: Iterable[np.ndarray],
        shape: tuple[int, int],
        noise: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
    ) -> Decoder:
        """Train two contiguous float32 tables in place, and return their decoder.

        `chunks` stack up to `shape`, with a walk in each row, padded with -1. `noise`
        is each node's chance as a negative, or its frequency for the Huffman tree.
        """
        model = self._model(shape, noise, source, context)
        self._run(model, chunks, shape[0], noise)
        if self.negative:
            return Sigmoid(source, context)
        return TreeSoftmax(source, _huffman_paths(model.wv), context)

    def train_directed(
        self,
        chunks: Iterable[np.ndarray],
        shape: tuple[int, int],
        noise: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
    ) -> Decoder:
        """Like `train`, but of n nodes, word u predicts word n + v and not back.

        gensim's windows are symmetric. So the vector of word n + v, which stands for v
        as a target, is locked at zero, where it teaches nothing.
        """
        n_nodes = len(source)
        # The two padded tables overlap in their zeros, which training leaves alone.
        stacked = np.vstack([source, np.zeros_like(source), context])
        noise = np.append(np.zeros(n_nodes), noise)
        model = self._model(shape, noise, stacked[: 2 * n_nodes], stacked[n_nodes:])
        model.wv.vectors_lockf = np.repeat(np.array([1, 0], np.float32), n_nodes)
        self._run(model, chunks, shape[0], noise)
        source[:], context[:] = stacked[:n_nodes], stacked[2 * n_nodes :]
        return Sigmoid(source, context)

    def _model(
        self,
        shape: tuple[int, int],
        noise: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
    ) -> Any:
        """Return a `Word2Vec` whose word i is node i, with the tables as weights."""
        with importing:
            from gensim.models import Word2Vec

        (n_walks, length), width = shape, source.shape[1]
        cost_per_word = (
            min(self.window, length) * (self.negative or HUFFMAN_DEPTH) * width
        )
        batch_words = min(
            _MAX_BATCH_WORDS,
            _MULTIPLY_ADDS_PER_BATCH // cost_per_word,
            n_walks * length // max(_MIN_BATCHES, thread_count()),
        )
        model = Word2Vec(
            sg=1,
            vector_size=width,
            window=self.window,
            shrink_windows=True,
            hs=int(not self.negative),
            negative=self.negative,
            sample=0,  # on a small graph, subsampling would drop most of each walk
            batch_words=max(batch_words, length),
            seed=self.seed % 2**32,
        )
        # `build_vocab_from_freq` would loop in Python, for a fifth of a short fit.
        words = model.wv
        words.index_to_key = words.key_to_index = range(len(source))
        words.vectors = source
        if self.negative:
            model.syn1neg = context
        else:
            words.key_to_index = dict(enumerate(words.index_to_key))
            words.expandos["count"] = 1 + (noise * _NOISE_RANGE).astype(np.int64)
            model.create_binary_tree()
            model.syn1 = context
        return model

    def _run(
        self, model: Any, chunks: Iterable[np.ndarray], n_walks: int, noise: np.ndarray
    ) -> None:
        # A stage is too short to share evenly, so each thread takes one of its own.
        side_by_side = min(thread_count(), self.n_stages)
        model.workers = thread_count() // side_by_side
        totals, n_trained = np.cumsum(noise), 0
        totals /= totals[-1]
        # Ctrl-C inside `train` would strand gensim's threads, so it runs on others.
        with (
            progress("Training", n_walks, "walk") as bar,
            ThreadPoolExecutor(side_by_side) as pool,
        ):
            sentences = _Sentences(chunks, bar)
            train = partial(self._train_stage, model, sentences, n_walks, totals)
            try:
                for run in [pool.submit(train, i) for i in range(self.n_stages)]:
                    # A wait without a timeout misses a Ctrl-C that comes as it begins.
                    while not wait([run], timeout=0.1).done:
                        pass
                    n_trained += run.result()
            finally:
                sentences.stop.set()
        if sentences.error:
            raise sentences.error
        if n_trained != sentences.n_words:
            raise RuntimeError(
                f"gensim trained on {n_trained:,} of the {sentences.n_words:,} nodes "
                "in the walks. Please report this, with your version of gensim."
            )

    def _train_stage(
        self,
        model: Any,
        sentences: "_Sentences",
        n_walks: int,
        noise_totals: np.ndarray,
        stage: int,
    ) -> int:
        """Train on the next share of the walks, and return the number of words read."""
        if sentences.stop.is_set():
            return 0
        shares = np.array([stage, stage + 1]) / self.n_stages
        first, last = np.rint(shares * n_walks).astype(int).tolist()
        fall = max(self.learning_rate - self.final_rate, 0)
        start_rate, end_rate = (self.learning_rate - fall * shares).tolist()
        model = copy(model)  # it shares the tables
        model.cum_table = noise_table(noise_totals, stage, self.n_stages)
        return model.train(
            islice(sentences, None if last == n_walks else last - first),
            total_examples=last - first,
            epochs=1,
            start_alpha=start_rate,
            end_alpha=end_rate,
        )[0]


def noise_table(totals: np.ndarray, stage: int, n_stages: int) -> np.ndarray:
    """Return what gensim bisects to draw a negative, from the noise's running sums."""
    if n_stages == 1:
        return np.rint(totals * _NOISE_RANGE).astype(np.uint32)
    size = _SAMPLES_PER_NODE * len(totals) // n_stages
    # A long table is slow to bisect, unless the sample lies in runs of adjacent rows.
    run = np.arange(max(1, len(totals) // _CACHED_SUMS)) / len(totals)
    n_runs = size // len(run)
    firsts = (np.arange(n_runs) + stage * _GOLDEN_RATIO % 1) / n_runs
    shares = np.sort(np.add.outer(firsts, run) % 1, axis=None)
    sample = np.searchsorted(totals, shares, side="right")
    sums = np.linspace(0, _NOISE_RANGE, len(sample) + 1).astype(np.uint32)
    return np.repeat(sums, np.diff(sample, prepend=0, append=len(totals)))


class _Sentences:
    """Chunks of walks as gensim reads them, on threads of its own.

    Those must not raise, or `train` would wait for ever, and they have no stop signal.
    So an error or a stop just ends the sentences.
    """

    def __init__(self, chunks: Iterable[np.ndarray], bar: tqdm) -> None:
        self._remaining, self._lock = self._read(chunks, bar), threading.Lock()
        self.stop = threading.Event()
        self.error: BaseException | None = None
        self.n_words = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> list[int]:
        with self._lock:
            return next(self._remaining)

    def _read(self, chunks: Iterable[np.ndarray], bar: tqdm) -> Iterator[list[int]]:
        try:
            for chunk in chunks:
                for part in blocks(len(chunk), _MAX_BATCH_WORDS // chunk.shape[1]):
                    walks = chunk[part]
                    self.n_words += int(np.count_nonzero(walks >= 0))
                    for sentence in _without_padding(walks):
                        if self.stop.is_set():
                            return
                        yield sentence
                    bar.update(len(walks))
        except Exception as error:
            self.error = error
            self.stop.set()


def _without_padding(walks: np.ndarray) -> list[list[int]]:
    if walks[:, -1].min() >= 0:
        return walks.tolist()
    lengths = np.count_nonzero(walks >= 0, axis=1)
    lists = walks[:, : lengths.max()].tolist()
    return list(map(getitem, lists, map(slice, lengths.tolist())))


def _huffman_paths(words: Any) -> np.ndarray:
    """Return gensim's Huffman tree in the form that `TreeSoftmax` reads."""
    forks, codes = (
        [words.get_vecattr(word, name) for word in range(len(words))]
        for name in ("point", "code")
    )
    depths = np.fromiter(map(len, codes), int)
    paths = np.zeros((len(depths), depths.max()), np.int32)
    signs = 1 - 2 * np.concatenate(codes).astype(np.int32)
    on_path = np.arange(depths.max()) < depths[:, None]
    paths[on_path] = (np.concatenate(forks) + 1) * signs
    return paths


def require_feasible(updates_per_node: int, n_nodes: int, way_out: str) -> None:
    """Raise a ValueError that names `way_out` if training is absurdly long."""
    if updates_per_node > (most := min(_MAX_UPDATES_PER_NODE, _MAX_UPDATES // n_nodes)):
        raise ValueError(
            f"Training would make more than {most:,} updates for each node, the limit "
            f"for {n_nodes:,} nodes. {way_out}"
        )


def noise_weights(visits: np.ndarray, exponent: float) -> np.ndarray:
    """Return each node's chance of being drawn as a negative."""
    weights = np.power(
        visits, exponent, np.zeros(len(visits)), where=visits > 0, dtype=float
    )
    return weights / weights.sum()
