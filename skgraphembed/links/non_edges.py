"""Match hidden edges with non-edges that only the graph's structure tells apart."""

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from .._utils.threads import blocks
from ..graph import Graph
from ..linalg.top_k import sparse_top_k
from .overlap import unweighted

#: After so many failed draws, a non-edge is left to the next, less exacting method.
_TRIES = 24
#: Paths of two steps, and of three, go on to so many neighbours, lest hubs be slow.
_BRANCHES = {2: 256, 3: 40}
_ROWS_PER_BLOCK = 128


class NonEdges:
    """A non-edge for each hidden edge, between the same two sides.

    `pairs` starts as the hidden edges, which are `pending` until they are replaced.
    `edges` are all the pairs that must not be drawn, and `train` gives the nodes.
    """

    def __init__(
        self,
        train: Graph,
        sides: np.ndarray,
        edges: np.ndarray,
        hidden: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self.pairs = hidden.astype(np.int64)
        self.pending = np.ones(hidden.shape[1], bool)
        self._n_nodes, self._sides, self._rng = len(train), sides, rng
        self._train = train
        self._taken = self._keys(edges)
        # A lone node is at no hidden edge, so it would give a non-edge away.
        linked = np.flatnonzero(train.linked())
        self._members = linked[np.argsort(self._sides[linked], kind="stable")]
        self._sizes = np.bincount(self._sides[linked])
        self._starts = np.cumsum(self._sizes) - self._sizes
        # The end on the smaller side moves: a user stays, and gets another item.
        sizes = self._sizes[self._sides[hidden]] + rng.random(hidden.shape)
        self._moving = sizes.argmin(axis=0)

    def draw_near(self) -> None:
        """Keep one end, and take another node that is as near to it, or as far."""
        links = unweighted(self._train)
        one_side = np.equal(*self._sides[self.pairs])
        for n_steps, chosen in [(2, one_side), (3, ~one_side)]:
            at_random = self._rng.random(links.nnz)
            step = sparse_top_k(links, _BRANCHES[n_steps], by=at_random)
            places = np.flatnonzero(chosen)
            places = places[np.argsort(self._ends(places)[0], kind="stable")]
            tries = np.empty((_TRIES, len(places)), int)
            for part in blocks(len(places), _ROWS_PER_BLOCK):
                tries[:, part] = self._as_near(places[part], step, n_steps)
            for others in tries:
                fits = (others >= 0) & self.pending[places]
                self._offer(places[fits], others[fits])

    def _as_near(
        self, places: np.ndarray, step: sparse.csr_array, n_steps: int
    ) -> np.ndarray:
        """Return several tries for each moving end, with -1 for one that failed."""
        staying, moving = self._ends(places)
        sources, rows = np.unique(staying, return_inverse=True)
        near = step[sources]
        for _ in range(n_steps - 1):
            near = near @ step
        near.sort_indices()
        # A far end is replaced by any node of its side, and a near one by a near node.
        tries = self._random_like(np.tile(moving, (_TRIES, 1)))
        is_near = near[rows, moving] > 0
        starts, stops = near.indptr[rows[is_near]], near.indptr[rows[is_near] + 1]
        entries = self._rng.integers(starts, stops, (_TRIES, len(starts)))
        tries[:, is_near] = near.indices[entries]
        found_near = near[np.tile(rows, _TRIES), tries.ravel()].reshape(tries.shape) > 0
        alike = (found_near == is_near) & (self._sides[tries] == self._sides[moving])
        return np.where(alike, tries, -1)

    def draw_partners(self) -> None:
        """Between two sides, keep one end and take any other node for the second."""
        # Hiding an edge lowers a user's degree, which would else betray the edge.
        across = np.not_equal(*self._sides[self.pairs])
        for _ in range(_TRIES):
            places = np.flatnonzero(across & self.pending)
            if not len(places):
                break
            self._offer(places, self._random_like(self._ends(places)[1]))

    def draw_uniformly(self) -> None:
        """Draw the rest from all free pairs of their two sides."""
        places = np.flatnonzero(self.pending)
        by_sides = pd.Series(places).groupby(list(self._sides[self.pairs[:, places]]))
        taken_sides = self._sides[np.array(np.divmod(self._taken, self._n_nodes))]
        counts = pd.Series(self._keys(taken_sides)).value_counts()
        for sides, group in by_sides:
            first, second = (self._side(side) for side in sides)
            # In the table of both sides, a taken pair rules out at most two cells and
            # a node the one with itself. So this many cells hold enough free ones.
            n_taken = counts[self._keys(np.array(sides))] + len(places)
            n_cells, enough = len(first) * len(second), 2 * n_taken + len(first)
            cells = self._rng.choice(n_cells, min(n_cells, enough), replace=False)
            rows, columns = np.divmod(cells, len(second))
            pairs = np.array([first[rows], second[columns]])
            pairs = pairs[:, self._free(pairs)][:, : len(group)]
            if pairs.shape[1] < len(group):
                raise ValueError(
                    f"The graph has too few non-edges for {len(self.pending)} hidden "
                    "edges. Lower test_size, or drop the weakest edges."
                )
            self._accept(group.to_numpy(), pairs)

    def _keys(self, pairs: np.ndarray) -> np.ndarray:
        return pair_keys(pairs[0], pairs[1], self._n_nodes, directed=False)

    def _random_like(self, nodes: np.ndarray) -> np.ndarray:
        """Draw for each node one of its side."""
        sides = self._sides[nodes]
        places = self._starts[sides] + self._rng.integers(self._sizes[sides])
        return self._members[places]

    def _side(self, side: int) -> np.ndarray:
        return self._members[self._starts[side] :][: self._sizes[side]]

    def _ends(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the end that stays, and the one that moves."""
        moving = self._moving[places]
        return self.pairs[1 - moving, places], self.pairs[moving, places]

    def _offer(self, places: np.ndarray, others: np.ndarray) -> None:
        """Move one end of these pairs to other nodes, where that gives a free pair."""
        pairs = self.pairs[:, places]
        pairs[self._moving[places], np.arange(len(places))] = others
        free = self._free(pairs)
        self._accept(places[free], pairs[:, free])

    def _free(self, pairs: np.ndarray) -> np.ndarray:
        """Mark the pairs that are no self-loop, no edge and not drawn before."""
        keys = pd.Index(self._keys(pairs))
        return (pairs[0] != pairs[1]) & ~keys.duplicated() & ~keys.isin(self._taken)

    def _accept(self, places: np.ndarray, pairs: np.ndarray) -> None:
        self.pairs[:, places], self.pending[places] = pairs, False
        self._taken = np.append(self._taken, self._keys(pairs))
