"""The walks of a fit, made chunk by chunk so that they are never all in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._utils.lazy import lazy
from .._utils.threads import blocks, in_threads, progress, thread_count
from .walker import Walker

# A chunk is large enough to hide the cost of a NumPy call, and fits in the cache.
_MAX_WALKS_PER_CHUNK, _MAX_NODES_PER_CHUNK = 2**14, 2**21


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

    @property
    def shape(self) -> tuple[int, int]:
        """The number of walks, and their length."""
        return self.n_walks * len(self.starts), self.length

    def __iter__(self) -> Iterator[np.ndarray]:
        """Yield the walks of each chunk. Each thread makes one chunk at a time."""
        chunks = self.chunks()
        for batch in blocks(len(chunks), thread_count()):
            yield from in_threads(self.make, chunks[batch])

    def chunks(self) -> list[slice]:
        """Return the ranges of walks that are made together."""
        size = min(_MAX_WALKS_PER_CHUNK, _MAX_NODES_PER_CHUNK // self.length)
        return blocks(self.shape[0], size)

    def make(self, chunk: slice) -> np.ndarray:
        """Return the walks of one chunk."""
        starts = self.starts.take(np.arange(chunk.start, chunk.stop) % len(self.starts))
        rng = np.random.default_rng([self.seed, chunk.start])
        return self.walker.walk(starts, self.length, rng)

    @lazy
    def visits(self) -> np.ndarray:
        """How often each node occurs in a walk that takes at least one step."""
        visits = np.zeros(self.walker.graph.n_nodes, int)
        with progress("Walks", self.shape[0], "walk") as bar:
            for walks in self:
                moved = walks[walks[:, 1] >= 0]
                np.add.at(visits, moved[moved >= 0], 1)
                bar.update(len(walks))
        return visits
