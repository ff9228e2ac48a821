"""Skip-gram training: the only module that runs gensim."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np
from tqdm import tqdm

from .._utils.threads import importing, progress, thread_count
from ..embedding.decoders import Decoder, Sigmoid, TreeSoftmax

#: The learning rate of word2vec and of the papers falls from one to the other.
PAPER_RATE, _PAPER_FINAL_RATE = 0.025, 1e-4
#: A hierarchical softmax costs about as much as this many negatives.
HUFFMAN_DEPTH = 10
# The node2vec paper makes 50,000 updates for each node. The second limit takes weeks.
_MAX_UPDATES_PER_NODE, _MAX_UPDATES = 10**8, 10**13

_MAX_BATCH_WORDS = 10_000  # gensim drops the words beyond this.
_MIN_BATCHES = 50  # The learning rate falls only between batches.
_MULTIPLY_ADDS_PER_BATCH = 2**25  # Ctrl-C has to wait for a few batches.

_NOISE_RANGE = 2**31 - 1  # gensim draws a negative by a random integer up to this.
_STAGES_PER_NODE = 4  # A node of average chance is a negative in this many stages.
_NOISE_TABLE_IN_CACHE = 2**17  # A longer table is slow for gensim to bisect.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True)
class SkipGram:
    """One epoch of gensim's skip-gram, at a learning rate that falls linearly.

    `negative=0` trains a hierarchical softmax in place of negative sampling. With
    several stages, each trains on its share of the walks and draws its negatives from
    a small sample of the nodes, whose rows stay in the processor's cache.
    """

    window: int
    negative: int
    learning_rate: float
    seed: int
    final_rate: float = _PAPER_FINAL_RATE
    n_stages: int = 1

    def train(
        self,
        chunks: Iterable[np.ndarray],
        shape: tuple[int, int],
        noise: np.ndarray,
        source: np.ndarray,
        context: np.ndarray,
        locked: np.ndarray | None = None,
    ) -> Decoder:
        """Train two contiguous float32 tables in place, and return their decoder.

        `chunks` stack up to `shape`, with a walk in each row, padded with -1. `noise`
        is each node's chance as a negative, or its frequency for the Huffman tree.
        The rows of `source` in the mask `locked` do not change.
        """
        model = self._word2vec(shape, noise, source, context)
        if locked is not None:
            model.wv.vectors_lockf = (~locked).astype(np.float32)
        self._run(model, chunks, shape[0], noise)
        if self.negative:
            return Sigmoid(source, context)
        return TreeSoftmax(source, _huffman_paths(model.wv), context)

    def _word2vec(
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
        updates_per_word = min(self.window, length) * (self.negative or HUFFMAN_DEPTH)
        batch_words = min(
            _MAX_BATCH_WORDS,
            _MULTIPLY_ADDS_PER_BATCH // (updates_per_word * width),
            n_walks * length // max(_MIN_BATCHES, thread_count()),
        )
        model = Word2Vec(
            sg=1,
            vector_size=width,
            window=self.window,
            shrink_windows=True,
            hs=int(not self.negative),
            negative=self.negative,
            alpha=self.learning_rate,
            sample=0,  # On a small graph, subsampling would drop most of each walk.
            batch_words=max(batch_words, length),
            seed=self.seed % 2**32,
        )
        # A range maps each word to itself, which is all the vocabulary that gensim
        # needs. `syn1neg` and `syn1` are its names for the context table.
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
        """Train all the stages, and check that gensim has read every word."""
        # A stage is too short to share evenly, so each thread takes one of its own.
        stages_at_once = min(thread_count(), self.n_stages)
        model.workers = thread_count() // stages_at_once
        cumulative_noise = np.cumsum(noise)
        cumulative_noise /= cumulative_noise[-1]
        n_trained = 0
        # Ctrl-C inside gensim's `train` would strand its threads. So that runs in a
        # pool, while this thread only waits and can tell the sentences to stop.
        with (
            progress("Training", n_walks, "walk") as bar,
            ThreadPoolExecutor(stages_at_once) as pool,
        ):
            sentences = _Sentences(chunks, bar)
            train = partial(
                self._run_stage, model, sentences, n_walks, cumulative_noise
            )
            try:
                futures = [pool.submit(train, stage) for stage in range(self.n_stages)]
                for future in futures:
                    # A wait without a timeout misses a Ctrl-C that comes as it begins.
                    while not wait([future], timeout=0.1).done:
                        pass
                    n_trained += future.result()
            finally:
                sentences.stop.set()
        if sentences.error:
            raise sentences.error
        if n_trained != sentences.n_words:
            raise RuntimeError(
                f"gensim trained on {n_trained:,} of the {sentences.n_words:,} nodes "
                "in the walks. Please report this, with your version of gensim."
            )

    def _run_stage(
        self,
        model: Any,
        sentences: "_Sentences",
        n_walks: int,
        cumulative_noise: np.ndarray,
        stage: int,
    ) -> int:
        """Train on the next share of the walks, and return the number of words read."""
        if sentences.stop.is_set():
            return 0
        begin, end = stage / self.n_stages, (stage + 1) / self.n_stages
        n_own_walks = round(end * n_walks) - round(begin * n_walks)
        is_last = stage == self.n_stages - 1
        fall = max(self.learning_rate - self.final_rate, 0)
        model = copy(model)  # The copy shares the tables, but has its own noise.
        model.cum_table = noise_table(cumulative_noise, stage, self.n_stages)
        n_trained, _ = model.train(
            sentences if is_last else islice(sentences, n_own_walks),
            total_examples=n_own_walks,
            epochs=1,
            start_alpha=self.learning_rate - fall * begin,
            end_alpha=self.learning_rate - fall * end,
        )
        return n_trained


def noise_table(cumulative_noise: np.ndarray, stage: int, n_stages: int) -> np.ndarray:
    """Return the running sums that gensim bisects to draw a stage's negatives.

    Each node owns a part of [0, 1) as long as its chance. A stage takes the owners of
    evenly spaced points, so a node is in as many samples as its chance deserves, up to
    rounding. The rarest nodes may be in none.
    """
    if n_stages == 1:
        return np.rint(cumulative_noise * _NOISE_RANGE).astype(np.uint32)
    n_nodes = len(cumulative_noise)
    n_points = _STAGES_PER_NODE * n_nodes // n_stages
    # In a long table the points come in runs of adjacent nodes, for which gensim's
    # bisection reads the same few cache lines.
    run_length = max(1, n_nodes // _NOISE_TABLE_IN_CACHE)
    n_runs = n_points // run_length
    # Multiples of the golden ratio keep falling into the gaps between earlier ones.
    offset = stage * _GOLDEN_RATIO % 1
    run_starts = (np.arange(n_runs) + offset) / n_runs
    points = np.add.outer(run_starts, np.arange(run_length) / n_nodes) % 1
    sample = np.searchsorted(cumulative_noise, np.sort(points, axis=None), "right")
    # The sum rises by the same amount at each node of the sample, and nowhere else.
    sums = np.linspace(0, _NOISE_RANGE, len(sample) + 1).astype(np.uint32)
    return np.repeat(sums, np.diff(sample, prepend=0, append=n_nodes))


class _Sentences:
    """Chunks of walks as gensim reads them, on threads of its own.

    Those must not raise, or `train` would wait for ever, and they have no stop signal.
    So an error or a stop just ends the sentences.
    """

    def __init__(self, chunks: Iterable[np.ndarray], bar: tqdm) -> None:
        self._remaining = self._read(chunks, bar)
        self._lock = threading.Lock()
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
                lengths = np.count_nonzero(chunk >= 0, axis=1).tolist()
                self.n_words += sum(lengths)
                for walk, length in zip(chunk, lengths, strict=True):
                    if self.stop.is_set():
                        return
                    yield walk[:length].tolist()
                bar.update(len(chunk))
        except Exception as error:
            self.error = error
            self.stop.set()


def _huffman_paths(words: Any) -> np.ndarray:
    """Return gensim's Huffman tree in the form that `TreeSoftmax` reads."""
    forks = [words.get_vecattr(word, "point") for word in range(len(words))]
    turns = [words.get_vecattr(word, "code") for word in range(len(words))]
    depths = np.fromiter(map(len, turns), int)
    paths = np.zeros((len(depths), depths.max()), np.int32)
    signs = 1 - 2 * np.concatenate(turns).astype(np.int32)
    on_path = np.arange(depths.max()) < depths[:, None]
    paths[on_path] = (np.concatenate(forks) + 1) * signs
    return paths


def require_feasible(updates_per_node: int, n_nodes: int, options: str) -> None:
    """Refuse absurdly long training, and name the options to lower."""
    limit = min(_MAX_UPDATES_PER_NODE, _MAX_UPDATES // n_nodes)
    if updates_per_node > limit:
        raise ValueError(
            f"Training would make more than {limit:,} updates for each node, the limit "
            f"for {n_nodes:,} nodes. Lower {options}."
        )
