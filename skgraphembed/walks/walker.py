"""First-order random walks, with many walks advancing together in NumPy."""

import numpy as np

from ..graph import Graph
from .sampling import EdgeSampler


class Walker:
    """Walks that follow each edge in proportion to its weight."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._sampler = EdgeSampler(graph.adjacency)
        self._targets = graph.adjacency.indices
        self._is_dead_end = self._sampler.degrees == 0
        self.has_dead_ends = bool(self._is_dead_end.any())

    def walk(
        self, starts: np.ndarray, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Return a walk of `length` nodes from each start, with -1 after a dead end."""
        walks = np.full((len(starts), length), -1, self._targets.dtype)
        walks[:, 0] = starts
        # `active` lists the walks that can go on, and `here` where each of them is.
        active = np.flatnonzero(~self._is_dead_end[starts])
        here = starts[active]
        edges = self._sampler.draw(here, rng.random(len(here)))
        for position in range(1, length):
            before, here = here, self._targets.take(edges)
            walks[:, position][active] = here
            if self.has_dead_ends:
                goes_on = np.flatnonzero(~self._is_dead_end.take(here))
                active, edges = active.take(goes_on), edges.take(goes_on)
                before, here = before.take(goes_on), here.take(goes_on)
            if position == length - 1 or not len(active):
                break
            edges = self.next_edges(before, here, edges, rng)
        return walks

    def next_edges(
        self,
        before: np.ndarray,
        here: np.ndarray,
        edges: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Choose how walks go on that have taken `edges`, from `before` to `here`."""
        return self._sampler.draw(here, rng.random(len(here)))
