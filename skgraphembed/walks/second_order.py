"""node2vec's biased step, exact for any p and q in memory linear in the edges.

Having come from t to v, a walker weighs the edge to x by 1/p if x is t ("back"), by 1
if t has an edge to x ("level") and by 1/q otherwise ("outward"). Most steps are drawn
by rejection. A walker that keeps failing works out the exact odds; its failures say
nothing about where it would have gone, so the switch adds no bias.
"""

import numpy as np
from scipy import sparse

from ..linalg.csr import with_entries
from .sampling import EdgeFinder, EdgeSampler, ranges

_MIN_PATIENCE, _MAX_PATIENCE = 3, 48
_ENTRIES_PER_BATCH = 2**20


class SecondOrderStep:
    """Chooses the next edge of walkers that have just taken `edge`."""

    def __init__(
        self, adjacency: sparse.csr_array, sampler: EdgeSampler, p: float, q: float
    ) -> None:
        self._heads, self._sampler = adjacency.indices, sampler
        self._finder = EdgeFinder(adjacency)
        self._reverse = _reverse_edges(adjacency)
        # Scaled so that the likelier of level and outward is always accepted.
        self._back, self._level, self._outward = np.array([1 / p, 1, 1 / q]) / max(
            1, 1 / q
        )
        self._ceiling = None
        if self._back > 1:
            # The back edge's excess is a region of its own, so a small p is free.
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
        """Return a proposed edge for each walker, and whether it is accepted."""
        proposal = self._sampler.draw(here, rng.random(len(here)))
        height = rng.random(len(here))
        if self._ceiling is not None:
            height *= self._ceiling.take(edge)
            excess = np.flatnonzero(height >= 1)
            proposal[excess] = self._reverse.take(edge.take(excess))
            height[excess] = 0
        there = self._heads.take(proposal)
        accepted = height < min(self._level, self._outward)
        if self._level != self._outward:
            unsure = np.flatnonzero(~accepted)
            level = self._finder.find(before.take(unsure), there.take(unsure)) >= 0
            accepted[unsure] = level if self._level > self._outward else ~level
        back = np.flatnonzero(there == before)
        accepted[back] = height.take(back) < self._back
        return proposal, accepted

    def stuck(
        self, before: np.ndarray, here: np.ndarray, failures: np.ndarray
    ) -> np.ndarray:
        """Return the walkers whose failures have cost as much as `exact` would."""
        failing = np.flatnonzero(failures >= _MIN_PATIENCE)
        cost = self._smaller_degree(before.take(failing), here.take(failing))
        patience = np.minimum(cost + _MIN_PATIENCE - 1, _MAX_PATIENCE)
        return failing[failures.take(failing) >= patience]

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
            walkers = np.flatnonzero(batch[which] == number)
            uniform = rng.random((2, len(walkers)))
            run = EdgeSampler(law).draw(which[walkers] - part[0], uniform[0])
            chosen[walkers] = self._sampler.draw_between(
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
        owner, special = self._level_edges(before, here)
        owners, back = np.arange(len(here)), self._reverse[arrivals]
        row_starts = sampler.starts[here]
        # Each level or back edge is a run; the outward runs are what lies between.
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
        bias[np.searchsorted(cuts[real], keys)] = self._level
        bias[starts == back[owner]] = self._back
        pointers = np.searchsorted(owner, np.arange(len(here) + 1))
        weights = bias * sampler.mass(starts, counts)
        law = sparse.csr_array((weights, starts, pointers), (len(here), n_slots))
        return starts, counts, law

    def _level_edges(
        self, before: np.ndarray, here: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's number and the edges from `here` to shared neighbours."""
        degrees = self._sampler.degrees
        scan_here = degrees[here] <= degrees[before]
        scanned = np.where(scan_here, here, before)
        other = np.where(scan_here, before, here)
        owner = np.repeat(np.arange(len(here)), degrees[scanned])
        edges = ranges(self._sampler.starts[scanned], degrees[scanned])
        twins = self._finder.find(other[owner], self._heads[edges])
        shared = twins >= 0
        return owner[shared], np.where(scan_here[owner], edges, twins)[shared]


def _reverse_edges(adjacency: sparse.csr_array) -> np.ndarray:
    """Return the position of v→u for each edge u→v, or -1."""
    dtype = adjacency.indices.dtype
    ones = with_entries(adjacency, np.ones(adjacency.nnz, dtype))
    numbers = with_entries(adjacency, np.arange(1, adjacency.nnz + 1, dtype=dtype))
    return (ones + ones.multiply(numbers.T.tocsr())).data - 2
