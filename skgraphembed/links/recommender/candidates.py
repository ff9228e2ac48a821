"""Draw the few targets of each node that are worth a closer look."""

from typing import Self

import numpy as np
from scipy import sparse

from ..._utils.lazy import lazy
from ...embedding.ranking import top_k
from ...linalg.csr import leading, row_maxima, scaled, select_entries
from ...linalg.top_k import sparse_top_k
from .evidence import ARRIVING, EITHER, Evidence
from .routes import COMMON_NEIGHBOURS, PROPOSING, Paths, Route
from .tables import PairFinder

#: How many come from paths, from the embedding and from popularity, at the least.
BY_PATHS, BY_VECTORS, _BY_DEGREE, _BY_TREND = 150, 20, 10, 40
#: The embedding chooses among so many popular targets, as all would be quadratic.
_POOL = 4096
#: The rough score of a candidate that no path suggests. The best by a route has 1.
_WITHOUT_PATH = 0.05


class Targets:
    """The nodes that a source may link to, and the most popular of them."""

    def __init__(
        self, evidence: Evidence, allowed: np.ndarray, among: np.ndarray | None = None
    ) -> None:
        """`allowed` is a mask. The most popular are sought `among` some, or all."""
        self.evidence, self.allowed = evidence, allowed
        nodes = np.flatnonzero(allowed) if among is None else among[allowed[among]]
        #: Those that most edges lead to, and that most new ones do, the first leading.
        self.pool = self._by_degree(nodes)[:_POOL]
        self.trending = nodes[:0]
        if evidence.history is not None:
            order = np.argsort(-evidence.history.trend(nodes), kind="stable")
            self.trending = nodes[order[:_POOL]]

    def updated(
        self, evidence: Evidence, allowed: np.ndarray, nodes: np.ndarray
    ) -> Self:
        """Return these targets after `nodes` gained edges, reading no others."""
        among = np.unique(np.concatenate([self.pool, self.trending, nodes]))
        return type(self)(evidence, allowed, among)

    def popular(self, count: int) -> np.ndarray:
        """Return up to `count` targets, those that most edges lead to."""
        if count <= _POOL or len(self.pool) < _POOL:
            return self.pool[:count]
        return self._by_degree(np.flatnonzero(self.allowed))[:count]

    def for_strangers(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the `k` targets with the most edges, or new ones, and how many."""
        nodes, history = self.popular(k), self.evidence.history
        if history is None:
            return nodes, self.evidence.degrees[ARRIVING, nodes]
        nodes = np.union1d(self.trending[:k], nodes)
        trends = history.trend(nodes)
        best = np.argsort(-trends, kind="stable")[:k]
        return nodes[best], trends[best]

    @lazy
    def pool_vectors(self) -> np.ndarray:
        """The vector of each node of `pool`."""
        return self.evidence.vectors[self.pool]

    def _by_degree(self, nodes: np.ndarray) -> np.ndarray:
        return nodes[np.argsort(-self.evidence.degrees[ARRIVING, nodes], kind="stable")]


def draw_candidates(
    targets: Targets,
    sources: np.ndarray,
    paths: dict[Route, Paths],
    excluded: sparse.csr_array,
    k: int,
) -> sparse.csr_array:
    """Return a row of targets for each source, with a rough score for each.

    A row has at least `k` if there are so many, and none that it has in `excluded`.
    """
    finder = PairFinder(excluded)
    by_paths = _by_paths(targets, paths, finder, max(BY_PATHS, 2 * k))

    # Look far enough down the popular targets to get past any source's excluded ones.
    spare = np.diff(excluded.indptr).max()
    has_few_targets = len(targets.pool) <= BY_PATHS
    n_popular = BY_PATHS if has_few_targets else max(_BY_DEGREE, k)
    n_trending = max(_BY_TREND, k)
    others = [
        _first_of(targets.popular(n_popular + spare), finder, n_popular),
        _first_of(targets.trending[: n_trending + spare], finder, n_trending),
        _by_vectors(targets, sources, finder, max(BY_VECTORS, k)),
    ]
    rows, columns = np.hstack(others).astype(np.int32)
    scores = np.full(len(rows), _WITHOUT_PATH, np.float32)
    pairs = by_paths + sparse.csr_array((scores, (rows, columns)), by_paths.shape)
    pairs.sort_indices()
    return pairs


def _by_paths(
    targets: Targets, paths: dict[Route, Paths], excluded: PairFinder, count: int
) -> sparse.csr_array:
    """Return the targets that paths lead to most strongly. All routes count alike."""
    votes = []
    for route in paths:
        if route in PROPOSING:
            sums = _sum_of_paths(targets.evidence, route, paths[route])
            is_new = excluded.find(sums.indptr, sums.indices) < 0
            sums = select_entries(sums, is_new & targets.allowed.take(sums.indices))
            sums = sparse_top_k(sums, 2 * count)
            best = np.maximum(row_maxima(sums), 1e-30)  # Old paths fade to nothing.
            votes.append(scaled(sums, 1 / best))
    return sparse_top_k(sum(votes[1:], votes[0]), count)


def _sum_of_paths(evidence: Evidence, route: Route, paths: Paths) -> sparse.csr_array:
    """Sum the stronger paths of a route, to each target that they reach."""
    first, second = paths
    weights = first.data
    if route == COMMON_NEIGHBOURS:  # A common neighbour that is a hub says little.
        weights = weights / evidence.degrees[EITHER].take(first.indices)
    if route[1].startswith("similar"):
        second = leading(second, evidence.n_proposing)
    rows_of_second = np.arange(first.nnz, dtype=np.int32)
    shape = first.shape[0], first.nnz
    return sparse.csr_array((weights, rows_of_second, first.indptr), shape) @ second


def _first_of(nodes: np.ndarray, excluded: PairFinder, count: int) -> np.ndarray:
    """Pair each source with the first `count` of these nodes that it may get."""
    free = ~excluded.contains(nodes)
    rows, places = np.nonzero(free & (free.cumsum(axis=1) <= count))
    return np.array([rows, nodes[places]])


def _by_vectors(
    targets: Targets, sources: np.ndarray, excluded: PairFinder, count: int
) -> np.ndarray:
    """Pair each source with the popular targets most like its own, or else like it."""
    evidence = targets.evidence
    wanted = evidence.centroids[sources]
    without_edges = ~wanted.any(axis=1)
    wanted[without_edges] = evidence.vectors[sources[without_edges]]
    cosines = wanted @ targets.pool_vectors.T
    cosines[excluded.contains(targets.pool)] = 0
    best = top_k(cosines, count)
    rows, ranks = np.nonzero(best.scores > 0)
    return np.array([rows, targets.pool[best.rows[rows, ranks]]])
