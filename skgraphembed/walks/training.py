"""Skip-gram training: the only module that runs gensim."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from operator import getitem
from typing import Any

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
            n_walks * length // max(_MIN_BATCHES, thread_count() * self.n_stages),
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
            workers=thread_count(),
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
        with progress("Training", n_walks, "walk") as bar:
            sentences = _Sentences(chunks, bar)
            # Ctrl-C inside `train` would strand gensim's threads, so it has its own.
            with ThreadPoolExecutor(1) as pool:
                try:
                    run = pool.submit(self._stages, model, sentences, n_walks, noise)
                    # A wait without a timeout misses a Ctrl-C that comes as it begins.
                    while not wait([run], timeout=0.1).done:
                        pass
                    n_trained = run.result()
                finally:
                    sentences.stop.set()
        if sentences.error:
            raise sentences.error
        if n_trained != sentences.n_words:
            raise RuntimeError(
                f"gensim trained on {n_trained:,} of the {sentences.n_words:,} nodes "
                "in the walks. Please report this, with your version of gensim."
            )

    def _stages(
        self, model: Any, sentences: "_Sentences", n_walks: int, noise: np.ndarray
    ) -> int:
        """Call `train` for each stage, and return the number of words that it read."""
        final_rate = min(self.final_rate, self.learning_rate)
        rates = np.linspace(self.learning_rate, final_rate, self.n_stages + 1).tolist()
        counts = np.diff(np.linspace(0, n_walks, self.n_stages + 1).round()).astype(int)
        remaining, n_trained = iter(sentences), 0
        for stage, table in enumerate(noise_tables(noise, self.n_stages)):
            if sentences.stop.is_set() or sentences.error:
                break
            model.cum_table, is_last = table, stage == self.n_stages - 1
            n_trained += model.train(
                islice(remaining, None if is_last else counts[stage]),
                total_examples=counts[stage],
                epochs=1,
                start_alpha=rates[stage],
                end_alpha=rates[stage + 1],
            )[0]
        return n_trained


def noise_tables(noise: np.ndarray, n_stages: int) -> Iterator[np.ndarray]:
    """Yield for each stage the running sums that gensim bisects to draw a negative."""
    totals = np.cumsum(noise)
    totals /= totals[-1]
    if n_stages == 1:
        yield np.rint(totals * _NOISE_RANGE).astype(np.uint32)
        return
    size = _SAMPLES_PER_NODE * len(noise) // n_stages
    sums = np.linspace(0, _NOISE_RANGE, size + 1).astype(np.uint32)
    for stage in range(n_stages):
        shares = (np.arange(size) + stage * _GOLDEN_RATIO % 1) / size
        sample = np.searchsorted(totals, shares, side="right")
        yield np.repeat(sums, np.diff(sample, prepend=0, append=len(noise)))


class _Sentences:
    """Chunks of walks as gensim reads them, on a thread of its own.

    That thread must not raise, or `train` would wait for ever, and it has no stop
    signal. So an error or a stop just ends the sentences.
    """

    def __init__(self, chunks: Iterable[np.ndarray], bar: tqdm) -> None:
        self._chunks, self._bar = chunks, bar
        self.stop = threading.Event()
        self.error: BaseException | None = None
        self.n_words = 0

    def __iter__(self) -> Iterator[list[int]]:
        try:
            for chunk in self._chunks:
                for part in blocks(len(chunk), _MAX_BATCH_WORDS // chunk.shape[1]):
                    walks = chunk[part]
                    self.n_words += int(np.count_nonzero(walks >= 0))
                    for sentence in _without_padding(walks):
                        if self.stop.is_set():
                            return
                        yield sentence
                    self._bar.update(len(walks))
        except Exception as error:
            self.error = error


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
