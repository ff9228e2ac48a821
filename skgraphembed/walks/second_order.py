"""node2vec's walks, exact for any p and q in memory linear in the edges.

Having come from t to v, a walk weighs the edge to x by 1/p if x is t ("back"), by 1 if
t has an edge to x ("triangle") and by 1/q otherwise ("outward"). Most steps are drawn
by rejection sampling. After many rejections the exact odds are worked out instead.
Rejections say nothing about where the walk would have gone, so the switch adds no bias.
"""

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from ..graph import Graph
from .flows import node2vec_flows
from .sampling import EdgeFinder, EdgeSampler, ranges, reverse_edges
from .walker import Walker

# When rejection sampling gives way to exact draws. Tuned for speed on BlogCatalog.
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
        walks = np.full((len(starts), length), -1, self._heads.dtype)
        walks[:, 0] = starts
        active = np.flatnonzero(~self._dead_end[starts])
        before = walks[active, 0]
        edge = self._sampler.draw(before, rng.random(len(before)))
        here = self._heads.take(edge)
        # Each walk has its own cursor into `flat`, so none waits for another.
        flat = walks.ravel()
        cursor: np.ndarray = active * length + 1
        last: np.ndarray = cursor + length - 2
        flat[cursor] = here
        rejections: np.ndarray = np.zeros(len(active), np.int32)
        rounds = 0
        while True:
            going = cursor < last
            if self._reaches_dead_ends:
                going &= ~self._dead_end.take(here)
            if not going.all():
                keep = np.flatnonzero(going)
                before, here, edge, cursor, last, rejections = (
                    state.take(keep)
                    for state in (before, here, edge, cursor, last, rejections)
                )
            if not len(here):
                return walks
            proposal, accepted = self._step.attempt(before, here, edge, rng)
            rounds += 1
            if rounds % _ROUNDS_BETWEEN_EXACT_DRAWS == 0:
                stuck = self._step.stuck(before, here, rejections * ~accepted)
                if len(stuck):
                    proposal[stuck] = self._step.exact(edge[stuck], before[stuck], rng)
                    accepted[stuck] = True
            # Arithmetic selects faster than np.where does on an unpredictable mask.
            before += (here - before) * accepted
            edge += (proposal - edge) * accepted
            rejections = (rejections + 1) * ~accepted
            here = self._heads.take(edge)
            cursor += accepted
            flat[cursor] = here

    def flows(self, seed: int) -> sparse.csr_array:
        return node2vec_flows(super().flows(seed), self.p, self.q, seed)


class SecondOrderStep:
    """Chooses the next edge of walks that have just taken `edge`."""

    def __init__(
        self, adjacency: sparse.csr_array, sampler: EdgeSampler, p: float, q: float
    ) -> None:
        self._heads, self._sampler = adjacency.indices, sampler
        self._finder = EdgeFinder(adjacency)
        self._reverse = reverse_edges(adjacency)
        # Scaled so that the likelier of triangle and outward is always accepted.
        biases = np.array([1 / p, 1, 1 / q]) / max(1, 1 / q)
        self._back, self._triangle, self._outward = biases
        self._ceiling = None
        if self._back > 1:
            # The back edge's bias beyond 1 is sampled apart, as an extra height above
            # the other edges. A small p then causes no rejections.
            exists = self._reverse >= 0
            mass = sampler.mass(self._reverse * exists, exists.astype(np.intp))
            share = mass / np.maximum(sampler.degrees, 1).take(self._heads)
            self._ceiling = 1 + (self._back - 1) * share

    def attempt(
        self,
        before: np.ndarray,
        here: np.ndarray,
        edge: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a proposed edge for each walk, and whether it is accepted."""
        proposal = self._sampler.draw(here, rng.random(len(here)))
        height = rng.random(len(here))
        if self._ceiling is not None:
            height *= self._ceiling.take(edge)
            excess = np.flatnonzero(height >= 1)
            proposal[excess] = self._reverse.take(edge.take(excess))
            height[excess] = 0
        there = self._heads.take(proposal)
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
        arrivals, first, which = np.unique(edge, return_index=True, return_inverse=True)
        before, here = before[first], self._heads[arrivals]
        batch = np.cumsum(self._smaller_degree(before, here)) // _ENTRIES_PER_BATCH
        chosen = np.empty_like(edge)
        for number in np.unique(batch):
            part = np.flatnonzero(batch == number)
            starts, counts, law = self._runs(arrivals[part], before[part], here[part])
            walks = np.flatnonzero(batch[which] == number)
            uniform = rng.random((2, len(walks)))
            run = EdgeSampler(law).draw(which[walks] - part[0], uniform[0])
            chosen[walks] = self._sampler.draw_between(
                starts[run], counts[run], uniform[1]
            )
        return chosen

    def _runs(
        self, arrivals: np.ndarray, before: np.ndarray, here: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        """Cut each row `here` into runs of consecutive edges that share a bias.

        Returns their starts, their lengths, and their weights in a row per arrival.
        """
        sampler, n_slots = self._sampler, len(self._heads) + 1
        owner, special = self._triangle_edges(before, here)
        owners, back = np.arange(len(here)), self._reverse[arrivals]
        row_starts = sampler.starts[here]
        # Each triangle or back edge is a run; the outward runs are what lies between.
        owner = np.concatenate([owner, owners[back >= 0]])
        keys = owner * n_slots + np.concatenate([special, back[back >= 0]])
        row_ends = owners * n_slots + row_starts + sampler.degrees[here]
        cuts = np.sort(
            np.concatenate([keys, keys + 1, owners * n_slots + row_starts, row_ends])
        )
        owner, starts = np.divmod(cuts, n_slots)
        real = np.flatnonzero((np.diff(cuts) > 0) & (np.diff(owner) == 0))
        owner, starts, counts = owner[real], starts[real], np.diff(cuts)[real]
        bias = np.full(len(real), self._outward)
        bias[np.searchsorted(cuts[real], keys)] = self._triangle
        bias[starts == back[owner]] = self._back
        pointers = np.searchsorted(owner, np.arange(len(here) + 1))
        weights = bias * sampler.mass(starts, counts)
        law = sparse.csr_array((weights, starts, pointers), (len(here), n_slots))
        return starts, counts, law

    def _triangle_edges(
        self, before: np.ndarray, here: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's number and the edges from `here` to shared neighbours."""
        degrees = self._sampler.degrees
        scan_here = degrees[here] <= degrees[before]
        scanned = np.where(scan_here, here, before)
        other = np.where(scan_here, before, here)
        owner = np.repeat(np.arange(len(here)), degrees[scanned])
        edges = ranges(self._sampler.starts[scanned], degrees[scanned])
        closing = self._finder.find(other[owner], self._heads[edges])
        shared = closing >= 0
        return owner[shared], np.where(scan_here[owner], edges, closing)[shared]
