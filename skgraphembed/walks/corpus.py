"""Random walks, with all the walkers of a chunk advancing together."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from .._utils.threads import blocks, in_threads, thread_count
from .sampling import EdgeSampler
from .second_order import SecondOrderStep

_WALKERS_PER_CHUNK = 2**14
_NODES_PER_CHUNK = 2**21
_ROUNDS_BETWEEN_RESCUES = 4
_TRIAL_WALKS = 500


class Walker:
    """Makes first-order walks, or node2vec's second-order walks if p or q is not 1."""

    def __init__(self, adjacency: sparse.csr_array, p: float = 1, q: float = 1) -> None:
        self.n_nodes = adjacency.shape[0]
        self._heads = adjacency.indices
        self._sampler = EdgeSampler(adjacency)
        self._dead_end = self._sampler.degrees == 0
        self._may_strand = bool(self._dead_end[self._heads].any())
        self._step = None
        if not p == q == 1:
            self._step = SecondOrderStep(adjacency, self._sampler, p, q)

    def walk(
        self, starts: np.ndarray, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Return a walk of `length` rows from each start, with -1 after a dead end."""
        walks = np.full((len(starts), length), -1, dtype=self._heads.dtype)
        walks[:, 0] = starts
        walkers = np.flatnonzero(~self._dead_end[starts])
        if self._step is None or length <= 2:
            self._first_order(walks, walkers, rng)
        else:
            self._second_order(self._step, walks, walkers, rng)
        return walks

    def mean_length(self, length: int, rng: np.random.Generator) -> float:
        """Estimate the nodes in a walk, which dead ends may cut short."""
        if not self._dead_end.any():
            return length
        walks = self.walk(rng.integers(self.n_nodes, size=_TRIAL_WALKS), length, rng)
        return np.count_nonzero(walks >= 0) / _TRIAL_WALKS

    def _first_order(
        self, walks: np.ndarray, walkers: np.ndarray, rng: np.random.Generator
    ) -> None:
        here = walks[walkers, 0]
        for position in range(1, walks.shape[1]):
            here = self._heads.take(self._sampler.draw(here, rng.random(len(here))))
            walks[:, position][walkers] = here
            if self._may_strand:
                going = ~self._dead_end.take(here)
                here, walkers = here[going], walkers[going]
                if not len(here):
                    return

    def _second_order(
        self,
        step: SecondOrderStep,
        walks: np.ndarray,
        walkers: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        # Each walker keeps its own cursor, so none waits for another's rejections.
        flat, length = walks.ravel(), walks.shape[1]
        before = walks[walkers, 0]
        edge = self._sampler.draw(before, rng.random(len(before)))
        here = self._heads.take(edge)
        cursor, last = walkers * length + 1, (walkers + 1) * length - 1
        failures = np.zeros(len(walkers), np.int32)
        flat[cursor] = here
        rounds = 0
        while True:
            going = cursor < last
            if self._may_strand:
                going &= ~self._dead_end.take(here)
            if not going.all():
                keep = np.flatnonzero(going)
                before, here, edge, cursor, last, failures = (
                    state.take(keep)
                    for state in (before, here, edge, cursor, last, failures)
                )
            if not len(here):
                return
            proposal, accepted = step.attempt(before, here, edge, rng)
            rounds += 1
            if rounds % _ROUNDS_BETWEEN_RESCUES == 0:
                stuck = step.stuck(before, here, failures * ~accepted)
                if len(stuck):
                    proposal[stuck] = step.exact(edge[stuck], before[stuck], rng)
                    accepted[stuck] = True
            # Arithmetic selects faster than np.where does on an unpredictable mask.
            before += (here - before) * accepted
            edge += (proposal - edge) * accepted
            failures = (failures + 1) * ~accepted
            here = self._heads.take(edge)
            cursor += accepted
            flat[cursor] = here


def chunks_of(n_walks: int, length: int) -> list[slice]:
    """Return the ranges of walks that are made together."""
    most = max(1, min(_WALKERS_PER_CHUNK, _NODES_PER_CHUNK // length))
    count = 2 * -(-n_walks // (2 * most))  # even and equal, to share out well
    return blocks(n_walks, max(min(most, 2048), -(-n_walks // max(count, 1))))


@dataclass(frozen=True)
class Corpus:
    """`n_walks` walks from every node, made chunk by chunk whenever they are read.

    Each chunk has its own random stream, so any thread or machine can make it.
    """

    walker: Walker
    n_walks: int
    length: int
    seed: int
    shuffled: bool = True

    def __len__(self) -> int:
        return self.n_walks * self.walker.n_nodes

    def make(self, chunk: slice) -> np.ndarray:
        """Return the walks of one chunk."""
        starts = np.arange(chunk.start, chunk.stop) % self.walker.n_nodes
        if self.shuffled:
            starts = self._order.take(starts)
        rng = np.random.default_rng([self.seed, chunk.start])
        return self.walker.walk(starts, self.length, rng)

    @lazy
    def _order(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 0, 1]).permutation(self.walker.n_nodes)

    def __iter__(self) -> Iterator[np.ndarray]:
        chunks = chunks_of(len(self), self.length)
        for batch in blocks(len(chunks), thread_count()):
            yield from in_threads(self.make, chunks[batch])
