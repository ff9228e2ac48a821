"""node2vec's walks, exact for any p and q in memory linear in the edges.

Having come from t to v, a walk weighs the edge to x by 1/p if x is t ("back"), by 1 if
t has an edge to x ("triangle") and by 1/q otherwise ("outward"). Most steps are drawn
by rejection sampling. After many rejections all of a node's edges are weighed instead.
Rejections say nothing about where the walk would have gone, so the switch adds no bias.
"""

import numpy as np
from scipy import sparse

from .._utils.threads import spans
from ..graph import Graph
from ..linalg.csr import entry_rows, transitions
from .sampling import EdgeFinder, EdgeSampler, reverse_edges
from .walker import Walker

# Counted in proposals, these are the cost of a round itself and of weighing an edge.
_COST_OF_ROUND, _COST_OF_EDGE = 1000, 4
_EDGES_PER_BATCH = 2**20


class SecondOrderWalker(Walker):
    """Walks whose next step depends on the previous node too."""

    def __init__(self, graph: Graph, p: float, q: float) -> None:
        super().__init__(graph)
        self._finder = EdgeFinder(graph.adjacency)
        self._reverse = reverse_edges(graph.adjacency)
        # The biases are scaled so that the larger of triangle and outward is 1.
        biases = np.array([1 / p, 1, 1 / q]) / max(1, 1 / q)
        self._back, self._triangle, self._outward = biases
        # A proposed step is accepted if a random height, from 0 to a ceiling, is below
        # its bias. A ceiling as high as a large bias back would reject most of them. So
        # it is 1 plus that bias's excess times the chance of proposing the way back,
        # and a height above 1 means a step back, whatever was proposed.
        self._ceiling = None
        if self._back > 1:
            chances = transitions(graph.adjacency).data
            chance_back = np.where(self._reverse >= 0, chances[self._reverse], 0)
            self._ceiling = 1 + (self._back - 1) * chance_back

    def next_edges(
        self,
        before: np.ndarray,
        here: np.ndarray,
        edges: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        chosen = np.empty_like(edges)
        waiting, cost_so_far = np.arange(len(edges)), 0
        # Rejection sampling goes on until it has cost more than weighing would.
        while _COST_OF_EDGE * self._sampler.degrees.take(here).sum() > cost_so_far:
            # A round costs much the same for a few walks as for many, so each of a few
            # gets several proposals. Any accepted one is a fair draw.
            tries = np.arange(len(here)).repeat(1 + _COST_OF_ROUND // len(here))
            cost_so_far += len(tries) + _COST_OF_ROUND
            proposals, accepted = self._propose(
                before.take(tries), here.take(tries), edges.take(tries), rng
            )
            accepted = np.flatnonzero(accepted)
            drawn = np.full(len(here), -1)
            drawn[tries.take(accepted)] = proposals.take(accepted)
            chosen[waiting] = drawn
            rejected = np.flatnonzero(drawn < 0)
            waiting, edges = waiting.take(rejected), edges.take(rejected)
            before, here = before.take(rejected), here.take(rejected)
        for batch in spans(self._sampler.degrees.take(here) / _EDGES_PER_BATCH):
            chosen[waiting[batch]] = self._weigh_all(before[batch], here[batch], rng)
        return chosen

    def _propose(
        self,
        before: np.ndarray,
        here: np.ndarray,
        edges: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw edges by weight, and accept those whose bias exceeds a random height."""
        proposals = self._sampler.draw(here, rng.random(len(here)))
        heights = rng.random(len(here))
        if self._ceiling is not None:
            # A height within the layer above 1 means a step back.
            heights *= self._ceiling.take(edges)
            in_layer = np.flatnonzero(heights >= 1)
            proposals[in_layer] = self._reverse.take(edges.take(in_layer))
            heights[in_layer] = 0
        there = self._targets.take(proposals)
        # Below the smaller bias, it does not matter whether there is a triangle.
        accepted = heights < min(self._triangle, self._outward)
        if self._triangle != self._outward:
            unsure = np.flatnonzero(~accepted)
            triangle = self._finder.find(before.take(unsure), there.take(unsure)) >= 0
            accepted[unsure] = triangle if self._triangle > self._outward else ~triangle
        back = np.flatnonzero(there == before)
        accepted[back] = heights.take(back) < self._back
        return proposals, accepted

    def _weigh_all(
        self, before: np.ndarray, here: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw each next edge from a row that holds all the biased weights."""
        options: sparse.csr_array = self.graph.adjacency[here]
        previous = before[entry_rows(options)]
        triangle = self._finder.find(previous, options.indices) >= 0
        biases = np.where(triangle, self._triangle, self._outward)
        biases[options.indices == previous] = self._back
        options.data = options.data * biases
        drawn = EdgeSampler(options).draw(np.arange(len(here)), rng.random(len(here)))
        return self._sampler.starts[here] + drawn - options.indptr[:-1]


def node2vec_walker(graph: Graph, p: float, q: float) -> Walker:
    """Return node2vec's walker. At p = q = 1 that is the quicker first-order one."""
    return Walker(graph) if p == q == 1 else SecondOrderWalker(graph, p, q)
