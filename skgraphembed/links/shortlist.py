"""Draw the few targets of each node that are worth a closer look."""

import numpy as np
from scipy import sparse

from ..graph import Graph
from ..linalg.csr import entry_rows, kept, largest, marking, row_maxima, scaled
from ..linalg.dense import reciprocal
from .evidence import Evidence
from .paths import PairFinder

#: How many come from paths, from the embedding and from popularity, at the least.
_BY_PATHS, _BY_VECTORS, _BY_DEGREE = 150, 20, 10
#: The embedding chooses among this many popular targets; all would be quadratic.
_POOL = 4096
_LEADING_ROUTES = [("out", "rivals"), ("peers", "out"), ("out", "out"), ("in", "stay")]


class Shortlist:
    """Finds new targets: among `candidates` if given, else among possible ones."""

    def __init__(
        self,
        evidence: Evidence,
        graph: Graph,
        whole: Graph,
        k: int,
        candidates: np.ndarray | None = None,
    ) -> None:
        self._evidence, self._edges, self._k = evidence, graph.adjacency, k
        self._sides, self._possible = whole.pairing
        if candidates is not None:
            self._sides = np.zeros(graph.n_nodes, np.int32)
            self._sides[candidates] = 1
            self._possible = sparse.csr_array([[False, True], [False, True]])
        self._popular = np.lexsort([-evidence.degrees[1], self._sides])
        n_sides = self._possible.shape[0]
        self._starts = np.searchsorted(
            self._sides[self._popular], np.arange(n_sides + 1)
        )

    def blocks(self, sources: np.ndarray) -> list[slice]:
        """Cut the sources into runs to ask about."""
        n_edges = self._edges.indptr[sources + 1] - self._edges.indptr[sources]
        return self._evidence.blocks(sources, _BY_PATHS + 4 * self._k + n_edges)

    def most_popular(self, side: int, count: int) -> np.ndarray:
        """Return the targets open to a side that most edges lead to."""
        heads = [
            self._popular[self._starts[other] : self._starts[other + 1]][:count]
            for other in self._possible[[side]].indices
        ]
        targets = np.concatenate([self._popular[:0], *heads])
        degrees = self._evidence.degrees[1, targets]
        return targets[np.argsort(-degrees, kind="stable")[:count]]

    def __call__(self, sources: np.ndarray) -> sparse.csr_array:
        """Return a row of targets for each source, with a rough score for each."""
        rows, shape = np.arange(len(sources)), (len(sources), len(self._sides))
        known = self._edges[sources] + marking(rows, sources, shape)
        finder = PairFinder(known)
        sides, side_of = np.unique(self._sides[sources], return_inverse=True)
        open_sides = self._possible[sides].toarray()[side_of]

        def best(scores: sparse.csr_array, count: int) -> sparse.csr_array:
            new = finder.find(scores.indptr, scores.indices) < 0
            if not open_sides.all():
                new &= open_sides[entry_rows(scores), self._sides.take(scores.indices)]
            return largest(kept(scores, new), count)

        evidence, count = self._evidence, max(_BY_PATHS, 2 * self._k)
        total = sparse.csr_array(shape, dtype=np.float32)
        for first, second in evidence.routes:
            if (first, second) in _LEADING_ROUTES:
                start = evidence.hops[first][sources]
                if first == second:  # resource allocation
                    start.data /= evidence.degrees[2].take(start.indices)
                scores = best(start @ evidence.hops[second], 2 * count)
                total += scaled(scores, reciprocal(row_maxima(scores)))
        total = largest(total, count)
        for place, side in enumerate(sides):
            asking = rows[side_of == place]
            for offers, count in self._offers(sources, asking, side, known):
                total += 0.05 * best(offers, count).sign()
        total.sort_indices()
        return total

    def _offers(
        self, sources: np.ndarray, rows: np.ndarray, side: int, known: sparse.csr_array
    ) -> list[tuple[sparse.csr_array, int]]:
        """Return scores by popularity and by vectors, and how many of each to keep."""
        n_popular, n_alike = max(_BY_DEGREE, self._k), max(_BY_VECTORS, self._k)
        # With room for the known ones, so that a list is full whenever it can be.
        n_known = np.diff(known.indptr)[rows]
        popular = self.most_popular(side, max(_POOL, n_popular + n_known.max()))
        if len(popular) <= _BY_PATHS:  # few enough to look at them all
            n_popular = _BY_PATHS
        lengths = np.zeros(len(sources), int)
        lengths[rows] = np.minimum(n_popular + n_known, len(popular))
        indptr = np.append(0, np.cumsum(lengths))
        places = np.arange(indptr[-1]) - np.repeat(indptr[:-1], lengths)
        by_degree = sparse.csr_array(
            (1 / (1.0 + places), popular[places], indptr), known.shape
        )
        pool, evidence = popular[:_POOL], self._evidence
        tastes = evidence.tastes[sources[rows]]
        wanted = np.where(
            tastes.any(axis=1)[:, None], tastes, evidence.vectors[sources[rows]]
        )
        cosines = wanted @ evidence.vectors[pool].T
        edges = known[rows][:, pool]
        cosines[entry_rows(edges), edges.indices] = 0
        if len(pool) > n_alike:
            cosines *= cosines > np.partition(cosines, -n_alike - 1)[:, [-n_alike - 1]]
        alike, columns = np.nonzero(cosines > 0)
        return [
            (by_degree, n_popular),
            (marking(rows[alike], pool[columns], known.shape), n_alike),
        ]
