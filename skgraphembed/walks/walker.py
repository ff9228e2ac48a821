"""First-order random walks, with many walks advancing together in NumPy."""

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from ..graph import Graph
from .sampling import EdgeSampler


class Walker:
    """Walks that follow each edge in proportion to its weight.

    Another kind of walk is a subclass that overrides `walk`, and `flows` if it does not
    cross the edges in proportion to their weights.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._targets = graph.adjacency.indices
        self._is_dead_end = np.diff(graph.adjacency.indptr) == 0
        self.has_dead_ends = bool(self._is_dead_end.any())
        self._reaches_dead_ends = bool(self._is_dead_end[self._targets].any())

    @lazy
    def _sampler(self) -> EdgeSampler:
        return EdgeSampler(self.graph.adjacency)

    def walk(
        self, starts: np.ndarray, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Return a walk of `length` nodes from each start, with -1 after a dead end."""
        walks = np.full((len(starts), length), -1, self._targets.dtype)
        walks[:, 0] = starts
        # `active` lists the walks that can go on, and `here` where each of them is.
        active = np.flatnonzero(~self._is_dead_end[starts])
        here = walks[active, 0]
        for position in range(1, length):
            if not len(here):
                break
            edges = self._sampler.draw(here, rng.random(len(here)))
            here = self._targets.take(edges)
            walks[:, position][active] = here
            if self._reaches_dead_ends:
                goes_on = ~self._is_dead_end.take(here)
                here, active = here[goes_on], active[goes_on]
        return walks

    def flows(self, seed: int) -> sparse.csr_array:
        """Return a symmetric matrix of how often walks cross each edge, up to scale."""
        return self.graph.to_undirected().adjacency
