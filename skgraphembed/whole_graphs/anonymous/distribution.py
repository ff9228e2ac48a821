"""The distribution of anonymous walks (Ivanov and Burnaev, 2018)."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ..._utils.estimator import with_parameters
from ..._utils.parameters import between, number
from ..base import GraphEmbedder, stack_rows
from .walks import WALK_LENGTH, WALKS_PER_CHUNK, AnonymousWalker, Kinds

#: So many walks are minutes of work for one graph.
_MAX_WALKS = 10**9


@with_parameters
class AnonymousWalkDistribution(GraphEmbedder):
    """The probability of each anonymous walk, in lexicographic order.

    An anonymous walk names its nodes in order of first appearance, so a→b→c→a is
    ``0-1-2-0``. Walks start at a uniformly random node and follow edges by weight,
    ignoring self-loops. A walk that meets a dead end is of no kind, so a row sums to
    the chance of meeting none. Rows are float64.

    A graph with fewer walks than `n_samples_` gets exact probabilities. Any other is
    sampled, and with probability 1 − δ its absolute errors add up to less than ε.

    Parameters
    ----------
    walk_length : int, default=7
        Nodes in each walk. Lengths 3 to 9 give 2, 5, 15, 52, 203, 877 and 4,140
        columns.
    epsilon : float, default=0.1
        The bound ε on a row's summed absolute error. Halving it quadruples the work.
    delta : float, default=0.05
        The chance δ that a row exceeds the bound.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Seeds the walks.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    n_samples_ : int
        Walks drawn from a graph that is sampled: ``⌈2/ε² · (ln(2^η − 2) − ln δ)⌉``,
        for η kinds of walk.

    References
    ----------
    Ivanov and Burnaev, "Anonymous Walk Embeddings", 2018.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import AnonymousWalkDistribution
    >>> model = AnonymousWalkDistribution(walk_length=4)
    >>> model.fit_transform([nx.cycle_graph(3), nx.cycle_graph(6)]).round(2).tolist()
    [[0.25, 0.25, 0.25, 0.25, 0.0], [0.25, 0.25, 0.0, 0.25, 0.25]]
    >>> model.get_feature_names_out().tolist()
    ['0-1-0-1', '0-1-0-2', '0-1-2-0', '0-1-2-1', '0-1-2-3']
    """

    walk_length: int = 7
    epsilon: float = 0.1
    delta: float = 0.05
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    _rules = {
        "walk_length": WALK_LENGTH,
        "epsilon": number(1e-15, 2),
        "delta": between(0, 1),
    }

    def _fit(self, samples: list, seed: int) -> None:
        n_kinds = len(Kinds(self.walk_length))
        self.n_samples_ = _sample_size(n_kinds, self.epsilon, self.delta)
        self._length, self._seed, self._width = self.walk_length, seed, n_kinds

    def _transform(self, samples: list) -> np.ndarray:
        kinds = Kinds(self._length)
        # All graphs share their random numbers, which usually make up one chunk.
        draw_numbers = lru_cache(1)(self._draw_numbers)

        def row_of(one: slice) -> np.ndarray:
            [graph] = samples[one]
            walker = AnonymousWalker(graph.adjacency, kinds)
            # The last place is for walks that are cut short.
            probabilities = np.zeros(len(kinds) + 1)
            n_walks = walker.count()
            if min(n_walks, self.n_samples_) > _MAX_WALKS:
                raise ValueError(
                    f"The graph at position {one.start} of X would take over "
                    f"{_MAX_WALKS:,} walks. Raise epsilon, or lower walk_length."
                )
            if n_walks < self.n_samples_:
                for found, chances in walker.enumerate():
                    np.add.at(probabilities, found, chances)
            else:
                for start in range(0, self.n_samples_, WALKS_PER_CHUNK):
                    found = walker.sample(draw_numbers(start))
                    np.add.at(probabilities, found, 1 / self.n_samples_)
            return probabilities[:-1]

        return stack_rows(row_of, len(samples), self._width, dtype=np.float64)

    def _draw_numbers(self, start: int) -> np.ndarray:
        """Return a column of random numbers for each walk of the chunk at `start`."""
        walks = np.arange(start, min(start + WALKS_PER_CHUNK, self.n_samples_))
        rng = np.random.default_rng([self._seed, start])
        numbers = rng.random((self._length, len(walks)))
        # Stratified starts remove noise; walks stay independent, as the bound needs.
        numbers[0] = (walks + numbers[0]) / self.n_samples_
        return numbers

    def _names(self) -> list[str]:
        walks = Kinds(self._length).walks - 1
        return ["-".join(map(str, walk)) for walk in walks.tolist()]


def _sample_size(n_kinds: int, epsilon: float, delta: float) -> int:
    """Return the bound of Ivanov and Burnaev, ⌈2/ε² · (ln(2^η − 2) − ln δ)⌉."""
    log_subsets = n_kinds * math.log(2) + math.log1p(-(2.0 ** (1 - n_kinds)))
    return math.ceil(2 / epsilon**2 * (log_subsets - math.log(delta)))
