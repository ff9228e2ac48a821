"""node2vec's walks, exact for any p and q in memory linear in the edges.

Having come from t to v, a walk weighs the edge to x by 1/p if x is t ("back"), by 1 if
t has an edge to x ("triangle") and by 1/q otherwise ("outward"). Most steps are drawn
by rejection sampling. After many rejections the exact odds are worked out instead.
Rejections say nothing about where the walk would have gone, so the switch adds no bias.
"""

from itertools import count

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from .._utils.pairs import pair_keys
from .._utils.threads import spans
from ..graph import Graph
from .flows import node2vec_flows
from .sampling import EdgeFinder, EdgeSampler, ranges, reverse_edges
from .walker import Walker

# These say when rejection sampling gives way to exact draws, and are tuned for speed.
_MIN_REJECTIONS, _MAX_REJECTIONS = 3, 48
_ROUNDS_BETWEEN_EXACT_DRAWS = 4
_ENTRIES_PER_BATCH = 2**20


class SecondOrderWalker(Walker):
    """node2vec's walks, whose next step depends on the previous node too."""

    def __init__(self, graph: Graph, p: float, q: float) -> None:
        super().__init__(graph)
        self.p, self.q = p, q

    @lazy
    def _step(self) -> "SecondOrderStep":
        return SecondOrderStep(self.graph.adjacency, self._sampler, self.p, self.q)

    def walk(
        self, starts: np.ndarray, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        if self.p == self.q == 1 or length <= 2:
            return super().walk(starts, length, rng)
        walks = np.full((len(starts), length), -1, self._targets.dtype)
        walks[:, 0] = starts
        # A walk's state is the edge that it has just taken, from `before` to `here`.
        active = np.flatnonzero(~self._is_dead_end[starts])
        before = walks[active, 0]
        edge = self._sampler.draw(before, rng.random(len(before)))
        here = self._targets.take(edge)
        # In each round every walk proposes a step, and only the accepted ones advance.
        # So each has its own cursor into the cells of `walks`, and none has to wait.
        cells = walks.ravel()
        cursor: np.ndarray = active * length + 1
        last_cell: np.ndarray = cursor + length - 2
        cells[cursor] = here
        rejections: np.ndarray = np.zeros(len(active), np.int32)
        for n_rounds in count(1):
            goes_on = cursor < last_cell
            if self._reaches_dead_ends:
                goes_on &= ~self._is_dead_end.take(here)
            if not goes_on.all():
                active = np.flatnonzero(goes_on)
                before, here, edge, cursor, last_cell, rejections = (
                    state.take(active)
                    for state in (before, here, edge, cursor, last_cell, rejections)
                )
            if not len(here):
                break
            proposal, accepted = self._step.attempt(before, here, edge, rng)
            if n_rounds % _ROUNDS_BETWEEN_EXACT_DRAWS == 0:
                stuck = self._step.stuck(before, here, rejections * ~accepted)
                if len(stuck):
                    proposal[stuck] = self._step.exact(edge[stuck], before[stuck], rng)
                    accepted[stuck] = True
            # These are `np.where(accepted, new, old)`, which is slow on a random mask.
            before += (here - before) * accepted
            edge += (proposal - edge) * accepted
            rejections = (rejections + 1) * ~accepted
            here = self._targets.take(edge)
            cursor += accepted
            cells[cursor] = here
        return walks

    def flows(self, seed: int) -> sparse.csr_array:
        return node2vec_flows(super().flows(seed), self.p, self.q, seed)


class SecondOrderStep:
    """Chooses the next edge of walks that have just taken `edge`."""

    def __init__(
        self, adjacency: sparse.csr_array, sampler: EdgeSampler, p: float, q: float
    ) -> None:
        self._targets, self._sampler = adjacency.indices, sampler
        self._finder = EdgeFinder(adjacency)
        self._reverse = reverse_edges(adjacency)
        # The biases are scaled so that the larger of triangle and outward is 1.
        biases = np.array([1 / p, 1, 1 / q]) / max(1, 1 / q)
        self._back, self._triangle, self._outward = biases
        self._ceiling = None
        if self._back > 1:
            # Under one ceiling as high as the back edge's bias, most proposals would be
            # rejected. So its excess over 1 is spread as a thin layer above all the
            # edges of the row, and a height within that layer means a step back.
            has_reverse = self._reverse >= 0
            mass = sampler.mass(
                self._reverse * has_reverse, has_reverse.astype(np.intp)
            )
            chance_back = mass / np.maximum(sampler.degrees, 1).take(self._targets)
            self._ceiling = 1 + (self._back - 1) * chance_back

    def attempt(
        self,
        before: np.ndarray,
        here: np.ndarray,
        edge: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a proposed edge for each walk, and whether it is accepted.

        An edge is proposed by its weight, and accepted if a random height is below its
        bias.
        """
        proposal = self._sampler.draw(here, rng.random(len(here)))
        height = rng.random(len(here))
        if self._ceiling is not None:
            height *= self._ceiling.take(edge)
            excess = np.flatnonzero(height >= 1)
            proposal[excess] = self._reverse.take(edge.take(excess))
            height[excess] = 0
        there = self._targets.take(proposal)
        # Below the smaller bias, it does not matter whether there is a triangle.
        accepted = height < min(self._triangle, self._outward)
        if self._triangle != self._outward:
            unsure = np.flatnonzero(~accepted)
            triangle = self._finder.find(before.take(unsure), there.take(unsure)) >= 0
            accepted[unsure] = triangle if self._triangle > self._outward else ~triangle
        back = np.flatnonzero(there == before)
        accepted[back] = height.take(back) < self._back
        return proposal, accepted

    def stuck(
        self, before: np.ndarray, here: np.ndarray, rejections: np.ndarray
    ) -> np.ndarray:
        """Return the walks whose rejections have cost as much as `exact` would."""
        rejected = np.flatnonzero(rejections >= _MIN_REJECTIONS)
        cost = self._smaller_degree(before.take(rejected), here.take(rejected))
        limit = np.minimum(cost + _MIN_REJECTIONS - 1, _MAX_REJECTIONS)
        return rejected[rejections.take(rejected) >= limit]

    def _smaller_degree(self, before: np.ndarray, here: np.ndarray) -> np.ndarray:
        degrees = self._sampler.degrees
        return np.minimum(degrees.take(before), degrees.take(here))

    def exact(
        self, edge: np.ndarray, before: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw each next edge from its law, at the cost of the smaller degree."""
        # Walks that arrived by the same edge share one law.
        arrivals, first, arrival_of_walk = np.unique(
            edge, return_index=True, return_inverse=True
        )
        before, here = before[first], self._targets[arrivals]
        chosen = np.empty_like(edge)
        for batch in spans(self._smaller_degree(before, here) / _ENTRIES_PER_BATCH):
            starts, counts, law = self._runs(
                arrivals[batch], before[batch], here[batch]
            )
            in_batch = (batch.start <= arrival_of_walk) & (arrival_of_walk < batch.stop)
            walks = np.flatnonzero(in_batch)
            # Each walk draws a run by its biased weight, and then an edge of that run.
            rows = arrival_of_walk[walks] - batch.start
            run = EdgeSampler(law).draw(rows, rng.random(len(walks)))
            chosen[walks] = self._sampler.draw_between(
                starts[run], counts[run], rng.random(len(walks))
            )
        return chosen

    def _runs(
        self, arrivals: np.ndarray, before: np.ndarray, here: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        """Cut each row `here` into runs of consecutive edges that share a bias.

        Each triangle or back edge is a run, and the outward runs are what lies between.
        Returns their starts, their lengths, and their weights in a row per arrival.
        """
        sampler, back = self._sampler, self._reverse[arrivals]
        # A cut is the pair of an arrival's number and a position among the edges.
        numbers, n_positions = np.arange(len(here)), len(self._targets) + 1
        triangles = pair_keys(*self._triangle_edges(before, here), n_positions)
        backs = pair_keys(numbers, back, n_positions)[back >= 0]
        row_starts = pair_keys(numbers, sampler.starts[here], n_positions)
        row_ends = row_starts + sampler.degrees[here]
        cuts = [triangles, triangles + 1, backs, backs + 1, row_starts, row_ends]
        keys = np.sort(np.concatenate(cuts))

        # A run lies between two different cuts of the same arrival.
        owners, starts = np.divmod(keys, n_positions)
        counts = np.diff(keys)
        runs = np.flatnonzero((counts > 0) & (np.diff(owners) == 0))
        keys, owners, starts, counts = (x[runs] for x in (keys, owners, starts, counts))

        biases = np.full(len(runs), self._outward)
        biases[np.searchsorted(keys, triangles)] = self._triangle
        biases[np.searchsorted(keys, backs)] = self._back
        weights = biases * sampler.mass(starts, counts)
        indptr = np.searchsorted(owners, np.arange(len(here) + 1))
        law = sparse.csr_array((weights, starts, indptr), (len(here), n_positions))
        return starts, counts, law

    def _triangle_edges(
        self, before: np.ndarray, here: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's number and the edges from `here` to shared neighbours."""
        degrees = self._sampler.degrees
        # Each neighbour of the end with fewer edges is looked up at the other end.
        scan_here = degrees[here] <= degrees[before]
        scanned = np.where(scan_here, here, before)
        other = np.where(scan_here, before, here)
        owner = np.repeat(np.arange(len(here)), degrees[scanned])
        edges = ranges(self._sampler.starts[scanned], degrees[scanned])
        closing = self._finder.find(other[owner], self._targets[edges])
        shared = closing >= 0
        return owner[shared], np.where(scan_here[owner], edges, closing)[shared]
