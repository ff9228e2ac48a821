"""The walks of a fit, made chunk by chunk so that they are never all in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._utils.lazy import lazy
from .._utils.threads import blocks, in_threads, progress, thread_count
from .walker import Walker

# Enough walks to hide the cost of a NumPy call, and few enough to stay in the cache.
_MIN_WALKS_PER_CHUNK, _MAX_WALKS_PER_CHUNK = 2**11, 2**14
_MAX_NODES_PER_CHUNK = 2**21


class Counts(NamedTuple):
    """Each node's visits, whether it is in any pair, and a sample of the pairs."""

    visits: np.ndarray
    in_a_pair: np.ndarray
    pairs: np.ndarray


@dataclass(frozen=True)
class Corpus:
    """`n_walks` walks from each of `starts`, the same whenever they are read.

    Each chunk has its own random stream, so any thread or machine can make it.
    """

    walker: Walker
    starts: np.ndarray
    n_walks: int
    length: int
    seed: int

    def __len__(self) -> int:
        return self.n_walks * len(self.starts)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of walks, and their length."""
        return len(self), self.length

    def __iter__(self) -> Iterator[np.ndarray]:
        few = len(self) * self.length <= _MAX_NODES_PER_CHUNK
        return iter(self._kept) if few else self._made()

    @lazy
    def _kept(self) -> list[np.ndarray]:
        """All the walks. They are read twice, so a few are not made again."""
        return list(self._made())

    def _made(self) -> Iterator[np.ndarray]:
        chunks = self.chunks()
        for batch in blocks(len(chunks), thread_count()):
            yield from in_threads(self.make, chunks[batch])

    def chunks(self) -> list[slice]:
        """Return the ranges of walks that are made together."""
        most = max(1, min(_MAX_WALKS_PER_CHUNK, _MAX_NODES_PER_CHUNK // self.length))
        count = 2 * -(-len(self) // (2 * most))  # even and equal, to share out well
        size = -(-len(self) // max(count, 1))
        return blocks(len(self), max(size, min(most, _MIN_WALKS_PER_CHUNK)))

    def make(self, chunk: slice) -> np.ndarray:
        """Return the walks of one chunk."""
        starts = self.starts.take(np.arange(chunk.start, chunk.stop) % len(self.starts))
        rng = np.random.default_rng([self.seed, chunk.start])
        return self.walker.walk(starts, self.length, rng)

    def count(self, window: int, n_pairs: int, rng: np.random.Generator) -> Counts:
        """Read the walks once before training, as word2vec does for its vocabulary."""
        n_nodes = self.walker.graph.n_nodes
        visits, has_left, pairs = np.zeros(n_nodes, int), np.zeros(n_nodes, bool), []
        with progress("Walks", len(self), "walk") as bar:
            for walks in self:
                np.add.at(visits, walks[walks >= 0], 1)
                has_left[walks[walks[:, 1] >= 0, 0]] = True
                size = -(-n_pairs * len(walks) // len(self))
                pairs.append(_window_pairs(walks, window, size, rng))
                bar.update(len(walks))
        # More visits than starts means that some walk arrived at the node.
        return Counts(visits, has_left | (visits > self.n_walks), np.hstack(pairs))


def _window_pairs(
    walks: np.ndarray, window: int, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Return up to `size` (source, target) columns, drawn as skip-gram draws them."""
    reached = walks >= 0
    reached[:, 0] = False
    if not reached.any():
        return np.empty((2, 0), walks.dtype)
    later = rng.choice(np.flatnonzero(reached), size)
    # Each centre's window is shrunk at random, so near pairs are likelier.
    gaps = np.arange(1, min(window, walks.shape[1] - 1) + 1)
    odds = window + 1 - gaps
    gap = rng.choice(gaps, size, p=odds / odds.sum())
    ends = np.stack([later - gap, later])[:, gap <= later % walks.shape[1]]
    return rng.permuted(walks.ravel()[ends], axis=0)
