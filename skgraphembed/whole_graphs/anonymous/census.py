"""The probability of each anonymous walk: listed where that is cheap, else sampled."""

import math
from collections.abc import Iterator

import numpy as np

from ..._utils.threads import blocks
from .walker import WALKS_PER_CHUNK, AnonymousWalker, Kinds


def sample_size(n_kinds: int, epsilon: float, delta: float) -> int:
    """Return the bound of Ivanov and Burnaev, ⌈2/ε² · (ln(2^η − 2) − ln δ)⌉."""
    log_subsets = n_kinds * math.log(2) + math.log1p(-(2.0 ** (1 - n_kinds)))
    return math.ceil(2 / epsilon**2 * (log_subsets - math.log(delta)))


class Census:
    """Measures the distribution of each graph, from the same random numbers."""

    def __init__(self, kinds: Kinds, n_samples: int, seed: int) -> None:
        self._kinds, self._n_samples, self._seed = kinds, n_samples, seed
        # Usually the only chunk, and drawing it costs as much as walking it.
        self._first = self._numbers(slice(0, min(n_samples, WALKS_PER_CHUNK)))

    def _numbers(self, chunk: slice) -> np.ndarray:
        rng = np.random.default_rng([self._seed, chunk.start])
        numbers = rng.random((self._kinds.length, chunk.stop - chunk.start))
        # Evenly spread starts remove noise; walks stay independent, as the bound needs.
        numbers[0] += np.arange(chunk.start, chunk.stop)
        numbers[0] /= self._n_samples
        return numbers

    def _sample(self, walker: AnonymousWalker) -> Iterator[tuple[np.ndarray, float]]:
        for chunk in blocks(self._n_samples, WALKS_PER_CHUNK):
            numbers = self._numbers(chunk) if chunk.start else self._first
            yield walker.sample(numbers), 1 / self._n_samples

    def distribution(self, walker: AnonymousWalker) -> np.ndarray:
        """Return the chance of each kind. A walk that is cut short is of no kind."""
        chances = np.zeros(len(self._kinds) + 1)
        if walker.has_edges:
            exact = walker.count() < self._n_samples
            for kinds, weights in walker.enumerate() if exact else self._sample(walker):
                np.add.at(chances, kinds, weights)
        return chances[:-1]
