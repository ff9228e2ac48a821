"""The distribution of anonymous walks (Ivanov and Burnaev, 2018)."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._utils.estimator import with_parameters
from ..._utils.parameters import between, number
from ..._utils.threads import blocks
from ...graph import Graph
from ..base import GraphEmbedder, stack_rows
from ..inputs import read_each
from .walks import WALK_LENGTH, WALKS_PER_CHUNK, AnonymousWalker, Kinds, require_kinds

_MAX_WALKS = 10**9  # minutes of work for one graph
_BYTES_PER_KIND = 200  # its place in the tree of kinds, and its name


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
        n_kinds = require_kinds(self.walk_length, _BYTES_PER_KIND + 8 * len(samples))
        self.n_samples_ = _sample_size(n_kinds, self.epsilon, self.delta)
        self._length, self._seed, self._width = self.walk_length, seed, n_kinds

    def _transform(self, samples: list) -> np.ndarray:
        kinds = Kinds(self._length)
        counter = _WalkCounter(kinds, self.n_samples_, self._seed)

        def check_work(graph: Graph) -> None:
            if AnonymousWalker(graph.adjacency, kinds).count() > _MAX_WALKS:
                raise ValueError(
                    f"Listing or sampling its walks would take over {_MAX_WALKS:,} "
                    "of them. Raise epsilon, or lower walk_length."
                )

        def row_of(one: slice) -> np.ndarray:
            [graph] = samples[one]
            return counter.distribution(AnonymousWalker(graph.adjacency, kinds))

        if self.n_samples_ > _MAX_WALKS:
            read_each(check_work, samples)
        return stack_rows(row_of, len(samples), self._width, dtype=np.float64)

    def _names(self) -> list[str]:
        walks = Kinds(self._length).walks - 1
        return ["-".join(map(str, walk)) for walk in walks.tolist()]


def _sample_size(n_kinds: int, epsilon: float, delta: float) -> int:
    """Return the bound of Ivanov and Burnaev, ⌈2/ε² · (ln(2^η − 2) − ln δ)⌉."""
    log_subsets = n_kinds * math.log(2) + math.log1p(-(2.0 ** (1 - n_kinds)))
    return math.ceil(2 / epsilon**2 * (log_subsets - math.log(delta)))


class _WalkCounter:
    """Lists a small graph's walks, and samples others with shared random numbers."""

    def __init__(self, kinds: Kinds, n_samples: int, seed: int) -> None:
        self._kinds, self._n_samples, self._seed = kinds, n_samples, seed
        # Usually the only chunk, and drawing it costs as much as walking it.
        self._first = self._numbers(slice(0, min(n_samples, WALKS_PER_CHUNK)))

    def _numbers(self, chunk: slice) -> np.ndarray:
        rng = np.random.default_rng([self._seed, chunk.start])
        numbers = rng.random((self._kinds.length, chunk.stop - chunk.start))
        # Stratified starts remove noise; walks stay independent, as the bound needs.
        numbers[0] += np.arange(chunk.start, chunk.stop)
        numbers[0] /= self._n_samples
        return numbers

    def _sample(self, walker: AnonymousWalker) -> Iterator[tuple[np.ndarray, float]]:
        for chunk in blocks(self._n_samples, WALKS_PER_CHUNK):
            numbers = self._numbers(chunk) if chunk.start else self._first
            yield walker.sample(numbers), 1 / self._n_samples

    def distribution(self, walker: AnonymousWalker) -> np.ndarray:
        """Return the chance of each kind. A walk that is cut short is of no kind."""
        probabilities = np.zeros(len(self._kinds) + 1)
        if walker.has_edges:
            exact = walker.count() < self._n_samples
            for kinds, weights in walker.enumerate() if exact else self._sample(walker):
                np.add.at(probabilities, kinds, weights)
        return probabilities[:-1]
